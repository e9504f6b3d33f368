package defs

import "slices"

// An origin is the way that a term took to a value: through references, close
// and the structs that embed it. It decides which fields a closed struct allows.
type origin struct {
	up   *origin
	also []*origin // further ways to the same reference
	at   *value    // where this step was taken

	target     *node // of a reference
	closes     bool  // a definition, which closes all inside it, or close, which has no target
	embeds     bool  // a struct with embeddings, whose parts allow one another's fields
	incidental bool  // see term
	depth      int
}

func (o *origin) then(step origin) *origin {
	step.up, step.depth = o, o.references()
	if step.target != nil {
		step.depth++
	}
	return &step
}

func (o *origin) references() int {
	if o == nil {
		return 0
	}
	return o.depth
}

// passes reports whether the way already leads through target within v.
func (o *origin) passes(target *node, v *value) bool {
	for ; o != nil && o.at == v; o = o.up {
		if o.target == target {
			return true
		}
	}
	return false
}

// inherited reports whether the way leads through any reference within v.
func (o *origin) inherited(v *value) bool {
	return o != nil && o.at == v && (o.target != nil || o.up.inherited(v))
}

// A closure is the part of a value that a definition or close has closed.
type closure struct {
	by     *origin
	root   *origin
	inside map[*origin]bool
}

func (c closure) holds(o *origin) bool {
	if o == nil || o == c.root {
		return o != nil
	}
	inside, known := c.inside[o]
	if !known {
		c.inside[o] = false
		inside = c.holds(o.up) || slices.ContainsFunc(o.also, c.holds)
		c.inside[o] = inside
	}
	return inside
}

// closures returns the closed parts of a struct. Each must allow every field.
func (v *value) closures() []closure {
	var closures []closure
	for _, literal := range v.literals {
		for o := literal.origin; o != nil; o = o.up {
			if !o.closes || o.target == nil && o.at != v {
				continue
			}
			root := o
			for host := o.up; host != nil && host.at == o.at; host = host.up {
				if host.embeds {
					root = host
				}
			}
			if !slices.ContainsFunc(closures, func(c closure) bool { return c.root == root }) {
				closures = append(closures, closure{o, root, map[*origin]bool{}})
			}
		}
	}
	return closures
}

func (c closure) hasEllipsis(v *value) bool {
	return slices.ContainsFunc(v.literals, func(l literal) bool { return l.open && c.holds(l.origin) })
}

func (c closure) declares(field *node) bool {
	return slices.ContainsFunc(field.terms, func(t term) bool { return c.holds(t.origin) })
}

func (b *builder) checkClosed() {
	if len(b.v.literals) < 2 {
		return
	}
	for _, c := range b.v.closures() {
		if c.hasEllipsis(b.v) {
			continue
		}
		var allowed []string
		var stray *node
		for _, field := range b.v.fields {
			switch {
			case field.label.kind != regular:
			case c.declares(field):
				allowed = append(allowed, field.label.name)
			case stray == nil && !field.forbidden():
				stray = field
			}
		}
		b.steps -= len(c.inside) // the ways grow long in a definition that expands without end
		if stray != nil {
			name, hint := "close()", "declare the field inside it"
			if c.by.target != nil {
				name = c.by.target.describe()
				hint = "to add fields, embed it, as in {" + name + ", more: string}; ending its struct with ... would let callers send any field"
			}
			b.fail(stray.pos(), nearest(stray.label.name, allowed, hint), "%s does not allow the field %s", name, stray.label.name)
		}
	}
}
