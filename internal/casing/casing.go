// Package casing respells a name as Go, JSON or a file name wants it.
package casing

import (
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

var initialisms = lists.Set(strings.Fields(`acl api ascii cpu css csv dns eof guid html http https iban id ip json
	jwt pdf ram rpc sha sku sla slo smtp sql ssh ssn tcp tls ttl udp ui uid uri url utc utf8 uuid vm xml yaml`))

var symbolNames = map[rune]string{
	'+': "Plus", '*': "Star", '<': "Less", '>': "Greater", '=': "Equal", '!': "Not", '#': "Hash",
	'$': "Dollar", '%': "Percent", '&': "And", '|': "Or", '@': "At", '~': "Tilde", '^': "Caret", '?': "Question",
}

var separatorNames = map[rune]string{
	'-': "Minus", '_': "Underscore", '.': "Dot", '/': "Slash", ':': "Colon", ',': "Comma", ';': "Semicolon",
	' ': "Space", '\t': "Tab", '\n': "Newline",
}

// Pascal returns name as an exported Go identifier: order_id is OrderID.
func Pascal(name string) string {
	id := joinWords(name)
	if !token.IsExported(id) {
		return "X" + id
	}
	return id
}

// Camel returns name as an unexported Go identifier: URLList is urlList.
func Camel(name string) string {
	id := Pascal(name)
	first := Words(id)[0]
	return strings.ToLower(first) + id[len(first):]
}

// Snake returns name in lower case, with underscores between its words.
func Snake(name string) string {
	return strings.ToLower(strings.Join(Words(name), "_"))
}

// Words splits a name at separators and at changes of case.
func Words(name string) []string {
	var words []string
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		start, before := 0, rune(0)
		for i, r := range part {
			if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(before) || continuesWord(part[i+utf8.RuneLen(r):])) {
				words, start = append(words, part[start:i]), i
			}
			before = r
		}
		words = append(words, part[start:])
	}
	return words
}

// continuesWord reports whether the text after a capital makes a word of it. The
// s of IDs does not.
func continuesWord(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(rest, "s"))
	return unicode.IsLower(next)
}

func joinWords(name string) string {
	words := Words(name)
	// SHOUTING_NAMES are words, but a short one such as USD is an abbreviation.
	shouting := name == strings.ToUpper(name) && len(name) > 3
	var id strings.Builder
	for _, word := range words {
		lower := strings.ToLower(word)
		if shouting {
			word = lower
		}
		if singular, ok := strings.CutSuffix(lower, "s"); initialisms[lower] {
			word = strings.ToUpper(lower)
		} else if ok && initialisms[singular] {
			word = strings.ToUpper(singular) + "s"
		}
		first, size := utf8.DecodeRuneInString(word)
		id.WriteRune(unicode.ToUpper(first))
		id.WriteString(word[size:])
	}
	return id.String()
}

// Spell names a constant. Its symbols become words, since they may be all that
// tells it from its neighbours, as with "+1" and "-1".
func Spell(text string) string {
	if text == "" {
		return "Empty"
	}
	onlySymbols := !strings.ContainsFunc(text, isAlphanumeric)
	var spelt strings.Builder
	for i, r := range text {
		name := symbolNames[r]
		between := i > 0 && i+1 < len(text) && isDigit(text[i-1]) && isDigit(text[i+1])
		if name == "" && (onlySymbols || r == '-' && i == 0 || r == '.' && between) {
			name = separatorNames[r]
		}
		if name == "" {
			spelt.WriteRune(r)
		} else {
			spelt.WriteString(" " + name + " ")
		}
	}
	if id := joinWords(spelt.String()); id != "" {
		return id
	}
	return "Symbol"
}

// Singular names an item of the list called plural.
func Singular(plural string) string {
	hasSuffix := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(plural, suffix) })
	}
	switch {
	case !hasSuffix("s") || hasSuffix("ss", "us", "is", "ias", "eries") && !hasSuffix("ueries"):
		return plural + "Item"
	case hasSuffix("ies"):
		return plural[:len(plural)-3] + "y"
	case hasSuffix("sses", "xes", "ches", "shes", "tuses", "iases"):
		return plural[:len(plural)-2]
	default:
		return plural[:len(plural)-1]
	}
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
