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
	names := partNames{stem: approvalType(tool), count: 1}
	t := check.Condition(tool)
	t.GoName = names.stem
	names.nameParts(t)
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

// nameParts gives Go names to all that is inside t.
func (n *partNames) nameParts(t *model.Type) {
	parts := slices.Concat(t.Elems, t.Branches, []*model.Type{t.Items, t.Rest})
	taken := []string{"Extra"}
	for i, f := range t.Fields {
		f.GoName = casing.Pascal(f.Name)
		if !token.IsExported(f.GoName) || !token.IsIdentifier(f.GoName) || slices.Contains(taken, f.GoName) {
			f.GoName = "field" + strconv.Itoa(i+1)
		}
		parts, taken = append(parts, f.Type), append(taken, f.GoName)
	}
	t.GoFields = nil
	for i := range t.Branches {
		t.GoFields = append(t.GoFields, "Case"+strconv.Itoa(i+1))
	}
	for _, part := range slices.DeleteFunc(parts, func(part *model.Type) bool { return part == nil }) {
		if check.IsStruct(part) {
			n.count++
			part.GoName = n.stem + strconv.Itoa(n.count)
		}
		n.nameParts(part)
	}
}

// approvalTest returns the ApprovalWhen field of a tool's Spec, if it has one.
func approvalTest(tool *model.Tool) []jen.Code {
	if tool.ApprovalWhen == nil {
		return nil
	}
	return []jen.Code{keyed("ApprovalWhen", call("Meets", jen.Id(codecVar(approvalType(tool)))))}
}
