package openai

import (
	"regexp"
	"slices"

	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

type inputItem = responses.ResponseInputItemUnionParam

// echoOutput returns output items as they came, reasoning too. Reasoning that was
// cut off before it led to anything would get the next request refused.
func echoOutput(output []responses.ResponseOutputItemUnion, calls []loop.Call) (items []inputItem) {
	for len(output) > 0 && output[len(output)-1].Type == "reasoning" {
		output = output[:len(output)-1]
	}
	for _, made := range output {
		item := jsontree.ParseLenient(made.RawJSON())
		if made.Type == "function_call" {
			item.Set("call_id", jsontree.NewString(calls[0].ID)).Set("name", bridge.EchoName(made.Name))
			item.Set("arguments", bridge.EchoArgumentText(made.Arguments.OfString))
			calls = calls[1:]
		}
		if item.Kind() == jsontree.Object {
			items = append(items, verbatim[inputItem](item.Compact()))
		}
	}
	return items
}

func userMessage(text string) inputItem {
	return responses.ResponseInputItemParamOfMessage(text, responses.EasyInputMessageRoleUser)
}

var protocol = bridge.Protocol[inputItem]{
	UserMessage: userMessage,
	Verbatim:    verbatim[inputItem],
	Failure:     failure,
	DropMedia: bridge.Each(func(item *jsontree.Node) {
		bridge.ReplaceParts(item.Get("output"), bridge.TextPart("input_text", bridge.MediaDropped), "input_image", "input_file")
	}),
	Repairs: []bridge.Repair{
		{Complaint: regexp.MustCompile(`(?i)reasoning|encrypted|\brs_`), Edit: dropReasoning},
		{Complaint: regexp.MustCompile(`without its required`), Edit: dropHostedCalls},
	},
}

// dropReasoning is for reasoning that OpenAI no longer has, or cannot decrypt.
// The items that followed it lose their ids, by which they are tied to it.
func dropReasoning(history []*jsontree.Node) []*jsontree.Node {
	for _, item := range history {
		if ofType("message", "function_call", "custom_tool_call", "shell_call", "apply_patch_call")(item) {
			item.Delete("id")
		}
	}
	return slices.DeleteFunc(history, ofType("reasoning"))
}

// dropHostedCalls is for the calls to OpenAI's own tools whose reasoning is gone.
// They cannot do without their ids. What the model made of them stays in its messages.
func dropHostedCalls(history []*jsontree.Node) []*jsontree.Node {
	return slices.DeleteFunc(history, ofType("web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call"))
}

func ofType(types ...string) func(item *jsontree.Node) bool {
	return func(item *jsontree.Node) bool { return slices.Contains(types, item.Get("type").Str()) }
}
