package defs

import (
	"slices"
	"strconv"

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
	task     int // counts the builder's tasks; 0 once the value is built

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

type listLiteral struct {
	elements []term
	items    *term // nil for a closed list
}

// A slot keeps a declaration's turn, so that fields come out in source order
// even though embeddings and comprehensions are read after them.
type slot struct {
	field    *node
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
			b.late = append(b.late, func() { b.addComprehension(t, decl, &slots[i]) })
		case *ast.Ellipsis:
			if c.literals[own].open = true; decl.Type != nil {
				b.unsupported(decl, "write [string]: T")
			}
		case *ast.Attribute:
			b.v.attributes = append(b.v.attributes, decl)
		case *ast.LetClause:
		default:
			b.unsupported(decl, seeReference)
		}
	}
}

func (b *builder) addField(t term, field *ast.Field, place *slot) {
	value := term{expr: field.Value, scope: t.scope, origin: t.origin, field: field}
	var syntax ast.Node = field.Label
	if alias, ok := syntax.(*ast.Alias); ok {
		syntax = alias.Expr
	}
	declare := func() {
		if name, p := b.labelOf(t, syntax); !b.refuse(p) {
			place.field = b.declare(name, value)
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

func (b *builder) declare(name label, t term) *node {
	c := b.composite()
	n := c.byLabel[name]
	if n != nil {
		b.constrain(n, t)
		n.presence = max(n.presence, presenceOf(t.field))
		return n
	}
	if c.byLabel == nil {
		c.byLabel = map[label]*node{}
	}
	n = &node{label: name, parent: b.v, presence: presenceOf(t.field), terms: []term{t}}
	c.byLabel[name], c.fields = n, append(c.fields, n)
	for _, p := range c.patterns {
		b.apply(p, n)
	}
	return n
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

func isBottom(expr ast.Expr) bool {
	_, ok := expr.(*ast.BottomLit)
	return ok
}

func (b *builder) addComprehension(t term, x *ast.Comprehension, place *slot) {
	if b.v.mode == asType && b.addGuarded(t, x, nil) {
		return
	}
	b.refuse(b.comprehend(t, x, func(body term) { b.add(body, place) }))
	// One that yields nothing leaves an empty struct.
	b.late = append(b.late, func() {
		if !b.touched && b.held == nil {
			b.restrict(x, structKind)
		}
	})
}

// comprehend yields the body of x once for each way through its clauses.
func (l *loader) comprehend(t term, x *ast.Comprehension, yield func(term)) *problem {
	yielded := false
	p := l.clauses(t, x.Clauses, func(inner term) {
		yielded = true
		yield(inner.with(x.Value))
	})
	if p == nil && !yielded && x.Fallback != nil {
		yield(t.with(x.Fallback.Body))
	}
	return p
}

func (l *loader) clauses(t term, clauses []ast.Clause, yield func(term)) *problem {
	if len(clauses) == 0 {
		yield(t)
		return nil
	}
	l.spend(clauses[0].Pos())
	switch clause := clauses[0].(type) {
	case *ast.IfClause:
		if holds, p := l.boolOf(t.with(clause.Condition)); !holds {
			return p
		}
		return l.clauses(t, clauses[1:], yield)
	case *ast.LetClause:
		bound := nodeOf(t.with(clause.Expr))
		t.scope = t.scope.nest(clause)
		t.scope.value = bound
		return l.clauses(t, clauses[1:], yield)
	case *ast.ForClause:
		return l.forClause(t, clause, func(inner term) *problem { return l.clauses(inner, clauses[1:], yield) })
	}
	return l.problem(clauses[0].Pos(), "write for, if or let", "this clause is not supported")
}

func (l *loader) forClause(t term, clause *ast.ForClause, next func(term) *problem) *problem {
	v, p := l.container(t.with(clause.Source), false)
	if p != nil {
		return p
	}
	if v.kinds != structKind && v.kinds != listKind {
		return l.problem(clause.Source.Pos(), "write a list or a struct", "cannot loop over %s", l.text(clause.Source))
	}
	members := v.elements
	if v.kinds == structKind {
		members = v.present()
	}
	for i, member := range members {
		inner := t
		inner.scope = t.scope.nest(clause)
		inner.scope.value = member
		if v.kinds == structKind {
			inner.scope.key = constantNode(t, member.pos(), token.STRING, string(quote(member.label.name)))
		} else {
			inner.scope.key = constantNode(t, member.pos(), token.INT, strconv.Itoa(i))
		}
		if p := next(inner); p != nil {
			return p
		}
	}
	return nil
}

// present returns the fields that a struct has when it is read as data.
func (c *composite) present() []*node {
	return slices.DeleteFunc(slices.Clone(c.fields), func(n *node) bool { return n.label.kind != regular || n.presence == optional })
}

func (b *builder) addList(t term, x *ast.ListLit) {
	if !b.restrict(x, listKind) {
		return
	}
	t.incidental = false
	var list listLiteral
	for _, element := range x.Elts {
		switch element := element.(type) {
		case *ast.Ellipsis:
			items := t.with(element.Type)
			if element.Type == nil {
				items.expr = top(element.Pos())
			}
			list.items = &items
		case *ast.Comprehension:
			b.refuse(b.comprehend(t, element, func(body term) { list.elements = append(list.elements, body) }))
		default:
			list.elements = append(list.elements, t.with(element))
		}
	}
	c := b.composite()
	c.lists = append(c.lists, list)
}

func (b *builder) finishComposite(order *slot) {
	c := b.v.composite
	if c == noComposite {
		return
	}
	if c.task > 0 || len(c.literals) > 1 {
		c.fields = order.appendFields(make([]*node, 0, len(c.fields)), map[*node]bool{})
	}
	c.task = 0
	b.checkClosed()
	if len(c.lists) > 0 {
		b.mergeLists()
	}
}

func (s *slot) appendFields(fields []*node, seen map[*node]bool) []*node {
	if s.field != nil && !seen[s.field] {
		seen[s.field] = true
		fields = append(fields, s.field)
	}
	for _, slots := range s.literals {
		for i := range slots {
			fields = slots[i].appendFields(fields, seen)
		}
	}
	return fields
}

func (b *builder) mergeLists() {
	c := b.v.composite
	length, open := 0, true
	for _, list := range c.lists {
		length, open = max(length, len(list.elements)), open && list.items != nil
	}
	c.elements = make([]*node, length)
	for i := range c.elements {
		c.elements[i] = nodeOf()
	}
	if open {
		c.items = nodeOf()
	}
	for _, list := range c.lists {
		if list.items == nil && len(list.elements) < length {
			b.fail(b.v.node.pos(), "make them agree, or end the shorter with ...", "a list of %d items conflicts with a list of %d", len(list.elements), length)
			return
		}
		for i, element := range c.elements {
			if i < len(list.elements) {
				element.terms = append(element.terms, list.elements[i])
			} else {
				element.terms = append(element.terms, *list.items)
			}
		}
		if open {
			c.items.terms = append(c.items.terms, *list.items)
		}
	}
}
