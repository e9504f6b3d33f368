// Package echo finds where a downstream system repeats a value that it was sent,
// so that a secret or a host's argument does not come back to the model.
package echo

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// Distinctive is the length from which a value is unlikely to be met by chance.
const Distinctive = 8

// Pattern matches s as it is, and as a URL, JSON or HTML may escape it.
func Pattern(s string) *regexp.Regexp {
	var pattern strings.Builder
	for _, r := range s {
		plain, escaped := regexp.QuoteMeta(string(r)), strings.ReplaceAll(url.QueryEscape(string(r)), "+", "%20")
		if r == ' ' {
			plain = `[ +]`
		}
		if escaped == string(r) {
			pattern.WriteString(plain)
		} else {
			fmt.Fprintf(&pattern, `(?:(?i:%s|\\u%04x|&#?\w+;)|\\?%s)`, escaped, r, plain)
		}
	}
	return regexp.MustCompile(pattern.String())
}

// Hide puts a value's name, in capitals, wherever a message repeats a string or a number of it.
func Hide(message string, values map[string]*jsontree.Node) string {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		for _, leaf := range leaves(values[name]) {
			message = replace(message, leaf, strings.ToUpper(name))
		}
	}
	return message
}

// leaves returns the text of each string and number in v that has any.
func leaves(v *jsontree.Node) (found []string) {
	for _, item := range v.Items() {
		found = append(found, leaves(item)...)
	}
	for _, member := range v.Members() {
		found = append(found, leaves(member)...)
	}
	if v.Str() != "" || v.Kind() == jsontree.Number {
		found = append(found, cmp.Or(v.Str(), v.String()))
	}
	return found
}

// replace takes a short value only as a whole word, so that account 42
// leaves the code 4221 alone. An escape before it parts words too.
func replace(message, value, standIn string) string {
	if len(value) >= Distinctive {
		return Pattern(value).ReplaceAllLiteralString(message, standIn)
	}
	word := regexp.MustCompile(`(^|\b|[\W_]|%[[:xdigit:]]{2}|\\[nrt])` + Pattern(value).String() + `(\b|[\W_]|$)`)
	return word.ReplaceAllString(message, "${1}"+strings.ReplaceAll(standIn, "$", "$$")+"${2}")
}
