// Package sqlite is a store in one SQLite file, for the processes of one machine.
// It needs no cgo.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"sync"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A Store is a [store.Store] in a SQLite file. Its clock is the machine's.
type Store struct {
	db           *sql.DB
	stopSweeping func()

	// SQLite has one writer at a time, and the journal reads in batches too, so a
	// single connection loses little. Its settings are the ones checked.
	mu   sync.Mutex
	conn *sql.Conn
	statements
}

type statements struct {
	beginRead, beginWrite, commit, rollback *sql.Stmt
	byKey, byAlias, list                    *sql.Stmt
	remove, update, insert, sweep           *sql.Stmt
}

func (s *statements) queries() map[**sql.Stmt]string {
	const selectRows = `SELECT key, alias, version, written, data FROM toolgen_records WHERE `
	return map[**sql.Stmt]string{
		&s.beginRead:  `BEGIN`,
		&s.beginWrite: `BEGIN IMMEDIATE`,
		&s.commit:     `COMMIT`,
		&s.rollback:   `ROLLBACK`,
		&s.byKey:      selectRows + `key = ?`,
		&s.byAlias:    selectRows + `alias = ?`,
		&s.list:       selectRows + `shelf != 0 AND shelf = ? AND key > ? ORDER BY key LIMIT ?`,
		&s.remove:     `DELETE FROM toolgen_records WHERE key = ? AND version = ?`,
		&s.update:     `UPDATE toolgen_records SET version = ?, shelf = ?, written = ?, expires = ?, data = ? WHERE key = ? AND version = ?`,
		&s.insert:     `INSERT INTO toolgen_records (version, shelf, written, expires, data, key, alias) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		&s.sweep:      `DELETE FROM toolgen_records WHERE id IN (SELECT id FROM toolgen_records WHERE expires <= ? LIMIT ?)`,
	}
}

// Close closes the file. Shut the registry down first, so that running writes
// are recorded.
func (s *Store) Close() error {
	if s.stopSweeping != nil {
		s.stopSweeping()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for stmt := range s.queries() {
		if *stmt != nil {
			_ = (*stmt).Close() // closing the database reports what matters
		}
	}
	if s.conn != nil {
		_ = s.conn.Close()
	}
	return s.db.Close()
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys, aliases []store.Key) (rows []store.Row, now time.Time, err error) {
	err = s.transact(ctx, s.beginRead, func() (err error) {
		now = clock()
		for stmt, names := range map[*sql.Stmt][]store.Key{s.byKey: keys, s.byAlias: aliases} {
			for i := range names {
				if rows, err = query(rows, stmt, names[i][:]); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return rows, now, err
}

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, change store.Change) (now time.Time, err error) {
	err = s.transact(ctx, s.beginWrite, func() error {
		now = clock()
		for _, ref := range change.Delete {
			if err := changeOne(s.remove, ref.Key[:], ref.Version); err != nil {
				return err
			}
		}
		for _, u := range change.Update {
			if err := changeOne(s.update, u.Version, int64(u.Shelf), now.UnixMicro(), expiry(u.Row, now), u.Data, u.Key[:], u.From); err != nil {
				return err
			}
		}
		for _, row := range change.Insert {
			var alias []byte
			if !row.Alias.IsZero() {
				alias = row.Alias[:]
			}
			if err := changeOne(s.insert, row.Version, int64(row.Shelf), now.UnixMicro(), expiry(row, now), row.Data, row.Key[:], alias); err != nil {
				return err
			}
		}
		return nil
	})
	return now, err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shelf store.Shelf, after store.Key, limit int) (rows []store.Row, now time.Time, err error) {
	err = s.transact(ctx, s.beginRead, func() (err error) {
		now = clock()
		rows, err = query(nil, s.list, int64(shelf), after[:], limit)
		return err
	})
	return rows, now, err
}

// Sweep implements [store.Store]. A store from [Open] calls it by itself.
func (s *Store) Sweep(ctx context.Context, limit int) (int, error) {
	var swept int64
	err := s.transact(ctx, s.beginWrite, func() error {
		result, err := s.sweep.Exec(clock().UnixMicro(), limit)
		if err == nil {
			swept, err = result.RowsAffected()
		}
		return err
	})
	return int(swept), err
}

// transact heeds ctx only before it begins. The one long wait after that, for
// another process's lock, is bounded by the busy timeout.
func (s *Store) transact(ctx context.Context, begin *sql.Stmt, work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	if _, err := begin.Exec(); err != nil {
		return err
	}
	err := work()
	if err == nil {
		_, err = s.commit.Exec()
	}
	if err != nil {
		_, _ = s.rollback.Exec() // it fails if SQLite has rolled back by itself
	}
	return err
}

func changeOne(stmt *sql.Stmt, args ...any) error {
	result, err := stmt.Exec(args...)
	if code(err) == sqlite3.SQLITE_CONSTRAINT_UNIQUE {
		return store.ErrConflict
	} else if err != nil {
		return err
	}
	n, err := result.RowsAffected()
	if err == nil && n != 1 {
		return store.ErrConflict
	}
	return err
}

func query(rows []store.Row, stmt *sql.Stmt, args ...any) ([]store.Row, error) {
	found, err := stmt.Query(args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = found.Close() }()
	for found.Next() {
		var row store.Row
		var key, alias []byte
		var written int64
		if err := found.Scan(&key, &alias, &row.Version, &written, &row.Data); err != nil {
			return nil, err
		}
		copy(row.Key[:], key)
		copy(row.Alias[:], alias)
		row.Written = time.UnixMicro(written)
		rows = append(rows, row)
	}
	return rows, found.Err()
}

// clock is as fine as the times that are stored.
func clock() time.Time { return time.Now().Truncate(time.Microsecond) }

func expiry(row store.Row, now time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: now.UnixMicro() + row.Keep.Microseconds(), Valid: row.Keep > 0}
}

// code returns SQLite's extended result code for err.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}
