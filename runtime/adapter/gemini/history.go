package gemini

import (
	"cmp"
	"errors"
	"reflect"

	"google.golang.org/genai"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
)

// echo returns a turn's parts as they go into the history, which may leave none.
//
// The SDK sends an empty text as a part with no data, which the API refuses.
// A stream often puts the thought signature on such a part, so that moves to
// the next part, or else to the last.
func echo(parts []*genai.Part) []*genai.Content {
	var kept []*genai.Part
	var signature []byte
	for _, part := range parts {
		if call := part.FunctionCall; call != nil {
			call.Name = cmp.Or(call.Name, noName)
		}
		switch {
		case !isEmpty(part):
			if len(part.ThoughtSignature) == 0 {
				part.ThoughtSignature = signature
			}
			kept, signature = append(kept, part), nil
		case len(part.ThoughtSignature) > 0:
			signature = part.ThoughtSignature
		}
	}
	if len(kept) == 0 {
		return nil
	}
	if last := kept[len(kept)-1]; len(last.ThoughtSignature) == 0 {
		last.ThoughtSignature = signature
	}
	return []*genai.Content{genai.NewContentFromParts(kept, genai.RoleModel)}
}

// isEmpty reports whether a part has nothing but what describes its data.
func isEmpty(part *genai.Part) bool {
	data := *part
	data.Thought, data.ThoughtSignature, data.PartMetadata = false, nil, nil
	return reflect.ValueOf(data).IsZero()
}

var protocol = bridge.Protocol[*genai.Content]{
	UserMessage: func(text string) *genai.Content {
		return genai.NewContentFromText(bridge.Nonblank(text), genai.RoleUser)
	},
	Failure: func(err error) (int, string) {
		failure, _ := errors.AsType[genai.APIError](err)
		return failure.Code, failure.Message
	},
	DropMedia: bridge.Each(dropMedia),
	Withhold:  withholdResults,
}

func functionResponses(message *jsontree.Node) (responses []*jsontree.Node) {
	for _, part := range message.Get("parts").Items() {
		if response := part.Get("functionResponse"); response != nil {
			responses = append(responses, response)
		}
	}
	return responses
}

// dropMedia puts its note beside the reply, since the API reads only one member of a response.
func dropMedia(message *jsontree.Node) {
	for _, result := range functionResponses(message) {
		if !result.Has("parts") {
			continue
		}
		result.Delete("parts")
		response := result.Get("response")
		for key, reply := range response.Members() {
			response.Set(key, jsontree.NewObject().Set("reply", reply).Set("attachments", jsontree.NewStrings(bridge.MediaDropped)))
		}
	}
}

func withholdResults(message *jsontree.Node) bool {
	results := functionResponses(message)
	for _, result := range results {
		result.Delete("parts")
		response := result.Get("response")
		for key, reply := range response.Members() {
			reply = cmp.Or(reply.Get("reply"), reply) // it is wrapped if it has attachments
			response.Set(key, bridge.Withheld(cmp.Or(jsontree.ParseLenient(reply.Str()), reply)))
		}
	}
	return len(results) > 0
}
