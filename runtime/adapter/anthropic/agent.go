package anthropic

import (
	"context"
	"encoding/json"
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// Agent starts a conversation. Each request is params with these tools added,
// and the history grows in params.Messages.
func (t *Tools) Agent(client *sdk.Client, params *sdk.MessageNewParams, caller runtime.Call) *loop.Agent {
	return loop.New(t.reg, &conversation{client, params, t.List()}, caller)
}

type conversation struct {
	client *sdk.Client
	params *sdk.MessageNewParams
	tools  []sdk.ToolUnionParam
}

func (c *conversation) Say(text string) {
	c.params.Messages = append(c.params.Messages, sdk.NewUserMessage(sdk.NewTextBlock(text)))
}

func (c *conversation) Answer(replies loop.Replies) {
	c.params.Messages = append(c.params.Messages, results(replies)...)
}

func (c *conversation) Next(ctx context.Context) (loop.Turn, error) {
	request := *c.params
	request.Tools = slices.Concat(c.tools, request.Tools)
	message, err := c.client.Messages.New(ctx, request)
	if err != nil {
		return loop.Turn{}, err
	}
	if len(message.Content) > 0 { // the API refuses a history with an empty message
		c.params.Messages = append(c.params.Messages, message.ToParam())
	}
	return read(message), nil
}

func (c *conversation) History() any { return c.params.Messages }

// SetHistory keeps the bytes. Decoding would round integers, and thinking blocks
// are bound to the exact messages before them.
func (c *conversation) SetHistory(messages []json.RawMessage) error {
	c.params.Messages = nil
	for _, message := range messages {
		c.params.Messages = append(c.params.Messages, param.Override[sdk.MessageParam](message))
	}
	return nil
}
