package importer

import "github.com/toolgen-dev/toolgen/internal/jsontree"

var (
	// listKeys lead from a reply, a request or an entry to what holds tools.
	listKeys = []string{
		"result", "tools", "functions", "toolConfig", "tool_config", "config",
		"functionDeclarations", "function_declarations", "function", "toolSpec", "tool_spec",
	}
	inputKeys  = []string{"inputSchema", "input_schema", "parametersJsonSchema", "parameters_json_schema", "parameters"}
	outputKeys = []string{"outputSchema", "output_schema", "responseJsonSchema", "response_json_schema", "response"}
	// sideKeys hold objects or arrays that say nothing about arguments.
	sideKeys = []string{"annotations", "_meta", "icons", "execution", "cache_control", "allowed_callers", "input_examples"}
)

// findTools returns the objects that declare one tool each, in any consumer's
// wrapping. inList says that p stands where only a tool should.
func findTools(p *place, inList bool, r *reporter) []*place {
	var tools []*place
	if p.Kind() == jsontree.Array {
		for _, entry := range p.children() {
			tools = append(tools, findTools(entry, true, r)...)
		}
		return tools
	}
	if p.first(inputKeys...).given() {
		return []*place{p}
	}
	if cursor := p.child("nextCursor"); cursor.Str() != "" && isLastPage(p) {
		r.lose(cursor, "this is one page of a longer list; save all pages in one JSON array to import the rest")
	}

	wraps := false
	for _, key := range listKeys {
		if inner := p.child(key); inner.Kind() == jsontree.Array || inner.Kind() == jsontree.Object {
			wraps = true
			tools = append(tools, findTools(inner, key == "function" || key == "toolSpec", r)...)
		}
	}
	if !wraps && isBareTool(p, inList, r) {
		return []*place{p}
	}
	return tools
}

// isBareTool reports whether p declares a tool that has no schema. If p is some
// other entry of a list, it says why that is skipped.
func isBareTool(p *place, inList bool, r *reporter) bool {
	switch kind := p.Get("type").Str(); {
	case p.Has("cachePoint"):
	case kind != "" && kind != "function" && kind != "custom", p.Has("format"):
		r.warn(p, "skipped: a tool of type %q takes no JSON arguments that you declare", brief(kind))
	case p.Has("name") && (inList || p.Has("description")):
		return true
	case inList && isBuiltIn(p):
		r.warn(p, "skipped: it declares no function")
	case inList:
		r.lose(p, "skipped: a tool is an object with a name")
	}
	return false
}

// isLastPage reports whether no other page follows p in an array of pages.
func isLastPage(p *place) bool {
	for ; p.parent != nil; p = p.parent {
		if pages := p.parent.Items(); pages != nil {
			return pages[len(pages)-1] == p.Node
		}
	}
	return true
}

// isBuiltIn recognises a provider's own tool, such as {"googleSearch": {}}.
func isBuiltIn(p *place) bool {
	return p.Kind() == jsontree.Object && p.Len() == 1 && p.Get(p.Keys()[0]).Kind() == jsontree.Object
}
