package openai

import (
	"cmp"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

const (
	notRun     = `"This call was not run."`
	blankImage = `"data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="`
)

// declines has each type of item that waits for the host, with the answer that
// declines it. The API refuses a history in which one has no answer.
var declines = map[string]struct{ idMember, answer string }{
	"mcp_approval_request": {"approval_request_id", `{"type":"mcp_approval_response","approve":false}`},
	"custom_tool_call":     {"call_id", `{"type":"custom_tool_call_output","output":` + notRun + `}`},
	"apply_patch_call":     {"call_id", `{"type":"apply_patch_call_output","status":"failed","output":` + notRun + `}`},
	"local_shell_call":     {"id", `{"type":"local_shell_call_output","output":` + notRun + `}`},
	"shell_call":           {"call_id", `{"type":"shell_call_output","output":[{"stdout":"","stderr":` + notRun + `,"outcome":{"type":"exit","exit_code":1}}]}`},
	"computer_call":        {"call_id", `{"type":"computer_call_output","status":"incomplete","output":{"type":"computer_screenshot","image_url":` + blankImage + `}}`},
	"tool_search_call":     {"call_id", `{"type":"tool_search_output","execution":"client","tools":[]}`},
}

// pendingItems leaves out the calls that OpenAI has run itself, whose output is
// in the same response.
func pendingItems(output []responses.ResponseOutputItemUnion) (pending []loop.PendingItem) {
	answered := map[string]bool{}
	for _, item := range output {
		if strings.HasSuffix(item.Type, "_output") {
			answered[item.CallID] = true
		}
	}
	for _, item := range output {
		if _, waits := declines[item.Type]; waits && (item.CallID == "" || !answered[item.CallID]) && item.Execution != "server" {
			pending = append(pending, loop.PendingItem{Type: item.Type, ID: cmp.Or(item.CallID, item.ID), JSON: jsontree.ParseLenient(item.RawJSON()).Compact()})
		}
	}
	return pending
}

// declineUnanswered returns the input with an answer for each pending item that
// the host has not answered.
func declineUnanswered(input []inputItem, pending []loop.PendingItem) []inputItem {
	if len(pending) == 0 {
		return input
	}
	items := bridge.Tree(input).Items()
	input = slices.Clone(input)
	for _, p := range pending {
		decline, known := declines[p.Type]
		if !known {
			continue
		}
		answer := jsontree.MustParse(decline.answer).Set(decline.idMember, jsontree.NewString(p.ID))
		answered := slices.ContainsFunc(items, func(item *jsontree.Node) bool {
			return item.Get("type").Str() == answer.Get("type").Str() && cmp.Or(item.Get("call_id"), item.Get(decline.idMember)).Str() == p.ID
		})
		if !answered {
			input = append(input, verbatim[inputItem](answer.Compact()))
		}
	}
	return input
}
