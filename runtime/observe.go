package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

// An Observer is given the record of every call, with @pii values masked,
// before the call returns. It may keep the record but not change its slices.
// Its error or panic is logged with the record, and does not fail the call.
type Observer interface {
	Observe(ctx context.Context, record audit.Record) error
}

// ObserverFunc makes a function an [Observer].
type ObserverFunc func(ctx context.Context, record audit.Record) error

// Observe calls f.
func (f ObserverFunc) Observe(ctx context.Context, record audit.Record) error { return f(ctx, record) }

// A Tracer is an observer that also sees calls begin.
type Tracer interface {
	Observer

	// Prepare is called by New with the registry's tools.
	Prepare(tools []Tool)

	// Start returns the context for the call's middleware, handler and
	// observers, and a trace id for a call that has none. The name of a tool
	// that does not exist is given as "".
	Start(ctx context.Context, tool string) (_ context.Context, traceID string)
}

// TraceID returns the id of the trace that ctx is part of, or "". It asks the
// tracers that have a method of this name, as that of package otel does.
func (r *Registry) TraceID(ctx context.Context) string {
	id := ""
	for _, tracer := range r.tracers {
		if finder, ok := tracer.(interface{ TraceID(context.Context) string }); ok {
			id = cmp.Or(id, finder.TraceID(ctx))
		}
	}
	return id
}

// A Turn is one exchange with a model, from the prompt to its final response.
type Turn struct {
	TraceID, Tenant, Conversation string
	Model, PromptVersion          string
	Prompt, Response              string
	Tokens                        audit.Tokens
	Latency                       time.Duration
}

// RecordTurn gives the observers a record of the turn. It holds the sizes of
// the prompt and the response, and their text only under [WithTurnText].
func (r *Registry) RecordTurn(ctx context.Context, turn Turn) {
	record := audit.Record{
		Format: audit.Format, Kind: audit.KindTurn, Time: time.Now().UTC(), Latency: turn.Latency,
		TraceID: turn.TraceID, Tenant: turn.Tenant, Conversation: turn.Conversation,
		Model: turn.Model, PromptVersion: turn.PromptVersion,
		Turn: audit.Turn{PromptBytes: len(turn.Prompt), ResponseBytes: len(turn.Response), Tokens: turn.Tokens},
	}
	if r.turnText {
		record.Turn.Prompt, record.Turn.Response = turn.Prompt, turn.Response
	}
	r.emit(ctx, &record)
}

func (inv *invocation) startTrace(parent context.Context, tracer Tracer) context.Context {
	name := ""
	if inv.tool != nil {
		name = inv.call.Name
	}
	var ctx context.Context
	var traceID string
	if err := isolate.Do(func() { ctx, traceID = tracer.Start(parent, name) }); err != nil {
		inv.log().ErrorContext(parent, "toolgen: a tracer panicked", "tool", name, "cause", err)
	}
	if ctx == nil {
		return parent
	}
	inv.call.TraceID = cmp.Or(inv.call.TraceID, traceID)
	return ctx
}

// finish logs what the model was not told, and gives the observers their
// record. It changes nothing in inv.
func (inv *invocation) finish(ctx context.Context, kind audit.Kind, result *Result, c cause) {
	logged := c.text != "" && !c.expected
	if !logged && len(inv.observers) == 0 {
		return
	}
	defer func() { _ = recover() }() // the logger panicked, which leaves nowhere to say so

	record := inv.record(kind, result, c)
	inv.emit(ctx, &record)
	if logged {
		level := slog.LevelWarn
		if record.Escalate {
			level = slog.LevelError
		}
		inv.log().LogAttrs(ctx, level, "toolgen: a tool failed", append(identify(&record),
			slog.Int("attempts", record.Attempts), slog.String("cause", record.Cause))...)
	}
}

func identify(record *audit.Record) []slog.Attr {
	var attrs []slog.Attr
	for _, pair := range [][2]string{
		{"tool", record.Tool}, {"status", string(record.Status)}, {"error", record.Error},
		{"call_id", record.CallID}, {"operation_id", record.OperationID}, {"trace_id", record.TraceID},
	} {
		if pair[1] != "" {
			attrs = append(attrs, slog.String(pair[0], pair[1]))
		}
	}
	return attrs
}

// logPanic logs a panic, if there was one, that happened beside the pipeline.
func (inv *invocation) logPanic(ctx context.Context, who string, panicked error) {
	if panicked == nil {
		return
	}
	defer func() { _ = recover() }() // as in finish
	inv.log().ErrorContext(ctx, "toolgen: "+who+" panicked", "tool", inv.call.Name, "cause", inv.masked(panicked.Error()))
}

func (c *config) emit(ctx context.Context, record *audit.Record) {
	for _, observer := range c.observers {
		if err := deliver(ctx, observer, record); err != nil {
			whole, _ := json.Marshal(*record) // a copy, or every record would go to the heap
			c.log().LogAttrs(ctx, slog.LevelError, "toolgen: an observer failed, so its record is here",
				append(identify(record), slog.Any("cause", err), slog.Any("record", json.RawMessage(whole)))...)
		}
	}
}

func deliver(ctx context.Context, observer Observer, record *audit.Record) (err error) {
	w, ok := observer.(*audit.Writer)
	if !ok {
		own := *record // only this copy escapes
		return isolate.Call(func() error { return observer.Observe(context.WithoutCancel(ctx), own) })
	}
	// The usual observer is ours, and is spared a goroutine.
	defer func() {
		if value := recover(); value != nil {
			err = isolate.Panic(value)
		}
	}()
	return w.Observe(ctx, *record)
}
