package sqlite

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const busyTimeout = 10 * time.Second

// Of each connection's settings, fullfsync is for macOS, whose fsync leaves data in
// the drive's cache, and secure_delete keeps an expired result out of free pages.
// The cache stays small, since SQLite walks all of it at a commit that splits a page.
const settings = "&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)&_pragma=secure_delete(ON)&_pragma=foreign_keys(ON)"

// Times are microseconds since 1970. A new file starts in format 1 too, so that
// there is one way to each format.
const schema = `
CREATE TABLE toolgen_format (version INTEGER NOT NULL) STRICT;
INSERT INTO toolgen_format VALUES (1);
CREATE TABLE toolgen_records (
	id      INTEGER PRIMARY KEY,
	key     BLOB NOT NULL UNIQUE,
	alias   BLOB,
	version INTEGER NOT NULL,
	shelf   INTEGER NOT NULL,
	written INTEGER NOT NULL,
	expires INTEGER,
	data    BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX toolgen_records_alias ON toolgen_records (alias) WHERE alias IS NOT NULL;
CREATE INDEX toolgen_records_shelf ON toolgen_records (shelf, key) WHERE shelf != 0;
CREATE INDEX toolgen_records_expires ON toolgen_records (expires) WHERE expires IS NOT NULL;`

const order = `(CASE shelf WHEN 0 THEN expires ELSE key END)`

// The alias has a new name in format 2. A running process of format 1 can then
// neither read nor claim, but it can still record the writes that it has begun.
//
// One index now has both the expiry of the rows on no shelf and, right behind the
// latest of those, the shelves. Recording a write then changes one page of it.
const toFormat2 = `
DROP INDEX toolgen_records_shelf;
DROP INDEX toolgen_records_expires;
CREATE INDEX toolgen_records_order ON toolgen_records (shelf, ` + order + `);
CREATE INDEX toolgen_records_expires ON toolgen_records (expires) WHERE shelf != 0 AND expires IS NOT NULL;
ALTER TABLE toolgen_records RENAME COLUMN alias TO second_key;
UPDATE toolgen_format SET version = 2;`

// Open opens the store in the file at path, and creates or upgrades it if need be. Several
// processes may share the file, on a local disk. It is made readable by its
// owner only, and expired records are cleared in the background until Close.
func Open(path string) (*Store, error) {
	s, err := open(path, true)
	if err == nil {
		s.stopSweeping = store.KeepClean(s)
	}
	return s, err
}

// OpenExisting is [Open] for operators' tools: it creates, upgrades and clears
// nothing, so a mistyped path is an error and not an empty store.
func OpenExisting(path string) (*Store, error) { return open(path, false) }

func open(path string, create bool) (_ *Store, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("SQLite store %q: %w", path, err)
		}
	}()
	file, err := locate(path, create)
	if err != nil {
		return nil, err
	}
	// In a URI every character of the path can be escaped, and mode=rw creates nothing.
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	uri.RawQuery = fmt.Sprintf("mode=rw&_txlock=immediate&_pragma=busy_timeout(%d)", busyTimeout.Milliseconds()) + settings
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(0) // so that a session which is closed is gone
	s := &Store{db: db, turn: make(chan struct{}, 1), leases: &leases{path: file + "-leases"}}
	if err := s.prepare(file, create); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// creating keeps a new file from being opened by SQLite before it is closed
// here: closing any descriptor of a file drops the process's locks on it.
var creating sync.Mutex

// locate returns the real path of the file, beside which SQLite puts its own.
func locate(path string, create bool) (string, error) {
	if path == "" || path == ":memory:" {
		return "", errors.New("it needs the path of a file; tests can use store.NewMemory")
	}
	creating.Lock()
	defer creating.Unlock()
	if create {
		f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			err = f.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", errors.New("it is not a regular file")
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func (s *Store) prepare(file string, create bool) (err error) {
	if s.writer, err = s.newSession(); err != nil {
		return err
	}
	// Nothing is changed until the file has proved to be one that we may use.
	if s.format, err = s.writer.readFormat(); err != nil {
		return err
	}
	if s.format == 0 && !create {
		return errors.New("the file holds no toolgen store")
	}
	if err := restrict(file); err != nil {
		return err
	}
	if err := s.writer.makeDurable(); err != nil {
		return err
	}
	if create && s.format < store.Format {
		if err := s.writer.transact(`BEGIN IMMEDIATE`, s.writer.upgrade); err != nil {
			return err
		}
		s.format = store.Format
	}
	s.writer.format = s.format
	s.reader, err = s.newSession()
	return err
}

// readFormat returns zero if the file holds no store.
func (s *session) readFormat() (format int, err error) {
	var exists bool
	err = s.once(`SELECT count(*) FROM sqlite_schema WHERE name = 'toolgen_format'`, &exists)
	if err != nil || !exists {
		return 0, err
	}
	if err := s.once(`SELECT version FROM toolgen_format`, &format); err != nil {
		return 0, fmt.Errorf("reading its format: %w", err)
	}
	return format, store.CheckFormat(format)
}

func (s *session) upgrade() error {
	format, err := s.readFormat() // another process may have been quicker
	if err != nil || format == store.Format {
		return err
	}
	steps := []string{schema, toFormat2}
	return s.once(strings.Join(steps[format:], "\n"))
}

// restrict takes others' access from files that were there already. SQLite gives
// the ones that it creates the mode of the database.
func restrict(file string) error {
	if runtime.GOOS == "windows" { // a file has its folder's access list there, and no mode
		return nil
	}
	for _, name := range []string{file, file + "-wal", file + "-shm"} {
		info, err := os.Stat(name)
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			err = os.Chmod(name, info.Mode().Perm()&0o700)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("making it readable by its owner only: %w", err)
		}
	}
	return nil
}

// makeDurable reads its settings back, since SQLite ignores a pragma that it
// cannot honour.
func (s *session) makeDurable() error {
	const useLog = `PRAGMA journal_mode = WAL`
	var mode string
	var synchronous int
	err := s.once(useLog, &mode)
	// The switch to WAL does not wait for a lock as other statements do.
	for began := time.Now(); isBusy(err) && time.Since(began) < busyTimeout; {
		time.Sleep(5 * time.Millisecond)
		err = s.once(useLog, &mode)
	}
	if err := errors.Join(err, s.once(`PRAGMA synchronous`, &synchronous)); err != nil {
		return err
	}
	if full := 2; mode != "wal" || synchronous != full {
		return fmt.Errorf("a claim could be lost: journal_mode is %s and synchronous %d, not wal and 2 (FULL); use a local disk", mode, synchronous)
	}
	return nil
}
