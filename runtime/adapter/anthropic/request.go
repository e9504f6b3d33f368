package anthropic

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// request returns the params of one turn. It changes nothing that they share
// with the agent's.
func (c *conversation) request(asked loop.Request) sdk.MessageNewParams {
	request := *c.params
	request.Tools = bridge.MergeTools(c.offered(asked.Found), request.Tools)
	if choice := request.ToolChoice; !asked.First && (choice.OfAny != nil || choice.OfTool != nil) {
		auto := &sdk.ToolChoiceAutoParam{}
		if single := choice.GetDisableParallelToolUse(); single != nil {
			auto.DisableParallelToolUse = sdk.Bool(*single)
		}
		request.ToolChoice = sdk.ToolChoiceUnionParam{OfAuto: auto}
	}
	if asked.Session != "" {
		request.Container = withContainerID(request.Container, asked.Session)
	}
	if !c.uncached && !mentionsCaching(c.params) {
		askForCaching(&request)
	}
	return request
}

// withContainerID names the container of the turns so far, unless the user has named one.
func withContainerID(container sdk.MessageCreateParamsContainerUnion, id string) sdk.MessageCreateParamsContainerUnion {
	switch settings := container.OfContainers; {
	case settings == nil && !container.OfString.Valid():
		container.OfString = sdk.String(id)
	case settings != nil && !settings.ID.Valid():
		container.OfContainers = new(*settings)
		container.OfContainers.ID = sdk.String(id)
	}
	return container
}

// mentionsCaching reports whether the user has taken charge of the cache, whose
// four breakpoints cannot be shared blindly.
func mentionsCaching(params *sdk.MessageNewParams) bool {
	text, _ := json.Marshal(params) // the SDK reports that when it sends them
	return bytes.Contains(text, []byte(`"cache_control":`)) && hasBreakpoint(jsontree.ParseLenient(text))
}

// hasBreakpoint looks where the API does, since a tool's argument may have the same name.
func hasBreakpoint(part *jsontree.Node) bool {
	return part.Has("cache_control") || slices.ContainsFunc([]string{"tools", "system", "messages", "content"}, func(list string) bool {
		return slices.ContainsFunc(part.Get(list).Items(), hasBreakpoint)
	})
}

// askForCaching sets three breakpoints: after the tools and after the system
// prompt, which conversations share, and at the end of the history.
func askForCaching(request *sdk.MessageNewParams) {
	breakpoint := sdk.NewCacheControlEphemeralParam()
	for i, tool := range slices.Backward(request.Tools) {
		if tool.OfTool != nil && !tool.OfTool.DeferLoading.Value {
			request.Tools[i].OfTool = new(*tool.OfTool)
			request.Tools[i].OfTool.CacheControl = breakpoint
			break
		}
	}
	if last := len(request.System) - 1; last >= 0 {
		request.System = slices.Clone(request.System)
		request.System[last].CacheControl = breakpoint
	}
	// Bedrock's older models refuse the breakpoint that follows the history.
	onBedrock := strings.Contains(request.Model, "anthropic.") || strings.HasPrefix(request.Model, "arn:")
	if !onBedrock {
		request.CacheControl = breakpoint
	}
}
