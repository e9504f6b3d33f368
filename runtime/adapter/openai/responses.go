package openai

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// Tools are a registry's tools as the Responses API takes them. They are safe
// for concurrent use.
type Tools struct{ catalog bridge.Catalog }

// New renders the registry's tools for the Responses API. It fails if the API
// would refuse them.
func New(reg *runtime.Registry) (*Tools, error) {
	return newTools(bridge.NewCatalog(reg, dialect.OpenAI, false))
}

// NewStrict is New with strict mode on each tool that it can express.
// [Tools.Findings] says which tools go without.
func NewStrict(reg *runtime.Registry) (*Tools, error) {
	return newTools(bridge.NewCatalog(reg, dialect.OpenAI, true))
}

// NewSearching is New for many tools. An agent starts with a search tool and the
// tools named in keep, and gets the index's other tools as it finds them.
func NewSearching(index *search.Index, keep ...string) (*Tools, error) {
	return newTools(bridge.NewSearchingCatalog(index, keep, dialect.OpenAI))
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
func (t *Tools) List() []responses.ToolUnionParam { return toolParams(t.catalog.Tools) }

func toolParams(tools []dialect.Tool) (list []responses.ToolUnionParam) {
	for _, tool := range tools {
		list = append(list, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: tool.Name, Description: optional(tool.Description), Parameters: bridge.Members(tool.Parameters), Strict: sdk.Bool(tool.Strict),
		}})
	}
	return list
}

// Dispatch answers the function calls in a response, by the rules of
// [loop.Dispatch]. It returns the input items to send next: alone with
// PreviousResponseID, or else after the response's own output.
func (t *Tools) Dispatch(ctx context.Context, caller runtime.Call, response *responses.Response) (responses.ResponseInputParam, loop.Replies) {
	replies := loop.Dispatch(ctx, t.catalog.Registry, caller, t.read(response))
	return outputs(replies), replies
}

func (t *Tools) read(response *responses.Response) loop.Turn {
	usage := response.Usage
	turn := loop.Turn{
		Model: response.Model, Reason: cmp.Or(response.IncompleteDetails.Reason, string(response.Status)), Pending: pendingItems(response.Output),
		Tokens: audit.Tokens{
			Input: usage.InputTokens, Output: usage.OutputTokens,
			CacheRead: usage.InputTokensDetails.CachedTokens, CacheWrite: usage.InputTokensDetails.CacheWriteTokens,
		},
	}
	switch {
	case response.Status == responses.ResponseStatusCompleted:
		turn.End = loop.Complete
	case turn.Reason == "max_output_tokens":
		turn.End = loop.Truncated
	}
	for _, item := range response.Output {
		if item.Type != "function_call" {
			continue
		}
		if turn.End == loop.Complete && item.Status != "" && item.Status != "completed" {
			turn.End, turn.Reason = loop.Truncated, item.Status
		}
		call := loop.Call{ID: item.CallID, Group: item.Namespace, Name: item.Name, Arguments: item.Arguments.OfString}
		if call.Group == call.Name { // as it is for a tool that was loaded along the way
			call.Group = ""
		}
		turn.Calls = append(turn.Calls, t.catalog.ReadCall(call))
	}
	readMessages(response.Output, &turn)
	return turn
}

// readMessages sets a turn's text. Commentary is what the model says while it
// works: it is no part of an answer, and a turn with nothing else is not over.
func readMessages(output []responses.ResponseOutputItemUnion, turn *loop.Turn) {
	var answer, commentary strings.Builder
	for _, item := range output {
		text := &answer
		if item.Phase == "commentary" {
			text = &commentary
		}
		for _, content := range item.Content {
			switch content.Type {
			case "output_text":
				text.WriteString(content.Text)
			case "refusal":
				answer.WriteString(content.Refusal)
				turn.End, turn.Reason = loop.Aborted, "refusal"
			}
		}
	}
	turn.Text = cmp.Or(answer.String(), commentary.String())
	onlyCommentary := answer.Len() == 0 && commentary.Len() > 0 && turn.Calls == nil && turn.Pending == nil
	if onlyCommentary && turn.End == loop.Complete {
		turn.End = loop.Paused
	}
}

func outputs(replies loop.Replies) (items []inputItem) {
	var used bridge.Allowance
	for _, reply := range replies {
		output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(reply.Call.ID)}
		if len(reply.Attachments) == 0 {
			output.Output.OfString = sdk.String(reply.JSON)
		} else {
			output.Output.OfResponseFunctionCallOutputItemArray = parts(&used, reply)
		}
		items = append(items, inputItem{OfFunctionCallOutput: output})
	}
	return items
}

func parts(used *bridge.Allowance, reply loop.Reply) (parts responses.ResponseFunctionCallOutputItemListParam) {
	media, texts := used.Split(reply.Attachments, bridge.PNG, bridge.JPEG, bridge.GIF, bridge.WebP, bridge.PDF)
	for _, text := range slices.Insert(texts, 0, reply.JSON) {
		parts = append(parts, responses.ResponseFunctionCallOutputItemParamOfInputText(text))
	}
	for _, a := range media {
		var part responses.ResponseFunctionCallOutputItemUnionParam
		url := sdk.String("data:" + a.MIMEType + ";base64," + base64.StdEncoding.EncodeToString(a.Data))
		if a.MIMEType == bridge.PDF {
			part.OfInputFile = &responses.ResponseInputFileContentParam{FileData: url, Filename: sdk.String(cmp.Or(a.Name, "attachment.pdf"))}
		} else {
			part.OfInputImage = &responses.ResponseInputImageContentParam{ImageURL: url}
		}
		parts = append(parts, part)
	}
	return parts
}
