package codec

import (
	"reflect"
	"unsafe"
)

// A pointer is the address of a Go value whose type only its node knows. All of
// the package's use of unsafe is in this file. It is sound because a node gets
// its pointers from typed declarations, which the compiler has checked.
type pointer struct{ address unsafe.Pointer }

func pointerOf[T any](v *T) pointer { return pointer{unsafe.Pointer(v)} }

// as gives p its type again.
func as[T any](p pointer) *T { return (*T)(p.address) }

func allocate[T any]() pointer { return pointerOf(new(T)) }

func assign[T any](dst, src pointer) { *as[T](dst) = *as[T](src) }

func (p pointer) isNil() bool { return p.address == nil }

func (p pointer) plus(offset uintptr) pointer { return pointer{unsafe.Add(p.address, offset)} }

func (p pointer) offsetFrom(base pointer) uintptr { return uintptr(p.address) - uintptr(base.address) }

// target returns the first word of the pointer, slice or map at p, which is nil
// just when that is.
func (p pointer) target() pointer { return *as[pointer](p) }

// reflected returns the value at p, which is of type t.
func (p pointer) reflected(t reflect.Type) reflect.Value { return reflect.NewAt(t, p.address).Elem() }

// A sliceHeader is how Go lays out any slice.
type sliceHeader struct {
	data     pointer
	len, cap int
}

func resized[T any](h sliceHeader, capacity int) sliceHeader {
	items := make([]T, capacity)
	copy(items, unsafe.Slice(as[T](h.data), h.len))
	return sliceHeader{pointerOf(unsafe.SliceData(items)), h.len, capacity}
}

// view and viewBytes convert without a copy, for bytes that nothing writes to.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func viewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
