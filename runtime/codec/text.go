package codec

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A TextRule constrains a string.
type TextRule func(*textNode)

// String is a string that meets all of rules.
func String[T ~string](rules ...TextRule) Type[T] { return shapeOf((*T)(nil), newText(rules)) }

// MinLength sets the fewest code points.
//
//go:noinline
func MinLength(n int) TextRule { return func(t *textNode) { t.length.min = n } }

// MaxLength sets the most code points.
//
//go:noinline
func MaxLength(n int) TextRule { return func(t *textNode) { t.length.max = n } }

// Pattern requires a match of a Go regular expression.
//
//go:noinline
func Pattern(expr string) TextRule {
	matches := matcher(expr)
	return func(t *textNode) {
		t.checks = append(t.checks, textCheck{wording.Match.Must(expr), matches})
		if fold, ok := patternFolds[expr]; ok {
			t.format = format{holds: matches, fold: fold}
		}
	}
}

// NotPattern forbids a match of a Go regular expression.
//
//go:noinline
func NotPattern(expr string) TextRule {
	matches := matcher(expr)
	return textRule(wording.Match.Not().Must(expr), func(s string) bool { return !matches(s) })
}

// HasPrefix requires a prefix.
//
//go:noinline
func HasPrefix(prefix string) TextRule {
	return textRule(wording.StartWith.Must(strconv.Quote(prefix)), func(s string) bool { return strings.HasPrefix(s, prefix) })
}

// HasSuffix requires a suffix.
//
//go:noinline
func HasSuffix(suffix string) TextRule {
	return textRule(wording.EndWith.Must(strconv.Quote(suffix)), func(s string) bool { return strings.HasSuffix(s, suffix) })
}

// Contains requires a substring.
//
//go:noinline
func Contains(part string) TextRule {
	return textRule(wording.Contain.Must(strconv.Quote(part)), func(s string) bool { return strings.Contains(s, part) })
}

// NotText forbids some strings.
//
//go:noinline
func NotText(values ...string) TextRule {
	return func(t *textNode) {
		t.forbidden = values
		t.checks = append(t.checks, textCheck{"not be " + wording.Some(mapped(values, strconv.Quote)), func(s string) bool { return !slices.Contains(values, s) }})
	}
}

func textRule(must string, holds func(string) bool) TextRule {
	return func(t *textNode) { t.checks = append(t.checks, textCheck{must, holds}) }
}

type textCheck struct {
	must  string // completes the phrase "must"
	holds func(string) bool
}

type textNode struct {
	length    size
	checks    []textCheck
	format    format
	forbidden []string

	// With this many bytes a string has the right length without counting, as
	// a code point has one to four.
	safeMinBytes, safeMaxBytes int
}

//go:noinline
func newText(rules []TextRule) *textNode {
	t := &textNode{length: anySize("character")}
	for _, rule := range rules {
		rule(t)
	}
	t.safeMinBytes, t.safeMaxBytes = 4*min(t.length.min, math.MaxInt/4)-3, t.length.max
	return t
}

func (t *textNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.String {
		d.mismatch(t, kind, p)
		return
	}
	s := d.keep(d.text())
	*as[string](p) = s
	if d.err == nil && !t.accepts(s) && !d.mayAccept(s, t.accepts) {
		t.refuse(&d.findings, s)
	}
}

func (t *textNode) encode(e *encoder, p pointer) {
	s := *as[string](p)
	if e.form.Folded {
		s = foldText(t, s)
	}
	s = e.text(s)
	if !e.canonical && !t.accepts(s) {
		t.refuse(&e.findings, s)
	}
}

func (t *textNode) accepts(s string) bool {
	return len(t.checks) == 0 && len(s) >= t.safeMinBytes && len(s) <= t.safeMaxBytes || t.passes(s)
}

func (t *textNode) passes(s string) bool {
	if (len(s) < t.safeMinBytes || len(s) > t.safeMaxBytes) && !t.length.has(utf8.RuneCountInString(s)) {
		return false
	}
	for i := range t.checks {
		if !t.checks[i].holds(s) {
			return false
		}
	}
	return true
}

func (t *textNode) refuse(f *findings, s string) {
	mark := len(f.notes)
	f.brokenRule(func() string {
		var musts []string
		got := quote(s)
		n := utf8.RuneCountInString(s)
		if !t.length.has(n) {
			musts = append(musts, "have "+t.length.String())
			got += " (" + wording.Count(n, t.length.unit) + ")"
		}
		for _, check := range t.checks {
			if n <= t.length.max && !check.holds(s) { // the limit on length also limits the work
				musts = append(musts, check.must)
			}
		}
		return f.must(strings.Join(musts, " and "), got)
	})
	f.markBlank(mark, s == "")
}

func (t *textNode) admits(kind jx.Type) bool { return kind == jx.String }

func (t *textNode) wants() string {
	wanted := t.length.of("a string")
	if len(t.checks) > 0 {
		wanted += " (it has to " + strings.Join(mapped(t.checks, func(c textCheck) string { return c.must }), " and ") + ")"
	}
	return wanted
}
