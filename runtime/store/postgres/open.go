package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

//go:embed schema.sql
var schema string

//go:embed format2.sql
var toFormat2 string

// recordConns is the size of the store's own pool: two batches of claims, the
// renewal of leases, and an operator or a sweep.
const recordConns = 4

// schemaLock is the advisory lock under which the schema is changed: "toolgen" in ASCII.
const schemaLock = `x'746f6f6c67656e'::bigint`

// Open returns the store that the pool's search path leads to, and creates or
// upgrades its tables and functions if need be. It refuses a server that could lose
// a commit. Expired records are cleared in the background until Close.
//
// The store opens up to four connections of its own with the pool's settings, so
// that handlers which exhaust the pool cannot starve it. Only the transactions of
// atomic tools come from the pool, or behind PgBouncer from a copy of it.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	s, err := open(ctx, pool, true)
	if err == nil {
		s.stopSweeping = store.KeepClean(s)
	}
	return s, err
}

// OpenExisting is [Open] for operators' tools: it creates, upgrades and clears
// nothing, so the wrong database is an error and not an empty store.
func OpenExisting(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	return open(ctx, pool, false)
}

func open(ctx context.Context, pool *pgxpool.Pool, create bool) (*Store, error) {
	if pool == nil {
		return nil, errors.New("PostgreSQL store: the pool is nil")
	}
	s := &Store{transactions: pool}
	err := s.connect(ctx, pool.Config())
	if err == nil {
		// Each statement must see what the last holder of the lock has committed.
		err = pgx.BeginTxFunc(ctx, s.records, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
			return s.prepare(ctx, tx, create)
		})
	}
	if err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("PostgreSQL store: %w", err)
	}
	return s, nil
}

func (s *Store) connect(ctx context.Context, users *pgxpool.Config) (err error) {
	newPool := func(conns int32) (*pgxpool.Pool, error) {
		config := users.Copy()
		config.MaxConns, config.MinConns, config.MinIdleConns = conns, 0, 0
		pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
		if err == nil {
			s.owned = append(s.owned, pool)
		}
		return pool, err
	}
	if s.records, err = newPool(recordConns); err != nil || users.ConnConfig.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		return err
	}
	if pooled, err := behindPooler(ctx, s.records); err != nil || !pooled {
		return err
	}
	// A pooler may run each transaction on another server connection, which would
	// not have this one's prepared statements.
	s.records.Reset()
	users.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	if s.records, err = newPool(recordConns); err == nil {
		s.transactions, err = newPool(users.MaxConns)
	}
	return err
}

// behindPooler compares the process that greeted a connection with the one that
// runs its statements. A pooler makes the first one up.
func behindPooler(ctx context.Context, pool *pgxpool.Pool) (pooled bool, err error) {
	err = pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		greeter := int64(conn.Conn().PgConn().PID())
		return conn.QueryRow(ctx, `SELECT pg_backend_pid() <> $1::bigint`, pgx.QueryExecModeExec, greeter).Scan(&pooled)
	})
	return pooled, err
}

func (s *Store) prepare(ctx context.Context, tx pgx.Tx, create bool) (err error) {
	s.format, err = readFormat(ctx, tx)
	switch {
	case err != nil:
		return err
	case s.format == 0 && !create:
		return errors.New("the database has no toolgen store on its search path")
	case create && s.format < store.Format: // only now are the owner's rights needed
		if err := upgrade(ctx, tx, s.format); err != nil {
			return fmt.Errorf("bringing its tables to format %d, which takes a role that may create and alter them: %w", store.Format, err)
		}
		s.format = store.Format
	}
	return checkDurable(ctx, tx)
}

// readFormat returns zero if there is no store.
func readFormat(ctx context.Context, tx pgx.Tx) (format int, err error) {
	var exists bool
	err = tx.QueryRow(ctx, `SELECT to_regclass('toolgen_format') IS NOT NULL`).Scan(&exists)
	if err != nil || !exists {
		return 0, err
	}
	if err := tx.QueryRow(ctx, `SELECT version FROM toolgen_format`).Scan(&format); err != nil {
		return 0, fmt.Errorf("reading its format: %w", err)
	}
	return format, store.CheckFormat(format)
}

func upgrade(ctx context.Context, tx pgx.Tx, format int) error {
	begin := `SELECT pg_advisory_xact_lock(` + schemaLock + `);`
	if format == 0 {
		begin += `CREATE TABLE IF NOT EXISTS toolgen_format (version int NOT NULL)`
	}
	if _, err := tx.Exec(ctx, begin); err != nil {
		return err
	}
	// Another process may have been quicker.
	if err := tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM toolgen_format`).Scan(&format); err != nil {
		return err
	}
	if format >= store.Format {
		return store.CheckFormat(format)
	}
	// The functions belong beside the table, wherever on the search path that is.
	const besideTheTable = `SELECT set_config('search_path', relnamespace::regnamespace::text, true) FROM pg_class WHERE oid = 'toolgen_format'::regclass;`
	steps := []string{schema, toFormat2}
	_, err := tx.Exec(ctx, besideTheTable+strings.Join(steps[format:], "\n"))
	return err
}

func checkDurable(ctx context.Context, tx pgx.Tx) error {
	var fsync, synchronous, logged, primary bool
	err := tx.QueryRow(ctx, `SELECT current_setting('fsync') = 'on', current_setting('synchronous_commit') <> 'off',
		relpersistence = 'p', NOT pg_is_in_recovery() FROM pg_class WHERE oid = 'toolgen_records'::regclass`).
		Scan(&fsync, &synchronous, &logged, &primary)
	switch {
	case err != nil:
		return err
	case !primary:
		return errors.New("the server is a standby; connect to the primary")
	case !fsync:
		return errors.New("a claim could be lost: fsync is off; turn it on in postgresql.conf")
	case !synchronous:
		return errors.New("a claim could be lost: synchronous_commit is off; set it to on for this pool, as with ?synchronous_commit=on in its URL")
	case !logged:
		return errors.New("a claim could be lost: toolgen_records is not logged; run ALTER TABLE toolgen_records SET LOGGED")
	}
	return nil
}
