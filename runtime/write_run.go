package runtime

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/toolgen-dev/toolgen/internal/toolspec"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// waiting says how long a caller stays with a write.
type waiting int8

const (
	untilAnswerWithin waiting = iota // or its deadline, if that is sooner
	untilDeadline
	untilEnd
)

// start runs a claimed write, unless its caller has left meanwhile.
func (w *write) start(ctx context.Context, claim *journal.Attempt) Result {
	if ctx.Err() != nil {
		claim.Withdraw(nil)
		return interrupted(ctx).Result()
	}
	w.holds++
	w.journal.Hold()
	if patience := w.patience(ctx); patience < w.longestRun() {
		return w.runAside(claim, patience)
	}
	return w.perform(claim)
}

// patience returns how long the caller may be kept waiting from now.
func (w *write) patience(ctx context.Context) time.Duration {
	patience := time.Duration(math.MaxInt64)
	if w.waits == untilAnswerWithin {
		patience = cmp.Or(w.tool.spec.AnswerWithin, toolspec.DefaultAnswerWithin) - time.Since(w.began)
	}
	if deadline, ok := ctx.Deadline(); ok && w.waits != untilEnd {
		patience = min(patience, time.Until(deadline))
	}
	return patience
}

func (w *write) longestRun() time.Duration {
	spec := &w.tool.spec
	longest := spec.Timeout + writeGrace + time.Duration(spec.Retries)*(spec.Timeout+2*w.backoff.Max)
	if spec.Atomic {
		longest += w.raceWindow()
	}
	return longest
}

// A handoff settles whether a write's reply goes to its caller or to a resend.
type handoff struct{ toCaller atomic.Pointer[bool] }

func (h *handoff) settle(toCaller bool) bool {
	h.toCaller.CompareAndSwap(nil, &toCaller)
	return *h.toCaller.Load()
}

// toResend reports whether the caller has left so far, and settles nothing.
func (h *handoff) toResend() bool {
	if h == nil {
		return false
	}
	toCaller := h.toCaller.Load()
	return toCaller != nil && !*toCaller
}

// callerLeft reports whether the caller has been told to ask again. If not, it now
// waits for the end.
func (w *write) callerLeft() bool { return w.handoff != nil && !w.handoff.settle(true) }

// runAside runs the write on a goroutine and a copy of its own, so that the call
// can be answered while it goes on.
func (w *write) runAside(claim *journal.Attempt, patience time.Duration) Result {
	aside := *w
	aside.invocation, aside.handoff = new(*w.invocation), new(handoff)
	w.job = nil
	var result Result
	done := make(chan struct{})
	w.journal.Hold()
	go func() {
		defer close(done)
		defer aside.journal.Release()
		if panicked := isolate.Do(func() { result = aside.perform(claim) }); panicked != nil {
			result = aside.crashed(panicked)
		}
		if aside.callerLeft() {
			aside.finish(claim.Context(), audit.KindLate, &result, aside.cause)
		}
	}()
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-done: // and it has settled for the caller
	case <-timer.C:
	}
	if aside.handoff.settle(false) {
		<-done
		w.history = aside.history
		return result
	}
	claim.Detach()
	w.attempts++
	w.finalReply = func() (Result, bool) {
		<-done
		return result, aside.attempts > 0
	}
	w.abandoned = append(w.abandoned, func() {
		<-done
		for _, join := range aside.abandoned {
			join()
		}
	})
	return inProgress("The call has started, and is still running.", w.progressJSON()).Result()
}

// perform runs the handler and records how it ended, now or whenever it does.
func (w *write) perform(claim *journal.Attempt) Result {
	if w.tool.spec.Atomic {
		return w.performAtomically(claim)
	}
	return w.once(claim, func(ctx context.Context) Result {
		var o outcome // uncertain, should the pipeline panic
		defer func() {
			if o.late == nil {
				claim.Finish(w.ending(&o))
			}
		}()
		o = w.run(ctx, claim)
		if o.late != nil {
			claim.Overdue()
			w.journal.Hold()
			late := *w // a copy, since the call goes on
			late.invocation = new(*w.invocation)
			go late.finishLate(claim, o.late)
		}
		return w.conclude(&o, claim)
	})
}

// once calls run inside the middleware for runs, at most once, and takes the claim
// back if that middleware never lets it.
func (w *write) once(claim *journal.Attempt, run func(context.Context) Result) (reply Result) {
	around := w.around
	if claim.Resumed() { // it has seen this action, which may have happened
		around = nil
	}
	var ran bool
	var result Result
	defer func() {
		if !ran && !w.intent.Atomic { // performAtomically rolls back, and may try again
			claim.Withdraw(w.forResend(reply))
		}
	}()
	return w.through(claim.Context(), around, func(ctx context.Context) Result {
		if !ran {
			ran = true
			result = run(ctx)
		}
		return result
	})
}

// forResend returns a failure to keep for a caller who has left, or nil.
func (w *write) forResend(result Result) []byte {
	if !result.IsError() || !w.callerLeft() {
		return nil
	}
	return result.JSON()
}

// conclude words the reply of an outcome that keeps its action from running again.
func (w *write) conclude(o *outcome, claim *journal.Attempt) Result {
	o.result.unchanged = o.verdict == unchanged
	switch spec := &w.tool.spec; {
	case spec.Effect.Repeatable():
		return o.result
	case o.verdict == uncertain:
		return unknownOperation(w.operationID, o.resendable).Result()
	case o.verdict == failed:
		result := failedPartWay(o.result.failure.Message, claim.RepeatKey(), spec).Result()
		result.attachments = o.result.attachments
		return result
	default:
		return o.result
	}
}

func (w *write) finishLate(claim *journal.Attempt, wait func() outcome) {
	defer w.journal.Release()
	o := wait()
	claim.Finish(w.ending(&o))
	w.finish(claim.Context(), audit.KindLate, &o.result, o.cause)
}

func (w *write) ending(o *outcome) journal.Ending {
	switch repeatable := w.tool.spec.Effect.Repeatable(); {
	case o.verdict == happened:
		return journal.Ending{State: store.Succeeded, Result: o.result.output, Fault: o.result.Code()}
	case o.verdict == failed && !repeatable:
		return journal.Ending{State: store.Succeeded, Result: []byte(o.result.failure.Message), Fault: CodeToolFailed}
	case o.verdict == uncertain && !repeatable:
		return journal.Ending{State: store.Unknown}
	}
	// A downstream that remembers ids would repeat its refusal, even once the cause is gone.
	idRefused := o.resendable && o.verdict == unchanged && !o.result.Retryable()
	return journal.Ending{State: store.Released, IDRefused: idRefused, Result: w.forResend(o.result)}
}
