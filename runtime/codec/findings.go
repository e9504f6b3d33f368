package codec

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// findings collects violations, repairs and personal values during one pass.
// A valid value costs nothing here: a note starts without a path, and each
// container puts its step in front on the way back up.
type findings struct {
	tally
	leniency
	notes []note
	limit int // notes kept of each sort

	muted     int  // above zero, findings are only counted
	shapeOnly bool // brokenRule constraints pass; wrong shapes do not

	findPrivate  bool
	inPrivate    bool
	loggable     bool // messages may be logged, so they quote no personal value
	quoteNothing bool
	spans        []Span

	digests map[itemsAt][sha256.Size]byte // see encodeDigested
}

// A tally counts findings, whether or not they are noted.
type tally struct{ faults, repairs int }

type note struct {
	path, safePath string
	message        string
	repair         RepairKind // set for a repair, which has no message
	class          faultClass
}

// A faultClass lets a container improve on the message of a fault inside it.
type faultClass uint8

const (
	blankValue faultClass = iota + 1 // the value was ""
	missingField
	unknownField
)

func (f *findings) classify(mark int, class faultClass) {
	if len(f.notes) > mark {
		f.notes[mark].class = class
	}
}

// markBlank lets an optional field add that "" is not how to leave it out.
func (f *findings) markBlank(mark int, blank bool) {
	if blank {
		f.classify(mark, blankValue)
	}
}

// wrongShape records a value that the Go type cannot hold.
func (f *findings) wrongShape(message func() string) {
	f.faults++
	if f.muted == 0 && f.faults <= f.limit {
		f.notes = append(f.notes, note{message: message()})
	}
}

// brokenRule records a value that the Go type can hold, but a constraint refuses.
func (f *findings) brokenRule(message func() string) {
	if !f.shapeOnly || f.muted > 0 {
		f.wrongShape(message)
	}
}

func (f *findings) repaired(kind RepairKind) {
	f.repairs++
	if f.muted == 0 && f.repairs <= f.limit {
		f.notes = append(f.notes, note{repair: kind})
	}
}

// maxCounted is how many violations are worth counting beyond those listed.
const maxCounted = 1000

// hasEnoughFaults reports whether further items and entries may be passed over.
func (f *findings) hasEnoughFaults() bool { return f.faults >= f.limit+maxCounted }

// quietly runs fn and returns its tally, leaving no trace of its findings.
func (f *findings) quietly(fn func()) tally {
	before := f.tally
	f.tally = tally{}
	f.muted++
	fn()
	f.muted--
	found := f.tally
	f.tally = before
	return found
}

// underField places the notes since mark under a declared field.
func (f *findings) underField(mark int, name string) {
	if len(f.notes) > mark {
		f.underName(mark, name)
	}
}

// underName is apart so that its callers, which run for every value, are inlined.
func (f *findings) underName(mark int, name string) {
	step := stepTo(name)
	f.under(mark, step, step)
}

// underKey places the notes since mark under a key that the caller chose.
func (f *findings) underKey(mark int, key string) {
	if len(f.notes) == mark {
		return
	}
	if f.loggable && f.inPrivate {
		key = "*"
	}
	f.under(mark, stepTo(shorten(key)), "/*")
}

// refuseKey records a fault of the member with a key that the caller chose.
func (f *findings) refuseKey(key string, message func() string) {
	mark := len(f.notes)
	f.wrongShape(message)
	f.underKey(mark, key)
}

func (f *findings) underIndex(mark, i int) {
	if len(f.notes) > mark {
		f.underNumber(mark, i)
	}
}

func (f *findings) underNumber(mark, i int) { f.underName(mark, strconv.Itoa(i)) }

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// stepTo returns the part of a JSON Pointer that leads to a member.
func stepTo(name string) string { return "/" + pointerEscaper.Replace(name) }

func (f *findings) under(mark int, step, safeStep string) {
	for i := range f.notes[mark:] {
		n := &f.notes[mark+i]
		same := step == safeStep && n.path == n.safePath
		n.path = step + n.path
		if same {
			n.safePath = n.path
		} else {
			n.safePath = safeStep + n.safePath
		}
	}
}

func (f *findings) fill(r *Report) {
	r.Private = f.spans
	if f.tally != (tally{}) {
		f.list(r)
	}
}

func (f *findings) list(r *Report) {
	if f.faults > 0 {
		r.Violations = make([]Violation, 0, min(f.faults, f.limit))
	}
	for _, n := range f.notes {
		if n.repair != "" {
			r.Repairs = append(r.Repairs, Repair{Path: n.safePath, Kind: n.repair})
		} else {
			r.Violations = append(r.Violations, Violation{Path: n.path, SafePath: n.safePath, Message: n.message})
		}
	}
	r.Omitted = f.faults - len(r.Violations)
	if len(r.Violations) > 1 {
		slices.SortStableFunc(r.Violations, func(a, b Violation) int { return comparePaths(a.Path, b.Path) })
	}
}

// comparePaths orders by step, with /items/9 before /items/10.
func comparePaths(a, b string) int {
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, "/")
		y, b, _ = strings.Cut(b, "/")
		if order := cmp.Or(cmp.Compare(indexWidth(x), indexWidth(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a, b)
}

func indexWidth(step string) int {
	for i := range len(step) {
		if step[i]-'0' > 9 {
			return 0
		}
	}
	return len(step)
}

// maxQuoted is how many bytes of a value a message repeats.
const maxQuoted = 80

func shorten(s string) string {
	if len(s) <= maxQuoted {
		return s
	}
	end := maxQuoted
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
}

func quote(s string) string { return strconv.Quote(shorten(s)) }

// withholds reports whether a message has to do without the value that it is about.
func (f *findings) withholds() bool { return f.quoteNothing || f.loggable && f.inPrivate }

// must is the message for most violations.
func (f *findings) must(do, got string) string {
	if f.withholds() {
		return "must " + do
	}
	return "must " + do + ", got " + got
}

func (f *findings) mustBe(wanted, got string) string {
	if f.withholds() {
		return "must be " + wanted
	}
	return "must be " + wanted + ", got " + got
}

func mapped[T, U any](items []T, fn func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = fn(item)
	}
	return out
}
