package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
)

// A listLiteral is one pair of brackets that went into a list.
type listLiteral struct {
	elements []term
	items    *term // nil for a closed list
}

func (b *builder) addList(t term, x *ast.ListLit) {
	if !b.restrict(x, listKind) {
		return
	}
	t.incidental = false
	var list listLiteral
	for _, element := range x.Elts {
		switch element := element.(type) {
		case *ast.Ellipsis:
			items := t.with(element.Type)
			if element.Type == nil {
				items.expr = top(element.Pos())
			}
			list.items = &items
		case *ast.Comprehension:
			b.refuse(b.comprehend(t, element, func(body term) { list.elements = append(list.elements, body) }))
		default:
			list.elements = append(list.elements, t.with(element))
		}
	}
	c := b.composite()
	c.lists = append(c.lists, list)
}

// addRepeat adds list.Repeat of a list in brackets, whose items may be types,
// and reports whether it is that.
func (b *builder) addRepeat(t term, list, times ast.Expr) bool {
	brackets, ok := list.(*ast.ListLit)
	if !ok || slices.ContainsFunc(brackets.Elts, func(x ast.Expr) bool { _, open := x.(*ast.Ellipsis); return open }) {
		return false
	}
	constant, _ := b.constantOf(t.with(times), intKind)
	n, hint := count(constant)
	if hint != "" {
		return false
	}
	repeated := &ast.ListLit{Lbrack: brackets.Lbrack, Rbrack: brackets.Rbrack}
	for range n {
		b.steps -= len(brackets.Elts)
		b.spend(times)
		repeated.Elts = append(repeated.Elts, brackets.Elts...)
	}
	b.addList(t, repeated)
	return true
}

func (b *builder) mergeLists() {
	c := b.v.composite
	length, open := 0, true
	for _, list := range c.lists {
		length, open = max(length, len(list.elements)), open && list.items != nil
	}
	c.elements = make([]*node, length)
	for i := range c.elements {
		c.elements[i] = nodeOf()
	}
	if open {
		c.items = nodeOf()
	}
	for _, list := range c.lists {
		if list.items == nil && len(list.elements) < length {
			b.fail(b.v.node.pos(), "make them agree, or end the shorter with ...", "a list of %d items conflicts with a list of %d", len(list.elements), length)
			return
		}
		for i, element := range c.elements {
			if i < len(list.elements) {
				element.terms = append(element.terms, list.elements[i])
			} else {
				element.terms = append(element.terms, *list.items)
			}
		}
		if open {
			c.items.terms = append(c.items.terms, *list.items)
		}
	}
}
