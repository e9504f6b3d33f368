package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A Member is one row in the reference of a type: a field at any depth, or a
// list item, map value or union branch that has something of its own to say.
type Member struct {
	Path  string       // such as items[].sku; empty for a branch of the type itself
	When  string       // the union branches that it is in, such as `kind is "card"`
	Field *model.Field // nil unless it is a field
	Type  *model.Type
	Doc   string // its comment, and its constraints in words
}

// arguments lists what a model sends to a tool, toolgen's own arguments too.
func (r *renderer) arguments(tool *model.Tool) []Member {
	return append(r.members(model.WithoutHostFields(tool.Input)), r.members(&model.Type{Kind: model.Object, Fields: r.generator.Arguments(tool)})...)
}

// hostArguments lists the fields that the host supplies.
func (r *renderer) hostArguments(tool *model.Tool) []Member {
	return r.members(&model.Type{Kind: model.Object, Fields: model.HostFields(tool.Input)})
}

// members flattens a type. It stops at definitions, which are listed apart.
func (r *renderer) members(t *model.Type) []Member {
	if t == nil {
		return nil
	}
	rows := memberRows{generator: r.generator}
	rows.inside("", "", t.Resolve())
	return rows.members
}

type memberRows struct {
	generator Generator
	members   []Member
}

func (rows *memberRows) inside(path, when string, t *model.Type) {
	prefix := path
	if path != "" {
		prefix += "."
	}
	for _, f := range t.Fields {
		doc := paragraphs(f.Doc, rows.generator.FieldProse(f))
		if f.Deprecated != "" {
			doc = paragraphs(wording.Deprecated(f.Deprecated), doc)
		}
		rows.members = append(rows.members, Member{Path: prefix + f.Name, When: when, Field: f, Type: f.Type, Doc: doc})
		rows.inside(prefix+f.Name, when, f.Type)
	}
	for i, elem := range t.Elems {
		rows.part(fmt.Sprintf("%s[%d]", path, i), when, elem)
	}
	rows.part(path+"[]", when, t.Items)
	rows.part(prefix+"*", when, t.Rest)
	tag := t.Tag()
	for i, branch := range t.Branches {
		form := fmt.Sprintf("form %d", i+1)
		if tag != "" {
			form = tag + " is " + join(" or ", branch.Resolve().Field(tag).Type.Resolve().Enum)
		}
		rows.part(path, strings.TrimPrefix(when+", "+form, ", "), branch)
	}
}

func (rows *memberRows) part(path, when string, t *model.Type) {
	if t == nil {
		return
	}
	doc := t.Doc
	if t.Def != nil && !isListed(t.Def) {
		doc = cmp.Or(doc, t.Def.Doc)
	}
	// The prose of what holds t has its constraints, but not its rules across fields.
	if doc != "" || len(t.Comparisons)+len(t.Conditionals)+len(t.Choices) > 0 {
		rows.members = append(rows.members, Member{Path: path, When: when, Type: t, Doc: paragraphs(doc, rows.generator.TypeProse(t))})
	}
	rows.inside(path, when, t)
}

// paragraphs joins two texts, on one line where the first ends a sentence.
func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	if strings.HasSuffix(a, ".") {
		return a + " " + b
	}
	return a + "\n\n" + b
}

// isListed reports whether a definition has a section of its own. A scalar has
// none: all that there is to say fits where it is used.
func isListed(def *model.Definition) bool {
	return slices.Contains([]model.Kind{model.Object, model.List, model.Tuple, model.Union}, def.Type.Resolve().Kind)
}

func listedDefinitions(set *model.Toolset) []*model.Definition {
	return lists.Keep(set.Definitions, isListed)
}

// typeLabel names a type in Markdown, with links to definitions.
func typeLabel(t *model.Type) string {
	label := string(t.Kind)
	switch {
	case t.Kind == model.Ref && isListed(t.Def):
		label = "[" + cell(t.Def.Name) + "](" + anchor("Type "+t.Def.Name) + ")"
	case t.Kind == model.Ref:
		label = typeLabel(t.Def.Type)
	case t.Kind == model.List:
		label = "list of " + innerLabel(t.Items)
	case t.IsMap() && t.Rest.Kind != model.Any:
		label = "map of " + innerLabel(t.Rest)
	case t.Rest != nil:
		label = "open object"
	case t.Kind == model.Tuple:
		label = "tuple (" + strings.Join(lists.Map(t.Elems, typeLabel), ", ")
		if t.Items != nil {
			label += ", then any number of " + innerLabel(t.Items)
		}
		label += ")"
	case t.Kind == model.Union:
		label = strings.Join(slices.Compact(lists.Map(t.Branches, typeLabel)), " or ")
	}
	if t.Nullable && !strings.HasSuffix(label, " or null") {
		label += " or null"
	}
	return label
}

func innerLabel(t *model.Type) string {
	label := typeLabel(t)
	if strings.Contains(label, " or ") {
		return "(" + label + ")"
	}
	return label
}
