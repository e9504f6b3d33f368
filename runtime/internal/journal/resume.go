package journal

import (
	"cmp"
	"context"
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

// resumable reports whether a run that starts now would end while the downstream
// still knows the operation's id.
func (e *entry) resumable(now time.Time, timeout time.Duration) bool {
	return e.ResendFor > 0 && now.Add(timeout).Before(cmp.Or(e.IDSince, e.Started).Add(e.ResendFor))
}

// Resume claims a resumable operation for another run under the same id. It
// returns nil if its handler may still be running, or it has moved on.
func (j *Journal) Resume(ctx context.Context, in Intent, d Doubt) (*Attempt, error) {
	j.Hold()
	defer j.Release()
	if j.open.Err() != nil {
		return nil, ErrDraining
	}
	c, asked := j.newClaim(in, j.ring()), time.Now()
	err := j.do(&step{size: len(in.Shown.Arguments), run: func(v *view) {
		c.met = nil
		if e := v.get(d.entry.key); e != nil && e.Token == d.entry.Token && e.unsettled() && e.over(v.now) && e.resumable(v.now, in.Timeout) {
			next := *e
			next.State, next.Token, next.Lease, next.Returned, next.pulse = store.Running, c.token, j.Lease, false, nil
			next.Untold, next.Telling = j.OnWaiting != nil, time.Time{}
			c.met = v.put(next)
		}
	}})
	if c.met == nil {
		return nil, err
	}
	a := c.newAttempt(ctx, asked)
	a.resumed = true
	err = a.start(err)
	return c.answer.Attempt, err
}
