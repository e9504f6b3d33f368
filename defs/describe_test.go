package defs_test

import (
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// describe writes a type on one line, so that a table can say what is wanted.
func describe(t *model.Type) string {
	var parts []string
	add := func(when bool, format string, args ...any) {
		if when {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	switch t.Kind {
	case model.Ref:
		add(true, "#%s", t.Def.Name)
	case model.List, model.Tuple:
		items := each(t.Elems, describe)
		if t.Items != nil {
			items = append(items, "..."+describe(t.Items))
		}
		add(true, "[%s]", strings.Join(items, ", "))
	case model.Object:
		add(true, "{%s}", strings.Join(describeMembers(t), ", "))
	case model.Union:
		add(true, "(%s)", strings.Join(each(t.Branches, describe), " | "))
	default:
		add(true, "%s", t.Kind)
		if t.Def != nil {
			add(true, "as #%s", t.Def.Name)
		}
	}
	add(t.Sized != "", "%s", t.Sized)
	add(t.Enum != nil, "in %v", t.Enum)
	add(t.EnumDocs != nil, "%v", t.EnumDocs)
	add(t.Excluded != nil, "not %v", t.Excluded)
	if t.Min != nil {
		add(true, "%s%s", map[bool]string{true: ">", false: ">="}[t.Min.Exclusive], t.Min.Value)
	}
	if t.Max != nil {
		add(true, "%s%s", map[bool]string{true: "<", false: "<="}[t.Max.Exclusive], t.Max.Value)
	}
	add(t.MultipleOf != nil, "multiple %v", t.MultipleOf)
	add(t.Size != model.Size{}, "size %s", describeSize(t.Size))
	add(t.Patterns != nil, "=~%q", t.Patterns)
	add(t.NotPatterns != nil, "!~%q", t.NotPatterns)
	add(t.Prefixes != nil, "prefix %q", t.Prefixes)
	add(t.Suffixes != nil, "suffix %q", t.Suffixes)
	add(t.Contains != nil, "contains %q", t.Contains)
	add(t.Format != "", "%s", t.Format)
	add(t.Time, "time")
	add(t.Unique, "unique")
	add(t.Exclusive, "exclusive")
	add(t.Nullable, "nullable")
	add(t.PII, "pii")
	add(t.Doc != "", "/%s/", t.Doc)
	return strings.Join(parts, " ")
}

func describeSize(s model.Size) string {
	if s.Max == nil {
		return fmt.Sprintf("%d..", s.Min)
	}
	return fmt.Sprintf("%d..%d", s.Min, *s.Max)
}

func describeMembers(t *model.Type) []string {
	members := each(t.Fields, describeField)
	if t.Keys != nil {
		members = append(members, "["+describe(t.Keys)+"]: "+describe(t.Rest))
	} else if t.Rest != nil {
		members = append(members, "..."+describe(t.Rest))
	}
	for _, c := range t.Comparisons {
		members = append(members, c.Field+c.Op+c.Other)
	}
	for _, c := range t.Conditionals {
		word := map[bool]string{true: "unless", false: "when"}[c.When.Negated]
		members = append(members, fmt.Sprintf("%s %s%v +%v -%v", word, c.When.Field, c.When.Values, c.Require, c.Forbid))
	}
	for _, c := range t.Choices {
		members = append(members, fmt.Sprintf("%s of %v", describeSize(c.Count), c.Groups))
	}
	return members
}

func describeField(f *model.Field) string {
	text := f.Name + "?: " + describe(f.Type)
	if f.Required {
		text = f.Name + "!: " + describe(f.Type)
	} else if f.Default != "" {
		text = f.Name + ": " + describe(f.Type) + " = " + string(f.Default)
	}
	if f.Doc != "" {
		text += " //" + f.Doc
	}
	if f.Deprecated != "" {
		text += " deprecated(" + f.Deprecated + ")"
	}
	if f.Examples != nil {
		text += fmt.Sprintf(" examples%v", f.Examples)
	}
	return text
}

func each[T any](items []T, f func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, f(item))
	}
	return texts
}
