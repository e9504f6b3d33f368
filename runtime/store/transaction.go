package store

import (
	"context"
	"errors"
	"time"
)

// ErrLocked means that another transaction holds what this one needs.
var ErrLocked = errors.New("another transaction holds the lock")

// A Transactor is a [Store] whose database can hold a tool's own effect as well,
// and commit both together. Tools that are atomic need one.
type Transactor interface {
	Store

	// Begin starts a transaction that holds the locks until it ends, which it
	// does by itself if its process dies. It is not needed for longer than limit,
	// and ctx bounds only Begin. If a lock or every connection is held, Begin or the first Read
	// returns ErrLocked within about a second.
	Begin(ctx context.Context, locks []Key, limit time.Duration) (Transaction, error)
}

// A Transaction is one of a [Transactor]. It ends with one call of Commit,
// Rollback or Abort, and its first use is a Read.
type Transaction interface {
	// Read is that of a [Store], and sees what the last holder of a lock committed.
	Read(ctx context.Context, keys, aliases []Key) ([]Row, time.Time, error)

	// Attach returns a context from which a handler can take the transaction, in
	// a form that cannot commit and that stops working when the transaction ends.
	Attach(ctx context.Context) context.Context

	// Commit applies the change and commits it with the handler's work, or rolls
	// both back. Its errors are those of [Store.Write].
	Commit(ctx context.Context, change Change) error

	// Rollback undoes the handler's work, and Abort does so while the handler may
	// still be using the transaction.
	Rollback()
	Abort()

	// LostRace reports whether the database gave up the transaction for another's
	// sake, so that a new one may succeed. err is the handler's, or nil if none ran.
	LostRace(err error) bool
}
