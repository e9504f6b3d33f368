package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// maxStoredProse bounds the description that is kept with each unsettled call.
const maxStoredProse = 2 << 10

// A write is a valid, authorised call to a write tool that is no dry run.
type write struct {
	*invocation
	intent  journal.Intent
	request ApprovalRequest // should it need one
	began   time.Time
	around  []Middleware // from OnlyRuns

	asked   bool     // the approver, which happens once a call
	handoff *handoff // nil if its caller waits for the end
}

func (inv *invocation) write(ctx context.Context) Result {
	if field := inv.missingField(); field != "" {
		inv.cause = cause{text: "a write needs " + field}
		return invalidCall(field).Result()
	}
	if ctx.Value(atomicKey{}) != nil {
		inv.cause = cause{text: "the handler of an atomic tool called a write, which its rollback could not undo"}
		return nestedWrite().Result()
	}
	w := &write{invocation: inv, began: time.Now(), around: inv.runMiddleware(ctx)}
	w.describe()
	w.intent.Reconciles = w.reconciler != nil
	for ctx.Err() == nil {
		answer, err := inv.journal.Claim(ctx, w.intent)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			break
		}
		if err != nil {
			return inv.unclaimed(err)
		}
		if result, done := w.act(ctx, &answer); done {
			return result
		}
	}
	return interrupted(ctx).Result()
}

// act does what an answer calls for. If that is not the end, the call is claimed again.
func (w *write) act(ctx context.Context, answer *journal.Answer) (_ Result, done bool) {
	w.noteAnswer(answer)
	switch verdict := answer.Verdict; {
	case verdict == journal.Run:
		return w.start(ctx, answer.Attempt), true
	case verdict == journal.NeedsApproval:
		return w.seekApproval(ctx, answer.Record.ID)
	case verdict == journal.Uncertain && w.intent.Reconciles:
		w.intent.Reconciles = false
		if err := w.reconcile(ctx, w.tool, answer.Doubt); err != nil {
			w.cause = cause{text: err.Error()}
		}
		return Result{}, false
	}
	return w.reply(answer), true
}

func (w *write) seekApproval(ctx context.Context, id string) (_ Result, done bool) {
	if w.intent.Preview == nil {
		preview, refusal := w.runPreview(ctx)
		w.setPreview(preview)
		return refusal, refusal.IsError()
	}
	w.request.ID = id
	if w.asked || !w.askApprover(ctx, w.request) {
		return approvalRequired(w.request).Result(), true
	}
	w.asked, w.began = true, time.Now() // a caller who waited for a person will wait for the handler
	return Result{}, false
}

func (w *write) setPreview(preview string) {
	w.request.Preview, w.intent.Preview = preview, &journal.Preview{Real: preview}
	if preview == "" {
		return
	}
	r, shown := w.redactor(w.arguments(), w.input()), &w.intent.Shown
	defer r.Release()
	w.intent.Preview.Masked = r.Preview(preview, shown.Arguments)
	shown.Sensitive = shown.Sensitive || r.Text(preview) != w.intent.Preview.Masked
}

func (inv *invocation) missingField() string {
	switch {
	case strings.TrimSpace(inv.call.Tenant) == "":
		return "Call.Tenant"
	case inv.key() == "":
		return "Call.IdempotencyKey"
	default:
		return ""
	}
}

// describe tells of the call for the journal, and for whoever approves. Both get
// the arguments as the handler will, repaired and with their defaults.
func (w *write) describe() {
	w.job = w.takeJob()
	spec, call, input := &w.tool.spec, &w.call, w.job.input()
	arguments, report := input.Encode(make([]byte, 0, len(call.Arguments)), codec.Options{FindPrivate: true})
	w.request = ApprovalRequest{
		Tool: spec.Name, Tenant: call.Tenant, Conversation: call.Conversation, Arguments: arguments, ByOther: spec.ApprovalByOther,
	}
	in := journal.Intent{
		Shown: store.Record{
			Tool: spec.Name, Tenant: call.Tenant, Conversation: call.Conversation, Arguments: arguments, ByOther: spec.ApprovalByOther,
			Title: w.tool.entry.Title, Description: redact.Clip(w.tool.entry.Description, maxStoredProse), Effect: string(spec.Effect),
		},
		Sent: call.Arguments, Fields: w.tool.entry.Names, Key: w.key(), HostKey: spec.HostKey, Arguments: forms(input, codec.Form{}, len(arguments)),
		Idempotent: spec.Effect.Repeatable(), Atomic: spec.Atomic, Timeout: spec.Timeout,
		RepeatWindow: spec.RepeatWindow, Retention: spec.Retention, Progress: w.progressJSON, Backend: w.tool.backend,
	}
	in.Approval = spec.needsApproval(input, arguments, in.Arguments.Full)
	if spec.IdentityAll || len(spec.Identity) > 0 {
		fields := spec.identityFields(input)
		in.Identity = forms(input, codec.Form{Only: fields, Folded: true}, len(arguments))
		in.FormerIdentity = input.Canonical(make([]byte, 0, len(in.Identity.Lean)), fields...)
	}
	if len(report.Private) > 0 {
		document, r := redact.Document{JSON: arguments, Private: report.Private}, w.redactor(w.arguments())
		defer r.Release()
		in.Shown.Arguments, in.Real = r.Masked(document), arguments
		in.Shown.Sensitive = !bytes.Equal(r.JSON(document), in.Shown.Arguments)
	}
	w.intent = in
}

// identityFields returns nil for all. The host's fields say whose call it is, so
// they count even if the identity does not name them.
func (s *Spec) identityFields(input codec.Value) []string {
	if len(s.Identity) == 0 {
		return nil
	}
	return slices.Concat(s.Identity, input.HostFields())
}

// needsApproval errs towards asking: a call needs approval if it meets the tool's
// test as the handler gets it, or in one of the spellings that mean the same.
func (s *Spec) needsApproval(input codec.Value, arguments, canonical []byte) bool {
	meets := s.ApprovalWhen
	return s.Approval && (meets == nil || meets(arguments) || meets(canonical) || meets(input.Form(nil, codec.Form{Defaults: true, Folded: true})))
}

// forms writes v into buffers of about the right size, which a large one would
// otherwise outgrow many times.
func forms(v codec.Value, form codec.Form, size int) journal.Forms {
	lean := v.Form(make([]byte, 0, size), form)
	form.Defaults = true
	full := v.Form(make([]byte, 0, size), form)
	if bytes.Equal(lean, full) {
		full = lean
	}
	return journal.Forms{Lean: lean, Full: full}
}

func (inv *invocation) unclaimed(err error) Result {
	if errors.Is(err, journal.ErrDraining) {
		return unavailable(0).Result()
	}
	inv.cause = cause{text: "the store failed: " + err.Error()}
	return storeUnavailable().Result()
}

// noteAnswer keeps what the record needs of an answer.
func (inv *invocation) noteAnswer(a *journal.Answer) {
	inv.operationID, inv.approval = a.Record.ID, audit.Approval{}
	switch record := &a.Record; {
	case a.ApprovalID != "":
		inv.approval = audit.Approval{State: string(store.Approved), ID: a.ApprovalID, By: record.Decision.By}
	case a.Verdict == journal.NeedsApproval || a.Verdict == journal.ApprovalDenied:
		inv.operationID, inv.approval = "", audit.Approval{State: string(record.State), ID: record.ID, By: record.Decision.By}
	}
}

// reply answers a call that does not run.
func (w *write) reply(answer *journal.Answer) Result {
	spec := &w.tool.spec
	if answer.Fault == CodeToolFailed {
		return failedPartWay(string(answer.Result), answer.RepeatKey, spec).Result()
	}
	if answer.Unchecked && len(answer.Result) > 0 {
		checked, err := w.encodeOutput(w.tool, json.RawMessage(answer.Result))
		answer.Result = checked
		if err != nil {
			answer.Fault, w.cause = CodeInvalidOutput, cause{text: "the result that it was settled with: " + err.Error()}
		}
	}
	switch {
	case answer.Verdict != journal.Replay:
		return refusedWrite(answer, spec).Result()
	case answer.Fault != "":
		return faultySuccess(answer.Fault, spec.Effect).Result()
	case len(answer.Result) == 0:
		return Result{json: []byte(replayedBare), status: audit.StatusOK, replayed: true}
	default:
		return w.replay(answer.Result)
	}
}

// replay answers as an earlier success did. An output that does not fit the
// tool's schema is masked whole, since its private values cannot be found.
func (inv *invocation) replay(output []byte) Result {
	report := inv.tool.newJob().output().Decode(output, inv.codecOptions(true))
	result := okResult(output, report.Private, true)
	if !report.OK() {
		partial := partialOutput{json: output, private: []codec.Span{{Start: 0, End: len(output)}}}
		result = partial.result(true)
	}
	return inv.note(outcome{result: result}).result
}
