// Package anthropic connects a registry to the Messages API of Anthropic's Go
// SDK.
package anthropic

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// Tools are a registry's tools as the Messages API takes them. They are safe
// for concurrent use.
type Tools struct{ catalog bridge.Catalog }

// New renders the registry's tools. It fails if the API would refuse them.
func New(reg *runtime.Registry) (*Tools, error) {
	return newTools(bridge.NewCatalog(reg, dialect.Anthropic, false))
}

// NewStrict is New with strict tool use, as far as its limits allow.
// [Tools.Findings] says which tools go without.
func NewStrict(reg *runtime.Registry) (*Tools, error) {
	return newTools(bridge.NewCatalog(reg, dialect.Anthropic, true))
}

// NewSearching is New for many tools. An agent starts with a search tool and the
// tools named in keep, and gets the index's other tools as it finds them.
func NewSearching(index *search.Index, keep ...string) (*Tools, error) {
	return newTools(bridge.NewSearchingCatalog(index, keep, dialect.Anthropic))
}

func newTools(catalog bridge.Catalog, err error) (*Tools, error) {
	if err != nil {
		return nil, err
	}
	return &Tools{catalog}, nil
}

// Findings returns what the API cannot take as it was defined.
func (t *Tools) Findings() []dialect.Finding { return slices.Clone(t.catalog.Findings) }

// List returns a new value for a request's Tools.
func (t *Tools) List() []sdk.ToolUnionParam { return toolParams(t.catalog.Tools) }

func toolParams(tools []dialect.Tool) (list []sdk.ToolUnionParam) {
	for _, tool := range tools {
		// An override keeps the bytes; the SDK's own fields would reorder them.
		p := &sdk.ToolParam{Name: tool.Name, InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Parameters)}
		if tool.Description != "" {
			p.Description = sdk.String(tool.Description)
		}
		if tool.Strict {
			p.Strict = sdk.Bool(true)
		}
		for _, example := range tool.Examples {
			p.InputExamples = append(p.InputExamples, bridge.Members(example))
		}
		list = append(list, sdk.ToolUnionParam{OfTool: p})
	}
	return list
}

// Dispatch answers the calls in a message, by the rules of [loop.Dispatch]. It
// returns what to append to the history after message.ToParam(), which is
// nothing if there were no calls.
func (t *Tools) Dispatch(ctx context.Context, caller runtime.Call, message *sdk.Message) ([]sdk.MessageParam, loop.Replies) {
	replies := loop.Dispatch(ctx, t.catalog.Registry, caller, read(message))
	return results(replies), replies
}

// The reasons are spelt out, since older SDKs lack constants for some.
var endings = map[sdk.StopReason]loop.End{
	"tool_use":                  loop.Complete,
	"end_turn":                  loop.Complete,
	"stop_sequence":             loop.Complete,
	"max_tokens":                loop.Truncated,
	"pause_turn":                loop.Paused,
	"refusal":                   loop.Refused,
	"schema_enforcement_failed": loop.Void,
}

func read(message *sdk.Message) loop.Turn {
	usage := message.Usage
	turn := loop.Turn{
		Model: message.Model, End: endings[message.StopReason], Reason: string(message.StopReason), Session: message.Container.ID,
		Tokens: audit.Tokens{
			Input:     usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens,
			CacheRead: usage.CacheReadInputTokens, CacheWrite: usage.CacheCreationInputTokens, Output: usage.OutputTokens,
		},
	}
	for _, block := range message.Content {
		switch block.Type {
		case "text":
			turn.Text += block.Text
		case "tool_use":
			turn.Calls = append(turn.Calls, loop.Call{ID: block.ID, Group: block.ToolsetName, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	// Only tool_use vouches for calls: a stop sequence can fall inside one.
	if turn.End == loop.Complete && turn.Calls != nil && message.StopReason != sdk.StopReasonToolUse {
		turn.End = loop.Truncated
	}
	if message.StopReason == sdk.StopReasonToolUse && lists.All(message.Content, saysNothing) { // the call was lost
		turn.End = loop.Void
	}
	return turn
}

func saysNothing(made sdk.ContentBlockUnion) bool {
	return made.Type == "thinking" || made.Type == "redacted_thinking" || made.Type == "text" && strings.TrimSpace(made.Text) == ""
}

func results(replies loop.Replies) []sdk.MessageParam {
	if len(replies) == 0 {
		return nil
	}
	var used bridge.Allowance
	blocks := make([]sdk.ContentBlockParamUnion, len(replies))
	for i, reply := range replies {
		blocks[i] = sdk.NewToolResultBlock(reply.Call.ID, reply.JSON, reply.IsError())
		result := blocks[i].OfToolResult
		result.Content = append(result.Content, attachments(&used, reply.Attachments)...)
		if reply.Call.Group != "" {
			result.ToolsetName = sdk.String(reply.Call.Group)
		}
	}
	return []sdk.MessageParam{sdk.NewUserMessage(blocks...)}
}

func attachments(used *bridge.Allowance, all []runtime.Attachment) (content []sdk.ToolResultBlockParamContentUnion) {
	media, texts := used.Split(all, bridge.PNG, bridge.JPEG, bridge.GIF, bridge.WebP, bridge.PDF)
	for _, text := range texts {
		content = append(content, sdk.ToolResultBlockParamContentUnion{OfText: &sdk.TextBlockParam{Text: text}})
	}
	for _, a := range media {
		data := base64.StdEncoding.EncodeToString(a.Data)
		if a.MIMEType != bridge.PDF {
			content = append(content, sdk.ToolResultBlockParamContentUnion{OfImage: sdk.NewImageBlockBase64(a.MIMEType, data).OfImage})
			continue
		}
		document := sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: data}).OfDocument
		if a.Name != "" {
			document.Title = sdk.String(a.Name)
		}
		content = append(content, sdk.ToolResultBlockParamContentUnion{OfDocument: document})
	}
	return content
}
