package anthropic

import (
	"regexp"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"github.com/toolgen-dev/toolgen/runtime/loop"
)

var beforeDeferredLoading = regexp.MustCompile(`claude-(3|(opus|sonnet)-4(-[01]\b|[-@]20|$))`)

// defersLoading reports whether the model takes tools that stay out of its sight
// until a result refers to them: Claude does from 4.5 on. The list then never
// changes, which keeps the cache and the model's thinking valid.
func (c *conversation) defersLoading() bool {
	return strings.Contains(c.params.Model, "claude-") && !beforeDeferredLoading.MatchString(c.params.Model)
}

// offered returns the adapter's part of a request's tools.
func (c *conversation) offered(found []string) []sdk.ToolUnionParam {
	catalog := c.tools.catalog
	if !c.defersLoading() {
		return toolParams(catalog.WithFound(found))
	}
	hidden := toolParams(catalog.Hidden)
	for _, tool := range hidden {
		tool.OfTool.DeferLoading = sdk.Bool(true)
	}
	return append(toolParams(catalog.InView), hidden...)
}

// results turns the result of each search into references, where the model
// takes those. The API takes nothing else beside them.
func (c *conversation) results(replies loop.Replies) []sdk.MessageParam {
	messages := results(replies)
	for i, reply := range replies {
		var references []sdk.ToolResultBlockParamContentUnion
		for _, name := range c.tools.catalog.Finds(reply) {
			references = append(references, sdk.ToolResultBlockParamContentUnion{OfToolReference: &sdk.ToolReferenceBlockParam{ToolName: name}})
		}
		if references != nil && c.defersLoading() {
			messages[0].OfUser.Content[i].OfToolResult.Content = references
		}
	}
	return messages
}
