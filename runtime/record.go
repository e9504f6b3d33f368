package runtime

import (
	"bytes"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
)

// record describes the call, with every private value masked.
func (inv *invocation) record(kind audit.Kind, result *Result, c cause) audit.Record {
	arguments, payload := inv.arguments(), result.payload()
	r := inv.redactor(arguments, payload)
	defer r.Release()
	r.Learn(inv.seen...)
	if c.text != "" || inv.preview != "" || inv.report.Converted && len(arguments.Private) > 0 {
		r.Learn(inv.input())
	}

	call := &inv.call
	record := audit.Record{
		Format: audit.Format, Kind: kind, Time: inv.start.UTC(), Latency: time.Since(inv.start),
		Tool: call.Name, Status: result.status, Replayed: result.replayed, Attempts: inv.attempts,
		Cause: r.Text(c.text), Preview: r.Text(inv.preview),
		Tenant: call.Tenant, Conversation: call.Conversation, CallID: call.ID, TraceID: call.TraceID,
		Model: call.Model, PromptVersion: call.PromptVersion, OperationID: inv.operationID,
		Arguments:   r.JSON(arguments),
		Attachments: len(result.attachments), Approval: inv.approval, Key: r.KeyHash(),
	}
	if t := inv.tool; t != nil {
		record.Effect, record.Definition = string(t.spec.Effect), t.hash
		record.DryRun = call.DryRun && t.spec.Effect.Writes()
	} else {
		record.Tool = quotableName(call.Name)
	}
	for _, v := range inv.report.Violations {
		record.Violations = append(record.Violations, v.SafePath)
	}
	for _, repair := range inv.report.Repairs {
		record.Repairs = append(record.Repairs, audit.Repair{Path: repair.Path, Kind: string(repair.Kind)})
	}
	if e := result.failure; e != nil {
		record.Error, record.Retryable, record.Escalate = e.Code, e.Retryable, e.Escalate
		record.Message, record.Details = r.Text(e.Message), r.JSON(payload)
	} else {
		record.Result = r.JSON(payload)
	}
	return record
}

// arguments returns the call's arguments if they decoded, and nothing otherwise.
// With host fields, they are the input as the handler gets it.
func (inv *invocation) arguments() redact.Document {
	switch trimmed := bytes.TrimSpace(inv.call.Arguments); {
	case !inv.decoded:
		return redact.Document{}
	case inv.tool.hasHostFields:
		return inv.input()
	case len(trimmed) == 0 || string(trimmed) == "null":
		return redact.Document{JSON: []byte("{}")}
	case inv.mayTell():
		return redact.Document{JSON: inv.call.Arguments, Private: inv.report.Private, Key: inv.report.KeySpan}
	default:
		_, report := inv.read(true)
		return redact.Document{JSON: inv.call.Arguments, Private: report.Private, Key: report.KeySpan}
	}
}

// input returns the arguments as the handler's Go types spell them, which is how
// its errors and other texts will.
func (inv *invocation) input() redact.Document {
	if !inv.decoded {
		return redact.Document{}
	}
	encoded, report := inv.freshJob().input().Encode(nil, codec.Options{FindPrivate: true})
	return redact.Document{JSON: encoded, Private: report.Private}
}

// masked returns a text from the call's handler or host without its private values.
func (inv *invocation) masked(text string) string {
	if text == "" {
		return ""
	}
	r := inv.redactor(inv.arguments(), inv.input())
	defer r.Release()
	return r.Text(text)
}

// redactor knows the private values of docs. The caller releases it.
func (inv *invocation) redactor(docs ...redact.Document) *redact.Redactor {
	scope := redact.Scope{MaskKey: inv.maskKey, IdempotencyKey: inv.key()}
	if inv.tool != nil {
		scope.Public = inv.tool.entry.Names
	}
	r := redact.New(scope)
	r.Learn(docs...)
	return r
}
