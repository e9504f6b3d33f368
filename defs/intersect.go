package defs

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// branchesPerStep is how many branches are compared or copied for the cost of
// evaluating one value.
const branchesPerStep = 50

// intersect returns the shapes of v, which joins the operands with &. Scalars are
// paired off here, so that each keeps its origins, and CUE says which pairs live.
// Structs and lists depend on closedness, so they are taken from v itself.
func (l *loader) intersect(v cue.Value, syntax ast.Expr, operands ...[]shape) []shape {
	isSimple := !slices.ContainsFunc(operands, func(shapes []shape) bool { return len(shapes) > 1 || shapes[0].ref != nil })
	shapes, joined := operands[0], []shape(nil)
	for _, next := range operands[1:] {
		if joined != nil {
			shapes = append(shapes, l.summary(joined))
		}
		pairs, isJoined := l.pairs(shapes, next, choose(isSimple, v, cue.Value{})), func(s shape) bool { return s.isJoined }
		shapes, joined = lists.Drop(pairs, isJoined), lists.Keep(pairs, isJoined)
	}
	if joined != nil {
		shapes = l.withComposites(v, shapes, joined)
	}
	if len(shapes) == 0 {
		return l.failed(v, syntax)
	}
	if isOperation(syntax, token.AND) {
		shapes = append(shapes, l.deadBranches(slices.Concat(operands...), shapes)...)
	}
	return shapes
}

// pairs joins each of some shapes with each of others. whole, if it exists, is what any pair comes to.
func (l *loader) pairs(some, others []shape, whole cue.Value) (shapes []shape) {
	l.spend(len(some) * len(others) / branchesPerStep)
	for _, a := range some {
		for _, b := range others {
			switch {
			case b.isTop() || a.ref != nil && a.ref == b.ref:
				shapes = append(shapes, a.with(b))
			case a.isTop():
				shapes = append(shapes, b.behind(a))
			case a.ref != nil || b.ref != nil:
				shapes = append(shapes, l.pairs(l.opened([]shape{a}), l.opened([]shape{b}), whole)...)
			case a.isOpaque || b.isOpaque || a.kinds&b.kinds != 0 && !differ(a.constant, b.constant):
				shapes = append(shapes, l.pair(a, b, whole)...)
			}
		}
	}
	return shapes
}

// pair returns the shape of a & b, unless nothing fits both.
func (l *loader) pair(a, b shape, whole cue.Value) []shape {
	s := a.with(b)
	switch {
	case a.isComposite() || b.isComposite():
		s.isJoined = true
		keepReferences(a, b)
	case s.problem != nil:
	case differ(a.format, b.format):
		s.problem = l.problem(b.value.Pos(), "the string already has the format "+a.format+", so join the two with |", "%s conflicts with the rest of the type", l.text(b.value.Source()))
		return choose(whole.Exists(), []shape{s}, nil)
	case whole.Exists():
		s.value = whole
	default:
		l.spend(1)
		l.composed = l.composed || a.branch != nil && b.branch != nil
		s.value = a.value.Unify(b.value)
	}
	return choose(s.isJoined || s.problem != nil || s.value.Err() == nil, []shape{s}, nil)
}

// keepReferences asks for the references that led to the shapes to be put back,
// since CUE can join only what it sees.
func keepReferences(shapes ...shape) {
	for _, s := range shapes {
		if s.cut != nil {
			s.cut.needed = true
		}
	}
}

// with returns the shape that has all that is known of a and of b, and a's value.
func (a shape) with(b shape) shape {
	s := b.behind(a)
	s.value, s.ref, s.kinds = a.value, a.ref, a.kinds&b.kinds
	s.constant, s.limits = cmp.Or(a.constant, b.constant), slices.Concat(a.limits, b.limits)
	s.comparisons, s.order = a.comparisons, lists.Distinct(slices.Concat(a.order, b.order))
	s.excluded, s.sized, s.format = slices.Concat(a.excluded, b.excluded), cmp.Or(a.sized, b.sized), cmp.Or(a.format, b.format)
	appendNew(&s.comparisons, b.comparisons...)
	s.hasMatch, s.isOpaque, s.isJoined = a.hasMatch || b.hasMatch, a.isOpaque || b.isOpaque, a.isJoined || b.isJoined
	if a.problem != nil && !b.isFinal {
		s.problem, s.isFinal = a.problem, a.isFinal
	}
	return s
}

func differ[T ~string](a, b T) bool { return a != "" && b != "" && a != b }

// summary returns a shape with what holds for all of the given alternatives. It
// is private if any of them is.
func (l *loader) summary(shapes []shape) shape {
	all := shape{origins: shapes[0].origins, picks: shapes[0].picks, isJoined: true}
	for _, s := range shapes {
		all.origins = lists.Keep(all.origins, func(o origin) bool { return slices.Contains(s.origins, o) })
		all.kinds, all.private, all.isOpaque = all.kinds|s.kinds, all.private || s.isPrivate(), all.isOpaque || s.isOpaque
		all.order = append(all.order, s.order...)
		if s.isFinal {
			all.problem, all.isFinal = s.problem, true
		}
	}
	all.order = lists.Distinct(all.order)
	for _, o := range all.origins {
		// CUE would take the branches that lead back for a cycle, and drop them.
		if n := o.definition; n != nil && n.def != nil && isUnfinished(n.def.Type) && len(n.shapes) > 1 {
			all.problem, all.isFinal = l.problem(token.NoPos, recursionHint, "%s is joined to more inside itself", n.name), true
		}
	}
	for _, s := range shapes {
		if attr := cmp.Or(named("format", s.attributes())...); attr != nil && !slices.Contains(all.attributes(), attr) {
			all.problem = l.problem(attr.Pos(), "put it on the strings themselves", "%s is on a branch of a union that is joined to a struct or a list", attr.Text)
			all.isFinal = true
		}
	}
	return all
}

// withComposites adds the structs and lists that v has come to.
func (l *loader) withComposites(v cue.Value, shapes, joined []shape) []shape {
	isOpaque := slices.ContainsFunc(slices.Concat(shapes, joined), func(s shape) bool { return s.isOpaque })
	var scalars []shape
	for _, s := range shapes {
		if kinds := l.kindsOf(s); isOpaque || kinds&^composites == 0 {
			keepReferences(s)
			joined = append(joined, l.opened([]shape{s})...)
		} else {
			scalars = append(scalars, s)
		}
	}
	whole := slices.DeleteFunc(l.reevaluated(v, joined, isOpaque), func(s shape) bool { return !s.isComposite() && s.problem == nil })
	return append(scalars, whole...)
}

// deadBranches finds the constants that are written in place and match nothing.
func (l *loader) deadBranches(operands, alive []shape) (dead []shape) {
	lives := map[model.Value]bool{}
	for _, s := range alive {
		lives[s.constant] = true
	}
	for _, s := range operands {
		switch {
		case !s.inPlace || s.branch == nil:
		case s.kinds == 0:
			dead = append(dead, s)
		case s.constant != "" && !lives[s.constant]:
			s.kinds = 0
			s.problem = l.problem(s.branch.Pos(), "correct it or remove it", "%s matches nothing that the rest of the type admits", shorten(string(s.constant)))
			dead = append(dead, s)
		}
	}
	return dead
}
