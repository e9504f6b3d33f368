package openai

import (
	"context"
	"errors"

	sdk "github.com/openai/openai-go/v3"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// Agent starts a conversation from a copy of params, which may therefore serve
// many. Each request is that copy with these tools added.
func (t *ChatTools) Agent(client *sdk.Client, params *sdk.ChatCompletionNewParams, caller runtime.Call) *loop.Agent {
	c := &chat{t, client, new(*params)}
	return bridge.Conversation[sdk.ChatCompletionNewParams, chatMessage]{
		Protocol: chatProtocol, Params: c.params, Messages: &c.params.Messages, Results: toolMessages, Ask: c.ask,
	}.Start(t.catalog, caller)
}

// Params returns an agent's own copy, in which its history grows, to read or
// change between turns. It is nil for an agent of another API.
func (*ChatTools) Params(agent *loop.Agent) *sdk.ChatCompletionNewParams {
	return bridge.ParamsOf[sdk.ChatCompletionNewParams, chatMessage](agent)
}

type chat struct {
	tools  *ChatTools
	client *sdk.Client
	params *sdk.ChatCompletionNewParams
}

func (c *chat) ask(ctx context.Context, asked loop.Request, history []chatMessage) (loop.Turn, []chatMessage, error) {
	completion, err := c.send(ctx, asked, history)
	if err != nil {
		return loop.Turn{}, nil, err
	}
	if len(completion.Choices) == 0 {
		return loop.Turn{}, nil, errors.New("the completion has no choices")
	}
	turn := c.tools.read(completion)
	bridge.EnsureIDs(turn.Calls)
	if turn.Text != "" || turn.Calls != nil { // the API refuses a history with an empty message
		history = append(history, echoMessage(completion.Choices[0].Message, turn))
	}
	return turn, history, nil
}

func (c *chat) send(ctx context.Context, asked loop.Request, history []chatMessage) (*sdk.ChatCompletion, error) {
	request := *c.params
	request.Messages = history
	request.Tools = bridge.MergeTools(chatTools(c.tools.catalog.WithFound(asked.Found)), request.Tools)
	request.PromptCacheKey = cacheKey(request.PromptCacheKey, request.Model, c.tools.catalog)
	if !asked.First {
		request.ToolChoice = unforcedChatChoice(request.ToolChoice)
	}
	if asked.OnText == nil {
		return c.client.Chat.Completions.New(ctx, request, wrapErrors)
	}
	return streamChat(ctx, c.client, request, asked.OnText)
}

func unforcedChatChoice(choice sdk.ChatCompletionToolChoiceOptionUnionParam) sdk.ChatCompletionToolChoiceOptionUnionParam {
	switch {
	case choice.OfAllowedTools != nil:
		choice.OfAllowedTools = new(*choice.OfAllowedTools)
		choice.OfAllowedTools.AllowedTools.Mode = "auto"
	case forces(choice):
		return sdk.ChatCompletionToolChoiceOptionUnionParam{OfAuto: sdk.String("auto")}
	}
	return choice
}
