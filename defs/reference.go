package defs

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// reference returns the shapes of a value that only refers to target.
func (l *loader) reference(v cue.Value, syntax ast.Expr, target cue.Value) []shape {
	// In a branch of a union, a list's items and a map's values lose sight of the struct's helpers.
	if id, ok := syntax.(*ast.Ident); ok && target.Err() != nil {
		for _, m := range l.around {
			if helper, ok := m.hidden[id.Name]; ok && m.has(id.Scope) {
				target = helper
			}
		}
	}
	n := l.target(target)
	if _, isLet := target.Source().(*ast.LetClause); target.Err() != nil && !isLet && len(n.declarations()) == 0 {
		return l.failed(target, syntax)
	}
	if n.isNamed {
		return []shape{{value: target, kinds: model.AllKinds, ref: n}}
	}
	l.composed = true
	isPrivate := l.isPartOfPrivate(v, syntax)
	return changed(l.inherited(n), func(s *shape) { s.private = s.private || isPrivate })
}

// isPartOfPrivate reports whether a reference selects from personal data, as #Address.street does.
func (l *loader) isPartOfPrivate(v cue.Value, syntax ast.Expr) bool {
	if !l.hasPII || slotsIn(syntax) == nil || importOf(*slotsIn(syntax)[0]) != nil {
		return false
	}
	_, operands := v.Expr()
	return len(operands) == 2 && l.isPrivate(l.shapes(operands[0]))
}

// inherited returns the shapes of n as a reference to it has them. Narrowing a
// union that is declared elsewhere is no mistake, so dead branches are left out.
func (l *loader) inherited(n *node) []shape {
	shapes := changed(l.shapesOf(n), func(s *shape) {
		*s = s.through(false)
		s.inPlace = false
		if n.isNamed && len(s.origins) > 0 {
			s.origins[0].definition = n
		}
	})
	alive := lists.Keep(shapes, shape.isAlive)
	return choose(alive == nil, shapes, alive)
}

// through returns s as a reference or an embedding has it.
func (s shape) through(embedding bool) shape {
	s.origins = slices.Clone(s.origins)
	for i := range s.origins {
		s.origins[i].inherited, s.origins[i].incidental = true, s.origins[i].incidental || embedding
	}
	return s
}

// opened replaces each named definition with its own shapes.
func (l *loader) opened(shapes []shape) (open []shape) {
	for _, s := range shapes {
		if s.ref == nil {
			open = append(open, s)
			continue
		}
		if s.ref.isOpening {
			open = append(open, shape{value: s.value, kinds: model.AllKinds}.behind(s))
			continue
		}
		s.ref.isOpening = true
		for _, inner := range l.opened(l.inherited(s.ref)) {
			open = append(open, inner.behind(s))
		}
		s.ref.isOpening = false
		l.spend(1)
	}
	return open
}

// behind returns s with what the way to outer has shown.
func (s shape) behind(outer shape) shape {
	origins := outer.origins
	appendNew(&origins, s.origins...)
	s.origins, s.private, s.cut = origins, s.private || outer.private, cmp.Or(outer.cut, s.cut)
	s.picks = slices.Concat(outer.picks, s.picks)
	if outer.marked || s.branch == nil {
		s.branch, s.inPlace = outer.branch, outer.inPlace
	}
	s.marked = s.marked || outer.marked
	return s
}
