package defs

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	cueerrors "cuelang.org/go/cue/errors"
	cueliteral "cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
	"github.com/cockroachdb/apd/v3"

	"github.com/toolgen-dev/toolgen/defs/model"
)

func quote(s string) model.Value {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return model.Value(`"` + s + `"`)
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return model.Value(strings.TrimSuffix(b.String(), "\n"))
}

// number returns a literal's value, unless float64 has no room for it.
func number(text string) (model.Value, kinds, bool) {
	var info cueliteral.NumInfo
	var d apd.Decimal
	if cueliteral.ParseNum(text, &info) != nil || info.Decimal(&d) != nil {
		return "", 0, false
	}
	d.Reduce(&d)
	if f, err := d.Float64(); err != nil || f == 0 && !d.IsZero() {
		return "", 0, false
	}
	k := intKind
	switch {
	case d.IsZero():
		d.SetInt64(0)
	case d.Exponent < 0:
		k = fractionKind
	}
	if k == intKind && !info.IsInt() {
		k = numberKind
	}
	return model.Value(d.Text('f')), k, true
}

func (b *builder) addLiteral(x *ast.BasicLit) {
	switch x.Kind {
	case token.NULL:
		b.addConstant(x, "null", nullKind)
	case token.TRUE, token.FALSE:
		b.addConstant(x, model.Value(x.Value), boolKind)
	case token.STRING:
		text, err := cueliteral.Unquote(x.Value)
		if strings.HasPrefix(strings.TrimLeft(x.Value, "#"), "'") {
			b.unsupported(x, "JSON has no bytes, so write text in double quotes")
		} else if err != nil {
			b.refuse(b.problem(x.Pos(), `write a backslash twice, or use a raw string: #"..."#`, "bad string: %v", err))
		} else {
			b.addConstant(x, quote(text), stringKind)
		}
	default:
		if constant, k, ok := number(x.Value); ok {
			b.addConstant(x, constant, k)
		} else {
			b.refuse(b.problem(x.Pos(), "write a number that a float64 can hold", "%s is out of range", b.text(x)))
		}
	}
}

func (b *builder) addConstant(syntax ast.Expr, constant model.Value, k kinds) {
	if !b.restrict(syntax, k) {
		return
	}
	if b.v.constant != "" && b.v.constant != constant {
		b.fail(syntax.Pos(), "remove one of the two, or join them with |", "%s conflicts with %s at %s",
			shorten(string(constant)), shorten(string(b.v.constant)), b.pos(b.v.literal.Pos()))
	}
	b.v.constant, b.v.literal = constant, syntax
}

// spelling is the constant as CUE prints it, where 1.0 is not 1.
func (v *value) spelling() string {
	if v.kinds == numberKind {
		return string(v.constant) + ".0"
	}
	return string(v.constant)
}

// operand returns the value that t has now, before any call.
func (l *loader) operand(t term) (*value, *problem) {
	v, p := l.single(nodeOf(t), asData)
	if p == nil && (v.borrowed || len(v.comparisons) > 0) {
		return nil, l.problem(t.expr.Pos(),
			"compare it with a field of the same struct as it is (>=name), test it there with if, or check this in the handler",
			"%s is only known during a call", l.text(t.expr))
	}
	return v, p
}

func (l *loader) notConstant(at token.Pos, what string) *problem {
	return l.problem(at, "write a value, not a type", "%s is not a constant", what)
}

func (l *loader) scalarOf(t term) (*value, *problem) {
	v, p := l.operand(t)
	if p == nil && v.constant == "" {
		return nil, l.notConstant(t.expr.Pos(), l.text(t.expr))
	}
	return v, p
}

// constantOf returns the scalar that t stands for, which must be of a kind in k.
func (l *loader) constantOf(t term, k kinds) (model.Value, *problem) {
	v, p := l.scalarOf(t)
	if p != nil {
		return "", p
	}
	if v.kinds&k == 0 {
		return "", l.problem(t.expr.Pos(), "write "+k.String(), "%s is %s", l.text(t.expr), v.kinds)
	}
	return v.constant, nil
}

func (l *loader) stringOf(t term) (string, *problem) {
	constant, p := l.constantOf(t, stringKind)
	return constant.Text(), p
}

func (l *loader) boolOf(t term) (bool, *problem) {
	constant, p := l.constantOf(t, boolKind)
	return constant == "true", p
}

// export returns v as JSON.
func (l *loader) export(v *value) (model.Value, *problem) {
	var b strings.Builder
	p := l.write(&b, v)
	return model.Value(b.String()), p
}

func (l *loader) exportNode(n *node) (model.Value, *problem) {
	v, p := l.single(n, asData)
	if p != nil {
		return "", p
	}
	return l.export(v)
}

func (l *loader) write(b *strings.Builder, v *value) *problem {
	l.spend(v.node.terms[0].expr)
	l.enter(v.node.terms[0].expr)
	defer l.leave()
	members, brackets := v.elements, "[]"
	switch {
	case v.borrowed || len(v.comparisons) > 0:
		return l.notConstant(v.node.pos(), v.node.describe())
	case v.constant != "":
		b.WriteString(string(v.constant))
		return nil
	case v.kinds == structKind:
		members, brackets = v.present(), "{}"
	case len(v.lists) == 0:
		return l.notConstant(v.node.pos(), v.node.describe())
	}
	b.WriteByte(brackets[0])
	for i, member := range members {
		if i > 0 {
			b.WriteByte(',')
		}
		if v.kinds == structKind {
			b.WriteString(string(quote(member.label.name)) + ":")
		}
		inner, p := l.single(member, asData)
		if p == nil {
			p = l.write(b, inner)
		}
		if p != nil {
			return p
		}
	}
	b.WriteByte(brackets[1])
	return nil
}

func (b *builder) addInterpolation(t term, x *ast.Interpolation) {
	first, last := x.Quotes()
	info, skip, _, err := cueliteral.ParseQuotes(first.Value, last.Value)
	if err != nil || !info.IsDouble() {
		b.unsupported(x, "JSON has no bytes, so write text in double quotes")
		return
	}
	var text strings.Builder
	for i, part := range x.Elts {
		if i%2 == 0 {
			s, err := info.Unquote(part.(*ast.BasicLit).Value[skip:])
			if err != nil {
				b.refuse(b.problem(part.Pos(), "write a backslash twice", "bad string: %v", err))
				return
			}
			text.WriteString(s)
			skip = len(")")
			continue
		}
		v, p := b.scalarOf(t.with(part))
		if b.refuse(p) {
			return
		}
		text.WriteString(model.Value(v.spelling()).Text())
	}
	b.spendOn(x, text.Len())
	b.addConstant(x, quote(text.String()), stringKind)
}

// spendOn charges for computed text, which can double with each step.
func (l *loader) spendOn(on ast.Node, bytes int) {
	l.steps -= bytes / 50
	l.spend(on)
}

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
	switch t.expr.(type) {
	case *ast.SelectorExpr, *ast.IndexExpr:
		n, _, p = l.member(t)
	default:
		n, p = l.resolve(t)
	}
	if n == nil {
		return false, p
	}
	if n.isArgument() && t.scope.enclosing(n.owner()) == n.parent && l.fixed(n) == nil {
		_, p := l.operand(t)
		return false, p
	}
	if n.presence != plain {
		return false, nil
	}
	if r := l.evaluate(n, asData); len(r.alternatives) == 0 || len(r.problems) > 0 {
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
