package codec

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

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
	n := &intNode[T]{rules: r, phrase: sync.OnceValue(r.phrase)}
	n.min, n.max = intRange[T]()
	least, greatest := bigOf(n.min), bigOf(n.max)
	if b := r.min; b != nil {
		// The least integer at or above b is the negated greatest at or below -b.
		if low := new(big.Int).Neg(floor(new(big.Rat).Neg(b.value), b.exclusive)); low.Cmp(least) > 0 {
			least = low
		}
	}
	if b := r.max; b != nil {
		if high := floor(b.value, b.exclusive); high.Cmp(greatest) < 0 {
			greatest = high
		}
	}
	if least.Cmp(greatest) > 0 {
		n.min, n.max = 1, 0
	} else {
		n.min, _ = fromBig[T](least)
		n.max, _ = fromBig[T](greatest)
	}
	n.only, n.excluded = integers[T](r.only), integers[T](r.excluded)
	for _, factor := range r.factors {
		// An integer is a multiple of p/q, in lowest terms, when it is one of p.
		if p, fits := fromBig[T](factor.Num()); fits {
			n.factors = append(n.factors, p)
		} else {
			n.min, n.max = max(n.min, 0), min(n.max, 0)
		}
	}
	n.plain = len(r.only)+len(r.excluded)+len(r.factors) == 0
	return n
}

type intNode[T Integer] struct {
	min, max                T
	plain                   bool // the range is all that there is to check
	factors, only, excluded []T

	rules  numberRules
	phrase func() string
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
			d.brokenRule(func() string { return d.mustBe(n.phrase(), string(appendInteger(nil, v))) })
		}
		return
	}
	n.decodeCarefully(d, p)
}

// jx misses some overflows, but what it then returns is larger than this.
const maxTrustedInteger = 18e17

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
		d.brokenRule(func() string { return d.mustBe(n.phrase(), shorten(text)) })
	case d.generous && reflect.TypeFor[T]().Bits() == 64 && parseDecimal(text).exponent >= 0 && n.rules.mayAdmit(text):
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
		e.brokenRule(func() string { return e.mustBe(n.phrase(), string(e.Buf[start:])) })
	}
}

func (n *intNode[T]) accepts(v T) bool {
	return n.min <= v && v <= n.max && (n.plain || n.acceptsOtherwise(v))
}

func (n *intNode[T]) acceptsOtherwise(v T) bool {
	return (len(n.rules.only) == 0 || slices.Contains(n.only, v)) && !slices.Contains(n.excluded, v) &&
		!slices.ContainsFunc(n.factors, func(factor T) bool { return v%factor != 0 })
}

func (n *intNode[T]) admits(kind jx.Type) bool { return kind == jx.Number }

func (n *intNode[T]) wants() string { return n.rules.wanted("an integer") }

func intRange[T Integer]() (least, greatest T) {
	if ^T(0) > 0 {
		return 0, ^T(0)
	}
	least = T(1) << (reflect.TypeFor[T]().Bits() - 1)
	return least, ^least
}

// floor returns the greatest integer at or, if exclusive, strictly below r.
func floor(r *big.Rat, exclusive bool) *big.Int {
	n := new(big.Int).Div(r.Num(), r.Denom())
	if exclusive && r.IsInt() {
		n.Sub(n, big.NewInt(1))
	}
	return n
}

func bigOf[T Integer](v T) *big.Int {
	if v < 0 {
		return big.NewInt(int64(v))
	}
	return new(big.Int).SetUint64(uint64(v))
}

func fromBig[T Integer](n *big.Int) (v T, fits bool) {
	v = T(n.Int64())
	if n.Sign() > 0 {
		v = T(n.Uint64())
	}
	return v, bigOf(v).Cmp(n) == 0
}

// integers returns those of values that T can hold.
func integers[T Integer](values []*big.Rat) []T {
	var held []T
	for _, r := range values {
		if v, fits := fromBig[T](r.Num()); fits && r.IsInt() {
			held = append(held, v)
		}
	}
	return held
}
