package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// A term is an expression, with what it takes to read it somewhere else.
type term struct {
	expr   ast.Expr
	scope  *scope
	origin *origin
	field  *ast.Field // the declaration that expr is the value of, if any

	// incidental marks a term that was embedded or applied by a pattern: its
	// comments describe something other than the node that it constrains.
	incidental bool
}

// with returns the term for a part of t's expression.
func (t term) with(expr ast.Expr) term {
	t.expr, t.field = expr, nil
	return t
}

func (t term) pos() token.Pos {
	if t.field != nil {
		return t.field.Pos()
	}
	return t.expr.Pos()
}

type labelKind uint8

const (
	regular labelKind = iota
	hidden
	definition
)

type label struct {
	name string
	kind labelKind
	pkg  *pkg // of a name that starts with _, which is private to it
}

func identLabel(name string, p *pkg) label {
	switch {
	case name[0] == '#':
		return label{name, definition, nil}
	case len(name) > 1 && name[:2] == "_#":
		return label{name, definition, p}
	case name[0] == '_':
		return label{name, hidden, p}
	}
	return label{name: name}
}

// A presence is how a field is declared. Of several declarations the greatest wins.
type presence uint8

const (
	optional presence = iota // name?:
	required                 // name!:
	plain                    // name:
)

func presenceOf(field *ast.Field) presence {
	switch field.Constraint {
	case token.OPTION:
		return optional
	case token.NOT:
		return required
	}
	return plain
}

// A mode is what a struct is read as. As data, `if mode == "x"` is decided now,
// by mode's default if need be. As a type, it is decided on each call.
type mode uint8

const (
	asData mode = iota
	asType
)

// A node is a place in the tree of values, with the terms that constrain it.
// It is evaluated when first needed.
type node struct {
	label    label
	parent   *value // nil unless the node is a field
	presence presence
	terms    []term
	results  [2]*result // by mode
	readAt   int        // the parent's task that first read it, while the parent was built
	used     bool
}

func nodeOf(terms ...term) *node { return &node{presence: plain, terms: terms} }

// pos is the declaration that is nearest to the node: one written at its place
// rather than in a base or a pattern.
func (n *node) pos() token.Pos {
	best := n.terms[0]
	for _, t := range n.terms[1:] {
		if t.distance() < best.distance() {
			best = t
		}
	}
	return best.pos()
}

func (t term) distance() int {
	d := 2 * t.origin.references()
	if t.incidental {
		d++
	}
	return d
}

// owner returns the node of the struct that n is a field of, or nil.
func (n *node) owner() *node {
	if n == nil || n.parent == nil {
		return nil
	}
	return n.parent.node
}

// isArgument reports whether n gets its value from a call, and not from CUE.
func (n *node) isArgument() bool {
	return n != nil && n.parent != nil && n.parent.mode == asType && n.label.kind == regular
}

// isSignature reports whether n is a tool's input or output.
func (n *node) isSignature() bool {
	tools := n.owner().owner()
	return (n.label == label{name: "input"} || n.label == label{name: "output"}) &&
		tools != nil && tools.label == label{name: "tools"} && tools.owner().owner() == nil
}

// isNamedType reports whether n is a definition that gets a Go type. One that
// is copied along with the struct around it is a parameter of that struct.
func (n *node) isNamedType() bool {
	return n.label.kind == definition &&
		!slices.ContainsFunc(n.terms, func(t term) bool { return t.origin.references() > 0 })
}

func (n *node) inDefinition() bool {
	return n != nil && (n.label.kind == definition || n.owner().inDefinition())
}

// markRead notes that n's terms were used, so that one added later is not lost.
func (n *node) markRead() {
	n.used = true
	if n.parent != nil && n.readAt == 0 {
		n.readAt = n.parent.task
	}
}

// unhideHint is for a field that has the name of a package or a function.
func (n *node) unhideHint() string {
	return "the field " + n.label.name + " hides what you meant, so quote its name: " + string(quote(n.label.name))
}
