package codec

import (
	"strconv"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/suggest"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// wrongTagDoubt is how many unknown or missing fields speak as much against a
// union's branch as a wrong value in a field that has only one.
const wrongTagDoubt = 4

// A reading is the state of decoding one object.
type reading struct {
	membersSeen
	next   int         // the likely field, as members mostly come in the order of the schema
	met    bitset      // fields that were given, if only as null
	doubt  int         // how much speaks against this being the union branch meant
	extras sliceHeader // the values of the other members; decoder.keys ends in their keys
}

func (n *objectNode) decode(d *decoder, kind jx.Type, p pointer) {
	switch {
	case kind != jx.Object:
		d.mismatch(n, kind, p)
	case n.extra != nil && d.sender == byModel && (len(n.fields) > 0 || d.depth == 0):
		n.decodeOpen(d, p)
	default:
		var r reading
		n.read(d, p, &r)
		n.finish(d, p, &r)
	}
}

// read reads the members of the object that comes next.
func (n *objectNode) read(d *decoder, p pointer, r *reading) {
	d.enter(nil)
	d.leave(d.in.ObjBytes(func(_ *jx.Decoder, key []byte) error { // faster than ObjIter
		n.readMember(d, view(key), p, r)
		return d.err
	}))
}

func (n *objectNode) readMember(d *decoder, key string, p pointer, r *reading) {
	i := r.next
	if i >= len(n.fields) || n.fields[i].name != key {
		i = n.names.find(key)
	}
	if i < 0 || n.fields[i].notFrom&d.sender != 0 {
		n.decodeOther(d, key, d.in.Next(), r)
		return
	}
	f, mark, before := &n.fields[i], len(d.notes), d.tally
	switch kind := d.next(f.expected); {
	case r.met.has(i):
		d.repeated()
	case f.presence == required || !d.nullAsAbsent(f.node, kind):
		r.given.add(i)
		r.count++
		f.node.decode(d, kind, f.in(p))
	}
	r.next = i + 1
	r.met.add(i)
	if d.tally != before {
		r.judge(d, i, f, mark, d.faults > before.faults)
	}
}

// judge deals with what was found in field i, whose notes start at mark.
func (r *reading) judge(d *decoder, i int, f *field, mark int, isFaulty bool) {
	if isFaulty {
		r.faulty.add(i)
		if enum, ok := unwrap(f.node).(*enumNode); ok && len(enum.list) == 1 {
			r.doubt += wrongTagDoubt
		}
	}
	if f.presence != required && len(d.notes) > mark && d.notes[mark].class == blankValue && d.notes[mark].path == "" {
		d.notes[mark].message += "; this field may be left out"
	}
	d.under(mark, f.step, f.step)
}

// finish runs after an object's members.
func (n *objectNode) finish(d *decoder, p pointer, r *reading) {
	if d.err != nil {
		return
	}
	if r.count < len(n.fields) {
		r.doubt += n.complete(d, p, &r.membersSeen)
	}
	d.fit = r.count - r.doubt
	if n.extra != nil {
		r.count += n.extra.store(d, p, r.extras)
	}
	if d.depth == 0 {
		d.endArguments()
		n.takeHostFields(d, p, &r.membersSeen)
	}
	if n.needsCheck(r.count) {
		n.check(&d.findings, p, &r.membersSeen)
	}
}

// complete deals with the fields that were not given, and counts the missing.
func (n *objectNode) complete(d *decoder, p pointer, seen *membersSeen) (missing int) {
	for i := range n.fields {
		switch f := &n.fields[i]; {
		case seen.given.has(i), f.notFrom&d.sender != 0:
		case f.presence == defaulted:
			d.spend(f.defaultCost)
			f.setDefault(d, f.in(p))
		case f.presence == required:
			mark := len(d.notes)
			d.wrongShape(func() string { return "is required: " + f.node.wants() })
			d.classify(mark, missingField)
			d.under(mark, f.step, f.step)
			seen.faulty.add(i)
			missing++
		}
	}
	return missing
}

// decodeOther reads a member that is not a field.
func (n *objectNode) decodeOther(d *decoder, key string, kind jx.Type, r *reading) {
	if d.addedArgument(key, kind) {
		return
	}
	if d.hasEnoughFaults() || d.sender == byHost && d.depth == 1 {
		d.skip()
		return
	}
	mark := len(d.notes)
	switch {
	case d.isHostName(key):
		d.refuseHostName()
		d.underKey(mark, key)
	case n.extra != nil:
		d.extras++
		n.extra.decode(d, key, kind, &r.extras)
		d.underKey(mark, key)
	default:
		r.doubt++
		d.skip()
		n.refuseUnknown(d, key)
	}
}

func (n *objectNode) refuseUnknown(d *decoder, key string) {
	mark, safeKey := len(d.notes), "*"
	d.wrongShape(func() string {
		known := n.knownNames(d, d.depth)
		if nearest, ok := suggest.Nearest(key, known); ok {
			safeKey = nearest
			return "is not a known field; did you mean " + strconv.Quote(nearest) + "?"
		}
		if len(known) == 0 {
			return "is not a known field; this object takes none"
		}
		return "is not a known field; use " + wording.Some(known)
	})
	if len(d.notes) > mark {
		d.classify(mark, unknownField)
		d.under(mark, stepTo(shorten(key)), stepTo(safeKey))
	}
}

// knownNames returns the members that the sender may give n at some depth.
func (n *objectNode) knownNames(d *decoder, depth int) []string {
	known := d.added.names(depth)
	for i := range n.fields {
		if f := &n.fields[i]; f.notFrom&d.sender == 0 {
			known = append(known, f.name)
		}
	}
	return known
}

// repeated consumes the value of a key that its object already has.
func (d *decoder) repeated() {
	d.skip()
	d.wrongShape(givenTwice)
}

func givenTwice() string { return "is given more than once; a duplicate key is not allowed" }
