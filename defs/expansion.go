package defs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

// CUE's evaluator copies a definition to each place that refers to it, and
// cannot be interrupted. So the loader first counts what that would come to.

const (
	// A package is evaluated whole if it expands to no more than this,
	// and this much more for each byte of it.
	wholeValues, wholeValuesPerByte = 30_000, 0.5

	largeDefinition = 100 // values; in other packages references to larger ones are lifted
	alternativeCost = 10  // values, for each way to pick from unions that are joined
	pathsPerCost    = 10  // ways to reach a definition that is joined already, each of which CUE walks
	comparedPerCost = 100 // pairs of a union's branches that cost as much as a value
)

// An expansion counts the values that some syntax expands to, up to a limit. It
// errs low where it cannot tell.
type expansion struct {
	*program
	left      float64
	within    []ast.Node // the declarations that are being expanded
	recursive bool       // the first of them leads back to itself

	paths     float64              // ways to reach a declaration, so far
	pathsFrom map[ast.Node]float64 // those that lead through each
}

func (p *program) newExpansion(limit float64) *expansion {
	return &expansion{program: p, left: limit, pathsFrom: map[ast.Node]float64{}}
}

// cutReferences marks the references to recursive definitions. If the package is too large to be
// built whole, which it reports, it marks those to large ones too, and lifts them all.
func (p *program) cutReferences() (isWhole bool) {
	budget := float64(wholeValues)
	for _, text := range p.texts {
		budget += wholeValuesPerByte * float64(len(text))
	}
	isWhole = p.tooLarge(min(budget, float64(p.limit))) == nil
	isCut := map[ast.Node]bool{}
	for _, r := range p.rules {
		if r.kind != referenceRule || p.resolve(r.syntax) == nil {
			continue
		}
		definition := p.resolve(r.syntax)
		if _, known := isCut[definition[0]]; !known {
			e := p.newExpansion(choose(isWhole, budget, largeDefinition))
			e.follow(definition, 1, new([]ast.Node))
			isCut[definition[0]] = e.recursive || !isWhole && e.left < 0
		}
		r.isCut = isCut[definition[0]]
	}
	if !isWhole {
		p.liftLarge()
	}
	return isWhole
}

func (p *program) liftLarge() {
	for _, r := range p.rules {
		r.set(r.isCut || r.kind == matchRule)
	}
	if where := p.tooLarge(float64(p.limit)); where != nil {
		p.giveUp(p.tooManyValues(where.Pos()))
	}
}

// tooLarge returns where the toolset, as it is now lifted, passes the limit, or nil.
func (p *program) tooLarge(limit float64) ast.Node {
	e := p.newExpansion(limit)
	for _, file := range p.files {
		for _, decl := range file.Decls {
			e.within = []ast.Node{decl}
			e.count(decl, 1, new([]ast.Node))
			if e.left < 0 {
				return decl
			}
		}
	}
	return nil
}

// count spends what syntax costs when it is evaluated so many times, and returns
// its number of alternatives. joined has what is already a part of the same value.
func (e *expansion) count(syntax ast.Node, times float64, joined *[]ast.Node) (alternatives float64) {
	e.left -= times
	if r := e.ruleAt[syntax]; e.left < 0 || r != nil && r.kind != identityRule {
		return 1
	}
	switch x := syntax.(type) {
	case *ast.Ident, *ast.SelectorExpr:
		return e.follow(e.resolve(x), times, joined)
	case *ast.Field:
		e.count(x.Value, times, new([]ast.Node))
	case *ast.EmbedDecl, *ast.ParenExpr:
		return e.count(bare(x), times, joined)
	case *ast.StructLit:
		return e.join(ofType[ast.Node](x.Elts), times, joined)
	case *ast.Comprehension:
		for _, loop := range ofType[*ast.ForClause](x.Clauses) {
			e.count(loop.Source, times, new([]ast.Node))
			times *= e.length(loop.Source)
		}
		return e.count(x.Value, times, joined)
	case *ast.CallExpr:
		e.countCall(x, times)
	case *ast.BinaryExpr:
		if x.Op == token.AND {
			e.refuseBoundedStruct(x)
			return e.join([]ast.Node{x.X, x.Y}, times, joined)
		}
	}
	for _, operand := range slotsIn(syntax) {
		alternatives += e.count(*operand, times, new([]ast.Node))
	}
	return choose(isOperation(syntax, token.OR), alternatives, 1)
}

func (e *expansion) join(parts []ast.Node, times float64, joined *[]ast.Node) (alternatives float64) {
	alternatives = 1
	for _, part := range parts {
		more := e.count(part, times, joined)
		if alternatives > 1 && more > 1 {
			e.left -= times * alternatives * more * alternativeCost
		}
		alternatives *= more
	}
	return alternatives
}

func (e *expansion) countCall(call *ast.CallExpr, times float64) {
	e.left -= times * e.length(call)
	isWithin := func(declaration ast.Node) bool { return slices.Contains(e.within, declaration) }
	switch name := calledName(call); {
	case len(call.Args) != 1:
	case name == "or":
		e.left -= times * math.Pow(e.length(call.Args[0]), 2) / comparedPerCost
	case name == "close" && slices.ContainsFunc(e.resolve(call.Args[0]), isWithin): // it would overflow CUE's stack
		e.giveUp(e.problem(call.Pos(), "leave close out, and make it a #Definition, which is closed", "CUE cannot close a struct from within itself"))
	}
}

// refuseBoundedStruct finds the commonest way to overflow CUE's stack, while it has a place.
func (e *expansion) refuseBoundedStruct(x *ast.BinaryExpr) {
	operands := []ast.Expr{e.meant(x.X), e.meant(x.Y)}
	bound, literal := cmp.Or(ofType[*ast.UnaryExpr](operands)...), cmp.Or(ofType[*ast.StructLit](operands)...)
	if bound != nil && literal != nil && strings.ContainsAny(bound.Op.String(), "<>") && bracesOf(literal).isStruct {
		e.giveUp(e.problem(x.Pos(), "compare numbers or strings", "a struct cannot be less or greater than a value"))
	}
}

func (e *expansion) follow(declarations []ast.Node, times float64, joined *[]ast.Node) (alternatives float64) {
	alternatives = 1
	for _, declaration := range declarations {
		e.recursive = e.recursive || len(e.within) > 0 && e.within[0] == declaration
		if slices.Contains(e.within, declaration) {
			continue
		}
		if slices.Contains(*joined, declaration) {
			e.paths += e.pathsFrom[declaration]
			e.left -= times * e.pathsFrom[declaration] / pathsPerCost
			continue
		}
		before := e.paths
		e.paths++
		*joined, e.within = append(*joined, declaration), append(e.within, declaration)
		alternatives = max(alternatives, e.count(bare(declaration), times, joined))
		e.within, e.pathsFrom[declaration] = e.within[:len(e.within)-1], e.paths-before
	}
	return alternatives
}

// length returns how many items a list, or how many bytes a repeated text, has at least.
func (e *expansion) length(expr ast.Expr) (n float64) {
	e.left--
	switch x := choose(e.left < 0, nil, e.meant(expr)).(type) {
	case *ast.StructLit:
		return float64(len(x.Elts))
	case *ast.ListLit:
		for _, item := range x.Elts {
			n += e.yield(item)
		}
		return n
	case *ast.CallExpr:
		switch name := standardName(x.Fun); {
		case name == "list.Range" && len(x.Args) == 3 && e.number(x.Args[2]) != 0:
			return math.Abs((e.number(x.Args[1]) - e.number(x.Args[0])) / e.number(x.Args[2]))
		case (name == "list.Repeat" || name == "strings.Repeat") && len(x.Args) == 2:
			return e.length(x.Args[0]) * max(0, e.number(x.Args[1]))
		}
	}
	return 1
}

// yield returns how many items one item of a list stands for, if no if drops any.
func (e *expansion) yield(item ast.Expr) float64 {
	n := 1.0
	if comprehension, ok := item.(*ast.Comprehension); ok && !slices.Contains(e.within, ast.Node(item)) {
		e.within = append(e.within, item)
		for _, loop := range ofType[*ast.ForClause](comprehension.Clauses) {
			n *= e.length(loop.Source)
		}
		e.within = e.within[:len(e.within)-1]
	}
	return n
}

// number returns 0 for what is not written as numbers, with + - and *.
func (e *expansion) number(expr ast.Expr) float64 {
	e.left--
	switch x := choose(e.left < 0 || len(e.within) > maxNesting, nil, e.meant(expr)).(type) {
	case *ast.BasicLit:
		constant, _ := number(x.Value)
		n, _ := strconv.ParseFloat(string(constant), 64)
		return n
	case *ast.BinaryExpr:
		if slices.Contains(e.within, ast.Node(x)) {
			return 0
		}
		e.within = append(e.within, x)
		a, b := e.number(x.X), e.number(x.Y)
		e.within = e.within[:len(e.within)-1]
		return map[token.Token]float64{token.ADD: a + b, token.SUB: max(0, a-b), token.MUL: a * b}[x.Op]
	}
	return 0
}
