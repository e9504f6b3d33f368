package check

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// Spec returns those of a tool's settings that are plain data. The generator
// writes out every field that is not zero, so a new setting needs only its line here.
func Spec(tool *model.Tool) runtime.Spec {
	spec := runtime.Spec{
		Name:            tool.Name,
		Effect:          tool.Effect,
		Timeout:         tool.Timeout,
		Retries:         tool.Retries,
		Approval:        tool.Approval,
		ApprovalByOther: tool.ApprovalByOther,
		Atomic:          tool.Atomic,
		AnswerWithin:    tool.AnswerWithin,
		MaxResultBytes:  tool.MaxResultBytes,
		Identity:        tool.Identity.Fields,
		IdentityAll:     tool.Identity.All,
		Tags:            tool.Tags,
		Requests:        tool.Requests,
		KeyArgument:     tool.KeyArgument,
		DryRunArgument:  tool.DryRunArgument,
	}
	if tool.Effect.Writes() {
		spec.HostKey = tool.Idempotency.HostKey
		spec.RepeatWindow = tool.Idempotency.RepeatWindow
		spec.Retention = tool.Idempotency.Retention
	}
	return spec
}

// ErrorInfo returns what the runtime is told of a declared error.
func ErrorInfo(e *model.Error) runtime.ErrorInfo {
	return runtime.ErrorInfo{Code: e.Code, Category: e.Category, Message: e.Doc, Suggestion: e.Suggestion}
}

// Declare returns what generated code would declare for the tool, except that
// no number is rounded and no time respelt: its values are only passed on.
func Declare(tool *model.Tool) *runtime.Declaration[codec.Opaque, json.RawMessage] {
	b := newBuilder(allLevels)
	b.exact = true
	root := func(t *model.Type) opaque { return b.build(cmp.Or(t, &model.Type{Kind: model.Object})) }
	spec := Spec(tool)
	if tool.ApprovalWhen != nil {
		// A float64 meets the condition by its digits, or as a downstream may round them.
		spec.ApprovalWhen = codec.Meets(newBuilder(allLevels).build(Condition(tool)))
	}
	for _, e := range tool.Errors {
		spec.Errors = append(spec.Errors, runtime.DeclareError(codec.Bound[Error](root(e.Details)), ErrorInfo(e)))
	}
	return &runtime.Declaration[codec.Opaque, json.RawMessage]{
		Spec:   spec,
		Input:  root(tool.Input),
		Output: codec.Bound[json.RawMessage](root(tool.Output)),
	}
}

// Tool binds a tool to a handler that takes and returns JSON, and to a preview
// unless that is nil. Their input has its defaults and its host fields. The
// output is filled from what the handler returns, as by [runtime.Declaration.Fill].
func Tool(
	tool *model.Tool,
	handler func(context.Context, json.RawMessage) (json.RawMessage, error),
	preview func(context.Context, json.RawMessage) (string, error),
) runtime.Tool {
	declared := Declare(tool)
	return declared.Bind(takingJSON(declared.Input, filling(declared, handler)), takingJSON(declared.Input, preview))
}

type jsonHandler[Out any] = func(context.Context, json.RawMessage) (Out, error)

func takingJSON[Out any](input opaque, handler jsonHandler[Out]) func(context.Context, codec.Opaque) (Out, error) {
	if handler == nil {
		return nil
	}
	return func(ctx context.Context, in codec.Opaque) (Out, error) {
		data, _ := codec.Of(input, &in).Marshal() // what was decoded has a JSON
		return handler(ctx, data)
	}
}

func filling(declared *runtime.Declaration[codec.Opaque, json.RawMessage], handler jsonHandler[json.RawMessage]) jsonHandler[json.RawMessage] {
	return func(ctx context.Context, in json.RawMessage) (json.RawMessage, error) {
		out, err := handler(ctx, in)
		if err != nil {
			return nil, err
		}
		return declared.Fill(ctx, out)
	}
}

// An Error is how the handler of such a tool returns one of its declared errors.
type Error struct {
	Code    string
	Details json.RawMessage
}

func (e Error) Error() string { return e.Code }

// DeclaredCode tells [runtime.DeclareError] which of a tool's errors e is.
func (e Error) DeclaredCode() string { return e.Code }

// MarshalJSON returns the details.
func (e Error) MarshalJSON() ([]byte, error) { return e.Details.MarshalJSON() }
