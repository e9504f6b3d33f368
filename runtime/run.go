package runtime

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
)

const (
	// defaultRetryAfter is what the model is told of a transient error that
	// names no wait.
	defaultRetryAfter = time.Second

	// writeGrace is how long a write's handler has to return once its time is
	// up. One that heeds its context does, and can then be judged or retried.
	writeGrace = 100 * time.Millisecond
)

// run runs the handler with its timeout and retries.
func (inv *invocation) run(ctx context.Context) outcome {
	spec := &inv.tool.spec
	if spec.Effect.Writes() {
		ctx = context.WithoutCancel(ctx)
	}
	doubt := false // an earlier attempt may have changed something
	for retry := 0; ; retry++ {
		o := inv.note(inv.attempt(ctx, doubt))
		if retry >= spec.Retries || !o.result.Retryable() || o.late != nil || !inv.pause(ctx, retry, o.wait) {
			return o
		}
		if inv.claim != nil && inv.claim.Fenced() {
			return o // another call has taken the write over
		}
		doubt = o.verdict == uncertain
	}
}

func (inv *invocation) attempt(ctx context.Context, doubt bool) outcome {
	inv.attempts++
	a, end := inv.launch(ctx, inv.takeJob(), false)
	stuck := end == isolate.Expired && inv.tool.spec.Effect.Writes()
	if stuck && a.ReturnsWithin(writeGrace) {
		end, stuck = isolate.Returned, false
	}
	o := inv.judge(ctx, a, end).doubting(doubt)
	if stuck {
		o.late = func() outcome {
			a.Join()
			return inv.judge(ctx, a, isolate.Returned).doubting(doubt)
		}
	}
	return o
}

// launch runs a handler or a preview until it returns or is given up on.
func (inv *invocation) launch(ctx context.Context, j job, previewing bool) (*attempt, isolate.Ending) {
	a := &attempt{inv: inv, job: j, previewing: previewing, operationID: inv.operationID}
	end := a.Run(ctx, inv.tool.spec.Timeout, &inv.timers, a)
	if end == isolate.Returned {
		return a, end
	}
	inv.abandoned = append(inv.abandoned, a)
	if previewing || !inv.tool.spec.Effect.Writes() { // a write's end is judged, however late
		go func() {
			a.Join()
			inv.logPanic(ctx, "a handler that was given up on", a.Panicked)
		}()
	}
	return a, end
}

// runPreview asks the tool what the call would do. If the answer is that it
// would fail with a declared error, that comes back as refusal. The text is
// empty if the tool has no preview.
func (inv *invocation) runPreview(ctx context.Context) (text string, refusal Result) {
	if !inv.tool.previews {
		return "", Result{}
	}
	a, end := inv.launch(ctx, inv.freshJob(), true)
	if end == isolate.Returned && a.err == nil && a.Panicked == nil {
		inv.preview = a.preview
		return redact.Clip(a.preview, inv.limits.ResultBytes), Result{}
	}
	o := inv.note(inv.judge(ctx, a, end))
	if o.result.failure.declared != nil || end == isolate.Canceled {
		return "", o.result
	}
	inv.preview = "The preview failed."
	return inv.preview, Result{}
}

// note keeps what the record needs of an outcome, even if a retry or a
// middleware replaces its result.
func (inv *invocation) note(o outcome) outcome {
	if o.cause.text != "" && (!o.cause.expected || inv.cause.text == "" || inv.cause.expected) {
		inv.cause = o.cause
	}
	if len(o.result.private) > 0 && (o.result.IsError() || len(inv.middleware) > 0) {
		inv.seen = append(inv.seen, o.result.payload())
	}
	return o
}

// pause sleeps before a retry, and reports whether that is worth making.
func (inv *invocation) pause(ctx context.Context, retry int, atLeast time.Duration) bool {
	if atLeast > inv.backoff.Max {
		return false
	}
	ceiling := inv.backoff.Max
	if inv.backoff.First <= ceiling>>retry {
		ceiling = inv.backoff.First << retry
	}
	// The jitter comes on top of a retry-after, which many callers may share.
	pause := max(ceiling/2, atLeast) + rand.N(ceiling/2+1)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
