// Package member appends members to a JSON object that already has one. Each
// function leaves out a zero value, and takes a name that needs no escaping.
package member

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// Name starts a member whose value the caller appends.
func Name(dst []byte, name string) []byte {
	return append(append(append(dst, ',', '"'), name...), '"', ':')
}

// Quote appends s as a JSON string, with invalid UTF-8 replaced.
func Quote(dst []byte, s string) []byte {
	for i := range len(s) {
		if !plain[s[i]] {
			return quoteEscaped(dst, s)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

// plain holds the bytes that stand for themselves in a JSON string.
var plain = func() (set [256]bool) {
	for c := ' '; c < utf8.RuneSelf; c++ {
		set[c] = c != '"' && c != '\\'
	}
	return set
}()

func quoteEscaped(dst []byte, s string) []byte {
	w := jx.GetWriter()
	defer jx.PutWriter(w)
	w.Str(strings.ToValidUTF8(s, "\uFFFD"))
	return append(dst, w.Buf...)
}

// String appends a string.
func String(dst []byte, name, value string) []byte {
	if value == "" {
		return dst
	}
	return Quote(Name(dst, name), value)
}

// Int appends an integer.
func Int[T ~int | ~int64](dst []byte, name string, value T) []byte {
	if value == 0 {
		return dst
	}
	return strconv.AppendInt(Name(dst, name), int64(value), 10)
}

// Flag appends a boolean.
func Flag(dst []byte, name string, value bool) []byte {
	if !value {
		return dst
	}
	return append(Name(dst, name), "true"...)
}

// Raw appends valid JSON as it is.
func Raw(dst []byte, name string, value []byte) []byte {
	if len(value) == 0 {
		return dst
	}
	return append(Name(dst, name), value...)
}

// List appends an array, with item appending each of items.
func List[T any](dst []byte, name string, items []T, item func([]byte, T) []byte) []byte {
	if len(items) == 0 {
		return dst
	}
	dst = append(Name(dst, name), '[')
	for _, v := range items {
		dst = append(item(dst, v), ',')
	}
	dst[len(dst)-1] = ']'
	return dst
}
