package otel_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/codes"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/w3c"
	"github.com/toolgen-dev/toolgen/runtime/otel"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// observed returns a function that calls a tool. The handler answers with its
// span's id, or fails as the item's name says.
func observed(t *testing.T, o otel.Options, more ...runtime.Option) func(tool, item string) runtime.Result {
	observer, err := otel.New(o)
	require.NoError(t, err)
	handler := kit.Handle(func(ctx context.Context, in kit.Input) (kit.Output, error) {
		failures := map[string]error{"down": errors.New("down for Sample One"), "missing": kit.NotFoundError{}}
		return kit.Output{Text: trace.SpanContextFromContext(ctx).SpanID().String()}, failures[in.Item]
	})
	reg, err := runtime.New(append(more, runtime.WithTools(kit.Tools(handler)), runtime.WithStore(store.NewMemory()),
		runtime.WithObserver(observer), runtime.WithBackoff(runtime.Backoff{Max: 1}), runtime.WithLogger(slog.New(slog.DiscardHandler)))...)
	require.NoError(t, err)
	return func(tool, item string) runtime.Result {
		arguments := fmt.Appendf(nil, `{"item":%q,"idempotency_key":%[1]q,"owner":{"name":"Sample One"}}`, item)
		return reg.Call(t.Context(), runtime.Call{Name: tool, Arguments: arguments, Tenant: "acme", ID: "call_1"})
	}
}

func attributesOf(span sdktrace.ReadOnlySpan) map[string]any {
	attrs := map[string]any{}
	for _, a := range span.Attributes() {
		attrs[string(a.Key)] = a.Value.AsInterface()
	}
	return attrs
}

func TestSpans(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	provider := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))
	var traceID string
	send := observed(t, otel.Options{TracerProvider: provider}, runtime.WithObserver(runtime.ObserverFunc(func(_ context.Context, r audit.Record) error {
		traceID = r.TraceID
		return nil
	})))
	res := send("ship_item", "bolt")
	send("set_item", "down")
	observed(t, otel.Options{TracerProvider: provider, Content: true})("ship_item", "bolt")
	require.Len(t, spans.Ended(), 3)
	ok, failed, withContent := spans.Ended()[0], spans.Ended()[1], spans.Ended()[2]

	assert.Equal(t, "execute_tool ship_item", ok.Name())
	assert.Equal(t, trace.SpanKindInternal, ok.SpanKind())
	assert.Contains(t, res.String(), ok.SpanContext().SpanID().String(), "the handler runs inside the span")
	assert.Subset(t, attributesOf(ok), map[string]any{"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "ship_item", "gen_ai.tool.call.id": "call_1"})
	for _, absent := range []string{"error.type", "gen_ai.conversation.id", "gen_ai.tool.call.arguments"} {
		assert.NotContains(t, attributesOf(ok), absent)
	}

	assert.Equal(t, failed.SpanContext().TraceID().String(), traceID)
	assert.Equal(t, codes.Error, failed.Status().Code)
	assert.Subset(t, attributesOf(failed), map[string]any{"error.type": "TOOL_FAILED", "toolgen.call.attempts": int64(3)})
	require.Len(t, failed.Events(), 1)
	assert.Equal(t, "down for [pii]", failed.Events()[0].Attributes[1].Value.AsString())

	assert.Contains(t, attributesOf(withContent)["gen_ai.tool.call.arguments"], `"name":"[pii]"`)
}

func TestARemoteCallersSpanIsTheParent(t *testing.T) {
	const traceID, spanID, zeros = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7", "0000000000000000"
	spans := tracetest.NewSpanRecorder()
	observer, err := otel.New(otel.Options{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans), sdktrace.WithSampler(sdktrace.AlwaysSample()))})
	require.NoError(t, err)
	reg := bank.Open(t, runtime.WithObserver(observer))
	parentOf := func(remote w3c.Trace) trace.SpanContext {
		spans.Reset()
		reg.Call(w3c.With(t.Context(), remote), runtime.Call{Name: "get_statement"})
		return spans.Ended()[0].Parent()
	}

	parent := parentOf(w3c.Trace{Parent: "00-" + traceID + "-" + spanID + "-01", State: "a=b"})
	assert.Equal(t, []string{spanID, "a=b"}, []string{parent.SpanID().String(), parent.TraceState().String()})
	assert.Equal(t, traceID, reg.TraceID(trace.ContextWithSpanContext(t.Context(), parent)))

	// Records and spans must agree on which parents count.
	for _, text := range []string{
		"nonsense", "00-" + traceID + "-" + spanID + "-00", "00-" + traceID + "-" + spanID + "-01-more", "01-" + traceID + "-" + spanID + "-01-more",
		"ff-" + traceID + "-" + spanID + "-01", "00-" + traceID + "-" + zeros + "-01", "00-" + zeros + zeros + "-" + spanID + "-01",
		"00-" + strings.ToUpper(traceID) + "-" + spanID + "-01",
	} {
		remote := w3c.Trace{Parent: text}
		assert.Equal(t, parentOf(remote).IsValid(), remote.ID() == traceID, text)
	}
}

func TestPrometheusSeries(t *testing.T) {
	registry := prometheus.NewRegistry()
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	require.NoError(t, err)
	send := observed(t, otel.Options{MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))})
	for _, item := range []string{"bolt", "bolt", "missing", "down", ""} {
		send("ship_item", item)
	}
	send("set_item", "down")
	send("made_up", "bolt")

	families, err := registry.Gather()
	require.NoError(t, err)
	series := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			var labels []string
			for _, label := range m.GetLabel() {
				labels = append(labels, label.GetName()+"="+label.GetValue())
			}
			series[family.GetName()+"{"+strings.Join(labels, ",")+"}"] = m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
			if h := m.GetHistogram(); h != nil {
				require.Len(t, h.GetBucket(), 14)
			}
		}
	}
	assert.Subset(t, series, map[string]float64{
		"gen_ai_execute_tool_duration_seconds{gen_ai_tool_name=ship_item,gen_ai_tool_type=function}":                      2,
		"gen_ai_execute_tool_duration_seconds{error_type=NOT_FOUND,gen_ai_tool_name=ship_item,gen_ai_tool_type=function}": 1,

		"toolgen_tool_calls_total{gen_ai_tool_name=ship_item}":                               5,
		"toolgen_tool_calls_total{gen_ai_tool_name=_unknown}":                                1,
		"toolgen_tool_errors_total{error_type=INVALID_ARGUMENTS,gen_ai_tool_name=ship_item}": 1,
		"toolgen_tool_failures_total{gen_ai_tool_name=ship_item}":                            1,
		"toolgen_tool_failures_total{gen_ai_tool_name=set_item}":                             1,
		"toolgen_tool_retries_total{gen_ai_tool_name=set_item}":                              2,
		"toolgen_tool_replays_total{gen_ai_tool_name=ship_item}":                             1,
		"toolgen_tool_unknown_outcomes_total{gen_ai_tool_name=ship_item}":                    1,
		"toolgen_tool_unknown_outcomes_total{gen_ai_tool_name=scrap_item}":                   0,
	})
}

// OTLP drops a whole batch of spans for one string that is not UTF-8.
func TestASpanHoldsOnlyUTF8(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	observer, err := otel.New(otel.Options{TracerProvider: sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans))})
	require.NoError(t, err)
	const latin1, want = "caf\xe9", "caf\uFFFD"
	ctx, _ := observer.Start(t.Context(), "get_item")
	require.NoError(t, observer.Observe(ctx, audit.Record{Kind: audit.KindCall, Error: "DOWN", Message: latin1, Cause: latin1, CallID: latin1}))
	require.NoError(t, observer.Observe(ctx, audit.Record{Kind: audit.KindTurn, Model: latin1, Conversation: latin1, Turn: audit.Turn{Tokens: audit.Tokens{Input: 1}}}))
	call, turn := spans.Ended()[0], spans.Ended()[1]
	assert.Equal(t, want, call.Status().Description)
	assert.Equal(t, want, call.Events()[0].Attributes[1].Value.AsString())
	assert.Equal(t, want, attributesOf(call)["gen_ai.tool.call.id"])
	assert.Subset(t, attributesOf(turn), map[string]any{"gen_ai.response.model": want, "gen_ai.conversation.id": want})
}

func TestAWriteThatOutlivesItsCallCountsByItsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		tool              string
		wait, takes       time.Duration
		err               error
		failures, unknown int64
		retries           int64
	}{
		"succeeds":         {"ship_item", time.Millisecond, 500 * time.Millisecond, nil, 0, 0, 0},
		"is unknown":       {"ship_item", time.Millisecond, 500 * time.Millisecond, io.EOF, 1, 1, 0},
		"is retried":       {"set_item", time.Millisecond, 500 * time.Millisecond, io.EOF, 1, 0, 2},
		"ignores its time": {"ship_item", time.Hour, time.Minute, io.EOF, 1, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			reader := sdkmetric.NewManualReader()
			observer, err := otel.New(otel.Options{MeterProvider: sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))})
			require.NoError(t, err)
			handler := kit.Handle(func(context.Context, kit.Input) (kit.Output, error) {
				time.Sleep(c.takes)
				return kit.Output{}, c.err
			})
			reg, err := runtime.New(runtime.WithTools(kit.Tools(handler)), runtime.WithStore(store.NewMemory()),
				runtime.WithObserver(observer), runtime.WithLogger(slog.New(slog.DiscardHandler)))
			require.NoError(t, err)
			ctx, cancel := context.WithTimeout(t.Context(), c.wait)
			defer cancel()
			reg.Call(ctx, kit.Call(c.tool, `"item":"bolt"`))
			time.Sleep(time.Hour)
			require.NoError(t, reg.Shutdown(t.Context()))

			var collected metricdata.ResourceMetrics
			require.NoError(t, reader.Collect(t.Context(), &collected))
			sums := map[string]int64{}
			for _, m := range collected.ScopeMetrics[0].Metrics {
				sum, _ := m.Data.(metricdata.Sum[int64])
				for _, point := range sum.DataPoints {
					sums[strings.TrimPrefix(m.Name, "toolgen.tool.")] += point.Value
				}
			}
			assert.Subset(t, sums, map[string]int64{"calls": 1, "failures": c.failures, "unknown_outcomes": c.unknown, "retries": c.retries}, name)
		})
	}
}
