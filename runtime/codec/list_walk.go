package codec

import "github.com/go-faster/jx"

func (n *listNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Array {
		d.mismatch(n, kind, p)
		return
	}
	count := n.decodeItems(d, p)
	if count == 0 && !n.tuple {
		n.rest.grow(d, as[sliceHeader](p), 0) // nil would mean absent or null
	}
	if count < len(n.leading) || n.rest == nil && count > len(n.leading) {
		d.wrongShape(func() string { return n.size.refusal(&d.findings, count) })
	} else {
		n.size.check(&d.findings, count)
	}
	d.fit, d.lastList = 0, listSize{n, count}
}

func (n *listNode) decodeItems(d *decoder, p pointer) (count int) {
	items, err := d.in.ArrIter()
	d.enter(err)
	repeats, h, run := n.newRepeatFinder(&d.findings), n.restOf(p), n.run
	for ; d.err == nil && items.Next(); count++ {
		var item Value
		switch {
		case count < len(n.leading):
			item = n.itemOf(p, count)
		case h != nil && !d.hasEnoughFaults() && (h.len < h.cap || n.makeRoom(d, h, &items)):
			item = Value{&n.rest.shape, n.rest.add(h)}
		default:
			d.skip() // refused already, so spend no memory on it
			continue
		}
		mark := len(d.notes)
		item.shape.node.decode(d, d.next(n.expected), item.at)
		if repeats != nil && d.err == nil {
			d.spend(repeats.add(count, item))
		}
		d.underIndex(mark, count)
		if run != nil && h.len < h.cap {
			start := d.cursor
			if after, ok := run.decodeRun(d, items, p); ok {
				items, count = after, h.len-1
			} else {
				d.cursor, run = start, nil
			}
		}
	}
	d.leave(items.Err())
	return count
}

// A listSize is how many items a list of some type had.
type listSize struct {
	of    *listNode
	count int
}

const (
	firstCapacity, maxFirstCapacity = 4, 256
	// maxGuessedBytes is how large a slice grows before its items are counted.
	maxGuessedBytes = 256 << 10
)

// makeRoom grows a full slice, for which it may have to count the items that are
// still to come. It fails if they are too many, or would take too much memory.
func (n *listNode) makeRoom(d *decoder, h *sliceHeader, items *jx.ArrIter) bool {
	most := n.size.max - len(n.leading)
	if d.shapeOnly {
		most = unlimited
	}
	if h.len >= most {
		return false
	}
	// Faster than with append, as copying a short list would cost as much as reading it.
	capacity := max(firstCapacity, 4*h.len)
	if h.len == 0 && d.lastList.of == n { // rows tend to be alike
		capacity = min(d.lastList.count, maxFirstCapacity)
	}
	if capacity*n.rest.itemSize > maxGuessedBytes {
		capacity = h.len + d.countItems(*items)
	}
	return n.rest.grow(d, h, max(h.len+1, min(capacity, most)))
}

// countItems counts the item that comes next and those after it, and reads none.
func (d *decoder) countItems(items jx.ArrIter) (count int) {
	saved := d.cursor
	for more := true; more; more = d.err == nil && items.Next() {
		d.skip()
		count++
	}
	d.cursor = saved
	return count
}

// itemOf returns item i of the list at p.
func (n *listNode) itemOf(p pointer, i int) Value {
	if i < len(n.leading) {
		return Value{&n.leading[i].shape, n.leading[i].in(p)}
	}
	return Value{&n.rest.shape, n.rest.item(n.restOf(p), i-len(n.leading))}
}

func (n *listNode) encode(e *encoder, p pointer) {
	if e.canonical && e.digests != nil && n.unique && !n.tuple {
		n.encodeDigested(e, p)
	} else {
		n.encodeItems(e, p)
	}
}

func (n *listNode) encodeItems(e *encoder, p pointer) {
	if !e.open('[') {
		return
	}
	count, written, firstPart := len(n.leading), 0, len(e.parts)
	if h := n.restOf(p); h != nil {
		count += h.len
	}
	if n.run != nil {
		written = n.run.encodeRun(e, p)
	}
	var repeats *repeatFinder
	if !e.canonical {
		repeats = n.newRepeatFinder(&e.findings)
	}
	anyOrder := e.form.Folded && n.unique && !n.tuple
	for i := written; i < count && e.hasRoom(0); i++ {
		mark, start := len(e.notes), len(e.Buf)
		item := n.itemOf(p, i)
		item.shape.node.encode(e, item.at)
		if repeats != nil && !e.stopped {
			repeats.add(i, item)
		}
		e.underIndex(mark, i)
		if anyOrder {
			e.endPart(start)
		} else {
			e.comma()
		}
	}
	e.sortParts(firstPart, dropRepeats)
	e.close(']')
	n.size.check(&e.findings, count)
}
