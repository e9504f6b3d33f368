package openai

import (
	"encoding/json"
	"regexp"
	"slices"

	sdk "github.com/openai/openai-go/v3"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

type chatMessage = sdk.ChatCompletionMessageParamUnion

// echoMessage returns a message as it goes into the history: with whatever the
// server put on it or on its calls, such as the reasoning that it wants back.
func echoMessage(made sdk.ChatCompletionMessage, turn loop.Turn) chatMessage {
	message := jsontree.ParseLenient(made.RawJSON()).Set("role", jsontree.NewString("assistant"))
	bridge.DropNulls(message)
	for _, list := range []string{"tool_calls", "annotations"} {
		if message.Get(list).Len() == 0 {
			message.Delete(list)
		}
	}
	if audio := message.Get("audio"); audio.Has("id") { // only that may go back
		message.Set("audio", jsontree.NewObject().Set("id", audio.Get("id")))
	}
	if made.Content == "" && turn.Calls == nil {
		message.Set("content", jsontree.NewString(turn.Text)) // a refusal, which cannot stand alone
	}
	var calls []*jsontree.Node
	for i, call := range turn.Calls {
		calls = append(calls, echoCall(jsontree.ParseLenient(made.ToolCalls[i].RawJSON()), call.ID, made.ToolCalls[i].Function.Arguments))
	}
	if calls != nil {
		message.Set("tool_calls", jsontree.NewArray(calls...))
	}

	// The fields are for users to read. If they cannot hold it all, the JSON is sent.
	var clean sdk.ChatCompletionMessage
	_ = json.Unmarshal(message.Compact(), &clean) // it was one a moment ago
	typed := clean.ToAssistantMessageParam()
	if message.Has("content") {
		typed.Content.OfString = sdk.String(clean.Content)
	}
	if !bridge.Holds(typed, message) {
		whole := verbatim[sdk.ChatCompletionAssistantMessageParam](message.Compact())
		whole.Content, whole.Refusal, whole.ToolCalls = typed.Content, typed.Refusal, typed.ToolCalls
		typed = whole
	}
	return chatMessage{OfAssistant: &typed}
}

// echoCall completes a call, since compatible servers leave out what they then
// demand, and parse the arguments of earlier calls.
func echoCall(call *jsontree.Node, id, arguments string) *jsontree.Node {
	if call.Kind() != jsontree.Object {
		call = jsontree.NewObject()
	}
	bridge.DropNulls(call)
	call.Set("id", jsontree.NewString(id)).Delete("index") // which only numbers the pieces of a stream
	if call.Get("type").Str() == "custom" {
		return call
	}
	function := call.Get("function")
	if function.Kind() != jsontree.Object {
		function = jsontree.NewObject()
	}
	function.Set("name", bridge.EchoName(function.Get("name").Str())).Set("arguments", bridge.EchoArgumentText(arguments))
	return call.Set("type", jsontree.NewString("function")).Set("function", function)
}

var chatProtocol = bridge.Protocol[chatMessage]{
	UserMessage: sdk.UserMessage[string],
	Verbatim:    verbatim[chatMessage],
	Failure:     failure,
	Repairs: []bridge.Repair{
		// Mistral and some chat templates let the user speak only after the model has.
		{Complaint: regexp.MustCompile(`(?i)after role \W*tool|roles must alternate`), Edit: alternate},
		{Complaint: regexp.MustCompile(`(?i)unsupported|unknown|unrecognized|not (permitted|allowed|supported)|extra|additional|reasoning`), Edit: bridge.Each(dropServersMembers)},
	},
}

// alternate gives the model a turn wherever the user spoke without waiting for
// one: after an escalation, an error or an empty turn.
func alternate(history []*jsontree.Node) (filled []*jsontree.Node) {
	previous := ""
	for _, message := range history {
		role := message.Get("role").Str()
		if role == "user" && (previous == "user" || previous == "tool") {
			filled = append(filled, bridge.Tree(sdk.AssistantMessage("(no answer)")))
		}
		filled, previous = append(filled, message), role
	}
	return filled
}

// dropServersMembers is for a server that refuses the members which it, or
// another server, has added to OpenAI's.
func dropServersMembers(message *jsontree.Node) {
	if message.Get("role").Str() != "assistant" {
		return
	}
	keepOnly(message, "role", "content", "refusal", "name", "audio", "tool_calls")
	for _, call := range message.Get("tool_calls").Items() {
		keepOnly(call, "id", "type", "function", "custom")
	}
}

func keepOnly(object *jsontree.Node, names ...string) {
	for _, name := range object.Keys() {
		if !slices.Contains(names, name) {
			object.Delete(name)
		}
	}
}
