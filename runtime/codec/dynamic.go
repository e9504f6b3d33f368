package codec

import "reflect"

// The declarations here need no Go struct, so that a type can be built at run
// time, from a definition for which no code was generated.

// Opaque holds a value of a type that is not known at compile time. It has the
// layout of a slice, so it can also stand in for a pointer or a map.
type Opaque []struct{}

// Erase hides t's Go type.
func Erase(t AnyType) Type[Opaque] {
	return shapeOf((*Opaque)(nil), pointerTo(t).node).privateIf(t.private)
}

// ExactNumber is a [Number] that keeps all its digits, and is judged by them.
func ExactNumber(rules ...NumberRule) Type[Opaque] {
	return Erase(shapeOf((*string)(nil), &digitsNode{newFloat(rules)}))
}

// ExactTime is a [Time] that keeps its spelling.
func ExactTime(rules ...TextRule) Type[Opaque] {
	return Erase(shapeOf((*string)(nil), &spelledTimeNode{&timeNode{newText(rules)}}))
}

// A Frame stands in for a Go struct. Its methods are the functions of their names.
type Frame struct {
	Fields []Opaque
	// Extra and More are one place, for [Extra] or for [MoreItems].
	Extra *map[string]Opaque
	More  *[]Opaque

	sample any
}

// NewFrame returns a Frame with n fields.
func NewFrame(n int) *Frame {
	sample := reflect.New(reflect.ArrayOf(n+1, reflect.TypeFor[Opaque]()))
	places := sample.Elem().Slice(0, n+1).Interface().([]Opaque)
	rest := pointerOf(&places[n])
	return &Frame{places[:n], as[map[string]Opaque](rest), as[[]Opaque](rest), sample.Interface()}
}

// Struct declares an object.
func (f *Frame) Struct(members []Member) AnyType {
	count := len(f.Fields) + 1
	return newStruct(f.sample, members, func() pointer { return pointerOf(&make([]Opaque, count)[0]) })
}

// Tuple declares a tuple.
func (f *Frame) Tuple(elements []Element, rules ...ListRule) AnyType {
	return shapeOf(f.sample, newTuple(layoutOf(f.sample), elements, rules))
}

// Union declares a union.
func (f *Frame) Union(branches []Branch) AnyType { return newUnion(f.sample, unionNode{}, branches) }

// ExclusiveUnion declares a union whose values match only one branch.
func (f *Frame) ExclusiveUnion(branches []Branch) AnyType {
	return newUnion(f.sample, unionNode{exclusive: true}, branches)
}

// TaggedUnion declares a union that a string field tells apart.
func (f *Frame) TaggedUnion(tag string, branches []Branch) AnyType {
	return newUnion(f.sample, unionNode{tag: tag}, branches)
}
