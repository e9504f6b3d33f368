package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// idle is the status of a connection that is in no transaction.
const idle = 'I'

var (
	errEnded = errors.New("the transaction ended while the handler had it; a handler may not commit or roll back")
	errInUse = errors.New("the handler has left a statement running, or rows unclosed")
)

type txKey struct{}

// Tx returns the transaction of an atomic tool's handler, and nil for any other
// context, a preview's included. What the handler does in it is committed with the
// call's record if it returns a valid result, and otherwise rolled back. A commit or
// rollback of its own fails the call, but Begin makes a savepoint as usual. Conn
// returns nil, since the connection outlives the call.
func Tx(ctx context.Context) pgx.Tx {
	tx, _ := ctx.Value(txKey{}).(pgx.Tx)
	return tx
}

// A loan is a connection that a handler may use until it is recalled.
type loan struct {
	conn       *pgx.Conn
	recalled   atomic.Bool
	savepoints atomic.Int64
	lostRace   atomic.Bool

	mu         sync.Mutex // held while the handler is in a method of conn
	spoilt     bool       // the handler tried to end the transaction
	guarded    bool
	forObjects pgx.Tx
}

// guard fails every commit until the store has closed its cursor, since a cursor
// WITH HOLD is run at commit. That costs the server more than a handler's usual
// statement, so it is sent only ahead of one that may need it.
const guard = `DECLARE toolgen_guard NO SCROLL CURSOR WITH HOLD FOR SELECT toolgen_fail('2D000', 'a handler may not commit')`

var startsQuery = regexp.MustCompile(`^(\s|--[^\r\n]*[\r\n])*(?i:SELECT|INSERT|UPDATE|DELETE|WITH)\s`)

// mayCommit is false only for one query, which nothing that it calls can make commit.
// It is true for a savepoint, so the guard is never inside one that is rolled back.
func mayCommit(sql string) bool {
	return !startsQuery.MatchString(sql) || strings.Contains(strings.TrimRight(sql, "; \t\r\n"), ";")
}

// recall ends the loan, and reports why the transaction cannot be committed, if so.
func (l *loan) recall() error {
	l.recalled.Store(true)
	if !l.mu.TryLock() {
		return errInUse
	}
	defer l.mu.Unlock()
	if l.conn.PgConn().IsBusy() {
		return errInUse
	}
	if l.forObjects != nil {
		_ = l.forObjects.Commit(context.Background()) // which only closes it
	}
	if l.spoilt || l.conn.PgConn().TxStatus() == idle {
		return errEnded
	}
	return nil
}

// note remembers a lost race, which the borrower may not pass on.
func (l *loan) note(err error) error {
	if lostRace(err) {
		l.lostRace.Store(true)
	}
	return err
}

// These note the errors that come after their statement was sent.
type (
	notedRow struct {
		pgx.Row
		loan *loan
	}
	notedRows struct {
		pgx.Rows
		loan *loan
	}
	notedBatch struct {
		pgx.BatchResults
		loan *loan
	}
)

func (r notedRow) Scan(dest ...any) error { return r.loan.note(r.Row.Scan(dest...)) }
func (r notedRows) Err() error            { return r.loan.note(r.Rows.Err()) }
func (b notedBatch) Close() error         { return b.loan.note(b.BatchResults.Close()) }

// A handlerTx is the transaction as a handler has it, or a savepoint in it.
type handlerTx struct {
	*loan
	savepoint string
	ended     bool
}

// use calls f, which runs the statements, if the transaction is still the handler's.
func use[T any](ctx context.Context, tx *handlerTx, f func() (T, error), statements ...string) (none T, _ error) {
	if tx.recalled.Load() {
		return none, pgx.ErrTxClosed
	}
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.recalled.Load() || tx.ended || tx.spoilt || tx.conn.PgConn().TxStatus() == idle {
		return none, pgx.ErrTxClosed
	}
	if !tx.guarded && slices.ContainsFunc(statements, mayCommit) {
		if _, err := tx.conn.Exec(ctx, guard); err != nil {
			return none, err
		}
		tx.guarded = true
	}
	result, err := f()
	return result, tx.note(err)
}

func (tx *handlerTx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return use(ctx, tx, func() (pgconn.CommandTag, error) { return tx.conn.Exec(ctx, sql, args...) }, sql)
}

func (tx *handlerTx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	rows, err := use(ctx, tx, func() (pgx.Rows, error) { return tx.conn.Query(ctx, sql, args...) }, sql)
	if rows == nil {
		rows = refusedRows{err: err}
	}
	return notedRows{rows, tx.loan}, err
}

func (tx *handlerTx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	row, err := use(ctx, tx, func() (pgx.Row, error) { return tx.conn.QueryRow(ctx, sql, args...), nil }, sql)
	if err != nil {
		return refusedRows{err: err}
	}
	return notedRow{row, tx.loan}
}

func (tx *handlerTx) SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults {
	var statements []string
	for _, query := range b.QueuedQueries {
		statements = append(statements, query.SQL)
	}
	results, err := use(ctx, tx, func() (pgx.BatchResults, error) { return tx.conn.SendBatch(ctx, b), nil }, statements...)
	if err != nil {
		return refusedBatch{err: err}
	}
	return notedBatch{results, tx.loan}
}

func (tx *handlerTx) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	return use(ctx, tx, func() (int64, error) { return tx.conn.CopyFrom(ctx, table, columns, rows) })
}

func (tx *handlerTx) Prepare(ctx context.Context, name, sql string) (*pgconn.StatementDescription, error) {
	return use(ctx, tx, func() (*pgconn.StatementDescription, error) { return tx.conn.Prepare(ctx, name, sql) }, sql)
}

// LargeObjects needs a transaction of pgx's own, so it makes one that begins and commits nothing.
func (tx *handlerTx) LargeObjects() pgx.LargeObjects {
	ctx := context.Background()
	objects, _ := use(ctx, tx, func() (_ pgx.LargeObjects, err error) {
		if tx.forObjects == nil {
			tx.forObjects, err = tx.conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: ";", CommitQuery: ";"})
		}
		if err != nil {
			return pgx.LargeObjects{}, err
		}
		return tx.forObjects.LargeObjects(), nil
	})
	return objects
}

func (tx *handlerTx) Conn() *pgx.Conn { return nil }

func (tx *handlerTx) Begin(ctx context.Context) (pgx.Tx, error) {
	nested := &handlerTx{loan: tx.loan, savepoint: fmt.Sprint("toolgen_", tx.savepoints.Add(1))}
	if _, err := tx.Exec(ctx, "SAVEPOINT "+nested.savepoint); err != nil {
		return nil, err
	}
	return nested, nil
}

func (tx *handlerTx) Commit(ctx context.Context) error { return tx.end(ctx, "RELEASE SAVEPOINT ") }
func (tx *handlerTx) Rollback(ctx context.Context) error {
	return tx.end(ctx, "ROLLBACK TO SAVEPOINT ")
}

func (tx *handlerTx) end(ctx context.Context, command string) error {
	_, err := use(ctx, tx, func() (pgconn.CommandTag, error) {
		tx.ended = true
		if tx.savepoint == "" {
			tx.spoilt = true
			return pgconn.CommandTag{}, errEnded
		}
		return tx.conn.Exec(ctx, command+tx.savepoint)
	})
	return err
}

// refusedRows and refusedBatch are the results of statements that were not sent. They
// embed their interfaces because later versions of pgx add methods.
type (
	refusedRows struct {
		pgx.Rows
		err error
	}
	refusedBatch struct {
		pgx.BatchResults
		err error
	}
)

func (refusedRows) Close()                                       {}
func (refusedRows) CommandTag() pgconn.CommandTag                { return pgconn.CommandTag{} }
func (refusedRows) FieldDescriptions() []pgconn.FieldDescription { return nil }
func (refusedRows) Next() bool                                   { return false }
func (refusedRows) RawValues() [][]byte                          { return nil }
func (refusedRows) Conn() *pgx.Conn                              { return nil }
func (r refusedRows) Err() error                                 { return r.err }
func (r refusedRows) Scan(...any) error                          { return r.err }
func (r refusedRows) Values() ([]any, error)                     { return nil, r.err }

func (b refusedBatch) Exec() (pgconn.CommandTag, error) { return pgconn.CommandTag{}, b.err }
func (b refusedBatch) Query() (pgx.Rows, error)         { return refusedRows{err: b.err}, b.err }
func (b refusedBatch) QueryRow() pgx.Row                { return refusedRows{err: b.err} }
func (b refusedBatch) Close() error                     { return b.err }
