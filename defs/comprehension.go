package defs

import (
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// postpone adds a comprehension once the plain fields are known. It goes ahead
// of its turn if another reads a field that it declares.
func (b *builder) postpone(t term, x *ast.Comprehension, place *slot) {
	c, started := b.composite(), false
	task := func() {
		if !started {
			started = true
			outer := c.task
			b.start()
			b.addComprehension(t, x, place)
			c.task = outer
		}
	}
	b.late = append(b.late, task)
	for _, name := range declaredBy(x, t.scope.pkg) {
		if b.v.mode == asType && name.kind == regular {
			continue // an argument has no value to wait for
		}
		if c.pending == nil {
			c.pending = map[label][]func(){}
		}
		c.pending[name] = append(c.pending[name], task)
	}
}

// declaredBy returns the fields that a comprehension names outright.
func declaredBy(x *ast.Comprehension, in *pkg) (names []label) {
	body, ok := x.Value.(*ast.StructLit)
	if !ok {
		return nil
	}
	for _, decl := range body.Elts {
		switch decl := decl.(type) {
		case *ast.Comprehension:
			names = append(names, declaredBy(decl, in)...)
		case *ast.Field:
			if id, ok := decl.Label.(*ast.Ident); ok {
				names = append(names, identLabel(id.Name, in))
			}
		}
	}
	return names
}

// field returns a field, or nil, after the comprehensions that declare it.
func (c *composite) field(name label) *node {
	if tasks := c.pending[name]; tasks != nil && c.task > 0 {
		delete(c.pending, name)
		for _, task := range tasks {
			task()
		}
	}
	return c.byLabel[name]
}

func (b *builder) addComprehension(t term, x *ast.Comprehension, place *slot) {
	if b.v.mode == asType && b.addGuarded(t, x, nil) {
		return
	}
	b.refuse(b.comprehend(t, x, func(body term) { b.add(body, place) }))
	// One that yields nothing leaves an empty struct.
	b.late = append(b.late, func() {
		if !b.touched && b.held == nil {
			b.restrict(x, structKind)
		}
	})
}

// comprehend yields the body of x once for each way through its clauses.
func (l *loader) comprehend(t term, x *ast.Comprehension, yield func(term)) *problem {
	yielded := false
	p := l.clauses(t, x.Clauses, func(inner term) {
		yielded = true
		yield(inner.with(x.Value))
	})
	if p == nil && !yielded && x.Fallback != nil {
		yield(t.with(x.Fallback.Body))
	}
	return p
}

func (l *loader) clauses(t term, clauses []ast.Clause, yield func(term)) *problem {
	if len(clauses) == 0 {
		yield(t)
		return nil
	}
	l.spend(clauses[0])
	switch clause := clauses[0].(type) {
	case *ast.IfClause:
		if holds, p := l.boolOf(t.with(clause.Condition)); !holds {
			return p
		}
		return l.clauses(t, clauses[1:], yield)
	case *ast.LetClause:
		bound := nodeOf(t.with(clause.Expr))
		t.scope = t.scope.nest(clause)
		t.scope.value = bound
		return l.clauses(t, clauses[1:], yield)
	case *ast.ForClause:
		return l.forClause(t, clause, func(inner term) *problem { return l.clauses(inner, clauses[1:], yield) })
	}
	return l.problem(clauses[0].Pos(), "write for, if or let", "this clause is not supported")
}

func (l *loader) forClause(t term, clause *ast.ForClause, next func(term) *problem) *problem {
	v, p := l.container(t.with(clause.Source), false)
	if p != nil {
		return p
	}
	if v.kinds != structKind && v.kinds != listKind {
		return l.problem(clause.Source.Pos(), "write a list or a struct", "cannot loop over %s", l.text(clause.Source))
	}
	members := v.elements
	if v.kinds == structKind {
		members = v.present()
	}
	for i, member := range members {
		inner := t
		inner.scope = t.scope.nest(clause)
		inner.scope.value, inner.scope.source = member, t.with(clause.Source).key()
		if v.kinds == structKind {
			inner.scope.key = constantNode(t, member.pos(), token.STRING, string(quote(member.label.name)))
		} else {
			inner.scope.key = constantNode(t, member.pos(), token.INT, strconv.Itoa(i))
		}
		if p := next(inner); p != nil {
			return p
		}
	}
	return nil
}
