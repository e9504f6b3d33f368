package redact

// A sieve holds the first eight bytes of each of many patterns. It
// is far cheaper to build and to run than a matcher, and rules out most text.
type sieve struct {
	starts  map[uint64]struct{}
	filter  []bool // by slot; spares most look-ups in starts
	lengths [9]bool
}

func slot(start uint64) uint16 { return uint16(start * 0x9E3779B97F4A7C15 >> 48) }

func (s *sieve) reset() {
	for start := range s.starts {
		s.filter[slot(start)] = false
	}
	clear(s.starts)
	clear(s.lengths[:])
}

func (s *sieve) add(pattern []byte) {
	if s.starts == nil {
		s.starts, s.filter = map[uint64]struct{}{}, make([]bool, 1<<16)
	}
	pattern = pattern[:min(len(pattern), 8)]
	var start uint64
	for _, c := range pattern {
		start = start<<8 | uint64(c)
	}
	s.starts[start], s.filter[slot(start)], s.lengths[len(pattern)] = struct{}{}, true, true
}

// catches reports whether text holds the start of a pattern.
func (s *sieve) catches(text []byte) bool {
	if s.lengths[0] {
		return true
	}
	filter := (*[1 << 16]bool)(s.filter)
	for length, used := range s.lengths {
		if !used {
			continue
		}
		var window uint64
		mask := ^uint64(0) >> (64 - 8*length)
		for _, c := range text {
			if window = window<<8 | uint64(c); filter[slot(window&mask)] {
				if _, found := s.starts[window&mask]; found {
					return true
				}
			}
		}
	}
	return false
}
