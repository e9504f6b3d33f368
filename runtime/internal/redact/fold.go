package redact

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// nextPlain appends what a search makes of the character that starts text, and
// returns its width. With undoEscapes that may be an escape.
func nextPlain(dst, text []byte, undoEscapes bool) ([]byte, int) {
	var r rune
	var width int
	switch c := text[0]; {
	case isWide(c):
		r, width = utf8.DecodeRune(text)
	case undoEscapes && startsEscape(c):
		r, width = unescape(text)
	default:
		return append(dst, c), 1
	}
	if r >= utf8.RuneSelf && r < foldedRunes {
		r = rune(folds()[r])
	}
	if r == ignored {
		return dst, width
	}
	return utf8.AppendRune(dst, r), width
}

// plain returns what a search makes of a whole text.
func plain(text []byte, undoEscapes bool) []byte {
	made := make([]byte, 0, len(text))
	for len(text) > 0 {
		var width int
		made, width = nextPlain(made, text, undoEscapes)
		text = text[width:]
	}
	return made
}

const (
	foldedRunes = 1 << 16
	ignored     = 0
)

var folds = sync.OnceValue(func() *[foldedRunes]uint16 {
	var table [foldedRunes]uint16
	for r := range table {
		table[r] = uint16(fold(rune(r)))
	}
	return &table
})

// fold takes a letter's case and accents away, and makes punctuation a space.
func fold(r rune) rune {
	if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
		if base, _ := utf8.DecodeRune(parts); base < foldedRunes {
			r = base
		}
	}
	switch {
	case unicode.Is(unicode.Mn, r):
		return ignored
	case unicode.IsPunct(r) || unicode.IsSpace(r):
		return ' '
	default:
		return unicode.ToLower(unicode.ToUpper(r))
	}
}
