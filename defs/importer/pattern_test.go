package importer

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPatternsKeepTheirMeaning(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	for _, c := range []struct {
		pattern      string
		match, other []string
	}{
		{`^\u00e9\u{1F600}\uD83D\uDE00$`, []string{"é😀😀"}, []string{"e😀😀"}},
		{`^[\u0041-\u0043\b]\cJ\/$`, []string{"B\n/", "\b\n/"}, []string{"D\n/", "b\n/"}},
		{`^[^]a[]?$`, []string{"\na"}, []string{"a", "aa]"}},
		{`^[a-\d][\w-.]$`, []string{"-.", "1-"}, []string{"b."}},
		{`^[[:alpha:]][[(|]$`, []string{"a[", "a|"}, []string{"1["}},
		{`^\p{Script=Greek}\p{Letter}(?<n>x)\Z`, []string{"αbx"}, []string{"abx", "αbxy"}},
		{`^a{1200,2500}$`, []string{long(1200), long(2500)}, []string{long(1199), long(2501)}},
		{`^a{1001,}$`, []string{long(1001), long(3000)}, []string{long(1000)}},
		{`^(?=.*\d)(?!a|b)(?=(.*[A-Z])).{3,}$`, []string{"X1y", "ca1Z"}, []string{"aX1", "bX1", "Xyz", "x1y", "X1"}},
	} {
		must, mustNot, err := translatePatterns(c.pattern)
		require.NoError(t, err, c.pattern)
		matches := func(s string) bool {
			ok := true
			for i, pattern := range append(must, mustNot...) {
				ok = ok && regexp.MustCompile(pattern).MatchString(s) == (i < len(must))
			}
			return ok
		}
		for _, s := range c.match {
			assert.True(t, matches(s), "%s should match %.20q", c.pattern, s)
		}
		for _, s := range c.other {
			assert.False(t, matches(s), "%s should not match %.20q", c.pattern, s)
		}
	}
}

func TestPatternsThatGoCannotRun(t *testing.T) {
	for pattern, why := range map[string]string{
		`(?!a)b`: "lookahead", `^(?!a)b|c`: "lookahead", `^(?=a(?!b))`: "lookahead", `^(?=a`: "lookahead", `^(?!a)?b`: "lookahead", `^(?=a)*b`: "lookahead",
		`(?<!a)b`: "lookbehind", `(a)\1`: "backreferences", `(?<x>a)\k<x>`: "backreferences",
		`[a`: "missing closing ]", `a\`: "trailing backslash", `(ab){2000}`: "invalid repeat count",
	} {
		_, _, err := translatePatterns(pattern)
		assert.ErrorContains(t, err, why, pattern)
	}
}
