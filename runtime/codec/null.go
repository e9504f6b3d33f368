package codec

import (
	"unsafe"

	"github.com/go-faster/jx"
)

// Maybe is a field that is both optional and nullable. T is a pointer, slice or
// map, so a Value of nil is null. The zero Maybe is absent.
type Maybe[T any] struct {
	Value   T
	Present bool
}

// Some returns a Maybe that is present. Some of nil is null.
func Some[T any](v T) Maybe[T] { return Maybe[T]{Value: v, Present: true} }

// Null is null and nothing else.
func Null() Type[struct{}] { return typeOf[struct{}](nullNode{}) }

type nullNode struct{}

func (n nullNode) decode(d *decoder, kind jx.Type, p unsafe.Pointer) {
	if kind == jx.Null {
		d.skip()
	} else {
		d.mismatch(n, kind, p)
	}
}

func (nullNode) encode(e *encoder, _ unsafe.Pointer) { e.Null() }
func (nullNode) admits(kind jx.Type) bool            { return kind == jx.Null }
func (nullNode) wants() string                       { return "null" }

// Nullable is t or null, which is a nil pointer.
func Nullable[T any](t Type[T]) Type[*T] { return Type[*T]{orNull(pointerTo(t.shape))} }

// NullableList is t or null, which is a nil slice.
func NullableList[S ~[]T, T any](t Type[S]) Type[S] { return Type[S]{orNull(t.shape)} }

// NullableMap is t or null, which is a nil map.
func NullableMap[M ~map[string]T, T any](t Type[M]) Type[M] { return Type[M]{orNull(t.shape)} }

func orNull(s shape) shape { return shape{&nullableNode{s.node}, s.allocate, s.private} }

type nullableNode struct{ value node }

func (n *nullableNode) decode(d *decoder, kind jx.Type, p unsafe.Pointer) {
	switch {
	case kind == jx.Null:
		d.skip()
	case kind == jx.String || n.value.admits(kind): // a string may yet be repaired
		n.value.decode(d, kind, p)
	default:
		d.mismatch(n, kind, p)
	}
}

func (n *nullableNode) encode(e *encoder, p unsafe.Pointer) {
	if isNil(p) {
		e.Null()
	} else {
		n.value.encode(e, p)
	}
}

func (n *nullableNode) admits(kind jx.Type) bool { return kind == jx.Null || n.value.admits(kind) }

func (n *nullableNode) wants() string { return n.value.wants() + ", or null" }

// isNil reports whether the pointer, slice or map at p is nil.
func isNil(p unsafe.Pointer) bool { return *(*unsafe.Pointer)(p) == nil }

// A pointerNode is a pointer to a value.
type pointerNode struct {
	node
	allocate func(*decoder) unsafe.Pointer
}

//go:noinline
func pointerTo(target shape) shape {
	n := &pointerNode{node: target.node}
	switch target.node.(type) {
	case *textNode, *enumNode:
		n.allocate = func(d *decoder) unsafe.Pointer { return d.strings.next() }
	case *intNode[int64], *floatNode, *boolNode:
		n.allocate = func(d *decoder) unsafe.Pointer { return d.words.next() }
	default:
		n.allocate = func(*decoder) unsafe.Pointer { return target.allocate() }
	}
	return shape{n, allocate[Opaque], target.private}
}

func (n *pointerNode) decode(d *decoder, kind jx.Type, p unsafe.Pointer) {
	target := n.allocate(d)
	*(*unsafe.Pointer)(p) = target
	n.node.decode(d, kind, target)
}

func (n *pointerNode) encode(e *encoder, p unsafe.Pointer) {
	if isNil(p) { // part of a value that failed to decode
		e.Null()
	} else {
		n.node.encode(e, *(*unsafe.Pointer)(p))
	}
}

// omissible returns the shape of a field that holds a T or is nil: a *T, or a T
// that is a slice or a map.
func omissible[T any](field any, t Type[T]) shape {
	switch field.(type) {
	case **T:
		return pointerTo(t.shape)
	case *T:
		return t.shape
	}
	panic("codec: a field does not have the type that it is declared with")
}
