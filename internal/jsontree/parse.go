package jsontree

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A SyntaxError says where a text stops being JSON. Line and Column count from
// 1, and Column counts bytes.
type SyntaxError struct {
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Parse reads one JSON value. Its error is a *SyntaxError. Bad UTF-8, a lone
// surrogate and a repeated key are errors, since reading on would lose something.
func Parse(data []byte) (*Node, error) {
	b := builder{text: string(data)}
	if !utf8.Valid(data) {
		return nil, b.errorAt(firstBadRune(b.text), "the text is not UTF-8")
	}
	if !json.Valid(data) {
		var syntax *json.SyntaxError
		errors.As(json.Unmarshal(data, new(json.RawMessage)), &syntax)
		return nil, b.errorAt(max(int(syntax.Offset)-1, 0), syntax.Error())
	}
	return b.value()
}

// ParseLenient reads what others send as encoding/json does: half a character
// becomes U+FFFD, and the last of two equal keys stands. It returns nil for text
// that is not JSON.
func ParseLenient[Text ~string | ~[]byte](text Text) *Node {
	if !json.Valid([]byte(text)) {
		return nil
	}
	b := builder{text: strings.ToValidUTF8(string(text), "\uFFFD"), lenient: true}
	n, _ := b.value() // a lenient builder refuses nothing
	return n
}

// MustParse is Parse for text that the program wrote itself.
func MustParse(text string) *Node {
	n, err := Parse([]byte(text))
	if err != nil {
		panic("jsontree: " + err.Error())
	}
	return n
}

func firstBadRune(s string) int {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
			return i
		}
	}
	return len(s)
}

// A builder cuts text that encoding/json has found valid into nodes.
type builder struct {
	text    string
	at      int
	lenient bool
}

func (b *builder) errorAt(offset int, message string) error {
	before := b.text[:offset]
	return &SyntaxError{Line: 1 + strings.Count(before, "\n"), Column: offset - strings.LastIndexByte(before, '\n'), Message: message}
}

// peek skips to the next value or closing bracket.
func (b *builder) peek() byte {
	for c := b.text[b.at]; c <= ' ' || c == ',' || c == ':'; c = b.text[b.at] {
		b.at++
	}
	return b.text[b.at]
}

func (b *builder) value() (*Node, error) {
	switch b.peek() {
	case '{':
		return b.object()
	case '[':
		return b.array()
	case '"':
		s, err := b.string()
		return NewString(s), err
	}
	text := b.text[b.at:]
	if end := strings.IndexAny(text, ",]} \t\r\n"); end >= 0 {
		text = text[:end]
	}
	b.at += len(text)
	switch text {
	case "null":
		return NewNull(), nil
	case "true", "false":
		return NewBool(text == "true"), nil
	}
	return NewNumber(text), nil
}

func (b *builder) array() (*Node, error) {
	n := NewArray()
	for b.at++; b.peek() != ']'; {
		item, err := b.value()
		if err != nil {
			return nil, err
		}
		n.Append(item)
	}
	b.at++
	return n, nil
}

func (b *builder) object() (*Node, error) {
	n := NewObject()
	for b.at++; b.peek() != '}'; {
		start := b.at
		key, err := b.string()
		if err != nil {
			return nil, err
		}
		if !b.lenient && n.Has(key) {
			return nil, b.errorAt(start, fmt.Sprintf("the key %q stands twice in one object", key))
		}
		value, err := b.value()
		if err != nil {
			return nil, err
		}
		n.Set(key, value)
	}
	b.at++
	return n, nil
}

func (b *builder) string() (string, error) {
	start, escaped := b.at, false
	for b.at++; b.text[b.at] != '"'; b.at++ {
		if b.text[b.at] != '\\' {
			continue
		}
		escaped = true
		if first := b.unicodeEscape(b.at); !b.lenient && utf16.IsSurrogate(first) {
			if utf16.DecodeRune(first, b.unicodeEscape(b.at+escapeLength)) == utf8.RuneError {
				return "", b.errorAt(b.at, "half of a surrogate pair stands alone")
			}
			b.at += escapeLength
		}
		b.at++
	}
	b.at++
	if !escaped {
		return b.text[start+1 : b.at-1], nil
	}
	var s string
	err := json.Unmarshal([]byte(b.text[start:b.at]), &s)
	return s, err
}

const escapeLength = len(`\u0000`)

// unicodeEscape returns the code of the \u escape at offset, or 0.
func (b *builder) unicodeEscape(offset int) rune {
	if !strings.HasPrefix(b.text[offset:], `\u`) {
		return 0
	}
	code, _ := strconv.ParseUint(b.text[offset+2:offset+escapeLength], 16, 16)
	return rune(code)
}
