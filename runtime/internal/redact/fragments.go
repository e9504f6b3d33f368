package redact

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	// window is the length of the fragments by which a long value is found,
	// whole or in part.
	window = 12

	// A fragment this long counts wherever it stands, and one half as long
	// wherever it stands unbroken. A shorter one would be found everywhere.
	distinct = 8

	// Past this many fragments they no longer overlap, which bounds their memory
	// and still covers each value whole.
	maxOverlapping = 1 << 16
)

// An alphabet maps each byte that a search heeds to its lower case, and the
// others to 0.
type alphabet [256]byte

func newAlphabet(heeds func(c byte) bool) *alphabet {
	var a alphabet
	for i := range a {
		if c := byte(i); heeds(c) {
			a[c] = c
		}
	}
	copy(a['A':'Z'+1], a['a':])
	return &a
}

var (
	// letters drops ASCII punctuation and space, so that 555-0100 is found in (555) 0100.
	letters  = newAlphabet(func(c byte) bool { return isWide(c) || isDigit(c) || 'a' <= c && c <= 'z' })
	allBytes = newAlphabet(func(byte) bool { return true })
)

func (a *alphabet) filter(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for _, c := range text {
		if a[c] != 0 {
			dst = append(dst, a[c])
		}
	}
	return dst
}

func isWide(c byte) bool  { return c >= utf8.RuneSelf }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// joins reports whether two neighbours belong to one word or one number. Wide
// bytes never do, since some scripts put no space between words.
func joins(a, b byte) bool {
	return letters[a] != 0 && letters[b] != 0 && !isWide(a) && !isWide(b) && isDigit(a) == isDigit(b)
}

// A tail holds the last sixteen bytes of a text.
type tail struct{ high, low uint64 }

func (t tail) push(c byte) tail { return tail{t.high<<8 | t.low>>56, t.low<<8 | uint64(c)} }

// hash stands for the last n bytes.
func (t tail) hash(n int) uint64 {
	const scatter = 0x9E3779B97F4A7C15
	if n <= 8 {
		return t.low << (64 - 8*n) >> (64 - 8*n)
	}
	return t.low ^ (t.high&(1<<(8*(n-8))-1))*scatter
}

const slotBits = 12

// slot scatters the last two bytes.
func (t tail) slot() uint16 {
	const scatter = 0x9E37
	return uint16(t.low) * scatter >> (16 - slotBits)
}

// A reach says where a fragment counts, besides as a whole word.
type reach uint8

const (
	wordOnly reach = iota
	unbroken       // within a word, if no punctuation falls inside it
	anywhere
)

// fragments finds any number of values in one pass over a text.
type fragments struct {
	reaches map[uint64]reach       // by hash
	lengths [1 << slotBits]lengths // of the fragments that end as a slot's tails do, which spares most look-ups
}

// In lengths, bit n stands for fragments of n bytes.
type lengths = uint16

func (f *fragments) empty() bool { return len(f.reaches) == 0 }

func (f *fragments) reset() {
	if !f.empty() {
		clear(f.reaches)
		clear(f.lengths[:])
	}
}

// addValue adds a value that an alphabet has filtered. With overlap, any part of
// it that fills a window is found too.
func (f *fragments) addValue(value []byte, overlap bool) {
	switch {
	case len(value) > window:
		for start := 0; start+window < len(value); start++ {
			if start%window == 0 || overlap && len(f.reaches) < maxOverlapping {
				f.add(value[start:start+window], anywhere)
			}
		}
		f.add(value[len(value)-window:], anywhere)
	case len(value) >= distinct:
		f.add(value, anywhere)
	case len(value) >= distinct/2 && len(bytes.Trim(value, "0123456789")) > 0:
		f.add(value, unbroken)
	case len(value) > 0:
		f.add(value, wordOnly)
	}
}

func (f *fragments) add(fragment []byte, r reach) {
	var t tail
	for _, c := range fragment {
		t = t.push(c)
	}
	if f.reaches == nil {
		f.reaches = map[uint64]reach{}
	}
	hash := t.hash(len(fragment))
	if r != anywhere {
		r = max(r, f.reaches[hash])
	}
	f.reaches[hash] = r
	f.lengths[t.slot()] |= 1 << len(fragment)
	for before := 1; before < 256 && len(fragment) == 1; before++ {
		f.lengths[tail{low: uint64(before)}.push(fragment[0]).slot()] |= 1 << 1
	}
}

// A scan is one pass over a text.
type scan struct {
	*fragments
	alphabet *alphabet
	text     []byte
	found    func(start, end int)

	count  int
	breaks int32     // bytes that the alphabet has dropped
	recent [16]place // of the bytes in the tail, by count
}

// A place is where a byte of the tail comes from.
type place struct {
	start, breaks int32
	c, previous   byte
}

// find reports each stretch of text that spells a fragment, as it stands or once
// its escapes are undone.
func (f *fragments) find(a *alphabet, text []byte, found func(start, end int)) {
	if f.firstEnd(a, text) >= 0 {
		(&scan{fragments: f, alphabet: a, text: text, found: found}).run(false)
	}
	if !f.empty() && holdsEscape(text) && f.firstEnd(a, plain(text, true)) >= 0 {
		(&scan{fragments: f, alphabet: a, text: text, found: found}).run(true)
	}
}

// firstEnd returns where the first fragment in text ends, whatever its reach, or
// -1. It rules out most text at a fraction of the cost of a scan.
func (f *fragments) firstEnd(a *alphabet, text []byte) int {
	if f.empty() {
		return -1
	}
	var t tail
	var buf [utf8.UTFMax]byte
	for i := 0; i < len(text); i++ {
		if c := text[i]; isWide(c) {
			meaning, width := nextPlain(buf[:0], text[i:], false)
			i += width - 1
			for _, c := range a.filter(meaning[:0], meaning) {
				t = t.push(c)
				if f.endsIn(t) {
					return i
				}
			}
		} else if a[c] != 0 {
			t = t.push(a[c])
			if f.lengths[t.slot()] != 0 && f.endsIn(t) {
				return i
			}
		}
	}
	return -1
}

func (f *fragments) endsIn(t tail) bool {
	for left := f.lengths[t.slot()]; left != 0; left &= left - 1 {
		if _, known := f.reaches[t.hash(bits.TrailingZeros16(left))]; known {
			return true
		}
	}
	return false
}

func (s *scan) run(undoEscapes bool) {
	var t tail
	var previous byte
	var buf [utf8.UTFMax]byte
	for i := 0; i < len(s.text); {
		meaning, width := nextPlain(buf[:0], s.text[i:], undoEscapes)
		for _, c := range meaning {
			if heeded := s.alphabet[c]; heeded != 0 {
				t = t.push(heeded)
				s.note(place{int32(i), s.breaks, c, previous})
				if s.lengths[t.slot()] != 0 {
					s.match(t, i+width)
				}
			} else {
				s.breaks++
			}
			previous = c
		}
		i += width
	}
}

func (s *scan) note(p place) {
	s.recent[s.count&15] = p
	s.count++
}

// match reports the longest fragment that counts at the end of the tail.
func (s *scan) match(t tail, end int) {
	fitting := lengths(2<<min(s.count, window) - 1)
	for left := s.lengths[t.slot()] & fitting; left != 0; {
		n := bits.Len16(left) - 1
		left &^= 1 << n
		r, known := s.reaches[t.hash(n)]
		first := s.recent[(s.count-n)&15]
		if known && (r == anywhere || r == unbroken && first.breaks == s.breaks || s.isWord(first, end)) {
			s.found(int(first.start), end)
			return
		}
	}
}

func (s *scan) isWord(first place, end int) bool {
	last := s.recent[(s.count-1)&15]
	return !joins(first.previous, first.c) && (end == len(s.text) || !joins(last.c, s.text[end]))
}
