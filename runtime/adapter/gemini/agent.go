package gemini

import (
	"cmp"
	"context"

	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// Params are the arguments of GenerateContent.
type Params struct {
	Model    string
	Contents []*genai.Content
	Config   genai.GenerateContentConfig
}

// Agent starts a conversation from a copy of params, which may therefore serve
// many. Each request is that copy with these tools added.
func (t *Tools) Agent(client *genai.Client, params *Params, caller runtime.Call) *loop.Agent {
	c := &conversation{t, client, new(*params)}
	return bridge.Conversation[Params, *genai.Content]{
		Protocol: protocol, Params: c.params, Messages: &c.params.Contents, Results: results, Ask: c.ask,
	}.Start(t.catalog, caller)
}

// Params returns an agent's own copy, in which its history grows, to read or
// change between turns. It is nil for an agent of another API.
func (*Tools) Params(agent *loop.Agent) *Params {
	return bridge.ParamsOf[Params, *genai.Content](agent)
}

type conversation struct {
	tools  *Tools
	client *genai.Client
	params *Params
}

func (c *conversation) ask(ctx context.Context, asked loop.Request, history []*genai.Content) (loop.Turn, []*genai.Content, error) {
	response, err := c.send(ctx, asked, history)
	if err != nil {
		return loop.Turn{}, nil, err
	}
	turn := c.tools.read(response)
	return turn, append(history, echo(parts(response))...), nil
}

func (c *conversation) send(ctx context.Context, asked loop.Request, history []*genai.Content) (*genai.GenerateContentResponse, error) {
	if asked.OnText == nil {
		return c.client.Models.GenerateContent(ctx, c.params.Model, history, c.config(asked))
	}
	return receive(c.client.Models.GenerateContentStream(ctx, c.params.Model, history, c.config(asked)), asked.OnText)
}

// config returns that of one turn. It changes nothing that it shares with the agent's.
func (c *conversation) config(asked loop.Request) *genai.GenerateContentConfig {
	config := c.params.Config
	config.Tools = mergeTools(declarations(c.tools.catalog.WithFound(asked.Found)), config.Tools)
	if config.SystemInstruction != nil { // the SDK writes its role
		config.SystemInstruction = new(*config.SystemInstruction)
	}
	if tools := config.ToolConfig; tools != nil && tools.FunctionCallingConfig != nil {
		config.ToolConfig = new(*tools)
		config.ToolConfig.FunctionCallingConfig = calling(*tools.FunctionCallingConfig, asked.First)
	}
	options := *cmp.Or(config.HTTPOptions, &genai.HTTPOptions{})
	options.RetryOptions = cmp.Or(options.RetryOptions, c.client.ClientConfig().HTTPOptions.RetryOptions, &defaultRetries)
	config.HTTPOptions = &options
	return &config
}

// defaultRetries are those of Anthropic's and OpenAI's SDKs. This one makes none unless told.
var defaultRetries = genai.HTTPRetryOptions{Attempts: new(int32(3)), InitialDelay: new(0.5), MaxDelay: new(8.0), Jitter: new(0.25)}

// mergeTools adds the declarations that the user's tools do not have.
func mergeTools(ours []*genai.FunctionDeclaration, theirs []*genai.Tool) []*genai.Tool {
	var declared []*genai.FunctionDeclaration
	for _, tool := range theirs {
		if tool != nil {
			declared = append(declared, tool.FunctionDeclarations...)
		}
	}
	return append(group(bridge.Without(ours, declared)), theirs...)
}

// calling forces a call only on the first turn. It turns off Vertex's streaming
// of arguments, whose first piece looks like a call that has none.
func calling(config genai.FunctionCallingConfig, first bool) *genai.FunctionCallingConfig {
	if !first && config.Mode == genai.FunctionCallingConfigModeAny {
		return &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeAuto} // the API refuses allowed names beside it
	}
	config.StreamFunctionCallArguments = nil
	return &config
}
