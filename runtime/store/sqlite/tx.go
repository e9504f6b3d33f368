package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"modernc.org/sqlite"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// lockWait is how long Begin waits for the writers of this process, and again for
// those of others.
const lockWait = 500 * time.Millisecond

var errEnded = errors.New("the transaction ended while the handler had it; a handler may not commit or roll back")

type txKey struct{}

// Tx returns the transaction of an atomic tool's handler, and nil for any other
// context, a preview's included. What the handler does in it is committed with the
// call's record if it returns a valid result, and otherwise rolled back. Foreign
// keys are enforced. A commit or rollback of its own fails the call.
func Tx(ctx context.Context) *sql.Tx {
	tx, _ := ctx.Value(txKey{}).(*sql.Tx)
	return tx
}

type transaction struct {
	*session
	store *Store
	tx    *sql.Tx

	// SQLite's hooks read these, so that they hold against a COMMIT in plain SQL too.
	committing, ended atomic.Bool
}

// Begin implements [store.Transactor]. Its one lock is that of the whole file.
func (s *Store) Begin(ctx context.Context, _ []store.Key, _ time.Duration) (store.Transaction, error) {
	wait, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if err := s.awaitTurn(wait); err != nil {
		return nil, store.ErrLocked
	}
	t := &transaction{store: s}
	err := t.begin()
	if err == nil {
		return t, nil
	}
	t.end(isBusy(err))
	if isBusy(err) {
		return nil, store.ErrLocked
	}
	return nil, err
}

func (t *transaction) begin() (err error) {
	t.session = t.store.transactions
	if t.session == nil {
		if t.session, err = t.store.newSession(); err != nil {
			return err
		}
		t.store.transactions = t.session
		if err := t.setBusyTimeout(lockWait); err != nil {
			return err
		}
	}
	if t.tx, err = t.conn.BeginTx(context.Background(), nil); err != nil {
		return err
	}
	return t.setHooks(t.refuseCommit, func() { t.ended.Store(true) })
}

// refuseCommit is not zero if SQLite is to roll back in place of committing.
func (t *transaction) refuseCommit() int32 {
	if t.committing.Load() && !t.ended.Load() {
		return 0
	}
	return 1
}

func (t *transaction) setHooks(onCommit sqlite.CommitHookFn, onRollback sqlite.RollbackHookFn) error {
	return t.conn.Raw(func(conn any) error {
		hooks := conn.(sqlite.HookRegisterer)
		hooks.RegisterCommitHook(onCommit)
		hooks.RegisterRollbackHook(onRollback)
		return nil
	})
}

// end gives up the turn, and the connection too unless it is fit for the next handler.
func (t *transaction) end(fit bool) {
	defer t.store.endTurn()
	if t.session == nil {
		return
	}
	if t.tx != nil {
		_ = t.tx.Rollback() // it may have ended already
	}
	if err := t.setHooks(nil, nil); err != nil || !fit {
		t.close()
		t.store.transactions = nil
	}
}

func (t *transaction) Read(ctx context.Context, keys, aliases []store.Key) ([]store.Row, time.Time, error) {
	rows, err := t.read(keys, aliases)
	more, now, failure := t.store.leases.read(ctx, slices.DeleteFunc(slices.Clone(keys), func(k store.Key) bool { return !k.IsLease() }))
	return append(rows, more...), now, errors.Join(err, failure)
}

func (t *transaction) Attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, txKey{}, t.tx)
}

func (t *transaction) Commit(_ context.Context, change store.Change) (err error) {
	defer func() { t.end(err == nil) }()
	if t.ended.Load() {
		return errEnded
	}
	if err := t.apply(change, clock()); err != nil {
		return err
	}
	t.committing.Store(true)
	return t.tx.Commit()
}

func (t *transaction) Rollback() { t.end(!t.ended.Load()) }

// Abort does not wait, since a rollback does for a statement that ignores its context.
func (t *transaction) Abort() { go t.end(false) }

// LostRace is false, since the one writer has no rival.
func (t *transaction) LostRace(error) bool { return false }
