package importer

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// constant returns a JSON value in the model's spelling. It fails on a number
// that float64 cannot approach, whose digits could fill the memory.
func constant(n *jsontree.Node) (model.Value, bool) {
	n = respell(n)
	return model.Value(n.String()), n != nil
}

func respell(n *jsontree.Node) *jsontree.Node {
	switch n.Kind() {
	case jsontree.Number:
		if r := exactNumber(n.String()); r != nil {
			return jsontree.NewNumber(string(numberValue(r)))
		}
		return nil
	case jsontree.Array:
		items := lists.Map(n.Items(), respell)
		if slices.Contains(items, nil) {
			return nil
		}
		return jsontree.NewArray(items...)
	case jsontree.Object:
		out := jsontree.NewObject()
		for key, member := range n.Members() {
			out.Set(key, respell(member))
		}
		if out.Len() < n.Len() {
			return nil
		}
		return out
	}
	return n
}

func exactNumber(text string) *big.Rat {
	const maxDigits = 400
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > maxDigits {
		return nil
	}
	if f == 0 {
		if digits, _, _ := strings.Cut(strings.ToLower(text), "e"); strings.ContainsAny(digits, "123456789") {
			return nil
		}
		return new(big.Rat)
	}
	r, _ := new(big.Rat).SetString(text)
	return r
}

func numberValue(r *big.Rat) model.Value {
	decimals, _ := r.FloatPrec()
	return model.Value(r.FloatString(decimals))
}

func stringValue(s string) model.Value { return model.Value(jsontree.NewString(s).String()) }

var leadingZeros = regexp.MustCompile(`^(-?)0+(\d)`)

// unquoted returns the number or boolean whose JSON a string holds, as Gemini
// writes counts and numeric enums. Any other value is returned as it is.
func unquoted(n *jsontree.Node) *jsontree.Node {
	inner, _ := jsontree.Parse([]byte(leadingZeros.ReplaceAllString(n.Str(), "$1$2")))
	if inner.Kind() == jsontree.Number || inner.Kind() == jsontree.Bool {
		return inner
	}
	return n
}
