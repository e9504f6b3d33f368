package defs

import (
	"encoding/json"
	"strings"

	"cuelang.org/go/cue/ast"
	cueliteral "cuelang.org/go/cue/literal"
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
		return nil, l.unknownUntilCall(t)
	}
	return v, p
}

func (l *loader) unknownUntilCall(t term) *problem {
	return l.problem(t.expr.Pos(),
		"within its own struct, compare with it as it is (>=name) or test it with if; otherwise check this in the handler",
		"%s is only known during a call", l.text(t.expr))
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
