package postgres_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/pgtest"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
	"github.com/toolgen-dev/toolgen/runtime/store/storetest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// newPool returns a pool that is closed when the test ends.
func newPool(t testing.TB, url string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), url)
	require.NoError(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func mustOpen(t *testing.T, url string) *postgres.Store {
	t.Helper()
	s, err := postgres.Open(t.Context(), newPool(t, url))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func execute(t *testing.T, url, sql string) {
	t.Helper()
	_, err := newPool(t, url).Exec(t.Context(), sql)
	require.NoError(t, err)
}

func TestConforms(t *testing.T) {
	// The pool is the user's, and each process's may be set up another way.
	pools := []string{"", "&default_transaction_isolation=serializable", "&default_query_exec_mode=simple_protocol", "&default_query_exec_mode=exec"}
	storetest.Run(t, func(t *testing.T) func() store.Store {
		url, opened := pgtest.URL(t), len(t.Name())
		return func() store.Store {
			opened++
			return mustOpen(t, url+"&pool_max_conns=2"+pools[opened%len(pools)])
		}
	})
}

func TestManyOpenANewDatabaseAtOnce(t *testing.T) {
	for range 3 {
		url := pgtest.URL(t) + "&default_transaction_isolation=serializable"
		start := make(chan struct{})
		var openers sync.WaitGroup
		for range 8 {
			pool := newPool(t, url)
			require.NoError(t, pool.Ping(t.Context()))
			openers.Go(func() {
				<-start
				if s, err := postgres.Open(t.Context(), pool); assert.NoError(t, err) {
					assert.NoError(t, s.Close())
				}
			})
		}
		close(start)
		openers.Wait()
	}
}

func TestUnsafeDatabasesAreRefused(t *testing.T) {
	for want, c := range map[string]struct{ sql, setting string }{
		"its format is 3":           {sql: `UPDATE toolgen_format SET version = 3`},
		"is not logged":             {sql: `ALTER TABLE toolgen_records SET UNLOGGED`},
		"synchronous_commit is off": {sql: `SELECT`, setting: "&synchronous_commit=off"},
	} {
		url := pgtest.URL(t)
		require.NoError(t, mustOpen(t, url).Close())
		execute(t, url, c.sql)
		_, err := postgres.Open(t.Context(), newPool(t, url+c.setting))
		assert.ErrorContains(t, err, want)
	}
}

// It is not parallel, since the setting is the whole server's.
func TestAServerThatDoesNotSyncIsRefused(t *testing.T) {
	url := pgtest.URL(t)
	pool := newPool(t, url)
	setFsync := func(value string) {
		execute(t, url, "ALTER SYSTEM SET fsync = "+value)
		execute(t, url, "SELECT pg_reload_conf()")
		require.Eventually(t, func() bool {
			var now string
			return pool.QueryRow(t.Context(), "SHOW fsync").Scan(&now) == nil && now == value
		}, 30*time.Second, 10*time.Millisecond)
	}
	setFsync("off")
	defer setFsync("on")
	_, err := postgres.Open(t.Context(), pool)
	assert.ErrorContains(t, err, "fsync is off")
}

func TestOpenExistingCreatesNothing(t *testing.T) {
	url := pgtest.URL(t)
	for range 2 {
		_, err := postgres.OpenExisting(t.Context(), newPool(t, url))
		assert.ErrorContains(t, err, "no toolgen store")
	}
}

func TestARoleNeedsNoRightToCreateOnceTheStoreExists(t *testing.T) {
	url := pgtest.URL(t)
	mustOpen(t, url)
	_, schema, _ := strings.Cut(url, "search_path=")
	execute(t, url, strings.ReplaceAll(`CREATE ROLE app_NAME; GRANT USAGE ON SCHEMA NAME TO app_NAME;
		GRANT SELECT ON toolgen_format TO app_NAME; GRANT SELECT, INSERT, UPDATE, DELETE ON toolgen_records TO app_NAME`, "NAME", schema))
	_, err := mustOpen(t, url+"&role=app_"+schema).Write(t.Context(), store.Change{Insert: []store.Row{
		{Key: store.Key{1}, Version: 1, Data: []byte("x")}, {Key: store.Key{2}, Version: 1, Data: []byte("x")},
	}})
	assert.NoError(t, err)
}

func TestPlansMadeForAnEmptyStoreUseItsIndexes(t *testing.T) {
	for _, history := range []string{`SELECT`, `VACUUM ANALYZE toolgen_records`} {
		url := pgtest.URL(t)
		require.NoError(t, mustOpen(t, url).Close())
		execute(t, url, history)
		tx, err := mustOpen(t, url+"&plan_cache_mode=force_generic_plan").Begin(t.Context(), nil, time.Minute)
		require.NoError(t, err)
		names := []store.Key{{1}, {2}, {3}, {4}, {5}}
		_, _, err = tx.Read(t.Context(), names, names)
		require.NoError(t, err)
		var scans int
		assert.NoError(t, postgres.Tx(tx.Attach(t.Context())).QueryRow(t.Context(), `SELECT pg_stat_get_xact_numscans('toolgen_records'::regclass)`).Scan(&scans))
		assert.Zero(t, scans, history)
		tx.Rollback()
	}
}

func TestExpiredRowsAreClearedUnasked(t *testing.T) {
	url := pgtest.URL(t)
	require.NoError(t, mustOpen(t, url).Close())
	execute(t, url, `INSERT INTO toolgen_records SELECT md5(n::text)::uuid, NULL, 1, 0, now(), now(), 'x' FROM generate_series(1, 1200) n`)
	mustOpen(t, url)
	pool := newPool(t, url)
	assert.Eventually(t, func() bool {
		left := -1
		return pool.QueryRow(t.Context(), `SELECT count(*) FROM toolgen_records`).Scan(&left) == nil && left == 0
	}, 30*time.Second, 10*time.Millisecond)
}
