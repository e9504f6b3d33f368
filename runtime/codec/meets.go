package codec

import (
	"strconv"
	"strings"
	"time"
)

// Meets returns a test of whether some JSON meets a condition, which is written as
// a type. The test errs towards yes: a number meets its rules if it does either as
// written or as a float64, a time does if it does in any zone, and what is too deep
// or too much to judge meets any condition.
//
//go:noinline
func Meets(condition AnyType) func(data []byte) bool {
	return func(data []byte) bool {
		d := newDecoder(&Options{Strict: true, MaxDepth: maxValueDepth, MaxMemory: unlimited})
		d.generous = true
		return len(d.readAll(condition.zero(), data).Violations) == 0
	}
}

// A leniency is the state of [Meets].
type leniency struct {
	generous bool // Meets is asking
	rounded  bool // a number has lost digits, so values that seem equal may differ
	respelt  int  // how many times have been tried in other zones
}

// maxRespelt bounds the work, since each time has hundreds of spellings.
const maxRespelt = 1000

// noteRounding looks at whether v is all of the number that it was read from.
func (l *leniency) noteRounding(text string, v float64) {
	if l.generous && parseDecimal(text) != parseDecimal(strconv.FormatFloat(v, 'e', -1, 64)) {
		l.rounded = true
	}
}

// mayAccept reports whether Meets is asking, and accepts holds for another way to write s.
func (l *leniency) mayAccept(s string, accepts func(string) bool) bool {
	if !l.generous {
		return false
	}
	instant, ok := parseDateTime(s)
	layout := "2006-01-02T15:04:05"
	if !ok {
		instant, ok = parseDateTime(anyDay + s)
		layout = time.TimeOnly
	}
	if !ok {
		return accepts(withRootPath(s))
	}
	l.respelt++
	return l.respelt > maxRespelt || inAnyZone(instant, layout, accepts)
}

// inAnyZone tries an instant with each offset that a place could have, and with the
// usual lengths of a second's fraction.
func inAnyZone(instant time.Time, layout string, accepts func(string) bool) bool {
	layouts := []string{layout + ".999999999"}
	for digits, unit := 3, time.Millisecond; unit > 0; digits, unit = digits+3, unit/1000 {
		if instant.Truncate(unit).Equal(instant) {
			layouts = append(layouts, layout+"."+strings.Repeat("0", digits))
		}
	}
	for _, layout := range layouts {
		if accepts(instant.UTC().Format(layout + "Z")) {
			return true
		}
		for offset := -12 * time.Hour; offset <= 14*time.Hour; offset += 15 * time.Minute {
			if accepts(instant.In(time.FixedZone("", int(offset.Seconds()))).Format(layout + "-07:00")) {
				return true
			}
		}
	}
	return false
}

// mayOrder reports whether Meets is asking, and two forms could be in an order that
// holds, although their text is not.
func (l *leniency) mayOrder(a, b string, holds [3]bool) bool {
	if !l.generous {
		return false
	}
	x, isTime := parseDateTime(unquoted(a))
	y, isOtherTime := parseDateTime(unquoted(b))
	return l.rounded || isTime && isOtherTime && holds[1+x.Compare(y)]
}
