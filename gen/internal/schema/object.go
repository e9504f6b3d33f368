package schema

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
)

func (b *builder) object(t *model.Type, above string) *jsontree.Node {
	properties := jsontree.NewObject()
	s := typed("object").Set("properties", properties)

	// Required ones go first: a model in strict mode cannot go back for an
	// optional property once it has written a later one.
	var required []string
	for _, f := range t.Fields {
		if f.Required {
			properties.Set(f.Name, b.property(f))
			required = append(required, f.Name)
		}
	}
	for _, f := range t.Fields {
		if !f.Required {
			properties.Set(f.Name, b.property(f))
		}
	}
	if len(required) > 0 {
		s.Set("required", jsontree.NewStrings(required...))
	}
	for _, c := range t.Comparisons {
		b.note(properties.Get(c.Field), func(n *toolmeta.Note) {
			n.Comparisons = append(n.Comparisons, toolmeta.Comparison{Operator: c.Op, Other: c.Other})
		})
	}

	if t.IsMap() {
		s.Delete("properties")
	}
	if t.Rest == nil {
		s.Set("additionalProperties", jsontree.NewBool(false))
	} else if rest := b.described(t.Rest, above); rest.Len() > 0 {
		s.Set("additionalProperties", rest)
	}
	if t.Keys != nil {
		// A dialect passes this keyword on whole or puts it in words, so it holds no reference.
		names := (&builder{outline: b.outline}).schema(t.Keys, above)
		if properties.Len() > 0 {
			named := jsontree.NewObject().Set("enum", jsontree.NewStrings(properties.Keys()...))
			names = jsontree.NewObject().Set("anyOf", jsontree.NewArray(named, names))
		}
		s.Set("propertyNames", names)
	}
	setLimits(s, t)

	for _, c := range t.Conditionals {
		addRule(s, conditional(t, c))
	}
	for _, c := range t.Choices {
		if rule := choice(c); rule.Len() > 0 {
			addRule(s, rule)
		}
	}
	return s
}

func (b *builder) property(f *model.Field) *jsontree.Node {
	if b.outline != nil {
		if f.Type.AdmitsNull() {
			return jsontree.NewObject()
		}
		return jsontree.NewObject().Set("enum", values(f.Type.Resolve().Enum))
	}
	return b.field(f)
}

func (b *builder) field(f *model.Field) *jsontree.Node {
	doc := cmp.Or(f.Doc, b.doc(f.Type))
	s := b.schema(f.Type, doc).Set("default", value(f.Default)).Set("examples", values(f.Examples))
	if f.Deprecated != "" {
		s.Set("deprecated", jsontree.NewBool(true))
		b.note(s, func(n *toolmeta.Note) { n.Deprecated = f.Deprecated })
	}
	return s.Set("description", jsontree.NewText(b.description(doc, f.Type)))
}

func (b *builder) note(s *jsontree.Node, edit func(*toolmeta.Note)) {
	if b.notes != nil {
		note := b.notes[s]
		edit(&note)
		b.notes[s] = note
	}
}

func conditional(t *model.Type, c model.Conditional) *jsontree.Node {
	test := requiring([]string{c.When.Field})
	if len(c.When.Values) > 0 {
		if slices.Contains(c.When.Values, t.Field(c.When.Field).Default) {
			test.Delete("required")
		}
		test.Set("properties", jsontree.NewObject().Set(c.When.Field, jsontree.NewObject().Set("enum", values(c.When.Values))))
	}
	outcome := jsontree.NewObject()
	if len(c.Require) > 0 {
		outcome = requiring(c.Require)
	}
	if len(c.Forbid) > 0 {
		outcome.Set("not", someOf(slices.Collect(slices.Chunk(c.Forbid, 1))))
	}
	if c.When.Negated {
		return jsontree.NewObject().Set("if", test).Set("else", outcome)
	}
	return jsontree.NewObject().Set("if", test).Set("then", outcome)
}

func choice(c model.Choice) *jsontree.Node {
	rule := jsontree.NewObject()
	if c.Count.Max != nil && *c.Count.Max == 1 {
		branches := someOf(c.Groups).Get("anyOf")
		if c.Count.Min == 0 {
			branches.Append(jsontree.NewObject().Set("not", someOf(c.Groups)))
		}
		return rule.Set("oneOf", branches)
	}
	if c.Count.Min > 0 {
		rule = someOf(combinations(c.Groups, c.Count.Min))
	}
	if c.Count.Max != nil && *c.Count.Max < len(c.Groups) {
		rule.Set("not", someOf(combinations(c.Groups, *c.Count.Max+1)))
	}
	return rule
}

// combinations returns the fields of every way to take n of the groups.
func combinations(groups [][]string, n int) [][]string {
	if n == 0 {
		return [][]string{nil}
	}
	var all [][]string
	for i := range len(groups) - n + 1 {
		for _, rest := range combinations(groups[i+1:], n-1) {
			all = append(all, lists.Distinct(slices.Concat(groups[i], rest)))
		}
	}
	return all
}

func requiring(names []string) *jsontree.Node {
	return jsontree.NewObject().Set("required", jsontree.NewStrings(names...))
}

// someOf requires all the fields of at least one group.
func someOf(groups [][]string) *jsontree.Node {
	return jsontree.NewObject().Set("anyOf", jsontree.NewArray(lists.Map(groups, requiring)...))
}
