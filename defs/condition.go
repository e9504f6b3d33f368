package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A test is the set of one argument's states for which an if holds.
type test struct {
	field  *node
	absent bool          // it holds when the field is left out
	values []model.Value // it holds for these, or with except for all others
	except bool
}

func (a test) not() test {
	a.absent, a.except = !a.absent, !a.except
	return a
}

func (a test) and(b test) test {
	if a.except && !b.except {
		a, b = b, a
	}
	a.absent, a.values = a.absent && b.absent, slices.Clone(a.values)
	if a.except {
		for _, v := range b.values {
			appendNew(&a.values, v)
		}
		return a
	}
	a.values = slices.DeleteFunc(a.values, func(v model.Value) bool { return slices.Contains(b.values, v) == b.except })
	return a
}

func (a test) or(b test) test { return a.not().and(b.not()).not() }

// A guarded is the fields under an if that each call decides.
type guarded struct {
	at     token.Pos
	when   test
	fields []*node
}

const (
	conditionHint = `test one field of the same struct: f == "a", f != "a", f != _|_ or a boolean f, joined with && and ||`
	unionHint     = "write a union with one struct for each case"
)

// addGuarded adds a comprehension if it tests an argument, or is within one
// that does, and reports whether it did.
func (b *builder) addGuarded(t term, x *ast.Comprehension, within *test) bool {
	if within == nil && !slices.ContainsFunc(x.Clauses, func(c ast.Clause) bool {
		clause, ok := c.(*ast.IfClause)
		return ok && b.mentionsArgument(t, x, clause.Condition)
	}) {
		return false
	}
	var when *test
	for _, c := range x.Clauses {
		clause, ok := c.(*ast.IfClause)
		if !ok {
			b.refuse(b.problem(c.Pos(), "put the if inside the braces of the for or let", "a test of a field cannot be mixed with other clauses"))
			return true
		}
		next, p := b.testOf(t.with(clause.Condition))
		if p == nil {
			when, p = b.both(clause, when, next)
		}
		if b.refuse(p) {
			return true
		}
	}
	b.addGuardedBody(t.with(x.Value), x, within, *when)
	if x.Fallback != nil {
		b.addGuardedBody(t.with(x.Fallback.Body), x, within, when.not())
	}
	return true
}

func (b *builder) both(syntax ast.Node, first *test, second test) (*test, *problem) {
	if first == nil {
		return &second, nil
	}
	if first.field != second.field {
		return nil, b.twoFields(syntax, *first, second)
	}
	return new(first.and(second)), nil
}

func (b *builder) twoFields(syntax ast.Node, first, second test) *problem {
	return b.problem(syntax.Pos(), "test one field, or "+unionHint, "a condition on both %s and %s is not supported",
		first.field.label.name, second.field.label.name)
}

// mentionsArgument reports whether a condition in x depends on the call.
func (b *builder) mentionsArgument(t term, x *ast.Comprehension, condition ast.Expr) (found bool) {
	var visit func(ast.Node) bool
	visit = func(syntax ast.Node) bool {
		switch syntax := syntax.(type) {
		case *ast.SelectorExpr:
			ast.Walk(syntax.X, visit, nil)
			return false
		case *ast.StructLit, *ast.Comprehension:
			return false
		case *ast.Ident:
			if clause, ok := syntax.Scope.(ast.Clause); !ok || !slices.Contains(x.Clauses, clause) {
				found = found || b.argument(t.with(syntax)) != nil && b.fixed(b.argument(t.with(syntax))) == nil
			}
		}
		return true
	}
	ast.Walk(condition, visit, nil)
	return found
}

// argument returns the field of the struct being built that t names, or nil.
func (b *builder) argument(t term) *node {
	if n, _ := b.resolve(t); n.isArgument() && n.parent == b.v {
		return n
	}
	return nil
}

func (b *builder) testOf(t term) (test, *problem) {
	switch x := t.expr.(type) {
	case *ast.ParenExpr:
		return b.testOf(t.with(x.X))
	case *ast.UnaryExpr:
		if x.Op == token.NOT {
			inner, p := b.testOf(t.with(x.X))
			return inner.not(), p
		}
	case *ast.Ident:
		if field := b.argument(t); field != nil {
			return test{field: field, values: []model.Value{"true"}}, nil
		}
	case *ast.BinaryExpr:
		switch x.Op {
		case token.LAND, token.LOR:
			return b.joinedTest(t, x)
		case token.EQL, token.NEQ:
			equal, p := b.equalityTest(t, x)
			if x.Op == token.NEQ {
				return equal.not(), p
			}
			return equal, p
		}
	}
	return test{}, b.unsupportedCondition(t.expr)
}

func (b *builder) unsupportedCondition(expr ast.Expr) *problem {
	return b.problem(expr.Pos(), conditionHint, "the condition %s is not supported", b.text(expr))
}

func (b *builder) joinedTest(t term, x *ast.BinaryExpr) (test, *problem) {
	first, p := b.testOf(t.with(x.X))
	if p != nil {
		return test{}, p
	}
	second, p := b.testOf(t.with(x.Y))
	switch {
	case p != nil:
		return test{}, p
	case first.field != second.field:
		return test{}, b.twoFields(x, first, second)
	case x.Op == token.LAND:
		return first.and(second), nil
	}
	return first.or(second), nil
}

func (b *builder) equalityTest(t term, x *ast.BinaryExpr) (test, *problem) {
	field, other := b.argument(t.with(x.X)), x.Y
	if field == nil {
		field, other = b.argument(t.with(x.Y)), x.X
	}
	if field == nil {
		return test{}, b.unsupportedCondition(x)
	}
	if isBottom(other) {
		return test{field: field, absent: true}, nil
	}
	constant, p := b.constantOf(t.with(other), anyKind)
	return test{field: field, values: []model.Value{constant}}, p
}

func (b *builder) addGuardedBody(t term, x *ast.Comprehension, within *test, own test) {
	when, p := b.both(x, within, own)
	body, ok := t.expr.(*ast.StructLit)
	if b.refuse(p) || !ok {
		return
	}
	t.scope = t.scope.nest(body)
	t.scope.self = b.v
	g := guarded{at: x.Pos(), when: *when}
	for _, decl := range body.Elts {
		switch decl := decl.(type) {
		case *ast.LetClause:
			continue
		case *ast.Comprehension:
			b.addGuarded(t, decl, when)
			continue
		case *ast.Field:
			if name, p := b.labelOf(t, decl.Label); p == nil && name.kind == regular {
				value := term{expr: decl.Value, scope: t.scope, origin: t.origin, field: decl}
				g.fields = append(g.fields, &node{label: name, parent: b.v, presence: presenceOf(decl), terms: []term{value}})
				continue
			}
		}
		b.refuse(b.problem(decl.Pos(), "require a field with `name!: _`, forbid it with `name?: _|_`, or "+unionHint,
			"%s is not supported under a test of %s", b.text(decl), when.field.label.name))
	}
	c := b.composite()
	c.guarded = append(c.guarded, g)
}
