// Package gemini connects a registry to generateContent in Google's Gen AI SDK.
//
// That SDK passes every number through a float64. So a call with an integer of
// 2^53 or more is refused, with the advice to send it as a string, and a reply
// with one goes back as a string of JSON.
package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"

	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// Tools are a registry's tools as Gemini takes them. They are safe for
// concurrent use.
type Tools struct{ catalog bridge.Catalog }

// New renders the registry's tools. It fails if the API would refuse them.
//
// Gemini has no strict mode for a tool. For a whole request, set the mode
// VALIDATED in its ToolConfig.
func New(reg *runtime.Registry) (*Tools, error) {
	return newTools(bridge.NewCatalog(reg, dialect.Gemini, false))
}

// NewSearching is New for many tools. An agent starts with a search tool and the
// tools named in keep, and gets the index's other tools as it finds them.
func NewSearching(index *search.Index, keep ...string) (*Tools, error) {
	return newTools(bridge.NewSearchingCatalog(index, keep, dialect.Gemini))
}

func newTools(catalog bridge.Catalog, err error) (*Tools, error) {
	if err != nil {
		return nil, err
	}
	return &Tools{catalog}, nil
}

// Findings returns what the API cannot take as it was defined.
func (t *Tools) Findings() []dialect.Finding { return slices.Clone(t.catalog.Findings) }

// List returns a new value for a config's Tools.
func (t *Tools) List() []*genai.Tool { return group(declarations(t.catalog.Tools)) }

func declarations(tools []dialect.Tool) (functions []*genai.FunctionDeclaration) {
	for _, tool := range tools {
		functions = append(functions, &genai.FunctionDeclaration{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Parameters})
	}
	return functions
}

func group(functions []*genai.FunctionDeclaration) []*genai.Tool {
	if len(functions) == 0 {
		return nil
	}
	return []*genai.Tool{{FunctionDeclarations: functions}}
}

// Dispatch answers the calls in a response's first candidate, by the rules of
// [loop.Dispatch]. It returns what to append to the history after that
// candidate's Content, which is nothing if there were no calls.
func (t *Tools) Dispatch(ctx context.Context, caller runtime.Call, response *genai.GenerateContentResponse) ([]*genai.Content, loop.Replies) {
	replies := loop.Dispatch(ctx, t.catalog.Registry, caller, t.read(response))
	return results(replies), replies
}

// Any other reason is a filter's, or says that a call was malformed. What such a
// turn holds is not fit to go back.
var endings = map[genai.FinishReason]loop.End{"STOP": loop.Complete, "MAX_TOKENS": loop.Truncated, "CONTINUATION": loop.Truncated}

func ending(response *genai.GenerateContentResponse) (end loop.End, reason string) {
	if feedback := response.PromptFeedback; feedback != nil && feedback.BlockReason != "" {
		return loop.Refused, string(feedback.BlockReason)
	}
	finish := firstCandidate(response).FinishReason
	return cmp.Or(endings[finish], loop.Void), string(finish)
}

func (t *Tools) read(response *genai.GenerateContentResponse) loop.Turn {
	turn := loop.Turn{Model: response.ModelVersion}
	turn.End, turn.Reason = ending(response)
	if usage := response.UsageMetadata; usage != nil {
		turn.Tokens = audit.Tokens{
			Input: int64(usage.PromptTokenCount + usage.ToolUsePromptTokenCount), CacheRead: int64(usage.CachedContentTokenCount),
			Output: int64(usage.CandidatesTokenCount + usage.ThoughtsTokenCount),
		}
	}
	for _, part := range parts(response) {
		if !part.Thought {
			turn.Text += part.Text
		}
		if made := part.FunctionCall; made != nil {
			arguments := []byte("{}")
			if made.Args != nil {
				arguments, _ = json.Marshal(made.Args) // they were JSON a moment ago
			}
			turn.Calls = append(turn.Calls, t.catalog.ReadCall(loop.Call{ID: made.ID, Name: made.Name, Arguments: string(arguments)}))
		}
	}
	return turn
}

// firstCandidate returns an empty one if the response has none.
func firstCandidate(response *genai.GenerateContentResponse) *genai.Candidate {
	for _, candidate := range response.Candidates {
		if candidate != nil && candidate.Index == 0 {
			return candidate
		}
	}
	return &genai.Candidate{}
}

func parts(response *genai.GenerateContentResponse) []*genai.Part {
	content := firstCandidate(response).Content
	if content == nil {
		return nil
	}
	return lists.Drop(content.Parts, func(part *genai.Part) bool { return part == nil })
}

func results(replies loop.Replies) []*genai.Content {
	if len(replies) == 0 {
		return nil
	}
	var used bridge.Allowance
	content := &genai.Content{Role: genai.RoleUser}
	for _, reply := range replies {
		content.Parts = append(content.Parts, &genai.Part{FunctionResponse: result(&used, reply)})
	}
	return []*genai.Content{content}
}

// Models before Gemini 3 refuse media in a function response.
var textOnly = regexp.MustCompile(`gemini-[12]\.`)

// noName stands for the name of a call that had none, which the API would refuse.
const noName = "_"

func result(used *bridge.Allowance, reply loop.Reply) *genai.FunctionResponse {
	key := "output"
	if reply.IsError() {
		key = "error"
	}
	response := &genai.FunctionResponse{ID: reply.Call.ID, Name: cmp.Or(reply.Call.Name, noName), Response: map[string]any{key: reply.JSON}}
	if tree, err := jsontree.Parse([]byte(reply.JSON)); err == nil && survives(tree) {
		response.Response[key] = json.RawMessage(reply.JSON)
	}

	types := []string{bridge.PNG, bridge.JPEG, bridge.WebP, bridge.PDF}
	if textOnly.MatchString(reply.Model) {
		types = nil
	}
	media, texts := used.Split(reply.Attachments, types...)
	for _, a := range media {
		response.Parts = append(response.Parts, genai.NewFunctionResponsePartFromBytes(a.Data, a.MIMEType))
	}
	if texts != nil {
		response.Response[key] = map[string]any{"reply": response.Response[key], "attachments": texts}
	}
	return response
}

// survives reports whether a value can travel as an object. The SDK would round
// a large integer, and the API takes a $ref key for a reference to media.
func survives(value *jsontree.Node) bool {
	if value.Kind() == jsontree.Number {
		return !dialect.Inexact(value.String())
	}
	for name, member := range value.Members() {
		if name == "$ref" || !survives(member) {
			return false
		}
	}
	return lists.All(value.Items(), survives)
}
