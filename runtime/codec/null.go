package codec

import (
	"reflect"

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

// A maybeNode is the Value of a Maybe, which it marks as Present.
type maybeNode struct {
	node
	value   *shape
	present uintptr // the offset of that field
}

func (n *maybeNode) decode(d *decoder, kind jx.Type, p pointer) {
	*as[bool](p.plus(n.present)) = true
	n.node.decode(d, kind, p)
}

func (n *maybeNode) isSet(p pointer) bool {
	return *as[bool](p.plus(n.present)) || !n.value.holdsNothing(p)
}

func (n *maybeNode) inner() node { return n.node }

// Null is null and nothing else.
func Null() Type[struct{}] { return shapeOf((*struct{})(nil), nullNode{}) }

type nullNode struct{}

func (n nullNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind == jx.Null {
		d.skip()
	} else {
		d.mismatch(n, kind, p)
	}
}

func (nullNode) encode(e *encoder, _ pointer) { e.Null() }
func (nullNode) admits(kind jx.Type) bool     { return kind == jx.Null }
func (nullNode) wants() string                { return "null" }

// Nullable is t or null, which is a nil pointer.
func Nullable[T any](t Type[T]) Type[*T] { return orNull(pointerTo(t)) }

// NullableSlice is t or null, which is a nil slice.
func NullableSlice[S ~[]T, T any](t Type[S]) Type[S] { return orNull(t) }

// NullableMap is t or null, which is a nil map.
func NullableMap[M ~map[string]T, T any](t Type[M]) Type[M] { return orNull(t) }

// NullableZero is t or null, which is the zero value, as of a sql.NullString.
func NullableZero[T any](t Type[T]) Type[T] { return orNull(t) }

//go:noinline
func orNull(s *shape) *shape { return s.with(&nullableNode{s.node, *s}) }

type nullableNode struct {
	value   node
	storage shape
}

func (n *nullableNode) decode(d *decoder, kind jx.Type, p pointer) {
	switch {
	case kind == jx.Null:
		d.skip()
	case kind == jx.String && !d.strict && !n.value.admits(kind) && d.isQuotedNull():
		d.skip()
		d.repaired(QuotedJSON)
	case kind == jx.String || n.value.admits(kind): // a string may yet be repaired
		n.value.decode(d, kind, p)
	default:
		d.mismatch(n, kind, p)
	}
}

func (n *nullableNode) encode(e *encoder, p pointer) {
	if n.storage.holdsNothing(p) {
		e.Null()
	} else {
		n.value.encode(e, p)
	}
}

func (n *nullableNode) admits(kind jx.Type) bool { return kind == jx.Null || n.value.admits(kind) }

func (n *nullableNode) inner() node { return n.value }

func (n *nullableNode) wants() string { return n.value.wants() + ", or null" }

// A pointerNode is a pointer to a value.
type pointerNode struct {
	node
	allocate func() pointer
	size     int
}

//go:noinline
func pointerTo(target *shape) *shape {
	return newShape(reflect.PointerTo(target.goType), &pointerNode{target.node, target.allocate, target.size()}).privateIf(target.private)
}

func (n *pointerNode) decode(d *decoder, kind jx.Type, p pointer) {
	n.node.decode(d, kind, n.fill(d, p))
}

// fill makes the pointer at p point to a new value, which it returns.
func (n *pointerNode) fill(d *decoder, p pointer) pointer {
	d.spend(n.size)
	target := n.allocate()
	*as[pointer](p) = target
	return target
}

func (n *pointerNode) encode(e *encoder, p pointer) {
	if p.target().isNil() { // part of a value that failed to decode
		e.Null()
	} else {
		n.node.encode(e, p.target())
	}
}

func (n *pointerNode) inner() node { return n.node }
