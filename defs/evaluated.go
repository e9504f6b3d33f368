package defs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// evaluated takes a value apart by what it has come to, with no regard to how.
func (l *loader) evaluated(v cue.Value) (shapes []shape) {
	l.composed = true
	if v.Err() != nil {
		return l.failed(v, nil)
	}
	data := v.Eval()
	op, operands := data.Expr()
	switch kinds := kindsIn(v.IncompleteKind()); {
	case op == cue.OrOp || isUnion(data, op, operands) && !v.IsConcrete():
		return slices.Concat(lists.Map(operands, l.evaluated)...)
	case kinds&^composites == 0 && v.IsConcrete():
		return []shape{{value: v, kinds: kinds}}
	case kinds&model.Objects != 0 && l.has(v, structRule, sizeRule): // CUE leaves that open if it embeds a validator
		return []shape{{value: v, kinds: model.Objects}}
	case op == cue.AndOp:
		shapes = l.intersect(v, nil, lists.Map(operands, l.evaluated)...)
	default:
		shapes = l.leaf(data, nil, op, operands)
	}
	hasMatch := l.hasMatch && l.has(v, matchRule)
	return changed(shapes, func(s *shape) { s.value, s.hasMatch = v, hasMatch })
}

// isUnion takes what Value.Expr says of v, which is no operation if it leaves out all branches but one.
func isUnion(v cue.Value, op cue.Op, operands []cue.Value) bool {
	return op == cue.OrOp || op == cue.NoOp && len(operands) == 1 && operands[0] != v
}

// has reports whether a rule of one of the kinds has reached v.
func (l *loader) has(v cue.Value, kinds ...ruleKind) bool {
	return slices.ContainsFunc(l.membersOf(l.nodeOf(v), v).rules, func(r applied) bool { return slices.Contains(kinds, r.kind) })
}

// reevaluated returns what v has come to, with what the ways to its parts have shown.
func (l *loader) reevaluated(v cue.Value, parts []shape, isOpaque bool) []shape {
	common := l.summary(parts)
	if common.problem != nil {
		return []shape{common}
	}
	return changed(l.evaluated(v), func(s *shape) {
		*s = s.behind(common)
		s.isOpaque, s.order = isOpaque, common.order
		if s.problem != nil && !s.isFinal {
			s.kinds = choose(s.kinds == 0, 0, composites)
		}
	})
}

// failed returns the shape of a value that is an error to CUE.
func (l *loader) failed(v cue.Value, syntax ast.Node) []shape {
	s := shape{value: v, problem: l.problem(token.NoPos, "widen it", "no value fits this type")}
	if err := v.Err(); err != nil {
		s.problem = l.cueProblem(token.NoPos, err)
		if cue.IsIncomplete(err) || strings.Contains(s.problem.Message, "cycle") {
			s.kinds = model.AllKinds // more than nothing, so it is not passed over as a dead branch
		}
	}
	if name := calledName(syntax); name != "" && strings.Contains(s.problem.Message, "non-function") {
		s.problem.Message, s.problem.Hint = "CUE has no "+name, nearest(name, validatorNames(), seeReference)
	}
	if syntax != nil {
		s.problem.Pos = l.pos(syntax.Pos())
	}
	// In a branch of a union, Value.Expr loses sight of the struct's own helpers.
	// The field's value is then read whole, and the syntax gives its origins.
	if syntax != nil && s.kinds != 0 && usesHelper(syntax) {
		s.origins, s.isOpaque = l.originsIn(syntax), true
	}
	return []shape{s}
}

// usesHelper reports whether syntax has a name that a struct around it declares.
func usesHelper(syntax ast.Node) (found bool) {
	ast.Walk(syntax, nil, func(n ast.Node) {
		if id, ok := n.(*ast.Ident); ok && id.Node != nil {
			_, inStruct := id.Scope.(*ast.StructLit)
			found = found || inStruct
		}
	})
	return found
}

// originsIn returns the declarations that syntax refers to, outside any struct.
func (l *loader) originsIn(syntax ast.Node) (origins []origin) {
	for pending, next := []ast.Node{syntax}, 0; next < len(pending); next++ {
		expr := bare(pending[next])
		if expr == nil {
			continue
		}
		_, isField := pending[next].(*ast.Field)
		if _, isBraces := pending[next].(*ast.StructLit); isField || isBraces {
			origins = append(origins, origin{syntax: pending[next], inherited: true})
		}
		if r := l.ruleAt[expr]; r != nil {
			appendNew(&pending, r.syntax)
		}
		appendNew(&pending, append(l.resolve(expr), expr)...)
		for _, operand := range slotsIn(expr) {
			appendNew(&pending, ast.Node(*operand))
		}
		if literal, ok := expr.(*ast.StructLit); ok {
			appendNew(&pending, ofType[ast.Node](bracesOf(literal).embeds)...)
		}
	}
	return origins
}
