package codec

import (
	"math"

	"github.com/go-faster/jx"
)

// A runner is a node that can go through a list of its values in one tight loop.
// It leaves to the list any item that is not plainly valid.
type runner interface {
	// decodeRun fills the slice at list to its capacity, or else reads all the items.
	// If it fails, the slice is as before, and the caller puts the cursor back.
	decodeRun(d *decoder, items jx.ArrIter, list pointer) (after jx.ArrIter, ok bool)
	// encodeRun returns how many items it wrote.
	encodeRun(e *encoder, list pointer) int
}

func (n *intNode[T]) decodeRun(d *decoder, items jx.ArrIter, list pointer) (jx.ArrIter, bool) {
	values := *as[[]T](list)
	for len(values) < cap(values) && items.Next() {
		v, ok := readInteger[T](&d.in)
		if !ok || !n.accepts(v) {
			return items, false
		}
		values = append(values, v)
	}
	*as[[]T](list) = values
	return items, true
}

func (n *floatNode) decodeRun(d *decoder, items jx.ArrIter, list pointer) (jx.ArrIter, bool) {
	values := *as[[]float64](list)
	for len(values) < cap(values) && items.Next() {
		kind := d.in.Next()
		raw, err := d.in.Raw() // jx.Float64 takes 1-2 for a number, and rounds twice
		if kind != jx.Number || err != nil {
			return items, false
		}
		v, err := parseFloat(view(raw))
		if err != nil || math.Abs(v) >= manyDigits && hasExponent(raw) || !n.accepts(v) {
			return items, false
		}
		values = append(values, v)
	}
	*as[[]float64](list) = values
	return items, true
}

func (n *intNode[T]) encodeRun(e *encoder, list pointer) (count int) {
	buf := e.Buf
	for _, v := range *as[[]T](list) {
		if !n.accepts(v) || len(buf) > e.maxEnd {
			break
		}
		buf = append(appendInteger(buf, v), ',')
		count++
	}
	e.Buf = buf
	return count
}

func (n *floatNode) encodeRun(e *encoder, list pointer) (count int) {
	buf := e.Buf
	for _, v := range *as[[]float64](list) {
		if !n.accepts(v) || len(buf) > e.maxEnd || e.canonical && v == 0 {
			break
		}
		buf = append(appendFloat(buf, v), ',')
		count++
	}
	e.Buf = buf
	return count
}
