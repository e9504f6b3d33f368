package defs

import (
	"fmt"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// existence returns the operand of `x != _|_` or `x == _|_`.
func existence(x *ast.BinaryExpr) (ast.Expr, bool) {
	if isBottom(x.X) {
		return x.Y, x.Op == token.EQL || x.Op == token.NEQ
	}
	return x.X, isBottom(x.Y) && (x.Op == token.EQL || x.Op == token.NEQ)
}

// exists decides `x != _|_`.
func (l *loader) exists(t term) (bool, *problem) {
	var n *node
	var p *problem
	if l.selects(t.expr) {
		n, _, p = l.member(t)
	} else {
		n, p = l.resolve(t)
	}
	if n == nil {
		return false, p
	}
	if n.isArgument() {
		if l.fixed(n) == nil {
			return false, l.unknownUntilCall(t)
		}
		return true, nil
	}
	if n.presence != plain {
		return false, nil
	}
	if r := l.evaluate(n, asData); r.bottom && n.label.name == "" { // as in (x & string) != _|_
		return false, nil
	} else if len(r.problems) > 0 {
		return false, r.problem()
	}
	v, _ := l.single(n, asData)
	return v != nil && (v.constant != "" || v.composite != noComposite), nil
}

func (b *builder) addOperation(t term, x *ast.BinaryExpr, place *slot) {
	if tested, ok := existence(x); ok {
		if exists, p := b.exists(t.with(tested)); !b.refuse(p) {
			b.addConstant(x, model.Value(strconv.FormatBool(exists == (x.Op == token.NEQ))), boolKind)
		}
		return
	}
	if bound, ok := x.X.(*ast.UnaryExpr); ok && bound.Op != token.SUB && bound.Op != token.ADD && bound.Op != token.NOT {
		b.refuse(b.problem(x.Pos(), "put what follows it in brackets, as in <=(2*n)", "%s applies only to %s here", bound.Op, b.text(bound.X)))
		return
	}
	b.compute(t, place, "", "(%s) "+x.Op.String()+" (%s)", x.X, x.Y)
}

func (b *builder) addSlice(t term, x *ast.SliceExpr, place *slot) {
	format, operands := "%s[", []ast.Expr{x.X}
	for i, end := range []ast.Expr{x.Low, x.High} {
		if end != nil {
			format, operands = format+"%s", append(operands, end)
		}
		format += ":]"[i : i+1]
	}
	b.compute(t, place, "", format, operands...)
}

// A computation is what CUE's evaluator made of an expression of constants.
type computation struct {
	result string // in CUE; empty if the expression is no constant
	err    string
}

// compute has CUE evaluate an expression whose operands are constants, and adds
// the result. The expression may use the standard package at path.
func (b *builder) compute(t term, place *slot, path, format string, operands ...ast.Expr) {
	texts := make([]any, len(operands))
	for i, operand := range operands {
		v, p := b.operand(t.with(operand))
		if b.refuse(p) {
			return
		}
		if texts[i] = v.spelling(); v.constant == "" {
			if texts[i], p = b.export(v); p != nil {
				b.refuse(b.problem(operand.Pos(), seeReference, "%s is not supported, since %s is not a constant", b.text(t.expr), b.text(operand)))
				return
			}
		}
	}
	program := "x: " + fmt.Sprintf(format, texts...)
	if path != "" {
		program = fmt.Sprintf("import p %q\n%s", path, program)
	}
	c := b.run(program)
	b.spendOn(t.expr, len(program)+len(c.result))
	result, err := parser.ParseExpr("", c.result)
	switch {
	case c.err != "":
		b.refuse(b.problem(t.expr.Pos(), "", "cannot compute %s: %s", b.text(t.expr), c.err))
	case err != nil:
		b.unsupported(t.expr, seeReference)
	default:
		ast.Walk(result, nil, func(n ast.Node) { ast.SetPos(n, t.expr.Pos()) })
		b.add(t.with(result), place)
	}
}

func (l *loader) run(program string) computation {
	c, known := l.computed[program]
	if known {
		return c
	}
	if l.evaluator == nil {
		l.evaluator = cuecontext.New()
	}
	v := l.evaluator.CompileString(program)
	if x := v.LookupPath(cue.ParsePath("x")); x.Exists() {
		v = x
	}
	if err := v.Err(); err != nil {
		c.err = strings.TrimPrefix(cueerrors.Errors(err)[0].Error(), "x: ")
	} else if data, err := v.MarshalJSON(); err == nil && v.Kind() != cue.BytesKind {
		c.result = string(data)
	}
	l.computed[program] = c
	return c
}
