package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/internal/w3c"
)

// The keys that a client may set in a call's _meta, each to a string. They
// count only within the caller's own tenant.
const (
	// MetaConversation keeps one chat's idempotency keys and approvals apart
	// from another's.
	MetaConversation = "dev.toolgen/conversation"
	// MetaIdempotencyKey is the key for a tool that takes it from the host.
	MetaIdempotencyKey = "dev.toolgen/idempotency-key"
)

const maxMetaLength = 255

// A toolCall is a request to call a tool, as its caller's registry takes it.
type toolCall struct {
	runtime.Call
	reg     *runtime.Registry
	request *sdk.CallToolRequest
}

// handler returns the SDK's form of a function that answers calls.
func (s *server) handler(answer func(context.Context, *toolCall) (*sdk.CallToolResult, error)) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		reg, err := s.visible(ctx)
		if err != nil {
			return nil, err
		}
		c := &toolCall{reg: reg, request: request}
		if s.options.HostArguments != nil {
			c.HostArguments, err = s.options.HostArguments(ctx, originOf(ctx).Caller)
			if err != nil {
				return nil, hostFault(ctx, "HostArguments", err)
			}
		}
		return answer(c.read(ctx), c)
	}
}

func (s *server) callDirectly(ctx context.Context, c *toolCall) (*sdk.CallToolResult, error) {
	if !has(c.reg, c.Name) {
		return nil, c.unknownTool(ctx)
	}
	return s.run(ctx, c), nil
}

func (s *server) run(ctx context.Context, c *toolCall) *sdk.CallToolResult {
	for _, key := range []string{MetaConversation, MetaIdempotencyKey} {
		_, given := c.request.Params.Meta[key]
		if given && c.meta(key) == "" {
			message := fmt.Sprintf("The client's _meta has a %s that is not a string of 1 to %d bytes.", key, maxMetaLength)
			return c.refuse(ctx, runtime.CodeInvalidCall, message)
		}
	}
	res := c.reg.Call(ctx, c.Call)
	if approval, waiting := res.Approval(); waiting && !approval.ByOther && s.mayAsk(c) {
		return c.seekApproval(ctx, res, approval)
	}
	return c.result(res)
}

func (c *toolCall) refuse(ctx context.Context, code, message string) *sdk.CallToolResult {
	return c.result(c.reg.Refuse(ctx, c.Call, code, message))
}

// unknownTool lets the registry record the call and suggest a name. The answer
// is a protocol error, as the specification asks.
func (c *toolCall) unknownTool(ctx context.Context) error {
	reply := c.reg.Call(ctx, c.Call).JSON()
	var words struct{ Message, Suggestion string }
	_ = json.Unmarshal(reply, &words) // the registry wrote it
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: strings.TrimSpace(words.Message + " " + words.Suggestion), Data: reply}
}

// explainUnknownTools answers for a tool that nobody has as for one that is hidden.
func (s *server) explainUnknownTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*sdk.CallToolRequest)
		refusal, refused := errors.AsType[*jsonrpc.Error](err)
		if !isCall || !refused || !strings.HasPrefix(refusal.Message, "unknown tool") {
			return result, err
		}
		if has(s.reg, call.Params.Name) { // Configure has removed it
			return result, err
		}
		_, err = s.handler(func(ctx context.Context, c *toolCall) (*sdk.CallToolResult, error) { return nil, c.unknownTool(ctx) })(ctx, call)
		return nil, err
	}
}

// read fills in the call from its request, and returns the context to make it in.
func (c *toolCall) read(ctx context.Context) context.Context {
	params := c.request.Params
	c.Name, c.Arguments, c.Tenant, c.IdempotencyKey = params.Name, params.Arguments, originOf(ctx).Tenant, c.meta(MetaIdempotencyKey)
	// MCP has no conversations, and a session cannot stand in for one: a client
	// resends a call just when it has lost that. So by default none is named.
	// The prefix keeps a client out of the conversations of the host's own agents.
	if chat := c.meta(MetaConversation); chat != "" {
		c.Conversation = "mcp:" + chat
	}
	if parent := c.meta("traceparent"); parent != "" {
		state, _ := params.Meta["tracestate"].(string)
		trace := w3c.Trace{Parent: parent, State: state}
		ctx, c.TraceID = w3c.With(ctx, trace), trace.ID()
	}
	if token := params.GetProgressToken(); token != nil {
		c.OnProgress = progressTo(ctx, c.request.Session, token)
	}
	return ctx
}

func (c *toolCall) meta(key string) string {
	if text, _ := c.request.Params.Meta[key].(string); len(text) <= maxMetaLength {
		return text
	}
	return ""
}

// progressTo passes on only reports that rise, as MCP demands. A handler that
// is retried starts again from zero.
func progressTo(ctx context.Context, session *sdk.ServerSession, token any) func(runtime.Progress) {
	reached := math.Inf(-1)
	return func(p runtime.Progress) {
		if p.Done > reached {
			reached = p.Done
			// A client that has gone is no reason to stop the handler.
			_ = session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: p.Done, Total: p.Total, Message: p.Message})
		}
	}
}
