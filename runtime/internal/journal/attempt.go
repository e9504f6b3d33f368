package journal

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	recordFor         = 10 * time.Minute // how long an outcome is offered again to a store that is down
	firstStorePause   = 5 * time.Millisecond
	longestStorePause = time.Second
)

var errFenced = errors.New("the claim was lost before the write began")

// An Ending is how an operation ended.
type Ending struct {
	State store.State // Succeeded, Released or Unknown
	// Result is that of a success, if it is known. Under Released it is the reply for
	// a caller who was told to ask again.
	Result    []byte
	Fault     string // the error code that a success is answered with, if any
	Unchecked bool   // Result was not held against the tool's schema
	IDRefused bool   // under Released: the next run needs a new operation id
}

// An Attempt is the right to run one write. It renews its lease until its ending
// is recorded.
type Attempt struct {
	j      *Journal
	claim  *claim
	entry  *entry // as it was claimed
	atomic *transaction

	heartbeat
	stopBeating func()
	held        context.Context // until the claim is lost
	lose        context.CancelCauseFunc

	mu                 sync.Mutex // one transition at a time
	known              []*entry
	finished, detached atomic.Bool
}

func (c *claim) newAttempt(ctx context.Context, asked time.Time) *Attempt {
	a := &Attempt{j: c.journal, claim: c, entry: c.met, stopBeating: func() {}}
	a.pulseKey, a.renewed = pulseKey(c.token), asked
	a.held, a.lose = context.WithCancelCause(context.WithoutCancel(ctx))
	a.j.Hold()
	return a
}

// tryDurably answers the claim with an attempt once that is stored, or else takes it back.
func (c *claim) tryDurably(ctx context.Context) error {
	asked := time.Now()
	err := c.journal.do(&step{run: c.run, size: len(c.Shown.Arguments), inserts: c.isFirst})
	if c.answer.Verdict != Run {
		return err
	}
	a := c.newAttempt(ctx, asked)
	if err == nil {
		a.remember(a.entry, c.pointer)
		err = c.confirmNames()
	}
	if err == nil && time.Since(a.renewed) > a.j.Lease/2 { // the acknowledgement was slow, and the lease may be gone
		err = a.renew(nil)
	}
	if err != nil {
		go a.Withdraw(nil) // it may have been stored, though its write failed
		return err
	}
	a.startBeating()
	c.answer.Attempt = a
	return nil
}

// Context returns the context for the handler. It has the values of the claim's,
// and ends only if the claim is lost, with [ErrLeaseLost].
func (a *Attempt) Context() context.Context { return a.held }

// Resumed reports whether an earlier attempt at this operation may have taken effect.
func (a *Attempt) Resumed() bool { return a.claim.resumed }

// RepeatKey returns the key that repeats the action on purpose, once it has succeeded.
func (a *Attempt) RepeatKey() string { return repeatKey(a.entry.Token) }

// remember keeps entries as the guess for the next transition, unless a later step
// of their batch replaced one before it was stored.
func (a *Attempt) remember(entries ...*entry) {
	for _, e := range entries {
		if e != nil && e.version != 0 {
			memory := *e
			memory.recalled = true
			a.known = append(a.known, &memory)
		}
	}
}

// own returns the operation if it is still this attempt's, which is the fence.
func (a *Attempt) own(v *view) *entry {
	if e := v.get(a.entry.key); e != nil && e.Token == a.entry.Token {
		return e
	}
	return nil
}

// transition applies change to the attempt's own operation. That returns the entry
// as it now is, or nil to refuse, and then the error is errFenced.
func (a *Attempt) transition(size int, change func(*view, entry) *entry) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	var next *entry
	err := a.j.do(&step{known: a.known, size: len(a.entry.Arguments) + size, run: func(v *view) {
		next = a.own(v)
		if next != nil {
			next = change(v, *next)
		}
	}})
	if err == nil && next == nil {
		err = errFenced
	}
	a.known = nil
	if err == nil {
		a.remember(next)
	}
	return err
}

// amend changes the entry for as long as its handler runs.
func (a *Attempt) amend(change func(*entry)) error {
	return a.transition(0, func(v *view, e entry) *entry {
		if !e.unsettled() || e.Returned {
			return nil
		}
		change(&e)
		return v.put(e)
	})
}

// storeFailed reports whether err is worth another try.
func storeFailed(err error) bool { return err != nil && !errors.Is(err, errFenced) }

// persist calls try again while the store fails, after a try that ended with err.
func persist(try func() error, patience time.Duration, err error) error {
	began := time.Now()
	for pause := firstStorePause; storeFailed(err) && time.Since(began) < patience; pause = min(2*pause, longestStorePause) {
		time.Sleep(pause)
		err = try()
	}
	return err
}

// insist tries now and, if the store is down, again in the background.
func (a *Attempt) insist(try func() error) {
	if err := try(); storeFailed(err) {
		go func() { _ = persist(try, a.j.Lease, err) }()
	}
}

// Overdue records that the handler has outlived its timeout. The operation is
// unknown until Finish, and its lease is still renewed.
func (a *Attempt) Overdue() {
	a.insist(func() error { return a.amend(func(e *entry) { e.State = store.Unknown }) })
}

// Detach records that the caller has been told to ask again, even if the handler has just
// returned. Only an idempotent write needs that: it may be run again, or followed by another.
func (a *Attempt) Detach() {
	a.detached.Store(a.claim.Idempotent)
	if !a.claim.Idempotent || a.atomic != nil {
		return
	}
	a.insist(func() error {
		return a.transition(0, func(v *view, e entry) *entry {
			e.Detached = true
			return v.move(e)
		})
	})
}

// finish reports whether this is the first call to end the attempt, whose caller must release it.
func (a *Attempt) finish() bool { return a.finished.CompareAndSwap(false, true) }

func (a *Attempt) release() {
	a.stopBeating()
	a.j.Release()
}

// Withdraw takes the claim back, and its approval, because its handler never
// started. A drain waits for the first try only: there may be no claim at all.
// A reply is kept for a caller who was told to ask again.
func (a *Attempt) Withdraw(reply []byte) {
	if a.atomic != nil {
		a.Rollback(false)
	} else if a.finish() {
		defer a.release()
		withdraw := func(v *view, e entry) *entry { return a.withdraw(v, e, reply) }
		a.insist(func() error { return a.transition(len(reply), withdraw) })
	}
}

func (a *Attempt) withdraw(v *view, e entry, reply []byte) *entry {
	if !e.unsettled() {
		return nil
	}
	if approval := a.claim.spent; approval != nil {
		if spent := v.get(approval.key); spent != nil && spent.ID == approval.ID {
			v.move(*approval)
		}
	}
	if a.claim.resumed {
		return settle(v, e, Ending{State: store.Unknown})
	}
	return settle(v, e, Ending{State: store.Released, Result: reply})
}

// Finish records the ending once the handler has returned. If the store is down
// it returns all the same, and goes on trying in the background.
func (a *Attempt) Finish(end Ending) {
	if !a.finish() {
		return
	}
	record := func() error {
		return a.transition(len(end.Result), func(v *view, e entry) *entry { return a.record(v, e, end) })
	}
	conclude := func(err error) {
		defer a.release()
		if errors.Is(err, errFenced) {
			a.j.log().Error("toolgen: a write finished after its operation had been settled or taken over; its outcome is refused",
				"operation", a.entry.ID, "outcome", end.State)
		} else if err != nil {
			a.j.log().Error("toolgen: a write's outcome was never recorded, so it will be listed as unknown",
				"operation", a.entry.ID, "outcome", end.State, "error", err)
		}
	}
	err := record()
	if !storeFailed(err) {
		conclude(err)
		return
	}
	a.j.log().Warn("toolgen: a write's outcome is not recorded yet", "operation", a.entry.ID, "outcome", end.State, "error", err)
	go func() { conclude(persist(record, recordFor, err)) }()
}

func (a *Attempt) record(v *view, e entry, end Ending) *entry {
	switch {
	case e.unsettled():
	case end.State != store.Succeeded:
		if e.State == end.State {
			return new(e) // a lost acknowledgement, or a person who knew
		}
		return nil
	case e.State == store.Succeeded:
		if e.body != nil && !e.Unchecked || e.Fault != "" {
			return new(e)
		}
	case !a.reclaim(v, &e):
		return nil
	}
	return settle(v, e, end)
}

// reclaim reports whether a success may overturn the ruling that e did not
// happen, as it may until another attempt has acted on that ruling.
func (a *Attempt) reclaim(v *view, e *entry) bool {
	holder := v.inScope(a.entry.alias)
	e.alias = a.entry.alias
	return holder == nil || holder.State == store.Released || e.Repeats != nil && holder.key == *e.Repeats
}

// settle ends an operation.
func settle(v *view, e entry, end Ending) *entry {
	e.State, e.body, e.Fault = end.State, end.Result, end.Fault
	e.Unchecked, e.IDRefused = end.Unchecked, end.IDRefused
	if end.State == store.Unknown {
		// The lease is left to run out: a request that the handler gave up on may
		// still be on its way downstream.
		e.Returned = true
		return v.put(e)
	}
	e.forget()
	if e.Also != nil && !e.alias.IsZero() {
		if pointer := v.get(scopePointerKey(*e.Also)); pointer != nil {
			expiring := *pointer
			expiring.Retention = e.Retention
			v.put(expiring)
		}
	}
	if end.State == store.Released && e.Repeats != nil && !e.alias.IsZero() {
		// The repeat came to nothing, so the first success guards its identity again.
		if first := v.get(*e.Repeats); first != nil && first.State == store.Succeeded && first.alias.IsZero() {
			restored := *first
			restored.alias, restored.Also, e.alias = e.alias, e.Also, store.Key{}
			v.move(restored)
		}
	}
	return v.put(e)
}
