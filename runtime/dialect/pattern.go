package dialect

import (
	"regexp"
	"regexp/syntax"
	"slices"
)

// maxRepeat is a guess: Anthropic refuses wide {n,m} ranges and gives no number.
const maxRepeat = 64

// plainPattern reports whether a pattern keeps to the syntax that providers
// can compile into a grammar.
func plainPattern(pattern string) bool {
	if exotic.MatchString(harmlessEscape.ReplaceAllString(pattern, "x")) {
		return false
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && !hasWideRepeat(re)
}

var (
	harmlessEscape = regexp.MustCompile(`\\[dws[:punct:]]`)
	// Any other escape, flags, lookaround, named groups and POSIX classes.
	exotic = regexp.MustCompile(`\\|\(\?[^:]|\[:`)
)

func hasWideRepeat(re *syntax.Regexp) bool {
	return max(re.Min, re.Max) > maxRepeat || slices.ContainsFunc(re.Sub, hasWideRepeat)
}
