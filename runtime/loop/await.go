package loop

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

const (
	shortestPause = time.Second
	// leaseMargin is how long after its last attempt a write may still look busy,
	// if its process has died.
	leaseMargin = 5 * time.Minute
)

// await sends a write again, as its reply asks, until it is no longer in
// progress. It gives up when ctx ends, when a resend is refused for good, or
// when the write should long be over.
func (d dispatcher) await(ctx context.Context, reply *Reply, last runtime.Result) {
	tool, ok := d.reg.Tool(reply.Call.Name)
	if !ok {
		return
	}
	spec := tool.Spec()
	deadline := time.Now().Add(spec.Timeout*time.Duration(spec.Retries+1) + leaseMargin)
	for reply.inProgress() && !reply.Escalate && time.Now().Before(deadline) {
		if progress, known := last.Progress(); known && d.caller.OnProgress != nil {
			d.report(ctx, progress)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(max(last.RetryAfter(), shortestPause)):
			last = d.send(ctx, reply)
		}
	}
}

// report survives a panic, which on this goroutine the host could not recover.
func (d dispatcher) report(ctx context.Context, progress runtime.Progress) {
	if isolate.Do(func() { d.caller.OnProgress(progress) }) != nil {
		slog.ErrorContext(ctx, "toolgen: OnProgress panicked") // its words may be private, and only the registry can mask them
	}
}

// mayHaveHappened reports whether a reply leaves open if its write took effect.
func (d dispatcher) mayHaveHappened(reply Reply) bool {
	if tool, ok := d.reg.Tool(reply.Call.Name); ok && tool.Effect() == runtime.Read {
		return false
	}
	return slices.Contains([]string{runtime.CodeInProgress, runtime.CodeOutcomeUnknown, runtime.CodeInternalError, runtime.CodeInvalidOutput}, reply.Code)
}

// saysNothingOfTheWrite reports whether a resend ended before it met the
// write's record. Its reply would tell the model that nothing was run.
func saysNothingOfTheWrite(resend runtime.Result) bool {
	switch resend.Code() {
	case "":
		return resend.DryRun()
	case runtime.CodeInProgress:
		return false
	case runtime.CodeStoreUnavailable, runtime.CodeIdempotencyKeyReused: // as when host arguments have changed
		return true
	default:
		return !resend.Reached()
	}
}

// tooLateToAsk replaces IN_PROGRESS, which tells the model to send the call again.
func tooLateToAsk() runtime.Result {
	return (&runtime.CallError{
		Code: runtime.CodeOutcomeUnknown, Escalate: true,
		Message:    "This call was started long ago, and its record may be gone. The action may have happened.",
		Suggestion: "Do not send it again. A person has to check.",
	}).Result()
}
