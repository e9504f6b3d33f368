package defs

import (
	"cmp"
	"encoding/json"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A test is the set of one field's states for which an if holds.
type test struct {
	field  *node         // nil if it holds always, or with no absent, never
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
	a.field, a.absent, a.values = cmp.Or(a.field, b.field), a.absent && b.absent, slices.Clone(a.values)
	if a.except {
		appendNew(&a.values, b.values...)
		return a
	}
	a.values = slices.DeleteFunc(a.values, func(v model.Value) bool { return slices.Contains(b.values, v) == b.except })
	return a
}

func (a test) or(b test) test { return a.not().and(b.not()).not() }

func (a test) isGiven() bool { return !a.absent && a.except && len(a.values) == 0 }

// tests must all hold. Each is of another field.
type tests []test

var always = test{absent: true, except: true}

func (all tests) and(others tests) tests {
	all = slices.Clone(all)
	for _, next := range others {
		i := slices.IndexFunc(all, func(t test) bool { return t.field == next.field || t.field == nil || next.field == nil })
		if i < 0 {
			all = append(all, next)
		} else {
			all[i] = all[i].and(next)
		}
	}
	return all
}

// A guarded is the fields under an if that each call decides.
type guarded struct {
	at     token.Pos
	when   tests
	fields []*node
}

const unionHint = "write a union with one struct for each case"

// guardsIn returns what the ifs among a struct's rules say, with those inside them.
func (l *loader) guardsIn(n *node, m *members, rules []applied, within tests) (guards []guarded) {
	for _, r := range ofKind(guardRule, rules) {
		l.composed = true
		for _, mention := range r.mentions {
			l.used[mention.at] = true
		}
		if p := l.guardProblem(r, m); p != nil {
			l.report(p)
			continue
		}
		for _, instance := range l.membersOf(n, r.field).fields {
			var c condition
			if json.Unmarshal([]byte(instance.name), &c) != nil {
				l.errorf(r.syntax.Pos(), conditionHint, "a constant in this condition is of the wrong kind")
			}
			when := l.testsOf(c, m, r.syntax.Pos())
			guards = append(guards, l.guardedBy(n, m, r, instance, "then", within.and(when))...)
			if instance.value.LookupPath(cue.ParsePath(`"else"`)).Exists() {
				guards = append(guards, l.guardedBy(n, m, r, instance, "else", within.and(l.opposite(when, r.syntax.Pos())))...)
			}
		}
	}
	return guards
}

func (l *loader) guardProblem(r applied, m *members) *problem {
	for _, mention := range r.mentions {
		if !m.has(mention.literal) || m.byName[mention.field] == nil && r.guard.problem == nil {
			return l.problem(mention.at.Pos(), conditionHint, "%s is not a field of the struct that this if is in", l.text(mention.at))
		}
	}
	for _, name := range r.guard.shorthands {
		v, isHidden := m.hidden[name]
		declared := l.nodeOf(v).declarations()
		if isHidden && slices.ContainsFunc(declared, func(f *ast.Field) bool { return l.text(f) != l.text(declared[0]) }) {
			return l.problem(r.syntax.Pos(), "declare it once", "%s is a condition, and is constrained too", name)
		}
	}
	if err := r.field.Err(); err != nil && r.guard.problem == nil {
		return l.cueProblem(r.syntax.Pos(), err)
	}
	return r.guard.problem
}

// guardedBy reads one side of an if.
func (l *loader) guardedBy(n *node, m *members, r applied, instance *node, side string, when tests) []guarded {
	v := payload(instance.value.LookupPath(cue.MakePath(cue.Str(side))))
	shapes := l.opened(l.shapes(v))
	if p := shapes[0].problem; p != nil {
		l.reportAt(n, p)
		return nil
	}
	body := l.membersOf(n, shapes[0].value)
	isPlain := func(inner applied) bool {
		return inner.kind == guardRule || inner.kind == structRule && !inner.braces.isOpen
	}
	if len(shapes) > 1 || shapes[0].kinds != model.Objects || shapes[0].isPrivate() || body.patterns != nil || body.hidden != nil || !lists.All(body.rules, isPlain) {
		l.errorf(r.syntax.Pos(), "require a field with `name!: _`, forbid it with `name?: _|_`, or "+unionHint,
			"under a test of a field, only regular fields are supported")
		return nil
	}
	g := guarded{at: r.syntax.Pos(), when: when}
	for _, field := range body.fields {
		field.among = m
		if m.byName[field.name] == nil {
			m.add(&node{in: n.in, name: field.name, parent: n, presence: cue.OptionalConstraint, isOnlyGuarded: true, value: contextOf(v).CompileString("_")})
		}
		if len(field.declarations()) > 0 {
			g.fields = append(g.fields, field)
		}
	}
	m.rules = slices.Concat(m.rules, ofKind(structRule, body.rules))
	return append([]guarded{g}, l.guardsIn(n, m, body.rules, when)...)
}

// A condition is one of its first three fields, or a test of a field.
type condition struct {
	Holds  *bool
	Not    *condition
	All    []condition
	Field  string
	Values []json.RawMessage
	Absent bool
}

func (l *loader) testsOf(c condition, m *members, at token.Pos) tests {
	switch {
	case c.Holds != nil:
		return tests{choose(*c.Holds, always, always.not())}
	case c.Not != nil:
		return l.opposite(l.testsOf(*c.Not, m, at), at)
	case c.Field != "":
		t := test{field: m.byName[c.Field], absent: c.Absent}
		for _, text := range c.Values {
			value, _ := constant(contextOf(l.types).CompileBytes(text)) // CUE has marshalled it
			appendNew(&t.values, value)
		}
		return tests{t}
	}
	all := tests{always}
	for _, part := range c.All {
		all = all.and(l.testsOf(part, m, at))
	}
	return all
}

func (l *loader) opposite(all tests, at token.Pos) tests { return tests{l.onlyTest(all, at).not()} }

// onlyTest reports a condition on more than one field, which the model cannot hold.
func (l *loader) onlyTest(all tests, at token.Pos) test {
	if len(all) > 1 {
		l.errorf(at, "test one field, choose among fields as in matchN(<=1, [{a!: _}, {b!: _}]), or "+unionHint,
			"a condition on both %s and %s is not supported", all[0].field.name, all[1].field.name)
	}
	return all[0]
}
