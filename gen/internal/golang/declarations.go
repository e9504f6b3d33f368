package golang

import (
	"cmp"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
)

// A declaration is one named Go type, with a codec variable beside it.
type declaration struct {
	name       string
	doc        string
	deprecated string
	typ        *model.Type

	alias     bool // of typ's Go type, which has another name or none
	ofTool    bool // as an alias it then includes null, and has no codec variable
	recursive bool
	internal  bool // no program uses it, so it has no methods
	output    bool // of some tool
	errorCode string
}

// declarations lists the types of a toolset in the order that they are read in:
// each tool's, then the definitions, then the errors.
func declarations(set *model.Toolset) []declaration {
	var all []declaration
	add := func(d declaration) {
		d.alias = d.typ.GoName != d.name
		all = append(all, d)
		if d.alias && d.typ.GoName != "" {
			all = append(all, declaration{name: d.typ.GoName, doc: cmp.Or(d.typ.Doc, d.typ.GoName+" is ["+d.name+"] when that is not null."), typ: d.typ})
		}
		all = appendParts(all, d.typ, "["+d.name+"]")
	}
	for _, tool := range set.Tools {
		for _, part := range []struct {
			suffix, role string
			typ          *model.Type
		}{{"Input", " holds the arguments of ", tool.Input}, {"Output", " is the result of ", tool.Output}} {
			name := tool.GoName + part.suffix
			t := cmp.Or(part.typ, emptyStruct(name))
			if t.Kind != model.Ref || t.Def.GoName != name {
				add(declaration{name: name, doc: name + part.role + tool.Name + ".", typ: t, ofTool: true})
			}
		}
		all = append(all, approvalDeclarations(tool)...)
	}
	for _, def := range set.Definitions {
		doc := cmp.Or(def.Doc, def.GoName+" is the definition #"+def.Name+".")
		add(declaration{name: def.GoName, doc: doc, deprecated: def.Deprecated, typ: def.Type, recursive: def.Recursive})
	}
	for _, e := range set.Errors() {
		doc := paragraphs(e.GoName+" is the "+string(e.Category)+" error "+e.Code+".", e.Doc)
		add(declaration{name: e.GoName, doc: doc, typ: cmp.Or(e.Details, emptyStruct(e.GoName)), errorCode: e.Code})
	}
	outputs := map[*model.Type]bool{}
	for _, tool := range set.Tools {
		if tool.Output != nil {
			outputs[tool.Output.Resolve()] = true
		}
	}
	for i := range all {
		all[i].output = outputs[all[i].typ]
	}
	return all
}

// appendParts appends the types that are declared inside t, parents first. Place
// names t in a comment.
func appendParts(all []declaration, t *model.Type, place string) []declaration {
	if t.Bound != nil && t.Bound.Fitted != nil {
		return all // the Go type has parts of its own
	}
	part := func(inner *model.Type, role, place string) {
		switch {
		case inner == nil:
		case inner.GoName == "":
			all = appendParts(all, inner, place)
		default:
			all = append(all, declaration{name: inner.GoName, doc: cmp.Or(inner.Doc, inner.GoName+" is "+role+" "+place+"."), typ: inner})
			all = appendParts(all, inner, "["+inner.GoName+"]")
		}
	}
	for _, f := range t.Fields {
		part(f.Type, "the type of", "["+t.GoName+"."+f.GoName+"]")
	}
	for _, elem := range t.Elems {
		part(elem, "an item of", place)
	}
	for _, branch := range t.Branches {
		part(branch, "one form of", place)
	}
	part(t.Items, "an item of", place)
	part(t.Rest, "a value in", place)
	return all
}

func emptyStruct(name string) *model.Type { return &model.Type{Kind: model.Object, GoName: name} }

// codecVar names the variable that holds the codec of a declared type.
func codecVar(typeName string) string { return casing.Camel(typeName) + "Codec" }

// ToolVar names the variable that holds a tool's runtime.Declaration.
func ToolVar(tool *model.Tool) string { return casing.Camel(tool.GoName) + "Tool" }
