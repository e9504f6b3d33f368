package codec

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/go-faster/jx"
)

// Most numbers in calls are prices, scores and coordinates. A decimal of up to
// 15 digits and its power of ten are both exact as a float64, so one division
// converts it correctly, and no shorter decimal gives the same float64.
const maxExactDigits = 15

var powersOfTen = [maxExactDigits]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14}

// parseFloat reads a well-formed JSON number.
func parseFloat(text string) (float64, error) {
	if len(text) > maxExactDigits {
		return strconv.ParseFloat(text, 64)
	}
	var digits int64
	var sign uint64
	if text[0] == '-' {
		sign = 1
	}
	places := 0
	for i := int(sign); i < len(text); i++ {
		switch c := text[i]; {
		case c-'0' <= 9:
			digits = digits*10 + int64(c-'0')
		case c == '.':
			places = len(text) - 1 - i
		default:
			return strconv.ParseFloat(text, 64)
		}
	}
	return math.Float64frombits(math.Float64bits(float64(digits)/powersOfTen[places]) | sign<<63), nil
}

// appendFloat writes the shortest decimal that reads back as v.
func appendFloat(buf []byte, v float64) []byte {
	const million = 1_000_000
	size := math.Abs(v)
	millionths := int64(size*million + 0.5)
	if size == 0 || size >= shortLimit || float64(millionths)/million != size {
		w := jx.Writer{Buf: buf}
		w.Float64(v)
		return w.Buf
	}
	buf = appendShort(buf, v < 0, uint64(millionths)/million)
	fraction := spreadDigits(uint64(millionths)%million) >> 8 // which leaves one zero, for the point
	return appendBytes(buf, (fraction|asciiZeros)-('0'-'.'), (bits.Len64(fraction)+7)/8)
}

func appendInteger[T Integer](buf []byte, v T) []byte {
	size := uint64(v)
	if v < 0 {
		size = -size
	}
	switch {
	case size < shortLimit:
		return appendShort(buf, v < 0, size)
	case v < 0:
		return strconv.AppendInt(buf, int64(v), 10)
	default:
		return strconv.AppendUint(buf, size, 10)
	}
}

// A number below shortLimit has at most eight digits, which fit one machine word.
// Writing that takes no loop, and a third of the time of package strconv.
const (
	shortLimit = 100_000_000
	asciiZeros = 0x3030303030303030
)

func appendShort(buf []byte, negative bool, size uint64) []byte {
	signs := 0
	if negative {
		signs = 1
	}
	buf = append(buf, '-')[:len(buf)+signs] // signs are too random for a branch
	digits := spreadDigits(size)
	padding := bits.TrailingZeros64(digits|1<<56) / 8 // the last digit stays
	return appendBytes(buf, (digits|asciiZeros)>>(8*padding&63), 8-padding)
}

// spreadDigits returns one digit of n in each byte, the first in the lowest. It
// splits n in halves three times, dividing all the parts by one multiplication.
func spreadDigits(n uint64) uint64 {
	fours := n/10000 | n%10000<<32
	high := fours * 10486 >> 20 & 0x0000007f_0000007f // each over 100
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f_000f_000f_000f // each over 10
	return high | (twos-10*high)<<8
}

// appendBytes appends the lowest bytes of a word.
func appendBytes(buf []byte, word uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(buf, word)[:len(buf)+count]
}
