package postgres

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	connWait   = time.Second
	endTimeout = 5 * time.Second // for a rollback, after which the connection is closed instead
)

// A transaction costs two round trips beside the handler's: BEGIN and the locks
// travel with the first read, and COMMIT with the record.
type transaction struct {
	store *Store
	conn  *pgxpool.Conn
	locks []store.Key
	limit time.Duration
	loan  loan
}

// Begin implements [store.Transactor]. The isolation level is the pool's.
func (s *Store) Begin(ctx context.Context, locks []store.Key, limit time.Duration) (store.Transaction, error) {
	wait, cancel := context.WithTimeout(ctx, connWait)
	defer cancel()
	conn, err := s.transactions.Acquire(wait)
	if err != nil && wait.Err() != nil && ctx.Err() == nil { // a resend can be answered without one
		return nil, store.ErrLocked
	} else if err != nil {
		return nil, err
	}
	return &transaction{store: s, conn: conn, locks: locks, limit: limit, loan: loan{conn: conn.Conn()}}, nil
}

// Read has a parameter for each lock and name. The server keeps one plan for such
// a statement, where it would plan one that takes arrays each time.
func (t *transaction) Read(ctx context.Context, keys, aliases []store.Key) (rows []store.Row, now time.Time, err error) {
	var batch pgx.Batch
	if t.conn.Conn().PgConn().TxStatus() == idle {
		batch.Queue(`BEGIN`)
	}
	// The read is a statement of its own, so that it sees what the locks' last holder committed.
	var locked bool
	sql, args := t.lockStatement()
	batch.Queue(sql, args...).QueryRow(func(row pgx.Row) error { return row.Scan(&locked, &now, nil) })
	sql, args = readStatement(keys, aliases)
	batch.Queue(sql, args...).Query(collectInto(&rows))
	err = t.conn.SendBatch(ctx, &batch).Close()
	if err == nil && !locked || lostRace(err) {
		err = store.ErrLocked
	}
	return rows, now, err
}

// lockStatement also has the server end the transaction if its process falls silent.
// A lock is the database's, so the table's number keeps two stores apart.
func (t *transaction) lockStatement() (sql string, args []any) {
	sql, args = `SELECT true`, []any{strconv.FormatInt(min(t.limit.Milliseconds(), math.MaxInt32), 10)}
	for _, lock := range t.locks {
		args = append(args, int64(binary.BigEndian.Uint64(lock[:])))
		sql += ` AND pg_try_advisory_xact_lock($` + strconv.Itoa(len(args)) + `::bigint # 'toolgen_records'::regclass::oid::bigint)`
	}
	return sql + `, statement_timestamp(), set_config('idle_in_transaction_session_timeout', $1, true)`, args
}

func readStatement(keys, aliases []store.Key) (sql string, args []any) {
	list := func(names []store.Key) string {
		places := make([]string, len(names))
		for i, name := range names {
			args = append(args, uuid(name))
			places[i] = "$" + strconv.Itoa(len(args))
		}
		return cmp.Or(strings.Join(places, ", "), "NULL")
	}
	sql = selectRows + `toolgen_records WHERE key IN (` + list(keys) + `) OR second_key IN (` + list(aliases) + `)`
	return sql, args
}

func (t *transaction) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, txKey{}, &handlerTx{loan: &t.loan})
}

func (t *transaction) Commit(ctx context.Context, change store.Change) error {
	if err := t.loan.recall(); err != nil {
		t.Rollback()
		return err
	}
	defer t.release()
	// A conflict must be an error, so that the server skips the COMMIT behind it.
	var batch pgx.Batch
	if t.loan.guarded {
		batch.Queue(`CLOSE toolgen_guard`)
	}
	if change.Len() == 1 && len(change.Insert) == 1 {
		batch.Queue(insertOne, insertArguments(&change.Insert[0])...)
	} else {
		batch.Queue(`SELECT toolgen_fail('`+uniqueViolation+`', 'the rows have changed') WHERE NOT EXISTS (`+writeMany+`)`, changeArguments(change)...)
	}
	var recorded bool
	batch.QueuedQueries[batch.Len()-1].Exec(func(pgconn.CommandTag) error {
		recorded = true
		return nil
	})
	batch.Queue(`COMMIT`)
	err := t.conn.SendBatch(ctx, &batch).Close()
	if !recorded && hasCode(err, uniqueViolation) || lostRace(err) { // at COMMIT, a constraint is the handler's
		return store.ErrConflict
	}
	return err
}

func (t *transaction) Rollback() {
	if errors.Is(t.loan.recall(), errInUse) {
		t.Abort()
		return
	}
	t.release()
}

// release rolls back whatever is still open. The pool closes a connection where that fails.
func (t *transaction) release() {
	defer t.conn.Release()
	if t.conn.Conn().PgConn().TxStatus() != idle {
		ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
		defer cancel()
		_, _ = t.conn.Exec(ctx, `ROLLBACK`)
	}
}

// Abort closes the socket, which is all that may be done to a connection that is in
// use, and has the server drop the statement that it may be running.
func (t *transaction) Abort() {
	t.loan.recalled.Store(true)
	conn := t.conn.Hijack().PgConn()
	ctx, cancel := context.WithTimeout(context.Background(), endTimeout)
	defer cancel()
	_ = errors.Join(conn.CancelRequest(ctx), conn.Conn().Close())
}

func (t *transaction) LostRace(err error) bool { return lostRace(err) || t.loan.lostRace.Load() }
