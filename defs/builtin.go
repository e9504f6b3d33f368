package defs

import (
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A choice is a matchN that only asks which fields are given.
type choice struct {
	at     token.Pos
	groups [][]*node
	count  model.Size
}

var builtinArity = map[string]int{"and": 1, "close": 1, "len": 1, "or": 1, "div": 2, "matchN": 2, "mod": 2, "quo": 2, "rem": 2}

func (b *builder) addCall(t term, call *ast.CallExpr, place *slot) {
	if name, ok := b.standardName(call.Fun); ok {
		b.addStandard(t, name, call, place)
		return
	}
	id, _ := call.Fun.(*ast.Ident)
	if id == nil || id.Node != nil || t.scope.pkg.declared[id.Name] {
		b.refuse(b.notCallable(t, call))
		return
	}
	switch arity, known := builtinArity[id.Name]; {
	case id.Name == "matchIf":
		b.unsupported(call, "write `if field == constant { ... }`, or a union")
	case !known:
		b.unsupported(call, seeReference)
	case len(call.Args) != arity:
		b.refuse(b.problem(call.Pos(), "", "%s takes %d argument(s), not %d", id.Name, arity, len(call.Args)))
	case id.Name == "close":
		t.origin = t.origin.then(origin{at: b.v, closes: true})
		b.add(t.with(call.Args[0]), place)
	case id.Name == "and":
		for _, element := range b.listOf(t.with(call.Args[0])) {
			b.addReference(t, element, place)
		}
	case id.Name == "or":
		b.addOneOf(t, call, b.listOf(t.with(call.Args[0])), false, place)
	case id.Name == "matchN":
		b.late = append(b.late, func() { b.addMatchN(t, call, place) })
	case id.Name == "len":
		b.addLength(t, call, place)
	default:
		b.compute(t, place, "", id.Name+placeholders(call.Args), call.Args...)
	}
}

func (l *loader) notCallable(t term, call *ast.CallExpr) *problem {
	name := call.Fun
	if selector, ok := name.(*ast.SelectorExpr); ok {
		name = selector.X
	}
	n, p := l.resolve(t.with(name))
	if p != nil {
		return p
	}
	hint := seeReference
	if n.parent != nil && n.label.kind == regular {
		hint = "the field " + n.label.name + " hides what you meant, so quote its name: " + string(quote(n.label.name))
	}
	return l.problem(call.Pos(), hint, "%s is not a function", l.text(call.Fun))
}

// listOf returns the elements of a list that is not empty.
func (b *builder) listOf(t term) []*node {
	v := b.lists[t.key()]
	if v == nil {
		var p *problem
		if v, p = b.container(t, false); b.refuse(p) {
			return nil
		}
		b.lists[t.key()] = v
	}
	if len(v.elements) == 0 {
		b.refuse(b.problem(t.expr.Pos(), "write a list of one or more", "%s has no items", b.text(t.expr)))
	}
	return v.elements
}

// A termKey is equal for terms that are sure to have the same value.
type termKey struct {
	expr  ast.Expr
	scope *scope
}

func (t term) key() termKey { return termKey{t.expr, t.scope} }

func (b *builder) addOneOf(t term, call *ast.CallExpr, elements []*node, exclusive bool, place *slot) {
	if len(elements) > 0 {
		p := b.pick(call, len(elements))
		p.branch, p.exclusive = elements[p.index].terms[0].expr, exclusive
		b.addReference(t, elements[p.index], place)
	}
}

func (b *builder) addLength(t term, call *ast.CallExpr, place *slot) {
	v, p := b.operand(t.with(call.Args[0]))
	switch {
	case b.refuse(p):
	case v.kinds == structKind:
		b.addConstant(call, model.Value(strconv.Itoa(len(v.present()))), intKind)
	case len(v.lists) > 0:
		b.addConstant(call, model.Value(strconv.Itoa(len(v.elements))), intKind)
	default:
		b.compute(t, place, "", "len(%s)", call.Args[0])
	}
}

func (b *builder) addMatchN(t term, call *ast.CallExpr, place *slot) {
	count, p := b.countOf(t.with(call.Args[0]))
	elements := b.listOf(t.with(call.Args[1]))
	if b.refuse(p) || len(elements) == 0 {
		return
	}
	if count.Max != nil && *count.Max >= len(elements) {
		count.Max = nil
	}
	groups := b.presenceGroups(elements)
	switch {
	case count.Min > len(elements):
		b.fail(call.Pos(), "lower the count", "no value matches %d of %d", count.Min, len(elements))
	case groups != nil && b.kindsOfValue(b.v) == structKind:
		b.touch()
		c := b.composite()
		c.choices = append(c.choices, choice{call.Pos(), groups, count})
	case count.Min == len(elements):
		for _, element := range elements {
			b.addReference(t, element, place)
		}
	case count.Min == 1 && (count.Max == nil || *count.Max == 1):
		b.addOneOf(t, call, elements, count.Max != nil, place)
	default:
		b.unsupported(call, "of types, match 1 or >=1; other counts can choose among fields, as in matchN(<=1, [{a!: _}, {b!: _}])")
	}
}

// countOf reads matchN's first argument: a number, or a range of them.
func (l *loader) countOf(t term) (model.Size, *problem) {
	v, p := l.single(nodeOf(t), asData)
	if p != nil {
		return model.Size{}, p
	}
	var c model.Type
	if v.constraints != nil {
		c = *v.constraints
	}
	if v.constant != "" {
		c = model.Type{Min: &model.Bound{Value: v.constant}, Max: &model.Bound{Value: v.constant}}
	}
	ok := v.kinds&intKind != 0 && len(c.Excluded)+len(c.MultipleOf)+len(v.comparisons) == 0
	end := func(bound *model.Bound, inwards int) int {
		n, hint := count(bound.Value)
		if ok = ok && hint == ""; bound.Exclusive {
			return n + inwards
		}
		return n
	}
	var size model.Size
	if c.Min != nil {
		size.Min = end(c.Min, +1)
	}
	if c.Max != nil {
		size.Max = new(end(c.Max, -1))
	}
	if !ok || size.Max != nil && *size.Max < size.Min {
		return size, l.problem(t.expr.Pos(), "write a count such as 1, >=1 or <=1", "matchN cannot count to %s", l.text(t.expr))
	}
	return size, nil
}

// presenceGroups returns the fields of each element, if all are structs that
// say no more than `name!: _`.
func (l *loader) presenceGroups(elements []*node) [][]*node {
	groups := make([][]*node, len(elements))
	for i, element := range elements {
		v, p := l.single(element, asType)
		if p != nil || len(l.evaluate(element, asType).alternatives) > 1 || len(v.fields) == 0 || v.constraints != nil ||
			len(v.picks)+len(v.patterns)+len(v.guarded)+len(v.choices) > 0 ||
			slices.ContainsFunc(v.fields, func(n *node) bool { return n.label.kind != regular || n.presence == optional || !n.unconstrained() }) {
			return nil
		}
		groups[i] = v.fields
	}
	return groups
}

// unconstrained reports whether all of n's terms are a bare _.
func (n *node) unconstrained() bool {
	return !slices.ContainsFunc(n.terms, func(t term) bool {
		id, ok := t.expr.(*ast.Ident)
		return !ok || id.Name != "_" || t.field != nil && len(t.field.Attrs) > 0
	})
}
