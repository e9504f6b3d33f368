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

// pointerIn returns the Go pointer that v holds.
func pointerIn(v any) pointer { return pointer{reflect.ValueOf(v).UnsafePointer()} }

func allocate[T any]() pointer { return pointer{unsafe.Pointer(new(T))} }

// allocatorOf spares the usual optional values the time that reflection takes.
func allocatorOf(t reflect.Type) func() pointer {
	switch t.Kind() {
	case reflect.String:
		return allocate[string]
	case reflect.Int64, reflect.Float64:
		return allocate[int64]
	case reflect.Slice:
		return allocate[Opaque]
	case reflect.Bool:
		return allocate[bool]
	default:
		return func() pointer { return pointer{reflect.New(t).UnsafePointer()} }
	}
}

func assign[T any](dst, src pointer) { *(*T)(dst.address) = *(*T)(src.address) }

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
	copy(items, unsafe.Slice((*T)(h.data.address), h.len))
	return sliceHeader{pointer{unsafe.Pointer(unsafe.SliceData(items))}, h.len, capacity}
}

// set copies the value at src, which is of type t.
func (p pointer) set(t reflect.Type, src pointer) { p.reflected(t).Set(src.reflected(t)) }

// view and viewBytes convert without a copy, for bytes that nothing writes to.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func viewBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
