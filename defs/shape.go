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

// A shape is one alternative of a value, with what the way to it has shown.
type shape struct {
	value cue.Value
	kinds model.Kinds
	ref   *node // set if it is a named definition and nothing more
	cut   *rule // the lifted reference that led here

	constant    model.Value
	limits      []model.Limit
	excluded    []model.Value
	sized       string
	comparisons []*rule
	format      string       // that a validator asks for
	order       []*ast.Field // of a struct's fields, as far as the syntax shows it
	hasMatch    bool         // value has a matchN
	isOpaque    bool         // what it is shows only once it is joined with the rest
	isJoined    bool         // it is yet to be taken from the whole, by intersect

	origins []origin
	private bool     // it is a part of personal data
	branch  ast.Expr // of the last union on the way
	marked  bool     // with *
	inPlace bool     // that union was not reached through a reference
	picks   []pick   // of matchN

	problem *problem // why it cannot be compiled, or with no kinds, why nothing fits
	isFinal bool     // joining it with more cannot mend the problem
}

// An origin is a declaration, or a pair of braces, on the way to a shape.
type origin struct {
	syntax     ast.Node
	definition *node // the named one that it declares
	inherited  bool  // it was reached through a reference
	incidental bool  // it was embedded or is a pattern, so its comment is about something else
}

const composites = model.Lists | model.Objects

func (s shape) isComposite() bool { return s.isOpaque || s.kinds != 0 && s.kinds&^composites == 0 }

func (s shape) isAlive() bool { return s.kinds != 0 }

// isTop reports whether s admits anything.
func (s shape) isTop() bool {
	return s.kinds == model.AllKinds && s.ref == nil && s.comparisons == nil && s.problem == nil && !s.hasMatch && !s.isOpaque
}

// shapesOf returns n's alternatives, of which there is at least one.
func (l *loader) shapesOf(n *node) []shape {
	if n.shapes != nil {
		return n.shapes
	}
	outer := l.composed
	l.composed = false
	n.shapes = []shape{{value: n.value, kinds: model.AllKinds}} // to CUE a reference that leads back adds nothing
	shapes, whole := l.declaredShapes(n), n.value
	for _, other := range n.also {
		whole = whole.Unify(other.value)
		shapes = l.intersect(whole, nil, shapes, l.shapesOf(other))
	}
	if slices.ContainsFunc(shapes, func(s shape) bool { return s.isOpaque && s.problem != nil }) && whole.Err() == nil {
		shapes = l.reevaluated(whole, shapes, false)
	}
	n.shapes, n.composed, l.composed = shapes, l.composed, outer
	return shapes
}

// declaredShapes joins n's declarations in the order in which they are written.
func (l *loader) declaredShapes(n *node) []shape {
	if len(n.declarations()) < 2 || len(n.conjuncts) < 2 || n.parent == nil {
		return l.shapes(n.value)
	}
	rank := l.ranksOf(n.parent).of
	return l.conjunction(n.value, nil, slices.SortedStableFunc(slices.Values(n.conjuncts), func(a, b cue.Value) int { return rank(a) - rank(b) }))
}

// shapes takes a value apart by the expressions that CUE made it from.
func (l *loader) shapes(v cue.Value) []shape {
	l.spend(1)
	source := v.Source()
	if source != nil && source.Pos().IsValid() {
		l.at = source.Pos()
	}
	shapes := l.expand(v, bare(source))
	if field, ok := source.(*ast.Field); ok && field.Pos().IsValid() {
		isPattern := patternOf(field) != nil
		return changed(shapes, func(s *shape) {
			s.origins = append([]origin{{syntax: field}}, s.origins...)
			for i := range s.origins {
				s.origins[i].incidental = s.origins[i].incidental || isPattern
			}
		})
	}
	return shapes
}

// changed returns copies of the shapes, each with a change.
func changed(shapes []shape, change func(*shape)) []shape {
	shapes = slices.Clone(shapes)
	for i := range shapes {
		change(&shapes[i])
	}
	return shapes
}

func (l *loader) expand(v cue.Value, syntax ast.Expr) []shape {
	if literal, ok := syntax.(*ast.StructLit); ok {
		return l.braced(v, literal)
	}
	if name := standardName(syntax); isValidator(name) {
		return l.validator(v, syntax, name, nil)
	}
	if isOperation(syntax, token.AND) && sizedNames[standardName(*slotsIn(syntax)[0])] {
		return l.sized(v, *slotsIn(syntax)[0])
	}
	if target := cue.Dereference(v); target != v {
		return l.reference(v, syntax, target)
	}
	op, operands := v.Expr()
	switch {
	case op == cue.AndOp:
		return l.conjunction(v, syntax, operands)
	case isUnion(v, op, operands):
		return l.branchesOf(v, syntax, operands)
	case calledName(syntax) == "close" && len(operands) == 2:
		return l.closed(v, l.shapes(operands[1]))
	}
	return l.leaf(v, syntax, op, operands)
}

func (l *loader) conjunction(v cue.Value, syntax ast.Expr, operands []cue.Value) []shape {
	shapes := l.intersect(v, syntax, lists.Map(operands, l.shapes)...)
	// One of a field's declarations, taken alone, is wrong about what is closed.
	isAlone := func(s shape) bool { return s.isComposite() && slices.Contains(operands, s.value) }
	if !isOperation(syntax, token.AND) && slices.ContainsFunc(shapes, isAlone) {
		return l.withComposites(v, shapes, nil)
	}
	return shapes
}

// closed returns the shapes of a call of close. A definition is closed already.
func (l *loader) closed(v cue.Value, argument []shape) []shape {
	if len(argument) == 1 && argument[0].ref != nil && v.Err() == nil {
		return argument
	}
	return l.reevaluated(v, l.opened(argument), false)
}

func (l *loader) braced(v cue.Value, literal *ast.StructLit) (shapes []shape) {
	if r := l.ruleAt[literal]; r != nil {
		return l.lifted(v, r)
	}
	b := bracesOf(literal)
	var embedded [][]shape
	if b.embeds != nil {
		_, operands := v.Expr()
		embedded = lists.Map(operands[:len(operands)-choose(b.declares, 1, 0)], l.shapes) // the last is the rest of the struct
	}
	switch {
	case b.embeds != nil && !b.declares:
		shapes = l.intersect(v, nil, embedded...)
	case b.embeds == nil && !b.computes && v.Err() == nil:
		shapes = []shape{{value: v, kinds: model.Objects, order: fieldsUnder(literal)}}
	default:
		all := shape{kinds: model.AllKinds}
		for _, decl := range literal.Elts {
			if _, isEmbed := decl.(*ast.EmbedDecl); isEmbed && len(embedded) > 0 {
				all, embedded = all.with(l.summary(l.opened(embedded[0])).through(b.isStruct)), embedded[1:]
			}
			all.order = append(all.order, fieldsUnder(decl)...)
		}
		shapes = l.reevaluated(v, []shape{all}, !b.isStruct)
	}
	if ofType[*ast.Attribute](literal.Elts) == nil {
		return shapes
	}
	return changed(shapes, func(s *shape) { s.origins = append([]origin{{syntax: literal}}, s.origins...) })
}

// lifted returns the shape of what stands in a rule's place.
func (l *loader) lifted(v cue.Value, r *rule) []shape {
	s := shape{value: v, kinds: model.AllKinds}
	switch r.kind {
	case sizeRule:
		s.kinds = model.LimitIn(r.operator, "").Kinds
	case matchRule:
		s.hasMatch = true
	case comparisonRule:
		s.comparisons = []*rule{r}
	case referenceRule:
		field := v.LookupPath(cue.MakePath(cue.Hid(r.label, cmp.Or(l.packages[r.syntax.Pos().File()].ID(), "_"))))
		if field.Exists() {
			return changed(l.shapes(payload(field)), func(s *shape) { s.cut = r })
		}
	}
	return []shape{s}
}

func (l *loader) branchesOf(v cue.Value, syntax ast.Expr, branches []cue.Value) (shapes []shape) {
	_, isWritten := syntax.(*ast.BinaryExpr)
	hasDefault := hasStar(syntax)
	for _, branch := range branches {
		written := l.branchAt(branch)
		if isBottom(bare(written)) {
			continue
		}
		shapes = append(shapes, changed(l.shapes(branch), func(s *shape) {
			s.marked = isMarked(written) || s.marked && !hasDefault
			if s.branch == nil || isMarked(written) {
				s.branch, s.inPlace = written, isWritten
			}
		})...)
	}
	// Value.Expr leaves out a default that it takes another branch to admit.
	if hasDefault && !slices.ContainsFunc(shapes, func(s shape) bool { return s.marked }) {
		if preferred, _ := v.Default(); preferred.Kind()&^(cue.ListKind|cue.StructKind) != 0 {
			left := changed(l.leaf(preferred, nil, cue.NoOp, nil), func(s *shape) { s.branch, s.marked, s.inPlace = syntax, true, true })
			shapes = append(left, shapes...)
		}
	}
	if shapes == nil {
		return l.failed(v, syntax)
	}
	return shapes
}

func hasStar(union ast.Expr) bool {
	return isMarked(union) || isOperation(union, token.OR) && slices.ContainsFunc(slotsIn(union), func(branch *ast.Expr) bool { return hasStar(*branch) })
}

func (l *loader) branchAt(branch cue.Value) ast.Expr {
	syntax := bare(branch.Source())
	if r := l.ruleAt[syntax]; r != nil {
		syntax = bare(r.syntax)
	}
	if written := l.branches[syntax]; written != nil {
		return written
	}
	return choose(syntax != nil && syntax.Pos().IsValid(), syntax, nil)
}

// kindsOf returns the kinds that some of the shapes admit.
func (l *loader) kindsOf(shapes ...shape) (kinds model.Kinds) {
	for _, s := range l.opened(shapes) {
		kinds |= s.kinds
	}
	return kinds
}

// isPrivate reports whether any of the shapes is personal data as a whole.
func (l *loader) isPrivate(shapes []shape) bool {
	return slices.ContainsFunc(l.opened(shapes), shape.isPrivate)
}

func (s shape) isPrivate() bool { return s.private || named("pii", s.attributes()) != nil }
