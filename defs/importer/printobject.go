package importer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (p *printer) object(t *model.Type) {
	sizes := p.limits(t)
	if len(t.Fields) == 0 {
		p.put("{")
		p.rest(t)
		p.put("}")
		for _, call := range sizes {
			p.put(" & ", call)
		}
		return
	}

	handles := handlesIn(t)
	comparisons := map[string]string{}
	for _, c := range t.Comparisons {
		comparisons[c.Field] += " & " + c.Op + handles[c.Other]
	}
	p.put("{\n")
	for _, f := range t.Fields {
		p.field(f, handles[f.Name], comparisons[f.Name])
	}
	if t.Rest != nil {
		p.rest(t)
		p.put("\n")
	}
	for _, call := range sizes {
		p.put(call, "\n")
	}
	for _, c := range t.Conditionals {
		p.conditional(c, handles[c.When.Field])
	}
	for _, c := range t.Choices {
		p.choice(c)
	}
	p.put("}")
}

// handlesIn returns the identifier for each field that a rule refers to: its
// name, or an alias where that is in quotes.
func handlesIn(t *model.Type) map[string]string {
	handles, aliases := map[string]string{}, names{}
	add := func(name string) {
		if label(name) == name {
			handles[name] = name
		} else if handles[name] == "" {
			handles[name] = aliases.claim(casing.Pascal(name)) + "_"
		}
	}
	for _, c := range t.Comparisons {
		add(c.Other)
	}
	for _, c := range t.Conditionals {
		add(c.When.Field)
	}
	return handles
}

func (p *printer) field(f *model.Field, handle, comparisons string) {
	p.heading(f, f.Doc)
	if handle != "" && handle != label(f.Name) {
		p.put(handle, "=")
	}
	p.put(label(f.Name))
	if f.Required {
		p.put("!")
	} else if f.Optional() {
		p.put("?")
	}
	p.put(": ")
	p.alternatives(f.Type, f.Default, comparisons)
	p.formatAttribute(f.Type)
	if f.Type.PII {
		p.put(" @pii()")
	}
	for _, example := range f.Examples {
		p.attribute("example", constantText(example))
	}
	p.deprecation(f.Deprecated)
	p.attribute("go", f.GoName)
	p.put("\n")
}

// rest writes what an object admits beside its fields.
func (p *printer) rest(t *model.Type) {
	if t.Rest == nil {
		return
	}
	free := t.Rest.Kind == model.Any
	if free && t.Keys == nil {
		p.put("...")
		return
	}

	// A pattern applies to named fields too, so it must leave them out.
	keys := t.Keys
	if keys == nil {
		keys = &model.Type{Kind: model.String}
	}
	var others []string
	if !free && len(t.Fields) > 0 {
		checker := check.New(keys)
		for _, f := range t.Fields {
			if keys.Resolve().Format != "" || checker.Check(stringValue(f.Name)) == nil {
				others = append(others, "!="+quote(f.Name))
			}
		}
	}
	p.put("[")
	if others == nil || t.Keys != nil {
		p.typ(keys)
		others = slices.Insert(others, 0, "")
	}
	p.put(strings.Join(others, " & "), "]: ")
	if slices.ContainsFunc(t.Rest.Branches, func(b *model.Type) bool { return b.Doc != "" }) {
		p.grouped(t.Rest)
	} else {
		p.typ(t.Rest)
	}
}

func (p *printer) conditional(c model.Conditional, handle string) {
	is, isNot, joint := " == ", " != ", " || "
	if c.When.Negated {
		is, isNot, joint = isNot, is, " && "
	}
	tests := lists.Map(c.When.Values, func(v model.Value) string { return handle + is + constantText(v) })
	if tests == nil {
		tests = []string{handle + isNot + "_|_"}
	}
	p.put("if ", strings.Join(tests, joint), " {\n")
	for _, name := range c.Require {
		p.put(label(name), "!: _\n")
	}
	for _, name := range c.Forbid {
		p.put(label(name), "?: _|_\n")
	}
	p.put("}\n")
}

func (p *printer) choice(c model.Choice) {
	count := ">=" + strconv.Itoa(c.Count.Min)
	if most := c.Count.Max; most != nil && *most == c.Count.Min {
		count = strconv.Itoa(*most)
	} else if most != nil {
		count = "<=" + strconv.Itoa(*most)
	}
	requiring := func(group []string) string {
		return structOf(group, func(name string) string { return label(name) + "!: _" })
	}
	p.put("matchN(", count, ", ", listOf(c.Groups, requiring), ")\n")
}
