package codec

import (
	"cmp"
	"slices"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// Host marks a field of an input as the host's. With Options.FromModel it is
// read from Options.Host, and refused in the arguments.
//
//go:noinline
func Host(field Member) Member {
	return func(n *objectNode, l layout) {
		field(n, l)
		f := &n.fields[len(n.fields)-1]
		f.host = true
		n.hostNames = append(n.hostNames, f.name)
	}
}

// A sender is one of the two who give an input its fields.
type sender uint8

const (
	byModel sender = 1 << iota
	byHost
)

// divideFields gives each field to one sender, in an object that has two.
func (n *objectNode) divideFields() {
	for i := range n.fields {
		if f := &n.fields[i]; f.host {
			f.notFrom = byModel
		} else if len(n.hostNames) > 0 {
			f.notFrom = byHost
		}
	}
}

// hostFields returns the names of n's host fields, in any of its branches.
func hostFields(n node) (names []string) {
	switch n := unwrap(n).(type) {
	case *objectNode:
		return n.hostNames
	case *unionNode:
		for _, b := range n.branches {
			names = append(names, hostFields(b.node)...)
		}
	}
	return names
}

// isHostName reports whether a key of the outermost object could be taken for a
// host field, by a handler or by an API that it passes extra members to.
func (d *decoder) isHostName(key string) bool {
	return d.sender == byModel && d.depth == 1 &&
		slices.ContainsFunc(hostFields(d.root), func(name string) bool { return suggest.SameName(key, name) })
}

func (d *decoder) refuseHostName() {
	d.skip()
	d.wrongShape(func() string { return "is not yours to set; leave it out" })
}

// takeHostFields fills in the host fields of a model's arguments. What is wrong
// with them is kept apart from the violations, which the model could mend.
func (n *objectNode) takeHostFields(d *decoder, p pointer, seen *membersSeen) {
	d.hostFault = nil // of another branch
	if len(n.hostNames) == 0 || d.sender != byModel {
		return
	}
	host := newDecoder(&Options{MaxDepth: d.maxDepth, QuoteNothing: true, FindLossy: d.findLossy})
	host.sender = byHost
	fields := &hostNode{n, reading{membersSeen: *seen}}
	report := host.readAll(Value{&shape{node: fields}, p}, d.host)
	*seen, d.lossy = fields.membersSeen, cmp.Or(d.lossy, report.Lossy)
	if !report.OK() {
		d.hostFault = &report
	}
}

// A hostNode goes on reading an object, from the host's JSON.
type hostNode struct {
	*objectNode
	reading
}

func (n *hostNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Object {
		d.skip()
		d.wrongShape(func() string { return "must be a JSON object" })
		return
	}
	n.read(d, p, &n.reading)
	n.complete(d, p, &n.membersSeen)
}
