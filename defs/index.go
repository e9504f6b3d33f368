package defs

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A program is a package's syntax: what it says of names and of what stands in
// what, and the rules with any of which it can be built.
type program struct {
	*sources
	enclosing   map[*ast.Field]*ast.Field
	usedNames   map[string]bool          // those at the top level that something refers to
	usedAsValue map[*build.Instance]bool // the imports of which more than definitions are used
	resolved    map[ast.Node][]ast.Node  // see resolve
	ignores     []model.Ignore           // that @nolint asks for
	hasPII      bool
	hasMatch    bool
	readsInput  bool

	mentionAt map[ast.Node]*mention
	mentions  map[*ast.StructLit][]*mention // of each struct's fields
	keyUses   map[*ast.Field][]*ast.Ident   // of Name, for each [Name=string]: ...

	rules    []*rule
	asType   map[ast.Expr]bool     // the readings that stand as a type, and not in a computation
	ruleAt   map[ast.Node]*rule    // by what stands in the rule's place
	branches map[ast.Node]ast.Expr // of unions, as written, with any * and parentheses
	enums    map[string][]ast.Expr // see condenseEnum
}

// A mention is a reference to a regular field from within its struct. If the
// struct is a type, it stands for the value that a call gives the field.
type mention struct {
	at      ast.Expr
	literal *ast.StructLit
	field   string
	rules   []*rule // that take it out of CUE's sight
}

func newProgram(s *sources) *program {
	p := &program{
		sources: s, enclosing: map[*ast.Field]*ast.Field{}, usedNames: map[string]bool{}, usedAsValue: map[*build.Instance]bool{}, resolved: map[ast.Node][]ast.Node{},
		mentionAt: map[ast.Node]*mention{}, mentions: map[*ast.StructLit][]*mention{}, keyUses: map[*ast.Field][]*ast.Ident{},
		asType: map[ast.Expr]bool{}, ruleAt: map[ast.Node]*rule{}, branches: map[ast.Node]ast.Expr{}, enums: map[string][]ast.Expr{},
	}
	for instance, file := range s.files {
		if s.declared[instance] == nil {
			s.declared[instance] = map[string][]*ast.Field{}
		}
		for _, field := range ofType[*ast.Field](file.Decls) {
			s.declared[instance][labelName(field.Label)] = append(s.declared[instance][labelName(field.Label)], field)
		}
		s.packages[file.Pos().File()] = instance
		p.index(file)
	}
	for instance, file := range s.files {
		p.visitDecls(file.Decls, place{})
		if !p.usedAsValue[instance] {
			p.dropUnions(file, instance == s.main)
		}
	}
	return p
}

func (p *program) index(file *ast.File) {
	var stack []ast.Node
	fields := []*ast.Field{nil}
	ast.Walk(file, func(syntax ast.Node) bool {
		switch x := syntax.(type) {
		case *ast.Field:
			p.enclosing[x] = fields[len(fields)-1]
			fields = append(fields, x)
		case *ast.Attribute:
			p.readAttribute(x, fields[len(fields)-1], file)
		case *ast.BasicLit:
			p.checkNumber(x)
		case *ast.SelectorExpr:
			if literal := cmp.Or(selfReference(x.X, stack), ownTool(x, stack)); literal != nil && isRegular(x.Sel) {
				p.addMention(x, literal, labelName(x.Sel))
			}
		case *ast.Ident:
			if p.isReference(x, stack) {
				p.indexReference(x, stack)
			}
		}
		stack = append(stack, syntax)
		return true
	}, func(syntax ast.Node) {
		stack = stack[:len(stack)-1]
		if _, ok := syntax.(*ast.Field); ok {
			fields = fields[:len(fields)-1]
		}
	})
}

// isReference is false for a label, and for the parts of a mention such as input.lo.
func (p *program) isReference(id *ast.Ident, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.Field:
		return parent.Label != ast.Label(id)
	case *ast.SelectorExpr:
		return selfReference(parent.X, stack) == nil
	}
	return true
}

func (p *program) indexReference(id *ast.Ident, stack []ast.Node) {
	selector, isSelected := stack[len(stack)-1].(*ast.SelectorExpr)
	if importOf(id) != nil && (!isSelected || !isDefinition(labelName(selector.Sel))) {
		p.usedAsValue[p.imported(id)] = true
	}
	if isSelected {
		if tool := toolWithInput(id, stack); tool != nil {
			p.addMention(id, tool, "input")
		}
	}
	label := ast.Label(id)
	if aliased, ok := id.Node.(*ast.Field); ok {
		label = aliased.Label
	}
	switch scope := id.Scope.(type) {
	case nil, *ast.File:
		p.usedNames[id.Name] = true
	case *ast.StructLit:
		if _, isLet := id.Node.(*ast.LetClause); !isLet && isRegular(label) {
			p.addMention(id, scope, labelName(label))
		}
	case *ast.Field:
		if _, isValueAlias := id.Node.(*ast.Alias); isValueAlias {
			p.addMention(id, selfReference(id, stack), "")
		} else {
			p.keyUses[scope] = append(p.keyUses[scope], id)
		}
	}
}

// imported returns the package that a name stands for, and nil for one of CUE's own.
func (s *sources) imported(name ast.Expr) *build.Instance {
	if instance := s.packages[name.Pos().File()]; instance != nil && importOf(name) != nil {
		return instance.LookupImport(labelName(importOf(name).Path))
	}
	return nil
}

// selfReference returns the struct that expr names from within, by an alias or
// by the name of the field that holds it, or nil.
func selfReference(expr ast.Expr, stack []ast.Node) *ast.StructLit {
	id, ok := expr.(*ast.Ident)
	if !ok || id.Node == nil {
		return nil
	}
	_, isAlias := id.Node.(*ast.Alias)
	if i := slices.Index(stack, id.Node); i >= 0 && (isAlias || isRegular(id)) {
		return cmp.Or(ofType[*ast.StructLit](stack[i:])...)
	}
	return nil
}

func (p *program) addMention(at ast.Expr, literal *ast.StructLit, field string) {
	m := &mention{at: at, literal: literal, field: field}
	p.mentionAt[at], p.mentions[literal] = m, append(p.mentions[literal], m)
}

// resolve returns the declarations that a reference names, as far as the syntax shows.
func (p *program) resolve(reference ast.Node) []ast.Node {
	if known, ok := p.resolved[reference]; ok {
		return known
	}
	var fields []*ast.Field
	switch x := reference.(type) {
	case *ast.Ident:
		if let, ok := x.Node.(*ast.LetClause); ok {
			return []ast.Node{let}
		}
		switch scope := x.Scope.(type) {
		case nil, *ast.File:
			fields = p.declared[p.packages[x.Pos().File()]][x.Name]
		case *ast.StructLit:
			fields = fieldsNamed(scope.Elts, x.Name)
		}
	case *ast.SelectorExpr:
		fields = p.declared[p.imported(x.X)][labelName(x.Sel)]
		for _, literal := range ofType[*ast.StructLit](lists.Map(p.resolve(x.X), bare)) {
			fields = append(fields, fieldsNamed(literal.Elts, labelName(x.Sel))...)
		}
	}
	p.resolved[reference] = ofType[ast.Node](fields)
	return p.resolved[reference]
}

// meant follows references for as long as each has one declaration.
func (p *program) meant(expr ast.Expr) ast.Expr {
	for i := 0; i < maxNesting && len(p.resolve(bare(expr))) == 1; i++ {
		expr = bare(p.resolve(bare(expr))[0])
	}
	return bare(expr)
}
