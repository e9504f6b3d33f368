package defs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// typeOf lowers a node to the model. A node with problems becomes Any, so that
// it causes no further ones.
func (l *loader) typeOf(n *node, f format) *model.Type {
	l.nesting++
	defer func() { l.nesting-- }()
	if l.nesting > maxNesting {
		l.giveUp(l.problem(n.pos(), recursionHint, "types nest more than %d deep here", maxNesting))
	}
	shapes := l.alternatives(n)
	l.composed = l.composed || n.composed
	var branches []branch
	for _, s := range shapes {
		for _, t := range l.typesOf(n, s, f) {
			branches = append(branches, branch{t, s})
		}
	}
	if len(branches) == 0 {
		return l.anyType(n)
	}
	t := l.union(n, branches)
	t.Pos = l.pos(n.pos())
	attrs := l.ownAttributes(n)
	if len(shapes) == 1 && t.Def == nil && t.Kind != model.Object {
		attrs = append(attrs, shapes[0].attributes()...)
	}
	t.Bound = l.goAttributes(attrs).bound
	return t
}

// alternatives returns the shapes of n that have values, with each matchN of types
// taken apart. If n has problems, it reports them and returns none.
func (l *loader) alternatives(n *node) (alive []shape) {
	shapes, before := l.matched(n, l.shapesOf(n)), len(l.problems)
	isAlive := slices.ContainsFunc(shapes, shape.isAlive)
	for _, s := range shapes {
		switch {
		case s.problem == nil:
			alive = append(alive, l.compared(n, s))
		case s.kinds != 0 || !isAlive || s.inPlace && len(n.declarations()) <= 1:
			alive = append(alive, l.explain(n, s)...)
		}
	}
	return choose(len(l.problems) > before, nil, alive)
}

// explain reports the problem of s. If that may lie in a field, it returns s as a
// struct, so that the field is the one to be reported.
func (l *loader) explain(n *node, s shape) []shape {
	if s.isFinal || s.value.Err() == nil || strings.Contains(s.problem.Message, "cycle") || !l.has(s.value, structRule, sizeRule) {
		l.reportAt(n, s.problem)
		return nil
	}
	l.unexplained = append(l.unexplained, func() { l.reportAt(n, s.problem) })
	s.kinds = model.Objects
	return []shape{s}
}

// reportAt reports p, at n if it has no place of its own.
func (l *loader) reportAt(n *node, p *problem) {
	if p != nil && p.Pos.Line == 0 {
		p = new(*p)
		p.Pos = l.pos(n.pos())
	}
	l.report(p)
}

func (l *loader) anyType(n *node) *model.Type {
	return &model.Type{Pos: l.pos(n.pos()), Kind: model.Any}
}

// typesOf returns a type for each kind that s admits.
func (l *loader) typesOf(n *node, s shape, outer format) (types []*model.Type) {
	f := l.formatOf(s.attributes(), outer)
	switch {
	case s.ref != nil:
		types = append(types, l.refer(s.ref, f))
	case s.kinds == model.AllKinds:
		types = append(types, &model.Type{Kind: model.Any})
	default:
		for _, kinds := range []model.Kinds{model.Nulls, model.Bools, model.Numbers, model.Strings, model.Lists, model.Objects} {
			if s.kinds&kinds != 0 {
				types = append(types, l.typeOfKind(n, s, (s.kinds&kinds).Kind(), f))
			}
		}
	}
	for _, t := range types {
		t.PII = t.PII || t.Format == "email" || s.isPrivate()
		// CUE knows no @format, and the structs in a matchN are open to it, so it counts more matches.
		if s.isExclusive() {
			l.beyondCUE[t] = true
		}
	}
	return types
}

func (l *loader) typeOfKind(n *node, s shape, kind model.Kind, f format) *model.Type {
	t, before := &model.Type{Kind: kind}, len(l.problems)
	switch kind {
	case model.Null:
	case model.Object:
		l.object(t, n, s)
	case model.List:
		l.list(t, n, s, f)
	default:
		l.scalar(t, n, s, f)
	}
	if len(l.problems) > before || !model.IsEmpty(t) {
		return t
	}
	if size := model.Count(t); size.Max != nil && size.Min > *size.Max {
		l.errorf(s.pos(n), "make the least no more than the most", "no value has a size of at least %d and at most %d", size.Min, *size.Max)
	} else {
		l.errorf(s.pos(n), "widen the range", "no value meets these bounds")
	}
	return t
}

// pos is the branch that s is, or else its node.
func (s shape) pos(n *node) token.Pos {
	if s.branch != nil {
		return s.branch.Pos()
	}
	return n.pos()
}

func (l *loader) scalar(t *model.Type, n *node, s shape, f format) {
	t.Excluded, t.Sized, t.Format, t.Time = lists.Distinct(s.excluded), s.sized, s.format, s.format == "date-time"
	for _, limit := range s.limits {
		limit.Narrow(t)
	}
	model.RoundBounds(t)
	if t.Kind == model.String && f.name != "" {
		if differ(f.name, t.Format) {
			l.errorf(f.attr.Pos(), "keep one", "@format(%s) conflicts with the type's own format, %s", f.name, t.Format)
		}
		t.Format, l.used[f.attr] = f.name, true
	}
	if s.constant != "" {
		*t = model.Type{Kind: t.Kind, Sized: t.Sized, Format: t.Format}
		l.checkConstant(t, n, s)
		t.Enum = []model.Value{s.constant}
	}
	if s.value.IncompleteKind() == cue.BytesKind {
		l.beyondCUE[t] = true
	}
	for _, o := range s.origins {
		if o.definition != nil && o.definition != n && t.Def == nil && !l.inCondition {
			takeGoType(t, l.definition(o.definition))
		}
	}
}

// checkConstant sees to what CUE does not: it knows no @format, and its integers have no end.
func (l *loader) checkConstant(t *model.Type, n *node, s shape) {
	const maxSafeDigits = 18 // an int64 holds so many, whichever they are
	if t.Format != "" && (!s.marked || n.presence != 0) || t.Kind == model.Int && len(s.constant) > maxSafeDigits {
		for _, broken := range check.Value(t, s.constant) {
			l.errorf(s.pos(n), "change the value or the constraint", "%s breaks its own constraints: %s", shorten(string(s.constant)), broken)
		}
	}
}

// takeGoType gives a narrowed scalar the Go type of its definition, if that can hold it.
func takeGoType(t *model.Type, def *model.Definition) {
	if wide := def.Type.Resolve(); wide.Kind == t.Kind && wide.Sized == t.Sized && wide.Time == t.Time &&
		!def.Type.AdmitsNull() && model.IsScalar(t) && (t.Enum != nil || wide.Enum == nil) {
		t.Def = def
	}
}

// refer returns a Ref, unless a format narrows the definition.
func (l *loader) refer(n *node, f format) *model.Type {
	if l.inCondition {
		return l.typeOf(n, f)
	}
	def := l.definition(n)
	if f.name != "" && def.Type.Resolve().Format == f.name {
		l.used[f.attr] = true
	} else if f.name != "" && l.loop(n) == nil && l.kindsOf(l.shapesOf(n)...)&(model.Strings|model.Lists) != 0 {
		t := l.typeOf(n, f)
		t.Def = nil
		takeGoType(t, def)
		return t
	}
	return &model.Type{Kind: model.Ref, Def: def, PII: def.Type.PII}
}

func (l *loader) list(t *model.Type, n *node, s shape, f format) {
	if s.value.Kind() != cue.ListKind {
		t.Items = l.anyType(n)
		return
	}
	item := func(n *node) *model.Type {
		item := l.typeOf(n, f)
		item.Doc = l.itemDoc(n)
		return item
	}
	t.Elems = lists.Map(itemsOf(n, s.value), item)
	switch rest := payload(s.value); {
	case s.value.Len().IsConcrete() && t.Elems == nil:
		t.Items, t.Size.Max = l.anyType(n), new(0)
	case s.value.Len().IsConcrete():
	case !rest.Exists():
		t.Items = l.anyType(n)
	default:
		items := n.child(rest)
		l.composed = l.composed || l.literalsIn(n, s.value) > 1
		t.Items = l.typeOf(l.sampled(items, cue.Index(len(t.Elems))), f)
		t.Items.Doc = l.itemDoc(items)
		l.listItems[s.value] = choose(t.Elems == nil, items, nil)
	}
	if t.Items != nil && lists.All(t.Elems, func(e *model.Type) bool { return model.Same(e, t.Items) }) {
		t.Size.Min, t.Elems = len(t.Elems), nil
	} else {
		t.Kind = model.Tuple
	}
	l.applySizes(t, l.membersOf(n, s.value))
}

// misfits returns the reasons why v is not a value of t.
func misfits(t *model.Type, v model.Value) []string {
	// Many fields may take their default from one long enum.
	if r := t.Resolve(); r.Format == "" && slices.Contains(r.Enum, v) {
		return nil
	}
	return check.Value(t, v)
}

// unconstrained reports whether t admits every value of its scalar kind.
func unconstrained(t *model.Type) bool {
	return model.IsScalar(t) && model.Same(t, &model.Type{Kind: t.Kind, Nullable: t.Nullable, PII: t.PII, Bound: t.Bound})
}
