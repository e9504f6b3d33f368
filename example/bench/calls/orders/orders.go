// Package orders is the benchmark's tools as toolgen generates them.
package orders

import (
	"context"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

//go:generate go tool toolgen generate

// Shop is a trivial Handler.
type Shop struct{}

// QuoteRefund implements Handler.
func (Shop) QuoteRefund(_ context.Context, in QuoteRefundInput) (QuoteRefundOutput, error) {
	return QuoteRefundOutput{Status: "ok", RefundID: in.IdempotencyKey}, nil
}

// QuoteOrder implements Handler.
func (Shop) QuoteOrder(_ context.Context, in QuoteOrderInput) (QuoteOrderOutput, error) {
	out := QuoteOrderOutput{OrderID: string(in.OrderID), Priority: string(in.Priority), ItemCount: int64(len(in.Items))}
	for i := range in.Items {
		out.TotalCents += in.Items[i].Quantity * in.Items[i].UnitPriceCents
	}
	return out, nil
}

// EchoDrawing implements Handler.
func (Shop) EchoDrawing(_ context.Context, in Drawing) (Drawing, error) { return in, nil }

// EchoPlan implements Handler.
func (Shop) EchoPlan(_ context.Context, in Plan) (Plan, error) { return in, nil }

// CountReadings implements Handler.
func (Shop) CountReadings(_ context.Context, in CountReadingsInput) (CountReadingsOutput, error) {
	return CountReadingsOutput{Count: int64(len(in.Readings))}, nil
}

// Bare has each tool without the registry: decode and validate, run, then
// validate and encode.
var Bare = map[string]func(arguments, dst []byte) ([]byte, error){
	"quote_refund":   bare(&quoteRefundTool, Shop{}.QuoteRefund),
	"quote_order":    bare(&quoteOrderTool, Shop{}.QuoteOrder),
	"count_readings": bare(&countReadingsTool, Shop{}.CountReadings),
	"echo_drawing":   bare(&echoDrawingTool, Shop{}.EchoDrawing),
	"echo_plan":      bare(&echoPlanTool, Shop{}.EchoPlan),
}

func bare[In, Out any](tool *runtime.Declaration[In, Out], handle func(context.Context, In) (Out, error)) func(arguments, dst []byte) ([]byte, error) {
	return func(arguments, dst []byte) ([]byte, error) {
		var call struct { // one allocation, as in the registry
			in  In
			out Out
		}
		if report := codec.Of(tool.Input, &call.in).Decode(arguments, codec.Options{}); !report.OK() {
			return nil, report.Err()
		}
		var err error
		if call.out, err = handle(context.Background(), call.in); err != nil {
			return nil, err
		}
		result, report := codec.Of(tool.Output, &call.out).Encode(dst, codec.Options{})
		return result, report.Err()
	}
}
