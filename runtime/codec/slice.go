package codec

// A slice is a Go slice of some type, at an offset in a value.
type slice struct {
	slot     // the shape is that of an item
	itemSize int
	resized  resizer
}

// A resizer returns a copy of a slice that has the given capacity.
type resizer = func(h sliceHeader, capacity int) sliceHeader

func sliceOf(items *shape, resized resizer) *slice {
	return &slice{slot: slot{shape: *items}, itemSize: items.size(), resized: resized}
}

func (s *slice) item(h *sliceHeader, i int) pointer { return h.data.plus(uintptr(i * s.itemSize)) }

// add lengthens a slice that has room, and returns its new item.
func (s *slice) add(h *sliceHeader) pointer {
	h.len++
	return s.item(h, h.len-1)
}

// grow gives a slice more room, unless that would take too much memory.
func (s *slice) grow(d *decoder, h *sliceHeader, capacity int) bool {
	d.spend((capacity - h.cap) * s.itemSize)
	if d.err == nil {
		*h = s.resized(*h, capacity)
	}
	return d.err == nil
}
