package postgres

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

//go:embed schema.sql
var schema string

// schemaLock is the advisory lock under which the schema is created: "toolgen" in ASCII.
const schemaLock = 0x746f6f6c67656e

// Open returns the store that the pool's search path leads to, and creates its
// tables and functions if need be. It refuses a server that could lose a commit.
// Expired records are cleared in the background until Close.
func Open(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	s, err := open(ctx, pool, true)
	if err == nil {
		s.stopSweeping = store.KeepClean(s)
	}
	return s, err
}

// OpenExisting is [Open] for operators' tools: it creates and clears nothing, so
// the wrong database is an error and not an empty store.
func OpenExisting(ctx context.Context, pool *pgxpool.Pool) (*Store, error) {
	return open(ctx, pool, false)
}

func open(ctx context.Context, pool *pgxpool.Pool, create bool) (*Store, error) {
	if pool == nil {
		return nil, errors.New("PostgreSQL store: the pool is nil")
	}
	// Each statement must see what the last holder of the lock has committed.
	err := pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, func(tx pgx.Tx) error {
		var exists bool
		if err := tx.QueryRow(ctx, `SELECT to_regclass('toolgen_format') IS NOT NULL`).Scan(&exists); err != nil {
			return err
		}
		switch {
		case !exists && !create:
			return errors.New("the database has no toolgen store on its search path")
		case !exists: // only now are rights to create needed
			if err := createSchema(ctx, tx); err != nil {
				return fmt.Errorf("creating its tables: %w", err)
			}
		}
		var version int
		if err := tx.QueryRow(ctx, `SELECT version FROM toolgen_format`).Scan(&version); err != nil {
			return fmt.Errorf("reading its format: %w", err)
		}
		if err := store.CheckFormat(version); err != nil {
			return err
		}
		return checkDurable(ctx, tx)
	})
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL store: %w", err)
	}
	return &Store{pool: pool}, nil
}

func createSchema(ctx context.Context, tx pgx.Tx) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1::bigint)`, int64(schemaLock)); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `CREATE TABLE IF NOT EXISTS toolgen_format (version int NOT NULL)`); err != nil {
		return err
	}
	var done bool // by a process that was quicker
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM toolgen_format)`).Scan(&done)
	if err == nil && !done {
		_, err = tx.Exec(ctx, schema)
	}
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
