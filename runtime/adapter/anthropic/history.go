package anthropic

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// echo returns a message as it goes into the history: whole, but for what the
// API would refuse. That may leave no message.
func echo(message *sdk.Message, turn loop.Turn) []sdk.MessageParam {
	var blocks []*jsontree.Node
	calls := turn.Calls
	for _, made := range message.Content {
		block := jsontree.ParseLenient(made.RawJSON())
		bridge.DropNulls(block)
		if made.Type == "tool_use" {
			block.Set("id", jsontree.NewString(calls[0].ID)).Set("name", bridge.EchoName(made.Name))
			calls = calls[1:]
		}
		if made.Type == "tool_use" || len(made.Input) > 0 {
			block.Set("input", bridge.EchoArguments(string(made.Input)))
		}
		if !isBlank(block) {
			blocks = append(blocks, block)
		}
	}
	for len(blocks) > 0 && isThinking(blocks[len(blocks)-1]) && turn.End != loop.Paused {
		blocks = blocks[:len(blocks)-1] // a message may not end with thinking
	}
	if len(blocks) == 0 {
		return nil
	}
	return []sdk.MessageParam{sdk.NewAssistantMessage(lists.Map(blocks, blockParam)...)}
}

// blockParam uses the SDK's type, which users can read and change, if that loses nothing.
func blockParam(block *jsontree.Node) sdk.ContentBlockParamUnion {
	var typed sdk.ContentBlockUnion
	if json.Unmarshal(block.Compact(), &typed) == nil && bridge.Holds(typed.ToParam(), block) {
		return typed.ToParam()
	}
	return param.Override[sdk.ContentBlockParamUnion](json.RawMessage(block.Compact()))
}

func typeOf(block *jsontree.Node) string { return block.Get("type").Str() }

func isBlank(block *jsontree.Node) bool {
	return typeOf(block) == "" || typeOf(block) == "text" && strings.TrimSpace(block.Get("text").Str()) == ""
}

func isThinking(block *jsontree.Node) bool {
	return typeOf(block) == "thinking" || typeOf(block) == "redacted_thinking"
}

var protocol = bridge.Protocol[sdk.MessageParam]{
	UserMessage: func(text string) sdk.MessageParam { return sdk.NewUserMessage(sdk.NewTextBlock(bridge.Nonblank(text))) },
	Verbatim:    func(message json.RawMessage) sdk.MessageParam { return param.Override[sdk.MessageParam](message) },
	Failure: func(err error) (int, string) {
		if failure, ok := errors.AsType[*sdk.Error](err); ok {
			return failure.StatusCode, failure.RawJSON()
		}
		return 0, ""
	},
	Withhold:  withholdResults,
	DropMedia: replaceInResults(bridge.MediaDropped, "image", "document"),
	Repairs: []bridge.Repair{
		// Thinking is bound to the tools, the system prompt and the messages before it.
		{Complaint: regexp.MustCompile(`thinking`), Edit: dropBlocks(isThinking)},
		{Complaint: regexp.MustCompile(`srvtoolu_|mcptoolu_`), Edit: dropUnansweredServerCalls},
		{Complaint: regexp.MustCompile(`(?i)tool.reference`), Edit: replaceInResults("The tools have changed since this search. Search again.", "tool_reference")},
		{Complaint: regexp.MustCompile(`text content block`), Edit: dropBlocks(isBlank)},
	},
}

// dropBlocks removes blocks, and any message that this leaves empty.
func dropBlocks(unwanted func(block *jsontree.Node) bool) bridge.Edit {
	return func(history []*jsontree.Node) []*jsontree.Node {
		for _, message := range history {
			if content := message.Get("content").Items(); slices.ContainsFunc(content, unwanted) {
				message.Set("content", jsontree.NewArray(slices.DeleteFunc(content, unwanted)...))
			}
		}
		return slices.DeleteFunc(history, func(message *jsontree.Node) bool { return message.Get("content").String() == "[]" })
	}
}

// dropUnansweredServerCalls removes the calls to Anthropic's own tools that a
// cut or an abandoned pause has left without a result.
func dropUnansweredServerCalls(history []*jsontree.Node) []*jsontree.Node {
	answered := map[string]bool{}
	for _, message := range history {
		for _, block := range message.Get("content").Items() {
			answered[block.Get("tool_use_id").Str()] = true
		}
	}
	return dropBlocks(func(block *jsontree.Node) bool {
		return strings.HasSuffix(typeOf(block), "_tool_use") && !answered[block.Get("id").Str()]
	})(history)
}

func toolResults(message *jsontree.Node) []*jsontree.Node {
	return lists.Keep(message.Get("content").Items(), func(block *jsontree.Node) bool { return typeOf(block) == "tool_result" })
}

// replaceInResults puts a note in place of each part of the given types.
func replaceInResults(note string, types ...string) bridge.Edit {
	return bridge.Each(func(message *jsontree.Node) {
		for _, result := range toolResults(message) {
			bridge.ReplaceParts(result.Get("content"), bridge.TextPart("text", note), types...)
		}
	})
}

func withholdResults(message *jsontree.Node) bool {
	results := toolResults(message)
	for _, result := range results {
		var reply *jsontree.Node
		if parts := result.Get("content").Items(); len(parts) > 0 {
			reply = jsontree.ParseLenient(parts[0].Get("text").Str())
		}
		result.Set("content", jsontree.NewArray(bridge.TextPart("text", bridge.Withheld(reply).String())))
	}
	return len(results) > 0
}
