package codec

import "reflect"

// A layout is a sample value, from which the offsets of its fields are read.
type layout struct {
	base pointer
	size uintptr
}

func layoutOf(sample any) layout {
	return layout{pointerIn(sample), reflect.TypeOf(sample).Elem().Size()}
}

// offset locates a pointer to a field of the sample.
func (l layout) offset(field any) uintptr {
	offset := pointerIn(field).offsetFrom(l.base)
	if offset > l.size {
		panic("codec: a field is not part of the value that is being declared")
	}
	return offset
}

// A slot is a field of a struct.
type slot struct {
	shape
	offset uintptr
}

func (s *slot) in(p pointer) pointer { return p.plus(s.offset) }

// isNothing reports whether the field of the struct at p is nil, or zero.
func (s *slot) isNothing(p pointer) bool { return s.holdsNothing(s.in(p)) }

// A bitset marks fields by index. It allocates only past the first 64.
type bitset struct {
	low  uint64
	high map[int]bool
}

func (b *bitset) add(i int) {
	if i < 64 {
		b.low |= 1 << (i & 63)
		return
	}
	if b.high == nil {
		b.high = map[int]bool{}
	}
	b.high[i] = true
}

func (b *bitset) has(i int) bool {
	if i < 64 {
		return b.low&(1<<(i&63)) != 0
	}
	return b.high[i]
}
