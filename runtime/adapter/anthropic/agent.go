package anthropic

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// Agent starts a conversation from a copy of params, which may therefore serve
// many. Each request is that copy with these tools added. It asks for prompt
// caching, unless params have a cache_control of their own.
func (t *Tools) Agent(client *sdk.Client, params *sdk.MessageNewParams, caller runtime.Call) *loop.Agent {
	c := &conversation{tools: t, client: client, params: new(*params)}
	return bridge.Conversation[sdk.MessageNewParams, sdk.MessageParam]{
		Protocol: protocol, Params: c.params, Messages: &c.params.Messages, Results: c.results, Ask: c.ask,
	}.Start(t.catalog, caller)
}

// Params returns an agent's own copy, in which its history grows, to read or
// change between turns. It is nil for an agent of another API.
func (*Tools) Params(agent *loop.Agent) *sdk.MessageNewParams {
	return bridge.ParamsOf[sdk.MessageNewParams, sdk.MessageParam](agent)
}

type conversation struct {
	tools  *Tools
	client *sdk.Client
	params *sdk.MessageNewParams

	uncached bool // the server has refused the agent's own cache_control
}

func (c *conversation) ask(ctx context.Context, asked loop.Request, history []sdk.MessageParam) (loop.Turn, []sdk.MessageParam, error) {
	message, err := c.send(ctx, asked, history)
	if !c.uncached && strings.Contains(protocol.Complaint(err), "cache_control") {
		c.uncached = true
		message, err = c.send(ctx, asked, history)
	}
	if asked.Session != "" && strings.Contains(strings.ToLower(protocol.Complaint(err)), "container") {
		asked.Session = "" // it has expired
		message, err = c.send(ctx, asked, history)
	}
	if err != nil {
		return loop.Turn{}, nil, err
	}
	turn := read(message)
	turn.Session = cmp.Or(turn.Session, asked.Session)
	bridge.EnsureIDs(turn.Calls)
	return turn, append(history, echo(message, turn)...), nil
}

func (c *conversation) send(ctx context.Context, asked loop.Request, history []sdk.MessageParam) (*sdk.Message, error) {
	request := c.request(asked)
	request.Messages = history
	_, tooLong := sdk.CalculateNonStreamingTimeout(int(request.MaxTokens), request.Model, nil)
	if asked.OnText == nil && tooLong == nil {
		return c.client.Messages.New(ctx, request)
	}
	return stream(ctx, c.client, request, asked.OnText)
}
