package model

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// EditForms returns a copy of an input in which edit has changed each object
// that it may be. edit must replace a slice, and not write to it.
func EditForms(input *Type, edit func(form *Type)) *Type {
	t := *input
	for t.Kind == Ref {
		doc := cmp.Or(t.Doc, t.Def.Doc, t.Def.Type.Doc)
		t = *t.Def.Type
		t.Doc = doc
	}
	t.Branches = slices.Clone(t.Branches)
	for i, branch := range t.Branches {
		t.Branches[i] = EditForms(branch, edit)
	}
	if t.Kind == Object {
		edit(&t)
	}
	return &t
}

// HostFields returns the fields of an input that the host supplies, each name once.
func HostFields(input *Type) []*Field {
	var fields []*Field
	seen := map[string]bool{}
	for _, form := range Alternatives(input) {
		for _, f := range form.Fields {
			if f.Host && !seen[f.Name] {
				seen[f.Name] = true
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// WithoutHostFields returns an input as a language model knows it: without the
// host's fields, or the rules that would name one.
func WithoutHostFields(input *Type) *Type {
	if len(HostFields(input)) == 0 {
		return input
	}
	return EditForms(input, hideHostFields)
}

func hideHostFields(t *Type) {
	hidden := map[string]bool{}
	for _, f := range t.Fields {
		if !f.Host {
			continue
		}
		hidden[f.Name] = true
		t.Size.Min = max(0, t.Size.Min-1)
		if f.Required && t.Size.Max != nil {
			t.Size.Max = new(*t.Size.Max - 1)
		}
	}
	isHidden := func(name string) bool { return hidden[name] }
	t.Fields = lists.Drop(t.Fields, func(f *Field) bool { return f.Host })
	t.Comparisons = lists.Drop(t.Comparisons, func(c Comparison) bool { return hidden[c.Field] || hidden[c.Other] })
	t.Choices = lists.Drop(t.Choices, func(c Choice) bool { return slices.ContainsFunc(slices.Concat(c.Groups...), isHidden) })
	conditionals := t.Conditionals
	t.Conditionals = nil
	for _, c := range conditionals {
		c.Require, c.Forbid = lists.Drop(c.Require, isHidden), lists.Drop(c.Forbid, isHidden)
		if !hidden[c.When.Field] && len(c.Require)+len(c.Forbid) > 0 {
			t.Conditionals = append(t.Conditionals, c)
		}
	}
}
