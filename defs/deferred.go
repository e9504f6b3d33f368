package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// A guard is an if whose condition mentions a field of its struct.
type guard struct {
	problem    *problem // why the model cannot hold the condition
	shorthands []string // the hidden fields that it is written with
	steps      int
}

const (
	conditionHint = `test one field of the same struct: f == "a", f != "a", f != _|_ or a boolean f, joined with && and ||`
	maxConditions = 1000 // parts of one, with its shorthands spelled out
)

// shorthand returns what a let or a hidden field of a struct stands for, or nil.
func shorthand(expr ast.Node) ast.Expr {
	id, ok := expr.(*ast.Ident)
	if !ok {
		return nil
	}
	_, inStruct := id.Scope.(*ast.StructLit)
	_, isLet := id.Node.(*ast.LetClause)
	_, inFile := id.Scope.(*ast.File)
	if isLet && !inFile || inStruct && !isRegular(id) && !isDefinition(id.Name) {
		return bare(id.Node)
	}
	return nil
}

// mentionsIn returns the mentions in syntax and in the shorthands that it uses.
func (p *program) mentionsIn(syntax ast.Node) (found []*mention) {
	for pending, next := []ast.Node{syntax}, 0; next < len(pending); next++ {
		ast.Walk(pending[next], func(n ast.Node) bool {
			if p.mentionAt[n] != nil {
				found = append(found, p.mentionAt[n])
			} else if long := shorthand(n); long != nil {
				appendNew(&pending, ast.Node(long))
			}
			return true
		}, nil)
	}
	return found
}

// fieldIn returns the mention that expr amounts to, or nil.
func (p *program) fieldIn(expr ast.Expr) *mention {
	for range maxConditions {
		expr = bare(expr)
		if m := p.mentionAt[expr]; m != nil && m.field != "" {
			return m
		}
		if expr = shorthand(expr); expr == nil {
			break
		}
	}
	return nil
}

// other is the field that a comparison is with.
func (r *rule) other() *mention { return r.mentions[0] }

func (r *rule) hide(mentions ...*mention) {
	r.mentions = append(r.mentions, mentions...)
	for _, m := range mentions {
		m.rules = append(m.rules, r)
	}
}

// addComparison adds a rule if a slot holds a field, or a bound by one, and
// reports whether it did.
func (p *program) addComparison(slot *ast.Expr) bool {
	other, operator := p.mentionAt[*slot], "=="
	if bound, ok := (*slot).(*ast.UnaryExpr); ok && bound.Op.Precedence() == token.EQL.Precedence() && bound.Op != token.MAT && bound.Op != token.NMAT {
		other, operator = p.fieldIn(bound.X), bound.Op.String()
	}
	if other == nil || other.field == "" {
		return false
	}
	r := p.newRule(comparisonRule, *slot)
	r.operator = operator
	r.hide(other)
	p.replace(r, slot, *slot, top())
	return true
}

// addGuard adds a rule if a comprehension has an if that mentions a field.
func (p *program) addGuard(x *ast.Comprehension) {
	first := slices.IndexFunc(x.Clauses, func(clause ast.Clause) bool {
		_, isIf := clause.(*ast.IfClause)
		return isIf && p.mentionsIn(clause) != nil
	})
	if first < 0 {
		return
	}
	r, g := p.newRule(guardRule, x.Clauses[first]), &guard{}
	var conditions []ast.Expr
	for _, clause := range x.Clauses[first:] {
		r.hide(p.mentionsIn(clause)...)
		if test, ok := clause.(*ast.IfClause); ok && (first == 0 || x.Fallback == nil) {
			conditions = append(conditions, p.condition(g, test.Condition))
		} else {
			g.problem = p.problem(clause.Pos(), "put the if inside the braces of the for or let", "a test of a field cannot be mixed with other clauses")
		}
	}
	r.guard = g

	written := *x
	// The whole of it stays in the payload, or its lets would count as unused.
	unused := &ast.Comprehension{Clauses: x.Clauses[first:], Value: choose[ast.Expr](g.problem != nil, x.Value, ast.NewStruct())}
	payload := ast.NewStruct("written", lazily(&ast.StructLit{Lbrace: x.Pos(), Elts: []ast.Decl{unused}}))
	if g.problem == nil {
		payload.Elts = append(payload.Elts, &ast.Field{Label: ast.NewString("then"), Value: lazily(afresh(x.Value))})
	}
	if x.Fallback != nil {
		payload.Elts = append(payload.Elts, &ast.Field{Label: ast.NewString("else"), Value: lazily(afresh(x.Fallback.Body))})
	}
	// In a loop the rule applies once for each condition, which CUE evaluates as far as it can.
	marshal := ast.NewSel(&ast.Ident{Name: "json", Node: ast.NewImport(nil, "encoding/json")}, "Marshal")
	key := &ast.ParenExpr{X: ast.NewCall(marshal, allOf(choose(g.problem == nil, conditions, nil)...))}
	body := &ast.StructLit{Lbrace: x.Pos(), Elts: append(placeholdersFor(x), r.field(ast.NewStruct(&ast.Field{Label: key, Value: payload})))}
	standIn := ast.Comprehension{Clauses: append(x.Clauses[:first:first], &ast.IfClause{If: x.Pos(), Condition: ast.NewBool(true)}), Value: body}
	r.lift = func(lifted bool) { *x = choose(lifted, standIn, written) }
}

// placeholdersFor declares the fields under an if as optional, so that CUE says
// whether their struct allows them.
func placeholdersFor(x *ast.Comprehension) (decls []ast.Decl) {
	for _, field := range fieldsUnder(x) {
		if isRegular(field.Label) && labelName(field.Label) != "" {
			decls = append(decls, &ast.Field{Label: ast.NewString(labelName(field.Label)), Constraint: token.OPTION, Value: top()})
		}
	}
	return decls
}

// condition spells an if's condition as data, in the form of a [condition].
func (p *program) condition(g *guard, expr ast.Expr) ast.Expr {
	expr = bare(expr)
	g.steps++
	x, _ := expr.(*ast.BinaryExpr)
	switch {
	case g.steps > maxConditions:
	case p.mentionsIn(expr) == nil:
		return ast.NewStruct("holds", expr)
	case shorthand(expr) != nil:
		appendNew(&g.shorthands, referenceName(expr))
		return p.condition(g, shorthand(expr))
	case isOperation(expr, token.NOT):
		return not(p.condition(g, *slotsIn(expr)[0]))
	case isOperation(expr, token.LAND):
		return allOf(p.condition(g, x.X), p.condition(g, x.Y))
	case isOperation(expr, token.LOR):
		return not(allOf(not(p.condition(g, x.X)), not(p.condition(g, x.Y))))
	case p.fieldTest(expr) != nil:
		return choose(isOperation(expr, token.NEQ), not(p.fieldTest(expr)), p.fieldTest(expr))
	}
	g.problem = p.problem(expr.Pos(), conditionHint, "the condition %s is not supported", p.text(expr))
	return top()
}

func not(condition ast.Expr) ast.Expr { return ast.NewStruct("not", condition) }

func allOf(conditions ...ast.Expr) ast.Expr { return ast.NewStruct("all", ast.NewList(conditions...)) }

// fieldTest spells a test of one field against constants, with == for !=. It returns nil for any other expression.
func (p *program) fieldTest(expr ast.Expr) ast.Expr {
	field, key, values := expr, "values", ast.Expr(ast.NewList(ast.NewBool(true)))
	switch slots := slotsIn(expr); {
	case len(slots) != 2:
	case calledName(expr) == "list.Contains":
		field, values = *slots[1], *slots[0]
	case isOperation(expr, token.EQL) || isOperation(expr, token.NEQ):
		side := choose(p.fieldIn(*slots[0]) != nil, 0, 1)
		field, values = *slots[side], ast.NewList(*slots[1-side])
		if isBottom(*slots[1-side]) {
			key, values = "absent", ast.NewBool(true)
		}
	}
	if p.fieldIn(field) == nil || p.mentionsIn(values) != nil {
		return nil
	}
	return ast.NewStruct("field", ast.NewString(p.fieldIn(field).field), key, values)
}
