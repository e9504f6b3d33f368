package main

import (
	"github.com/bytedance/sonic"
	"github.com/bytedance/sonic/encoder"
)

var sonicJobs = map[string]job{
	"quote_refund":   sonicJob((*refund).valid, (*refund).quote),
	"quote_order":    sonicJob((*order).valid, (*order).quote),
	"count_readings": sonicJob((*readings).valid, (*readings).count),
	"echo_drawing":   sonicJob((*drawing).valid, (*drawing).echo),
	"echo_plan":      sonicJob((*plan).valid, (*plan).echo),
}

func sonicJob[In, Out any](valid func(*In) bool, handle func(*In) Out) job {
	api := sonic.Config{DisallowUnknownFields: true, CaseSensitive: true, ValidateString: true}.Froze()
	return func(arguments, dst []byte) ([]byte, error) {
		in := new(In)
		if err := api.Unmarshal(arguments, in); err != nil {
			return nil, err
		}
		if !valid(in) {
			return nil, errRefused
		}
		out := new(handle(in))
		if constrained, ok := any(out).(interface{ valid() bool }); ok && !constrained.valid() {
			return nil, errRefused
		}
		err := encoder.EncodeInto(&dst, out, encoder.ValidateString)
		return dst, err
	}
}
