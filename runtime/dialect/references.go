package dialect

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/graph"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// definitions are the $defs of one schema.
type definitions struct{ *jsontree.Node }

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func definitionName(ref string) string {
	name, _ := url.PathUnescape(strings.TrimPrefix(ref, "#/$defs/"))
	return pointerEscapes.Replace(name)
}

// cycles gives the same number to definitions whose values can hold one another,
// and none to those on no cycle. Without viaProperties, only lists, maps and unions count.
func (d definitions) cycles(viaProperties bool) map[string]int {
	next := func(name string) []string { return mentions(nil, d.Get(name), viaProperties) }
	numbers := map[string]int{}
	for i, group := range graph.Components(d.Keys(), next) {
		if len(group) == 1 && !slices.Contains(next(group[0]), group[0]) {
			continue
		}
		for _, name := range group {
			numbers[name] = i + 1
		}
	}
	return numbers
}

// mentions adds to names the definitions that a schema refers to.
func mentions(names []string, schema *jsontree.Node, viaProperties bool) []string {
	if schema == nil {
		return names
	}
	if schema.Has("$ref") {
		names = append(names, definitionName(schema.Get("$ref").Str()))
	}
	inner := slices.Concat(branches(schema), schema.Get("prefixItems").Items(), []*jsontree.Node{schema.Get("items"), schema.Get("additionalProperties")})
	if viaProperties {
		for _, property := range schema.Get("properties").Members() {
			inner = append(inner, property)
		}
	}
	for _, s := range inner {
		names = mentions(names, s, viaProperties)
	}
	return names
}

// alternatives resolves references and unions, and returns each schema that
// this leaves once.
func (d definitions) alternatives(schemas ...*jsontree.Node) []*jsontree.Node {
	var leaves []*jsontree.Node
	seen := map[*jsontree.Node]bool{nil: true}
	for len(schemas) > 0 {
		s := schemas[0]
		schemas = schemas[1:]
		switch {
		case seen[s]:
		case s.Has("$ref"):
			schemas = append(schemas, d.Get(definitionName(s.Get("$ref").Str())))
		case branches(s) != nil:
			schemas = append(schemas, branches(s)...)
		default:
			leaves = append(leaves, s)
		}
		seen[s] = true
	}
	return leaves
}

func (d definitions) admitsNull(schema *jsontree.Node) bool {
	return slices.ContainsFunc(d.alternatives(schema), func(s *jsontree.Node) bool {
		return admitsAnything(s) || s.Get("type").Str() == "null"
	})
}

func branches(schema *jsontree.Node) []*jsontree.Node {
	return cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items()
}
