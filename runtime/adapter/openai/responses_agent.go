package openai

import (
	"cmp"
	"context"
	"fmt"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// Agent starts a conversation from a copy of params, which may therefore serve
// many. Each request is that copy with these tools added. If params.Conversation
// names one that OpenAI keeps, only new input is sent.
func (t *Tools) Agent(client *sdk.Client, params *responses.ResponseNewParams, caller runtime.Call) *loop.Agent {
	c := &conversation{t, client, new(*params)}
	input := &c.params.Input
	if input.OfString.Valid() {
		*input = responses.ResponseNewParamsInputUnion{OfInputItemList: []inputItem{userMessage(input.OfString.Value)}}
	}
	return bridge.Conversation[responses.ResponseNewParams, inputItem]{
		Protocol: protocol, Params: c.params, Messages: (*[]inputItem)(&input.OfInputItemList), Results: outputs, Ask: c.ask,
	}.Start(t.catalog, caller)
}

// Params returns an agent's own copy, in which its history grows, to read or
// change between turns. It is nil for an agent of another API.
func (*Tools) Params(agent *loop.Agent) *responses.ResponseNewParams {
	return bridge.ParamsOf[responses.ResponseNewParams, inputItem](agent)
}

type conversation struct {
	tools  *Tools
	client *sdk.Client
	params *responses.ResponseNewParams
}

func (c *conversation) ask(ctx context.Context, asked loop.Request, history []inputItem) (loop.Turn, []inputItem, error) {
	request := *c.params
	request.Input.OfInputItemList = declineUnanswered(history, asked.Pending)
	c.offerTools(&request, asked.Found)
	request.PromptCacheKey = cacheKey(request.PromptCacheKey, request.Model, c.tools.catalog)
	if !asked.First {
		request.ToolChoice = unforcedChoice(request.ToolChoice)
	}
	response, err := c.send(ctx, request, asked.OnText)
	if err != nil {
		return loop.Turn{}, nil, err
	}
	if status := response.Status; status != responses.ResponseStatusCompleted && status != responses.ResponseStatusIncomplete {
		return loop.Turn{}, nil, fmt.Errorf("response %s is %s: %s", response.ID, status, cmp.Or(response.Error.Message, "an agent needs a finished one"))
	}
	turn := c.tools.read(response)
	if !param.IsOmitted(request.Conversation) { // OpenAI keeps the history
		return turn, nil, nil
	}
	bridge.EnsureIDs(turn.Calls)
	return turn, append(request.Input.OfInputItemList, echoOutput(response.Output, turn.Calls)...), nil
}

func (c *conversation) send(ctx context.Context, request responses.ResponseNewParams, onText func(string)) (*responses.Response, error) {
	if onText == nil {
		return c.client.Responses.New(ctx, request, wrapErrors)
	}
	return streamResponse(ctx, c.client, request, onText)
}

func unforcedChoice(choice responses.ResponseNewParamsToolChoiceUnion) responses.ResponseNewParamsToolChoiceUnion {
	switch {
	case choice.OfAllowedTools != nil:
		choice.OfAllowedTools = new(*choice.OfAllowedTools)
		choice.OfAllowedTools.Mode = "auto"
	case forces(choice):
		return responses.ResponseNewParamsToolChoiceUnion{OfToolChoiceMode: param.NewOpt(responses.ToolChoiceOptionsAuto)}
	}
	return choice
}
