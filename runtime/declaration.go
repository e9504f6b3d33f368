package runtime

import (
	"context"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// A Declaration is a tool as generated code states it.
type Declaration[In, Out any] struct {
	Spec   Spec
	Input  codec.Type[In]
	Output codec.Type[Out]
}

// Bind gives the tool its handler, and its preview unless that is nil.
func (d *Declaration[In, Out]) Bind(handler func(context.Context, In) (Out, error), preview func(context.Context, In) (string, error)) Tool {
	b := &binding[In, Out]{d, handler, preview}
	return Tool{&tool{
		spec:     d.Spec,
		newJob:   func() job { return &typedJob[In, Out]{binding: b} },
		previews: preview != nil,
	}}
}

// Preview returns method bound to handler, or nil if handler is not a P.
func Preview[P, In any](handler any, method func(P, context.Context, In) (string, error)) func(context.Context, In) (string, error) {
	previewer, ok := handler.(P)
	if !ok {
		return nil
	}
	return func(ctx context.Context, in In) (string, error) { return method(previewer, ctx, in) }
}

// A job holds a tool's input and output, and hides their types from the
// pipeline. User code may keep or change an input, so each use has its own job.
type job interface {
	decode(arguments []byte, o codec.Options) codec.Report
	input() any
	canonical(fields ...string) []byte
	encodeInput(o codec.Options) ([]byte, codec.Report)
	preview(ctx context.Context) (string, error)
	handle(ctx context.Context) error
	encode(dst []byte, o codec.Options) ([]byte, codec.Report)
	decodeOutput(result []byte, o codec.Options) codec.Report
	setOutput(output any) bool
}

type binding[In, Out any] struct {
	*Declaration[In, Out]
	handler   func(context.Context, In) (Out, error)
	previewer func(context.Context, In) (string, error)
}

type typedJob[In, Out any] struct {
	*binding[In, Out]
	in  In
	out Out
}

func (j *typedJob[In, Out]) decode(arguments []byte, o codec.Options) codec.Report {
	return j.Input.Decode(arguments, &j.in, o)
}

func (j *typedJob[In, Out]) input() any { return j.in }

func (j *typedJob[In, Out]) canonical(fields ...string) []byte {
	return j.Input.Canonical(nil, &j.in, fields...)
}

func (j *typedJob[In, Out]) encodeInput(o codec.Options) ([]byte, codec.Report) {
	return j.Input.Encode(nil, &j.in, o)
}

func (j *typedJob[In, Out]) preview(ctx context.Context) (string, error) {
	return j.previewer(ctx, j.in)
}

func (j *typedJob[In, Out]) handle(ctx context.Context) (err error) {
	j.out, err = j.handler(ctx, j.in)
	return err
}

func (j *typedJob[In, Out]) encode(dst []byte, o codec.Options) ([]byte, codec.Report) {
	return j.Output.Encode(dst, &j.out, o)
}

func (j *typedJob[In, Out]) decodeOutput(result []byte, o codec.Options) codec.Report {
	return j.Output.Decode(result, &j.out, o)
}

func (j *typedJob[In, Out]) setOutput(output any) (ok bool) {
	j.out, ok = output.(Out)
	return ok
}
