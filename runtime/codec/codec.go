// Package codec reads and writes the JSON of generated types.
//
// Generated code declares one [Type] for each Go type. That declaration is all
// there is to decoding with validation, encoding, hashing and finding personal
// data, so these cannot disagree. Programs use [Maybe] and [Error]; the rest
// is for generated code and the runtime.
//
// A Type reaches struct fields by offset. The offsets come from typed pointers,
// so a declaration that does not fit its field does not compile.
//
// Whatever is generic here, or is inlined with a closure in it, is compiled
// again for each type or rule in a user's package. So Type has no methods, the
// generic functions only check types and pass their arguments on, and the
// functions that build declarations are marked noinline.
package codec

import (
	"reflect"

	"github.com/go-faster/jx"
)

// Default limits.
const (
	DefaultMaxDepth      = 64
	DefaultMaxViolations = 20
)

// A Type describes the JSON of the Go type T and the constraints on it.
type Type[T any] AnyType

// An AnyType is a [Type] of whatever Go type. Each Type is assignable to it.
type AnyType = *shape

type shape struct {
	node     node
	goType   reflect.Type
	allocate func() pointer
	nilable  bool // the Go type is a pointer, a slice or a map
	private  bool // the value, or each of its items, is personal data
}

// shapeOf returns the shape of what sample points to, or would if it were not nil.
//
//go:noinline
func shapeOf(sample any, n node) *shape { return newShape(reflect.TypeOf(sample).Elem(), n) }

func newShape(goType reflect.Type, n node) *shape {
	kind := goType.Kind()
	return &shape{node: n, goType: goType, allocate: allocatorOf(goType), nilable: kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map}
}

// with returns s with another node for the same Go type.
func (s shape) with(n node) *shape {
	s.node = n
	return &s
}

// privateIf passes on what is known of a container's items.
func (s shape) privateIf(private bool) *shape {
	s.private = private
	return &s
}

// holdsNothing reports whether the value at p is nil, or zero.
func (s *shape) holdsNothing(p pointer) bool {
	if s.nilable {
		return p.target().isNil()
	}
	return p.reflected(s.goType).IsZero()
}

func (s *shape) size() int { return int(s.goType.Size()) }

// A node reads and writes values of some Go type. Each p points to one.
type node interface {
	// decode reads the next value, of the given kind, into a zero value.
	decode(d *decoder, kind jx.Type, p pointer)
	encode(e *encoder, p pointer)
	admits(kind jx.Type) bool
	// wants completes the phrase "must be".
	wants() string
}

// A wrapper is a node that adds to another one.
type wrapper interface{ inner() node }

// unwrap returns the node that says what kind of value n has.
func unwrap(n node) node {
	for {
		w, ok := n.(wrapper)
		if !ok {
			return n
		}
		n = w.inner()
	}
}
