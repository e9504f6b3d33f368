package jsontree

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A SyntaxError says where a text stops being JSON. Line and Column count from
// 1, and Column counts bytes.
type SyntaxError struct {
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Parse reads one JSON value. Its error is a *SyntaxError. Bad UTF-8 and a key
// that stands twice are errors, since reading on would lose something.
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
	text string
	at   int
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
		return NewString(b.string()), nil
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
		key := b.string()
		if n.Has(key) {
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

func (b *builder) string() string {
	start, escaped := b.at, false
	for b.at++; b.text[b.at] != '"'; b.at++ {
		if b.text[b.at] == '\\' {
			escaped = true
			b.at++
		}
	}
	b.at++
	if !escaped {
		return b.text[start+1 : b.at-1]
	}
	var s string
	_ = json.Unmarshal([]byte(b.text[start:b.at]), &s) // known to be valid
	return s
}
