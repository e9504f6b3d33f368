package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
)

// A Call is a model's request to run a tool, with what the host knows about it.
// Only Name and Arguments should come from the model. Records show the other
// strings as they are, apart from IdempotencyKey.
type Call struct {
	Name      string
	Arguments json.RawMessage

	// HostArguments is a JSON object from which each tool takes its @host() fields.
	// A tool ignores the members that it does not declare.
	HostArguments json.RawMessage

	// Tenant is the party that the handler acts for: the end user, wherever
	// results or effects depend on who asks. A write needs one.
	Tenant string
	// Conversation is the scope of the model's idempotency keys. Without one,
	// a key that is met again counts as a resend for ten minutes only.
	Conversation string

	IdempotencyKey string // for a tool whose key comes from the host
	DryRun         bool

	ID            string // the provider's id of this call; never a key
	Model         string
	PromptVersion string
	TraceID       string

	// OnProgress receives what the handler passes to ReportProgress, one report at
	// a time and on another goroutine. If it falls behind, it misses the older ones.
	OnProgress func(Progress)
}

// An invocation is one call on its way through the pipeline.
type invocation struct {
	*Registry
	call    Call
	tool    *tool        // nil if there is no such tool
	report  codec.Report // on the arguments
	decoded bool         // the arguments are valid
	job     job          // the decoded arguments, until takeJob hands them out

	progress *progressRelay // nil if nobody could be told
	waits    waiting        // for a write that takes long

	holds int // on Shutdown, one for each claim, until the observers have the record
	start time.Time
	history
}

// A history is what has happened to a call so far, mostly for its record.
type history struct {
	attempts    int
	abandoned   []func()                    // each waits for a handler that was still running when the wait for it ended
	finalReply  func() (_ Result, ran bool) // waits for a write that was answered IN_PROGRESS
	preview     string
	cause       cause
	seen        []redact.Document // results and details that held private values
	operationID string
	approval    audit.Approval
}

var unusedInvocations = sync.Pool{New: func() any { return new(invocation) }}

// A cause is the text of an error that the model is not shown. It is not masked yet.
type cause struct {
	text     string
	expected bool // a declared error, which is not worth a line in the log
}

// Call runs a call. It never panics, and every outcome is a reply that the
// model can read.
func (r *Registry) Call(ctx context.Context, call Call) Result {
	return r.answer(ctx, call, (*invocation).dispatch)
}

// Refuse answers and records a call without running it, for a host that has its
// own reason not to. The reply says that the call may be sent again, unless
// the code is INVALID_ARGUMENTS or INVALID_CALL.
func (r *Registry) Refuse(ctx context.Context, call Call, code, message string) Result {
	return r.answer(ctx, call, func(inv *invocation, _ context.Context) Result {
		if inv.tool != nil {
			inv.decode()
		}
		retryable := code != CodeInvalidArguments && code != CodeInvalidCall
		return (&CallError{Code: code, Message: message, Retryable: retryable}).Result()
	})
}

func (r *Registry) answer(ctx context.Context, call Call, step func(*invocation, context.Context) Result) (result Result) {
	inv := unusedInvocations.Get().(*invocation)
	inv.Registry, inv.call, inv.tool = r, call, r.byName[call.Name].tool
	defer func() {
		if result.json == nil {
			result = inv.crashed(isolate.Panic(recover()))
		}
		inv.end(ctx, &result)
	}()
	// What a preview or a dry run calls in turn must change nothing either.
	if outer, nested := attemptFrom(ctx); nested && (outer.previewing || outer.inv.call.DryRun) {
		inv.call.DryRun = true
	}
	if call.OnProgress != nil || inv.tool != nil && inv.tool.spec.Effect.Writes() {
		inv.progress = &progressRelay{listening: call.OnProgress != nil}
	}
	if len(r.observers) > 0 {
		inv.start = time.Now()
	}
	for _, tracer := range r.tracers {
		ctx = inv.startTrace(ctx, tracer)
	}
	return step(inv, ctx)
}

// end sees to all that must come before the reply.
func (inv *invocation) end(ctx context.Context, result *Result) {
	if inv.progress != nil {
		inv.progress.end()
	}
	result.reached = inv.attempts > 0 || inv.operationID != "" || inv.approval.ID != ""
	inv.finish(ctx, audit.KindCall, result, inv.cause)
	for range inv.holds {
		inv.journal.Release()
	}
	if !inv.decoded { // so no handler or middleware can have kept it
		*inv = invocation{}
		unusedInvocations.Put(inv)
	}
}

// crashed answers a call whose pipeline panicked outside the handler.
func (inv *invocation) crashed(err error) Result {
	inv.cause = cause{text: err.Error()}
	e := internalError()
	if inv.attempts > 0 && inv.tool.spec.Effect.Writes() {
		e.Message += " The action may have happened."
	}
	return e.Result()
}

func (inv *invocation) dispatch(ctx context.Context) Result {
	if inv.tool == nil {
		return unknownTool(inv.call.Name, inv.names).Result()
	}
	inv.decode()
	if fault := inv.report.Host; fault != nil {
		inv.cause = cause{text: "Call.HostArguments: " + describeInvalid(fault)}
		return invalidHostArguments().Result()
	}
	if !inv.decoded {
		return invalidArguments(&inv.report, inv.tool.entry.Example).Result()
	}
	if lossy := inv.report.Lossy; lossy != "" {
		inv.cause = cause{text: lossy + " does not marshal what it unmarshals, so two writes that differ in it could not be told apart"}
		return internalError().Result()
	}
	if len(inv.middleware) > 0 {
		return inv.through(ctx, inv.middleware, inv.execute)
	}
	return inv.execute(ctx)
}

// execute is the part of the pipeline inside the middleware.
func (inv *invocation) execute(ctx context.Context) Result {
	switch {
	case ctx.Err() != nil:
		return interrupted(ctx).Result()
	case inv.stuck.reached(inv.tool.spec.Name, inv.limits.StuckHandlers):
		inv.cause = cause{text: fmt.Sprintf("%d of its handlers have outlived their calls, which is Limits.StuckHandlers", inv.limits.StuckHandlers)}
		return unavailable(0).Result()
	case !inv.tool.spec.Effect.Writes():
		return inv.runRead(ctx)
	case inv.call.DryRun:
		preview, refusal := inv.runPreview(ctx)
		if refusal.IsError() {
			return refusal
		}
		return dryRunResult(preview)
	default:
		return inv.write(ctx)
	}
}
