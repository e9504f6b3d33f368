package codec

import (
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-faster/jx"
)

// A Branch is one alternative of a union.
type Branch func(*unionNode, layout)

// Case is a branch that is held in a field of type *T, or of type T if that is
// a slice or a map. In a [TaggedUnion], tags are the values that select it.
func Case[F, T any](at *F, t Type[T], tags ...string) Branch {
	return newCase(unsafe.Pointer(at), omissible(at, t), tags)
}

//go:noinline
func newCase(at unsafe.Pointer, s shape, tags []string) Branch {
	return func(n *unionNode, l layout) {
		for _, tag := range tags {
			n.tags.list, n.tagged = append(n.tags.list, tag), append(n.tagged, len(n.branches))
		}
		n.branches = append(n.branches, slot{s.node, l.offset(at)})
		n.private = n.private || s.private
	}
}

// Union is a value of the first branch that it matches. T has a field for each
// branch, of which exactly one is set.
func Union[T any](branches func(*T) []Branch) Type[T] { return newUnion(branches, "", false) }

// ExclusiveUnion is a Union whose values must match only one branch.
func ExclusiveUnion[T any](branches func(*T) []Branch) Type[T] {
	return newUnion(branches, "", true)
}

// TaggedUnion is a Union of objects that a string field tells apart.
func TaggedUnion[T any](tag string, branches func(*T) []Branch) Type[T] {
	return newUnion(branches, tag, false)
}

func newUnion[T any](branches func(*T) []Branch, tag string, exclusive bool) Type[T] {
	v := new(T)
	n := &unionNode{tag: tag, exclusive: exclusive, allocate: allocate[T], assign: assign[T]}
	return Type[T]{n.declare(layoutOf(v), branches(v))}
}

type unionNode struct {
	branches  []slot
	exclusive bool
	private   bool

	tag    string
	tags   enumNode
	tagged []int // the branch for each of tags

	allocate func() unsafe.Pointer
	assign   func(dst, src unsafe.Pointer)
	zero     unsafe.Pointer
}

func (n *unionNode) declare(l layout, branches []Branch) shape {
	for _, add := range branches {
		add(n, l)
	}
	n.tags.names, n.zero = newNames(n.tags.list), n.allocate()
	return shape{n, n.allocate, n.private}
}

func (n *unionNode) decode(d *decoder, kind jx.Type, p unsafe.Pointer) {
	if len(n.tagged) > 0 && kind == jx.Object {
		if i := n.findTag(d); i >= 0 {
			n.branches[i].node.decode(d, kind, n.branches[i].in(p))
		}
		return
	}
	var candidate *slot
	for i := range n.branches {
		if b := &n.branches[i]; b.node.admits(kind) {
			if candidate != nil {
				n.decodeAmbiguous(d, kind, p)
				return
			}
			candidate = b
		}
	}
	if candidate == nil {
		d.mismatch(n, kind, p)
	} else {
		candidate.node.decode(d, kind, candidate.in(p))
	}
}

// findTag looks ahead for the branch that the next object names. If it names
// none, findTag reports that, consumes the object and returns -1.
func (n *unionNode) findTag(d *decoder) int {
	start := d.in
	members, err := d.in.ObjIter()
	found := false
	for d.check(err) && !found && members.Next() {
		if found = view(members.Key()) == n.tag; !found {
			d.skip()
		}
	}
	mark, kind := len(d.notes), d.in.Next()
	switch {
	case !found:
		d.misshapen(func() string { return "is required: " + n.tags.wants() })
	case kind != jx.String:
		raw := d.raw()
		d.misshapen(func() string { return d.mustBe(n.tags.wants(), describe(kind, raw)) })
	default:
		tag := d.text()
		if i := n.tags.find(tag); i >= 0 {
			d.in = start
			return n.tagged[i]
		}
		d.misshapen(func() string { return n.tags.refusal(&d.findings, tag) })
	}
	d.underField(mark, n.tag)
	d.in, d.fit = start, -1
	d.skip()
	return -1
}

// A place is where in the input a union stands.
type place struct {
	union *unionNode
	start *byte
}

// A verdict is the outcome of trying a value against one branch.
type verdict struct {
	tally
	branch    int
	value     unsafe.Pointer // a union with that branch set
	fit       int
	ambiguous bool // a second branch matches an exclusive union
}

// beats prefers a match, then one that needs no repair. Of two failures it
// prefers the one that the caller more plausibly meant.
func (v verdict) beats(w verdict) bool {
	switch {
	case v.faults == 0 && w.faults == 0:
		return v.repairs == 0 && w.repairs > 0
	case v.faults == 0 || w.faults == 0:
		return v.faults == 0
	default:
		return v.fit > w.fit || v.fit == w.fit && v.faults < w.faults
	}
}

func (n *unionNode) decodeAmbiguous(d *decoder, kind jx.Type, p unsafe.Pointer) {
	raw := d.raw()
	if d.err != nil {
		return
	}
	v := n.judge(d, kind, raw)
	switch b := &n.branches[v.branch]; {
	case d.err != nil:
	case v.ambiguous:
		d.misshapen(func() string { return matchesSeveral })
	case v.faults > 0 && kind != jx.Object && kind != jx.Array:
		mark := len(d.notes)
		d.misshapen(func() string { return d.mustBe(n.wants(), describe(kind, raw)) + n.suggestion(raw) })
		d.markBlank(mark, string(raw) == `""`)
	case d.muted > 0 || v.tally == tally{} && !d.findPrivate:
		n.assign(p, v.value)
		d.faults, d.repairs, d.fit = d.faults+v.faults, d.repairs+v.repairs, v.fit
	default:
		d.decodeFrom(raw, b.node, b.in(p)) // again, for the notes and spans
	}
}

const matchesSeveral = "must match exactly one of its alternatives, but matches several"

// judge tries raw against the branches. An enclosing union asks again for each
// of its own, so verdicts are kept: nesting would otherwise cost exponential time.
func (n *unionNode) judge(d *decoder, kind jx.Type, raw []byte) verdict {
	here := place{n, &raw[0]}
	best, known := d.verdicts[here]
	if known {
		return best
	}
	var spare unsafe.Pointer // the value of a trial that lost
	for i := range n.branches {
		b := &n.branches[i]
		if !b.node.admits(kind) || d.err != nil {
			continue
		}
		if spare == nil {
			spare = n.allocate()
		} else {
			n.assign(spare, n.zero)
		}
		v := verdict{branch: i, value: spare}
		d.fit = 0
		v.tally = d.quietly(func() { d.decodeFrom(raw, b.node, b.in(v.value)) })
		if v.fit = d.fit; best.value == nil || v.beats(best) {
			best, spare = v, best.value
		} else if n.exclusive && v.faults == 0 && !best.beats(v) {
			best.ambiguous = true
		}
		if !n.exclusive && best.tally == (tally{}) {
			break
		}
	}
	if d.muted > 0 && (kind == jx.Object || kind == jx.Array) {
		if d.verdicts == nil {
			d.verdicts = map[place]verdict{}
		}
		d.verdicts[here] = best
	}
	return best
}

// suggestion offers the nearest constant of the union's enum branches.
func (n *unionNode) suggestion(raw []byte) string {
	var constants []string
	for _, b := range n.branches {
		if pointer, ok := b.node.(*pointerNode); ok {
			if enum, ok := pointer.node.(*enumNode); ok {
				constants = append(constants, enum.list...)
			}
		}
	}
	return didYouMean(unquoted(view(raw)), constants)
}

func (n *unionNode) encode(e *encoder, p unsafe.Pointer) {
	var chosen *slot
	set := 0
	for i := range n.branches {
		if b := &n.branches[i]; !isNil(b.in(p)) {
			chosen = b
			set++
		}
	}
	if set != 1 {
		e.misshapen(func() string { return "must have exactly one of its alternatives set, got " + strconv.Itoa(set) })
		e.Null()
		return
	}
	start, faults := len(e.Buf), e.faults
	chosen.node.encode(e, chosen.in(p))
	if n.exclusive && !e.canonical && !e.tooDeep && e.faults == faults && n.isAmbiguous(e.Buf[start:]) {
		e.broken(func() string { return matchesSeveral })
	}
}

func (n *unionNode) isAmbiguous(data []byte) bool {
	d := newDecoder(&Options{Strict: true, MaxDepth: maxValueDepth})
	defer d.release()
	return n.judge(d, jx.Raw(data).Type(), data).ambiguous
}

func (n *unionNode) admits(kind jx.Type) bool {
	return slices.ContainsFunc(n.branches, func(b slot) bool { return b.node.admits(kind) })
}

func (n *unionNode) wants() string {
	if len(n.tagged) > 0 {
		return "an object whose " + n.tag + " is " + n.tags.wants()
	}
	wanted := slices.Compact(mapped(n.branches, func(b slot) string { return b.node.wants() }))
	return strings.Join(wanted[:min(len(wanted), maxListed)], ", or ")
}
