package codec

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
)

// Number is a finite number that meets all of rules. They judge the float64
// that the handler sees, not the text that it was rounded from.
func Number[T ~float64](rules ...NumberRule) Type[T] { return shapeOf((*T)(nil), newFloat(rules)) }

//go:noinline
func newFloat(rules []NumberRule) *floatNode {
	r := newNumberRules(rules)
	return &floatNode{
		min:      r.min.float(-math.MaxFloat64),
		max:      r.max.float(math.MaxFloat64),
		only:     mapped(r.only, nearestFloat),
		excluded: mapped(r.excluded, nearestFloat),
		factors:  mapped(r.factors, decimalOf),
		rules:    r,
	}
}

// float returns the outermost float64 that b admits, on the side of extreme.
func (b *bound) float(extreme float64) float64 {
	if b == nil {
		return extreme
	}
	if b.exclusive {
		return math.Nextafter(nearestFloat(b.value), -extreme)
	}
	return nearestFloat(b.value)
}

func nearestFloat(r *big.Rat) float64 {
	f, _ := r.Float64()
	return f
}

const heldBy64Bits = "a number that 64 bits can hold"

type floatNode struct {
	min, max       float64
	only, excluded []float64
	factors        []decimal
	rules          numberRules
}

func (n *floatNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Number {
		d.mismatch(n, kind, p)
		return
	}
	text := view(d.take(kind))
	if d.err != nil {
		return
	}
	v, err := parseFloat(text)
	*as[float64](p) = v
	d.noteRounding(text, v)
	if math.Abs(v) >= manyDigits {
		d.spendOnNumber(viewBytes(text))
	}
	switch {
	case err == nil && n.accepts(v), d.generous && n.rules.mayAdmit(text):
	case err == nil:
		n.rules.refuse(&d.findings, text)
	case d.hasty: // perhaps it is no number at all
		d.check(errTooHasty)
	default:
		d.wrongShape(func() string { return d.mustBe(heldBy64Bits, shorten(text)) })
	}
}

func (n *floatNode) encode(e *encoder, p pointer) {
	v, start := *as[float64](p), len(e.Buf)
	if e.canonical && v == 0 {
		v = 0 // not -0
	}
	e.Buf = appendFloat(e.Buf, v)
	if math.IsNaN(v) || math.IsInf(v, 0) {
		e.wrongShape(func() string { return e.mustBe("a finite number", strconv.FormatFloat(v, 'g', -1, 64)) })
	} else if !e.canonical && !n.accepts(v) {
		n.rules.refuse(&e.findings, view(e.Buf[start:]))
	}
}

func (n *floatNode) accepts(v float64) bool {
	return n.min <= v && v <= n.max && (n.rules.onlyRange || n.acceptsOtherwise(v))
}

func (n *floatNode) acceptsOtherwise(v float64) bool {
	isNoMultiple := func(factor decimal) bool {
		return !parseDecimal(strconv.FormatFloat(v, 'e', -1, 64)).isMultipleOf(factor)
	}
	return (len(n.only) == 0 || slices.Contains(n.only, v)) && !slices.Contains(n.excluded, v) && !slices.ContainsFunc(n.factors, isNoMultiple)
}

func (n *floatNode) admits(kind jx.Type) bool { return kind == jx.Number }

func (n *floatNode) wants() string { return n.rules.wanted("a number") }
