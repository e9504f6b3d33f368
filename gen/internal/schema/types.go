package schema

import (
	"cmp"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
)

// A builder writes the keywords of one schema document.
type builder struct {
	shared  map[*model.Definition]bool // those under $defs; the others are inlined
	defs    *jsontree.Node
	pending []*model.Definition // referred to, but not yet written
	notes   toolmeta.Notes      // gets what no keyword can say, unless it is nil
	shallow bool                // shared definitions are not written, and admit any value
	outline *outline            // set if only what prose reads is wanted

	compares bool // some struct has a comparison, which no keyword can say
}

func newBuilder(root *model.Type, notes toolmeta.Notes) *builder {
	return &builder{shared: sharedDefinitions(root), notes: notes, compares: model.Reaches(root, hasComparison)}
}

func hasComparison(t *model.Type) bool { return t.Comparisons != nil }

// document returns a whole schema: t with its definitions.
func (b *builder) document(t *model.Type) *jsontree.Node {
	root := b.described(t, "")
	b.writeDefinitions(math.MaxInt)
	return root.Set("$defs", b.defs)
}

// writeDefinitions reports whether all that are referred to fit in so many bytes.
func (b *builder) writeDefinitions(room int) bool {
	for len(b.pending) > 0 && room >= 0 {
		def := b.pending[0]
		b.pending = b.pending[1:]
		s := b.schema(def.Type, def.Doc).Set("description", jsontree.NewText(b.description(def.Doc, def.Type)))
		b.defs.Set(def.Name, s)
		room -= len(s.Compact())
	}
	return room >= 0
}

// described returns t's schema with t's comment, unless that would only repeat
// the comment above it.
func (b *builder) described(t *model.Type, above string) *jsontree.Node {
	doc := b.doc(t)
	s := b.schema(t, cmp.Or(doc, above))
	if doc == above {
		doc = ""
	}
	return s.Set("description", jsontree.NewText(b.description(doc, t)))
}

func (b *builder) allDescribed(types []*model.Type, above string) []*jsontree.Node {
	return lists.Map(types, func(t *model.Type) *jsontree.Node { return b.described(t, above) })
}

// description returns doc with the meanings of t's constants, less what stands
// under $defs.
func (b *builder) description(doc string, t *model.Type) string {
	for t.Kind == model.Ref && !b.shared[t.Def] {
		t = t.Def.Type
	}
	if t.Kind != model.Ref || b.shallow {
		return withMeanings(doc, t)
	}
	if doc == t.Def.Doc {
		return ""
	}
	return doc
}

// withMeanings adds a line to doc for each constant of t that has a comment.
func withMeanings(doc string, t *model.Type) string {
	enum := t.Resolve()
	if len(enum.Enum) == 1 {
		return lines(doc, enum.EnumDocs[enum.Enum[0]])
	}
	described := lists.Keep(enum.Enum, func(v model.Value) bool { return enum.EnumDocs[v] != "" })
	return lines(doc, strings.Join(lists.Map(described, func(v model.Value) string { return string(v) + ": " + enum.EnumDocs[v] }), "\n"))
}

func (b *builder) doc(t *model.Type) string {
	if t.Doc != "" || t.Def == nil || b.shared[t.Def] {
		return t.Doc
	}
	return cmp.Or(t.Def.Doc, b.doc(t.Def.Type))
}

func (b *builder) schema(t *model.Type, above string) *jsontree.Node {
	var s *jsontree.Node
	switch t.Kind {
	case model.Any:
		return jsontree.NewObject()
	case model.Null:
		return typed("null")
	case model.Ref:
		s = b.reference(t.Def, above)
	case model.Union:
		s = b.union(t, above)
	case model.Object:
		s = b.object(t, above)
	case model.List, model.Tuple:
		s = b.array(t, above)
	default:
		s = scalar(t)
	}
	if t.Nullable && s.Len() > 0 {
		return anyOf(s, typed("null"))
	}
	return s
}

func typed(name string) *jsontree.Node {
	return jsontree.NewObject().Set("type", jsontree.NewString(name))
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func (b *builder) reference(def *model.Definition, above string) *jsontree.Node {
	if b.outline != nil {
		return b.outline.reference(b, def)
	}
	if !b.shared[def] {
		return b.schema(def.Type, above)
	}
	if b.shallow {
		return jsontree.NewObject()
	}
	if b.defs == nil {
		b.defs = jsontree.NewObject()
	}
	if !b.defs.Has(def.Name) {
		b.defs.Set(def.Name, jsontree.NewNull())
		b.pending = append(b.pending, def)
	}
	return jsontree.NewObject().Set("$ref", jsontree.NewString("#/$defs/"+url.PathEscape(pointerEscapes.Replace(def.Name))))
}

func (b *builder) union(t *model.Type, above string) *jsontree.Node {
	branches := b.allDescribed(t.Branches, above)
	if b.shallow && slices.ContainsFunc(t.Branches, func(branch *model.Type) bool { return branch.Kind == model.Ref && b.shared[branch.Def] }) {
		return jsontree.NewObject()
	}
	if t.Exclusive && !b.widens(t) { // wider branches may overlap
		return jsontree.NewObject().Set("oneOf", jsontree.NewArray(branches...))
	}
	return anyOf(branches...)
}

// widens reports whether t's schema may admit more than t does.
func (b *builder) widens(t *model.Type) bool {
	return b.shallow || b.compares && model.Reaches(t, hasComparison)
}

// anyOf returns one flat union, with null last. The comment of an inner union
// goes to those of its branches that have none.
func anyOf(branches ...*jsontree.Node) *jsontree.Node {
	flat := jsontree.NewArray()
	var null *jsontree.Node
	for _, branch := range branches {
		inner := branch.Get("anyOf").Items()
		if inner == nil {
			inner = []*jsontree.Node{branch}
		}
		for _, s := range inner {
			if s.Get("type").Str() == "null" {
				null = typed("null")
			} else {
				flat.Append(s.Set("description", cmp.Or(s.Get("description"), branch.Get("description"))))
			}
		}
	}
	if flat.Len() == 0 {
		return null
	}
	if null != nil {
		flat.Append(null)
	}
	return jsontree.NewObject().Set("anyOf", flat)
}

func (b *builder) array(t *model.Type, above string) *jsontree.Node {
	s, limited := typed("array"), *t
	if len(t.Elems) > 0 {
		s.Set("prefixItems", jsontree.NewArray(b.allDescribed(t.Elems, above)...))
		limited.Size.Min = max(t.Size.Min, len(t.Elems))
	}
	if t.Items != nil {
		s.Set("items", b.described(t.Items, above))
	} else {
		// maxItems closes the tuple: some consumers refuse an array without items.
		s.Set("items", jsontree.NewObject())
		limited.Size.Max = new(len(t.Elems))
	}
	setLimits(s, &limited)
	return s
}

func scalar(t *model.Type) *jsontree.Node {
	s := typed(string(t.Kind)).Set("format", jsontree.NewText(t.Format))
	if len(t.Enum) > 0 {
		return s.Set("enum", values(t.Enum))
	}
	setLimits(s, t)
	if len(t.Excluded) > 0 {
		require(s, "not", jsontree.NewObject().Set("enum", values(t.Excluded)))
	}
	return s
}

func setLimits(s *jsontree.Node, t *model.Type) {
	for _, limit := range model.Limits(t) {
		switch limit.CUE {
		case "=~":
			require(s, "pattern", published(limit.Value))
		case "!~":
			require(s, "not", jsontree.NewObject().Set("pattern", published(limit.Value)))
		case "strings.HasPrefix":
			require(s, "pattern", published("^"+regexp.QuoteMeta(limit.Value)))
		case "strings.HasSuffix":
			require(s, "pattern", published(regexp.QuoteMeta(limit.Value)+"$"))
		case "strings.Contains":
			require(s, "pattern", published(regexp.QuoteMeta(limit.Value)))
		default:
			require(s, limit.Keyword, jsontree.MustParse(limit.Value))
		}
	}
}

func published(pattern string) *jsontree.Node {
	portable, _ := Pattern(pattern)
	return jsontree.NewString(portable)
}

// require sets a keyword, under allOf if the schema has it already.
func require(s *jsontree.Node, keyword string, v *jsontree.Node) {
	if s.Has(keyword) {
		addRule(s, jsontree.NewObject().Set(keyword, v))
	} else {
		s.Set(keyword, v)
	}
}

func addRule(s, rule *jsontree.Node) {
	s.Set("allOf", cmp.Or(s.Get("allOf"), jsontree.NewArray()).Append(rule))
}

func value(v model.Value) *jsontree.Node {
	if v == "" {
		return nil
	}
	return jsontree.MustParse(string(v))
}

func values(vs []model.Value) *jsontree.Node {
	if len(vs) == 0 {
		return nil
	}
	return jsontree.NewArray(lists.Map(vs, value)...)
}
