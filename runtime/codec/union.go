package codec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A Branch is one alternative of a union.
type Branch func(*unionNode, layout)

// Case is a branch that is held by a pointer. In a [TaggedUnion], tags are the
// values that select it.
func Case[T any](at **T, t Type[T], tags ...string) Branch {
	return newCase(at, pointerTo(t), tags)
}

// SliceCase is [Case] for a slice, which needs no pointer to be nil.
func SliceCase[S ~[]T, T any](at *S, t Type[S], tags ...string) Branch {
	return newCase(at, t, tags)
}

// ZeroCase is [Case] for a type whose zero value is never valid.
func ZeroCase[T any](at *T, t Type[T], tags ...string) Branch {
	return newCase(at, t, tags)
}

// MapCase is [Case] for a map, which needs no pointer to be nil.
func MapCase[M ~map[string]T, T any](at *M, t Type[M]) Branch {
	return newCase(at, t, nil)
}

//go:noinline
func newCase(at any, s *shape, tags []string) Branch {
	return func(n *unionNode, l layout) {
		for _, tag := range tags {
			n.tags.list, n.tagged = append(n.tags.list, tag), append(n.tagged, len(n.branches))
		}
		n.branches = append(n.branches, slot{*s, l.offset(at)})
		n.storage.private = n.storage.private || s.private
	}
}

// Union is a value of the first branch that it matches. T has a field for each
// branch, of which exactly one is set.
func Union[T any](branches func(*T) []Branch) Type[T] {
	v := new(T)
	return newUnion(v, unionNode{}, branches(v))
}

// ExclusiveUnion is a Union whose values must match only one branch.
func ExclusiveUnion[T any](branches func(*T) []Branch) Type[T] {
	v := new(T)
	return newUnion(v, unionNode{exclusive: true}, branches(v))
}

// TaggedUnion is a Union of objects that a string field tells apart.
func TaggedUnion[T any](tag string, branches func(*T) []Branch) Type[T] {
	v := new(T)
	return newUnion(v, unionNode{tag: tag}, branches(v))
}

//go:noinline
func newUnion(sample any, n unionNode, branches []Branch) *shape {
	n.storage = shapeOf(sample, &n)
	for _, add := range branches {
		add(&n, layoutOf(sample))
	}
	n.tags.names = newNames(n.tags.list)
	return n.storage
}

type unionNode struct {
	branches  []slot
	exclusive bool

	tag    string
	tags   enumNode
	tagged []int // the branch for each of tags

	storage *shape // of the struct that holds the branches
}

func (n *unionNode) decode(d *decoder, kind jx.Type, p pointer) {
	if n.tag != "" && kind == jx.Object {
		n.decodeTagged(d, p)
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

// decodeTagged reads the tag only once if it comes first, as it mostly does.
func (n *unionNode) decodeTagged(d *decoder, p pointer) {
	start := d.cursor
	members, err := d.in.ObjIter()
	d.enter(err)
	if d.err == nil && members.Next() && view(members.Key()) == n.tag && d.in.Next() == jx.String {
		if i := n.tags.find(d.text()); i >= 0 && n.readAfterTag(d, &members, i, p) {
			return
		}
	}
	d.cursor = start
	d.depth--
	if b := n.findTag(d); b != nil {
		b.node.decode(d, jx.Object, b.in(p))
	}
}

// readAfterTag reads on into the branch that has tag i, if that is a plain closed
// struct whose first field is the tag.
func (n *unionNode) readAfterTag(d *decoder, members *jx.ObjIter, i int, p pointer) bool {
	b := &n.branches[n.tagged[i]]
	holder, ok := b.node.(*pointerNode)
	if !ok {
		return false
	}
	object, ok := holder.node.(*objectNode)
	if !ok || object.extra != nil || object.fields[0].name != n.tag || object.fields[0].host {
		return false
	}
	if _, ok := object.fields[0].node.(*enumNode); !ok {
		return false
	}
	var r reading
	r.met.add(0)
	r.given, r.count = r.met, 1
	target := holder.fill(d, b.in(p))
	*as[string](object.fields[0].in(target)) = n.tags.list[i]
	for r.next = 1; d.err == nil && members.Next(); {
		object.readMember(d, view(members.Key()), target, &r)
	}
	d.leave(members.Err())
	object.finish(d, target, &r)
	return true
}

// findTag looks ahead for the branch that the next object names. If it names
// none, findTag reports that, consumes the object and returns nil.
func (n *unionNode) findTag(d *decoder) *slot {
	start, mark := d.cursor, len(d.notes)
	found := d.seek(n.tag)
	switch kind := d.in.Next(); {
	case !found:
		d.wrongShape(func() string { return "is required: " + n.tags.wants() })
	case kind != jx.String:
		raw := d.take(kind)
		d.wrongShape(func() string { return d.mustBe(n.tags.wants(), describe(kind, raw)) })
	default:
		tag := d.text()
		if i := n.tags.find(tag); i >= 0 {
			d.cursor = start
			return &n.branches[n.tagged[i]]
		}
		d.wrongShape(func() string { return n.tags.refusal(&d.findings, tag) })
	}
	d.underField(mark, n.tag)
	d.cursor, d.fit = start, -1
	d.skip()
	return nil
}

func (n *unionNode) encode(e *encoder, p pointer) {
	var chosen *slot
	set := 0
	for i := range n.branches {
		if b := &n.branches[i]; !b.isNothing(p) {
			chosen = b
			set++
		}
	}
	if set != 1 {
		e.wrongShape(func() string { return "must have exactly one of its alternatives set, got " + strconv.Itoa(set) })
		e.Null()
		return
	}
	// Whether a value matches a second branch shows only in its JSON. Reading the
	// outermost such union tells for all that are in it. Arguments are read anyway.
	rereads := n.exclusive && !e.inExclusive && !e.canonical && !e.shapeOnly && e.unset != unsetAsAbsent
	start, faults := len(e.Buf), e.faults
	e.inExclusive = e.inExclusive || rereads
	chosen.node.encode(e, chosen.in(p))
	e.inExclusive = e.inExclusive && !rereads
	if rereads && !e.stopped && e.faults == faults {
		e.reread(e.Buf[start:], n.storage.zero(), false)
	}
}

func (n *unionNode) admits(kind jx.Type) bool {
	return slices.ContainsFunc(n.branches, func(b slot) bool { return b.node.admits(kind) })
}

func (n *unionNode) wants() string {
	if n.tag != "" {
		return "an object whose " + n.tag + " is " + n.tags.wants()
	}
	wanted := slices.Compact(mapped(n.branches, func(b slot) string { return b.node.wants() }))
	return strings.Join(wanted[:min(len(wanted), wording.MaxListed)], ", or ")
}
