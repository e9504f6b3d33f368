package openai

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// ChatTools are a registry's tools as Chat Completions takes them. They are
// safe for concurrent use.
type ChatTools struct{ catalog bridge.Catalog }

// NewChat renders the registry's tools for Chat Completions. It fails if the
// API would refuse them.
func NewChat(reg *runtime.Registry) (*ChatTools, error) {
	return newChatTools(bridge.NewCatalog(reg, dialect.OpenAIChat, false))
}

// NewStrictChat is NewChat with strict mode on each tool that it can express.
// [ChatTools.Findings] says which tools go without.
func NewStrictChat(reg *runtime.Registry) (*ChatTools, error) {
	return newChatTools(bridge.NewCatalog(reg, dialect.OpenAIChat, true))
}

// NewSearchingChat is NewChat for many tools. An agent starts with a search tool and the
// tools named in keep, and gets the index's other tools as it finds them.
func NewSearchingChat(index *search.Index, keep ...string) (*ChatTools, error) {
	return newChatTools(bridge.NewSearchingCatalog(index, keep, dialect.OpenAIChat))
}

func newChatTools(catalog bridge.Catalog, err error) (*ChatTools, error) {
	if err != nil {
		return nil, err
	}
	return &ChatTools{catalog}, nil
}

// Findings returns what the API cannot take as it was defined.
func (t *ChatTools) Findings() []dialect.Finding { return slices.Clone(t.catalog.Findings) }

// List returns a new value for a request's Tools.
func (t *ChatTools) List() []sdk.ChatCompletionToolUnionParam { return chatTools(t.catalog.Tools) }

func chatTools(tools []dialect.Tool) (list []sdk.ChatCompletionToolUnionParam) {
	for _, tool := range tools {
		list = append(list, sdk.ChatCompletionFunctionTool(sdk.FunctionDefinitionParam{
			Name: tool.Name, Description: optional(tool.Description), Parameters: bridge.Members(tool.Parameters), Strict: sdk.Bool(tool.Strict),
		}))
	}
	return list
}

// Dispatch answers the calls in a completion's first choice, by the rules of
// [loop.Dispatch]. It returns what to append to the history after that choice's
// message.
func (t *ChatTools) Dispatch(ctx context.Context, caller runtime.Call, completion *sdk.ChatCompletion) ([]sdk.ChatCompletionMessageParamUnion, loop.Replies) {
	if len(completion.Choices) == 0 {
		return nil, nil
	}
	replies := loop.Dispatch(ctx, t.catalog.Registry, caller, t.read(completion))
	return toolMessages(replies), replies
}

// A forced call ends with stop, as every call does on some compatible servers.
// Others give no reason at all, or a word of their own.
var chatEndings = map[string]loop.End{
	"tool_calls": loop.Complete, "stop": loop.Complete, "": loop.Complete, "function_call": loop.Complete, "eos": loop.Complete,
	"length": loop.Truncated,
}

func (t *ChatTools) read(completion *sdk.ChatCompletion) loop.Turn {
	choice, usage := completion.Choices[0], completion.Usage
	turn := loop.Turn{
		Model: completion.Model, Text: contentText(choice.Message), End: chatEndings[choice.FinishReason], Reason: choice.FinishReason,
		Tokens: audit.Tokens{
			Input: usage.PromptTokens, Output: usage.CompletionTokens,
			CacheRead: usage.PromptTokensDetails.CachedTokens, CacheWrite: usage.PromptTokensDetails.CacheWriteTokens,
		},
	}
	if refusal := choice.Message.Refusal; refusal != "" {
		turn.Text, turn.End, turn.Reason = turn.Text+refusal, loop.Aborted, "refusal"
	}
	for _, made := range choice.Message.ToolCalls {
		call := loop.Call{ID: made.ID, Name: made.Function.Name, Arguments: made.Function.Arguments}
		if made.Type == "custom" {
			call.Group, call.Name = made.Type, made.Custom.Name
		}
		if turn.Reason == "" && !t.isWhole(call) {
			turn.End, turn.Reason = loop.Truncated, "unfinished arguments"
		}
		turn.Calls = append(turn.Calls, t.catalog.ReadCall(call))
	}
	if lostItsCall(turn) {
		turn.End = loop.Void
	}
	return turn
}

// lostItsCall reports whether a turn ended for a call, and holds neither that nor an answer.
func lostItsCall(turn loop.Turn) bool {
	endedForCall := turn.Reason == "tool_calls" || turn.Reason == "function_call"
	return endedForCall && turn.Calls == nil && strings.TrimSpace(turn.Text) == ""
}

// isWhole judges a call that no finish reason vouches for. One without arguments
// may have been cut off before them, unless its tool has none.
func (t *ChatTools) isWhole(call loop.Call) bool {
	if call.Arguments != "" {
		return json.Valid([]byte(call.Arguments))
	}
	return slices.ContainsFunc(t.catalog.Tools, func(tool dialect.Tool) bool {
		return tool.Name == call.Name && jsontree.ParseLenient(tool.Parameters).Get("properties").Len() == 0
	})
}

// contentText also reads a list of parts, which some servers send for a string.
func contentText(message sdk.ChatCompletionMessage) string {
	if content := jsontree.ParseLenient(message.JSON.Content.Raw()); content.Kind() == jsontree.Array {
		return textOf(content)
	}
	return message.Content
}

// textOf returns the text of a string or of a list of parts.
func textOf(content *jsontree.Node) string {
	var text strings.Builder
	text.WriteString(content.Str())
	for _, part := range content.Items() {
		text.WriteString(part.Get("text").Str())
	}
	return text.String()
}

// toolMessages hold only text, and as one string, which every server takes.
func toolMessages(replies loop.Replies) (messages []sdk.ChatCompletionMessageParamUnion) {
	var used bridge.Allowance
	for _, reply := range replies {
		messages = append(messages, sdk.ToolMessage(used.Text(reply.JSON, reply.Attachments), reply.Call.ID))
	}
	return messages
}
