package draw

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

const maxDigits = 15 // of a number: a float64 holds so many

var formatSamples = map[string]string{
	"date": "2030-01-31", "date-time": "2030-01-31T10:00:00Z", "duration": "P1D", "email": "jo@example.com", "hostname": "example.com",
	"ipv4": "10.0.0.1", "ipv6": "2001:db8::1", "time": "10:00:00Z", "uri": "https://example.com/a", "uuid": "123e4567-e89b-12d3-a456-426614174000",
}

func scalars(t *model.Type) (c samples) {
	near := []string{"true", "false"}
	if t.Kind == model.String {
		near = texts(t)
	} else if t.Kind != model.Bool {
		near = numbers(t)
	}
	checker := check.New(t.Unnamed())
	for _, text := range lists.Distinct(near) {
		if len(checker.Check(model.Value(text))) == 0 {
			c.right = append(c.right, text)
		} else if t.Format == "" { // CUE knows no @format
			c.wrong = append(c.wrong, text)
		}
	}
	// CUE tells 1 from 1.0, and the model does not say which one an enum has.
	if t.Kind == model.Number && t.Enum != nil {
		c.right = slices.DeleteFunc(c.right, func(text string) bool { return strings.HasSuffix(text, ".0") })
	}
	return c
}

func numbers(t *model.Type) (texts []string) {
	anchors := slices.Concat(t.Enum, t.Excluded, t.MultipleOf)
	for _, bound := range []*model.Bound{t.Min, t.Max} {
		if bound != nil {
			anchors = append(anchors, bound.Value)
		}
	}
	if anchors == nil {
		anchors = []model.Value{"0"}
	}
	for _, anchor := range anchors[:min(len(anchors), maxValues)] {
		for _, step := range []int64{0, -1, 1} {
			n := new(big.Rat).Add(anchor.Rat(), big.NewRat(step, 1))
			decimals, _ := n.FloatPrec()
			if t.Kind == model.Number {
				decimals = max(decimals, 1) // which number and float both admit
			}
			if text := n.FloatString(decimals); len(text) <= maxDigits {
				texts = append(texts, text)
			}
		}
	}
	return append(texts, "0.5")
}

func texts(t *model.Type) []string {
	middle := formatSamples[t.Format]
	if len(t.Patterns) > 0 && t.Format == "" {
		if pattern, err := syntax.Parse(t.Patterns[0], syntax.Perl); err == nil {
			middle = matching(pattern)
		}
	}
	core := strings.Join(slices.Concat(t.Prefixes, []string{middle}, t.Contains, t.Suffixes), "")
	near := []string{cmp.Or(core, "zz")}
	if t.Format == "" {
		near = append(near, "zz", core+strings.Repeat("a", min(max(t.Size.Min-len(core), 1), maxText)))
	}
	if most := t.Size.Max; most != nil && *most < maxText && t.Format == "" {
		near = append(near, strings.Repeat("a", *most), strings.Repeat("a", *most+1))
	}
	return lists.Map(slices.Concat(first(maxValues, model.Texts(t.Enum)), near, model.Texts(t.Excluded)), quote)
}

// matching returns a text that the pattern is likely to match.
func matching(pattern *syntax.Regexp) string {
	switch pattern.Op {
	case syntax.OpLiteral:
		return string(pattern.Rune)
	case syntax.OpCharClass:
		return string(pattern.Rune[max(0, min(1, len(pattern.Rune)-1)):min(2, len(pattern.Rune))])
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpRepeat:
		return strings.Repeat(matching(pattern.Sub[0]), pattern.Min)
	case syntax.OpPlus, syntax.OpCapture, syntax.OpAlternate:
		return matching(pattern.Sub[0])
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range pattern.Sub {
			text.WriteString(matching(part))
		}
		return text.String()
	}
	return ""
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
