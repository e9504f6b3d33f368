package defs

import (
	"cmp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// notes are what describes a tool, an error, a field or a definition.
type notes struct {
	doc        string
	deprecated string
	examples   []*ast.Attribute
	lists      int // how many lists lie between the node and the examples
}

func (a notes) or(b notes) notes {
	a.doc, a.deprecated = cmp.Or(a.doc, b.doc), cmp.Or(a.deprecated, b.deprecated)
	if a.examples == nil {
		a.examples, a.lists = b.examples, b.lists
	}
	return a
}

func notesIn(attrs []*ast.Attribute) (n notes) {
	for _, attr := range attrs {
		switch attr.Name() {
		case "deprecated":
			n.deprecated = cmp.Or(n.deprecated, argument(attr), "Do not use.")
		case "example":
			appendNew(&n.examples, attr)
		}
	}
	return n
}

func (l *loader) ownNotes(n *node, m mode) notes {
	own := notesIn(l.ownAttributes(n, m))
	own.doc = l.ownDoc(n)
	return own
}

// notesOf returns n's notes. Where it has none, they come from what it refers
// to: through & and lists, and through a union whose branches agree.
func (l *loader) notesOf(n *node, m mode) notes {
	r := l.evaluate(n, m)
	if r.notes != nil {
		return *r.notes
	}
	r.notes = new(l.ownNotes(n, m))
	l.enter(n.terms[0].expr)
	defer l.leave()
	var shared *notes
	for _, v := range r.alternatives {
		if len(r.alternatives) > 1 && len(v.sources) == 0 && (v.kinds == nullKind || v.marked() && v.ref == nil) {
			continue
		}
		inherited := l.inheritedNotes(v)
		if shared == nil {
			shared = &inherited
		}
		if shared.doc != inherited.doc {
			shared.doc = ""
		}
		if shared.deprecated != inherited.deprecated {
			shared.deprecated = ""
		}
	}
	if shared != nil {
		*r.notes = r.notes.or(*shared)
	}
	return *r.notes
}

func (l *loader) inheritedNotes(v *value) (found notes) {
	for _, source := range v.sources {
		switch {
		case source.incidental:
		case source.target == v.ref:
			found = found.or(l.notesOf(v.ref, v.mode))
		default:
			own := notesIn(attributesOf(source.target))
			own.doc = l.ownDoc(source.target)
			found = found.or(own)
		}
	}
	found = found.or(notesIn(v.attributes))
	if v.items != nil && len(v.elements) == 0 && l.listDepth < maxNesting {
		l.listDepth++
		inner := l.notesOf(v.items, v.mode)
		l.listDepth--
		inner.lists++
		found = found.or(inner)
	}
	return found
}

// examples returns the values of the @example attributes in notes that fit t.
// One that does not is an error if it is among own, and else is meant for a
// wider type.
func (l *loader) examples(notes notes, own []*ast.Attribute, t *model.Type) (fitting []model.Value) {
	for _, attr := range notes.examples {
		var broken []string
		for i, reading := range l.readings(attr) {
			var found []string
			for j, v := range reading {
				reading[j] = model.Value(strings.Repeat("[", notes.lists)) + v + model.Value(strings.Repeat("]", notes.lists))
				found = append(found, misfits(t, reading[j])...)
			}
			if i == 0 || found == nil {
				broken = found
			}
			if found == nil {
				fitting = append(fitting, reading...)
				break
			}
		}
		if broken != nil && slices.Contains(own, attr) {
			l.errorf(attr.Pos(), "correct the example or the type", "the example does not fit: %s", strings.Join(broken, "; "))
		}
	}
	return fitting
}

// readings returns what an @example can mean: a list of CUE constants, and
// then, if it is not in quotes or brackets, its bare text.
func (l *loader) readings(attr *ast.Attribute) (readings [][]model.Value) {
	_, body := attr.Split()
	if list, err := parser.ParseExpr("", "["+body+"]"); err == nil {
		ast.Walk(list, nil, func(n ast.Node) { ast.SetPos(n, attr.Pos().WithRel(token.NoRelPos)) })
		v, p := l.single(nodeOf(term{expr: list, scope: &scope{pkg: &pkg{}}}), asData)
		var values []model.Value
		for i := 0; p == nil && i < len(v.elements); i++ {
			var value model.Value
			value, p = l.exportNode(v.elements[i])
			values = append(values, value)
		}
		if p == nil && values != nil {
			readings = append(readings, values)
		}
	}
	if body = strings.TrimSpace(body); readings == nil || strings.IndexAny(body, `"[{#`) != 0 {
		readings = append(readings, []model.Value{quote(body)})
	}
	return readings
}
