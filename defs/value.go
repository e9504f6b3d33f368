package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A value is one alternative of a node: its terms unified, with one branch
// picked from each disjunction.
type value struct {
	node  *node
	mode  mode
	kinds kinds
	picks []pick

	// ref is set if the value is a named definition and nothing more. The
	// definition's terms are then not read, which is what allows recursion.
	ref *node

	constant    model.Value // of a scalar
	literal     ast.Expr    // where constant is written
	constraints *model.Type
	comparisons []comparison
	borrowed    bool // has the type of an argument, and so no value until a call
	private     bool // is a part or a copy of personal data
	*composite

	sources       []*origin         // the references that were followed
	attributes    []*ast.Attribute  // inside braces
	ownAttributes []*ast.Attribute  // those of them that no reference led to
	conflict      *problem          // why no JSON value fits
	problems      model.Diagnostics // what cannot be compiled
}

// A pick is the branch that a value took of one disjunction.
type pick struct {
	union, branch ast.Expr
	index, count  int
	marked        bool // with *
	inPlace       bool // an `a | b` that was not reached through a reference
	exclusive     bool // matchN(1, ...)
}

// pos is the last branch that v took, or else its node.
func (v *value) pos() token.Pos {
	if len(v.picks) > 0 {
		return v.picks[len(v.picks)-1].branch.Pos()
	}
	return v.node.pos()
}

func (v *value) marked() bool {
	return slices.ContainsFunc(v.picks, func(p pick) bool { return p.marked })
}

// A comparison is a bound by another argument, as in `>=lo`.
type comparison struct {
	at    token.Pos
	op    string
	other *node
}

// A builder unifies terms into one value.
type builder struct {
	*loader
	v       *value
	choices []int // the branch to pick of each disjunction in turn; then the first

	held     func() // adds the terms of v.ref
	touched  bool   // something other than a definition constrains v
	embedded []func()
	late     []func() // whatever needs the values of v's own fields
	tasks    int
}

// noComposite stands in until a value gets a struct or a list. It is never written.
var noComposite = &composite{}

func (l *loader) build(v *value, choices []int) *value {
	v.composite = noComposite
	b := &builder{loader: l, v: v, choices: choices}
	var order slot
	for _, t := range v.node.terms {
		b.add(t, &order)
	}
	for v.conflict == nil && len(b.embedded)+len(b.late) > 0 {
		queue := &b.embedded
		if len(b.embedded) == 0 {
			queue = &b.late
		}
		task := (*queue)[0]
		*queue = (*queue)[1:]
		b.start()
		task()
	}
	if v.conflict == nil {
		b.finishComposite(&order)
		b.checkSatisfiable()
	}
	return v
}

// start gives the next task its number.
func (b *builder) start() {
	if b.tasks++; b.v.composite != noComposite {
		b.v.task = b.tasks
	}
}

func (b *builder) fail(at token.Pos, hint, format string, args ...any) {
	if b.v.conflict == nil {
		b.v.conflict = b.problem(at, hint, format, args...)
	}
}

// refuse records p unless it is nil, and says whether it did.
func (b *builder) refuse(p *problem) bool {
	if p != nil {
		b.v.problems = append(b.v.problems, *p)
	}
	return p != nil
}

const seeReference = "docs/language.md lists what toolgen compiles"

func (b *builder) unsupported(syntax ast.Node, hint string) {
	b.refuse(b.problem(syntax.Pos(), hint, "%s is not supported", b.text(syntax)))
}

// add unifies t into the value. Fields that t declares take their turn at place.
func (b *builder) add(t term, place *slot) {
	if b.v.conflict != nil {
		return
	}
	b.spend(t.expr)
	switch x := t.expr.(type) {
	case *ast.ParenExpr:
		b.add(t.with(x.X), place)
	case *ast.Alias:
		t.scope = t.scope.nest(t.field)
		t.scope.value = b.v.node
		b.add(t.with(x.Expr), place)
	case *ast.BottomLit:
		b.fail(x.Pos(), "write a type, or forbid the field with `name?: _|_`", "_|_ admits no value")
	case *ast.BasicLit:
		b.addLiteral(x)
	case *ast.StructLit:
		b.addStruct(t, x, place)
	case *ast.ListLit:
		b.addList(t, x)
	case *ast.Ident:
		b.addName(t, x, place)
	case *ast.SelectorExpr, *ast.IndexExpr:
		if name, ok := b.standardName(x); ok {
			b.addStandard(t, name, nil, place)
		} else if n, p := b.resolve(t); !b.refuse(p) {
			b.addReference(t, n, place)
		}
	case *ast.CallExpr:
		b.addCall(t, x, place)
	case *ast.UnaryExpr:
		b.addUnary(t, x, place)
	case *ast.BinaryExpr:
		b.addBinary(t, x, place)
	case *ast.Interpolation:
		b.addInterpolation(t, x)
	case *ast.SliceExpr:
		b.addSlice(t, x, place)
	default:
		b.unsupported(x, seeReference)
	}
}

func (b *builder) addBinary(t term, x *ast.BinaryExpr, place *slot) {
	switch x.Op {
	case token.AND:
		b.add(t.with(x.X), place)
		b.add(t.with(x.Y), place)
	case token.OR:
		if b.branches[x] == nil {
			b.branches[x] = appendBranches(nil, x)
		}
		p := b.pick(x, len(b.branches[x]))
		p.branch, p.inPlace = b.branches[x][p.index], t.origin.references() == 0
		branch := p.branch
		if star, ok := branch.(*ast.UnaryExpr); ok && star.Op == token.MUL {
			p.marked, branch = true, star.X
			if b.v.mode == asData && b.addIfSet(t.with(branch), place) {
				return
			}
		}
		b.add(t.with(branch), place)
	default:
		b.addOperation(t, x, place)
	}
}

// addIfSet adds the default in `*spec.timeout | "30s"`, or drops that branch if
// the member is not set. It reports whether t selects a member at all.
func (b *builder) addIfSet(t term, place *slot) bool {
	if !b.selects(t.expr) {
		return false
	}
	n, missing, p := b.member(t)
	switch {
	case b.refuse(p):
	case missing != nil || n.presence == optional && !n.isArgument():
		b.v.picks[len(b.v.picks)-1].inPlace = false
		b.fail(t.expr.Pos(), "set it", "%s is not set", b.text(t.expr))
	default:
		b.addReference(t, n, place)
	}
	return true
}

func appendBranches(branches []ast.Expr, expr ast.Expr) []ast.Expr {
	if x, ok := expr.(*ast.BinaryExpr); ok && x.Op == token.OR {
		return appendBranches(appendBranches(branches, x.X), x.Y)
	}
	return append(branches, expr)
}

// pick takes the next choice, of count branches.
func (b *builder) pick(union ast.Expr, count int) *pick {
	p := pick{union: union, count: count}
	if turn := len(b.v.picks); turn < len(b.choices) {
		p.index = b.choices[turn]
	}
	b.v.picks = append(b.v.picks, p)
	return &b.v.picks[len(b.v.picks)-1]
}

// restrict narrows the value's kinds, and reports whether any is left.
func (b *builder) restrict(syntax ast.Node, k kinds) bool {
	b.touch()
	if b.v.kinds&k == 0 {
		b.fail(syntax.Pos(), "remove one of the two, or join them with |", "%s is %s, but %s is wanted here", b.text(syntax), k, b.v.kinds)
	}
	b.v.kinds &= k
	return b.v.conflict == nil
}

// touch makes the value more than a reference to a definition.
func (b *builder) touch() {
	b.touched = true
	if held := b.held; held != nil {
		b.held, b.v.ref = nil, nil
		held()
	}
}

func (b *builder) addName(t term, id *ast.Ident, place *slot) {
	n, p := b.lookup(t, id)
	switch {
	case b.refuse(p):
	case n != nil:
		b.addReference(t, n, place)
	default:
		b.addPredeclared(t, id)
	}
}

// addReference unifies the terms of target, as if they were written in place.
func (b *builder) addReference(t term, target *node, place *slot) {
	if target == b.v.node && target.label.kind != definition || t.origin.passes(target, b.v) {
		b.refuse(b.cycle(t.expr.Pos(), target))
		return
	}
	b.v.private = b.v.private || b.private[t.key()]
	if target.isArgument() && b.fixed(target) == nil {
		if t.scope.enclosing(target.owner()) == target.parent {
			b.addComparison(t.expr, "==", target)
			return
		}
		b.v.borrowed = true
	}
	if i := slices.IndexFunc(b.v.sources, func(o *origin) bool { return o.target == target }); i >= 0 {
		b.v.sources[i].also = append(b.v.sources[i].also, t.origin)
		return
	}
	via := t.origin.then(origin{at: b.v, target: target, closes: target.inDefinition(), incidental: t.incidental})
	b.v.sources = append(b.v.sources, via)
	expand := func() {
		target.markRead()
		b.enter(t.expr)
		defer b.leave()
		for _, inner := range target.terms {
			inner.origin, inner.incidental = via, t.incidental
			b.add(inner, place)
		}
	}
	switch {
	case !target.isNamedType():
		expand()
	case !b.touched && b.held == nil:
		target.markRead()
		b.v.ref, b.held = target, expand
	default:
		b.touch()
		expand()
	}
}

// fixed returns the value of an argument that is the same in every call, or nil.
func (l *loader) fixed(n *node) *value {
	for n != nil && (n.presence != optional || n.label.kind == definition) {
		v := sole(l.evaluate(n, asType).alternatives)
		if v != nil && v.constant != "" {
			return v
		}
		if v == nil || v.ref == nil || l.unguarded(v.ref) != nil {
			break
		}
		n = v.ref
	}
	return nil
}

func (b *builder) addComparison(syntax ast.Expr, op string, other *node) {
	k := b.kindsOf(other) & (numberKind | stringKind)
	if k == 0 {
		b.refuse(b.problem(syntax.Pos(), "to share a type, give it a #Definition",
			"this compares with the field %s, which is neither a number nor a string", other.label.name))
		return
	}
	if k&numberKind != 0 && op != "==" {
		k |= numberKind
	}
	b.v.private = b.v.private || op == "==" && b.isPrivate(other)
	b.v.comparisons = append(b.v.comparisons, comparison{syntax.Pos(), op, other})
	b.restrict(syntax, k)
}
