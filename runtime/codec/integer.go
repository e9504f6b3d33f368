package codec

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"
)

// An Integer is a Go type for whole numbers.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Int is a whole number that T can hold and that meets all of rules. It may be
// written with a fraction or an exponent, as 5.0 and 5e0 are.
func Int[T Integer](rules ...NumberRule) Type[T] {
	return newInteger((*T)(nil), rules)
}

//go:noinline
func newInteger(sample any, rules []NumberRule) *shape {
	return shapeOf(sample, intsByKind[reflect.TypeOf(sample).Elem().Kind()](rules))
}

// intsByKind lets all declared types of one kind share their code.
var intsByKind = map[reflect.Kind]func([]NumberRule) node{
	reflect.Int8: newInt[int8], reflect.Int16: newInt[int16], reflect.Int32: newInt[int32], reflect.Int64: newInt[int64],
	reflect.Uint8: newInt[uint8], reflect.Uint16: newInt[uint16], reflect.Uint32: newInt[uint32], reflect.Uint64: newInt[uint64],
}

func newInt[T Integer](rules []NumberRule) node {
	r := newNumberRules(rules)
	n := &intNode[T]{rules: r, only: integers[T](r.only), excluded: integers[T](r.excluded), max: ^T(0)}
	if n.max < 0 { // signed
		n.min = T(1) << (reflect.TypeFor[T]().Bits() - 1)
		n.max = ^n.min
	}
	n.narrow(r.min, -1)
	n.narrow(r.max, +1)
	for _, factor := range r.factors {
		// An integer is a multiple of p/q, in lowest terms, when it is one of p.
		if p, isHeld := parseInteger[T](factor.Num().String()); isHeld {
			n.factors = append(n.factors, p)
		} else {
			n.min, n.max = max(n.min, 0), min(n.max, 0)
		}
	}
	return n
}

// narrow moves the end of the range that lies on the given side to b, if there is one.
func (n *intNode[T]) narrow(b *bound, side int) {
	if b == nil {
		return
	}
	end := new(big.Int).Quo(b.value.Num(), b.value.Denom())
	if !b.isOn(parseDecimal(end.String()), side) {
		end.Sub(end, big.NewInt(int64(side)))
	}
	switch v, isHeld := parseInteger[T](end.String()); {
	case isHeld && side < 0:
		n.min = max(n.min, v)
	case isHeld:
		n.max = min(n.max, v)
	case end.Sign() != side: // all that T holds is beyond it
		n.min, n.max = 1, 0
	}
}

type intNode[T Integer] struct {
	min, max                T
	factors, only, excluded []T
	rules                   numberRules
}

func (n *intNode[T]) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Number {
		d.mismatch(n, kind, p)
		return
	}
	if d.hasty {
		v, ok := readInteger[T](&d.in)
		*as[T](p) = v
		if !ok {
			d.check(errTooHasty)
		} else if !n.accepts(v) {
			n.rules.refuse(&d.findings, string(appendInteger(nil, v)))
		}
		return
	}
	n.decodeCarefully(d, p)
}

// jx misses some overflows, but what it then returns is larger than this.
const maxTrustedInteger = 184e16

// readInteger reads an integer that is written plainly. If it fails, the cursor is lost.
func readInteger[T Integer](in *jx.Decoder) (v T, ok bool) {
	wide, err := in.Int64()
	v = T(wide)
	return v, err == nil && -maxTrustedInteger <= wide && wide <= maxTrustedInteger && int64(v) == wide && (v < 0) == (wide < 0)
}

func (n *intNode[T]) decodeCarefully(d *decoder, p pointer) {
	raw := d.take(jx.Number)
	if d.err != nil {
		return
	}
	text := view(raw)
	v, isHeld := parseInteger[T](text)
	*as[T](p) = v
	if math.Abs(float64(v)) >= manyDigits {
		d.spendOnNumber(raw)
	}
	switch {
	case isHeld && n.accepts(v):
	case isHeld:
		n.rules.refuse(&d.findings, text)
	case d.generous && reflect.TypeFor[T]().Bits() == 64 && parseDecimal(text).exponent >= 0 && n.rules.mayAdmit(text):
		d.rounded = true
	default:
		d.wrongShape(func() string { return d.mustBe(n.wantsInRange(raw), shorten(text)) })
	}
}

// parseInteger reads a well-formed JSON number, and reports whether T holds it.
func parseInteger[T Integer](text string) (v T, isHeld bool) {
	if strings.ContainsAny(text, ".eE") || text == "-0" {
		text = string(parseDecimal(text).appendTo(nil))
	}
	if ^T(0) < 0 { // signed
		wide, err := strconv.ParseInt(text, 10, 64)
		return T(wide), err == nil && int64(T(wide)) == wide
	}
	wide, err := strconv.ParseUint(text, 10, 64)
	return T(wide), err == nil && uint64(T(wide)) == wide
}

// wantsInRange says what is wanted in place of a number that T cannot hold.
func (n *intNode[T]) wantsInRange(raw []byte) string {
	if parseDecimal(view(raw)).exponent < 0 || len(n.only) > 0 {
		return n.wants()
	}
	return fmt.Sprintf("%d to %d", n.min, n.max)
}

func (n *intNode[T]) encode(e *encoder, p pointer) {
	v, start := *as[T](p), len(e.Buf)
	e.Buf = appendInteger(e.Buf, v)
	if !n.accepts(v) {
		n.rules.refuse(&e.findings, view(e.Buf[start:]))
	}
}

func (n *intNode[T]) accepts(v T) bool {
	return n.min <= v && v <= n.max && (n.rules.onlyRange || n.acceptsOtherwise(v))
}

func (n *intNode[T]) acceptsOtherwise(v T) bool {
	return (len(n.rules.only) == 0 || slices.Contains(n.only, v)) && !slices.Contains(n.excluded, v) &&
		!slices.ContainsFunc(n.factors, func(factor T) bool { return v%factor != 0 })
}

func (n *intNode[T]) admits(kind jx.Type) bool { return kind == jx.Number }

func (n *intNode[T]) wants() string { return n.rules.wanted("an integer") }

// integers returns those of values that T can hold.
func integers[T Integer](values []*big.Rat) []T {
	var held []T
	for _, r := range values {
		if v, isHeld := parseInteger[T](allDigits(r)); isHeld {
			held = append(held, v)
		}
	}
	return held
}
