package journal

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	busyWait         = 2 * time.Second // for a running twin, before the answer is Busy
	longestPoll      = 100 * time.Millisecond
	defaultRetention = 72 * time.Hour

	// resendWindow is how long calls that name no conversation are taken to be
	// of the same one.
	resendWindow = 10 * time.Minute
)

// Claim decides whether a write may run. If the same action is running, it waits
// a little for the outcome, while ctx lasts. After an error nothing may run.
func (j *Journal) Claim(ctx context.Context, in Intent) (Answer, error) {
	j.Hold()
	defer j.Release()
	if j.open.Err() != nil {
		return Answer{}, ErrDraining
	}
	if err := j.CheckKey(); err != nil {
		return Answer{}, err
	}
	keys := j.keys.Load()
	time.Sleep(time.Until(keys.usable))
	c := j.newClaim(in, keys.ring)
	try := c.tryDurably
	if in.Atomic {
		try = c.tryAtomically
	}
	var busy Answer
	for pause := time.Millisecond; ; pause = min(2*pause, longestPoll) {
		switch err := try(ctx); {
		case err != nil && ctx.Err() != nil && busy.Verdict != 0:
			return busy, nil
		case err != nil:
			return Answer{}, err
		case c.answer.Verdict != Busy || time.Since(c.began) >= c.patience || !sleep(ctx, pause):
			return c.answer, nil
		}
		busy, c.awaited = c.answer, cmp.Or(c.awaited, c.met)
	}
}

// A claim is an intent on its way through the store.
type claim struct {
	Intent
	names
	fingerprint
	journal   *Journal
	began     time.Time
	patience  time.Duration // with whatever keeps it Busy
	id, token string
	requestID string // should it park a request
	awaited   *entry // the running twin that it met first

	// What its latest run found and did.
	answer  Answer
	met     *entry // the entry behind the answer
	pointer *entry // from its second scope
	spent   *entry // its approval, as it was before
	resumed bool   // it runs an unknown operation again
}

func (j *Journal) newClaim(in Intent, ring *keyring) *claim {
	c := &claim{
		Intent: in, names: newNames(&in, ring), fingerprint: newFingerprint(&in),
		journal: j, began: time.Now(), patience: busyWait, id: newID("op_"), token: newID(""),
	}
	if in.Approval {
		c.requestID = newID("apr_")
	}
	return c
}

// isFirst reports whether the claim would run as the first of its key and its
// identity, and takes every name that it looked for. An idempotent write mostly
// follows another, and does not guess so.
func (c *claim) isFirst() bool {
	return c.answer.Verdict == Run && c.awaited == nil && !c.resumed && !c.Idempotent && !c.Approval && !c.hasFormer()
}

func (c *claim) run(v *view) {
	c.pointer, c.spent, c.resumed = nil, nil, false
	own, latest, scopes := c.own(v), c.latest(v), c.scopesToTake(v)
	if c.Approval {
		c.request(v) // in the same read
	}
	switch {
	case own != nil && own.State != store.Released && !c.same(&own.fingerprint):
		c.meet(v, KeyReused, own)
	case c.asksAfter(v, own):
		c.tellEnding(v, own)
	case c.Idempotent:
		c.runIdempotent(v, own, latest)
	default:
		c.runOnce(v, own, latest, scopes)
	}
}

// asksAfter reports whether the claim is the first to ask again after own has ended,
// as own's caller was told to. Were it run instead, that caller might ask for ever.
func (c *claim) asksAfter(v *view, own *entry) bool {
	untold := own != nil && (own.State == store.Released && own.body != nil || own.State == store.Succeeded && own.Detached)
	return untold && !c.elsewhere(own) && c.same(&own.fingerprint) && own.age(v.now) < resendWindow
}

func (c *claim) tellEnding(v *view, own *entry) {
	told, verdict := *own, Replay
	told.Detached = false
	if own.State == store.Released {
		told.body, verdict = nil, Failed
	}
	c.meet(v, verdict, own)
	v.move(told)
}

func (c *claim) runOnce(v *view, own, latest *entry, scopes []store.Key) {
	switch verdict, e := c.obstacle(v, own, latest); {
	case verdict == Uncertain && c.mayResume(v, e):
		c.resume(v, *e)
		return
	case e != nil:
		c.meet(v, verdict, v.noteLapse(e))
		return
	}
	next := c.entry(scopes)
	if c.duplicates(v, latest) {
		next.Repeats = &latest.key
	}
	// A retry keeps the id of the attempt before it. That is the latest with its
	// identity, except that a failed repeat has handed the identity back.
	before := latest
	if len(scopes) == 0 || next.Repeats != nil {
		before = own
	}
	if before != nil && before.State == store.Released && c.same(&before.fingerprint) {
		next.inheritID(before)
	}
	c.begin(v, next)
}

// obstacle returns what keeps a non-idempotent write from running, if anything.
func (c *claim) obstacle(v *view, own, latest *entry) (Verdict, *entry) {
	succeeded := own != nil && own.State == store.Succeeded
	if succeeded && c.resends(v, own) {
		return Replay, own
	}
	if e := c.awaitedSuccess(v); e != nil {
		return Duplicate, e
	}
	for _, e := range []*entry{own, latest} {
		switch {
		case e == nil || !e.unsettled():
		case e.State == store.Running && e.live(v.now):
			return Busy, e
		default:
			return Uncertain, e
		}
	}
	switch {
	case c.duplicates(v, latest) && c.Key != repeatKey(latest.Token):
		return Duplicate, latest
	case succeeded: // a late resend, or a new wish under an old key: only the model knows
		return Duplicate, own
	}
	return Run, nil
}

// awaitedSuccess sees that a copy that waited is told of the run that it waited
// for. Were it told of a repeat made meanwhile, its repeat key would buy a third effect.
func (c *claim) awaitedSuccess(v *view) *entry {
	if c.awaited == nil {
		return nil
	}
	if e := v.get(c.awaited.key); c.duplicates(v, e) && e.Token == c.awaited.Token && c.Key != repeatKey(e.Token) {
		return e
	}
	return nil
}

// sameConversation reports whether e was made in the claim's conversation. Where
// none is named, only time tells one chat from the next.
func (c *claim) sameConversation(v *view, e *entry) bool {
	return e.Conversation == c.Shown.Conversation && (e.Conversation != "" || e.age(v.now) < resendWindow)
}

// resends reports whether having own's key proves that the claim is own's call
// again. Models make up the same keys in one chat after another.
func (c *claim) resends(v *view, own *entry) bool { return c.HostKey || c.sameConversation(v, own) }

func (c *claim) elsewhere(e *entry) bool {
	return c.Backend != "" && e.Backend != "" && c.Backend != e.Backend
}

func (c *claim) duplicates(v *view, e *entry) bool {
	return e != nil && e.State == store.Succeeded && e.age(v.now) < c.RepeatWindow
}

// describe returns the part that an operation and a request have in common.
func (c *claim) describe(id string, state store.State) entry {
	e := entry{Record: c.Shown, fingerprint: c.fingerprint, Untold: c.journal.OnWaiting != nil}
	e.ID, e.State = id, state
	if c.ring != nil && c.Real != nil {
		e.Real = &unmasked{Arguments: c.Real}
	}
	return e
}

func (c *claim) entry(scopes []store.Key) entry {
	e := c.describe(c.id, store.Running)
	e.key, e.Token, e.Lease, e.Backend = c.keys[0], c.token, c.journal.Lease, c.Backend
	e.Retention = max(cmp.Or(c.Retention, defaultRetention), c.RepeatWindow)
	if len(scopes) > 0 {
		e.alias = scopes[0]
	}
	if len(scopes) > 1 {
		e.Also = &scopes[1]
	}
	return e
}

func (e *entry) inheritID(from *entry) {
	if !from.IDRefused {
		e.ID, e.IDSince = from.ID, cmp.Or(from.IDSince, from.Started)
	}
}

// begin stores next and spends its approval, or else answers that it has none.
func (c *claim) begin(v *view, next entry) bool {
	if c.Approval && !c.spendApproval(v) {
		return false
	}
	var approvalID string
	if c.spent != nil {
		approvalID, next.Decision = c.spent.ID, c.spent.Decision
	}
	c.meet(v, Run, v.put(next))
	c.answer.ApprovalID = approvalID
	if next.Also != nil {
		c.pointer = v.replace(entry{key: scopePointerKey(*next.Also), alias: *next.Also, Target: new(next.alias)})
	}
	return true
}

func (c *claim) meet(v *view, verdict Verdict, e *entry) {
	c.met, c.answer = e, Answer{Verdict: verdict, Record: e.record(v.now)}
	switch verdict {
	case Uncertain:
		c.answer.Doubt = doubt(e, v.now)
		c.answer.Doubt.Resumable = c.resumable(v, e)
	case Busy:
		if e.pulse != nil && c.same(&e.fingerprint) {
			c.answer.Progress = e.pulse.body
		}
	case Replay, Failed, Duplicate:
		if c.elsewhere(e) {
			c.answer.Verdict, c.answer.Elsewhere, c.answer.RepeatKey = Duplicate, true, repeatKey(e.Token)
			return
		}
		// Format 1 did not note which results came from an operator.
		unchecked := e.Unchecked || e.Full == "" && e.Decision.By != ""
		c.answer.Ending, c.answer.RepeatKey = Ending{State: e.State, Fault: e.Fault, Unchecked: unchecked}, repeatKey(e.Token)
		if slices.Contains(c.keys, e.key) || c.sameConversation(v, e) {
			c.answer.Result = e.body
		}
	}
}
