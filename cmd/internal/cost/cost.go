// Package cost estimates the tokens that tools add to every request.
package cost

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

// bytesPerToken stands in for a tokenizer, which differs from model to model.
const bytesPerToken = 4

// A Share is the tokens of a tool, or of a part of one.
type Share struct {
	Name   string
	Tokens int
	Parts  []Share // largest first
}

// Sum adds up shares.
func Sum(shares []Share) int {
	total := 0
	for _, s := range shares {
		total += s.Tokens
	}
	return total
}

// Tools returns the share of each tool in what every target sends: the name, the
// description and the input schema. The largest is first.
func Tools(set *model.Toolset) []Share {
	return sorted(lists.Map(set.Tools, func(tool *model.Tool) Share {
		sent := *tool
		sent.Output = nil // which can be most of the work
		object := jsontree.MustParse(string(gen.ToolJSON(&sent)))
		bytes := len(tool.Name) + len(object.Get("description").Str()) + len(object.Get("inputSchema").Compact())
		return Share{Name: tool.Name, Tokens: bytes / bytesPerToken}
	}))
}

// List returns the share of each tool as the list's target gets it, largest first.
func List(list dialect.List) []Share {
	shares := make([]Share, len(list.Tools))
	for i, tool := range list.Tools {
		whole := jsontree.MustParse(string(list.ToolJSON(i)))
		shares[i] = Share{tool.Name, tokens(whole), parts(tool, whole)}
	}
	return sorted(shares)
}

// sorted puts the largest share first.
func sorted(shares []Share) []Share {
	slices.SortStableFunc(shares, func(a, b Share) int { return cmp.Compare(b.Tokens, a.Tokens) })
	return shares
}

func parts(tool dialect.Tool, whole *jsontree.Node) []Share {
	input := jsontree.MustParse(string(tool.Parameters))
	all := []Share{
		{Name: "the description", Tokens: len(tool.Description) / bytesPerToken},
		{Name: "the examples", Tokens: tokens(whole.Get("input_examples")) + tokens(input.Get("examples"))},
		{Name: "the output", Tokens: tokens(whole.Get("outputSchema"))},
	}
	for name, property := range input.Get("properties").Members() {
		all = append(all, Share{Name: wording.Name(name), Tokens: len(name)/bytesPerToken + tokens(property)})
	}
	for name, def := range input.Get("$defs").Members() {
		all = append(all, Share{Name: "#" + wording.Name(name), Tokens: tokens(def)})
	}
	return sorted(slices.DeleteFunc(all, func(s Share) bool { return s.Tokens == 0 }))
}

func tokens(n *jsontree.Node) int {
	if n == nil {
		return 0
	}
	return len(n.Compact()) / bytesPerToken
}
