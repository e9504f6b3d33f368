package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// streamResponse asks for a response in pieces, and returns the one that the stream ends with.
func streamResponse(ctx context.Context, client *sdk.Client, request responses.ResponseNewParams, onText func(string)) (*responses.Response, error) {
	var response *http.Response
	stream := client.Responses.NewStreaming(ctx, request, wrapErrors, option.WithResponseInto(&response))
	defer func() { _ = stream.Close() }()
	if stream.Err() == nil && bridge.Unstreamed(response) {
		return bridge.ReadWhole[responses.Response](response)
	}

	var items []responses.ResponseOutputItemUnion
	speaking := "" // the id of the message that the last text was of
	for stream.Next() {
		event := stream.Current()
		switch event.Type {
		case "response.output_text.delta", "response.refusal.delta":
			if speaking != "" && speaking != event.ItemID {
				onText("\n\n") // between commentary and the answer
			}
			speaking = event.ItemID
			onText(event.Delta)
		case "response.output_item.done":
			items = append(items, event.Item)
		case "response.completed", "response.incomplete", "response.failed":
			if len(event.Response.Output) == 0 { // some servers do not repeat it
				event.Response.Output = items
			}
			return &event.Response, nil
		case "error":
			return nil, streamFailure([]byte(event.Message))
		}
	}
	if err := stream.Err(); err != nil {
		return nil, err
	}
	return nil, bridge.ErrBrokenStream
}

// streamChat reads the events itself, because the SDK's stream hides the closing
// [DONE]. Where a server gives no finish reason, only that tells a whole turn.
func streamChat(ctx context.Context, client *sdk.Client, request sdk.ChatCompletionNewParams, onText func(string)) (*sdk.ChatCompletion, error) {
	if param.IsOmitted(request.StreamOptions.IncludeUsage) && !param.IsNull(request.StreamOptions) {
		request.StreamOptions.IncludeUsage = sdk.Bool(true)
	}
	var response *http.Response
	if _, err := client.Chat.Completions.New(ctx, request, wrapErrors, option.WithJSONSet("stream", true), option.WithResponseBodyInto(&response)); err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if bridge.Unstreamed(response) {
		return bridge.ReadWhole[sdk.ChatCompletion](response)
	}

	var d chatDraft
	events := ssestream.NewDecoder(response)
	for events.Next() {
		data := events.Event().Data
		if bytes.HasPrefix(data, []byte("[DONE]")) {
			return d.completion()
		}
		if events.Event().Type == "error" {
			return nil, streamFailure(data)
		}
		if err := d.add(data, onText); err != nil {
			return nil, err
		}
	}
	if err := events.Err(); err != nil {
		return nil, err
	}
	if d.finishReason == "" {
		return nil, bridge.ErrBrokenStream
	}
	return d.completion()
}

func streamFailure(event []byte) error {
	return fmt.Errorf("the provider's stream failed: %s", bytes.TrimSpace(event))
}

// A chatDraft is the first choice of a completion that is still arriving.
type chatDraft struct {
	message             bridge.Assembly
	model, finishReason string
	usage               *jsontree.Node
	begun               bool // a piece of the choice has arrived
}

type chatChunk struct {
	Model, Object string
	Usage, Error  json.RawMessage
	Choices       []struct {
		Index        int
		Delta        json.RawMessage
		FinishReason string `json:"finish_reason"`
	}
}

func (d *chatDraft) add(data []byte, onText func(string)) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	var chunk chatChunk
	if err := json.Unmarshal(data, &chunk); err != nil {
		return fmt.Errorf("the provider's stream is damaged: %w", err)
	}
	if failure := jsontree.ParseLenient(chunk.Error); chunk.Object == "error" || failure != nil && failure.Kind() != jsontree.Null {
		return streamFailure(data)
	}
	if usage := jsontree.ParseLenient(chunk.Usage); usage.Len() > 0 {
		d.usage = usage
	}
	d.model = cmp.Or(chunk.Model, d.model)
	for _, choice := range chunk.Choices {
		if choice.Index != 0 {
			continue
		}
		d.begun = true
		d.message.Add(choice.Delta)
		delta := jsontree.ParseLenient(choice.Delta)
		d.noteFinish(choice.FinishReason, delta)
		onText(textOf(delta.Get("content")) + delta.Get("refusal").Str())
	}
	return nil
}

// noteFinish allows for servers that finish each call by itself. A reason vouches
// only for the calls before it, and none takes back that the turn was cut.
func (d *chatDraft) noteFinish(reason string, delta *jsontree.Node) {
	if chatEndings[d.finishReason] == loop.Complete && (reason != "" || delta.Get("tool_calls").Len() > 0) {
		d.finishReason = reason
	}
}

func (d *chatDraft) completion() (*sdk.ChatCompletion, error) {
	if !d.begun {
		return new(sdk.ChatCompletion), nil
	}
	choice := jsontree.NewObject().Set("message", d.message.Node()).Set("finish_reason", jsontree.NewString(d.finishReason))
	whole := jsontree.NewObject().Set("model", jsontree.NewString(d.model)).Set("usage", d.usage).Set("choices", jsontree.NewArray(choice))
	completion := new(sdk.ChatCompletion)
	return completion, json.Unmarshal(whole.Compact(), completion)
}
