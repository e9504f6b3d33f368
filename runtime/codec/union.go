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
