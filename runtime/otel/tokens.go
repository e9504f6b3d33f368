package otel

import (
	"context"

	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// reportTokens counts a turn's tokens and makes its span. The record of a turn
// comes at its end, so the span is dated back.
func (o *Observer) reportTokens(ctx context.Context, r *audit.Record) {
	tokens, model := r.Turn.Tokens, modelKey.String(valid(r.Model))
	for kind, count := range map[string]int64{
		"input":       tokens.Input - tokens.CacheRead - tokens.CacheWrite,
		"cache_read":  tokens.CacheRead,
		"cache_write": tokens.CacheWrite,
		"output":      tokens.Output,
	} {
		o.tokens.Add(ctx, max(count, 0), metric.WithAttributes(model, tokenTypeKey.String(kind)))
	}

	_, span := o.tracer.Start(ctx, agentOperation, trace.WithTimestamp(r.Time.Add(-r.Latency)), trace.WithAttributes(
		operationKey.String(agentOperation), model,
		inputTokensKey.Int64(tokens.Input), outputTokensKey.Int64(tokens.Output),
		cacheReadKey.Int64(tokens.CacheRead), cacheWriteKey.Int64(tokens.CacheWrite),
	))
	if r.Conversation != "" {
		span.SetAttributes(conversationKey.String(valid(r.Conversation)))
	}
	span.End(trace.WithTimestamp(r.Time))
}
