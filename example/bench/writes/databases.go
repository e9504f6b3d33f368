package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/internal/testkit/pgtest"
	"github.com/toolgen-dev/toolgen/runtime/store"
	"github.com/toolgen-dev/toolgen/runtime/store/postgres"
	"github.com/toolgen-dev/toolgen/runtime/store/sqlite"
)

// A database gives each contender a place of its own.
type database interface {
	newStore() (store.Store, error)
	newTable(schema string) (statement, error)
	settle() error // finishes the work that filling a store left behind
	close()
}

// A statement runs prepared, commits, and must change one row.
type statement func(query string, args ...any) error

var errNoChange = errors.New("the statement changed no row")

type closers []func()

func (c *closers) close() {
	for _, f := range slices.Backward(*c) {
		f()
	}
	*c = nil
}

type sqliteFiles struct {
	closers
	dir string
}

func (f *sqliteFiles) newStore() (store.Store, error) {
	s, err := sqlite.Open(filepath.Join(f.dir, rand.Text()))
	if err == nil {
		f.closers = append(f.closers, func() { _ = s.Close() })
	}
	return s, err
}

func (f *sqliteFiles) newTable(schema string) (statement, error) {
	db, err := sql.Open("sqlite", filepath.Join(f.dir, rand.Text())+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(ON)")
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, func() { _ = db.Close() })
	db.SetMaxOpenConns(1) // more would only sleep on each other's locks
	_, err = db.Exec(schema)
	var prepared sync.Map
	return func(query string, args ...any) error {
		stmt, ok := prepared.Load(query)
		if !ok {
			fresh, err := db.Prepare(query)
			if err != nil {
				return err
			}
			stmt, _ = prepared.LoadOrStore(query, fresh)
		}
		result, err := stmt.(*sql.Stmt).Exec(args...)
		if err != nil {
			return err
		}
		if n, _ := result.RowsAffected(); n != 1 {
			return errNoChange
		}
		return nil
	}, err
}

func (*sqliteFiles) settle() error { return nil }

type postgresSchemas struct {
	closers
	server *pgtest.Server
	conns  int // in each pool
	latest *pgxpool.Pool
}

func (p *postgresSchemas) newPool() (*pgxpool.Pool, error) {
	url, err := p.server.NewSchema()
	if err != nil {
		return nil, err
	}
	if p.latest, err = pgxpool.New(context.Background(), fmt.Sprint(url, "&pool_max_conns=", p.conns)); err == nil {
		p.closers = append(p.closers, p.latest.Close)
	}
	return p.latest, err
}

func (p *postgresSchemas) newStore() (store.Store, error) {
	pool, err := p.newPool()
	if err != nil {
		return nil, err
	}
	s, err := postgres.Open(context.Background(), pool)
	if err == nil {
		p.closers = append(p.closers, func() { _ = s.Close() })
	}
	return s, err
}

func (p *postgresSchemas) newTable(schema string) (statement, error) {
	pool, err := p.newPool()
	if err != nil {
		return nil, err
	}
	_, err = pool.Exec(context.Background(), schema)
	return func(query string, args ...any) error {
		tag, err := pool.Exec(context.Background(), query, args...)
		if err == nil && tag.RowsAffected() != 1 {
			return errNoChange
		}
		return err
	}, err
}

func (p *postgresSchemas) settle() error {
	_, err := p.latest.Exec(context.Background(), `VACUUM ANALYZE toolgen_records`)
	return err
}
