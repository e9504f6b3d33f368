package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A choice is a matchN that only asks which fields are given.
type choice struct {
	at     token.Pos
	groups [][]*node
	count  model.Size
}

func (b *builder) addMatchN(t term, call *ast.CallExpr, place *slot) {
	count, p := b.countOf(t.with(call.Args[0]))
	elements := b.listOf(t.with(call.Args[1]))
	if b.refuse(p) || len(elements) == 0 {
		return
	}
	if count.Max != nil && *count.Max >= len(elements) {
		count.Max = nil
	}
	groups := b.presenceGroups(elements)
	switch {
	case count.Min > len(elements):
		b.fail(call.Pos(), "lower the count", "no value matches %d of %d", count.Min, len(elements))
	case groups != nil && b.kindsOfValue(b.v) == structKind:
		b.touch()
		c := b.composite()
		c.choices = append(c.choices, choice{call.Pos(), groups, count})
	case count.Min == len(elements):
		for _, element := range elements {
			b.addReference(t, element, place)
		}
	case count.Min == 1 && (count.Max == nil || *count.Max == 1):
		b.addOneOf(t, call, elements, count.Max != nil, place)
	default:
		b.unsupported(call, "of types, match 1 or >=1; other counts can choose among fields, as in matchN(<=1, [{a!: _}, {b!: _}])")
	}
}

// countOf reads matchN's first argument: a number, or a range of them.
func (l *loader) countOf(t term) (model.Size, *problem) {
	n := nodeOf(t)
	if r := l.evaluate(n, asData); len(r.alternatives) > 1 && r.problems == nil && l.defaultOf(r) == nil {
		return l.runOfCounts(t, r.alternatives)
	}
	v, p := l.single(n, asData)
	if p != nil {
		return model.Size{}, p
	}
	var c model.Type
	if v.constraints != nil {
		c = *v.constraints
	}
	if v.constant != "" {
		c = model.Type{Min: &model.Bound{Value: v.constant}, Max: &model.Bound{Value: v.constant}}
	}
	ok := v.kinds&intKind != 0 && len(c.Excluded)+len(c.MultipleOf)+len(v.comparisons) == 0
	end := func(bound *model.Bound, inwards int) int {
		n, hint := count(bound.Value)
		if ok = ok && hint == ""; bound.Exclusive {
			return n + inwards
		}
		return n
	}
	var size model.Size
	if c.Min != nil {
		size.Min = end(c.Min, +1)
	}
	if c.Max != nil {
		size.Max = new(end(c.Max, -1))
	}
	if !ok || size.Max != nil && *size.Max < size.Min {
		return size, l.badCount(t)
	}
	return size, nil
}

// runOfCounts reads counts that follow one another, such as `0 | 1`.
func (l *loader) runOfCounts(t term, alternatives []*value) (model.Size, *problem) {
	var counts []int
	for _, v := range alternatives {
		n, hint := count(v.constant)
		if hint != "" {
			return model.Size{}, l.badCount(t)
		}
		appendNew(&counts, n)
	}
	least, most := slices.Min(counts), slices.Max(counts)
	if most-least >= len(counts) {
		return model.Size{}, l.badCount(t)
	}
	return model.Size{Min: least, Max: &most}, nil
}

func (l *loader) badCount(t term) *problem {
	return l.problem(t.expr.Pos(), "write a count such as 1, >=1 or <=1", "matchN cannot count to %s", l.text(t.expr))
}

// presenceGroups returns the fields of each element, if all are structs that
// only ask for fields to be given.
func (b *builder) presenceGroups(elements []*node) [][]*node {
	groups := make([][]*node, len(elements))
	for i, element := range elements {
		v, p := b.single(element, asType)
		if p != nil || len(b.evaluate(element, asType).alternatives) > 1 || !v.hasOnlyFields() ||
			slices.ContainsFunc(v.fields, func(n *node) bool { return n.label.kind != regular || n.presence == optional || !b.repeatsType(n) }) {
			return nil
		}
		groups[i] = v.fields
	}
	return groups
}

// repeatsType reports whether a field in a matchN says no more of its value than
// the field of that name beside the matchN, as `id!: string` and `id!: _` do.
func (b *builder) repeatsType(n *node) bool {
	if n.unconstrained() {
		return true
	}
	declared := b.v.byLabel[n.label]
	// A copy is read, so that the field itself can still be added to.
	return declared != nil && b.admitsAll(n, &node{label: n.label, parent: b.v, presence: declared.presence, terms: slices.Clone(declared.terms)})
}

// admitsAll reports whether wide is a bare kind, a definition or a list of
// those, and narrow is sure to be within it.
func (l *loader) admitsAll(wide, narrow *node) bool {
	l.enter(wide.terms[0].expr)
	defer l.leave()
	r := l.evaluate(wide, asType)
	w := sole(r.alternatives)
	if w == nil || r.problems != nil || w.constant != "" || w.constraints != nil || w.comparisons != nil || w.private || w.allAttributes() != nil {
		return false
	}
	return !slices.ContainsFunc(l.evaluate(narrow, asType).alternatives, func(v *value) bool {
		switch {
		case w.ref != nil: // a struct that embeds a definition may admit more than it does
			return v.ref != w.ref && (v.composite != noComposite || !slices.ContainsFunc(v.sources, func(o *origin) bool { return o.target == w.ref }))
		case w.items != nil && len(w.elements) == 0:
			return v.items == nil || len(v.elements) > 0 || !l.admitsAll(w.items, v.items)
		}
		return w.composite != noComposite || l.kindsOfValue(v)&^w.kinds != 0
	})
}

// unconstrained reports whether all of n's terms are a bare _.
func (n *node) unconstrained() bool {
	return !slices.ContainsFunc(n.terms, func(t term) bool {
		id, ok := t.expr.(*ast.Ident)
		return !ok || id.Name != "_" || t.field != nil && len(t.field.Attrs) > 0
	})
}
