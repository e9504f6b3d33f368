package importer

import (
	"regexp"
	"strconv"
	"strings"

	"cuelang.org/go/cue/literal"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// reserved holds CUE's keywords and the names that the printer refers to, which
// a field of that name would capture.
var reserved = lists.Set(strings.Fields(`
	package import for in if let try else fallback otherwise func null true false
	bool int int8 int16 int32 uint8 uint16 uint32 uint64 number string matchN or list math strings struct time`))

var plainLabel = regexp.MustCompile(`^[A-Za-z](\w*[A-Za-z0-9])?$`)

// label quotes a name unless it can be an identifier. None ends in an
// underscore, which leaves those to aliases.
func label(name string) string {
	if plainLabel.MatchString(name) && !reserved[name] {
		return name
	}
	return quote(name)
}

func quote(text string) string { return literal.String.Quote(text) }

func quotePattern(pattern string) string {
	if strings.Contains(pattern, `\`) && !strings.Contains(pattern, "#") && !strings.HasPrefix(pattern, `"`) &&
		!strings.ContainsFunc(pattern, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return `#"` + pattern + `"#`
	}
	return quote(pattern)
}

func constantText(v model.Value) string { return nodeText(jsontree.MustParse(string(v))) }

func nodeText(n *jsontree.Node) string {
	switch n.Kind() {
	case jsontree.String:
		return quote(n.Str())
	case jsontree.Number:
		return numberText(n.String())
	case jsontree.Array:
		return listOf(n.Items(), nodeText)
	case jsontree.Object:
		return structOf(n.Keys(), func(key string) string { return label(key) + ": " + nodeText(n.Get(key)) })
	}
	return n.String()
}

// listOf and structOf write one on a single line.
func listOf[T any](items []T, text func(T) string) string {
	return "[" + strings.Join(lists.Map(items, text), ", ") + "]"
}

func structOf(names []string, field func(string) string) string {
	return "{" + strings.Join(lists.Map(names, field), ", ") + "}"
}

// numberText uses an exponent where that saves a long run of zeros.
func numberText(text string) string {
	const longest = 24
	if len(text) > longest {
		f, _ := strconv.ParseFloat(text, 64)
		if short := strconv.FormatFloat(f, 'g', -1, 64); numberValue(exactNumber(short)) == model.Value(text) {
			return short
		}
	}
	return text
}
