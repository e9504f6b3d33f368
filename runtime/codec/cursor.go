package codec

import "github.com/go-faster/jx"

// A cursor is a position in JSON text. To look ahead, copy it and put it back.
type cursor struct {
	in jx.Decoder
	// opened counts the lists and objects so far, and so names the one that comes
	// next. jx tells no offsets.
	opened int
}

// begin puts the cursor at the start of a text, whose lists and objects get numbers
// that no other text has.
func (d *decoder) begin(data []byte) {
	d.in.ResetBytes(data)
	d.opened = d.numbered
	d.numbered += len(data)
}

// decodeFrom decodes data in place of the next value.
func (d *decoder) decodeFrom(data []byte, n node, p pointer) {
	saved := d.cursor
	d.begin(data)
	n.decode(d, d.in.Next(), p)
	d.cursor = saved
}

// next returns the kind of the value that comes next. A hasty pass does not look
// if it has been told what to expect.
func (d *decoder) next(expected jx.Type) jx.Type {
	if d.hasty && expected != jx.Invalid {
		return expected
	}
	return d.in.Next()
}

// expectedOf returns the only kind of value that n takes, if n leaves it to jx to
// refuse the others.
func expectedOf(n node) jx.Type {
	switch n := n.(type) {
	case scalar:
		return n.kind()
	case *objectNode:
		return jx.Object
	case *listNode:
		return jx.Array
	case *unionNode:
		if n.tag != "" {
			return jx.Object
		}
	}
	return jx.Invalid
}

func isContainer(kind jx.Type) bool { return kind == jx.Object || kind == jx.Array }

// enter steps into a list or object, given jx's verdict on its bracket.
func (d *decoder) enter(err error) {
	d.opened++
	d.depth++
	if d.depth > d.maxDepth {
		err = errTooDeep
	}
	d.check(err)
}

// leave steps out again.
func (d *decoder) leave(err error) {
	d.depth--
	d.check(err)
}

// members calls read for each member of the object that comes next.
func (d *decoder) members(read func(key string, kind jx.Type)) {
	members, err := d.in.ObjIter()
	d.enter(err)
	for d.err == nil && members.Next() {
		read(view(members.Key()), d.in.Next())
	}
	d.leave(members.Err())
}

// items calls read for each item of the list that comes next.
func (d *decoder) items(read func(i int, kind jx.Type)) {
	items, err := d.in.ArrIter()
	d.enter(err)
	for i := 0; d.err == nil && items.Next(); i++ {
		mark := len(d.notes)
		read(i, d.in.Next())
		d.underIndex(mark, i)
	}
	d.leave(items.Err())
}

// text consumes a string. What it returns is good until the next call.
func (d *decoder) text() string {
	if d.manyEscapes { // for which jx would grow a new buffer in many steps
		var err error
		d.unescaped, err = d.in.StrAppend(d.unescaped[:0])
		d.check(err)
		return view(d.unescaped)
	}
	text, err := d.in.StrBytes()
	d.check(err)
	return view(text)
}

// take consumes the next value, and returns its text unless it is a list or an object.
func (d *decoder) take(kind jx.Type) []byte {
	if isContainer(kind) {
		d.skip()
		return nil
	}
	raw, err := d.in.Raw()
	d.check(err)
	return raw
}
