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

const escapeLeads = `\%&`

func startsEscape(c byte) bool { return c == '\\' || c == '%' || c == '&' }

// holdsEscape is quicker than bytes.ContainsAny, which reads a byte at a time.
func holdsEscape(text []byte) bool {
	return slices.ContainsFunc([]byte(escapeLeads), func(lead byte) bool { return bytes.IndexByte(text, lead) >= 0 })
}

// unescape returns the meaning of the Go, JSON, URL or HTML escape that starts
// text, and its width. Escaping twice in one style changes nothing.
func unescape(text []byte) (rune, int) {
	if r, width := escapedBytes(text); width > 0 {
		return r, width
	}
	switch text[0] {
	case '\\':
		return unescapeBackslash(text)
	case '%':
		return '%', repeats(text, "25")
	default:
		return unescapeEntity(text)
	}
}

// repeats returns the width of text's first byte, with each part that follows it.
func repeats(text []byte, part string) int {
	width := 1
	for bytes.HasPrefix(text[width:], []byte(part)) {
		width += len(part)
	}
	return width
}

// escapedBytes reads a character whose bytes are written as %C3%AB or \xc3\xab.
// The width is zero if there is none.
func escapedBytes(text []byte) (r rune, width int) {
	encoded := make([]byte, 0, utf8.UTFMax)
	for !utf8.FullRune(encoded) {
		rest, at := text[width:], 0
		if bytes.HasPrefix(rest, []byte("%")) {
			at = repeats(rest, "25")
		} else if n := backslashes(rest); n > 0 && bytes.HasPrefix(rest[n:], []byte("x")) {
			at = n + 1
		}
		c, ok := hexAt(rest, at, 2)
		if at == 0 || !ok {
			break
		}
		encoded, width = append(encoded, byte(c)), width+at+2
	}
	r, _ = utf8.DecodeRune(encoded)
	return r, width
}

func unescapeEntity(text []byte) (rune, int) {
	const longestEntity = len("&#x10FFFF;")
	width := repeats(text, "amp;")
	rest := text[width:min(len(text), width+longestEntity)]
	if end := bytes.IndexByte(rest, ';'); end > 0 && !bytes.ContainsAny(rest[:end], "& ") {
		if meaning := []rune(html.UnescapeString("&" + string(rest[:end+1]))); len(meaning) == 1 {
			return meaning[0], width + end + 1
		}
	}
	return '&', width
}

func unescapeBackslash(text []byte) (rune, int) {
	at := backslashes(text)
	if at == len(text) {
		return '\\', at
	}
	digits := 0
	switch letter := text[at]; {
	case strings.IndexByte("abfnrtv", letter) >= 0:
		return ' ', at + 1
	case letter == 'u':
		digits = 4
	case letter == 'U':
		digits = 8
	}
	r, ok := hexAt(text, at+1, digits)
	if !ok {
		return '\\', at
	}
	width := at + 1 + digits
	if utf16.IsSurrogate(r) {
		next := width + backslashes(text[width:])
		if low, ok := hexAt(text, next+1, 4); ok && next > width && text[next] == 'u' {
			return utf16.DecodeRune(r, low), next + 5
		}
	}
	return r, width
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
