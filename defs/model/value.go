package model

import (
	"encoding/json"
	"math/big"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A Value is a constant, as compact JSON. Equal scalars have equal text: whole
// numbers have no fraction or exponent, and <, > and & are not escaped.
type Value string

// MarshalJSON writes the constant itself, not a string that holds it.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return []byte(v), nil
}

// Text returns the content of a string constant, and the JSON of any other.
func (v Value) Text() string {
	var s string
	if v == "null" || json.Unmarshal([]byte(v), &s) != nil {
		return string(v)
	}
	return s
}

// Texts returns the Text of each value.
func Texts(values []Value) []string { return lists.Map(values, Value.Text) }

// Rat returns the exact value of a number constant, and nil for any other.
func (v Value) Rat() *big.Rat {
	r, _ := new(big.Rat).SetString(string(v))
	return r
}
