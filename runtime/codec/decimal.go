package codec

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"
)

// A decimal is the exact value of a JSON number: digits times ten to the power
// of exponent. Unlike big.Rat it costs no more for 1e999999999 than for 1e9.
type decimal struct {
	negative bool
	digits   string // no zero at either end; empty for zero
	exponent int64
}

// parseDecimal reads a well-formed JSON number.
func parseDecimal(text string) decimal {
	var d decimal
	text, d.negative = strings.CutPrefix(text, "-")
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		d.exponent, _ = strconv.ParseInt(text[i+1:], 10, 62) // out of range gives the nearest
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	d.digits = strings.TrimRight(padded, "0")
	if d.digits == "" {
		return decimal{}
	}
	d.exponent += int64(len(padded) - len(d.digits) - len(fraction))
	return d
}

// maxDigits is the length of the greatest uint64.
const (
	zeros     = "00000000000000000000"
	maxDigits = len(zeros)
)

// isShortInteger reports whether d is whole, and no longer than a uint64.
func (d decimal) isShortInteger() bool { return d.exponent >= 0 && d.length() <= int64(maxDigits) }

// length returns how many digits d has before its point, or minus the zeros after it.
func (d decimal) length() int64 { return int64(len(d.digits)) + d.exponent }

func (d decimal) isMultipleOf(factor decimal) bool {
	if d.digits == "" {
		return true
	}
	if d.exponent < factor.exponent {
		return false
	}
	// Each zero adds a 2 and a 5, and a digit of the factor holds under four of either.
	count := min(d.exponent-factor.exponent, 4*int64(len(factor.digits)))
	var dividend, divisor big.Int
	dividend.SetString(d.digits+strings.Repeat("0", int(count)), 10)
	divisor.SetString(factor.digits, 10)
	return divisor.Sign() != 0 && dividend.Rem(&dividend, &divisor).Sign() == 0
}

// appendTo writes d in the one way that is used for all numbers equal to it.
func (d decimal) appendTo(dst []byte) []byte {
	if d.negative {
		dst = append(dst, '-')
	}
	dst = append(dst, cmp.Or(d.digits, "0")...)
	if d.isShortInteger() {
		return append(dst, zeros[:d.exponent]...)
	}
	return strconv.AppendInt(append(dst, 'e'), d.exponent, 10)
}

// parseInteger reads a well-formed JSON number that is whole and fits 64 bits.
// The integer readers of jx refuse 5.0 and miss some overflows.
func parseInteger(text []byte) (magnitude uint64, negative, ok bool) {
	digits := text
	if text[0] == '-' {
		digits, negative = text[1:], true
	}
	for i, c := range digits {
		if c-'0' > 9 || i == maxDigits-1 {
			return parseAnyInteger(view(text))
		}
		magnitude = magnitude*10 + uint64(c-'0')
	}
	return magnitude, negative, true
}

func parseAnyInteger(text string) (magnitude uint64, negative, ok bool) {
	d := parseDecimal(text)
	if !d.isShortInteger() {
		return 0, false, false
	}
	magnitude, err := strconv.ParseUint("0"+d.digits+zeros[:d.exponent], 10, 64)
	return magnitude, d.negative, err == nil
}
