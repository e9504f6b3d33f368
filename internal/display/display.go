// Package display prepares text for people to read, on a terminal or in Markdown.
package display

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// Clean makes a user's text safe for one line of a terminal: a tab becomes a
// space, and what could move the cursor, or reorder or hide text, is spelt as an escape.
func Clean(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case Unseen(r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// CleanLines is [Clean] for each line of a text, with indent before all but the first.
func CleanLines(text, indent string) string {
	return strings.Join(lists.Map(strings.Split(text, "\n"), Clean), "\n"+indent)
}

// Unseen reports whether a character acts on the text around it, or shows as nothing.
func Unseen(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII &&
		unicode.In(r, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Age writes a time that has passed, in its two largest units.
func Age(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age >= day:
		return fmt.Sprintf("%dd%dh", age/day, age%day/time.Hour)
	case age >= time.Hour:
		return fmt.Sprintf("%dh%dm", age/time.Hour, age%time.Hour/time.Minute)
	default:
		return age.Truncate(time.Second).String()
	}
}

// Duration writes 24h where Go writes 24h0m0s.
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

var backticks = regexp.MustCompile("`+")

// Fence returns the backticks that enclose text in Markdown: more than any run in
// it, and no fewer than least.
func Fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
