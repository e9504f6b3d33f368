package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

const codeToolClosed = "TOOL_CLOSED"

// A forwarder has an upstream do one tool's work.
type forwarder struct {
	*pin
	tool        *model.Tool
	name        string // at the upstream
	hasDefaults bool   // in its input
}

func (p *pin) forward(tool *model.Tool, name string) runtime.Tool {
	tool.MaxResultBytes = cmp.Or(tool.MaxResultBytes, diff.UpstreamResultBytes)
	tool.Output = withoutDefaults(tool.Output) // one that was filled in would pass for the upstream's word
	f := forwarder{p, tool, name, model.Reaches(tool.Input, hasDefault)}
	return check.Tool(tool, f.handle, f.preview)
}

func (f forwarder) handle(ctx context.Context, input json.RawMessage) (json.RawMessage, error) {
	var own *jsontree.Node
	raw, err := f.server.Call(ctx, upstream.Call{
		Name: f.name, Writes: f.tool.Effect.Writes(),
		OnProgress: func(p runtime.Progress) { runtime.ReportProgress(ctx, p) },
		Prepare: func(list *upstream.List, params *sdk.CallToolParams) error {
			r := f.review(list)
			if err := f.admits(r, input); err != nil {
				return err
			}
			arguments := f.withoutOwnDefaults(ctx, input, r.offered[f.name].Get("inputSchema"))
			params.Arguments, own = arguments, ownMeta(r.offered[f.name])
			if own != nil {
				addKey(ctx, params, arguments, own)
			}
			return nil
		},
	})
	var result *result
	if err == nil {
		result, err = readResult(raw)
	}
	if answer, ok := errors.AsType[*upstream.AnswerError](err); ok {
		result, err = failedWith(answer.Message), nil
	}
	if err != nil {
		return nil, judge(err)
	}
	if result.failed {
		return nil, result.failure(ctx, hostValuesOf(f.tool, input))
	}
	if own != nil {
		result.unwrap()
	}
	return result.output(ctx, f.tool.Output)
}

// preview keeps a person from being asked to approve a call that cannot run.
func (f forwarder) preview(ctx context.Context, input json.RawMessage) (string, error) {
	list, err := f.server.List(ctx)
	if err != nil {
		return "", nil //nolint:nilerr // the call itself will say so
	}
	return "", f.admits(f.review(list), input)
}

// admits returns the refusal of a call that is not to reach the upstream.
func (f forwarder) admits(r *review, input json.RawMessage) error {
	if r.closed[f.name] != nil {
		return f.closedError()
	}
	var offered *jsontree.Node
	if f.imported {
		offered = r.offered[f.name].Get("inputSchema")
	}
	return checkUndeclared(input, f.tool.Input, offered)
}

// closedError gives no reasons, since they quote the upstream's new text.
func (f forwarder) closedError() error {
	return &runtime.Refusal{ErrorInfo: runtime.ErrorInfo{
		Code: codeToolClosed, Category: runtime.CategoryFatal,
		Message:    "The tool was not run. Its server has changed it, so it is closed until a person has reviewed the change.",
		Suggestion: fmt.Sprintf("Tell the user that %s says how to review and accept it.", f.path(changesFile)),
	}}
}

// judge tells the runtime what is known of a call that failed. An error that is
// returned as it is vouches for nothing.
func judge(err error) error {
	notRun, ok := errors.AsType[*upstream.NotRunError](err)
	if !ok {
		return err
	}
	refusal := func(code string, category runtime.Category) error {
		return &runtime.Refusal{ErrorInfo: runtime.ErrorInfo{Code: code, Category: category, Message: "The tool was not run: " + notRun.Reason + "."}}
	}
	switch notRun.Status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return refusal(runtime.CodePermissionDenied, runtime.CategoryFatal)
	case http.StatusTooManyRequests:
		return refusal(runtime.CodeRateLimited, runtime.CategoryTransient)
	case http.StatusRequestEntityTooLarge:
		return refusal(runtime.CodeToolFailed, runtime.CategoryNominal)
	}
	return runtime.Transient(err)
}
