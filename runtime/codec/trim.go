package codec

import (
	"bytes"
	"slices"

	"github.com/go-faster/jx"
)

// Trim cuts JSON from elsewhere down to what t declares. It drops undeclared
// members, and leaves out each member or item that does not fit, which
// Report.LeftOut lists. It makes no value up, so the result may lack a required
// member: the report is OK only if the result is valid. The result is nil if
// data as a whole does not fit.
func Trim(s AnyType, data []byte, o Options) ([]byte, Report) {
	data = mendText(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if standsForEmptyObject(data, s.node) {
		data = []byte("{}")
	} else if string(bytes.TrimSpace(data)) == "null" && !s.node.admits(jx.Null) && s.node.admits(jx.Array) {
		data = []byte("[]") // as Go servers write an empty list
	}
	t := trimmer{d: newDecoder(&Options{MaxDepth: o.MaxDepth, MaxViolations: o.MaxViolations}), e: newEncoder(nil, &Options{FindPrivate: o.FindPrivate, MaxDepth: unlimited})}
	defer t.d.release()
	defer t.e.release()
	t.d.loggable, t.d.buf = true, data
	t.d.begin(data)
	fits := t.value(s, t.d.in.Next())

	var found Report
	found.Malformed = t.d.finish(data)
	if found.Malformed != nil {
		return nil, found
	}
	t.d.fill(&found)
	if !fits {
		return nil, found
	}
	check := newDecoder(&Options{MaxDepth: o.MaxDepth, MaxViolations: o.MaxViolations})
	check.loggable = true
	result := check.readAll(s.zero(), t.e.Buf)
	result.LeftOut, result.Private = found.Violations, t.e.spans
	result.Incomplete = t.missing > 0
	return t.e.Buf, result
}

// Fill sets v from JSON that may have more members than t declares. If a declared
// one does not fit, it returns an [*Error] and leaves v alone.
func Fill(t AnyType, data []byte, v any) error {
	trimmed, report := Trim(t, data, Options{})
	if len(report.LeftOut) > 0 {
		return &Error{Violations: report.LeftOut}
	}
	if !report.OK() {
		return report.Err()
	}
	return Unmarshal(t, trimmed, v)
}

// A trimmer copies from a decoder, whose findings are what is left out, to an encoder.
type trimmer struct {
	d       *decoder
	e       *encoder
	missing int // members that the result cannot do without; see Report.Incomplete
	spared  int // bytes that a trial only counted
	chosen  map[place]choice
}

// A choice is a union's branch, and what copying by it adds.
type choice struct {
	branch         *slot
	bytes, missing int
}

// A position is how far a trimmer has written.
type position struct{ bytes, spans, missing, spared int }

func (t *trimmer) position() position {
	return position{len(t.e.Buf), len(t.e.spans), t.missing, t.spared}
}

func (t *trimmer) rewind(to position) {
	t.e.Buf, t.e.spans, t.missing, t.spared = t.e.Buf[:to.bytes], t.e.spans[:to.spans], to.missing, to.spared
}

// value copies the next value, or reports that it does not fit and writes nothing.
func (t *trimmer) value(s *shape, kind jx.Type) (fits bool) {
	start, outer := t.position(), t.d.inPrivate
	t.d.inPrivate = outer || isPrivate(s.node)
	t.e.inPrivate = t.d.inPrivate
	fits = t.copy(s, kind)
	if !fits {
		t.rewind(start)
	} else if t.e.findPrivate && t.d.inPrivate && !outer {
		t.e.spans = append(t.e.spans, Span{start.bytes, len(t.e.Buf)})
	}
	t.d.inPrivate = outer
	return fits
}

func (t *trimmer) copy(s *shape, kind jx.Type) bool {
	if isContainer(kind) && s.node.admits(kind) {
		switch n := unwrap(s.node).(type) {
		case *objectNode:
			t.object(n)
			return true
		case *listNode:
			return t.list(n)
		case *unionNode:
			return t.union(n, kind)
		}
	}
	return t.leaf(s, kind)
}

// leaf copies a value that is taken whole or not at all.
func (t *trimmer) leaf(s *shape, kind jx.Type) bool {
	faults, p := t.d.faults, s.allocate()
	s.node.decode(t.d, kind, p)
	if t.d.faults > faults || t.d.err != nil {
		return false
	}
	s.node.encode(t.e, p)
	return true
}

func (t *trimmer) object(n *objectNode) {
	t.e.open('{')
	kept := map[string]bool{}
	t.d.members(func(key string, kind jx.Type) {
		mark, i := len(t.d.notes), n.names.find(key)
		switch {
		case i < 0 && (n.extra == nil || slices.Contains(n.extra.forbidden(), key)):
			t.d.skip()
		case kept[key]:
			t.d.repeated()
		case i >= 0:
			f := &n.fields[i]
			if f.presence == required || !t.d.nullAsAbsent(f.node, kind) {
				kept[key] = t.member(key, &f.shape, kind)
			}
		case n.extra.checkKey(&t.d.findings, key):
			kept[key] = t.member(key, &n.extra.shape, kind)
		default:
			t.d.skip()
		}
		if i >= 0 {
			t.d.underField(mark, key)
		} else {
			t.d.underKey(mark, key)
		}
	})
	t.e.close('}')
	for _, f := range n.fields {
		fits, given := kept[f.name]
		if !fits && (f.presence == required || f.presence == defaulted && given) {
			t.missing++
		}
	}
}

func (t *trimmer) member(key string, s *shape, kind jx.Type) bool {
	start := t.position()
	t.e.text(key)
	t.e.Buf = append(t.e.Buf, ':')
	if !t.value(s, kind) {
		t.rewind(start)
		return false
	}
	t.e.comma()
	return true
}

// list leaves out the items that do not fit. A tuple's have their places, so it
// does not fit without one of them.
func (t *trimmer) list(n *listNode) bool {
	fits := true
	t.e.open('[')
	t.d.items(func(i int, kind jx.Type) {
		switch {
		case i < len(n.leading):
			fits = t.value(&n.leading[i].shape, kind) && fits
			t.e.comma()
		case n.rest == nil:
			t.d.skip()
		case t.value(&n.rest.shape, kind):
			t.e.comma()
		}
	})
	t.e.close(']')
	return fits
}

func (t *trimmer) union(n *unionNode, kind jx.Type) bool {
	if n.tag != "" {
		b := n.findTag(t.d)
		return b != nil && t.value(&b.shape, kind)
	}
	// An enclosing union asks again for each of its branches.
	here := place{n, t.d.opened}
	best, known := t.chosen[here]
	if !known {
		best = t.choose(n, kind)
		remember(t.d, &t.chosen, here, best)
	}
	if t.d.muted == 0 {
		return t.value(&best.branch.shape, kind)
	}
	t.d.skip()
	t.spared, t.missing = t.spared+best.bytes, t.missing+best.missing
	return best.bytes > 0
}

// choose returns the branch that lacks the fewest members, and of those the first
// that keeps the most.
func (t *trimmer) choose(n *unionNode, kind jx.Type) (best choice) {
	start, cursor := t.position(), t.d.cursor
	for i := range n.branches {
		b := &n.branches[i]
		if !b.node.admits(kind) {
			continue
		}
		t.d.quietly(func() { t.value(&b.shape, kind) })
		c := choice{b, len(t.e.Buf) - start.bytes + t.spared - start.spared, t.missing - start.missing}
		if best.branch == nil || c.missing < best.missing || c.missing == best.missing && c.bytes > best.bytes {
			best = c
		}
		t.rewind(start)
		t.d.cursor = cursor
	}
	return best
}
