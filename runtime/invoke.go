package runtime

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"

	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// Invoke calls the tool through reg's whole pipeline with a Go input. It sets
// the call's Name and Arguments, and makes up a key if IdempotencyKey is empty.
// Without HostArguments, the host fields are taken from in.
// It waits for a write however long that takes, or, given a key with which to ask
// again, until ctx's deadline.
//
// The error is the declared error that the handler returned, or else a
// [*CallError]. A dry run has no output, and gives one with the code DRY_RUN.
func (d *Declaration[In, Out]) Invoke(ctx context.Context, reg *Registry, call Call, in In) (Out, error) {
	out := new(Out)
	if call.HostArguments == nil && codec.HasHostFields(d.Input) {
		call.HostArguments, _ = codec.Of(d.Input, &in).Encode(nil, codec.Options{}) // the call judges them
	}
	err := invoke(ctx, reg, call, &d.Spec, codec.Of(d.Input, &in), codec.Of(d.Output, out))
	return *out, err
}

func invoke(ctx context.Context, reg *Registry, call Call, spec *Spec, in, out codec.Value) error {
	arguments, report := in.Arguments()
	if !report.OK() {
		return invalidArguments(&report, nil)
	}
	waits := untilDeadline
	if call.IdempotencyKey == "" { // so nobody could ask again
		waits = untilEnd
	}
	if spec.HostKey {
		call.IdempotencyKey = cmp.Or(call.IdempotencyKey, rand.Text())
	} else if name := spec.KeyArgument; name != "" {
		arguments = withMember(arguments, name, cmp.Or(call.IdempotencyKey, rand.Text()))
		call.IdempotencyKey = ""
	}
	name, err := reg.nameOf(spec)
	if err != nil {
		return err
	}
	call.Name, call.Arguments = name, arguments

	result := reg.answer(ctx, call, func(inv *invocation, ctx context.Context) Result {
		inv.waits = waits
		return inv.dispatch(ctx)
	})
	switch {
	case result.DryRun():
		return &CallError{Code: CodeDryRun, Message: result.dryRunMessage()}
	case result.IsError():
		return spec.errorOf(result.failure)
	}
	if report := out.Decode(result.output, codec.Options{MaxDepth: reg.limits.Depth}); !report.OK() {
		return invalidOutput(spec.Effect) // stored under an earlier definition
	}
	return nil
}

// errorOf returns the declared error that a reply stands for, or else the reply.
func (s *Spec) errorOf(reply *CallError) error {
	declared := reply.declared
	for _, e := range s.Errors {
		if declared == nil && reply.stored && e.Code == reply.Code {
			declared = e.parse(reply.Details)
		}
	}
	if declared == nil {
		return reply
	}
	return declared
}

// withMember adds a string to a compact JSON object.
func withMember(object []byte, name, value string) []byte {
	object = bytes.TrimSuffix(object, []byte("}"))
	if len(object) > 1 {
		object = append(object, ',')
	}
	return append(member.Quote(append(member.Quote(object, name), ':'), value), '}')
}
