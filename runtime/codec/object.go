package codec

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// Struct is an object whose members are the fields of T. It is closed unless
// one of them is [Extra].
func Struct[T any](members func(*T) []Member) Type[T] {
	v := new(T)
	return newStruct(v, members(v), allocate[T])
}

//go:noinline
func newStruct(sample any, members []Member, allocate func() pointer) *shape {
	storage := shapeOf(sample, nil)
	storage.allocate = allocate
	return newObject(layoutOf(sample), storage, members)
}

// Empty is an object with no members.
func Empty[T ~struct{}]() Type[T] { return newStruct(new(T), nil, allocate[struct{}]) }

// MinFields sets the fewest members.
//
//go:noinline
func MinFields(n int) Member { return func(o *objectNode, _ layout) { o.size.min = n } }

// MaxFields sets the most members.
//
//go:noinline
func MaxFields(n int) Member { return func(o *objectNode, _ layout) { o.size.max = n } }

// An objectNode is a struct, a map, or a struct with a map for the rest.
type objectNode struct {
	fields []field
	names  names
	sorted []int // indexes of fields, by name
	extra  *extra
	size   size
	rules  []fieldRule

	hostNames []string
}

func newObject(l layout, storage *shape, members []Member) *shape {
	n := &objectNode{size: anySize("field")}
	for _, add := range members {
		add(n, l)
	}
	n.divideFields()
	n.names = newNames(mapped(n.fields, func(f field) string { return f.name }))
	for _, name := range slices.Sorted(slices.Values(n.names.list)) {
		n.sorted = append(n.sorted, n.names.find(name))
	}
	t := storage.with(n)
	if n.extra == nil {
		return t
	}
	if n.extra.privateKeys {
		return privately(t)
	}
	if slices.ContainsFunc(n.fields, func(f field) bool { return f.private }) {
		n.extra.node = &privateNode{n.extra.node} // a misspelt personal field lands here
	}
	return t.privateIf(n.extra.private)
}

// membersSeen is what one pass learnt about an object's members.
type membersSeen struct {
	given  bitset // fields that have a value, defaults aside
	unset  bitset // of those, the ones that are written as their default
	faulty bitset
	count  int
}

// needsCheck reports whether check has anything to do.
func (n *objectNode) needsCheck(count int) bool { return len(n.rules) > 0 || !n.size.has(count) }

func (n *objectNode) check(f *findings, p pointer, c *membersSeen) {
	n.size.check(f, c.count)
	for _, rule := range n.rules {
		rule(checkedObject{findings: f, object: n, value: p, membersSeen: *c})
	}
}

func (n *objectNode) admits(kind jx.Type) bool { return kind == jx.Object }

func (n *objectNode) wants() string {
	var needed []string
	for _, f := range n.fields {
		if f.presence == required && !f.host {
			needed = append(needed, f.name)
		}
	}
	if len(needed) == 0 {
		return n.size.of("an object")
	}
	return "an object with " + strings.Join(needed, ", ")
}
