// Package journal is the state machine of a write: claims, leases, approvals and
// settlements, written once over [store.Store].
package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// DefaultLease is how long a running write may go unheard of before its outcome
// counts as unknown.
const DefaultLease = 30 * time.Second

// ErrDraining is the answer to a claim after [Journal.Drain].
var ErrDraining = errors.New("shutting down")

// Options are a [Journal]'s settings.
type Options struct {
	Lease        time.Duration // DefaultLease if zero
	WaitingBytes int           // of one tenant's pending requests; no limit if zero
	Logger       *slog.Logger  // for what goes wrong in the background; slog's default if nil

	StoreKeys [][]byte // the store key and then older ones, or none
	SetsKey   bool     // it may turn the key on, or rotate to it

	// OnWaiting is told, on a goroutine of its own, of each request that starts to
	// wait and each operation that becomes unknown: once, unless a process dies.
	OnWaiting func(store.Record)
}

// A Journal applies the rules for writes to a store. Any number of journals, in
// any number of processes, may share one.
type Journal struct {
	Options
	store store.Store
	batcher
	pulses batcher // apart, so that no renewal waits behind claims

	keys     atomic.Pointer[keyCheck]
	checking chan struct{} // held while they are read

	holds    atomic.Int64    // claims, attempts that are not recorded yet, and the like
	open     context.Context // until Drain
	stopOpen context.CancelFunc
}

// New returns a journal over s. With OnWaiting, it watches for the operations of
// dead processes until Drain.
func New(s store.Store, o Options) *Journal {
	j := &Journal{Options: o, store: s, checking: make(chan struct{}, 1)}
	j.Lease = cmp.Or(j.Lease, DefaultLease)
	j.open, j.stopOpen = context.WithCancel(context.Background())
	j.keys.Store(new(keyCheck))
	j.journal, j.pulses.journal = j, j
	if j.OnWaiting != nil {
		go j.watch()
	}
	return j
}

func (j *Journal) log() *slog.Logger { return cmp.Or(j.Logger, slog.Default()) }

func (j *Journal) ring() *keyring { return j.keys.Load().ring }

// Drain refuses further claims and waits until every attempt has finished and
// is recorded, or ctx ends.
func (j *Journal) Drain(ctx context.Context) error {
	const poll = 2 * time.Millisecond
	j.stopOpen()
	for j.holds.Load() > 0 {
		if !sleep(ctx, poll) && j.holds.Load() > 0 {
			return fmt.Errorf("writes are still running or not recorded: %w", ctx.Err())
		}
	}
	return nil
}

// Hold keeps Drain waiting until Release. Whatever starts a write holds first, and
// then looks whether the journal is open, so that one of the two sees the other.
func (j *Journal) Hold() { j.holds.Add(1) }

// Release ends a Hold.
func (j *Journal) Release() { j.holds.Add(-1) }

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
