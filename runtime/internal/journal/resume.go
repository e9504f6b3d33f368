package journal

import (
	"cmp"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

// Resendable notes that the operation's downstream ignores a request whose id it
// has seen within lifetime. Only the first note counts.
func (a *Attempt) Resendable(lifetime time.Duration) error {
	if a.atomic != nil || a.claim.Idempotent {
		return nil // neither stays unknown
	}
	return a.amend(func(e *entry) { e.ResendFor = cmp.Or(e.ResendFor, lifetime) })
}

// resumable reports whether the claim is e's call, and a run that starts now would
// end while the downstream still knows e's id.
func (c *claim) resumable(v *view, e *entry) bool {
	known := e.ResendFor > 0 && v.now.Add(c.Timeout).Before(cmp.Or(e.IDSince, e.Started).Add(e.ResendFor))
	return known && !c.Atomic && !c.elsewhere(e) && c.same(&e.fingerprint)
}

// mayResume needs the store's clock, which a batch that goes by its guesses has not read.
func (c *claim) mayResume(v *view, e *entry) bool {
	return !c.Reconciles && !v.now.IsZero() && e.over(v.now) && c.resumable(v, e)
}

// resume claims an unknown operation for another run under the same id.
func (c *claim) resume(v *view, e entry) {
	e.State, e.Token, e.Lease, e.Returned, e.pulse = store.Running, c.token, c.journal.Lease, false, nil
	e.Untold, e.Telling = c.journal.OnWaiting != nil, time.Time{}
	c.resumed = true
	c.meet(v, Run, v.put(e))
}
