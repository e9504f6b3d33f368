package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	openaisdk "github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/internal/testkit/providertest"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/anthropic"
	"github.com/toolgen-dev/toolgen/runtime/adapter/gemini"
	"github.com/toolgen-dev/toolgen/runtime/adapter/openai"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

const (
	listedTools   = 12 // ten times that fits every API
	usualMessages = 10
	usualWords    = 300
	key           = "none"
)

// A starter makes an agent, which goes on from another's history unless that is nil.
type starter func(from *loop.Agent) *loop.Agent

// A provider renders tools for one API, at a loopback server.
type provider struct {
	api     providertest.API
	connect func(reg *runtime.Registry, searching bool, url string) starter
}

var providers = []provider{
	{providertest.Anthropic, func(reg *runtime.Registry, searching bool, url string) starter {
		client := anthropicsdk.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey(key))
		return starterOf(render(reg, searching, anthropic.New, anthropic.NewSearching), &client, &anthropicsdk.MessageNewParams{Model: "claude-sonnet-5", MaxTokens: 1000})
	}},
	{providertest.OpenAI, func(reg *runtime.Registry, searching bool, url string) starter {
		return starterOf(render(reg, searching, openai.New, openai.NewSearching), openAIClient(url), &responses.ResponseNewParams{Model: "gpt-5.4"})
	}},
	{providertest.OpenAIChat, func(reg *runtime.Registry, searching bool, url string) starter {
		return starterOf(render(reg, searching, openai.NewChat, openai.NewSearchingChat), openAIClient(url), &openaisdk.ChatCompletionNewParams{Model: "scripted"})
	}},
	{providertest.Gemini, func(reg *runtime.Registry, searching bool, url string) starter {
		client := race.Must(genai.NewClient(ctx, &genai.ClientConfig{APIKey: key, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: url}}))
		return starterOf(render(reg, searching, gemini.New, gemini.NewSearching), client, &gemini.Params{Model: "scripted"})
	}},
}

func openAIClient(url string) *openaisdk.Client {
	return new(openaisdk.NewClient(openaioption.WithBaseURL(url), openaioption.WithAPIKey(key)))
}

func render[Tools any](reg *runtime.Registry, searching bool, listing func(*runtime.Registry) (Tools, error), hiding func(*search.Index, ...string) (Tools, error)) Tools {
	if searching {
		return race.Must(hiding(search.New(reg)))
	}
	return race.Must(listing(reg))
}

type adapter[Client, Params any] interface {
	Agent(*Client, *Params, runtime.Call) *loop.Agent
	Params(*loop.Agent) *Params
}

func starterOf[Client, Params any](tools adapter[Client, Params], client *Client, params *Params) starter {
	return func(from *loop.Agent) *loop.Agent {
		if from != nil {
			return tools.Agent(client, tools.Params(from), caller)
		}
		return tools.Agent(client, params, caller)
	}
}

// untilExit keeps a server for as long as the program runs.
type untilExit struct{}

func (untilExit) Cleanup(func()) {}

// send has the server play the turns, and then answer.
func send(server *providertest.Server, agent *loop.Agent, turns ...providertest.Turn) error {
	server.Play(append(slices.Clone(turns), providertest.Turn{Text: "Done."})...)
	out, err := agent.Send(ctx, "Please help.")
	if err == nil && out.Stop != loop.Done {
		err = fmt.Errorf("the agent stopped as %s", out.Stop)
	}
	return err
}

func reads(count int) (turn providertest.Turn) {
	for i := range count {
		turn.Calls = append(turn.Calls, providertest.Call{Name: readTool, Arguments: arguments(i)})
	}
	return turn
}

func streaming(agent *loop.Agent) *loop.Agent {
	agent.OnText = func(string) {}
	return agent
}

func (p provider) race() error {
	server := providertest.NewServer(untilExit{}, p.api)
	start := p.connect(registry(2), false, server.URL)
	talked := func(messages int) *loop.Agent {
		agent := start(nil)
		for range messages {
			race.Must(agent, send(server, agent, reads(1)))
		}
		return agent
	}
	scale := func(what string, size int, unit string, prepare func(int) func() error) error {
		return race.Scale(fmt.Sprintf("%s: %s", p.api, what), size, unit, prepare)
	}
	searchTurn := providertest.Turn{Calls: []providertest.Call{{Name: "search_tools", Arguments: `{"query":"` + query + `"}`}}}
	return errors.Join(
		scale("rendering and sending the tool list", listedTools, "tools", func(size int) func() error {
			reg := registry(size)
			return func() error { return send(server, p.connect(reg, false, server.URL)(nil)) }
		}),
		scale("rendering, and a turn that searches", usualTools, "tools", func(size int) func() error {
			reg := registry(size)
			return func() error { return send(server, p.connect(reg, true, server.URL)(nil), searchTurn) }
		}),
		scale("a streamed turn of calls", usualCalls, "calls", func(size int) func() error {
			return func() error { return send(server, streaming(start(nil)), reads(size)) }
		}),
		scale("a streamed answer", usualWords, "words", func(size int) func() error {
			answer := providertest.Turn{Text: strings.Repeat("word ", size)}
			return func() error { return send(server, streaming(start(nil)), answer) }
		}),
		scale("one more message", usualMessages, "messages before it", func(size int) func() error {
			earlier := talked(size)
			return func() error { return send(server, start(earlier), reads(1)) }
		}),
		scale("saving and restoring", usualMessages, "messages", func(size int) func() error {
			agent := talked(size)
			return func() error { return start(nil).Restore(race.Must(agent.Save())) }
		}),
	)
}
