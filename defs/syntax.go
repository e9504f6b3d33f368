package defs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// labelName returns "" for a label that is computed, or a pattern.
func labelName(label ast.Label) string {
	name, _, _ := ast.LabelName(label)
	return name
}

// isRegular reports whether a label is neither hidden nor a definition.
func isRegular(label ast.Label) bool {
	name, isIdent, _ := ast.LabelName(label)
	return !isIdent || !strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "#")
}

func isDefinition(name string) bool { return strings.HasPrefix(strings.TrimPrefix(name, "_"), "#") }

// patternOf returns the T of a field [T]: ..., and nil for any other field.
func patternOf(field *ast.Field) ast.Expr {
	var label ast.Node = field.Label
	if alias, ok := label.(*ast.Alias); ok {
		label = alias.Expr
	}
	if brackets, ok := label.(*ast.ListLit); ok && len(brackets.Elts) == 1 {
		return bare(brackets.Elts[0])
	}
	return nil
}

// ofType returns the items that are of type T.
func ofType[T, Item any](items []Item) (found []T) {
	for _, item := range items {
		if one, ok := any(item).(T); ok {
			found = append(found, one)
		}
	}
	return found
}

func fieldsNamed(decls []ast.Decl, name string) []*ast.Field {
	return lists.Keep(ofType[*ast.Field](decls), func(field *ast.Field) bool { return labelName(field.Label) == name })
}

// yielded returns the declarations in syntax, with braces and comprehensions taken apart.
func yielded(syntax ast.Node) (decls []ast.Node) {
	switch x := syntax.(type) {
	case *ast.StructLit:
		return slices.Concat(lists.Map(ofType[ast.Node](x.Elts), yielded)...)
	case *ast.Comprehension:
		if x.Fallback != nil {
			decls = yielded(x.Fallback.Body)
		}
		return append(yielded(x.Value), decls...)
	case *ast.EmbedDecl:
		if literal, ok := x.Expr.(*ast.StructLit); ok {
			return yielded(literal)
		}
	}
	return []ast.Node{syntax}
}

func fieldsUnder(syntax ast.Node) []*ast.Field { return ofType[*ast.Field](yielded(syntax)) }

// bare returns the expression in syntax, without a label, an alias or parentheses.
func bare(syntax ast.Node) ast.Expr {
	switch x := syntax.(type) {
	case *ast.Field:
		return bare(x.Value)
	case *ast.LetClause:
		return bare(x.Expr)
	case *ast.Alias:
		return bare(x.Expr)
	case *ast.EmbedDecl:
		return bare(x.Expr)
	case *ast.ParenExpr:
		return bare(x.X)
	case *ast.Ellipsis:
		return bare(x.Type)
	}
	expr, _ := syntax.(ast.Expr)
	return expr
}

// isBottom reports whether expr is _|_, or error("why").
func isBottom(expr ast.Expr) bool {
	_, ok := expr.(*ast.BottomLit)
	return ok || calledName(expr) == "error"
}

// calledName returns the [standardName] of the function that expr calls, or "".
func calledName(expr ast.Node) string {
	if call, ok := expr.(*ast.CallExpr); ok {
		return standardName(call.Fun)
	}
	return ""
}

func isOperation(expr ast.Node, op token.Token) bool {
	unary, isUnary := expr.(*ast.UnaryExpr)
	binary, isBinary := expr.(*ast.BinaryExpr)
	return isUnary && unary.Op == op || isBinary && binary.Op == op
}

// isMarked reports whether a branch of a union has a *.
func isMarked(branch ast.Node) bool {
	star, ok := branch.(*ast.UnaryExpr)
	return ok && star.Op == token.MUL
}

func unmarked(branch ast.Expr) ast.Expr {
	if isMarked(branch) {
		return branch.(*ast.UnaryExpr).X
	}
	return branch
}

// selection takes a.b["c"] apart.
func selection(expr ast.Expr) (root ast.Expr, path []string) {
	switch x := expr.(type) {
	case *ast.SelectorExpr:
		root, path = selection(x.X)
		return root, append(path, labelName(x.Sel))
	case *ast.IndexExpr:
		name, _ := stringIn(x.Index)
		root, path = selection(x.X)
		return root, append(path, name)
	}
	return expr, nil
}

func referenceName(expr ast.Expr) string {
	switch x := expr.(type) {
	case *ast.SelectorExpr:
		return labelName(x.Sel)
	case *ast.Ident:
		return x.Name
	}
	return ""
}

// standardName returns a name such as "strings.MaxRunes" for a member of an
// imported package, one such as "matchN" for a name that its file does not
// declare, and else "".
func standardName(expr ast.Expr) string {
	switch x := expr.(type) {
	case *ast.Ident:
		if x.Node == nil {
			return x.Name
		}
	case *ast.SelectorExpr:
		if spec := importOf(x.X); spec != nil {
			return labelName(spec.Path) + "." + labelName(x.Sel)
		}
	}
	return ""
}

func importOf(expr ast.Expr) *ast.ImportSpec {
	id, ok := expr.(*ast.Ident)
	if !ok {
		return nil
	}
	spec, _ := id.Node.(*ast.ImportSpec)
	return spec
}

// braces is what a struct literal holds.
type braces struct {
	isStruct bool // and not just a wrapper of what it embeds
	isOpen   bool // with ...
	declares bool // fields, lets or comprehensions
	computes bool // in hidden fields, lets or comprehensions
	embeds   []*ast.EmbedDecl
	patterns []*ast.Field
}

func bracesOf(literal *ast.StructLit) (b braces) {
	yields := false
	for _, decl := range literal.Elts {
		switch decl := decl.(type) {
		case *ast.EmbedDecl:
			b.embeds = append(b.embeds, decl)
		case *ast.Comprehension:
			yields, b.declares, b.computes = true, true, true
		case *ast.LetClause:
			b.declares, b.computes = true, true
		case *ast.Ellipsis:
			b.isStruct, b.isOpen, b.declares = true, true, true
		case *ast.Field:
			b.declares, b.isStruct = true, b.isStruct || isRegular(decl.Label)
			b.computes = b.computes || !isRegular(decl.Label) && decl.Pos().IsValid()
			if patternOf(decl) != nil {
				b.patterns = append(b.patterns, decl)
			}
		}
	}
	b.isStruct = b.isStruct || !yields && b.embeds == nil
	return b
}

// slotsIn returns the place of each expression directly in syntax. Labels, and the
// declarations of a struct, are left to the caller.
func slotsIn(syntax ast.Node) (slots []*ast.Expr) {
	var list []ast.Expr
	switch x := syntax.(type) {
	case *ast.Alias:
		return []*ast.Expr{&x.Expr}
	case *ast.ParenExpr:
		return []*ast.Expr{&x.X}
	case *ast.UnaryExpr:
		return []*ast.Expr{&x.X}
	case *ast.PostfixExpr:
		return []*ast.Expr{&x.X}
	case *ast.SelectorExpr:
		return []*ast.Expr{&x.X}
	case *ast.SliceExpr:
		return []*ast.Expr{&x.X}
	case *ast.BinaryExpr:
		return []*ast.Expr{&x.X, &x.Y}
	case *ast.IndexExpr:
		return []*ast.Expr{&x.X, &x.Index}
	case *ast.Ellipsis:
		return choose(x.Type == nil, nil, []*ast.Expr{&x.Type})
	case *ast.CallExpr:
		list = x.Args
	case *ast.ListLit:
		list = x.Elts
	case *ast.Interpolation:
		list = x.Elts
	}
	for i := range list {
		slots = append(slots, &list[i])
	}
	return slots
}
