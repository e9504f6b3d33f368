package dialect

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// references answers questions about the definitions of one schema.
type references struct {
	defs    *jsontree.Node
	reached map[search]map[string]bool
}

type search struct {
	from          string
	viaProperties bool
}

func newReferences(root *jsontree.Node) *references {
	return &references{defs: root.Get("$defs"), reached: map[search]map[string]bool{}}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func definitionName(ref string) string {
	name, _ := url.PathUnescape(strings.TrimPrefix(ref, "#/$defs/"))
	return pointerEscapes.Replace(name)
}

// leadsTo reports whether a value of one definition can hold one of another.
func (r *references) leadsTo(from, to string) bool { return r.reach(search{from, true})[to] }

// nestsDirectly is leadsTo through lists, maps and unions alone.
func (r *references) nestsDirectly(from, to string) bool { return r.reach(search{from, false})[to] }

func (r *references) reach(s search) map[string]bool {
	if found, ok := r.reached[s]; ok {
		return found
	}
	found := map[string]bool{}
	var visit func(*jsontree.Node)
	visit = func(schema *jsontree.Node) {
		if schema == nil {
			return
		}
		if name := definitionName(schema.Get("$ref").Str()); name != "" && !found[name] {
			found[name] = true
			visit(r.defs.Get(name))
		}
		for _, inner := range slices.Concat(branches(schema), schema.Get("prefixItems").Items()) {
			visit(inner)
		}
		visit(schema.Get("items"))
		visit(schema.Get("additionalProperties"))
		if s.viaProperties {
			for _, property := range schema.Get("properties").Members() {
				visit(property)
			}
		}
	}
	visit(r.defs.Get(s.from))
	r.reached[s] = found
	return found
}

// alternatives resolves references and unions, and returns each schema that
// this leaves once.
func (r *references) alternatives(schemas ...*jsontree.Node) []*jsontree.Node {
	var leaves []*jsontree.Node
	seen := map[*jsontree.Node]bool{nil: true}
	for len(schemas) > 0 {
		s := schemas[0]
		schemas = schemas[1:]
		switch {
		case seen[s]:
		case s.Has("$ref"):
			schemas = append(schemas, r.defs.Get(definitionName(s.Get("$ref").Str())))
		case branches(s) != nil:
			schemas = append(schemas, branches(s)...)
		default:
			leaves = append(leaves, s)
		}
		seen[s] = true
	}
	return leaves
}

func (r *references) admitsNull(schema *jsontree.Node) bool {
	return slices.ContainsFunc(r.alternatives(schema), func(s *jsontree.Node) bool {
		return admitsAnything(s) || s.Get("type").Str() == "null"
	})
}

func branches(schema *jsontree.Node) []*jsontree.Node {
	return cmp.Or(schema.Get("anyOf"), schema.Get("oneOf")).Items()
}
