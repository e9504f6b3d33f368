package codec

import (
	"math"
	"strconv"
)

// A size is a range of counts of some unit.
type size struct {
	min, max int
	unit     string
}

func anySize(unit string) size { return size{max: math.MaxInt, unit: unit} }

func (s *size) has(n int) bool { return s.min <= n && n <= s.max }

func (s *size) bounded() bool { return s.min > 0 || s.max < math.MaxInt }

func (s *size) String() string {
	switch {
	case s.min == s.max:
		return "exactly " + s.count(s.min)
	case s.max == math.MaxInt:
		return "at least " + s.count(s.min)
	case s.min == 0:
		return "at most " + s.count(s.max)
	default:
		return strconv.Itoa(s.min) + " to " + s.count(s.max)
	}
}

func (s *size) count(n int) string {
	switch {
	case s.unit == "":
		return strconv.Itoa(n)
	case n == 1:
		return "1 " + s.unit
	default:
		return strconv.Itoa(n) + " " + s.unit + "s"
	}
}

// of adds the range to a noun, as in "a list of at most 5 items".
func (s *size) of(noun string) string {
	if s.bounded() {
		return noun + " of " + s.String()
	}
	return noun
}

func (s *size) check(f *findings, n int) {
	if !s.has(n) {
		f.broken(func() string { return s.refusal(n) })
	}
}

func (s *size) refusal(n int) string { return "must have " + s.String() + ", got " + strconv.Itoa(n) }
