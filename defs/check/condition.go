package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// Condition returns a copy of the type that an input which needs approval has.
// The runtime also tests the input folded, that is with each value in its usual
// spelling, so the copy has each constant in that spelling too. Otherwise a
// condition on "CEO@example.com" would miss "ceo@example.com".
func Condition(tool *model.Tool) *model.Type {
	return copyCondition(tool.ApprovalWhen, []*model.Type{tool.Input})
}

// copyCondition does that for one part, given the types that the input has there.
func copyCondition(condition *model.Type, inputs []*model.Type) *model.Type {
	if condition == nil {
		return nil
	}
	t := condition.Unnamed()
	inputs = alternativesOf(inputs)
	inside := func(part *model.Type, of func(input *model.Type) []*model.Type) *model.Type {
		var parts []*model.Type
		for _, input := range inputs {
			parts = append(parts, of(input)...)
		}
		return copyCondition(part, parts)
	}
	t.Fields, t.Elems, t.Branches = slices.Clone(t.Fields), slices.Clone(t.Elems), slices.Clone(t.Branches)
	for i, f := range t.Fields {
		t.Fields[i] = new(*f)
		t.Fields[i].Type = inside(f.Type, func(input *model.Type) []*model.Type { return memberTypes(input, f.Name) })
	}
	for i, elem := range t.Elems {
		t.Elems[i] = inside(elem, itemTypes)
	}
	for i, branch := range t.Branches {
		t.Branches[i] = copyCondition(branch, inputs)
	}
	t.Items, t.Rest = inside(t.Items, itemTypes), inside(t.Rest, itemTypes)
	if t.Kind == model.String {
		t.Enum = withFolded(t.Enum, inputs)
	}
	if t.Kind == model.String && slices.ContainsFunc(inputs, ignoresCase) {
		matchAnyCase(t)
	}
	if t.Kind == model.Tuple && slices.ContainsFunc(inputs, func(input *model.Type) bool { return input.Unique }) {
		return orSorted(t)
	}
	return t
}

func ignoresCase(input *model.Type) bool {
	return slices.Contains([]string{"email", "hostname", "ipv6", "uri", "uuid"}, input.Format)
}

// matchAnyCase keeps each pattern as it is too, since (?i) narrows a class such as [^a-z].
func matchAnyCase(t *model.Type) {
	quoted := func(form string, texts []string) []string {
		return lists.Map(texts, func(text string) string { return fmt.Sprintf(form, regexp.QuoteMeta(text)) })
	}
	patterns := slices.Concat(t.Patterns, quoted("^%s", t.Prefixes), quoted("%s$", t.Suffixes), quoted("%s", t.Contains))
	t.Patterns = lists.Map(patterns, func(p string) string { return "(?i:" + p + ")|" + p })
	t.Prefixes, t.Suffixes, t.Contains = nil, nil, nil
}

func alternativesOf(types []*model.Type) (all []*model.Type) {
	for _, t := range types {
		if t != nil {
			for _, alternative := range model.Alternatives(t) {
				all = append(all, alternative.Type)
			}
		}
	}
	return all
}

func memberTypes(object *model.Type, name string) []*model.Type {
	if f := object.Field(name); f != nil {
		return []*model.Type{f.Type}
	}
	return itemTypes(object)
}

// itemTypes returns the types of what t holds besides its fields. Some may be nil.
func itemTypes(t *model.Type) []*model.Type {
	if t.Kind == model.Any {
		return []*model.Type{t}
	}
	return append([]*model.Type{t.Items, t.Rest}, t.Elems...)
}

// withFolded adds the form that each input gives to each constant that it admits.
func withFolded(constants []model.Value, inputs []*model.Type) []model.Value {
	all, listed := slices.Clone(constants), lists.Set(model.Texts(constants))
	for _, input := range inputs {
		if input.Kind != model.String && input.Kind != model.Any {
			continue
		}
		declared := New(input).codec
		for _, constant := range constants {
			v := codec.Of(declared, new(codec.Opaque))
			if report := v.Decode([]byte(constant), codec.Options{Strict: true}); !report.OK() {
				continue
			}
			folded := model.Value(v.Form(nil, codec.Form{Folded: true}))
			if !listed[folded.Text()] {
				listed[folded.Text()] = true
				all = append(all, folded)
			}
		}
	}
	return all
}

// orSorted also admits a tuple's constants in the order that a folded set has.
func orSorted(tuple *model.Type) *model.Type {
	folded := func(t *model.Type) model.Value {
		if len(t.Enum) == 0 {
			return ""
		}
		return t.Enum[len(t.Enum)-1]
	}
	union := &model.Type{Kind: model.Union, Nullable: tuple.Nullable}
	tuple.Nullable = false
	sorted := copyCondition(tuple, nil) // a copy
	slices.SortFunc(sorted.Elems, func(a, b *model.Type) int { return cmp.Compare(folded(a), folded(b)) })
	union.Branches = []*model.Type{tuple, sorted}
	return union
}
