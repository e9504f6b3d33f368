package httpcall

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// hostValues are a call's @host() arguments, which the model must not be shown.
type hostValues map[string]*jsontree.Node

// takeHostValues puts a stand-in in the place of each, spelt like operationPlaceholder.
func takeHostValues(arguments *jsontree.Node, names []string) hostValues {
	taken := hostValues{}
	for _, name := range names {
		if arguments.Has(name) {
			taken[name] = arguments.Get(name)
			arguments.Set(name, jsontree.NewString(strings.ToUpper(name)))
		}
	}
	return taken
}

// hide puts a stand-in wherever an API's message repeats a value.
func (all hostValues) hide(message string) string {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, leaf := range leaves(all[name]) {
			message = replaceEchoes(message, leaf, strings.ToUpper(name))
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
		found = append(found, text(v))
	}
	return found
}

// replaceEchoes takes a short value only as a whole word, so that account 42
// leaves the code 4221 alone. An escape before it parts words too.
func replaceEchoes(message, value, standIn string) string {
	if len(value) >= shortestSecretInData {
		return spellings(value).ReplaceAllLiteralString(message, standIn)
	}
	word := regexp.MustCompile(`(^|\b|[\W_]|%[[:xdigit:]]{2}|\\[nrt])` + spellings(value).String() + `(\b|[\W_]|$)`)
	return word.ReplaceAllString(message, "${1}"+strings.ReplaceAll(standIn, "$", "$$")+"${2}")
}
