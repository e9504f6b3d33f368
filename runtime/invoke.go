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
//
// The error is the declared error that the handler returned, or else a
// [*CallError]. A dry run has no output, and gives one with the code DRY_RUN.
func (d *Declaration[In, Out]) Invoke(ctx context.Context, reg *Registry, call Call, in In) (Out, error) {
	var out Out
	arguments, report := d.Input.Arguments(&in)
	if !report.OK() {
		return out, invalidArguments(&report, nil)
	}
	if d.Spec.HostKey {
		call.IdempotencyKey = cmp.Or(call.IdempotencyKey, rand.Text())
	} else if name := d.Spec.KeyArgument; name != "" {
		arguments = withMember(arguments, name, cmp.Or(call.IdempotencyKey, rand.Text()))
		call.IdempotencyKey = ""
	}
	call.Name, call.Arguments = d.Spec.Name, arguments

	result := reg.Call(ctx, call)
	switch {
	case result.DryRun():
		return out, &CallError{Code: CodeDryRun, Message: result.dryRunMessage()}
	case result.IsError() && result.failure.declared != nil:
		return out, result.failure.declared
	case result.IsError():
		return out, result.failure
	}
	if report := d.Output.Decode(result.output(), &out, codec.Options{MaxDepth: reg.limits.Depth}); !report.OK() {
		return out, invalidOutput(d.Spec.Effect) // stored under an earlier definition
	}
	return out, nil
}

// withMember adds a string to a compact JSON object.
func withMember(object []byte, name, value string) []byte {
	object = bytes.TrimSuffix(object, []byte("}"))
	if len(object) > 1 {
		object = append(object, ',')
	}
	return append(member.Quote(append(member.Quote(object, name), ':'), value), '}')
}
