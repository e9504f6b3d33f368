// Package postgres is a store in PostgreSQL, for replicas that share a database.
package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A Store is a [store.Store] in PostgreSQL. Its clock is the server's. Each of
// those methods is one round trip, so only an atomic tool holds a lock across two.
type Store struct {
	records, transactions *pgxpool.Pool
	owned                 []*pgxpool.Pool
	format                int
	stopSweeping          func()
}

// Close stops the clearing of expired records, and closes the store's own
// connections. The pool stays open.
func (s *Store) Close() error {
	if s.stopSweeping != nil {
		s.stopSweeping()
	}
	for _, pool := range s.owned {
		pool.Close()
	}
	return nil
}

// Statements take the time from themselves, since a transaction's may be long past.
// A lone caller's writes are plain ones, which cost the server less than the
// function that takes any change.
const (
	selectRows = `SELECT key, second_key, version, written, data FROM `
	expires    = `statement_timestamp() + nullif($4::bigint, 0) * interval '1 microsecond'`
	insertOne  = `INSERT INTO toolgen_records (key, version, shelf, written, expires, data, second_key)
		VALUES ($1, $2, $3, statement_timestamp(), ` + expires + `, $5, $6)`
	updateOne = `UPDATE toolgen_records SET version = $2, shelf = $3, written = statement_timestamp(), expires = ` + expires + `, data = $5
		WHERE key = $1 AND version = $6 RETURNING written`
	writeMany = `SELECT written FROM toolgen_write_2($1::int, $2::int, $3::uuid[], $4::bigint[], $5::bigint[], $6::uuid[],
		$7::smallint[], $8::bigint[], $9::bytea[]) written`
)

var toFormat1 = strings.NewReplacer("second_key", "alias", "_2(", "(")

// fit words a statement for the store's format, which [OpenExisting] leaves as it is.
func (s *Store) fit(sql string) string {
	if s.format == 1 {
		return toFormat1.Replace(sql)
	}
	return sql
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys, aliases []store.Key) ([]store.Row, time.Time, error) {
	return s.query(ctx, `toolgen_read_2($1::uuid[], $2::uuid[])`, uuids(keys), uuids(aliases))
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shelf store.Shelf, after store.Key, limit int) ([]store.Row, time.Time, error) {
	const page = `toolgen_records WHERE shelf <> 0 AND shelf = $1::smallint AND key > $2::uuid ORDER BY key LIMIT $3::bigint`
	return s.query(ctx, page, int16(shelf), uuid(after), limit)
}

func (s *Store) query(ctx context.Context, from string, args ...any) (rows []store.Row, now time.Time, err error) {
	for {
		var batch pgx.Batch
		batch.Queue(`SELECT statement_timestamp()`).QueryRow(func(row pgx.Row) error { return row.Scan(&now) })
		batch.Queue(s.fit(selectRows+from), args...).Query(collectInto(&rows))
		err = s.records.SendBatch(ctx, &batch).Close()
		if !lostRace(err) { // as even a read can, at serializable isolation
			return rows, now, err
		}
	}
}

func collectInto(rows *[]store.Row) func(pgx.Rows) error {
	return func(found pgx.Rows) (err error) {
		*rows, err = pgx.CollectRows(found, func(pgx.CollectableRow) (row store.Row, err error) {
			var key, alias pgtype.UUID
			err = found.Scan(&key, &alias, &row.Version, &row.Written, &row.Data)
			row.Key, row.Alias = key.Bytes, alias.Bytes
			return row, err
		})
		return err
	}
}

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, change store.Change) (now time.Time, err error) {
	var result pgx.Row
	switch {
	case change.Len() == 1 && len(change.Insert) == 1:
		result = s.records.QueryRow(ctx, s.fit(insertOne+` ON CONFLICT DO NOTHING RETURNING written`), insertArguments(&change.Insert[0])...)
	case change.Len() == 1 && len(change.Update) == 1:
		u := &change.Update[0]
		result = s.records.QueryRow(ctx, updateOne, uuid(u.Key), u.Version, int16(u.Shelf), u.Keep.Microseconds(), u.Data, u.From)
	default:
		result = s.records.QueryRow(ctx, s.fit(writeMany), changeArguments(change)...)
	}
	err = result.Scan(&now)
	if errors.Is(err, pgx.ErrNoRows) || lostRace(err) {
		err = store.ErrConflict
	}
	return now, err
}

func insertArguments(r *store.Row) []any {
	return []any{uuid(r.Key), r.Version, int16(r.Shelf), r.Keep.Microseconds(), r.Data, alias(r)}
}

// The server's codes for errors.
const (
	uniqueViolation      = "23505"
	serializationFailure = "40001"
	deadlockDetected     = "40P01"
)

func hasCode(err error, codes ...string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && slices.Contains(codes, e.Code)
}

// lostRace reports whether the server rolled a statement back for another's sake,
// as it does after a deadlock, or at an isolation level above the default.
func lostRace(err error) bool { return hasCode(err, serializationFailure, deadlockDetected) }

// changeArguments gives a change as parallel arrays: deletions, updates, then insertions.
func changeArguments(change store.Change) []any {
	var c struct {
		keys, aliases         []pgtype.UUID
		data                  [][]byte
		from, versions, keeps []int64
		shelves               []int16
	}
	add := func(r *store.Row, from int64) {
		c.keys, c.aliases, c.data = append(c.keys, uuid(r.Key)), append(c.aliases, alias(r)), append(c.data, r.Data)
		c.from, c.versions, c.keeps = append(c.from, from), append(c.versions, r.Version), append(c.keeps, r.Keep.Microseconds())
		c.shelves = append(c.shelves, int16(r.Shelf))
	}
	for _, ref := range change.Delete {
		add(&store.Row{Key: ref.Key}, ref.Version)
	}
	for i := range change.Update {
		add(&change.Update[i].Row, change.Update[i].From)
	}
	for i := range change.Insert {
		add(&change.Insert[i], 0)
	}
	return []any{len(change.Delete), len(change.Update), c.keys, c.from, c.versions, c.aliases, c.shelves, c.keeps, c.data}
}

// Sweep implements [store.Store]. A store from [Open] calls it by itself.
func (s *Store) Sweep(ctx context.Context, limit int) (int, error) {
	tag, err := s.records.Exec(ctx, `DELETE FROM toolgen_records WHERE key = ANY (ARRAY(
		SELECT key FROM toolgen_records WHERE expires <= now() ORDER BY expires LIMIT $1::bigint FOR UPDATE SKIP LOCKED))`, limit)
	return int(tag.RowsAffected()), err
}

func uuid(key store.Key) pgtype.UUID { return pgtype.UUID{Bytes: key, Valid: true} }

// alias is NULL for a row that has none.
func alias(r *store.Row) pgtype.UUID { return pgtype.UUID{Bytes: r.Alias, Valid: !r.Alias.IsZero()} }

func uuids(keys []store.Key) []pgtype.UUID {
	out := make([]pgtype.UUID, len(keys))
	for i, key := range keys {
		out[i] = uuid(key)
	}
	return out
}
