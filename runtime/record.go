package runtime

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
)

// maxRecordedText bounds each free text in a record or the log.
const maxRecordedText = 8 << 10

// record describes the call, with every private value masked.
func (inv *invocation) record(kind audit.Kind, result *Result, c cause) audit.Record {
	r := inv.redactor()
	defer r.Release()
	payload := result.payload()
	r.Learn(payload)

	call := &inv.call
	record := audit.Record{
		Format: audit.Format, Kind: kind, Time: inv.start.UTC(), Latency: time.Since(inv.start),
		Tool: call.Name, Status: result.status, Replayed: result.replayed, Attempts: inv.attempts,
		Cause: inv.maskText(r, c.text), Preview: inv.maskText(r, inv.preview),
		Tenant: call.Tenant, Conversation: call.Conversation, CallID: call.ID, TraceID: call.TraceID,
		Model: call.Model, PromptVersion: call.PromptVersion, OperationID: inv.operationID,
		Arguments: inv.maskArguments(r), Violations: safePaths(&inv.report),
		Attachments: len(result.attachments), Approval: inv.approval,
	}
	if t := inv.tool; t != nil {
		record.Effect, record.Definition = string(t.spec.Effect), t.hash
		record.DryRun = call.DryRun && t.spec.Effect.Writes()
	} else {
		record.Tool = quotableName(call.Name)
	}
	if key := inv.key(); key != "" {
		record.Key = redact.Hash(inv.maskKey, key)
	}
	for _, repair := range inv.report.Repairs {
		record.Repairs = append(record.Repairs, audit.Repair{Path: repair.Path, Kind: string(repair.Kind)})
	}
	if e := result.failure; e != nil {
		record.Error, record.Retryable, record.Escalate = e.Code, e.Retryable, e.Escalate
		record.Message, record.Details = inv.maskText(r, e.Message), maskJSON(r, payload)
	} else {
		record.Result = maskJSON(r, payload)
	}
	return record
}

// arguments returns the call's arguments if they decoded, and nothing otherwise.
func (inv *invocation) arguments() redact.Document {
	switch trimmed := bytes.TrimSpace(inv.call.Arguments); {
	case !inv.decoded:
		return redact.Document{}
	case len(trimmed) == 0 || string(trimmed) == "null":
		return redact.Document{JSON: []byte("{}")}
	default:
		return redact.Document{JSON: inv.call.Arguments, Private: inv.report.Private, Key: inv.report.KeySpan}
	}
}

func (inv *invocation) argumentRedactor() *redact.Redactor {
	var public map[string]bool
	if inv.tool != nil {
		public = inv.tool.public
	}
	r := redact.New(inv.maskKey, public)
	r.Learn(inv.arguments())
	return r
}

// redactor knows the private values of the arguments and of earlier attempts.
// The caller releases it.
func (inv *invocation) redactor() *redact.Redactor {
	r := inv.argumentRedactor()
	for _, doc := range inv.seen {
		r.Learn(doc)
	}
	return r
}

func (inv *invocation) maskArguments(r *redact.Redactor) json.RawMessage {
	return maskJSON(r, inv.arguments())
}

// maskText clips last, since a secret that was cut in two would not be found.
func (inv *invocation) maskText(r *redact.Redactor, text string) string {
	if text == "" {
		return ""
	}
	return clip(r.Text(redact.WithoutKey(inv.maskKey, text, inv.key())), maxRecordedText)
}

func maskJSON(r *redact.Redactor, doc redact.Document) json.RawMessage {
	if len(doc.JSON) == 0 {
		return nil
	}
	return r.JSON(make([]byte, 0, len(doc.JSON)+16), doc)
}
