package codec

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

// Decoded values may take this much memory, or that many times their input.
const (
	DefaultMaxMemory = 32 << 20
	memoryPerByte    = 8
)

// Weights, in bytes, of what takes more memory than its Go type shows.
const (
	entryCost         = 48 // a map's key, and the room that a map keeps free
	entriesInSmallMap = 4  // a map takes at least as much as this many
	spanCost          = 32
	conversionCost    = 128 // what a bound type holds behind its pointers
	memoCost          = 160 // see remember
	// A default, and a number such as 1e19, are spelt out in each form of the
	// value that is hashed or stored.
	costPerByteSpeltOut = 4
)

const unlimited = math.MaxInt

// memoryFor returns the limit for a document that has been given none.
func memoryFor(data []byte) int { return max(DefaultMaxMemory, memoryPerByte*len(data)) }

// maxReused is the most items of a buffer that is kept for the next pass.
const maxReused = 16 << 10

func reused[T any](buffer []T) []T {
	if cap(buffer) > maxReused {
		return nil
	}
	return buffer[:0]
}

// push is append, but doubles. A large slice would otherwise grow by a quarter,
// and leave four times its size as garbage.
func push[T any](stack []T, item T) []T {
	if len(stack) == cap(stack) {
		stack = slices.Grow(stack, len(stack))
	}
	return append(stack, item)
}

// spend counts memory that decoded values take, and ends the pass at the limit.
func (d *decoder) spend(size int) {
	d.spent += size
	if d.spent > d.maxMemory && d.maxMemory > 0 {
		d.check(errTooLarge)
	}
}

// spendOnNumber counts the digits that a number's exponent may stand for.
func (d *decoder) spendOnNumber(text []byte) {
	if hasExponent(text) {
		d.spend(costPerByteSpeltOut * max(0, maxDigits-len(text)))
	}
}

func hasExponent(number []byte) bool { return bytes.ContainsAny(number, "eE") }

// manyDigits is the size from which a number is worth that look.
const manyDigits = 1e8

// Short strings share blocks, which spares an allocation for each. A block is all
// that a string keeps alive, however large its document was.
const (
	textBlock     = 4 << 10
	maxSharedText = textBlock / 4
)

// keep returns a piece of the input in memory that the decoded value may hold on to.
func (d *decoder) keep(text string) string {
	if len(text) > cap(d.texts)-len(d.texts) {
		if len(text) > maxSharedText {
			return strings.Clone(text)
		}
		d.texts = make([]byte, 0, max(len(text), min(len(d.buf), textBlock)))
	}
	start := len(d.texts)
	d.texts = append(d.texts, text...)
	return view(d.texts[start:])
}
