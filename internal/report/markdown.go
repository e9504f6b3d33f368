package report

import (
	"regexp"
	"strings"
)

var backticks = regexp.MustCompile("`+")

// Fence returns the backticks that enclose text in Markdown: more than any run in
// it, and no fewer than least.
func Fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
