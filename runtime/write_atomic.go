package runtime

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// The pauses after a transaction has lost a race. They are far shorter than those
// of Backoff, since the winner has usually committed already.
const (
	firstRacePause   = time.Millisecond
	longestRacePause = 100 * time.Millisecond
	maxRaceWindow    = 10 * time.Second
)

// raceWindow is how long a call goes on starting new transactions after lost races.
func (w *write) raceWindow() time.Duration { return min(w.tool.spec.Timeout, maxRaceWindow) }

// performAtomically runs the handler in the claim's transaction, and in new ones
// for as long as it should be tried again.
func (w *write) performAtomically(claim *journal.Attempt) Result {
	ctx, began := claim.Context(), time.Now()
	racePause, retry := firstRacePause, 0
	var o outcome
	rollback := func() { claim.Rollback(o.late != nil) } // which does nothing after a commit
	defer rollback()
	for {
		var result Result
		result, o = w.tryAtomically(claim)
		switch {
		case w.mayBeOvertaken():
			return w.tell(claim, o.verdict, result)
		case o.lostRace && time.Since(began) < w.raceWindow():
			rollback()
			time.Sleep(rand.N(racePause))
			racePause = min(2*racePause, longestRacePause)
		case retry < w.tool.spec.Retries && o.mayRetry() && o.wait <= w.backoff.Max:
			rollback()
			w.pause(ctx, retry, o.wait)
			retry++
		default:
			return w.tell(claim, o.verdict, result)
		}
		answer, err := w.journal.Claim(ctx, w.intent)
		if err != nil || answer.Verdict == journal.NeedsApproval {
			return result // which may be sent again
		}
		w.noteAnswer(&answer)
		if answer.Verdict != journal.Run {
			return w.reply(&answer)
		}
		claim = answer.Attempt
		if w.mayBeOvertaken() {
			return w.tell(claim, o.verdict, result)
		}
	}
}

// tryAtomically returns the reply of one transaction, and the outcome behind it.
func (w *write) tryAtomically(claim *journal.Attempt) (reply Result, o outcome) {
	ran := false
	reply = w.once(claim, func(ctx context.Context) Result {
		ran = true
		o = w.note(w.transact(ctx, claim))
		o.result.unchanged = o.verdict == unchanged
		return o.result
	})
	if !ran { // the middleware's own statements may have lost
		o.lostRace = claim.LostRace(nil)
	}
	return reply, o
}

// mayBeOvertaken reports whether the caller of an idempotent write has moved on. No
// lock is held between two transactions, so a second could land over a later value.
func (w *write) mayBeOvertaken() bool { return w.intent.Idempotent && w.handoff.toResend() }

// tell returns the last result, and keeps a failure for a caller who has left.
func (w *write) tell(claim *journal.Attempt, v verdict, result Result) Result {
	if v != happened && result.IsError() && w.callerLeft() {
		claim.LeaveReply(result.JSON())
	}
	return result
}

// transact runs the handler once, and commits its work if it has a valid result.
func (w *write) transact(ctx context.Context, claim *journal.Attempt) outcome {
	o := w.attempt(ctx, claim, false)
	if o.result.IsError() {
		o.verdict, o.cause.expected = unchanged, o.cause.expected || o.lostRace && time.Since(w.began) < w.raceWindow()
		return o
	}
	if w.handoff.toResend() {
		claim.Detach() // runAside knows only the first transaction
	}
	switch err := claim.Commit(o.result.output); {
	case err == nil:
		return o
	case errors.Is(err, store.ErrConflict):
		return outcome{result: unavailable(0).Result(), verdict: unchanged, lostRace: true}
	case errors.Is(err, journal.ErrCommitUnknown):
		return outcome{result: commitUnknown().Result(), cause: cause{text: err.Error()}}
	default:
		return outcome{result: toolFailed().Result(), verdict: unchanged, cause: cause{text: "its transaction did not commit: " + err.Error()}}
	}
}
