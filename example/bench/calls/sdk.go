package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/runtime"
	adapter "github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

// sdkServer has the tools as typed tools of the MCP SDK, with our schemas.
func sdkServer(reg *runtime.Registry) (*mcp.Server, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: "peer"}, nil)
	for _, tool := range reg.Tools() {
		var definition mcp.Tool
		if err := json.Unmarshal(tool.Definition(), &definition); err != nil {
			return nil, err
		}
		definition.OutputSchema = nil // ours is of the whole reply; the SDK derives its own
		switch tool.Name() {
		case "quote_refund":
			addTool(server, &definition, (*refund).quote)
		case "quote_order":
			addTool(server, &definition, (*order).quote)
		case "count_readings":
			addTool(server, &definition, (*readings).count)
		case "echo_drawing":
			addTool(server, &definition, (*drawing).echo)
		case "echo_plan":
			addTool(server, &definition, func(in *map[string]any) map[string]any { return *in }) // it cannot derive a schema from a recursive type
		}
	}
	return server, nil
}

func addTool[In, Out any](server *mcp.Server, tool *mcp.Tool, handle func(*In) Out) {
	mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, Out, error) {
		return nil, handle(&in), nil
	})
}

// A caller calls a tool in the manner of MCP.
type caller func(in input) (*mcp.CallToolResult, error)

// direct enters a server behind its transport, to time the typed tool path alone.
func direct(server *mcp.Server) (caller, error) {
	var handler mcp.MethodHandler
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		handler = next
		return next
	})
	transport, _ := mcp.NewInMemoryTransports()
	session, err := server.Connect(context.Background(), transport, nil)
	return func(in input) (*mcp.CallToolResult, error) {
		request := &mcp.CallToolRequest{Session: session, Params: &mcp.CallToolParamsRaw{Name: in.tool, Arguments: in.arguments}}
		result, err := handler(context.Background(), "tools/call", request)
		if err != nil {
			return nil, err
		}
		return result.(*mcp.CallToolResult), nil
	}, err
}

// connected calls a server through the SDK's client, in memory.
func connected(serve func(context.Context, mcp.Transport) error) (caller, error) {
	ctx := context.Background()
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	go func() { log.Fatal("a server stopped: ", serve(ctx, serverEnd)) }()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, clientEnd, nil)
	return func(in input) (*mcp.CallToolResult, error) {
		return session.CallTool(ctx, &mcp.CallToolParams{Name: in.tool, Arguments: json.RawMessage(in.arguments)})
	}, err
}

// mcpEntrants returns the SDK's typed tool path, and then our server and the
// SDK's, each behind a client.
func mcpEntrants(reg *runtime.Registry) (typed entrant, roundTrips []entrant, err error) {
	peer, err := sdkServer(reg)
	if err != nil {
		return entrant{}, nil, err
	}
	behind, directErr := direct(peer)
	theirs, theirErr := connected(peer.Run)
	ours, ourErr := connected(func(ctx context.Context, transport mcp.Transport) error {
		return adapter.Serve(ctx, reg, transport, adapter.Options{Name: "toolgen"})
	})
	const name = "MCP go-sdk, typed tool"
	return overMCP(name, behind), []entrant{overMCP("toolgen", ours), overMCP(name, theirs)}, errors.Join(directErr, theirErr, ourErr)
}
