// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// maxLength keeps the quadratic distance off text that is no name at all.
const maxLength = 128

// Nearest returns the candidate closest to name, if any is close.
func Nearest(name string, candidates []string) (string, bool) {
	if ranked := Ranked(name, candidates, 1); len(ranked) > 0 {
		return ranked[0], true
	}
	return "", false
}

// Ranked returns up to n candidates that are close to name, closest first.
// Case and separators do not count, so maxRows finds max_rows.
func Ranked(name string, candidates []string, n int) []string {
	if len(name) > maxLength {
		return nil
	}
	type match struct {
		name     string
		distance int
	}
	var matches []match
	given := fold(name)
	for _, candidate := range candidates {
		if d, ok := closeness(given, fold(candidate)); ok {
			matches = append(matches, match{candidate, d})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	return lists.Map(matches[:min(n, len(matches))], func(m match) string { return m.name })
}

func fold(s string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-. ", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, s)
}

// closeness accepts one edit in three characters, or one name inside the other.
func closeness(a, b string) (int, bool) {
	if len(a) > len(b) {
		a, b = b, a
	}
	if len(a) >= 4 && strings.Contains(b, a) {
		return len(b) - len(a), true
	}
	allowed := len(b) / 3
	if len(b)-len(a) > allowed {
		return 0, false
	}
	d := Distance(a, b)
	return d, d <= allowed
}

// Distance counts the insertions, deletions, changes and swaps of neighbouring
// bytes that turn a into b.
func Distance(a, b string) int {
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, above, row := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		row[0] = i + 1
		for j := range len(b) {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, above, row = above, row, older
	}
	return above[len(b)]
}

// SameName reports whether two names differ only in case and separators.
func SameName(a, b string) bool { return strings.EqualFold(fold(a), fold(b)) }

// The shortest names in which one slip, and two, are more likely than another word.
const (
	oneSlipFrom       = 4
	twoSlipsFrom      = 8
	changedLetterFrom = 5 // of a word, where the slip is one letter for another
)

// IsSlip reports whether given is name misspelt, and hardly a name of its own. It
// is far stricter than [Nearest], since it decides whether to refuse.
func IsSlip(given, name string) bool {
	if len(given) > maxLength {
		return false
	}
	a, b := fold(given), fold(name)
	longest, gap := max(len(a), len(b)), max(len(a), len(b))-min(len(a), len(b))
	switch {
	case a == b:
		return true
	case longest < oneSlipFrom || gap > 2 || strings.TrimRight(a, digits) == strings.TrimRight(b, digits): // line2 is not line1
		return false
	}
	if gap == 0 && isOtherWord(a, name) {
		return false
	}
	// Two changed letters make another word, as in min_price and max_price.
	distance := Distance(a, b)
	return distance == 1 || distance == 2 && gap > 0 && longest >= twoSlipsFrom
}

// isOtherWord reports whether a folded name differs from name in just one letter,
// which is the first of a word or in a short one: game is not name, nor user_ip user_id.
func isOtherWord(folded, name string) bool {
	changes, makesWord := 0, false
	for _, word := range words.FindAllString(name, -1) {
		word = fold(word)
		for i := range min(len(word), len(folded)) {
			if word[i] != folded[i] {
				changes, makesWord = changes+1, i == 0 || len(word) < changedLetterFrom
			}
		}
		folded = folded[min(len(word), len(folded)):]
	}
	return changes == 1 && makesWord
}

var words = regexp.MustCompile(`[A-Z]*[^A-Z_. -]*`)

const digits = "0123456789"
