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
		return ok && b.mentionsArgument(t.with(clause.Condition), x)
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
	return b.problem(syntax.Pos(), "test one field, choose among fields as in matchN(<=1, [{a!: _}, {b!: _}]), or "+unionHint, "a condition on both %s and %s is not supported",
		first.field.label.name, second.field.label.name)
}

// mentionsArgument reports whether t, a condition in x, depends on the call.
func (b *builder) mentionsArgument(t term, x *ast.Comprehension) (found bool) {
	b.spend(t.expr)
	b.enter(t.expr)
	defer b.leave()
	inScope := func(expr ast.Expr) bool {
		id, ok := expr.(*ast.Ident)
		if !ok {
			return false
		}
		clause, ok := id.Scope.(ast.Clause)
		return !ok || !slices.Contains(x.Clauses, clause)
	}
	varies := func(n *node) bool { return n.isArgument() && n.parent == b.v && b.fixed(n) == nil }
	var visit func(ast.Node) bool
	visit = func(syntax ast.Node) bool {
		switch syntax := syntax.(type) {
		case *ast.SelectorExpr:
			if inScope(syntax.X) && b.named(t.with(syntax.X)) == b.v.node { // through an alias of the struct
				found = found || varies(b.named(t.with(syntax)))
			}
			ast.Walk(syntax.X, visit, nil)
			return false
		case *ast.StructLit, *ast.Comprehension:
			return false
		case *ast.Ident:
			if inScope(syntax) && !found {
				n := b.named(t.with(syntax))
				found = varies(n) || n.isShorthand(b.v) && b.mentionsArgument(n.terms[0], x)
			}
		}
		return true
	}
	ast.Walk(t.expr, visit, nil)
	return found
}

// argument returns the field of the struct being built that t names, or nil.
func (b *builder) argument(t term) *node {
	if n := b.named(b.spelledOut(t, b.v)); n.isArgument() && n.parent == b.v {
		return n
	}
	return nil
}

func (b *builder) testOf(t term) (test, *problem) {
	b.spend(t.expr)
	b.enter(t.expr)
	defer b.leave()
	t = b.spelledOut(t, b.v)
	switch x := t.expr.(type) {
	case *ast.ParenExpr:
		return b.testOf(t.with(x.X))
	case *ast.UnaryExpr:
		if x.Op == token.NOT {
			inner, p := b.testOf(t.with(x.X))
			return inner.not(), p
		}
	case *ast.CallExpr:
		if name, _ := b.standardName(x.Fun); name == "list.Contains" && len(x.Args) == 2 {
			return b.membershipTest(t, x)
		}
	case *ast.Ident, *ast.SelectorExpr:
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

func (b *builder) membershipTest(t term, x *ast.CallExpr) (test, *problem) {
	when := test{field: b.argument(t.with(x.Args[1]))}
	if when.field == nil {
		return test{}, b.unsupportedCondition(x)
	}
	for _, element := range b.listOf(t.with(x.Args[0])) {
		constant, p := b.exportNode(element)
		if p != nil {
			return test{}, p
		}
		appendNew(&when.values, constant)
	}
	return when, nil
}

// plainFields returns the fields of a struct that is nothing but its fields, as
// fields of the struct being built.
func (b *builder) plainFields(t term) (fields []*node, ok bool) {
	n := nodeOf(t)
	v, p := b.single(n, asType)
	if p != nil || len(b.evaluate(n, asType).alternatives) > 1 || !v.hasOnlyFields() || b.isPrivate(n) ||
		slices.ContainsFunc(v.literals, func(l literal) bool { return l.open }) {
		return nil, false
	}
	for _, field := range v.fields {
		if field.label.kind == regular {
			fields = append(fields, &node{label: field.label, parent: b.v, presence: field.presence, terms: field.terms})
		} else if !field.used {
			return nil, false // it may be an assertion
		}
	}
	return fields, true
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
	t.scope.guarded = &g
	for _, decl := range body.Elts {
		switch decl := decl.(type) {
		case *ast.LetClause:
			continue
		case *ast.Comprehension:
			b.addGuarded(t, decl, when)
			continue
		case *ast.EmbedDecl:
			if fields, ok := b.plainFields(t.with(decl.Expr)); ok {
				g.fields = append(g.fields, fields...)
				continue
			}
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
