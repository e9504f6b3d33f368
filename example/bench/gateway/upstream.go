//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const orderJSON = `{"id":7,"state":"shipped"}`

// A refund-sized input, in which each tool has a pattern of its own.
const inputSchema = `{"type":"object","required":["id"],"properties":{
	"id":{"type":"integer","minimum":1,"description":"The order's number."},
	"coupon":{"type":"string","pattern":"^c%d_[a-z0-9]{12}$","description":"The coupon that was used."},
	"reason":{"type":"string","maxLength":500,"description":"Why, in the customer's words."},
	"fields":{"type":"array","items":{"enum":["items","address","payments"]},"description":"What else to fetch."}}}`

// upstreamCommand starts this program as an MCP server with that many tools.
func upstreamCommand(tools int) []string {
	self, _ := os.Executable()
	return []string{self, "upstream", strconv.Itoa(tools)}
}

func serveUpstream(tools string) {
	server := sdk.NewServer(&sdk.Implementation{Name: "shop", Version: "1"}, nil)
	answer := func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		result := json.RawMessage(orderJSON)
		if bytes.Contains(request.Params.Arguments, []byte(`"echo"`)) {
			result = request.Params.Arguments
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(result)}}, StructuredContent: result}, nil
	}
	count, _ := strconv.Atoi(tools)
	for i := range count {
		server.AddTool(&sdk.Tool{
			Name: fmt.Sprint("order_", i), Description: fmt.Sprintf("Work on an order of shop %d.", i),
			InputSchema: json.RawMessage(fmt.Sprintf(inputSchema, i)),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: i%2 == 0, DestructiveHint: new(false)},
		}, answer)
	}
	if err := server.Run(context.Background(), &sdk.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
