// Package otel reports tool calls and tokens to OpenTelemetry, as spans and metrics that
// follow the GenAI conventions.
package otel

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	global "go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/w3c"
)

// Options configure an Observer. A nil provider means the global one.
type Options struct {
	TracerProvider trace.TracerProvider
	MeterProvider  metric.MeterProvider

	// Content puts the masked arguments and result on each span.
	Content bool
}

// An Observer is given to [runtime.WithObserver].
type Observer struct {
	tracer   trace.Tracer
	content  bool
	duration metric.Float64Histogram

	calls, errors, failures, retries, replays, unknown, tokens metric.Int64Counter
}

var _ runtime.Tracer = (*Observer)(nil)

// New returns an observer that reports to the providers in o.
func New(o Options) (*Observer, error) {
	if o.TracerProvider == nil {
		o.TracerProvider = global.GetTracerProvider()
	}
	if o.MeterProvider == nil {
		o.MeterProvider = global.GetMeterProvider()
	}
	meter := o.MeterProvider.Meter(scope)
	duration, err := meter.Float64Histogram(durationMetric, metric.WithUnit("s"),
		metric.WithDescription("Duration of a tool call, retries included."), metric.WithExplicitBucketBoundaries(durationBuckets...))
	counter := func(name, description string) metric.Int64Counter {
		c, failure := meter.Int64Counter(name, metric.WithDescription(description))
		err = errors.Join(err, failure)
		return c
	}
	observer := &Observer{
		tracer: o.TracerProvider.Tracer(scope), content: o.Content, duration: duration,
		calls:    counter(callsMetric, "Calls, refused ones included."),
		errors:   counter(errorsMetric, "Error replies, by code."),
		failures: counter(failuresMetric, "Calls that failed by the service's fault, not the caller's."),
		retries:  counter(retriesMetric, "Runs of a handler after the first of a call."),
		replays:  counter(replaysMetric, "Calls answered with a stored result."),
		unknown:  counter(unknownMetric, "Calls that ended as OUTCOME_UNKNOWN."),
		tokens:   counter(tokensMetric, "Tokens that models read and wrote. The types do not overlap."),
	}
	if err != nil {
		return nil, err
	}
	return observer, nil
}

// Prepare starts each tool's counters at zero. Prometheus cannot see the
// increase that creates a series, and the first unknown outcome has to alert.
func (o *Observer) Prepare(tools []runtime.Tool) {
	for _, tool := range tools {
		for _, c := range []metric.Int64Counter{o.calls, o.failures, o.retries, o.replays, o.unknown} {
			c.Add(context.Background(), 0, metric.WithAttributes(toolNameKey.String(tool.Name())))
		}
	}
}

// A callKey finds an observer's own call, whatever other tracers have started.
type callKey struct{ *Observer }

// A call is what the records of one call share. A write that outlives its reply
// has several, which may come in any order and tell of the same failure.
type call struct {
	span trace.Span

	mu                         sync.Mutex
	retries, failures, unknown int64 // as counted so far
}

// Start opens the call's span.
func (o *Observer) Start(ctx context.Context, tool string) (context.Context, string) {
	tool = cmp.Or(tool, noSuchTool)
	ctx = continueRemote(ctx)
	ctx, span := o.tracer.Start(ctx, operation+" "+tool, trace.WithSpanKind(trace.SpanKindInternal),
		trace.WithAttributes(operationKey.String(operation), toolNameKey.String(tool), toolTypeKey.String(toolType)))
	ctx = context.WithValue(ctx, callKey{o}, &call{span: span})
	return ctx, o.TraceID(ctx)
}

// continueRemote makes a remote caller's span the parent of this call, but not
// of the calls that its handler makes in turn.
func continueRemote(ctx context.Context) context.Context {
	remote := w3c.From(ctx)
	if remote.Parent == "" {
		return ctx
	}
	headers := propagation.MapCarrier{"traceparent": remote.Parent, "tracestate": remote.State}
	return propagation.TraceContext{}.Extract(w3c.With(ctx, w3c.Trace{}), headers)
}

// TraceID returns the trace id of the span in ctx, or "".
func (*Observer) TraceID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		return span.TraceID().String()
	}
	return ""
}

// Observe counts a call and ends its span, or reports a turn's tokens.
func (o *Observer) Observe(ctx context.Context, record audit.Record) error {
	if record.Turn.Tokens != (audit.Tokens{}) {
		o.reportTokens(ctx, &record)
	}
	c, started := ctx.Value(callKey{o}).(*call)
	if !started {
		c = &call{span: noop.Span{}}
	}
	switch record.Kind {
	case audit.KindLate:
		o.countRun(ctx, c, &record)
	case audit.KindCall:
		o.countRun(ctx, c, &record)
		o.countReply(ctx, &record)
		if c.span.IsRecording() {
			o.describe(c.span, &record)
		}
		c.span.End()
	}
	return nil
}

func toolOf(r *audit.Record) attribute.KeyValue {
	if r.Effect == "" {
		return toolNameKey.String(noSuchTool)
	}
	return toolNameKey.String(r.Tool)
}

// countRun counts what a record adds to that which is known of its call.
func (o *Observer) countRun(ctx context.Context, c *call, r *audit.Record) {
	c.mu.Lock()
	defer c.mu.Unlock()
	raise := func(counter metric.Int64Counter, counted *int64, to int64) {
		if to > *counted {
			counter.Add(ctx, to-*counted, metric.WithAttributes(toolOf(r)))
			*counted = to
		}
	}
	raise(o.retries, &c.retries, int64(r.Attempts-1))
	if isFailure(r) {
		raise(o.failures, &c.failures, 1)
	}
	if r.Error == runtime.CodeOutcomeUnknown {
		raise(o.unknown, &c.unknown, 1)
	}
}

func (o *Observer) countReply(ctx context.Context, r *audit.Record) {
	tool := toolOf(r)
	ofTool := metric.WithAttributes(tool)
	o.calls.Add(ctx, 1, ofTool)
	if r.Replayed {
		o.replays.Add(ctx, 1, ofTool)
	}
	timed := []attribute.KeyValue{tool, toolTypeKey.String(toolType)}
	if r.Error != "" {
		code := errorTypeKey.String(r.Error)
		o.errors.Add(ctx, 1, metric.WithAttributes(tool, code))
		timed = append(timed, code)
	}
	o.duration.Record(ctx, r.Latency.Seconds(), metric.WithAttributes(timed...))
}

// isFailure reports whether a call counts against the tool's error rate.
func isFailure(r *audit.Record) bool {
	switch r.Error {
	case runtime.CodeInternalError, runtime.CodeStoreUnavailable, runtime.CodeServiceUnavailable, runtime.CodeOutcomeUnknown:
		return true
	case runtime.CodeCanceled, runtime.CodePermissionDenied, runtime.CodeInProgress:
		return false
	default:
		return r.Attempts > 0 && (r.Retryable || r.Escalate)
	}
}

func (o *Observer) describe(span trace.Span, r *audit.Record) {
	attrs := []attribute.KeyValue{attemptsKey.Int(r.Attempts), replayedKey.Bool(r.Replayed), dryRunKey.Bool(r.DryRun)}
	add := func(key attribute.Key, value string) {
		if value != "" {
			attrs = append(attrs, key.String(valid(value)))
		}
	}
	add(callIDKey, r.CallID)
	add(conversationKey, r.Conversation)
	add(errorTypeKey, r.Error)
	add(effectKey, r.Effect)
	add(definitionKey, r.Definition)
	add(operationIDKey, r.OperationID)
	if o.content {
		add(argumentsKey, string(r.Arguments))
		add(resultKey, string(r.Result))
	}
	span.SetAttributes(attrs...)
	if r.Error == "" {
		return
	}
	span.SetStatus(codes.Error, valid(r.Message))
	if r.Cause != "" {
		span.AddEvent(exceptionEvent, trace.WithAttributes(exceptionTypeKey.String(r.Error), exceptionMessageKey.String(valid(r.Cause))))
	}
}

// valid makes a text UTF-8. For one that is not, OTLP drops the whole batch.
func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
