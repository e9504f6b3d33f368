// Package postgres is a store in PostgreSQL, for replicas that share a database.
package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// A Store is a [store.Store] in PostgreSQL. Its clock is the server's. Each of
// its methods is one statement, so no lock is ever held across a round trip.
type Store struct {
	pool         *pgxpool.Pool
	stopSweeping func()
}

// Close stops the clearing of expired records. The pool stays open.
func (s *Store) Close() error {
	if s.stopSweeping != nil {
		s.stopSweeping()
	}
	return nil
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys, aliases []store.Key) ([]store.Row, time.Time, error) {
	return s.query(ctx, `toolgen_read($1::uuid[], $2::uuid[])`, uuids(keys), uuids(aliases))
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shelf store.Shelf, after store.Key, limit int) ([]store.Row, time.Time, error) {
	return s.query(ctx, `(SELECT * FROM toolgen_records WHERE shelf <> 0 AND shelf = $1::smallint AND key > $2::uuid ORDER BY key LIMIT $3::bigint)`,
		int16(shelf), uuid(after), limit)
}

// query returns the time even if source has no rows.
func (s *Store) query(ctx context.Context, source string, args ...any) (rows []store.Row, now time.Time, err error) {
	found, _ := s.pool.Query(ctx, `SELECT now(), key, alias, version, written, data FROM (SELECT) one LEFT JOIN `+source+` r ON true ORDER BY key`, args...)
	var key, alias pgtype.UUID
	var data []byte
	var version *int64
	var written *time.Time
	_, err = pgx.ForEachRow(found, []any{&now, &key, &alias, &version, &written, &data}, func() error {
		if key.Valid {
			rows = append(rows, store.Row{Key: key.Bytes, Alias: alias.Bytes, Version: *version, Written: *written, Data: data})
		}
		return nil
	})
	return rows, now, err
}

// A lone caller's two writes are plain statements, which cost the server less
// than the function that takes any change.
const (
	insertOne = `INSERT INTO toolgen_records (key, version, shelf, written, expires, data, alias)
		VALUES ($1, $2, $3, now(), now() + nullif($4::bigint, 0) * interval '1 microsecond', $5, $6)
		ON CONFLICT DO NOTHING RETURNING written`
	updateOne = `UPDATE toolgen_records
		SET version = $2, shelf = $3, written = now(), expires = now() + nullif($4::bigint, 0) * interval '1 microsecond', data = $5
		WHERE key = $1 AND version = $6 RETURNING written`
	writeMany = `SELECT written FROM toolgen_write($1::int, $2::int, $3::uuid[], $4::bigint[], $5::bigint[], $6::uuid[], $7::smallint[], $8::bigint[], $9::bytea[]) written`
)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, change store.Change) (now time.Time, err error) {
	var result pgx.Row
	switch {
	case change.Len() == 1 && len(change.Insert) == 1:
		r := &change.Insert[0]
		result = s.pool.QueryRow(ctx, insertOne, uuid(r.Key), r.Version, int16(r.Shelf), r.Keep.Microseconds(), r.Data, alias(r))
	case change.Len() == 1 && len(change.Update) == 1:
		u := &change.Update[0]
		result = s.pool.QueryRow(ctx, updateOne, uuid(u.Key), u.Version, int16(u.Shelf), u.Keep.Microseconds(), u.Data, u.From)
	default:
		c := columnsOf(change)
		result = s.pool.QueryRow(ctx, writeMany, len(change.Delete), len(change.Update),
			c.keys, c.from, c.versions, c.aliases, c.shelves, c.keeps, c.data)
	}
	if err = result.Scan(&now); errors.Is(err, pgx.ErrNoRows) || lostRace(err) {
		err = store.ErrConflict
	}
	return now, err
}

// lostRace reports whether the server rolled a statement back for another's sake,
// as it does after a deadlock, or at an isolation level above the default.
func lostRace(err error) bool {
	const serializationFailure, deadlockDetected = "40001", "40P01"
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (e.Code == serializationFailure || e.Code == deadlockDetected)
}

// columns hold a change as parallel arrays: deletions, updates, then insertions.
type columns struct {
	keys, aliases         []pgtype.UUID
	data                  [][]byte
	from, versions, keeps []int64
	shelves               []int16
}

func columnsOf(change store.Change) (c columns) {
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
	return c
}

// Sweep implements [store.Store]. A store from [Open] calls it by itself.
func (s *Store) Sweep(ctx context.Context, limit int) (int, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM toolgen_records WHERE key = ANY (ARRAY(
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
