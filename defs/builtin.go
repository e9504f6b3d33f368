package defs

import (
	"strconv"

	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
)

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
	case isBottom(call):
		b.fail(call.Pos(), "write a type, or forbid the field with `name?: _|_`", "%s admits no value", b.text(call))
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
		hint = n.unhideHint()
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
