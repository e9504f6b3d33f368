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

func (d decimal) sign() int {
	if d.negative {
		return -1
	}
	return min(len(d.digits), 1)
}

func (d decimal) compare(other decimal) int {
	return cmp.Or(cmp.Compare(d.sign(), other.sign()), d.sign()*cmp.Or(cmp.Compare(d.length(), other.length()), cmp.Compare(d.digits, other.digits)))
}

func (d decimal) isMultipleOf(factor decimal) bool {
	if d.digits == "" {
		return true
	}
	if d.exponent < factor.exponent {
		return false
	}
	// Each zero adds a 2 and a 5, and a digit of the factor holds under four of either.
	count := min(d.exponent-factor.exponent, 4*int64(len(factor.digits)))
	if int64(len(d.digits))+count < int64(maxDigits) && len(factor.digits) < maxDigits { // as prices are
		dividend, _ := strconv.ParseUint(d.digits+zeros[:count], 10, 64)
		divisor, _ := strconv.ParseUint(factor.digits, 10, 64)
		return divisor != 0 && dividend%divisor == 0
	}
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
