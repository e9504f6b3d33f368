package codec

import (
	"github.com/go-faster/jx"
)

// A ListRule constrains a list or a tuple.
type ListRule func(*listRules)

// MinItems sets the fewest items.
//
//go:noinline
func MinItems(n int) ListRule { return func(r *listRules) { r.size.min = max(r.size.min, n) } }

// MaxItems sets the most items.
//
//go:noinline
func MaxItems(n int) ListRule { return func(r *listRules) { r.size.max = min(r.size.max, n) } }

// UniqueItems forbids equal items.
//
//go:noinline
func UniqueItems() ListRule { return func(r *listRules) { r.unique = true } }

type listRules struct {
	size   size
	unique bool
}

func newListRules(rules []ListRule) listRules {
	r := listRules{size: anySize("item")}
	for _, rule := range rules {
		rule(&r)
	}
	return r
}

func (r *listRules) admits(kind jx.Type) bool { return kind == jx.Array }

func (r *listRules) wants() string { return r.size.of("a list") }

// List is a list of items that meets all of rules. A nil slice is the empty list.
func List[T any](items Type[T], rules ...ListRule) Type[[]T] {
	return newList((*[]T)(nil), items, resized[T], rules)
}

// NamedList is List for a declared slice type.
func NamedList[S ~[]T, T any](items Type[T], rules ...ListRule) Type[S] {
	return newList((*S)(nil), items, resized[T], rules)
}

//go:noinline
func newList(sample any, items *shape, resized resizer, rules []ListRule) *shape {
	n := &listNode{listRules: newListRules(rules), rest: sliceOf(items, resized)}
	if !n.unique {
		n.run, _ = items.node.(runner)
	}
	if kind := expectedOf(items.node); kind != jx.Number { // whose text would come with the space before it
		n.expected = kind
	}
	return shapeOf(sample, n).privateIf(items.private)
}

// Tuple is a list whose leading items each have a field of T. The elements come
// from [Item], then at most one from [MoreItems].
func Tuple[T any](elements func(*T) []Element, rules ...ListRule) Type[T] {
	v := new(T)
	return shapeOf(v, newTuple(layoutOf(v), elements(v), rules))
}

// An Element is a part of a tuple.
type Element func(*listNode, layout)

// Item is the next item of a tuple.
func Item[T any](field *T, t Type[T]) Element { return newItem(field, t) }

//go:noinline
func newItem(at any, item *shape) Element {
	return func(n *listNode, l layout) { n.leading = append(n.leading, slot{*item, l.offset(at)}) }
}

// MoreItems is all further items of a tuple.
func MoreItems[T any](field *[]T, t Type[T]) Element {
	return newMoreItems(field, sliceOf(t, resized[T]))
}

//go:noinline
func newMoreItems(at any, items *slice) Element {
	return func(n *listNode, l layout) { n.rest, items.offset = items, l.offset(at) }
}

func newTuple(l layout, elements []Element, rules []ListRule) *listNode {
	n := &listNode{listRules: newListRules(rules), tuple: true}
	for _, add := range elements {
		add(n, l)
	}
	MinItems(len(n.leading))(&n.listRules)
	if n.rest == nil {
		MaxItems(len(n.leading))(&n.listRules)
	}
	return n
}

type listNode struct {
	listRules
	tuple    bool
	leading  []slot
	rest     *slice  // nil for a closed tuple
	run      runner  // the node of the items, if it is one
	expected jx.Type // see decoder.next
}

// restOf returns the slice of the list at p, or nil for a closed tuple.
func (n *listNode) restOf(p pointer) *sliceHeader {
	if n.rest == nil {
		return nil
	}
	return as[sliceHeader](n.rest.in(p))
}
