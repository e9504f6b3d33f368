package codec

import (
	"sync"
	"unsafe"

	"github.com/go-faster/jx"
)

// A Member is a field of an object, or a rule about its fields.
type Member func(*objectNode, layout)

// Required is a field that must be given.
func Required[T any](name string, at *T, t Type[T]) Member {
	return newField(name, unsafe.Pointer(at), t.shape, required)
}

// Optional is a field that may be left out. F is *T, or T if that is a slice or
// a map.
func Optional[F, T any](name string, at *F, t Type[T]) Member {
	return newField(name, unsafe.Pointer(at), omissible(at, t), nilIfAbsent)
}

// OptionalNullable is a field that may be left out, of a type that is nullable.
func OptionalNullable[T any](name string, at *Maybe[T], t Type[T]) Member {
	return newFlagged(name, unsafe.Pointer(at), shape{t.node, allocate[Maybe[T]], t.private}, unsafe.Offsetof(at.Present))
}

// Defaulted is a field that takes the given JSON value when it is left out.
func Defaulted[T any](name string, at *T, t Type[T], value string) Member {
	return newDefaulted(name, unsafe.Pointer(at), t.shape, unsafe.Sizeof(*at), assign[T], value)
}

func assign[T any](dst, src unsafe.Pointer) { *(*T)(dst) = *(*T)(src) }

//go:noinline
func newField(name string, at unsafe.Pointer, s shape, presence presence) Member {
	return field{presence: presence}.member(name, at, s)
}

//go:noinline
func newFlagged(name string, at unsafe.Pointer, s shape, flag uintptr) Member {
	return field{presence: flagged, flag: flag}.member(name, at, shape{&flaggedNode{s.node, flag}, s.allocate, s.private})
}

// A flaggedNode is the Value of a Maybe, which it marks as Present.
type flaggedNode struct {
	node
	flag uintptr
}

func (n *flaggedNode) decode(d *decoder, kind jx.Type, p unsafe.Pointer) {
	*(*bool)(unsafe.Add(p, n.flag)) = true
	n.node.decode(d, kind, p)
}

//go:noinline
func newDefaulted(name string, at unsafe.Pointer, s shape, size uintptr, assign func(dst, src unsafe.Pointer), value string) Member {
	f := field{presence: defaulted, size: size, defaultForm: constantForm(s.node, s.allocate, value)}
	f.setDefault = func(d *decoder, p unsafe.Pointer) { d.decodeConstant(value, s.node, p) }
	if _, ok := s.node.(scalar); ok {
		decoded := s.allocate()
		Value{s.node, decoded}.Decode([]byte(value), Options{})
		f.setDefault = func(_ *decoder, p unsafe.Pointer) { assign(p, decoded) }
	}
	return f.member(name, at, s)
}

// A scalar is a node whose values a handler cannot change for the next call, so
// that one decoded default serves all.
type scalar interface{ isScalar() }

func (*textNode) isScalar()   {}
func (*enumNode) isScalar()   {}
func (*intNode[T]) isScalar() {}
func (*floatNode) isScalar()  {}
func (*boolNode) isScalar()   {}

type presence uint8

const (
	required presence = iota
	defaulted
	nilIfAbsent
	flagged // a Maybe
)

type field struct {
	slot
	name     string
	presence presence
	private  bool
	label    string  // `"name":`
	flag     uintptr // offset of Maybe.Present
	allocate func() unsafe.Pointer

	size        uintptr
	setDefault  func(*decoder, unsafe.Pointer)
	defaultForm func() string
}

func (f field) member(name string, at unsafe.Pointer, s shape) Member {
	var label jx.Writer
	label.FieldStart(name)
	f.name, f.label, f.node, f.private, f.allocate = name, label.String(), s.node, s.private, s.allocate
	return func(n *objectNode, l layout) {
		f.offset = l.offset(at)
		n.fields = append(n.fields, f)
	}
}

// isSet reports whether the field has a value in the struct at p.
func (f *field) isSet(p unsafe.Pointer) bool {
	switch f.presence {
	case nilIfAbsent:
		return !isNil(f.in(p))
	case flagged:
		return *(*bool)(unsafe.Add(f.in(p), f.flag)) || !isNil(f.in(p))
	default:
		return true
	}
}

// form returns the field's value in a form that compares with constantForm's.
func (f *field) form(p unsafe.Pointer) string { return view(comparableForm(nil, f.node, f.in(p))) }

func (f *field) isAtDefault(p unsafe.Pointer) bool {
	return f.presence == defaulted && f.form(p) == f.defaultForm()
}

// isUnset reports whether a defaulted field holds a zero that it does not admit.
func (f *field) isUnset(e *encoder, p unsafe.Pointer) bool {
	for _, b := range unsafe.Slice((*byte)(f.in(p)), f.size) {
		if b != 0 {
			return false
		}
	}
	start := len(e.Buf)
	found := e.quietly(func() { f.node.encode(e, f.in(p)) })
	e.Buf = e.Buf[:start]
	return found.faults > 0
}

// constantForm returns the comparable form of a JSON constant, or "" if n does
// not admit it. The work is put off until recursive types are complete.
func constantForm(n node, allocate func() unsafe.Pointer, value string) func() string {
	return sync.OnceValue(func() string {
		d, p := newDecoder(&Options{}), allocate()
		defer d.release()
		if !d.decodeConstant(value, n, p) {
			return ""
		}
		return string(comparableForm(nil, n, p))
	})
}

// decodeConstant decodes JSON that is part of a declaration, not of the input.
func (d *decoder) decodeConstant(value string, n node, p unsafe.Pointer) (valid bool) {
	found := d.quietly(func() { d.decodeFrom(viewBytes(value), n, p) })
	return found.faults == 0 && d.err == nil
}
