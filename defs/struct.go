package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// A composite is what a value has if it is a struct or a list.
type composite struct {
	fields   []*node // in source order, once the value is built
	byLabel  map[label]*node
	literals []literal
	patterns []pattern
	guarded  []guarded
	choices  []choice
	task     int                // the builder's task that is running; 0 once the value is built
	pending  map[label][]func() // the comprehensions that may yet add to each field

	lists    []listLiteral
	elements []*node
	items    *node // nil for a closed list
}

// A literal is one pair of braces that went into a struct.
type literal struct {
	origin *origin
	open   bool // holds ...
}

// A pattern is a field such as `[=~"^x"]: int`.
type pattern struct {
	key   *node
	value term
}

// A slot keeps a declaration's turn, so that fields come out in source order
// even though embeddings and comprehensions are read after them.
type slot struct {
	field    *node
	term     int // which of the field's terms
	literals [][]slot
}

func (b *builder) composite() *composite {
	if b.v.composite == noComposite {
		b.v.composite = &composite{}
	}
	return b.v.composite
}

func (b *builder) addStruct(t term, x *ast.StructLit, place *slot) {
	embeds, declares, isStruct := false, false, false
	for _, decl := range x.Elts {
		switch decl := decl.(type) {
		case *ast.EmbedDecl, *ast.Comprehension:
			embeds = true
		case *ast.Field:
			id, ok := decl.Label.(*ast.Ident)
			declares, isStruct = true, isStruct || !ok || identLabel(id.Name, nil).kind == regular
		case *ast.Ellipsis:
			isStruct = true
		}
	}
	if (isStruct || !embeds) && !b.restrict(x, structKind) {
		return
	}
	if declares {
		b.touch()
	}
	if embeds && (declares || isStruct || len(x.Elts) > 1) {
		t.origin = t.origin.then(origin{at: b.v, embeds: true})
	}
	t.scope = t.scope.nest(x)
	t.scope.self = b.v
	c := b.composite()
	own := len(c.literals)
	c.literals = append(c.literals, literal{origin: t.origin})
	slots := make([]slot, len(x.Elts))
	place.literals = append(place.literals, slots)

	for i, decl := range x.Elts {
		switch decl := decl.(type) {
		case *ast.Field:
			b.addField(t, decl, &slots[i])
		case *ast.EmbedDecl:
			inner := t.with(decl.Expr)
			inner.incidental = t.incidental || isStruct
			b.embedded = append(b.embedded, func() { b.add(inner, &slots[i]) })
		case *ast.Comprehension:
			b.postpone(t, decl, &slots[i])
		case *ast.Ellipsis:
			if c.literals[own].open = true; decl.Type != nil {
				b.unsupported(decl, "write [string]: T")
			}
		case *ast.Attribute:
			if b.v.attributes = append(b.v.attributes, decl); !t.origin.inherited(b.v) {
				b.v.ownAttributes = append(b.v.ownAttributes, decl)
			}
		case *ast.LetClause:
		default:
			b.unsupported(decl, seeReference)
		}
	}
}

func (b *builder) addField(t term, field *ast.Field, place *slot) {
	b.spend(field)
	value := term{expr: field.Value, scope: t.scope, origin: t.origin, field: field}
	var syntax ast.Node = field.Label
	if alias, ok := syntax.(*ast.Alias); ok {
		syntax = alias.Expr
	}
	declare := func() {
		if name, p := b.labelOf(t, syntax); !b.refuse(p) {
			b.declare(name, value, place)
		}
	}
	switch x := syntax.(type) {
	case *ast.Ident, *ast.BasicLit:
		declare()
	case *ast.ListLit:
		if len(x.Elts) != 1 {
			b.unsupported(x, "write one pattern, such as [string]")
			return
		}
		key := x.Elts[0]
		if alias, ok := key.(*ast.Alias); ok {
			key = alias.Expr
		}
		b.embedded = append(b.embedded, func() { b.addPattern(pattern{nodeOf(t.with(key)), value}) })
	default:
		b.late = append(b.late, declare)
	}
}

func (b *builder) declare(name label, t term, place *slot) {
	c := b.composite()
	n := c.byLabel[name]
	if n != nil {
		place.field, place.term = n, len(n.terms)
		n.presence = max(n.presence, presenceOf(t.field))
		b.constrain(n, t)
		return
	}
	if c.byLabel == nil {
		c.byLabel = map[label]*node{}
	}
	n = &node{label: name, parent: b.v, presence: presenceOf(t.field), terms: []term{t}}
	c.byLabel[name], c.fields = n, append(c.fields, n)
	place.field = n
	for _, p := range c.patterns {
		b.apply(p, n)
	}
}

// constrain adds a term to a field, unless something has relied on its absence.
func (b *builder) constrain(n *node, t term) {
	if n.readAt != 0 && n.readAt != b.v.task {
		b.refuse(b.problem(t.pos(), "move it above the embedding or comprehension that reads the field",
			"this adds to %s after it was read", n.label.name))
	}
	n.terms, n.results = append(n.terms, t), [2]*result{}
}

func (b *builder) addPattern(p pattern) {
	if b.refuse(b.evaluate(p.key, asType).problem()) {
		return
	}
	c := b.composite()
	c.patterns = append(c.patterns, p)
	for _, field := range c.fields {
		b.apply(p, field)
	}
}

func (b *builder) apply(p pattern, field *node) {
	if t, ok := b.applied(p, field); ok {
		b.constrain(field, t)
	}
}

// applied returns the term that p adds to a field, if it matches the name.
func (l *loader) applied(p pattern, field *node) (term, bool) {
	if field.label.kind != regular || !l.admitsName(p.key, field.label.name) {
		return term{}, false
	}
	t := p.value
	t.scope, t.incidental = t.scope.nest(t.field), true
	t.scope.key, t.scope.value = constantNode(t, t.pos(), token.STRING, string(quote(field.label.name))), field
	return t, true
}

func (l *loader) admitsName(key *node, name string) bool {
	return slices.ContainsFunc(l.evaluate(key, asType).alternatives, func(v *value) bool {
		if v.ref != nil {
			return l.unguarded(v.ref) == nil && l.admitsName(v.ref, name)
		}
		return v.kinds&stringKind != 0 && (v.constant == "" || v.constant == quote(name)) &&
			len(violations(v.constraints, stringKind, quote(name))) == 0
	})
}

// forbidden reports whether the field is declared as `name?: _|_`.
func (n *node) forbidden() bool {
	return n.presence == optional && slices.ContainsFunc(n.terms, func(t term) bool { return isBottom(t.expr) })
}

func top(at token.Pos) ast.Expr { return &ast.Ident{NamePos: at, Name: "_"} }

// isBottom reports whether expr is _|_, or error("why").
func isBottom(expr ast.Expr) bool {
	if call, ok := expr.(*ast.CallExpr); ok {
		id, ok := call.Fun.(*ast.Ident)
		return ok && id.Name == "error" && id.Node == nil
	}
	_, ok := expr.(*ast.BottomLit)
	return ok
}

// hasOnlyFields reports whether v is a struct with fields and no rule about them.
func (v *value) hasOnlyFields() bool {
	return len(v.fields) > 0 && v.constraints == nil && len(v.picks)+len(v.patterns)+len(v.guarded)+len(v.choices) == 0
}

// present returns the fields that a struct has when it is read as data.
func (c *composite) present() []*node {
	return slices.DeleteFunc(slices.Clone(c.fields), func(n *node) bool { return n.label.kind != regular || n.presence == optional })
}

func (b *builder) finishComposite(order *slot) {
	c := b.v.composite
	if c == noComposite {
		return
	}
	if c.task > 0 {
		c.sort(order)
	}
	c.task, c.pending = 0, nil
	b.checkClosed()
	if len(c.lists) > 0 {
		b.mergeLists()
	}
}

// sort puts the fields, and the terms of each, in the order of their slots.
func (c *composite) sort(order *slot) {
	sorted := make(map[*node][]term, len(c.fields))
	c.fields = c.fields[:0]
	var visit func(*slot)
	visit = func(s *slot) {
		if n := s.field; n != nil {
			if sorted[n] == nil {
				c.fields = append(c.fields, n)
			}
			sorted[n] = append(sorted[n], n.terms[s.term])
		}
		for _, slots := range s.literals {
			for i := range slots {
				visit(&slots[i])
			}
		}
	}
	visit(order)
	for n, terms := range sorted {
		fromPatterns := slices.DeleteFunc(slices.Clone(n.terms), func(t term) bool { return !t.incidental })
		n.terms = append(terms, fromPatterns...)
	}
}
