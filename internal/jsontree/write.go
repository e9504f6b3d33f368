package jsontree

import (
	"bytes"
	"encoding/json"
)

// Compact returns the JSON with no spaces. An absent node is written as null.
func (n *Node) Compact() []byte { return n.appendTo(nil, -1) }

// Indent returns the JSON indented by two spaces, ending in a newline. An array
// of a few scalars stays on one line.
func (n *Node) Indent() []byte { return append(n.appendTo(nil, 0), '\n') }

// String returns the compact JSON, which for a number is its text as parsed.
func (n *Node) String() string {
	if n.Kind() == Number || n.Kind() == Bool {
		return n.text
	}
	return string(n.Compact())
}

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) { return n.Compact(), nil }

// appendTo writes compact JSON where depth is negative.
func (n *Node) appendTo(dst []byte, depth int) []byte {
	inner := depth
	if depth >= 0 {
		inner++
	}
	switch n.Kind() {
	case "":
		return append(dst, "null"...)
	case String:
		return appendString(dst, n.text)
	case Array:
		spaced := depth >= 0 && n.isShortRow()
		if spaced {
			depth, inner = -1, -1
		}
		dst = append(dst, '[')
		for i, item := range n.items {
			dst = appendBreak(dst, i > 0, inner)
			if spaced && i > 0 {
				dst = append(dst, ' ')
			}
			dst = item.appendTo(dst, inner)
		}
		return append(appendBreak(dst, false, depth), ']')
	case Object:
		if len(n.members) == 0 {
			return append(dst, "{}"...)
		}
		dst = append(dst, '{')
		for i, m := range n.members {
			dst = append(appendString(appendBreak(dst, i > 0, inner), m.key), ':')
			if depth >= 0 {
				dst = append(dst, ' ')
			}
			dst = m.value.appendTo(dst, inner)
		}
		return append(appendBreak(dst, false, depth), '}')
	}
	return append(dst, n.text...)
}

func (n *Node) isShortRow() bool {
	const maxWidth = 80
	width := 0
	for _, item := range n.items {
		if item == nil || item.Len() > 0 {
			return false
		}
		width += len(item.text) + len(`"", `)
	}
	return width <= maxWidth
}

func appendBreak(dst []byte, comma bool, depth int) []byte {
	if comma {
		dst = append(dst, ',')
	}
	if depth >= 0 {
		dst = append(dst, '\n')
	}
	for range depth {
		dst = append(dst, "  "...)
	}
	return dst
}

func appendString(dst []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			buf := bytes.NewBuffer(dst)
			enc := json.NewEncoder(buf)
			enc.SetEscapeHTML(false)
			_ = enc.Encode(s) // a string into a buffer cannot fail
			return buf.Bytes()[:buf.Len()-1]
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}
