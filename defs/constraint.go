package defs

import (
	"cmp"
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

const maxFloat32 = "340282346638528859811704183484516925440"

// predeclared are CUE's own names for types. Those without kinds are refused.
var predeclared = map[string]struct {
	kinds    kinds
	min, max model.Value
	sized    bool
	instead  string
}{
	"_":       {kinds: anyKind},
	"bool":    {kinds: boolKind},
	"string":  {kinds: stringKind},
	"number":  {kinds: numberKind},
	"float":   {kinds: numberKind},
	"float32": {kinds: numberKind, min: "-" + maxFloat32, max: maxFloat32},
	"float64": {kinds: numberKind},
	"int":     {kinds: intKind},
	"uint":    {kinds: intKind, min: "0"},
	"rune":    {kinds: intKind, min: "0", max: "1114111"},
	"int8":    {kinds: intKind, sized: true, min: "-128", max: "127"},
	"int16":   {kinds: intKind, sized: true, min: "-32768", max: "32767"},
	"int32":   {kinds: intKind, sized: true, min: "-2147483648", max: "2147483647"},
	"int64":   {kinds: intKind, sized: true, min: "-9223372036854775808", max: "9223372036854775807"},
	"uint8":   {kinds: intKind, sized: true, min: "0", max: "255"},
	"uint16":  {kinds: intKind, sized: true, min: "0", max: "65535"},
	"uint32":  {kinds: intKind, sized: true, min: "0", max: "4294967295"},
	"uint64":  {kinds: intKind, sized: true, min: "0", max: "18446744073709551615"},
	"int128":  {instead: "write int64, or a string of digits"},
	"uint128": {instead: "write uint64, or a string of digits"},
	"bytes":   {instead: "JSON has no bytes, so write string, and say how it is encoded"},
}

// limit narrows the value to the kinds that a constraint applies to, and
// returns the place for the constraint.
func (b *builder) limit(syntax ast.Node, k kinds) *model.Type {
	b.restrict(syntax, k)
	if b.v.constraints == nil {
		b.v.constraints = &model.Type{}
	}
	return b.v.constraints
}

func (b *builder) addPredeclared(t term, id *ast.Ident) {
	known, ok := predeclared[strings.TrimPrefix(id.Name, "__")]
	switch {
	case !ok:
		b.refuse(b.unknownName(t, id))
	case known.kinds == 0:
		b.unsupported(id, known.instead)
	case known.min != "":
		c := b.limit(id, known.kinds)
		tighten(&c.Min, model.Bound{Value: known.min}, +1)
		if known.max != "" {
			tighten(&c.Max, model.Bound{Value: known.max}, -1)
		}
		if known.sized {
			c.Sized = cmp.Or(c.Sized, strings.TrimPrefix(id.Name, "__"))
		}
	case known.kinds != anyKind:
		b.restrict(id, known.kinds)
	}
}

// tighten moves a bound inwards, which is up (+1) or down (-1), if next is tighter.
func tighten(bound **model.Bound, next model.Bound, inwards int) {
	if *bound != nil {
		order := next.Value.Rat().Cmp((*bound).Value.Rat())
		if order == -inwards || order == 0 && !next.Exclusive {
			return
		}
	}
	*bound = &next
}

func (b *builder) addUnary(t term, x *ast.UnaryExpr, place *slot) {
	operand := t.with(x.X)
	switch x.Op {
	case token.MUL:
		b.refuse(b.problem(x.Pos(), "write the type after it, as in *10 | int", "a default must be a branch of a disjunction"))
	case token.MAT, token.NMAT:
		b.addRegexp(x, operand)
	case token.LSS, token.LEQ, token.GTR, token.GEQ, token.NEQ, token.EQL:
		b.addBound(x, operand)
	default:
		if lit, ok := x.X.(*ast.BasicLit); ok && x.Op == token.SUB && (lit.Kind == token.INT || lit.Kind == token.FLOAT) {
			b.addLiteral(&ast.BasicLit{ValuePos: x.Pos(), Kind: lit.Kind, Value: "-" + lit.Value})
		} else {
			b.compute(t, place, "", x.Op.String()+"(%s)", x.X)
		}
	}
}

func (b *builder) addRegexp(x *ast.UnaryExpr, operand term) {
	pattern, p := b.stringOf(operand)
	if b.refuse(p) {
		return
	}
	if _, err := regexp.Compile(pattern); err != nil {
		hint := "write it in Go's syntax"
		if bad, ok := errors.AsType[*syntax.Error](err); ok && (strings.HasPrefix(bad.Expr, "(?") || bad.Code == syntax.ErrInvalidEscape) {
			hint += ", which has no lookaround or backreference; =~ and !~ can be joined with &"
		}
		b.refuse(b.problem(x.X.Pos(), hint, "bad pattern: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
		return
	}
	if c := b.limit(x, stringKind); x.Op == token.MAT {
		appendNew(&c.Patterns, pattern)
	} else {
		appendNew(&c.NotPatterns, pattern)
	}
}

func appendNew[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (b *builder) addBound(x *ast.UnaryExpr, operand term) {
	if n := b.named(b.spelledOut(operand, b.v.node.parent)); n.isArgument() && b.fixed(n) == nil {
		b.addComparison(x, x.Op.String(), n)
		return
	}
	v, p := b.scalarOf(operand)
	if b.refuse(p) {
		return
	}
	k := v.kinds
	if k&numberKind != 0 {
		k = numberKind
	}
	bound := model.Bound{Value: v.constant, Exclusive: x.Op == token.LSS || x.Op == token.GTR}
	switch {
	case x.Op == token.EQL:
		b.addConstant(x, v.constant, k)
	case x.Op == token.NEQ && k == nullKind:
		b.restrict(x, anyKind&^nullKind)
	case k == boolKind:
		b.unsupported(x, "write true or false")
	case x.Op == token.NEQ:
		appendNew(&b.limit(x, k).Excluded, v.constant)
	case k != numberKind:
		b.unsupported(x, "only numbers have bounds; limit a string with =~, strings.MinRunes or strings.MaxRunes")
	case x.Op == token.GTR || x.Op == token.GEQ:
		tighten(&b.limit(x, k).Min, bound, +1)
	default:
		tighten(&b.limit(x, k).Max, bound, -1)
	}
}

// violations checks a scalar against the constraints that a value has so far.
func violations(constraints *model.Type, k kinds, constant model.Value) []string {
	if constraints == nil {
		return nil
	}
	t := *constraints
	t.Kind = k.model()
	if t.Kind == model.Int && t.Sized == "" {
		t.Kind = model.Number
	}
	normalizeRange(&t)
	return misfits(&t, constant)
}
