package defs

import (
	"reflect"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// hasOnlyPlaceholders reports whether nothing but an if, and perhaps a pattern, declares a field.
func hasOnlyPlaceholders(field *node) bool {
	isPlaceholder := func(v cue.Value) bool {
		return field.presence == cue.OptionalConstraint && v.Source() != nil && !v.Source().Pos().IsValid()
	}
	return lists.All(field.declarations(), func(f *ast.Field) bool { return patternOf(f) != nil }) && slices.ContainsFunc(field.conjuncts, isPlaceholder)
}

// withGuardedFields returns a struct's fields, then those that only an if declares.
// What an if says of a field is joined to it, since Go gives it one type.
func (l *loader) withGuardedFields(m *members, guards []guarded) []*node {
	for _, field := range m.fields {
		field.isOnlyGuarded = field.isOnlyGuarded || hasOnlyPlaceholders(field)
	}
	fields := lists.Drop(m.fields, func(field *node) bool { return field.isOnlyGuarded })
	for _, g := range guards {
		for _, inner := range g.fields {
			field := m.byName[inner.name]
			if isBottomField(inner) {
				continue
			}
			if slices.Contains(fields, field) && !isBottomField(field) {
				l.checkSameType(g, field, inner)
			}
			if inner.presence == 0 && l.defaultOf(inner) != "" {
				l.errorf(inner.pos(), "give it one default outside the if, or "+unionHint, "a default cannot depend on %s", g.subject())
			}
			for _, r := range comparisonsOf(l.shapesOf(inner)) {
				l.checkComparedUnder(g, field, r)
			}
			field.also, field.declared, field.shapes = append(field.also, inner), nil, nil
			appendNew(&fields, field)
		}
	}
	return fields
}

func (g guarded) subject() string {
	if g.when[0].field == nil {
		return "a condition"
	}
	return g.when[0].field.name
}

// isNeverMet reports whether no call meets the condition, as when a base tests for a
// value that was ruled out when it was narrowed.
func (g guarded) isNeverMet() bool {
	return slices.ContainsFunc(g.when, func(t test) bool {
		if t.field == nil {
			return !t.absent
		}
		isPossible := func(v model.Value) bool {
			return len(t.field.declarations()) == 1 || t.field.value.Unify(contextOf(t.field.value).CompileString(string(v))).Err() == nil
		}
		return !t.except && (!t.absent || t.field.presence == cue.RequiredConstraint) && !slices.ContainsFunc(t.values, isPossible)
	})
}

// checkSameType reports an if that narrows a field, or gives it a second type.
func (l *loader) checkSameType(g guarded, field, inner *node) {
	before := len(l.problems)
	joined := func(also ...*node) *model.Type {
		n := &node{in: field.in, value: field.value, name: field.name, parent: field.parent, among: field.among, also: also}
		t := l.typeOf(n, format{}).Unnamed()
		t.PII = false
		return t
	}
	without, with := joined(field.also...), joined(append(slices.Clip(field.also), inner)...)
	if len(l.problems) > before || !model.Same(without, with) || field.isOnlyGuarded && !model.Same(joined(inner), with) {
		l.problems = l.problems[:before]
		l.errorf(inner.pos(), "an if can require a field (`name!: _`) or forbid it (`name?: _|_`); otherwise "+unionHint,
			"the type of %s cannot depend on %s", inner.name, g.subject())
		inner.shapes = []shape{{kinds: model.AllKinds}}
	}
}

// checkComparedUnder reports a comparison that only some calls must meet. In the
// model it applies whenever both fields are given.
func (l *loader) checkComparedUnder(g guarded, field *node, r *rule) {
	isImplied := func(t test) bool {
		return t.isGiven() && (t.field == field || t.field.name == r.other().field)
	}
	if (!field.isOnlyGuarded || field.also != nil) && !lists.All(g.when, isImplied) {
		l.errorf(r.syntax.Pos(), "put it on the field itself, where it applies whenever both are given", "a comparison cannot depend on %s", g.subject())
	}
}

func (l *loader) conditionals(t *model.Type, guards []guarded) {
	var declaring []guarded // for each field that only an if declares, when it may be given
	for _, g := range guards {
		rule := model.Conditional{Pos: l.pos(g.at)}
		for _, inner := range g.fields {
			isTested := slices.ContainsFunc(g.when, func(when test) bool { return when.isGiven() && when.field.name == inner.name })
			switch f := t.Field(inner.name); {
			case isBottomField(inner) && f == nil && t.Rest == nil, isNotAllowed(inner.among.byName[inner.name].value):
				continue
			case f == nil:
				l.errorf(inner.pos(), "declare it outside the if, as an optional field", "%s is not a field of this struct", inner.name)
				continue
			case isBottomField(inner):
				appendNew(&rule.Forbid, inner.name)
				continue
			case inner.presence != cue.OptionalConstraint && !f.Required && !isTested:
				appendNew(&rule.Require, inner.name)
			}
			if inner.among.byName[inner.name].isOnlyGuarded {
				declaring = l.declareUnder(declaring, t, g, inner)
			}
		}
		l.checkTestedValues(t, g)
		l.addConditional(t, g, rule)
	}
	for _, g := range declaring {
		g.when = tests{g.when[0].not()}
		l.addConditional(t, g, model.Conditional{Pos: l.pos(g.at), Forbid: []string{g.fields[0].name}})
	}
}

func (l *loader) declareUnder(declaring []guarded, t *model.Type, g guarded, inner *node) []guarded {
	i := slices.IndexFunc(declaring, func(d guarded) bool { return d.fields[0].name == inner.name })
	isTop := len(inner.shapes) == 1 && inner.shapes[0].isTop() && inner.shapes[0].attributes() == nil && inner.value.IncompleteKind() == cue.TopKind
	switch {
	case len(g.when) > 1:
		l.onlyTest(g.when, g.at)
	case isTop && t.Rest == nil:
		l.errorf(inner.pos(), nearest(inner.name, fieldNamesOf(inner.among, inner.name), "declare it outside the if, or give it a type"),
			"%s is not a field of this struct", inner.name)
	case isTop && t.Keys == nil:
	case t.Rest != nil || i >= 0 && declaring[i].when[0].field != g.when[0].field:
		l.errorf(inner.pos(), "declare it outside the if, as an optional field", "the type of %s cannot depend on %s", inner.name, g.subject())
	case i >= 0:
		declaring[i].when = tests{declaring[i].when[0].or(g.when[0])}
	default:
		declaring = append(declaring, guarded{g.at, g.when, []*node{inner}})
	}
	return declaring
}

// checkTestedValues reports a constant that the field never has. A base's test
// may name one that was ruled out when the base was narrowed.
func (l *loader) checkTestedValues(t *model.Type, g guarded) {
	when, f := g.when[0], t.Field(g.subject())
	if f == nil || when.field == nil {
		l.errorf(g.at, "test a field that can be given", "%s is forbidden", g.subject())
		return
	}
	for _, v := range when.values {
		if broken := misfits(f.Type, v); len(broken) > 0 && len(when.field.declarations()) == 1 {
			l.errorf(g.at, "test a value that it can have", "%s is never %s: it %s", f.Name, shorten(string(v)), broken[0])
		}
	}
}

// addConditional adds the rule, with g's test.
func (l *loader) addConditional(t *model.Type, g guarded, rule model.Conditional) {
	f := t.Field(g.subject())
	if f == nil || rule.Require == nil && rule.Forbid == nil {
		return
	}
	when := l.inModelTerms(f, l.onlyTest(g.when, g.at), g.at)
	rule.When = model.Condition{Field: f.Name, Values: when.values, Negated: when.absent}
	switch {
	case when.values != nil || when.absent != when.except:
		addOnce(t, rule)
	case when.absent && f.Required && rule.Forbid == nil: // always
		for _, name := range rule.Require {
			t.Field(name).Required = t.Field(name).Default == ""
		}
	case when.absent: // whether or not the field is given
		given := rule
		given.When.Negated = false
		addOnce(t, given)
		addOnce(t, rule)
	}
}

// addOnce passes over a rule that two of a struct's parts both have.
func addOnce(t *model.Type, rule model.Conditional) {
	isSame := func(other model.Conditional) bool {
		other.Pos = rule.Pos
		return reflect.DeepEqual(other, rule)
	}
	if !slices.ContainsFunc(t.Conditionals, isSame) {
		t.Conditionals = append(t.Conditionals, rule)
	}
}

// inModelTerms makes a test of f "one of these" or "given", or the opposite of either.
func (l *loader) inModelTerms(f *model.Field, when test, at token.Pos) test {
	if f.Required || f.Default != "" && len(when.values) > 0 {
		when.absent = when.except
	}
	when.values = lists.Keep(when.values, func(v model.Value) bool { return len(misfits(f.Type, v)) == 0 })
	if when.absent != when.except && when.values != nil {
		all := finiteValues(f.Type)
		if all == nil {
			l.errorf(at, "test for some of its values, or for its presence", "this condition is not supported, since %s has no fixed list of values", f.Name)
		}
		when.values, when.except = lists.Without(all, when.values), when.absent
	}
	return when
}

// finiteValues lists the values of an enum or a boolean, and nil for other types.
func finiteValues(t *model.Type) []model.Value {
	values := slices.Clone(t.Resolve().Enum)
	if values == nil && t.Resolve().Kind == model.Bool {
		values = []model.Value{"false", "true"}
	}
	if values != nil && t.AdmitsNull() {
		values = append(values, "null")
	}
	return values
}
