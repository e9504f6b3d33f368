package defs

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A reading selects from the field input of a struct around it, which may be a tool.
type reading struct {
	at      ast.Expr
	literal *ast.StructLit
	path    []string
}

// readingAt returns the reading that expr amounts to, or nil.
func (p *program) readingAt(expr ast.Expr, depth int) *reading {
	if m := p.mentionAt[expr]; m != nil && m.field == "input" {
		return &reading{at: expr, literal: m.literal}
	}
	from, selected := shorthand(expr), []string(nil)
	switch x := expr.(type) {
	case *ast.ParenExpr:
		from = x.X
	case *ast.SelectorExpr, *ast.IndexExpr:
		_, path := selection(x)
		from, selected = *slotsIn(x)[0], path[len(path)-1:]
	}
	if from == nil || depth > maxNesting {
		return nil
	}
	r := p.readingAt(from, depth+1)
	if r != nil {
		r.at, r.path = expr, append(r.path, selected...)
	}
	return r
}

// ownTool returns the braces of the tool x, for a tools.x.input that stands in them.
func ownTool(expr *ast.SelectorExpr, stack []ast.Node) *ast.StructLit {
	root, path := selection(expr)
	if len(path) != 2 || referenceName(root) != "tools" || path[1] != "input" {
		return nil
	}
	fields := ofType[*ast.Field](stack)
	if len(fields) < 2 || labelName(fields[0].Label) != "tools" || !slices.Contains([]string{labelName(fields[1].Label), ""}, path[0]) {
		return nil
	}
	return cmp.Or(ofType[*ast.StructLit](stack[slices.Index(stack, ast.Node(fields[1])):])...)
}

// toolWithInput returns the braces of the tool around a name, if that name is what its input is set to.
func toolWithInput(name *ast.Ident, stack []ast.Node) *ast.StructLit {
	fields := ofType[*ast.Field](stack)
	if len(fields) < 2 || labelName(fields[0].Label) != "tools" {
		return nil
	}
	tool, _ := fields[1].Value.(*ast.StructLit)
	isNamed := func(input *ast.Field) bool {
		return referenceName(bare(input)) == name.Name && !slices.Contains(fields, input)
	}
	return choose(tool != nil && slices.ContainsFunc(fieldsNamed(tool.Elts, "input"), isNamed), tool, nil)
}

// readingsOfInput returns the readings in a pair of braces, were they a tool's.
// Those that only share a type, or tell a reader of a default, are left out.
func (p *program) readingsOfInput(x *ast.StructLit) (readings []*reading) {
	if !slices.ContainsFunc(p.mentions[x], func(m *mention) bool { return m.field == "input" }) {
		return nil
	}
	p.readsInput = true
	for _, comprehension := range ofType[*ast.Comprehension](x.Elts) {
		readings = append(readings, p.readingsIn(comprehension, fieldsUnder(x))...)
	}
	for _, embed := range ofType[*ast.EmbedDecl](x.Elts) {
		readings = append(readings, p.readingsIn(embed, fieldsUnder(x))...)
	}
	for _, field := range fieldsUnder(x) {
		switch name := labelName(field.Label); {
		case !isRegular(field.Label) || name == "description" || name == "title" || name == "examples":
		case name == "output" || name == "errors":
			readings = append(readings, lists.Keep(p.readingsIn(field, nil), func(r *reading) bool { return !p.asType[r.at] })...)
		default:
			readings = append(readings, p.readingsIn(field, nil)...)
		}
	}
	return lists.Keep(readings, func(r *reading) bool { return r.literal == x && r.path != nil })
}

// readingsIn returns the readings in syntax and in the shorthands that it uses, outside the given fields.
func (p *program) readingsIn(syntax ast.Node, outside []*ast.Field) (found []*reading) {
	for pending, next := []ast.Node{syntax}, 0; next < len(pending); next++ {
		ast.Walk(pending[next], func(n ast.Node) bool {
			expr, _ := n.(ast.Expr)
			if r := p.readingAt(expr, 0); r != nil {
				found = append(found, r)
				return false
			}
			if long := shorthand(n); long != nil {
				appendNew(&pending, ast.Node(long))
			}
			field, _ := n.(*ast.Field)
			return !slices.Contains(outside, field)
		}, nil)
	}
	return found
}

// checkReadings refuses a setting or a type that depends on an argument. CUE would take its default for it.
func (l *loader) checkReadings(tool *setting) {
	if !l.readsInput {
		return
	}
	n := l.typeNode(tool.node)
	m := l.membersOf(n, n.value)
	for _, r := range ofKind(structRule, m.rules) {
		for _, reading := range r.readings {
			read := m.byName["input"]
			for i := 0; i < len(reading.path) && read != nil; i++ {
				read = l.membersOf(read, read.value).byName[reading.path[i]]
			}
			if read != nil && read.value.IncompleteKind() != cue.StructKind && !l.isFixed(read) {
				l.errorf(reading.at.Pos(), "check this in the handler; for an approval, write approval: when:, and in a path, {name}",
					"input.%s is only known during a call", strings.Join(reading.path, "."))
			}
		}
	}
}
