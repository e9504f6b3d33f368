package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// writes is a registry's part in the rules for writes. The rules themselves are
// the journal's.
type writes struct {
	store      store.Store
	lease      time.Duration
	storeKeys  [][]byte
	onWaiting  func(context.Context, store.Record)
	approver   Approver
	reconciler Reconciler

	journal *journal.Journal // nil without a store
}

var errNoStore = errors.New("the registry has no store")

// WithStore sets where writes are recorded. [New] refuses write tools without one.
func WithStore(s store.Store) Option {
	return func(c *config) { c.store = s }
}

// WithLease sets how long a running write may go unheard of before its outcome
// counts as unknown. The default is 30 seconds. It should be longer than a
// request can stay on its way to a downstream after its sender has died.
func WithLease(lease time.Duration) Option {
	return func(c *config) {
		if lease < 10*time.Millisecond {
			c.reject(fmt.Errorf("WithLease: %s is too short to be renewed", lease))
		}
		c.lease = lease
	}
}

const minKeyBytes = 16

// WithStoreKey seals all that the store keeps and keys its hashes, so that the
// database alone gives away no argument or result, and lets [Registry.Reveal] show @pii values.
// A key is a random secret of 16 bytes or more, such as [store.KeyFile] makes.
//
// The first registry with write tools turns the key on, and from then on every
// registry on that store needs it. To rotate, give the new key with the one before
// it as older, which is not needed again once [New] has succeeded, unless replicas
// that give that one first are still running.
func WithStoreKey(key []byte, older ...[]byte) Option {
	return func(c *config) {
		c.storeKeys = nil
		for _, k := range append([][]byte{key}, older...) {
			if len(k) < minKeyBytes {
				c.reject(fmt.Errorf("WithStoreKey: a key has %d bytes, and needs at least %d", len(k), minKeyBytes))
			}
			c.storeKeys = append(c.storeKeys, slices.Clone(k))
		}
	}
}

// WithOnWaiting has the registry call tell, on a goroutine of its own, whenever a
// call starts to wait for approval or its outcome becomes unknown. Of registries
// that share a store, one tells, and a notice that has not returned after a minute
// is given again. Until [Registry.Shutdown] it also watches for the calls of
// processes that have died.
func WithOnWaiting(tell func(ctx context.Context, waiting store.Record)) Option {
	return func(c *config) { c.onWaiting = tell }
}

// checkStore refuses a store that cannot serve the registry's tools.
func (r *Registry) checkStore() error {
	_, transacts := r.store.(store.Transactor)
	for _, t := range r.tools {
		switch {
		case t.Effect().Writes() && r.store == nil:
			return fmt.Errorf("tool %s writes, and so needs WithStore: sqlite.Open, postgres.Open or, in tests, store.NewMemory", t.Name())
		case t.spec.Atomic && !transacts:
			return fmt.Errorf("tool %s is atomic, and a %T has no transactions; use sqlite.Open or postgres.Open", t.Name(), r.store)
		}
	}
	return nil
}

// openJournal fails on a wrong or missing key. A store that is only down may be
// up by the first call, which asks again, unless New is to say that a rotation is done.
func (r *Registry) openJournal() error {
	if r.store == nil {
		return nil
	}
	options := journal.Options{
		Lease: r.lease, WaitingBytes: r.limits.WaitingBytes, Logger: r.logger, StoreKeys: r.storeKeys,
		SetsKey: slices.ContainsFunc(r.tools, func(t Tool) bool { return t.Effect().Writes() }),
	}
	if r.onWaiting != nil {
		options.OnWaiting = r.tellWaiting
	}
	r.journal = journal.New(r.store, options)
	if err := r.journal.CheckKey(); errors.Is(err, store.ErrKey) || err != nil && len(r.storeKeys) > 1 {
		return errors.Join(err, r.Shutdown(context.Background()))
	}
	return nil
}

func (c *config) tellWaiting(waiting store.Record) {
	if panicked := isolate.Do(func() { c.onWaiting(context.Background(), waiting) }); panicked != nil {
		c.log().Error("toolgen: the function given to WithOnWaiting panicked", "id", waiting.ID, "cause", panicked)
	}
}

// Shutdown refuses new writes, with a reply that says to retry, and waits until
// the running ones have finished and reached the store and the observers. It
// fails if ctx ends first. Reads go on, and the store stays open. It covers the
// registries that [Registry.Only] returns.
func (r *Registry) Shutdown(ctx context.Context) error {
	if r.journal == nil {
		return nil
	}
	return r.journal.Drain(ctx)
}
