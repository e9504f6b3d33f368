package defs

import (
	"slices"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
	"golang.org/x/mod/semver"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// CUE's evaluator hides some of what a type says, and decides some of it too
// soon: it does not wait for a call to run an if. So types are read from a copy
// of the package in which each such piece is lifted into a hidden field. The
// evaluator carries that field to wherever the piece would have applied.

// A rule is one piece of syntax that can be lifted.
type rule struct {
	kind   ruleKind
	label  string // of the hidden field
	syntax ast.Node
	lift   func(bool)
	lifted bool

	// needed is set once a type turns out to need a deferred rule lifted, or a
	// reference in its place.
	needed bool
	isCut  bool // a reference to a definition that is recursive or large

	braces   braces // of a struct
	operator string // such as ">=" or "list.MinItems"
	guard    *guard
	mentions []*mention // that it hides
	readings []*reading // in a struct
}

type ruleKind int

const (
	structRule     ruleKind = iota // tells which braces went into a struct
	identityRule                   // shows the evaluator a difference, or the loader a source
	sizeRule                       // a validator of lists or structs
	matchRule                      // matchN
	referenceRule                  // a reference to a definition, with nothing joined to it
	rootRule                       // a union that the toolset's package embeds
	comparisonRule                 // >=lo, where lo is a field of the same struct
	guardRule                      // an if that tests a field of the same struct
)

// isDeferred reports whether the rule waits for a call, if its struct is a type.
func (r *rule) isDeferred() bool { return r.kind == comparisonRule || r.kind == guardRule }

func (r *rule) set(lifted bool) {
	r.lifted = lifted
	r.lift(lifted)
}

// liftForTypes lifts all that types may need lifted.
func (p *program) liftForTypes(isUnion bool) {
	for _, r := range p.rules {
		r.set(choose(r.kind == rootRule, isUnion, r.kind != referenceRule || r.isCut))
	}
}

// revise lifts the deferred rules that types need and no others, and puts back
// the references that they narrow. It reports whether anything changed.
func (p *program) revise() (changed bool) {
	for _, r := range p.rules {
		if r.isDeferred() && r.lifted != r.needed || r.kind == referenceRule && r.lifted && r.needed {
			r.set(!r.lifted)
			changed = true
		}
	}
	return changed
}

// markerPrefix starts the label of each rule's hidden field, and of the optional
// field by which a struct with ... or a pattern finds out whether it was closed.
const markerPrefix = "_toolgen"

// dropUnions takes out the unions that a file embeds, since CUE selects nothing
// from a union. An import is used only for its definitions, so it never needs them.
func (p *program) dropUnions(file *ast.File, isOwn bool) {
	for _, embed := range ofType[*ast.EmbedDecl](file.Decls) {
		nothing := &ast.IndexExpr{X: ast.NewList(top(), lazily(embed.Expr)), Index: ast.NewLit(token.INT, "0")}
		if isUnion := isOperation(p.meant(embed.Expr), token.OR); isUnion && isOwn {
			p.swap(p.newRule(rootRule, embed), &embed.Expr, nothing)
		} else if isUnion {
			embed.Expr = nothing
		}
	}
}

// A place is what lies around an expression.
type place struct {
	inType       bool // only &, |, lists and embedding lie between it and its field
	alone        bool // only | and lists do
	inStruct     bool
	inDefinition bool
	inUnion      bool
	isBranch     bool
}

func (p *program) visitDecls(decls []ast.Decl, at place) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			if table, ok := decl.Value.(*ast.StructLit); ok && !at.inStruct && labelName(decl.Label) == "tools" {
				p.visitDecls(table.Elts, place{inStruct: true}) // no type, and too many to mark
				continue
			}
			p.visit(&decl.Value, place{
				inType: true, alone: at.inStruct, inStruct: at.inStruct,
				inDefinition: at.inDefinition || isDefinition(labelName(decl.Label)),
			})
			if patternOf(decl) != nil {
				p.setApart(&decl.Value)
			}
		case *ast.LetClause:
			p.visit(&decl.Expr, place{inType: true, inStruct: at.inStruct, inDefinition: at.inDefinition})
		case *ast.EmbedDecl:
			p.visit(&decl.Expr, place{inType: at.inType, inStruct: at.inStruct, inDefinition: at.inDefinition})
		case *ast.Comprehension:
			p.visitComprehension(decl, at)
			if at.inStruct {
				p.addGuard(decl)
			}
		}
	}
}

func (p *program) visitComprehension(x *ast.Comprehension, at place) {
	for _, clause := range x.Clauses {
		switch clause := clause.(type) {
		case *ast.ForClause:
			p.visit(&clause.Source, place{})
		case *ast.LetClause:
			p.visit(&clause.Expr, at)
		}
	}
	if body, ok := x.Value.(*ast.StructLit); ok && !at.inStruct && !at.inType {
		p.visitDecls(body.Elts, at) // they are the package's own
	} else {
		p.visit(&x.Value, at)
	}
	if x.Fallback != nil {
		p.visitStruct(x.Fallback.Body, at)
	}
}

// inside returns the place of the operands of an expression that stands here.
func (at place) inside(expr ast.Expr) place {
	inner := place{inStruct: at.inStruct, inDefinition: at.inDefinition}
	switch expr.(type) {
	case *ast.ParenExpr, *ast.Alias, *ast.Ellipsis:
		inner = at
	case *ast.ListLit:
		inner.inType, inner.alone, inner.inUnion = true, true, at.inUnion
	default:
		inner.inUnion = isOperation(expr, token.OR)
		inner.inType, inner.alone = at.inType && (inner.inUnion || isMarked(expr) || isOperation(expr, token.AND)), at.alone && inner.inUnion
	}
	inner.isBranch = isOperation(expr, token.OR)
	return inner
}

func (p *program) visit(slot *ast.Expr, at place) {
	if at.inType && p.readingAt(*slot, 0) != nil {
		p.asType[*slot] = true
	}
	if at.inType && p.addComparison(slot) {
		return
	}
	if at.inType && !at.isBranch && len(branchesIn(*slot)) >= longEnum {
		p.condenseEnum(slot)
	}
	switch x := (*slot).(type) {
	case *ast.StructLit:
		p.visitStruct(x, at)
	case *ast.Comprehension:
		p.visitComprehension(x, at)
	default:
		for _, operand := range slotsIn(x) {
			written := *operand
			p.visit(operand, at.inside(x))
			if isOperation(x, token.OR) {
				p.branches[bare(unmarked(*operand))] = written
			}
		}
		if items, ok := x.(*ast.Ellipsis); ok && items.Type != nil {
			p.setApart(&items.Type)
		}
		p.addRule(slot, at)
	}
}

func (p *program) visitStruct(x *ast.StructLit, at place) {
	at.inStruct = true
	b := bracesOf(x)
	if !b.declares {
		for _, embed := range b.embeds {
			embed.Expr = andTop(embed.Expr) // or Value.Expr would pass over it
		}
	}
	p.visitDecls(x.Elts, at)
	readings := p.readingsOfInput(x)
	if !b.isStruct && readings == nil {
		return
	}
	r := p.newRule(structRule, x)
	r.braces, r.readings = b, readings
	keys := ast.NewList(lists.Map(lists.Map(b.patterns, patternOf), lazily)...)
	written, marked := x.Elts, append(slices.Clip(x.Elts), r.field(choose[ast.Expr](b.patterns == nil, top(), keys)))
	if b.isOpen || b.patterns != nil {
		marked = append(marked, &ast.Field{Label: ast.NewString(r.label), Constraint: token.OPTION, Value: top()})
	}
	r.lift = func(lifted bool) { x.Elts = choose(lifted, marked, written) }
}

// addRule adds the rule, if any, that the expression in a slot is.
func (p *program) addRule(slot *ast.Expr, at place) {
	written := *slot
	id, _ := written.(*ast.Ident)
	list, _ := written.(*ast.ListLit)
	switch {
	case p.addCallRule(slot):
	case sizedNames[standardName(written)]:
		*slot = andTop(written) // or the evaluator would show only its bounds
	case list != nil && len(ofType[*ast.Ellipsis](list.Elts)) > 0:
		// The evaluator takes [...int] | [...string] for two equal branches.
		r := p.newRule(identityRule, written)
		p.swap(r, slot, &ast.BinaryExpr{X: list, Op: token.AND, Y: p.marker(r, top(), top())})
	case id != nil && p.hasPII && loopOf(id) != nil:
		p.swap(p.newRule(identityRule, id), slot, takenFrom(loopOf(id)))
	case at.alone && (at.inDefinition || at.inUnion) && isDefinition(referenceName(written)):
		p.replace(p.newRule(referenceRule, written), slot, written, openTop(written))
	}
}

// addCallRule does the same for CUE's library, and reports whether there was one.
func (p *program) addCallRule(slot *ast.Expr) bool {
	written := *slot
	name, args := standardName(written), []ast.Expr(nil)
	if call, ok := written.(*ast.CallExpr); ok {
		name, args = standardName(call.Fun), call.Args
	}
	switch {
	case sizeValidators[name] == len(args)+1:
		r := p.newRule(sizeRule, written)
		r.operator = name
		p.replace(r, slot, ast.NewList(args...), choose[ast.Expr](name[0] == 'l', ast.NewList(&ast.Ellipsis{}), openTop(written)))
	case name == "matchN" && len(args) == 2:
		p.hasMatch = true
		p.openElements(args[1])
		p.replace(p.newRule(matchRule, written), slot, ast.NewList(args[0], afresh(args[1])), openTop(written))
	case name == "list.Repeat" && len(args) == 2:
		p.swap(p.newRule(identityRule, written), slot, repeated(written.(*ast.CallExpr)))
	default:
		return false
	}
	return true
}

// openElements has the structs in a matchN ask nothing of the fields that they do
// not name. They are joined to the struct beside them, which a definition would forbid.
func (p *program) openElements(elements ast.Expr) {
	for _, element := range slotsIn(bare(elements)) {
		if x, ok := bare(*element).(*ast.StructLit); ok && bracesOf(x).isStruct {
			p.newRule(identityRule, x).lift = func(lifted bool) {
				x.Elts = choose(lifted, append(slices.Clip(x.Elts), &ast.Ellipsis{}), x.Elts)
			}
		}
	}
}

// repeated spells list.Repeat as a loop, whose items keep their names and attributes.
func repeated(call *ast.CallExpr) ast.Expr {
	times := &ast.ForClause{Value: ast.NewIdent("_"), Source: ast.NewCall(call.Fun, ast.NewList(ast.NewNull()), call.Args[1])}
	items := &ast.ForClause{Value: ast.NewIdent("toolgenItem"), Source: call.Args[0]}
	item := &ast.Ident{NamePos: call.Pos(), Name: items.Value.Name, Scope: items, Node: items.Value}
	body := &ast.StructLit{Lbrace: call.Pos(), Elts: []ast.Decl{&ast.EmbedDecl{Expr: andTop(item)}}}
	return ast.NewList(&ast.Comprehension{Clauses: []ast.Clause{times, items}, Value: body})
}

// loopOf returns the for clause that id is the value of, if that takes its
// values from a reference.
func loopOf(id *ast.Ident) *ast.ForClause {
	if loop, ok := id.Scope.(*ast.ForClause); ok && id.Node == loop.Value && referenceName(loop.Source) != "" {
		return loop
	}
	return nil
}

// takenFrom spells a loop's value as source[key], which shows whose part it is.
func takenFrom(loop *ast.ForClause) ast.Expr {
	if loop.Key == nil || loop.Key.Name == "_" {
		loop.Key = ast.NewIdent("toolgenKey")
	}
	return &ast.IndexExpr{X: loop.Source, Index: &ast.Ident{Name: loop.Key.Name, Scope: loop, Node: loop.Key}}
}

func (p *program) newRule(kind ruleKind, syntax ast.Node) *rule {
	r := &rule{kind: kind, label: markerPrefix + strconv.Itoa(len(p.rules)), syntax: syntax}
	p.rules = append(p.rules, r)
	return r
}

// replace has the rule stand in a slot as a value like base, with the payload
// in its hidden field.
func (p *program) replace(r *rule, slot *ast.Expr, payload, base ast.Expr) {
	p.swap(r, slot, p.marker(r, lazily(payload), base))
}

func (p *program) swap(r *rule, slot *ast.Expr, standIn ast.Expr) {
	written := *slot
	p.ruleAt[standIn] = r
	r.lift = func(lifted bool) { *slot = choose(lifted, standIn, written) }
}

func (p *program) marker(r *rule, payload, base ast.Expr) *ast.StructLit {
	literal := &ast.StructLit{Lbrace: r.syntax.Pos(), Elts: []ast.Decl{r.field(payload), &ast.EmbedDecl{Expr: base}}}
	p.ruleAt[literal] = r
	return literal
}

func (r *rule) field(payload ast.Expr) *ast.Field {
	return &ast.Field{Label: ast.NewIdent(r.label), Value: payload}
}

// lazily wraps an expression so that it is not evaluated until [payload] asks for it.
func lazily(expr ast.Expr) ast.Expr { return ast.NewList(&ast.Ellipsis{Type: expr}) }

// afresh has a type that is evaluated on demand, as a list's items are, evaluated
// apart from the struct around it. CUE would mistake what that has closed.
func afresh(expr ast.Expr) ast.Expr {
	_, isStruct := bare(expr).(*ast.StructLit)
	_, isList := bare(expr).(*ast.ListLit)
	if isStruct || isList || isOperation(bare(expr), token.AND) {
		return andTop(expr)
	}
	return expr
}

// setApart applies [afresh] to a list's items or a map's values. That would open the
// structs in a list, so the build as written keeps a list as it is.
func (p *program) setApart(slot *ast.Expr) {
	written := *slot
	alias, isAlias := written.(*ast.Alias)
	_, isList := bare(written).(*ast.ListLit)
	list, _ := written.(*ast.ListLit)
	switch {
	case isAlias:
		p.setApart(&alias.Expr)
	case !isList:
		*slot = afresh(written)
	case list == nil || ofType[*ast.Ellipsis](list.Elts) == nil: // an open one has its own rule
		p.newRule(identityRule, written).lift = func(lifted bool) { *slot = choose(lifted, andTop(written), written) }
	}
}

func top() ast.Expr { return ast.NewIdent("_") }

// openTop admits anything, even beside a hidden field in a definition, where _ admits no field.
func openTop(near ast.Node) ast.Expr {
	const firstWithMatchN = "v0.11.0"
	if version := new(near.Pos().Experiment()).LanguageVersion(); version != "" && semver.Compare(version, firstWithMatchN) < 0 {
		return top()
	}
	return ast.NewCall(&ast.Ident{NamePos: near.Pos(), Name: "__matchN"}, ast.NewLit(token.INT, "0"), ast.NewList())
}

func andTop(expr ast.Expr) ast.Expr {
	return &ast.BinaryExpr{X: expr, Op: token.AND, Y: &ast.Ident{NamePos: expr.End().Add(-1), Name: "_"}}
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
