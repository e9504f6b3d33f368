package defs

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// maxCountedGroups bounds a choice whose schema lists every combination.
const maxCountedGroups = 10

// A match is a matchN: how many of some types a value must be of.
type match struct {
	count    model.Size
	elements []*node
	problem  *problem
}

// A pick is the element of a matchN that a shape is.
type pick struct {
	of        *rule
	index     int
	exclusive bool
}

func (s shape) hasPicked(of *rule) bool {
	return slices.ContainsFunc(s.picks, func(p pick) bool { return p.of == of })
}

func (s shape) isExclusive() bool {
	return slices.ContainsFunc(s.picks, func(p pick) bool { return p.exclusive })
}

func (l *loader) matchOf(n *node, r applied) (m match) {
	args := itemsOf(n, payload(r.field))
	if len(args) != 2 || args[1].value.Kind() != cue.ListKind {
		m.problem = l.problem(r.syntax.Pos(), "write a count and a list of types", "%s is not supported", l.text(r.syntax))
		return m
	}
	m.elements = itemsOf(n, l.opened(l.shapesOf(args[1]))[0].value)
	var counts []int
	for count := range len(m.elements) + 1 {
		if args[0].value.Unify(contextOf(l.types).Encode(count)).Err() == nil {
			counts = append(counts, count)
		}
	}
	if counts == nil || counts[len(counts)-1]-counts[0] >= len(counts) {
		m.problem = l.problem(r.syntax.Pos(), "write a count such as 1, >=1 or <=1", "matchN cannot count to %v among %d", args[0].value, len(m.elements))
		return m
	}
	m.count.Min = counts[0]
	if counts[len(counts)-1] < len(m.elements) {
		m.count.Max = &counts[len(counts)-1]
	}
	return m
}

// matched takes apart each matchN of types.
func (l *loader) matched(n *node, shapes []shape) (all []shape) {
	for _, s := range shapes {
		if s.problem != nil || s.ref != nil || !s.hasMatch && !s.isComposite() || !l.hasMatch {
			all = append(all, s)
			continue
		}
		m := l.membersOf(n, s.value)
		i := slices.IndexFunc(m.rules, func(r applied) bool {
			return r.kind == matchRule && !s.hasPicked(r.rule) && l.groupsOf(l.matchOf(n, r), m) == nil
		})
		if i < 0 {
			all = append(all, s)
			continue
		}
		l.composed = true
		if s.kinds == model.AllKinds && len(m.rules) == 1 {
			s.hasMatch = false // so that an element stays a plain reference
		}
		all = append(all, l.matched(n, l.spread(n, s, m.rules[i]))...)
	}
	return all
}

// spread joins s with the elements of a matchN.
func (l *loader) spread(n *node, s shape, r applied) (shapes []shape) {
	m := l.matchOf(n, r)
	join := func(outer shape, element *node) []shape {
		whole := outer.value
		if !outer.isTop() {
			whole = whole.Unify(element.value)
		}
		return l.intersect(whole, nil, []shape{outer}, l.shapesOf(element))
	}
	switch {
	case m.problem != nil:
	case m.count.Min == len(m.elements):
		shapes = []shape{s}
		for _, element := range m.elements {
			shapes = slices.Concat(lists.Map(shapes, func(outer shape) []shape { return join(outer, element) })...)
		}
		return changed(shapes, func(s *shape) { s.picks = append(slices.Clip(s.picks), pick{of: r.rule}) })
	case m.count.Min == 1 && (m.count.Max == nil || *m.count.Max == 1):
		for i, element := range m.elements {
			shapes = append(shapes, changed(join(s, element), func(s *shape) {
				s.picks, s.inPlace = append(slices.Clip(s.picks), pick{r.rule, i, m.count.Max != nil}), false
				s.branch = cmp.Or(s.branch, l.branchAt(element.value))
			})...)
		}
		return shapes
	default:
		m.problem = l.problem(r.syntax.Pos(), "of types, match 1 or >=1; other counts can choose among fields, as in matchN(<=1, [{a!: _}, {b!: _}])",
			"%s is not supported", l.text(r.syntax))
	}
	return []shape{{value: s.value, kinds: model.AllKinds, problem: m.problem}}
}

// groupsOf returns the fields of each element, if all are structs that only ask
// for fields of the struct beside them to be given.
func (l *loader) groupsOf(match match, beside *members) (groups [][]*node) {
	if match.problem != nil || ofKind(structRule, beside.rules) == nil {
		return nil
	}
	for _, element := range match.elements {
		m := l.membersOf(element, element.value)
		hasOnlyFields := m.fields != nil && m.patterns == nil && m.hidden == nil && len(ofKind(structRule, m.rules)) == len(m.rules)
		isOnlyAsked := func(f *node) bool {
			return f.presence != cue.OptionalConstraint && l.repeatsType(f, beside.byName[f.name])
		}
		if !hasOnlyFields || len(l.opened(l.shapesOf(element))) > 1 || !lists.All(m.fields, isOnlyAsked) {
			return nil
		}
		groups = append(groups, m.fields)
	}
	return groups
}

// repeatsType reports whether a field in a matchN says no more of its value than
// the field of that name beside the matchN, as `id!: string` and `id!: _` do.
func (l *loader) repeatsType(field, declared *node) bool {
	shapes := l.shapesOf(field)
	if len(shapes) > 1 || shapes[0].attributes() != nil || shapes[0].comparisons != nil || shapes[0].problem != nil {
		return false
	}
	var admitsAll func(wide, narrow *model.Type) bool
	admitsAll = func(wide, narrow *model.Type) bool {
		isPlainList := wide.Kind == model.List && model.Limits(wide) == nil && narrow.Resolve().Kind == model.List
		return !narrow.AdmitsNull() && (model.Covers(wide, narrow) || isPlainList && admitsAll(wide.Items, narrow.Resolve().Items))
	}
	return shapes[0].isTop() || declared != nil && admitsAll(l.typeOf(field, format{}), l.typeOf(declared, format{}))
}

// choices adds each matchN that only asks which fields are given.
func (l *loader) choices(t *model.Type, n *node, s shape, m *members) {
	for _, r := range m.rules {
		if r.kind != matchRule || s.hasPicked(r.rule) {
			continue
		}
		match := l.matchOf(n, r)
		rule := model.Choice{Pos: l.pos(r.syntax.Pos()), Count: match.count}
		for _, group := range l.groupsOf(match, m) {
			var names []string
			for _, field := range group {
				if t.Field(field.name) == nil {
					l.errorf(field.pos(), nearest(field.name, fieldNames(t), "declare it beside the matchN, as an optional field"),
						"%s is not a field of this struct", field.name)
					return
				}
				names = append(names, field.name)
			}
			rule.Groups = append(rule.Groups, names)
		}
		if (rule.Count.Min > 1 || rule.Count.Max != nil && *rule.Count.Max > 1) && len(rule.Groups) > maxCountedGroups {
			l.errorf(r.syntax.Pos(), "match 0, 1, <=1 or >=1 of them", "matchN can count above 1 among at most %d groups of fields", maxCountedGroups)
		}
		if rule.Groups != nil && (rule.Count.Min > 0 || rule.Count.Max != nil) {
			t.Choices, l.composed = append(t.Choices, rule), true
		}
	}
}

// exclusive reports whether a value can match two branches of a matchN(1, ...).
// A union is exclusive as a whole or not at all.
func (l *loader) exclusive(branches []branch) bool {
	if !slices.ContainsFunc(branches, func(b branch) bool { return b.from.isExclusive() }) {
		return false
	}
	kinds := lists.Map(branches, l.kindsOfBranch)
	var forks []*rule // nil for a union that is no matchN(1, ...)
	var matchN *rule
	expressible := true
	for i, a := range branches {
		l.spend(i / branchesPerStep)
		for j, b := range branches[:i] {
			if kinds[i]&kinds[j] == 0 || model.Disjoint(a.Type, b.Type) {
				continue
			}
			fork := exclusiveFork(a.from.picks, b.from.picks)
			appendNew(&forks, fork)
			if fork != nil {
				matchN, expressible = fork, expressible && (a.Enum == nil || b.Enum == nil) && kinds[i]&kinds[j]&model.Nulls == 0
			}
		}
	}
	if matchN != nil && (len(forks) > 1 || !expressible) {
		l.errorf(matchN.syntax.Pos(), "give an inner union a #Definition, and let only one branch admit null or the same constant",
			"matchN(1, ...) is not supported with branches that overlap like this")
	}
	return matchN != nil
}

// exclusiveFork returns the matchN(1, ...) at which two shapes part, or nil.
func exclusiveFork(a, b []pick) *rule {
	for _, one := range a {
		if slices.ContainsFunc(b, func(other pick) bool { return other.of == one.of && other.index != one.index }) {
			return choose(one.exclusive, one.of, nil)
		}
	}
	return nil
}
