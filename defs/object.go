package defs

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (l *loader) object(t *model.Type, n *node, s shape) {
	if !s.isComposite() {
		t.Rest = l.anyType(n)
		return
	}
	m := l.membersOf(n, s.value)
	for _, field := range m.fields {
		l.readmit(field)
	}
	l.sortFields(n, m)
	l.around = append(l.around, m)
	defer func() { l.around = l.around[:len(l.around)-1] }()
	guards := lists.Drop(l.guardsIn(n, m, m.rules, tests{always}), guarded.isNeverMet)
	var forbidden []string
	var fields []*node
	for _, field := range l.withGuardedFields(m, guards) {
		field.isArgument = true
		switch {
		case l.isForbidden(field):
			forbidden = append(forbidden, field.name)
		case l.inMap > 0 && l.repeatsKey(field):
		default:
			fields, t.Fields = append(fields, field), append(t.Fields, l.field(field))
		}
	}
	l.forbidden[t] = forbidden
	l.rest(t, n, m)
	l.forbidKeys(t, lists.Map(forbidden, quote))
	l.applySizes(t, m)
	for _, field := range fields {
		l.comparisons(t, field)
	}
	l.conditionals(t, guards)
	l.choices(t, n, s, m)
	l.audit(t, m)
}

// isForbidden reports whether a field is declared as `name?: _|_`, or is one that
// its closed struct lacks. That is a mistake if it was added on the spot, and else
// a way to trim a type that is declared elsewhere.
func (l *loader) isForbidden(field *node) bool {
	if isBottomField(field) {
		return true
	}
	if !isNotAllowed(field.value) {
		return false
	}
	outer, declared := field.parent, field.declarations()
	isOnTheSpot := len(outer.shapes) == 1 && len(outer.declarations()) <= 1 && len(declared) > 0 && slices.Contains(outer.declared, l.enclosing[declared[0]])
	if isOnTheSpot || field.also != nil || field.presence != cue.OptionalConstraint {
		l.errorf(field.pos(), nearest(field.name, fieldNamesOf(field.among, field.name), embedHint),
			"the field %s is not allowed, since a definition or close() has closed its struct", field.name)
	}
	return true
}

// readmit gives a field its value back if CUE has ruled it out, and yet admits it in a call.
func (l *loader) readmit(field *node) {
	if !isNotAllowed(field.value) {
		return
	}
	isOwn := func(r applied) bool { return field.among.has(r.syntax) }
	for _, v := range l.given(field.parent, cue.Str(field.name)) {
		if lists.All(ofKind(structRule, l.membersOf(field.parent, v).rules), isOwn) {
			field.value = v.LookupPath(cue.MakePath(cue.Str(field.name)))
		}
	}
}

// given returns the alternatives that are left of n once a call has given it something at a path.
func (l *loader) given(n *node, path ...cue.Selector) (left []cue.Value) {
	var values []cue.Value
	if n.among == nil && n.sampledAt == nil {
		values = append(values, n.value.FillPath(cue.MakePath(path...), top()))
	} else {
		step := *cmp.Or(n.sampledAt, new(cue.Str(n.name)))
		for _, outer := range l.given(n.parent, append([]cue.Selector{step}, path...)...) {
			values = append(values, outer.LookupPath(cue.MakePath(step)))
		}
	}
	for _, s := range slices.Concat(lists.Map(values, l.evaluated)...) {
		if s.problem == nil {
			left = append(left, s.value)
		}
	}
	return left
}

// sampled returns a list's items or a map's values as one of them is in a call, if they
// join several structs or lists. Only then does CUE see to what each has closed.
func (l *loader) sampled(n *node, at cue.Selector) *node {
	if len(n.parent.shapes) > 1 || l.shapesOf(n)[0].ref != nil || n.also == nil && l.literalsIn(n, n.value) < 2 {
		return n
	}
	outer := l.given(n.parent, at)
	if len(outer) != 1 || l.literalsIn(n, outer[0].LookupPath(cue.MakePath(at))) == 0 {
		return n
	}
	return &node{in: n.in, value: outer[0].LookupPath(cue.MakePath(at)), parent: n.parent, sampledAt: &at}
}

// literalsIn counts the structs and the open lists that went into v.
func (l *loader) literalsIn(n *node, v cue.Value) int {
	return len(lists.Keep(l.membersOf(n, v).rules, func(r applied) bool {
		_, isList := r.syntax.(*ast.ListLit)
		return isList || r.kind == structRule
	}))
}

func isBottomField(field *node) bool {
	return field.presence == cue.OptionalConstraint && slices.ContainsFunc(field.declarations(), func(f *ast.Field) bool { return isBottom(bare(f)) })
}

func fieldNamesOf(m *members, except string) []string {
	return lists.Without(lists.Map(m.fields, func(field *node) string { return field.name }), []string{except})
}

func (l *loader) field(n *node) *model.Field {
	before := len(l.problems)
	t := l.typeOf(n, format{})
	isSound := len(l.problems) == before
	notes, attrs := l.notesOf(n), l.ownAttributes(n)
	f := &model.Field{Pos: t.Pos, Name: n.name, GoName: l.goAttributes(attrs).name, Doc: notes.doc, Deprecated: notes.deprecated, Type: t, Required: true}
	if l.inCondition {
		if n.presence == cue.OptionalConstraint {
			l.errorf(n.pos(), "remove the ?; for calls that leave it out, add a branch with "+n.name+"?: _|_", "a field in a condition cannot be optional")
		}
		return f
	}
	f.Host = named("host", attrs) != nil
	if !f.Host && slices.ContainsFunc(n.shapes, func(s shape) bool { return named("host", s.attributes()) != nil }) {
		f.Host, l.copiedFromHost[f] = true, true
	}
	if isSound && n.presence == 0 {
		f.Default = l.checkedDefault(n, t)
	}
	if isSound && notes.examples != nil {
		l.checks = append(l.checks, func() { f.Examples = l.examples(notes, attrs, t) })
	}
	f.Required = n.presence != cue.OptionalConstraint && f.Default == ""
	return f
}

func (l *loader) checkedDefault(n *node, t *model.Type) model.Value {
	value := l.defaultOf(n)
	if value == "" {
		return ""
	}
	if value[0] != '"' && strings.Contains(string(value), "{") && model.Reaches(t, isUnfinished) {
		l.errorf(n.pos(), "make the field optional, or default to null or []", "a recursive field cannot default to a struct, which would be filled in without end")
		return ""
	}
	l.checks = append(l.checks, func() {
		if broken := misfits(t, value); len(broken) > 0 {
			l.errorf(n.pos(), "change the default or the type", "the default %s breaks its own constraints: %s", shorten(string(value)), strings.Join(broken, "; "))
		}
	})
	return value
}

// defaultOf returns the value that n takes if it is left out, or "".
func (l *loader) defaultOf(n *node) model.Value {
	shapes := l.shapesOf(n)
	written := slices.IndexFunc(shapes, func(s shape) bool { return s.marked && s.inPlace })
	isMarked := slices.ContainsFunc(shapes, func(s shape) bool { return s.marked })
	preferred, hasDefault := n.value.Default()
	hasDefault = hasDefault && n.value.Kind() != cue.ListKind // an open list has no *
	if !hasDefault && !isMarked {
		return l.liftedDefault(shapes)
	}
	switch value, err := constant(preferred); {
	case err == nil:
		return value
	case hasDefault && len(l.evaluated(preferred)) > 1:
		l.errorf(n.pos(), "mark one constant with *", "%s has more than one default", n.describe())
	case hasDefault:
		l.errorf(n.pos(), "mark a value with *, or declare the field with ! or ?", "the default of %s is not a constant", n.describe())
	case written >= 0 && slices.ContainsFunc(shapes, func(s shape) bool { return s.ref != nil }):
		return shapes[written].constant // as in #Limit & (*20 | _)
	case written >= 0:
		lost := string(shapes[written].constant)
		l.errorf(shapes[written].pos(n), "to replace a definition's default, write *"+lost+" | #Name",
			"the default %s is cancelled by another that it is joined to with &", lost)
	}
	return l.liftedDefault(shapes)
}

// liftedDefault returns the one default of the definitions that CUE has not seen, or "".
func (l *loader) liftedDefault(shapes []shape) model.Value {
	var inherited []model.Value
	for _, s := range shapes {
		if s.cut != nil && s.ref != nil && l.loop(s.ref) == nil {
			appendNew(&inherited, l.defaultOf(s.ref))
		}
	}
	inherited = lists.Without(inherited, []model.Value{""})
	return choose(len(inherited) == 1, cmp.Or(inherited...), "")
}

// audit sees to it that no mention of a field is lost. One whose value is only
// known during a call must be part of a rule that a type has applied.
func (l *loader) audit(t *model.Type, m *members) {
	for i, r := range ofKind(structRule, m.rules) {
		l.composed = l.composed || i > 0
		for _, mention := range l.mentions[r.syntax.(*ast.StructLit)] {
			if l.isFixed(m.byName[mention.field]) {
				continue
			}
			if _, byName := mention.at.(*ast.SelectorExpr); byName { // to CUE, input.lo is no argument
				l.beyondCUE[t] = true
			}
			for _, hiding := range mention.rules {
				hiding.needed = true
			}
			l.checks = append(l.checks, func() { l.checkApplied(mention) })
		}
	}
}

// isFixed reports whether a field or an item has the same value in every call.
func (l *loader) isFixed(n *node) bool {
	if n == nil || n.presence != 0 {
		return false
	}
	if n.value.Kind()&(cue.StructKind|cue.ListKind) == 0 {
		return n.value.Kind() != cue.BottomKind
	}
	m := l.membersOf(n, n.value)
	isOpen := n.value.Kind() == cue.ListKind && !n.value.Len().IsConcrete() || slices.ContainsFunc(m.rules, func(r applied) bool { return r.braces.isOpen })
	return !isOpen && m.patterns == nil && lists.All(slices.Concat(m.fields, itemsOf(n, n.value)), l.isFixed)
}

func (l *loader) checkApplied(m *mention) {
	if l.used[m.at] {
		return
	}
	hint := "within its own struct, compare with it as it is (>=name) or test it with if; otherwise check this in the handler"
	if slices.Contains(standardRoots, m.field) {
		hint = unhideHint(m.field)
	}
	l.errorf(m.at.Pos(), hint, "%s is only known during a call", l.text(m.at))
}

func unhideHint(name string) string {
	return "if the field " + name + " hides what you meant, quote its name: " + string(quote(name))
}

// compared gives s the kinds of the fields that it is compared with.
func (l *loader) compared(n *node, s shape) shape {
	for _, r := range s.comparisons {
		l.used[r.other().at], l.composed = true, true
		if !n.among.has(r.other().literal) || n.among.byName[r.other().field] == nil {
			l.errorf(r.syntax.Pos(), "compare fields of one struct, or check this in the handler",
				"cannot compare with %s, which is not in the same struct", r.other().field)
			continue
		}
		other := n.among.byName[r.other().field]
		kinds := l.kindsOf(l.shapesOf(other)...) & (model.Numbers | model.Strings)
		if kinds&model.Numbers != 0 && r.operator != "==" {
			kinds |= model.Numbers
		}
		switch {
		case other.name == n.name:
			l.errorf(r.syntax.Pos(), unhideHint(n.name), "%s refers to itself", n.name)
		case kinds == 0:
			l.errorf(r.syntax.Pos(), "to share a type, give it a #Definition",
				"this compares with the field %s, which is neither a number nor a string", other.name)
		case s.ref == nil && s.kinds&kinds != 0:
			s.kinds &= kinds
		}
		s.private = s.private || r.operator == "==" && l.isPrivate(l.shapesOf(other))
	}
	return s
}

// comparisons adds the bounds that a field takes from its siblings.
func (l *loader) comparisons(t *model.Type, n *node) {
	for _, r := range comparisonsOf(n.shapes) {
		lacks := func(s shape) bool { return s.kinds&^model.Nulls != 0 && !slices.Contains(s.comparisons, r) }
		rule := model.Comparison{Pos: l.pos(r.syntax.Pos()), Field: n.name, Op: r.operator, Other: r.other().field}
		switch field, other := t.Field(rule.Field), t.Field(rule.Other); {
		case field.Type.Kind == model.Any: // reported with its type
		case slices.ContainsFunc(n.shapes, lacks):
			l.errorf(r.syntax.Pos(), "put it outside the union, as in (*0 | int) & "+l.text(r.syntax),
				"a comparison with %s must hold for every branch but null, the default too", rule.Other)
		case other == nil || !ordered(field.Type.Resolve(), other.Type.Resolve()):
			l.errorf(r.syntax.Pos(), "make both numbers, both strings or both time.Time", "%s cannot be compared with %s", rule.Field, rule.Other)
		case !slices.ContainsFunc(t.Comparisons, func(c model.Comparison) bool {
			return c.Field == rule.Field && c.Op == rule.Op && c.Other == rule.Other
		}):
			t.Comparisons = append(t.Comparisons, rule)
		}
	}
}

func comparisonsOf(shapes []shape) (rules []*rule) {
	for _, s := range shapes {
		appendNew(&rules, s.comparisons...)
	}
	return rules
}

func ordered(a, b *model.Type) bool {
	return a.Kind.Family() == b.Kind.Family() && (a.Kind.Family() == model.Number || a.Kind == model.String && a.Time == b.Time)
}
