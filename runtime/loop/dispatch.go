package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
)

// The codes of calls that are answered without being run.
const (
	CodeCutShort = "TURN_CUT_SHORT" // the turn was not complete
	CodeSkipped  = "CALL_SKIPPED"   // an earlier call of the turn did not finish
)

const maxParallelReads = 16

// Dispatch answers every call of a turn, in order. Neighbouring reads run in
// parallel. A write runs alone, after everything before it, and nothing starts
// after an escalation or an unknown outcome. A write that answers IN_PROGRESS is
// waited for while ctx lasts. A turn that is not complete runs nothing.
//
// Each call takes its Tenant, Conversation and other settings from caller.
func Dispatch(ctx context.Context, reg *runtime.Registry, caller runtime.Call, turn Turn) Replies {
	d := newDispatcher(reg, caller)
	replies := lists.Map(turn.Calls, func(call Call) Reply { return Reply{Call: call, Model: turn.Model} })
	if turn.End == Complete {
		d.run(ctx, replies)
		return replies
	}
	message := fmt.Sprintf("This call was not run, because your turn was cut short (%s).", turn.Reason)
	if turn.End == Truncated {
		message += " Make it again if it is still needed, with fewer calls or shorter arguments."
	}
	d.refuse(ctx, replies, CodeCutShort, message)
	return replies
}

// Resume takes up replies that [Dispatch] left unfinished, and changes them in
// place. It makes an escalated call again, which now meets the person's
// decision, or goes on waiting for a write. If that call succeeds, those that
// were skipped after it run too.
//
// A call that may have taken effect is not made again once the store may have
// forgotten it, and needs a person. So does one whose resend is refused before
// it meets the write's record.
func Resume(ctx context.Context, reg *runtime.Registry, caller runtime.Call, replies Replies) {
	d := newDispatcher(reg, caller)
	succeeded := true
	for i, reply := range replies {
		switch {
		case reply.unfinished() && d.mayRunTwice(reply):
			succeeded = false
			if reply.inProgress() {
				replies[i].set(tooLateToAsk())
			}
		case reply.unfinished():
			d.answer(ctx, &replies[i])
			succeeded = succeeded && !replies[i].IsError()
		case reply.IsError() && !reply.Sent.IsZero(): // an earlier Resume took it up, and it failed
			succeeded = false
		case reply.Code == CodeSkipped:
			if succeeded {
				d.run(ctx, replies[i:])
			}
			return
		}
	}
}

// Skip answers calls without running them, because they were planned to follow
// the call of an earlier reply, which has not succeeded.
func Skip(ctx context.Context, reg *runtime.Registry, caller runtime.Call, earlier Reply, replies Replies) {
	newDispatcher(reg, caller).skip(ctx, earlier, replies)
}

type dispatcher struct {
	reg    *runtime.Registry
	caller runtime.Call
}

func newDispatcher(reg *runtime.Registry, caller runtime.Call) dispatcher {
	if report := caller.OnProgress; report != nil {
		var reporting sync.Mutex // parallel reads share the function
		caller.OnProgress = func(p runtime.Progress) {
			reporting.Lock()
			defer reporting.Unlock()
			report(p)
		}
	}
	return dispatcher{reg, caller}
}

// run fills in the answer to each reply's call.
func (d dispatcher) run(ctx context.Context, replies Replies) {
	for len(replies) > 0 {
		size := 1
		for d.isRead(replies[0].Call) && size < len(replies) && d.isRead(replies[size].Call) {
			size++
		}
		d.runTogether(ctx, replies[:size])
		if i := slices.IndexFunc(replies[:size], Reply.unfinished); i >= 0 {
			d.skip(ctx, replies[i], replies[size:])
			return
		}
		replies = replies[size:]
	}
}

func (d dispatcher) skip(ctx context.Context, earlier Reply, replies Replies) {
	why := "needed a person and did not succeed"
	if earlier.inProgress() || earlier.Code == runtime.CodeOutcomeUnknown && !earlier.Escalate {
		why = "had not finished"
	}
	message := fmt.Sprintf("This call was not run, because the call to %s before it %s. Make it again only if it is still right.", earlier.Call.Name, why)
	d.refuse(ctx, replies, CodeSkipped, message)
}

// mayRunTwice reports whether only its record keeps an unfinished call from having
// a second effect, and that record may have expired.
func (d dispatcher) mayRunTwice(reply Reply) bool {
	tool, ok := d.reg.Tool(reply.Call.Name)
	if !ok || tool.Effect().Repeatable() {
		return false
	}
	switch reply.Code {
	case runtime.CodeInvalidOutput: // the record is of any age, and nothing that a person does changes it
		return true
	case runtime.CodeOutcomeUnknown, runtime.CodeInternalError, runtime.CodeInProgress: // it was settled after it was sent
		// If the record is under another key, it counts for the repeat window only.
		spec := tool.Spec()
		if spec.IdentityAll || len(spec.Identity) > 0 {
			return time.Since(reply.Sent) >= cmp.Or(spec.RepeatWindow, spec.Retention)
		}
		return time.Since(reply.Sent) >= spec.Retention
	default:
		return false
	}
}

func (d dispatcher) runTogether(ctx context.Context, replies Replies) {
	var running sync.WaitGroup
	slots := make(chan struct{}, maxParallelReads)
	for i := range replies {
		slots <- struct{}{}
		running.Go(func() {
			d.answer(ctx, &replies[i])
			<-slots
		})
	}
	running.Wait()
}

func (d dispatcher) isRead(call Call) bool {
	tool, ok := d.reg.Tool(call.Name)
	return !ok || tool.Effect() == runtime.Read
}

func (d dispatcher) answer(ctx context.Context, reply *Reply) {
	if fault := reply.Call.Fault; fault != "" {
		reply.set(d.reg.Refuse(ctx, d.request(reply), runtime.CodeInvalidArguments, fault))
		return
	}
	result := d.send(ctx, reply)
	if reply.inProgress() {
		d.await(ctx, reply, result)
	}
}

// send makes the call once.
func (d dispatcher) send(ctx context.Context, reply *Reply) runtime.Result {
	sent := time.Now()
	request := d.request(reply)
	result := d.reg.Call(ctx, request)
	if d.mayHaveHappened(*reply) && saysNothingOfTheWrite(result) {
		if reply.inProgress() && ctx.Err() == nil {
			reply.Escalate = !result.Retryable()
		}
		return result
	}
	reply.set(result)
	if reply.unfinished() {
		reply.Sent = sent.UTC()
	}
	reply.HostKey = ""
	if d.mayHaveHappened(*reply) {
		reply.HostKey = request.IdempotencyKey
	}
	return result
}

func (d dispatcher) refuse(ctx context.Context, replies Replies, code, message string) {
	for i := range replies {
		replies[i].set(d.reg.Refuse(ctx, d.request(&replies[i]), code, message))
	}
}

func (d dispatcher) request(reply *Reply) runtime.Call {
	call, request := reply.Call, d.caller
	request.ID, request.Name, request.Arguments = call.ID, call.Name, []byte(call.Arguments)
	request.Model = cmp.Or(reply.Model, request.Model)
	request.IdempotencyKey = cmp.Or(reply.HostKey, request.IdempotencyKey) // under another, a resend would be a new call
	if call.Group != "" {
		request.Name = call.Group + "/" + call.Name
	}
	return request
}

func (r *Reply) set(res runtime.Result) {
	r.JSON, r.Code, r.Escalate, r.Attachments = string(res.JSON()), res.Code(), res.Escalate(), res.Attachments()
	r.Approval = nil
	if approval, ok := res.Approval(); ok {
		r.Approval = &approval
	}
}
