package golang

import (
	"go/token"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
)

// approvalType is the Go type that the inputs which need approval are read into.
func approvalType(tool *model.Tool) string { return "when" + tool.GoName + "NeedsApproval" }

// approvalDeclarations returns that type and its parts. None is exported, so
// their names need only differ.
func approvalDeclarations(tool *model.Tool) []declaration {
	if tool.ApprovalWhen == nil {
		return nil
	}
	names := partNames{stem: approvalType(tool)}
	t := names.named(tool.ApprovalWhen, true)
	doc := t.GoName + " admits the arguments of " + tool.Name + " that need approval."
	all := appendParts([]declaration{{name: t.GoName, doc: doc, typ: t}}, t, t.GoName)
	for i := range all {
		all[i].internal = true
	}
	return all
}

type partNames struct {
	stem  string
	count int
}

// named returns a copy of t with Go names.
func (n *partNames) named(t *model.Type, isRoot bool) *model.Type {
	if t == nil {
		return nil
	}
	c := t.Unnamed()
	if isRoot || check.IsStruct(c) {
		n.count++
		c.GoName = n.stem
		if !isRoot {
			c.GoName += strconv.Itoa(n.count)
		}
	}
	c.Fields, c.Elems, c.Branches, c.GoFields = slices.Clone(c.Fields), slices.Clone(c.Elems), slices.Clone(c.Branches), nil
	taken := []string{"Extra"}
	for i, f := range c.Fields {
		field := *f
		field.GoName, field.Type = casing.Pascal(f.Name), n.named(f.Type, false)
		if !token.IsExported(field.GoName) || !token.IsIdentifier(field.GoName) || slices.Contains(taken, field.GoName) {
			field.GoName = "field" + strconv.Itoa(i+1)
		}
		c.Fields[i], taken = &field, append(taken, field.GoName)
	}
	for i, elem := range c.Elems {
		c.Elems[i] = n.named(elem, false)
	}
	for i, branch := range c.Branches {
		c.Branches[i], c.GoFields = n.named(branch, false), append(c.GoFields, "Case"+strconv.Itoa(i+1))
	}
	c.Items, c.Rest = n.named(c.Items, false), n.named(c.Rest, false)
	return c
}

// approvalTest returns the ApprovalWhen field of a tool's Spec, if it has one.
func approvalTest(tool *model.Tool) []jen.Code {
	if tool.ApprovalWhen == nil {
		return nil
	}
	return []jen.Code{keyed("ApprovalWhen", call("Meets", jen.Id(codecVar(approvalType(tool)))))}
}
