package schema

import (
	"cmp"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/prose"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// plainObject merges the forms of an input that is a union into one object, and
// says in words which arguments go together.
func plainObject(input *model.Type) (*model.Type, string) {
	if input.Resolve().Kind != model.Union {
		return input, ""
	}
	forms := model.Alternatives(input)
	merged := &model.Type{Kind: model.Object, Doc: new(builder).doc(input)}
	var names []string
	variants := map[string][]*model.Field{}
	for _, form := range forms {
		if form.Rest != nil {
			merged.Rest = &model.Type{Kind: model.Any}
		}
		for _, f := range form.Fields {
			if variants[f.Name] == nil {
				names = append(names, f.Name)
			}
			variants[f.Name] = append(variants[f.Name], f)
		}
	}
	varies := map[string]bool{}
	for _, name := range names {
		f, same := mergeFields(variants[name])
		f.Required = f.Required && len(variants[name]) == len(forms)
		merged.Fields, varies[name] = append(merged.Fields, f), !same
	}

	lines := []string{"Give the arguments in one of these forms:"}
	for _, form := range forms {
		lines = append(lines, "- "+describeForm(form, varies))
	}
	return merged, strings.Join(lines, "\n")
}

// mergeFields returns a field that admits what any of the variants does, and
// whether they have the same type and default.
func mergeFields(variants []*model.Field) (merged *model.Field, same bool) {
	merged, same = new(*variants[0]), true
	var types []*model.Type
	var docs []string
	seen := map[string]bool{}
	for _, f := range variants {
		merged.Required = merged.Required && f.Required
		if f.Default != merged.Default {
			merged.Default, same = "", false
		}
		if f.Deprecated == "" {
			merged.Deprecated = ""
		}
		if f.Doc != "" {
			docs = append(docs, f.Doc)
		}
		if schema := string(Type(f.Type)); !seen[schema] {
			seen[schema] = true
			types = append(types, f.Type)
		}
	}
	merged.Doc = strings.Join(lists.Distinct(docs), "\n")
	if len(types) > 1 {
		merged.Type = cmp.Or(mergeEnums(types), &model.Type{Kind: model.Union, Branches: types})
	}
	return merged, same && len(types) == 1
}

// mergeEnums returns nil unless the types are all enums of one kind.
func mergeEnums(types []*model.Type) *model.Type {
	merged := &model.Type{Kind: types[0].Resolve().Kind}
	for _, t := range types {
		if t.Resolve().Kind != merged.Kind || len(t.Resolve().Enum) == 0 {
			return nil
		}
		merged.Nullable, merged.Enum = merged.Nullable || t.AdmitsNull(), append(merged.Enum, t.Resolve().Enum...)
	}
	merged.Enum = lists.Distinct(merged.Enum)
	return merged
}

// describeForm lists a form's arguments, with the constraints of those that
// other forms constrain differently.
func describeForm(form model.Alternative, varies map[string]bool) string {
	var required, optional, parts []string
	for _, f := range form.Fields {
		name := wording.Name(f.Name)
		if varies[f.Name] {
			name += " (" + prose.Noun(newOutliner().field(f)) + ")"
		}
		if f.Required {
			required = append(required, name)
		} else {
			optional = append(optional, name)
		}
	}
	if len(required) > 0 {
		parts = append(parts, wording.And(required))
	}
	if len(optional) > 0 {
		parts = append(parts, "optionally "+wording.And(optional))
	}
	line := cmp.Or(strings.Join(parts, "; "), "none of them") + "."
	return prose.Join(prose.Join(line, form.Comment), TypeProse(form.Type))
}
