package codec

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A Numeral is a way to write a number in a rule.
type Numeral interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float64 | json.Number
}

// A NumberRule constrains an integer or a number.
type NumberRule func(*numberRules)

// Min sets the least value.
func Min[N Numeral](n N) NumberRule { return bound{exact(n), false}.asMin }

// Max sets the greatest value.
func Max[N Numeral](n N) NumberRule { return bound{exact(n), false}.asMax }

// Above sets a value that all others must exceed.
func Above[N Numeral](n N) NumberRule { return bound{exact(n), true}.asMin }

// Below sets a value that all others must stay under.
func Below[N Numeral](n N) NumberRule { return bound{exact(n), true}.asMax }

func (b bound) asMin(r *numberRules) { r.min = &b }
func (b bound) asMax(r *numberRules) { r.max = &b }

// MultipleOf requires an exact decimal multiple: 0.3 is one of 0.1.
func MultipleOf[N Numeral](n N) NumberRule {
	return func(r *numberRules) { r.factors = append(r.factors, exact(n)) }
}

// OneOf admits only the given numbers.
func OneOf[N Numeral](values ...N) NumberRule {
	return func(r *numberRules) { r.only = mapped(values, exact) }
}

// NotNumber forbids some numbers.
func NotNumber[N Numeral](values ...N) NumberRule {
	return func(r *numberRules) { r.excluded = mapped(values, exact) }
}

// exact returns the decimal that n is written as, not its binary neighbour.
func exact[N Numeral](n N) *big.Rat {
	// %#v ignores a String method that a program may have added to its enum.
	r, ok := new(big.Rat).SetString(strings.Trim(fmt.Sprintf("%#v", n), `"`))
	if !ok {
		panic(fmt.Sprintf("codec: %v is not a number", n))
	}
	return r
}

type bound struct {
	value     *big.Rat
	exclusive bool
}

type numberRules struct {
	min, max                *bound
	factors, only, excluded []*big.Rat

	onlyRange bool // is there to check
	phrase    func() string
}

func newNumberRules(rules []NumberRule) numberRules {
	var r numberRules
	for _, rule := range rules {
		rule(&r)
	}
	r.onlyRange, r.phrase = len(r.only)+len(r.excluded)+len(r.factors) == 0, sync.OnceValue(r.worded)
	return r
}

func (r *numberRules) refuse(f *findings, got string) {
	f.brokenRule(func() string { return f.mustBe(r.phrase(), shorten(got)) })
}

// worded gives the rules as in "1 to 50 and a multiple of 5".
func (r *numberRules) worded() string {
	if len(r.only) > 0 {
		return wording.Some(mapped(r.only, decimalText))
	}
	var parts []string
	if r.min != nil || r.max != nil {
		parts = append(parts, wording.Range(r.min.worded(), r.max.worded()))
	}
	for _, factor := range r.factors {
		parts = append(parts, wording.MultipleOf(decimalText(factor)))
	}
	if len(r.excluded) > 0 {
		parts = append(parts, "other than "+wording.Some(mapped(r.excluded, decimalText)))
	}
	return strings.Join(parts, " and ")
}

func (b *bound) worded() wording.Bound {
	if b == nil {
		return wording.Bound{}
	}
	return wording.Bound{Value: decimalText(b.value), Exclusive: b.exclusive}
}

// wanted words the type and its rules, as in "an integer, 1 to 50".
func (r *numberRules) wanted(noun string) string {
	phrase := r.phrase()
	switch {
	case phrase == "":
		return noun
	case len(r.only) > 0:
		return phrase
	default:
		return noun + " (" + phrase + ")"
	}
}

func allDigits(r *big.Rat) string {
	places, _ := r.FloatPrec()
	return r.FloatString(places)
}

// maxPlainDigits is the longest number that a message gives with no exponent.
const maxPlainDigits = 24

func decimalText(r *big.Rat) string {
	if text := allDigits(r); len(text) <= maxPlainDigits {
		return text
	}
	return new(big.Float).SetPrec(53).SetRat(r).Text('g', -1)
}

// admits judges a number as it is written, however many digits that takes.
func (r *numberRules) admits(text string) bool {
	v := parseDecimal(text)
	equals := func(other *big.Rat) bool { return v == decimalOf(other) }
	return r.min.isOn(v, -1) && r.max.isOn(v, +1) && (len(r.only) == 0 || slices.ContainsFunc(r.only, equals)) && !slices.ContainsFunc(r.excluded, equals) &&
		!slices.ContainsFunc(r.factors, func(factor *big.Rat) bool { return !v.isMultipleOf(decimalOf(factor)) })
}

// mayAdmit is admits for [Meets], which takes a number that is too long to judge.
func (r *numberRules) mayAdmit(text string) bool { return len(text) > maxKeptDigits || r.admits(text) }

// isOn reports whether b, if there is one, lies on the given side of v.
func (b *bound) isOn(v decimal, side int) bool {
	if b == nil {
		return true
	}
	order := decimalOf(b.value).compare(v)
	return order == side || order == 0 && !b.exclusive
}

func decimalOf(r *big.Rat) decimal { return parseDecimal(allDigits(r)) }
