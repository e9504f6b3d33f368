package codec

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-faster/jx"
)

// Any is any JSON value, kept as compact text so that numbers stay exact. A nil
// one is null.
func Any() Type[json.RawMessage] { return shapeOf((*json.RawMessage)(nil), anyNode{}) }

type anyNode struct{}

func (anyNode) decode(d *decoder, kind jx.Type, p pointer) {
	e := newEncoder(make([]byte, 0, len(d.peek())+len(",")), &Options{MaxDepth: unlimited})
	defer e.release()
	copier{d, e}.value(kind)
	if cap(e.Buf) > 2*len(e.Buf) { // it was mostly white space
		e.Buf = bytes.Clone(e.Buf)
	}
	*as[json.RawMessage](p) = e.Buf
}

func (anyNode) encode(e *encoder, p pointer) {
	data, start := *as[json.RawMessage](p), len(e.Buf)
	if len(data) == 0 {
		e.Null()
		return
	}
	d := newDecoder(&Options{MaxDepth: unlimited})
	defer d.release()
	d.begin(mendText(data))
	copier{d, e}.value(d.in.Next())
	if !e.stopped && (d.err != nil || d.faults > 0 || !atEnd(&d.in)) {
		e.wrongShape(func() string { return "must be one well-formed JSON value, with no key repeated" })
		e.Buf = append(e.Buf[:start], "null"...)
	}
}

func (anyNode) admits(jx.Type) bool { return true }

func (anyNode) wants() string { return "any JSON value" }

// A copier rewrites a value without white space. On the way it holds the value
// to what is asked of all input: the depth limit, and each key only once.
type copier struct {
	d *decoder
	e *encoder
}

func (c copier) value(kind jx.Type) {
	switch d, e := c.d, c.e; {
	case kind == jx.Array && e.open('['):
		d.items(func(_ int, kind jx.Type) {
			c.value(kind)
			e.comma()
		})
		e.close(']')
	case kind == jx.Object && e.open('{'):
		c.members()
		e.close('}')
	case !e.hasRoom(0):
		d.check(errTooLarge)
	case kind == jx.String && e.canonical:
		c.quote(d.text())
	case kind == jx.Number && e.canonical:
		e.Buf = parseDecimal(view(d.take(kind))).appendTo(e.Buf)
	default:
		raw := d.take(kind)
		if kind == jx.Number {
			d.spendOnNumber(raw)
		}
		e.Buf = append(e.Buf, raw...)
	}
}

func (c copier) quote(s string) {
	if c.e.form.Folded {
		s = foldText(nil, s)
	}
	c.e.text(s)
}

func (c copier) members() {
	d, e := c.d, c.e
	firstKey, firstPart := len(d.keys), len(e.parts)
	d.members(func(key string, kind jx.Type) {
		mark, start := len(d.notes), len(e.Buf)
		c.quote(key)
		e.Buf = append(e.Buf, ':')
		c.value(kind)
		d.underKey(mark, key)
		if e.canonical { // so the value has been checked
			e.endPart(start)
		} else {
			e.comma()
			d.keys = push(d.keys, key)
		}
	})
	e.sortParts(firstPart, dropRepeats)
	keys := d.keys[firstKey:]
	slices.Sort(keys)
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			d.refuseKey(keys[i], givenTwice)
		}
	}
	d.dropKeys(firstKey)
}
