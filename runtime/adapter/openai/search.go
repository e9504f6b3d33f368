package openai

import (
	"regexp"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
)

var fromGPT54 = regexp.MustCompile(`^gpt-(5\.([4-9]|\d\d)|[6-9]|\d\d)`)

// loadsAlongTheWay reports whether a request can take tools as an item of its
// input, which keeps the cache of all before it. In a conversation that OpenAI
// stores, the agent cannot see which are loaded.
func loadsAlongTheWay(request *responses.ResponseNewParams) bool {
	return fromGPT54.MatchString(request.Model) && !strings.Contains(request.Model, "nano") && param.IsOmitted(request.Conversation)
}

// offerTools adds the tools that are in view and those that have been found.
func (c *conversation) offerTools(request *responses.ResponseNewParams, found []string) {
	catalog := c.tools.catalog
	listed := catalog.WithFound(found)
	var loaded []responses.ToolUnionParam
	if loadsAlongTheWay(request) {
		listed, loaded = catalog.InView, bridge.Without(toolParams(catalog.Found(found)), request.Tools)
	}
	request.Tools = bridge.MergeTools(toolParams(listed), request.Tools)
	if len(found) > 0 {
		request.Input.OfInputItemList, _ = protocol.Apply(load(bridge.Tree(loaded), found), request.Input.OfInputItemList)
	}
}

// load returns the edit that makes an input hold just the given tools of those
// that were ever found. They stay where they are, unless their definitions have
// changed. Any other tool in the input is the user's.
func load(tools *jsontree.Node, found []string) bridge.Edit {
	missing := map[string]bool{}
	for _, tool := range tools.Items() {
		missing[tool.String()] = true
	}
	isLoad := ofType("additional_tools")
	last := jsontree.MustParse(`{"type":"additional_tools","role":"developer"}`).Set("tools", tools)
	return func(history []*jsontree.Node) []*jsontree.Node {
		history = append(history, last)
		for _, item := range history {
			if !isLoad(item) {
				continue
			}
			current := jsontree.NewArray()
			for _, tool := range item.Get("tools").Items() {
				if missing[tool.String()] || !slices.Contains(found, tool.Get("name").Str()) {
					delete(missing, tool.String())
					current.Append(tool)
				}
			}
			item.Set("tools", current)
		}
		return slices.DeleteFunc(history, func(item *jsontree.Node) bool { return isLoad(item) && item.Get("tools").Len() == 0 })
	}
}
