package sqlite

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/storetest"
)

func tempPath(t *testing.T) string { return filepath.Join(t.TempDir(), "toolgen.db") }

func mustOpen(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func execute(t *testing.T, path, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = db.Exec(statements)
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

func insert(t *testing.T, s *Store, n int, keep time.Duration) {
	t.Helper()
	var change store.Change
	for i := range n {
		change.Insert = append(change.Insert, store.Row{Key: store.Key{1, byte(i), byte(i >> 8)}, Version: 1, Data: []byte("x"), Keep: keep})
	}
	_, err := s.Write(t.Context(), change)
	require.NoError(t, err)
}

func TestConforms(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		path := tempPath(t)
		return func() store.Store { return mustOpen(t, path) }
	})
}

func TestManyOpenANewFileAtOnce(t *testing.T) {
	for range 5 {
		path := tempPath(t)
		var openers sync.WaitGroup
		for range 8 {
			openers.Go(func() {
				if s, err := Open(path); assert.NoError(t, err) {
					assert.NoError(t, s.Close())
				}
			})
		}
		openers.Wait()
		var formats int
		require.NoError(t, mustOpen(t, path).db.QueryRow(`SELECT count(*) FROM toolgen_format`).Scan(&formats))
		assert.Equal(t, 1, formats)
	}
}

func TestAnyPathNamesJustThatFile(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are no file names on Windows")
	}
	for _, name := range []string{"a b.db", "what?mode=memory", "50%25#1&x=y.db", "file:x.db", "données 😀.db", `it's "x";\.db`, "a\nb"} {
		t.Chdir(t.TempDir())
		s, err := Open(name)
		require.NoError(t, err, name)
		insert(t, s, 1, 0)
		require.NoError(t, s.Close())
		entries, err := os.ReadDir(".")
		require.NoError(t, err)
		require.Len(t, entries, 1)
		assert.Equal(t, name, entries[0].Name())
		rows, _, err := mustOpen(t, name).Read(t.Context(), []store.Key{{1}}, nil)
		require.NoError(t, err)
		assert.Len(t, rows, 1, name)
	}
}

func TestFilesAreTheOwnersOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no mode on Windows")
	}
	path := tempPath(t)
	files := []string{path, path + "-wal", path + "-shm"}
	requirePrivate := func() {
		t.Helper()
		for _, file := range files {
			info, err := os.Stat(file)
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o600), info.Mode().Perm(), file)
		}
	}
	insert(t, mustOpen(t, path), 1, 0)
	requirePrivate()

	for _, file := range files { // as a restore from a backup leaves them
		require.NoError(t, os.Chmod(file, 0o664))
	}
	link := tempPath(t)
	require.NoError(t, os.Symlink(path, link))
	mustOpen(t, link)
	requirePrivate()
}

func TestCommitsAreSynced(t *testing.T) {
	path := tempPath(t)
	execute(t, path, `PRAGMA journal_mode = DELETE; CREATE TABLE the_users_own (x)`)
	s := mustOpen(t, path)
	tx, err := s.Begin(t.Context(), nil, time.Minute)
	require.NoError(t, err)
	defer tx.Rollback()
	for _, on := range []*session{s.writer, s.transactions} {
		var settings string
		require.NoError(t, on.once(`SELECT concat_ws(' ', journal_mode, synchronous, fullfsync, secure_delete, foreign_keys)
			FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync, pragma_secure_delete, pragma_foreign_keys`, &settings))
		assert.Equal(t, "wal 2 1 1 1", settings)
	}
}

func TestTheLogGrowsWithTheFile(t *testing.T) {
	path := tempPath(t)
	for _, c := range []struct{ filePages, logPages int }{{0, 1000}, {12_000, 1500}} {
		execute(t, path, fmt.Sprintf(`PRAGMA page_size = 512; CREATE TABLE IF NOT EXISTS own (x); INSERT INTO own VALUES (zeroblob(%d))`, 508*c.filePages))
		s := mustOpen(t, path)
		_, err := s.Sweep(t.Context(), 1)
		require.NoError(t, err)
		require.NoError(t, s.awaitTurn(t.Context()))
		var pages int
		assert.NoError(t, s.writer.once(`PRAGMA wal_autocheckpoint`, &pages))
		s.endTurn()
		assert.InDelta(t, c.logPages, pages, 5)
	}
}

func TestASweptRecordLeavesTheFile(t *testing.T) {
	path := tempPath(t)
	s, err := Open(path)
	require.NoError(t, err)
	row := store.Row{Key: store.Key{1}, Version: 1, Data: bytes.Repeat([]byte("Sample One"), 2000), Keep: time.Millisecond}
	_, err = s.Write(t.Context(), store.Change{Insert: []store.Row{row}})
	require.NoError(t, err)
	time.Sleep(2 * row.Keep)
	_, err = s.Sweep(t.Context(), 1)
	require.NoError(t, err)
	for _, name := range []string{path, path + "-wal"} { // while the store is open
		file, err := os.ReadFile(name)
		require.NoError(t, err)
		assert.False(t, bytes.Contains(file, []byte("Sample One")), name)
	}
	require.NoError(t, s.Close())
}

func TestADatabaseThatCannotHaveALogIsRefused(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	assert.ErrorContains(t, (&session{conn: conn}).makeDurable(), "journal_mode is memory")
	assert.NoError(t, errors.Join(conn.Close(), db.Close()))
}

func TestUnusableFilesAreRefusedAndLeftAlone(t *testing.T) {
	newer, text, foreign := tempPath(t), tempPath(t), tempPath(t)
	execute(t, newer, `CREATE TABLE toolgen_format (version); INSERT INTO toolgen_format VALUES (3)`)
	execute(t, foreign, `CREATE TABLE orders (id)`)
	require.NoError(t, os.WriteFile(text, bytes.Repeat([]byte("notes\n"), 200), 0o644))
	for _, c := range []struct {
		open       func(string) (*Store, error)
		path, want string
	}{
		{Open, newer, "its format is 3"},
		{Open, text, "not a database"},
		{Open, t.TempDir(), "not a regular file"},
		{Open, filepath.Join(tempPath(t), "x.db"), filepath.Join("toolgen.db", "x.db")},
		{Open, "", "needs the path"},
		{Open, ":memory:", "store.NewMemory"},
		{OpenExisting, foreign, "holds no toolgen store"},
		{OpenExisting, tempPath(t), "toolgen.db"},
	} {
		before, errBefore := os.ReadFile(c.path)
		_, err := c.open(c.path)
		assert.ErrorContains(t, err, c.want)
		after, errAfter := os.ReadFile(c.path)
		assert.Equal(t, before, after, c.path)
		assert.Equal(t, errBefore, errAfter, c.path)
	}
}

func TestExpiredRowsAreClearedUnasked(t *testing.T) {
	path := tempPath(t)
	require.NoError(t, mustOpen(t, path).Close())
	idle, err := OpenExisting(path)
	require.NoError(t, err)
	insert(t, idle, 1200, time.Microsecond) // more than two batches
	require.NoError(t, idle.Close())

	s := mustOpen(t, path)
	assert.Eventually(t, func() bool {
		left := -1
		return s.db.QueryRow(`SELECT count(*) FROM toolgen_records`).Scan(&left) == nil && left == 0
	}, 30*time.Second, 10*time.Millisecond)
}

func TestASweepWithNothingToClearTakesNoLock(t *testing.T) {
	path := tempPath(t)
	s := mustOpen(t, path)
	insert(t, s, 1, time.Hour)
	tx, err := mustOpen(t, path).Begin(t.Context(), nil, time.Minute)
	require.NoError(t, err)
	defer tx.Rollback()
	_, err = s.Sweep(t.Context(), 1)
	assert.NoError(t, err)
}

func TestNoStatementScansTheTable(t *testing.T) {
	s := mustOpen(t, tempPath(t))
	for _, query := range []string{byKey, byAlias, byShelf, deleteRow, updateRow, insertRow, firstExpired, sweepRows} {
		rows, err := s.db.Query(`EXPLAIN QUERY PLAN `+query, make([]any, bytes.Count([]byte(query), []byte("?")))...)
		require.NoError(t, err)
		for rows.Next() {
			var id, parent, unused int
			var plan string
			require.NoError(t, rows.Scan(&id, &parent, &unused, &plan))
			assert.NotRegexp(t, "SCAN|TEMP", plan, query)
		}
		require.NoError(t, rows.Err())
	}
}
