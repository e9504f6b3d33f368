package defs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// A scope binds the names that one piece of syntax declares. A struct's names
// are bound to the value that it ends up in, so that they see all of its terms.
type scope struct {
	up     *scope
	pkg    *pkg
	syntax ast.Node // what the parser gives as an identifier's Scope

	self       *value                   // of a struct
	lets       map[*ast.LetClause]*node // of a struct
	guarded    *guarded                 // of the struct under an if that each call decides
	key, value *node                    // of a clause, a pattern or an alias
	source     termKey                  // what a for clause takes value from
}

func (s *scope) nest(syntax ast.Node) *scope { return &scope{up: s, pkg: s.pkg, syntax: syntax} }

// enclosing returns the value of n that s lies within, or nil.
func (s *scope) enclosing(n *node) *value {
	for ; s != nil; s = s.up {
		if s.self != nil && s.self.node == n {
			return s.self
		}
	}
	return nil
}

func (s *scope) within(syntax ast.Node) bool {
	return s != nil && (s.syntax == syntax || s.up.within(syntax))
}

// lookup returns the node that an identifier names, or nil if it is CUE's own
// or unknown.
func (l *loader) lookup(t term, id *ast.Ident) (*node, *problem) {
	if spec, ok := id.Node.(*ast.ImportSpec); ok {
		if p := l.packages[spec]; p != nil {
			return p.root, nil
		}
		return nil, l.problem(id.Pos(), "name one of its members", "%s is a package, not a value", id.Name)
	}
	if id.Scope == nil && !t.scope.pkg.declared[id.Name] {
		return nil, nil
	}
	_, inFile := id.Scope.(*ast.File)
	s := t.scope
	for s.up != nil && s.up.up != nil && (inFile || id.Scope == nil || s.syntax != id.Scope) {
		s = s.up
	}
	if n, p := l.binding(s, id); n != nil || p != nil {
		if n == s.value {
			l.inheritPrivacy(t.with(id).key(), s.source)
		}
		return n, p
	}
	if _, inPattern := s.syntax.(*ast.Field); inPattern {
		return nil, l.problem(id.Pos(), "leave it out, or check this in the handler", "a map's values cannot depend on their key, %s", id.Name)
	}
	return nil, l.problem(id.Pos(), "refer to a field that is always there", "%s has no value here", id.Name)
}

func (l *loader) binding(s *scope, id *ast.Ident) (*node, *problem) {
	switch syntax := s.syntax.(type) {
	case *ast.ForClause:
		if id.Node == syntax.Key {
			return s.key, nil
		}
		return s.value, nil
	case *ast.LetClause:
		return s.value, nil
	case *ast.Field:
		switch id.Node.(type) {
		case *ast.Field, *ast.Alias:
			return s.value, nil
		}
		return s.key, nil
	}
	if s.self == nil {
		return nil, nil
	}
	switch target := id.Node.(type) {
	case *ast.LetClause:
		if s.lets == nil {
			s.lets = map[*ast.LetClause]*node{}
		}
		if s.lets[target] == nil {
			s.lets[target] = nodeOf(term{expr: target.Expr, scope: s})
			s.lets[target].label = label{name: id.Name, kind: hidden}
		}
		return s.lets[target], nil
	case *ast.Field:
		aliased, p := l.labelOf(term{scope: s}, target.Label)
		return s.self.byLabel[aliased], p
	}
	name := identLabel(id.Name, s.pkg)
	n := s.self.field(name)
	if n == nil && s.guarded != nil {
		if i := slices.IndexFunc(s.guarded.fields, func(n *node) bool { return n.label == name }); i >= 0 {
			n = s.guarded.fields[i]
		}
	}
	return n, nil
}

func (l *loader) unknownName(t term, id *ast.Ident) *problem {
	names := slices.Sorted(maps.Keys(t.scope.pkg.declared))
	names = append(names, slices.Sorted(maps.Keys(predeclared))...)
	hint := nearest(id.Name, names, "declare it, or put it in quotes if it is text")
	if slices.Contains(standardRoots, id.Name) {
		hint = "add import " + strconv.Quote(id.Name)
	} else if meant, ok := foreignTypes[id.Name]; ok {
		hint = "write " + meant
	}
	return l.problem(id.Pos(), hint, "%s is not declared", id.Name)
}

// foreignTypes are type names that people bring from JSON Schema and Go.
var foreignTypes = map[string]string{"any": "_", "array": "[...T]", "boolean": "bool", "integer": "int", "object": "{...}"}

// labelOf evaluates a field's label, which is not a pattern.
func (l *loader) labelOf(t term, syntax ast.Node) (label, *problem) {
	switch x := syntax.(type) {
	case *ast.Ident:
		return identLabel(x.Name, t.scope.pkg), nil
	case *ast.Alias:
		return l.labelOf(t, x.Expr)
	}
	name, p := l.stringOf(t.with(syntax.(ast.Expr)))
	return label{name: name}, p
}

// resolve returns the node that t refers to, or a new node for any other term.
func (l *loader) resolve(t term) (*node, *problem) {
	switch x := t.expr.(type) {
	case *ast.ParenExpr:
		return l.resolve(t.with(x.X))
	case *ast.Ident:
		n, p := l.lookup(t, x)
		if n == nil && p == nil {
			if _, ok := predeclared[x.Name]; ok {
				return nodeOf(t), nil
			}
			p = l.unknownName(t, x)
		}
		return n, p
	}
	if l.selects(t.expr) {
		n, missing, p := l.member(t)
		return n, cmp.Or(p, missing)
	}
	return nodeOf(t), nil
}

// selects reports whether expr takes a member of a struct, a list or a package
// other than CUE's own.
func (l *loader) selects(expr ast.Expr) bool {
	switch expr.(type) {
	case *ast.SelectorExpr, *ast.IndexExpr:
		_, standard := l.standardName(expr)
		return !standard
	}
	return false
}

// member resolves a selector or an index. It tells a member that is missing
// from other problems.
func (l *loader) member(t term) (n *node, missing, p *problem) {
	var from ast.Expr
	var name label
	index := -1
	switch x := t.expr.(type) {
	case *ast.SelectorExpr:
		from = x.X
		name, p = l.labelOf(t, x.Sel)
	case *ast.IndexExpr:
		var key *value
		from = x.X
		if key, p = l.scalarOf(t.with(x.Index)); p == nil {
			name = label{name: key.constant.Text()}
			if i, err := strconv.Atoi(string(key.constant)); err == nil {
				index = i
			}
		}
	}
	if p != nil {
		return nil, nil, p
	}
	v, p := l.container(t.with(from), name.kind == definition)
	if name.kind != definition {
		l.inheritPrivacy(t.key(), t.with(from).key())
	}
	switch {
	case p != nil:
		return nil, nil, p
	case index >= 0 && index < len(v.elements):
		return v.elements[index], nil, nil
	case v.field(name) != nil:
		return v.byLabel[name], nil, nil
	}
	names := make([]string, len(v.fields))
	for i, field := range v.fields {
		names[i] = field.label.name
	}
	return nil, l.problem(t.expr.Pos(), nearest(name.name, names, "name a member that it has"), "%s has no member %s", l.text(from), name.name), nil
}

// container returns the struct or list that t stands for, to take members from.
func (l *loader) container(t term, forType bool) (*value, *problem) {
	n, p := l.resolve(t)
	if p != nil {
		return nil, p
	}
	v, p := l.contents(t, n, forType)
	if l.isPrivate(n) {
		l.private[t.key()] = true
	}
	return v, p
}

func (l *loader) contents(t term, n *node, forType bool) (*value, *problem) {
	if v := t.scope.enclosing(n); v != nil && (n.label.kind != definition || forType) {
		return v, nil
	}
	if n.isArgument() && t.scope.enclosing(n.owner()) == n.parent {
		hint := "compare fields of one struct, or share the type through a #Definition"
		if slices.Contains(standardRoots, n.label.name) {
			hint = n.unhideHint()
		}
		return nil, l.problem(t.expr.Pos(), hint, "cannot refer to what is inside the field %s", n.label.name)
	}
	if n.isArgument() || n.isSignature() || forType && n.label.kind == definition {
		return l.single(n, asType)
	}
	v, p := l.single(n, asData)
	if p != nil && n.label.kind == definition {
		return l.single(n, asType)
	}
	return v, p
}

// standardName returns a name such as "strings.MaxRunes" if expr selects from a
// package of CUE's standard library.
func (l *loader) standardName(expr ast.Expr) (string, bool) {
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		if id, ok := selector.X.(*ast.Ident); ok {
			if spec, ok := id.Node.(*ast.ImportSpec); ok && l.packages[spec] == nil {
				name, _, _ := ast.LabelName(selector.Sel)
				return importPath(spec) + "." + name, true
			}
		}
	}
	return "", false
}

// constantNode returns a node for a comprehension's key or a pattern's label.
func constantNode(t term, at token.Pos, kind token.Token, text string) *node {
	return nodeOf(term{expr: &ast.BasicLit{ValuePos: at, Kind: kind, Value: text}, scope: t.scope})
}

// named is resolve for a caller that reports problems later, or not at all.
func (l *loader) named(t term) *node {
	n, _ := l.resolve(t)
	return n
}

// isShorthand reports whether n is a let or a hidden field of v that stands for
// one expression.
func (n *node) isShorthand(v *value) bool {
	return n != nil && v != nil && n.label.kind == hidden && n.presence == plain && len(n.terms) == 1 && n.terms[0].scope.self == v
}

// spelledOut replaces a shorthand in v with what it stands for.
func (l *loader) spelledOut(t term, v *value) term {
	for {
		if _, isName := t.expr.(*ast.Ident); !isName {
			return t
		}
		n := l.named(t)
		if !n.isShorthand(v) {
			return t
		}
		l.spend(t.expr)
		n.markRead()
		t = n.terms[0]
	}
}
