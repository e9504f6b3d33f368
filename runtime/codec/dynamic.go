package codec

import "unsafe"

// The declarations here need no Go struct, so that a type can be built at run
// time. That is how toolgen checks examples and defaults by the same rules as
// the code that it generates.

// Opaque holds a value of a type that is not known at compile time. It has the
// layout of a slice, so it can also stand in for a pointer or a map.
type Opaque []struct{}

// Erase hides t's Go type.
func Erase[T any](t Type[T]) Type[Opaque] { return Type[Opaque]{pointerTo(t.shape)} }

// OpaqueStruct is [Struct] for n fields, and a map that [Extra] may use.
func OpaqueStruct(n int, members func(fields []Opaque, extra *map[string]Opaque) []Member) Type[Opaque] {
	return opaque(n+1, func(l layout, fields []Opaque) node {
		return newObject(l, nil, members(fields, (*map[string]Opaque)(unsafe.Pointer(&fields[n])))).node
	})
}

// OpaqueTuple is [Tuple] for n items, and a slice that [MoreItems] may use.
func OpaqueTuple(n int, elements func(items []Opaque, more *[]Opaque) []Element, rules ...ListRule) Type[Opaque] {
	return opaque(n+1, func(l layout, items []Opaque) node {
		return newTuple(l, elements(items, (*[]Opaque)(unsafe.Pointer(&items[n]))), rules)
	})
}

// OpaqueUnion is [Union], or [ExclusiveUnion], or with a tag [TaggedUnion], for
// n branches.
func OpaqueUnion(n int, tag string, exclusive bool, branches func(fields []Opaque) []Branch) Type[Opaque] {
	return opaque(n, func(l layout, fields []Opaque) node {
		union := &unionNode{tag: tag, exclusive: exclusive, allocate: func() unsafe.Pointer { return newOpaques(n) }}
		union.assign = func(dst, src unsafe.Pointer) { copy(unsafe.Slice((*Opaque)(dst), n), unsafe.Slice((*Opaque)(src), n)) }
		return union.declare(l, branches(fields)).node
	})
}

// opaque declares a type over an array of n fields.
func opaque(n int, declare func(layout, []Opaque) node) Type[Opaque] {
	base := newOpaques(n)
	inner := declare(layout{base, uintptr(n) * unsafe.Sizeof(Opaque{})}, unsafe.Slice((*Opaque)(base), n))
	return Type[Opaque]{pointerTo(shape{node: inner, allocate: func() unsafe.Pointer { return newOpaques(n) }})}
}

func newOpaques(n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]Opaque, n))) }
