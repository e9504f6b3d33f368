package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	selectRows   = `SELECT key, second_key, version, written, data FROM toolgen_records WHERE `
	byKey        = selectRows + `key = ?`
	byAlias      = selectRows + `second_key = ?`
	byShelf      = selectRows + `shelf != 0 AND shelf = ? AND ` + order + ` > ? ORDER BY ` + order + ` LIMIT ?`
	deleteRow    = `DELETE FROM toolgen_records WHERE key = ? AND version = ?`
	updateRow    = `UPDATE toolgen_records SET version = ?, shelf = ?, written = ?, expires = ?, data = ? WHERE key = ? AND version = ?`
	insertRow    = `INSERT INTO toolgen_records (version, shelf, written, expires, data, key, second_key) VALUES (?, ?, ?, ?, ?, ?, ?)`
	firstExpired = selectRows + expired
	sweepRows    = `DELETE FROM toolgen_records WHERE ` + expired

	expired = `id IN (
		SELECT id FROM toolgen_records WHERE shelf = 0 AND ` + order + ` <= ?1 UNION ALL
		SELECT id FROM toolgen_records WHERE shelf != 0 AND expires <= ?1 LIMIT ?2)`
)

var toFormat1 = strings.NewReplacer("second_key", "alias", order+" <=", "expires <=", order, "key")

// A session is a connection that keeps its statements. One caller uses it at a
// time. It takes no context, since the driver starts a goroutine to watch each.
type session struct {
	conn     *sql.Conn
	format   int // of the file, which [OpenExisting] leaves as it is
	prepared map[string]*sql.Stmt
}

func (s *Store) newSession() (*session, error) {
	conn, err := s.db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	return &session{conn, s.format, map[string]*sql.Stmt{}}, nil
}

// close reports nothing, since closing the database reports what matters.
func (s *session) close() {
	if s == nil {
		return
	}
	for _, stmt := range s.prepared {
		_ = stmt.Close()
	}
	_ = s.conn.Close()
}

func (s *session) prepare(query string) (*sql.Stmt, error) {
	if stmt, ok := s.prepared[query]; ok {
		return stmt, nil
	}
	fitted := query
	if s.format == 1 {
		fitted = toFormat1.Replace(query)
	}
	stmt, err := s.conn.PrepareContext(context.Background(), fitted)
	if err == nil {
		s.prepared[query] = stmt
	}
	return stmt, err
}

func (s *session) exec(query string, args ...any) (changed int64, err error) {
	stmt, err := s.prepare(query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// once runs statements that are not worth keeping, and scans their last row into results.
func (s *session) once(query string, results ...any) error {
	if len(results) > 0 {
		return s.conn.QueryRowContext(context.Background(), query).Scan(results...)
	}
	_, err := s.conn.ExecContext(context.Background(), query)
	return err
}

func (s *session) transact(begin string, work func() error) error {
	if _, err := s.exec(begin); err != nil {
		return err
	}
	err := work()
	if err == nil {
		_, err = s.exec(`COMMIT`)
	}
	if err != nil {
		_, _ = s.exec(`ROLLBACK`) // it fails if SQLite has rolled back by itself
	}
	return err
}

func (s *session) read(keys, aliases []store.Key) (rows []store.Row, err error) {
	for query, names := range map[string][]store.Key{byKey: keys, byAlias: aliases} {
		for i := range names {
			if rows, err = s.appendRows(rows, query, names[i][:]); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

func (s *session) appendRows(rows []store.Row, query string, args ...any) ([]store.Row, error) {
	stmt, err := s.prepare(query)
	if err != nil {
		return nil, err
	}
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

func (s *session) apply(change store.Change, now time.Time) error {
	for _, ref := range change.Delete {
		if err := s.changeOne(deleteRow, ref.Key[:], ref.Version); err != nil {
			return err
		}
	}
	for _, u := range change.Update {
		if err := s.changeOne(updateRow, u.Version, int64(u.Shelf), now.UnixMicro(), expiry(u.Row, now), u.Data, u.Key[:], u.From); err != nil {
			return err
		}
	}
	for _, row := range change.Insert {
		var alias []byte
		if !row.Alias.IsZero() {
			alias = row.Alias[:]
		}
		if err := s.changeOne(insertRow, row.Version, int64(row.Shelf), now.UnixMicro(), expiry(row, now), row.Data, row.Key[:], alias); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) changeOne(query string, args ...any) error {
	changed, err := s.exec(query, args...)
	if code(err) == sqlite3.SQLITE_CONSTRAINT_UNIQUE || err == nil && changed != 1 {
		return store.ErrConflict
	}
	return err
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

func isBusy(err error) bool { return code(err)&0xff == sqlite3.SQLITE_BUSY }
