package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// comparisons adds the bounds that the field n takes from its siblings.
func (l *loader) comparisons(t *model.Type, n *node) {
	alternatives := l.evaluate(n, asType).alternatives
	for _, v := range alternatives {
		for _, c := range v.comparisons {
			same := func(d comparison) bool { return d.op == c.op && d.other == c.other }
			if slices.ContainsFunc(alternatives, func(w *value) bool {
				return w.kinds != nullKind && !w.marked() && !slices.ContainsFunc(w.comparisons, same)
			}) {
				l.errorf(c.at, "write (a | b) & >=field", "a comparison with %s must hold for every branch but null", c.other.label.name)
			}
			rule := model.Comparison{Pos: l.pos(c.at), Field: n.label.name, Op: c.op, Other: c.other.label.name}
			switch field, other := t.Field(rule.Field), t.Field(rule.Other); {
			case c.other.parent != n.parent || field == nil: // reported with its type, or forbidden
			case other == field || other == nil:
				l.errorf(c.at, "name another field of the struct", "%s cannot be compared with %s", rule.Field, rule.Other)
			case !ordered(field.Type.Resolve(), other.Type.Resolve()):
				l.errorf(c.at, "make both numbers, both strings or both time.Time", "%s cannot be compared with %s", rule.Field, rule.Other)
			default:
				appendNew(&t.Comparisons, rule)
			}
		}
	}
}

func ordered(a, b *model.Type) bool {
	return isNumeric(a) && isNumeric(b) || a.Kind == model.String && b.Kind == model.String && a.Time == b.Time
}

// refuseAssertions finds the hidden fields that nothing refers to and that
// depend on an argument. To CUE, `_ok: true & (lo < hi)` is a constraint.
func (l *loader) refuseAssertions(v *value) {
	for _, n := range v.fields {
		if n.label.kind == regular || n.used {
			continue
		}
		for _, t := range n.terms {
			ast.Walk(t.expr, func(syntax ast.Node) bool {
				id, ok := syntax.(*ast.Ident)
				if !ok || id.Node == nil || !t.scope.within(id.Scope) {
					return true
				}
				if target, _ := l.lookup(t, id); (target.isArgument() || target != nil && target.isSignature()) && l.fixed(target) == nil {
					l.errorf(t.pos(), "put the constraint on the field, as in hi!: int & >=lo, or check this in the handler",
						"a check in the hidden field %s is not supported", n.label.name)
				}
				return true
			}, nil)
		}
	}
}

// withGuardedTerms returns v's arguments, then those that only an if declares.
// What an if says of a field is merged into it, since Go gives it one type.
func (l *loader) withGuardedTerms(v *value) []*node {
	nodes := slices.DeleteFunc(slices.Clone(v.fields), func(n *node) bool { return n.label.kind != regular })
	for _, g := range v.guarded {
		for _, inner := range g.fields {
			i := slices.IndexFunc(nodes, func(n *node) bool { return n.label == inner.label })
			if inner.forbidden() || i >= 0 && inner.unconstrained() && v.byLabel[inner.label] != nil {
				continue
			}
			if inner.presence == plain && l.defaultOf(l.evaluate(inner, asType)) != nil {
				l.errorf(inner.pos(), "give it one default outside the if, or "+unionHint, "a default cannot depend on %s", g.when.field.label.name)
			}
			merged := &node{label: inner.label, parent: v, terms: slices.Clone(inner.terms)}
			for _, p := range v.patterns {
				if t, ok := l.applied(p, merged); ok {
					merged.terms = append(merged.terms, t)
				}
			}
			if i < 0 {
				nodes = append(nodes, merged)
				continue
			}
			alone := &node{label: inner.label, parent: v, terms: merged.terms}
			merged.presence, merged.terms = nodes[i].presence, slices.Concat(nodes[i].terms, merged.terms)
			before := len(l.problems)
			if !l.sameNodes(nodes[i], merged) || v.byLabel[inner.label] == nil && !l.sameNodes(alone, merged) {
				l.problems = l.problems[:before]
				l.errorf(inner.pos(), "an if can require a field (`name!: _`) or forbid it (`name?: _|_`); otherwise "+unionHint,
					"the type of %s cannot depend on %s", inner.label.name, g.when.field.label.name)
				continue
			}
			// The outer terms already say it all, but for comments and attributes.
			note := inner.terms[0]
			note.expr = top(note.expr.Pos())
			nodes[i] = &node{label: inner.label, parent: v, presence: nodes[i].presence, terms: append(slices.Clone(nodes[i].terms), note)}
		}
	}
	return nodes
}

// sameNodes reports whether narrower admits all that n does.
func (l *loader) sameNodes(n, narrower *node) bool {
	a, b := l.typeOf(n, format{}), l.typeOf(narrower, format{})
	if len(l.evaluate(narrower, asType).problems) > 0 || a.AdmitsNull() != b.AdmitsNull() {
		return false
	}
	x, y := *a.Resolve(), *b.Resolve()
	x.Nullable, x.PII = y.Nullable, y.PII
	compared := func(n *node) (count int) {
		for _, v := range l.evaluate(n, asType).alternatives {
			count = max(count, len(v.comparisons))
		}
		return count
	}
	return sameType(&x, &y) && compared(n) == compared(narrower)
}

func (l *loader) conditionals(t *model.Type, v *value) {
	var declaring []guarded // for each field that only an if declares, when it may be given
	for _, g := range v.guarded {
		rule := model.Conditional{Pos: l.pos(g.at)}
		for _, inner := range g.fields {
			name := inner.label.name
			switch f := t.Field(name); {
			case inner.forbidden() && f == nil && t.Rest == nil:
				continue
			case f == nil:
				l.errorf(inner.pos(), "declare it outside the if, as an optional field", "%s is not a field of this struct", name)
				continue
			case inner.forbidden():
				appendNew(&rule.Forbid, name)
				continue
			case inner.presence != optional && !f.Required:
				appendNew(&rule.Require, name)
			}
			if v.byLabel[inner.label] == nil {
				declaring = l.declareUnder(declaring, t, g, inner)
			}
		}
		l.addConditional(t, g, rule, true)
	}
	for _, g := range declaring {
		g.when = g.when.not()
		l.addConditional(t, g, model.Conditional{Pos: l.pos(g.at), Forbid: []string{g.fields[0].label.name}}, false)
	}
}

func (l *loader) declareUnder(declaring []guarded, t *model.Type, g guarded, inner *node) []guarded {
	name := inner.label.name
	i := slices.IndexFunc(declaring, func(d guarded) bool { return d.fields[0].label == inner.label })
	switch {
	case inner.unconstrained() && t.Rest == nil:
		l.errorf(inner.pos(), nearest(name, otherFields(t, name), "declare it outside the if, or give it a type"), "%s is not a field of this struct", name)
	case inner.unconstrained() && t.Keys == nil:
	case t.Rest != nil || i >= 0 && declaring[i].when.field != g.when.field:
		l.errorf(inner.pos(), "declare it outside the if, as an optional field", "the type of %s cannot depend on %s", name, g.when.field.label.name)
	case i >= 0:
		declaring[i].when = declaring[i].when.or(g.when)
	default:
		declaring = append(declaring, guarded{g.at, g.when, []*node{inner}})
	}
	return declaring
}

func otherFields(t *model.Type, except string) (names []string) {
	for _, f := range t.Fields {
		if f.Name != except {
			names = append(names, f.Name)
		}
	}
	return names
}

// addConditional puts g's test into the model's terms and adds the rule. If the
// test is as the user wrote it, its constants must be values of the field.
func (l *loader) addConditional(t *model.Type, g guarded, rule model.Conditional, written bool) {
	when, f := g.when, t.Field(g.when.field.label.name)
	if f == nil {
		l.errorf(g.at, "test a field that can be given", "%s is forbidden", when.field.label.name)
		return
	}
	when.values = slices.DeleteFunc(slices.Clone(when.values), func(v model.Value) bool {
		broken := misfits(f.Type, v)
		// A base's test may name a value that was ruled out when it was narrowed.
		if len(broken) > 0 && written && len(when.field.terms) == 1 {
			l.errorf(g.at, "test a value that it can have", "%s is never %s: it %s", f.Name, shorten(string(v)), broken[0])
		}
		return len(broken) > 0
	})
	if f.Required || f.Default != "" && len(g.when.values) > 0 {
		when.absent = when.except
	}
	// The model has "one of these" and "given", and the opposite of each.
	if all := finiteValues(f.Type); when.absent != when.except && len(when.values) > 0 {
		if all == nil {
			l.errorf(g.at, "test for some of its values, or for its presence", "this condition is not supported, since %s has no fixed list of values", f.Name)
			return
		}
		when.values = slices.DeleteFunc(all, func(v model.Value) bool { return slices.Contains(when.values, v) })
		when.except = when.absent
	}
	rule.When = model.Condition{Field: f.Name, Negated: when.absent}
	switch {
	case rule.Require == nil && rule.Forbid == nil:
	case len(when.values) > 0:
		rule.When.Values = when.values
		fallthrough
	case when.absent != when.except:
		t.Conditionals = append(t.Conditionals, rule)
	case when.absent: // always, which is whether or not the field is given
		given := rule
		given.When.Negated = false
		if t.Conditionals = append(t.Conditionals, given); !f.Required {
			t.Conditionals = append(t.Conditionals, rule)
		}
	}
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

// maxCountedGroups bounds a choice whose schema lists every combination.
const maxCountedGroups = 10

func (l *loader) choice(t *model.Type, c choice) {
	rule := model.Choice{Pos: l.pos(c.at), Count: c.count}
	for _, group := range c.groups {
		var names []string
		for _, n := range group {
			if t.Field(n.label.name) == nil {
				l.errorf(n.pos(), nearest(n.label.name, otherFields(t, ""), "declare it beside the matchN, as an optional field"),
					"%s is not a field of this struct", n.label.name)
				return
			}
			names = append(names, n.label.name)
		}
		rule.Groups = append(rule.Groups, names)
	}
	if (c.count.Min > 1 || c.count.Max != nil && *c.count.Max > 1) && len(c.groups) > maxCountedGroups {
		l.errorf(c.at, "match 0, 1, <=1 or >=1 of them", "matchN can count above 1 among at most %d groups of fields", maxCountedGroups)
	}
	if c.count.Min > 0 || c.count.Max != nil {
		t.Choices = append(t.Choices, rule)
	}
}
