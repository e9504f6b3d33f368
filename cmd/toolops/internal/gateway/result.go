package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

// A result is what an upstream's tool has returned.
type result struct {
	blocks     []block
	structured json.RawMessage // nil if there is none
	failed     bool
}

// failedWith is the result that stands for an error of the protocol.
func failedWith(message string) *result {
	return &result{blocks: []block{textBlock(message)}, failed: true}
}

// A block is one item of a result's content.
type block struct {
	raw         json.RawMessage
	Type, Text  string
	Annotations *struct{ Audience []string }
}

func (b *block) UnmarshalJSON(data []byte) error {
	type known block
	_ = json.Unmarshal(data, (*known)(b)) // any other block is passed on unread
	b.raw = slices.Clone(data)
	return nil
}

func textBlock(text string) block {
	raw := jsontree.NewObject().Set("type", jsontree.NewString("text")).Set("text", jsontree.NewString(text))
	return block{raw: raw.Compact(), Type: "text", Text: text}
}

func (b block) isText() bool { return b.Type == "text" }

func (b block) isPlainText() bool { return b.isText() && b.Annotations == nil }

func (b block) isTextForModel() bool {
	return b.isPlainText() || b.isText() && (len(b.Annotations.Audience) == 0 || slices.Contains(b.Annotations.Audience, "assistant"))
}

func attach(ctx context.Context, blocks []block) {
	for _, b := range blocks {
		mcp.AttachContent(ctx, b.raw)
	}
}

var errNoResult = errors.New("the upstream's answer is no result of a tool")

// A wireResult is a result as MCP has it.
type wireResult struct {
	Content           json.RawMessage // null on some servers, for no blocks
	StructuredContent json.RawMessage
	IsError           *bool
	ResultType        string
	Task              *struct{}
}

// checkEnded returns an error unless the result says how the call has ended.
func (w wireResult) checkEnded(r *result) error {
	switch {
	case w.ResultType == "input_required":
		return runtime.Failed("The tool asks its client for input, which the gateway does not pass on.")
	case w.ResultType != "" && w.ResultType != "complete":
		return fmt.Errorf("the upstream's result is of the unknown type %.40q", w.ResultType)
	case w.Task != nil && r.blocks == nil:
		return errors.New("the upstream has answered with a task, whose end the gateway does not follow")
	case w.Content == nil && w.IsError == nil && r.structured == nil:
		return errNoResult
	}
	return nil
}

func readResult(raw json.RawMessage) (*result, error) {
	var wire wireResult
	r := new(result)
	err := json.Unmarshal(raw, &wire)
	if err == nil && wire.Content != nil {
		err = json.Unmarshal(wire.Content, &r.blocks)
	}
	if err != nil {
		return nil, errors.Join(errNoResult, err)
	}
	if string(wire.StructuredContent) != "null" {
		r.structured = wire.StructuredContent
	}
	if err := wire.checkEnded(r); err != nil {
		return nil, err
	}
	r.failed = wire.IsError != nil && *wire.IsError
	return r, nil
}

// failure puts in the message all that the model is to read. The other blocks follow the reply.
func (r *result) failure(ctx context.Context, fromHost hostValues) error {
	r.structuredAsText()
	attach(ctx, lists.Map(lists.Drop(r.blocks, block.isTextForModel), fromHost.hideInBlock))
	message := echo.Hide(joinTexts(lists.Keep(r.blocks, block.isTextForModel)), fromHost)
	return runtime.Failed(cmp.Or(message, "The tool failed, and did not say why."))
}

// structuredAsText makes a block of the structured content, unless there is one with all of it.
func (r *result) structuredAsText() {
	if r.structured == nil {
		return
	}
	var whole any
	_ = json.Unmarshal(r.structured, &whole) // one that is beyond float64 has no copy
	if !slices.ContainsFunc(r.blocks, saysOneOf([]any{whole})) {
		r.blocks = append(r.blocks, textBlock(string(r.structured)))
	}
}

func joinTexts(blocks []block) string {
	return strings.Join(lists.Map(blocks, func(b block) string { return b.Text }), "\n")
}

// output returns what becomes the reply's result, which is validated, masked and
// stored for a replay: the structured content, or else the text that the content
// starts with. The other blocks follow the reply, in their order.
func (r *result) output(ctx context.Context, declared *model.Type) (json.RawMessage, error) {
	output, rest := r.structured, r.blocks
	switch {
	case declared == nil:
		r.structuredAsText()
		output, rest = nil, r.blocks
	case output != nil:
		rest = slices.DeleteFunc(rest, repeats(output))
	default:
		output, rest = leadingText(rest, declared)
	}
	attach(ctx, rest)
	if output == nil {
		return json.RawMessage("{}"), nil
	}
	return output, nil
}

// leadingText returns the first texts as a string, or as the JSON that they
// hold if the output is declared as anything else.
func leadingText(blocks []block, declared *model.Type) (output json.RawMessage, rest []block) {
	kind, joins := declared.Resolve().Kind, block.isTextForModel
	if kind == model.Any { // nothing needs the text, so its block can keep its annotations
		joins = block.isPlainText
	}
	n := slices.IndexFunc(blocks, func(b block) bool { return !joins(b) })
	if n < 0 {
		n = len(blocks)
	}
	if n == 0 {
		return nil, blocks
	}
	text := joinTexts(blocks[:n])
	switch {
	case kind == model.Any || kind == model.String:
		return jsontree.NewString(text).Compact(), blocks[n:]
	case json.Valid([]byte(text)):
		return json.RawMessage(text), blocks[n:]
	}
	return nil, blocks
}

// repeats reports whether a block says only what the structured content, or one
// of its members, does. MCP asks servers for such a copy. It would double the
// tokens, and bring back the members that the CUE leaves out.
func repeats(structured json.RawMessage) func(block) bool {
	var whole any
	_ = json.Unmarshal(structured, &whole) // one that is beyond float64 has no copy
	values := []any{whole}
	if object, ok := whole.(map[string]any); ok {
		values = slices.AppendSeq(values, maps.Values(object))
	}
	return saysOneOf(values)
}

func saysOneOf(values []any) func(block) bool {
	return func(b block) bool {
		if !b.isText() {
			return false
		}
		var parsed any
		isJSON := json.Unmarshal([]byte(b.Text), &parsed) == nil
		return slices.ContainsFunc(values, func(value any) bool {
			text, isString := value.(string)
			return isString && text == b.Text || isJSON && reflect.DeepEqual(value, parsed)
		})
	}
}
