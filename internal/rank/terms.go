package rank

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A term is what a query and a document can have in common.
type term struct {
	text   string
	weight float64
}

// What a match counts for, by the sort of term.
const (
	stemWeight     = 1
	vagueWeight    = 0.4  // a word that people use whatever they ask for
	synonymWeight  = 0.5  // remove for delete
	fragmentWeight = 0.15 // a few letters, which find misspelt words and those that are run together
)

const fragmentLength = 4

// words splits texts into lower-case words, and drops those that mean nothing
// by themselves. GitHub gives git, hub and github.
func words(texts ...string) []string {
	var all []string
	for _, text := range texts {
		for run := range strings.FieldsFuncSeq(text, isSeparator) {
			parts := casing.Words(run)
			if len(parts) > 1 {
				parts = append(parts, run)
			}
			for _, word := range parts {
				all = append(all, strings.ToLower(word))
			}
		}
	}
	return slices.DeleteFunc(all, english.IsStopWord)
}

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

func terms(word string) []term {
	if strings.ContainsFunc(word, isUnspaced) {
		return append(fragments(word, 2, stemWeight), fragments(word, 1, fragmentWeight)...)
	}
	stem := english.Stem(word, true)
	all := []term{{stem, vagueWeight}}
	if !vague[stem] {
		all = append(fragments(" "+stem+" ", fragmentLength, fragmentWeight), term{stem, stemWeight})
	}
	if verb := UsualVerb(word); verb != "" {
		all = append(all, term{verb, synonymWeight})
	}
	return all
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func fragments(word string, length int, weight float64) []term {
	var all []term
	letters := []rune(word)
	for end := length; end <= len(letters); end++ {
		all = append(all, term{string(letters[end-length : end]), weight})
	}
	return all
}

// vague words are rare in descriptions, and would otherwise pass for telling.
var vague = stems(`please could would might may must shall like want need wish help assist hi hello hey thanks kindly also us let know
	tell give provide able m ve d ll re look try use make take go come see way thing something anything everything someone anyone
	one two many much several various different certain particular specific possible available good great best better well really
	just even still already always ever currently now new information info detail include related regarding based according along
	among within without via etc interested wonder sure curious get find show tool`)

func stems(words string) map[string]bool {
	return lists.Set(lists.Map(strings.Fields(words), func(word string) string { return english.Stem(word, true) }))
}

// UsualVerb returns the usual one of the verbs that tools' names use for the same
// act, such as delete for remove. It returns "" for any other word.
func UsualVerb(word string) string { return usualVerbs[word] }

var usualVerbs = map[string]string{
	"get": "get", "fetch": "get", "retrieve": "get", "obtain": "get", "lookup": "get", "read": "get",
	"create": "create", "insert": "create", "make": "create", "add": "create",
	"update": "update", "modify": "update", "edit": "update", "alter": "update", "set": "update", "write": "update",
	"delete": "delete", "erase": "delete", "destroy": "delete", "remove": "delete",
	"search": "search", "find": "search",
	"list": "list", "enumerate": "list",
}
