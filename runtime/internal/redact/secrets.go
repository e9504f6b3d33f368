package redact

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

const (
	// A short secret counts only as a whole word, or it would be found
	// everywhere. These lengths are no longer short.
	longLiteral  = 4
	longSkeleton = 8

	// Up to this many secrets, a search for each costs less than a sieve.
	fewSecrets = 16

	// Buffers that one huge call has grown past this are not kept.
	maxKept = 1 << 20
)

// A list holds byte strings, one after another.
type list struct {
	text []byte
	ends []int
}

func (l *list) at(i int) []byte {
	if i == 0 {
		return l.text[:l.ends[0]]
	}
	return l.text[l.ends[i-1]:l.ends[i]]
}

func (l *list) len() int { return len(l.ends) }
func (l *list) reset()   { l.text, l.ends = l.text[:0], l.ends[:0] }

// add takes what has been appended to text since the last one.
func (l *list) add(text []byte) { l.text, l.ends = text, append(l.ends, len(text)) }

// secrets finds known values in text, in any case, punctuation or escaping.
type secrets struct {
	literal, skeletons list // each secret in the two views

	// These are built on first use.
	matcher matcher
	sieve   sieve
	sieved  int // how many of the secrets are in the sieve

	// Reused buffers.
	haystack []byte
	units    []unit
}

func (s *secrets) reset() {
	if max(cap(s.literal.text), cap(s.haystack), cap(s.units)) > maxKept {
		*s = secrets{}
	}
	if s.sieved > 0 {
		s.sieve.reset()
	}
	s.literal.reset()
	s.skeletons.reset()
	s.sieved, s.matcher.nodes = 0, s.matcher.nodes[:0]
}

// add notes a secret, and the spellings of it that views do not reconcile.
func (s *secrets) add(secret []byte) {
	s.addExactly(secret)
	if slices.ContainsFunc(secret, startsEscape) {
		s.addExactly(unescaped(secret))
		s.addExactly(unescaped(bytes.ToLower(secret)))
	}
	if slices.ContainsFunc(secret, isWide) {
		s.addExactly(bytes.ToLower(secret))
		s.addExactly(bytes.ToUpper(secret))
	}
}

func (s *secrets) addExactly(secret []byte) {
	if secret = bytes.TrimSpace(secret); len(secret) == 0 {
		return
	}
	text, n := s.literal.text, s.literal.len()
	for _, c := range secret {
		text = append(text, lower(c))
	}
	if n > 0 && bytes.Equal(text[len(s.literal.text):], s.literal.at(n-1)) {
		return // two spellings that the views do reconcile
	}
	s.literal.add(text)
	s.skeletons.add(appendSkeleton(s.skeletons.text, secret))
	s.matcher.nodes = s.matcher.nodes[:0]
}

// mayBeIn is a quick test that is false only if scrubbing would find nothing.
func (s *secrets) mayBeIn(text []byte, isJSON bool) bool {
	n := s.skeletons.len()
	if n == 0 {
		return false
	}
	if holdsEscape(text, '%') || holdsEscape(text, '&') {
		return true
	}
	s.haystack = s.haystack[:0]
	for i := bytes.IndexByte(text, '\\'); i >= 0; i = bytes.IndexByte(text, '\\') {
		// Only JSON's own escapes are certain to be escapes.
		if !isJSON || text[i+1] == '\\' || bytes.HasPrefix(text[i:], []byte(`\u00`)) {
			return true
		}
		var buf [utf8.UTFMax]byte
		meaning, width := unescape(buf[:0], text[i:])
		s.haystack, text = appendSkeleton(appendSkeleton(s.haystack, text[:i]), meaning), text[i+width:]
	}
	s.haystack = appendSkeleton(s.haystack, text)
	if n > fewSecrets {
		for ; s.sieved < n; s.sieved++ {
			s.sieve.add(s.skeletons.at(s.sieved))
		}
		return s.sieve.catches(s.haystack)
	}
	for i := range n {
		if bytes.Contains(s.haystack, s.skeletons.at(i)) {
			return true
		}
	}
	return false
}

// scrub returns text with each stretch that spells a secret masked.
func (s *secrets) scrub(text []byte) []byte {
	if !s.mayBeIn(text, false) {
		return text
	}
	if len(s.matcher.nodes) == 0 {
		s.build()
	}
	s.units = appendLiteralView(s.units[:0], text)
	found := s.matcher.find(s.units, longLiteral)
	s.units = appendSkeletonView(s.units[:0], text)
	found = append(found, s.matcher.find(s.units, longSkeleton)...)
	if len(found) == 0 {
		return text
	}

	hidden := make([]bool, len(text))
	for _, stretch := range found {
		for i := stretch.start; i < stretch.end; i++ {
			hidden[i] = true
		}
	}
	var scrubbed []byte
	for i, c := range text {
		if !hidden[i] {
			scrubbed = append(scrubbed, c)
		} else if i == 0 || !hidden[i-1] {
			scrubbed = append(scrubbed, plainMask...)
		}
	}
	return scrubbed
}

func (s *secrets) build() {
	s.matcher.reset()
	for i := range s.literal.len() {
		s.matcher.insert(s.literal.at(i))
		s.matcher.insert(s.skeletons.at(i))
	}
	s.matcher.link()
}
