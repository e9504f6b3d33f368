package redact

import (
	"bytes"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Text is searched in two views, both in lower case. The literal view is the
// text as it stands. The skeleton view undoes escapes and then drops ASCII
// punctuation and space, so that O'Neil is found in O''Neil, O%27Neil and
// O\u0027Neil, and 555-0100 in (555) 0100.

// A stretch is a range of bytes in the original text.
type stretch struct{ start, end int32 }

// A unit is one byte of a view.
type unit struct {
	stretch
	c        byte
	boundary bool // it does not continue a word
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func isWide(c byte) bool { return c >= utf8.RuneSelf }

// inWord is false of wide bytes, since some scripts put no space between words.
func inWord(c byte) bool { return !isWide(c) && bones[c] != 0 }

// bones maps a byte to what it is in a skeleton, or to 0 if it is dropped.
var bones = func() (table [256]byte) {
	for i := range table {
		if c := lower(byte(i)); 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || isWide(c) {
			table[i] = c
		}
	}
	return table
}()

func appendSkeleton(dst, text []byte) []byte {
	n := len(dst)
	dst = slices.Grow(dst, len(text))[:n+len(text)]
	for _, c := range text {
		bone := bones[c]
		dst[n] = bone
		if bone != 0 {
			n++
		}
	}
	return dst[:n]
}

func appendLiteralView(view []unit, text []byte) []unit {
	var previous byte
	for i, c := range text {
		view = append(view, unit{stretch{int32(i), int32(i + 1)}, lower(c), !inWord(previous) || !inWord(c)})
		previous = c
	}
	return view
}

func appendSkeletonView(view []unit, text []byte) []unit {
	var previous byte
	var buf [2 * utf8.UTFMax]byte
	for i := 0; i < len(text); {
		meaning, width := text[i:i+1], 1
		if startsEscape(text[i]) {
			meaning, width = unescape(buf[:0], text[i:])
		}
		for _, c := range meaning {
			if bone := bones[c]; bone != 0 {
				view = append(view, unit{stretch{int32(i), int32(i + width)}, bone, !inWord(previous) || !inWord(c)})
			}
			previous = c
		}
		i += width
	}
	return view
}

func startsEscape(c byte) bool { return c == '\\' || c == '%' || c == '&' }

// holdsEscape reports whether lead starts an escape somewhere in text.
func holdsEscape(text []byte, lead byte) bool {
	var buf [2 * utf8.UTFMax]byte
	for i := bytes.IndexByte(text, lead); i >= 0; i = bytes.IndexByte(text, lead) {
		if _, width := unescape(buf[:0], text[i:]); width > 1 {
			return true
		}
		text = text[i+1:]
	}
	return false
}

func unescaped(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for len(text) > 0 {
		width := 1
		if startsEscape(text[0]) {
			plain, width = unescape(plain, text)
		} else {
			plain = append(plain, text[0])
		}
		text = text[width:]
	}
	return plain
}

// unescape appends the meaning of the Go, JSON, URL or HTML escape that starts
// text, and returns its width. Escaping twice in one style changes nothing.
func unescape(dst, text []byte) ([]byte, int) {
	switch text[0] {
	case '\\':
		return unescapeBackslash(dst, text)
	case '%':
		width := 1
		for bytes.HasPrefix(text[width:], []byte("25")) {
			width += 2
		}
		if c, ok := hexAt(text, width, 2); ok {
			return append(dst, byte(c)), width + 2
		}
		return append(dst, '%'), width
	default:
		const longestEntity = len("&#x10FFFF;")
		width := 1
		for bytes.HasPrefix(text[width:], []byte("amp;")) {
			width += len("amp;")
		}
		rest := text[width:min(len(text), width+longestEntity)]
		if end := bytes.IndexByte(rest, ';'); end > 0 && !bytes.ContainsAny(rest[:end], "& ") {
			if meaning := html.UnescapeString("&" + string(rest[:end+1])); utf8.RuneCountInString(meaning) == 1 {
				return append(dst, meaning...), width + end + 1
			}
		}
		return append(dst, '&'), width
	}
}

func unescapeBackslash(dst, text []byte) ([]byte, int) {
	at := backslashes(text)
	if at == len(text) {
		return append(dst, '\\'), at
	}
	letter := text[at]
	if strings.IndexByte("abfnrtv", letter) >= 0 {
		return append(dst, ' '), at + 1
	}
	digits := 0
	switch letter {
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	}
	r, ok := hexAt(text, at+1, digits)
	width := at + 1 + digits
	switch {
	case !ok:
		return append(dst, '\\'), at
	case letter == 'x':
		return append(dst, byte(r)), width
	case utf16.IsSurrogate(r):
		next := width + backslashes(text[width:])
		if low, ok := hexAt(text, next+1, 4); ok && next > width && text[next] == 'u' {
			r, width = utf16.DecodeRune(r, low), next+5
		}
	}
	return utf8.AppendRune(dst, r), width
}

func backslashes(text []byte) int {
	return len(text) - len(bytes.TrimLeft(text, `\`))
}

func hexAt(text []byte, at, digits int) (rune, bool) {
	if digits == 0 || at+digits > len(text) {
		return 0, false
	}
	n, err := strconv.ParseUint(string(text[at:at+digits]), 16, 31)
	return rune(n), err == nil
}
