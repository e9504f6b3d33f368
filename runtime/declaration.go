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
//
//go:noinline
func (d *Declaration[In, Out]) Bind(handler func(context.Context, In) (Out, error), preview func(context.Context, In) (string, error)) Tool {
	b := &binding[In, Out]{d.Input, d.Output, handler, preview}
	return Tool{&tool{
		spec:          d.Spec,
		declared:      &d.Spec,
		input:         d.Input,
		output:        d.Output,
		newJob:        func() job { return &typedJob[In, Out]{binding: b} },
		previews:      preview != nil,
		hasHostFields: codec.HasHostFields(d.Input),
	}}
}

// BindRead gives a read tool its handler.
func (d *Declaration[In, Out]) BindRead(handler func(context.Context, In) (Out, error)) Tool {
	return d.Bind(handler, nil)
}

// Preview returns method bound to handler, or nil if handler is not a P.
//
//go:noinline
func Preview[P, In any](handler any, method func(P, context.Context, In) (string, error)) func(context.Context, In) (string, error) {
	previewer, ok := handler.(P)
	if !ok {
		return nil
	}
	return func(ctx context.Context, in In) (string, error) { return method(previewer, ctx, in) }
}

// A job holds a tool's input and output, and hides their types from the
// pipeline. User code may keep or change an input, so each use has its own job.
// Its methods are compiled again for each tool, so they are few and short.
type job interface {
	input() codec.Value
	output() codec.Value
	typedInput() any
	setOutput(output any) bool
	preview(ctx context.Context) (string, error)
	handle(ctx context.Context) error
}

type binding[In, Out any] struct {
	inputType  codec.Type[In]
	outputType codec.Type[Out]
	handler    func(context.Context, In) (Out, error)
	previewer  func(context.Context, In) (string, error)
}

type typedJob[In, Out any] struct {
	*binding[In, Out]
	in  In
	out Out
}

func (j *typedJob[In, Out]) input() codec.Value  { return codec.Of(j.inputType, &j.in) }
func (j *typedJob[In, Out]) output() codec.Value { return codec.Of(j.outputType, &j.out) }
func (j *typedJob[In, Out]) typedInput() any     { return j.in }

func (j *typedJob[In, Out]) setOutput(output any) (ok bool) {
	j.out, ok = output.(Out)
	return ok
}

func (j *typedJob[In, Out]) preview(ctx context.Context) (string, error) {
	return j.previewer(ctx, j.in)
}

func (j *typedJob[In, Out]) handle(ctx context.Context) (err error) {
	j.out, err = j.handler(ctx, j.in)
	return err
}
