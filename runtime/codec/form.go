package codec

import (
	"bytes"
	"cmp"
	"slices"
)

// A Form is a way to write a value so that equal values give equal bytes: it is
// JSON with sorted members and one spelling of each number. Stored records hold
// hashes of these forms, so what they give for a value must never change.
type Form struct {
	// Only names the fields of the outermost object to keep. Empty means all.
	Only []string
	// Defaults keeps the fields that are at their default.
	Defaults bool
	// Folded also gives one spelling to all that a type or Unicode calls the
	// same: a UUID in either case, a list of unique items in any order, null and
	// nothing in an optional field. It errs towards "same".
	Folded bool
}

// Form appends v in the given form.
func (v Value) Form(dst []byte, form Form) []byte {
	e := newEncoder(dst, &Options{})
	defer e.release()
	return e.inForm(v, form)
}

func (e *encoder) inForm(v Value, form Form) []byte {
	e.canonical, e.form, e.muted = true, form, 1
	v.shape.node.encode(e, v.at)
	return e.Buf
}

// Canonical appends v in the zero [Form], or with fields, only those.
func (v Value) Canonical(dst []byte, fields ...string) []byte { return v.Form(dst, Form{Only: fields}) }

// The forms in which values are compared with each other and with constants.
var (
	forRules       = Form{Defaults: true}
	foldedForRules = Form{Defaults: true, Folded: true}
)

func (n *objectNode) encodeCanonical(e *encoder, p pointer) {
	chosen := e.depth == 1 && len(e.form.Only) > 0
	for _, i := range n.sorted {
		f := &n.fields[i]
		if chosen && !slices.Contains(e.form.Only, f.name) || !f.standsIn(e.form, p) {
			continue
		}
		start := len(e.Buf)
		e.Buf = append(e.Buf, f.label...)
		f.node.encode(e, f.in(p))
		if e.form.Folded && f.mayBeAbsent() && string(e.Buf[start+len(f.label):]) == "null" {
			e.Buf = e.Buf[:start]
		} else {
			e.comma()
		}
	}
	if n.extra != nil && !chosen {
		n.extra.encodeCanonical(e, p)
	}
}

// standsIn reports whether a form has the field. An [OptionalZero] that admits
// its zero has that for a default, since the handler cannot tell it from absence.
func (f *field) standsIn(form Form, p pointer) bool {
	if form.Defaults {
		return f.isSet(p) || f.presence == nilIfAbsent && !f.nilable && !f.refusesZero()
	}
	return f.isSet(p) && !f.isAtDefault(p, form.Folded)
}

func (x *extra) encodeCanonical(e *encoder, p pointer) {
	m := x.in(p)
	if x.entries.count(m) == 0 {
		return
	}
	value := x.allocate()
	keys := x.sortedKeys(m)
	folded := x.foldKeys(e, keys)
	first := len(e.parts)
	for i := 0; i < len(keys) && !e.stopped; i++ {
		start, name := len(e.Buf), cmp.Or(folded[keys[i]], keys[i])
		e.text(name)
		e.Buf = append(e.Buf, ':')
		x.entries.load(m, keys[i], value)
		x.node.encode(e, value)
		e.endPart(start)
		if i+1 == len(keys) || cmp.Or(folded[keys[i+1]], keys[i+1]) != name {
			e.sortParts(first, keepRepeats) // keys that fold to one are in the order of their values
		}
	}
	e.parts = e.parts[:first]
}

// foldKeys returns the keys that a folded form spells otherwise, and sorts keys
// by that spelling.
func (x *extra) foldKeys(e *encoder, keys []string) (folded map[string]string) {
	if !e.form.Folded {
		return nil
	}
	folded = map[string]string{}
	for _, key := range keys {
		if name := foldText(x.keys, key); name != key {
			folded[key] = name
		}
	}
	if len(folded) > 0 {
		slices.SortFunc(keys, func(a, b string) int { return cmp.Compare(cmp.Or(folded[a], a), cmp.Or(folded[b], b)) })
	}
	return folded
}

// endPart ends an item or member that is to be sorted.
func (e *encoder) endPart(start int) {
	e.comma()
	e.parts = push(e.parts, Span{start, len(e.Buf)})
}

const keepRepeats, dropRepeats = true, false

// sortParts puts the parts from first on in order, and forgets them. They are the
// end of the buffer.
func (e *encoder) sortParts(first int, keepsRepeats bool) {
	parts := e.parts[first:]
	e.parts = e.parts[:first]
	if len(parts) < 2 {
		return
	}
	start := parts[0].Start
	e.unsorted = append(e.unsorted[:0], e.Buf[start:]...)
	text := func(part Span) []byte { return e.unsorted[part.Start-start : part.End-start-len(",")] }
	slices.SortFunc(parts, func(a, b Span) int { return bytes.Compare(text(a), text(b)) })
	e.Buf = e.Buf[:start]
	for i, part := range parts {
		if keepsRepeats || i == 0 || !bytes.Equal(text(part), text(parts[i-1])) {
			e.Buf = append(append(e.Buf, text(part)...), ',')
		}
	}
}
