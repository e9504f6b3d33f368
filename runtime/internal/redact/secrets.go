package redact

import (
	"bytes"
	"slices"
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

// secrets finds known values in text, in any case, punctuation or escaping.
type secrets struct {
	text []byte // the secrets, one after another
	ends []int

	// These are built on first use.
	matcher matcher
	sieve   sieve
	sieved  int // how many of the secrets are in the sieve

	// Reused buffers.
	haystack, needle []byte
	units            []unit
}

func (s *secrets) reset() {
	if max(cap(s.text), cap(s.haystack), cap(s.units)) > maxKept {
		*s = secrets{}
	}
	if s.sieved > 0 {
		s.sieve.reset()
	}
	s.text, s.ends, s.sieved = s.text[:0], s.ends[:0], 0
	s.matcher.nodes = s.matcher.nodes[:0]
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
	if secret = bytes.TrimSpace(secret); len(secret) > 0 {
		s.text = append(s.text, secret...)
		s.ends = append(s.ends, len(s.text))
		s.matcher.nodes = s.matcher.nodes[:0]
	}
}

func (s *secrets) at(i int) []byte {
	if i == 0 {
		return s.text[:s.ends[0]]
	}
	return s.text[s.ends[i-1]:s.ends[i]]
}

// mayBeIn is a quick test that is false only if scrubbing would find nothing.
func (s *secrets) mayBeIn(text []byte, isJSON bool) bool {
	if len(s.ends) == 0 {
		return false
	}
	if holdsEscape(text, '%') || holdsEscape(text, '&') {
		return true
	}
	if bytes.IndexByte(text, '\\') >= 0 {
		// Only JSON's own escapes are certain to be escapes.
		if !isJSON || bytes.Contains(text, []byte(`\\`)) || bytes.Contains(text, []byte(`\u00`)) {
			return true
		}
		text = unescaped(text)
	}
	s.haystack = appendSkeleton(s.haystack[:0], text)
	if len(s.ends) > fewSecrets {
		for ; s.sieved < len(s.ends); s.sieved++ {
			s.needle = appendSkeleton(s.needle[:0], s.at(s.sieved))
			s.sieve.add(s.needle)
		}
		return s.sieve.catches(s.haystack)
	}
	for i := range s.ends {
		s.needle = appendSkeleton(s.needle[:0], s.at(i))
		if bytes.Contains(s.haystack, s.needle) {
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
	for i := range s.ends {
		secret := s.at(i)
		s.needle = s.needle[:0]
		for _, c := range secret {
			s.needle = append(s.needle, lower(c))
		}
		s.matcher.insert(s.needle)
		s.needle = appendSkeleton(s.needle[:0], secret)
		s.matcher.insert(s.needle)
	}
	s.matcher.link()
}
