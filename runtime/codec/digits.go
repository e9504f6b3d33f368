package codec

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// A digitsNode is a number that is kept as its text, for a Go type that may hold
// more digits than a float64. It is judged by all of them.
type digitsNode struct{ *floatNode }

// maxKeptDigits is more than any float64 has before its point.
const maxKeptDigits = 400

func (n *digitsNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Number {
		d.mismatch(n, kind, p)
		return
	}
	text := view(d.take(kind))
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		d.wrongShape(func() string { return d.mustBe(heldBy64Bits, shorten(text)) })
		return
	}
	// A decimal type would spell out every zero of 1e-999999999.
	if exponent := parseDecimal(text).exponent; len(text) > maxKeptDigits || max(exponent, -exponent) > maxKeptDigits {
		text = strconv.FormatFloat(v, 'f', -1, 64)
	}
	*as[string](p) = strings.Clone(text)
	n.check(&d.findings, text)
}

func (n *digitsNode) check(f *findings, text string) {
	if !n.rules.admits(text) {
		n.rules.refuse(f, text)
	}
}

func (n *digitsNode) encode(e *encoder, p pointer) {
	text := cmp.Or(*as[string](p), "0")
	v, _ := strconv.ParseFloat(text, 64)
	if e.canonical && v == 0 {
		v = 0 // not -0
	}
	switch exact, rounded := parseDecimal(text), appendFloat(nil, v); {
	case exact == parseDecimal(view(rounded)): // so stored hashes are those of an unbound number
		e.Buf = append(e.Buf, rounded...)
	case e.canonical:
		e.Buf = exact.appendTo(e.Buf)
	default:
		e.Buf = append(e.Buf, text...)
	}
	if !e.canonical {
		n.check(&e.findings, text)
	}
}
