package main

import (
	"encoding/json"
	"errors"
	"log"
	"strconv"

	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/eino"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

func connectMCP(reg *runtime.Registry, options mcp.Options) *sdk.ClientSession {
	clientEnd, serverEnd := sdk.NewInMemoryTransports()
	go func() {
		if err := mcp.Serve(ctx, reg, serverEnd, options); err != nil {
			log.Fatal(err)
		}
	}()
	return race.Must(sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(ctx, clientEnd, nil))
}

func raceMCP() error {
	calling := func(options mcp.Options, tool, arguments string) func(int) func() error {
		return func(size int) func() error {
			session := connectMCP(registry(size), options)
			call := func() error {
				result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
				if err == nil && result.IsError {
					err = errors.New(result.Content[0].(*sdk.TextContent).Text)
				}
				return err
			}
			return race.Must(call, call()) // the first builds the index
		}
	}
	return errors.Join(
		race.Scale("mcp: starting and listing", usualTools, "tools", func(size int) func() error {
			reg := registry(size)
			return func() error {
				session := connectMCP(reg, mcp.Options{})
				_, err := session.ListTools(ctx, nil)
				return errors.Join(err, session.Close())
			}
		}),
		race.Scale("mcp: a call", usualTools, "tools", calling(mcp.Options{}, readTool, arguments(1))),
		race.Scale("mcp: a search", usualTools, "tools", calling(mcp.Options{Search: true}, "search_tools", `{"query":"`+query+`"}`)),
	)
}

func einoNode(reg *runtime.Registry) (*compose.ToolsNode, error) {
	return compose.NewToolNode(ctx, new(race.Must(eino.New(reg, dialect.OpenAI)).Config()))
}

func raceEino() error {
	return errors.Join(
		race.Scale("eino: making a tools node", usualTools, "tools", func(size int) func() error {
			reg := registry(size)
			return func() error {
				_, err := einoNode(reg)
				return err
			}
		}),
		race.Scale("eino: a turn of calls", usualCalls, "calls", func(size int) func() error {
			node, turn := race.Must(einoNode(registry(listedTools))), schema.AssistantMessage("", nil)
			for i := range size {
				turn.ToolCalls = append(turn.ToolCalls, schema.ToolCall{ID: strconv.Itoa(i), Function: schema.FunctionCall{Name: readTool, Arguments: arguments(i)}})
			}
			return func() error {
				_, err := node.Invoke(eino.WithCaller(ctx, caller), turn)
				return err
			}
		}),
	)
}
