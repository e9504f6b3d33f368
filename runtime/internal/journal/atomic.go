package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// An atomic write is claimed by the same rules as any other, but inside a
// transaction, and the claim's edits are held back until the handler has
// succeeded. Locks keep twins apart meanwhile. They only save work: of two that
// ran, the second would conflict when it commits.

// ErrCommitUnknown is the error of a commit whose answer was lost, and that the
// store could not be asked about afterwards.
var ErrCommitUnknown = errors.New("the store has not said whether the transaction committed")

// A transaction is what an atomic attempt holds.
type transaction struct {
	store.Transaction
	view *view
}

// transact evaluates run in a new transaction that holds the claim's locks.
func (c *claim) transact(ctx context.Context, run func(*view)) (*transaction, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	tx, err := c.journal.store.(store.Transactor).Begin(ctx, c.locks, c.Timeout+storeTimeout)
	if err != nil {
		return nil, err
	}
	v, err := c.journal.inspect(ctx, tx, run)
	if err != nil {
		tx.Rollback()
		return nil, err
	}
	return &transaction{tx, v}, nil
}

// commit ends the transaction, with its view's edits if it has any that can be stored.
func (t *transaction) commit() error {
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	asked := false
	err := t.view.commit(func(change store.Change) (time.Time, error) {
		asked = true
		return t.view.now, t.Commit(ctx, change)
	})
	if !asked {
		t.Rollback()
	}
	return err
}

// atomicPulseKey is the same for all twins, since they can see no entry with a token.
func (c *claim) atomicPulseKey() store.Key {
	name := slices.Concat(c.scopes, c.keys)[0]
	return pulseKey(string(name[:]))
}

// tryAtomically asks for no other connection while it holds the transaction's. Behind
// a pooler all of them may be held by claims, which would then wait for each other.
func (c *claim) tryAtomically(ctx context.Context) error {
	asked := time.Now()
	var left *entry
	var misnamed bool
	t, err := c.transact(ctx, func(v *view) {
		c.run(v)
		left, misnamed = v.get(c.replyKey()), c.missedKey(v)
	})
	switch {
	case err != nil:
	case misnamed:
		t.Rollback()
		return errFenced
	case c.answer.Verdict != Run:
		err = t.commit()
	case left != nil && c.same(&left.fingerprint):
		t.Rollback()
		c.answer = Answer{Verdict: Failed, Record: left.Record, Ending: Ending{Result: left.body}}
		return c.journal.pulses.do(&step{run: func(v *view) { v.remove(left.key) }})
	}
	if errors.Is(err, store.ErrLocked) || errors.Is(err, store.ErrConflict) {
		return c.answerLocked()
	}
	if err != nil || c.answer.Verdict != Run {
		return err
	}
	a := c.newAttempt(ctx, asked)
	a.atomic, a.held = t, t.Attach(a.held)
	a.pulseKey, a.due = c.atomicPulseKey(), true
	a.startBeating()
	c.answer.Attempt = a
	return nil
}

// answerLocked answers a claim that did not get its locks: with what is committed
// if that settles it, and otherwise with the progress of its twin.
func (c *claim) answerLocked() error {
	v, err := c.journal.look(c.run)
	// An idempotent write that is committed may be about to be written over.
	if err != nil || len(v.edits) == 0 && !c.Idempotent {
		return err
	}
	c.met, c.answer = nil, Answer{Verdict: Busy}
	_, err = c.journal.look(func(v *view) {
		c.patience = storeTimeout // without a twin, it is only waiting for its turn
		if pulse := v.get(c.atomicPulseKey()); pulse != nil {
			c.answer.Progress, c.patience = pulse.body, busyWait
		}
	})
	return err
}

// LostRace reports whether a failure calls for a new transaction. err is the handler's, if it ran.
func (a *Attempt) LostRace(err error) bool { return a.atomic != nil && a.atomic.LostRace(err) }

// Rollback ends an atomic attempt, and leaves nothing of it. inUse says that its
// handler has not returned.
func (a *Attempt) Rollback(inUse bool) {
	if !a.finish() {
		return
	}
	defer a.release()
	if inUse {
		a.atomic.Abort()
	} else {
		a.atomic.Rollback()
	}
}

// Commit ends an atomic attempt with its result. After [store.ErrConflict] a new
// claim may fare better. After any error but [ErrCommitUnknown], nothing is left of it.
func (a *Attempt) Commit(result []byte) error {
	if !a.finish() {
		return errFenced
	}
	defer a.release()
	e := *a.entry
	e.Detached = a.detached.Load()
	settle(a.atomic.view, e, Ending{State: store.Succeeded, Result: result})
	failure := a.atomic.commit()
	if failure == nil || errors.Is(failure, store.ErrConflict) {
		return failure
	}
	// Whoever has the locks again knows that the transaction has ended, one way or the other.
	var own *entry
	look := func() error {
		again, err := a.claim.transact(context.Background(), func(v *view) { a.own(v) })
		if err != nil {
			return err
		}
		again.Rollback()
		_, err = a.j.look(func(v *view) { own = a.own(v) }) // that transaction's snapshot may be older than its locks
		return err
	}
	switch err := persist(look, storeTimeout, failure); {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrCommitUnknown, failure)
	case own != nil:
		return nil
	default:
		return failure
	}
}

// replyKey names a lease row, since that can be written while the locks are held.
func (c *claim) replyKey() store.Key { return store.LeaseKey(hash("reply", string(c.keys[0][:]))) }

// LeaveReply keeps the reply of an atomic attempt that has failed, for its caller,
// who was told to ask again and whose call would otherwise only run again. It comes
// before Rollback, so that a resend which is waiting for the locks finds it.
func (a *Attempt) LeaveReply(reply []byte) {
	c := a.claim
	err := a.j.pulses.do(&step{size: len(reply), run: func(v *view) {
		v.replace(entry{Record: store.Record{ID: a.entry.ID}, fingerprint: c.fingerprint, key: c.replyKey(), Retention: resendWindow, body: reply})
	}})
	if err != nil {
		a.j.log().Warn("toolgen: a failure was not kept for its caller", "operation", a.entry.ID, "error", err)
	}
}
