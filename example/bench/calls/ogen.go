package main

import (
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/example/bench/calls/ogen"
)

var ogenJobs = map[string]job{
	"quote_refund": ogenJob(func(in *ogen.Refund, e *jx.Encoder) error {
		out := ogen.RefundQuote{Status: "ok", RefundID: in.IdempotencyKey}
		out.Encode(e)
		return nil
	}),
	"quote_order": ogenJob(func(in *ogen.Order, e *jx.Encoder) error {
		out := ogen.OrderQuote{OrderID: in.OrderID, Priority: string(in.Priority.Value), ItemCount: int64(len(in.Items))}
		for i := range in.Items {
			out.TotalCents += in.Items[i].Quantity.Value * in.Items[i].UnitPriceCents
		}
		out.Encode(e)
		return nil
	}),
	"count_readings": ogenJob(func(in *ogen.Readings, e *jx.Encoder) error {
		out := ogen.Count{Count: int64(len(in.Readings))}
		out.Encode(e)
		return nil
	}),
	"echo_drawing": ogenJob(func(in *ogen.Drawing, e *jx.Encoder) error {
		in.Encode(e)
		return in.Validate() // the other outputs have no constraint
	}),
	"echo_plan": ogenJob(func(in *ogen.Plan, e *jx.Encoder) error {
		in.Encode(e)
		return in.Validate()
	}),
}

func ogenJob[T any, P interface {
	*T
	Decode(*jx.Decoder) error
	Validate() error
}](handle func(P, *jx.Encoder) error) job {
	d, e := new(jx.Decoder), new(jx.Encoder)
	return func(arguments, dst []byte) ([]byte, error) {
		if !utf8.Valid(arguments) {
			return nil, errRefused
		}
		in := P(new(T))
		d.ResetBytes(arguments)
		if err := in.Decode(d); err != nil {
			return nil, err
		}
		if err := in.Validate(); err != nil {
			return nil, err
		}
		e.SetBytes(dst)
		err := handle(in, e)
		return e.Bytes(), err
	}
}
