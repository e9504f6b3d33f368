package defs

import (
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	cueliteral "cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// CUE compares each branch of a union with every other. So it gets the strings of
// a union that has this many as one pattern, and the loader reads them from the syntax.
const longEnum = 256

// condenseEnum does that to the union in a slot. A default stays a branch too.
func (p *program) condenseEnum(slot *ast.Expr) {
	var constants, others []ast.Expr
	var alternatives []string
	for _, branch := range branchesIn(*slot) {
		text, isString := stringIn(branch)
		if isString {
			constants, alternatives = append(constants, branch), append(alternatives, regexp.QuoteMeta(text))
		}
		if !isString || isMarked(branch) {
			others = append(others, branch)
		}
	}
	if len(constants) < longEnum {
		return
	}
	pattern := "^(?:" + strings.Join(alternatives, "|") + ")$"
	matches := &ast.UnaryExpr{OpPos: constants[0].Pos(), Op: token.MAT, X: ast.NewString(pattern)}
	before := lists.Keep(others, func(other ast.Expr) bool { return other.Pos().Compare(matches.OpPos) < 0 })
	p.enums[pattern], *slot = constants, ast.NewBinExpr(token.OR, slices.Insert(others, len(before), ast.Expr(matches))...)
}

// branchesIn also unpacks or(["a", "b"]), as import writes a very long enum.
func branchesIn(union ast.Expr) []ast.Expr {
	switch x := union.(type) {
	case *ast.BinaryExpr:
		if x.Op == token.OR {
			return append(branchesIn(x.X), branchesIn(x.Y)...)
		}
	case *ast.CallExpr:
		if items := stringsUnderOr(x); items != nil {
			return slices.Clone(items)
		}
	}
	return []ast.Expr{union}
}

func stringsUnderOr(call *ast.CallExpr) []ast.Expr {
	name, _ := call.Fun.(*ast.Ident)
	if name == nil || name.Name != "or" || name.Node != nil || len(call.Args) != 1 {
		return nil
	}
	isString := func(item ast.Expr) bool {
		_, ok := stringIn(item)
		return ok && !isMarked(item)
	}
	if list, ok := call.Args[0].(*ast.ListLit); ok && lists.All(list.Elts, isString) {
		return list.Elts
	}
	return nil
}

func stringIn(branch ast.Expr) (text string, ok bool) {
	literal, ok := unmarked(branch).(*ast.BasicLit)
	if !ok || !strings.HasPrefix(strings.TrimLeft(literal.Value, "#"), `"`) {
		return "", false
	}
	text, err := cueliteral.Unquote(literal.Value)
	return text, err == nil
}

// enumShapes returns the branches that a pattern stands for.
func (l *loader) enumShapes(v cue.Value, constants []ast.Expr) []shape {
	return lists.Map(constants, func(branch ast.Expr) shape {
		text, _ := stringIn(branch)
		return shape{value: contextOf(v).Encode(text), kinds: model.Strings, constant: quote(text), branch: branch, inPlace: true}
	})
}
