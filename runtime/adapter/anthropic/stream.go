package anthropic

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
)

// stream asks for a message in pieces, and puts it together. The SDK's Accumulate
// would drop deltas that it does not know, and turn input that is not JSON into {},
// which many tools would run with.
func stream(ctx context.Context, client *sdk.Client, request sdk.MessageNewParams, onText func(string)) (*sdk.Message, error) {
	var response *http.Response
	events := client.Messages.NewStreaming(ctx, request, option.WithResponseInto(&response))
	defer func() { _ = events.Close() }()
	if events.Err() == nil && bridge.Unstreamed(response) {
		return bridge.ReadWhole[sdk.Message](response)
	}

	d := draft{head: jsontree.NewObject(), usage: jsontree.NewObject(), byIndex: map[int64]*bridge.Assembly{}}
	for events.Next() {
		event := events.Current()
		d.add(&event)
		if onText != nil && (event.ContentBlock.Type == "text" || event.Delta.Type == "text_delta") {
			onText(event.ContentBlock.Text + event.Delta.Text)
		}
	}
	if err := events.Err(); err != nil {
		return nil, err
	}
	if !d.finished {
		return nil, bridge.ErrBrokenStream
	}
	return d.message()
}

// A draft is a message that is still arriving.
type draft struct {
	head, usage *jsontree.Node
	blocks      []*bridge.Assembly
	byIndex     map[int64]*bridge.Assembly
	finished    bool
}

func (d *draft) add(event *sdk.MessageStreamEventUnion) {
	delta := json.RawMessage(event.JSON.Delta.Raw())
	switch event.Type {
	case "message_start":
		message := jsontree.ParseLenient(event.Message.RawJSON())
		overlay(d.head, message)
		overlay(d.usage, message.Get("usage"))
		for i, block := range event.Message.Content { // a call from code execution comes whole
			d.block(int64(i)).Add(json.RawMessage(block.RawJSON()))
		}
	case "message_delta":
		overlay(d.head, jsontree.ParseLenient(delta))
		overlay(d.usage, jsontree.ParseLenient(event.Usage.RawJSON()))
	case "message_stop":
		d.finished = true
	case "content_block_start":
		d.block(event.Index).Add(json.RawMessage(event.ContentBlock.RawJSON()))
	case "content_block_delta":
		if event.Delta.Type == "citations_delta" {
			delta = json.RawMessage(`{"citations":[` + event.Delta.Citation.RawJSON() + `]}`)
		}
		d.block(event.Index).Add(delta)
	}
}

func (d *draft) block(index int64) *bridge.Assembly {
	if d.byIndex[index] == nil {
		d.byIndex[index] = new(bridge.Assembly)
		d.blocks = append(d.blocks, d.byIndex[index])
	}
	return d.byIndex[index]
}

// overlay sets the members that an update has a value for.
func overlay(object, update *jsontree.Node) {
	for name, value := range update.Members() {
		if value.Kind() != jsontree.Null {
			object.Set(name, value)
		}
	}
}

func (d *draft) message() (*sdk.Message, error) {
	content, inputs := jsontree.NewArray(), make([]string, len(d.blocks))
	for i, assembly := range d.blocks {
		block := assembly.Node()
		inputs[i] = block.Delete("partial_json").Str()
		content.Append(block)
	}
	message := new(sdk.Message)
	if err := json.Unmarshal(d.head.Set("usage", d.usage).Set("content", content).Compact(), message); err != nil {
		return nil, err
	}
	for i := range message.Content {
		if inputs[i] != "" {
			message.Content[i].Input = json.RawMessage(inputs[i])
		}
	}
	return message, nil
}
