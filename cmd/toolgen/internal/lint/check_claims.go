package lint

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/prose"
)

// checkContradictions holds the figures in a description against the field's.
// Prose that gives several is right if one of them is.
func checkContradictions(p *pass) {
	const hint = "correct one of them, or leave the figure out: toolgen states it for you"
	for _, s := range p.fields(everything) {
		f, t := s.field, s.typ.Resolve()
		if claimed, ok := wrongDefault(f); ok {
			p.report(s.place, hint, "the description of %s gives the default as %s, and it is %s", s.path, claimed, f.Default)
		}
		lows, highs := figures(f, prose.Minimums(f.Doc)), figures(f, prose.Maximums(f.Doc))
		low, high := limits(t)
		if len(lows) > 0 && len(low) > 0 && !agrees(lows, low) {
			p.report(s.place, hint, "the description of %s gives the minimum as %s, and it is %s", s.path, lows[0], low[0])
		}
		if len(highs) > 0 && len(high) > 0 && !agrees(highs, high) {
			p.report(s.place, hint, "the description of %s gives the maximum as %s, and it is %s", s.path, highs[0], high[0])
		}
	}
}

// figures returns the claims that measure what the field's bounds do.
func figures(f *model.Field, claims []prose.Claim) []model.Value {
	var found []model.Value
	for _, c := range claims {
		if inFieldUnits(f, c) {
			found = append(found, model.Value(c.Text))
		}
	}
	return found
}

func inFieldUnits(f *model.Field, c prose.Claim) bool {
	switch t := f.Type.Resolve(); {
	case c.Suffix != "":
		return false
	case t.Kind == model.String:
		return c.InCharacters()
	case t.Kind == model.List:
		item := t.Items.Resolve().Kind
		return c.CountsItems(item == model.Int || item == model.Number)
	default:
		return !c.HasMeasure() || slices.Contains(gist(f.Name), stem(strings.ToLower(c.Next)))
	}
}

// limits returns the figures that would rightly state each end of t's range.
func limits(t *model.Type) (low, high []model.Value) {
	ends := func(b *model.Bound, inward int64) []model.Value {
		switch {
		case b == nil:
			return nil
		case b.Exclusive && t.Kind == model.Int:
			return []model.Value{model.Value(new(big.Rat).Add(b.Value.Rat(), big.NewRat(inward, 1)).RatString()), b.Value}
		}
		return []model.Value{b.Value}
	}
	low, high = ends(t.Min, 1), ends(t.Max, -1)
	if t.Size.Min > 0 {
		low = append(low, model.Value(strconv.Itoa(t.Size.Min)))
	}
	if t.Size.Max != nil {
		high = append(high, model.Value(strconv.Itoa(*t.Size.Max)))
	}
	return low, high
}

func agrees(claimed, actual []model.Value) bool {
	return slices.ContainsFunc(claimed, func(c model.Value) bool {
		return slices.ContainsFunc(actual, func(a model.Value) bool { return c.Rat() == nil || c.Rat().Cmp(a.Rat()) == 0 })
	})
}

// wrongDefault finds a stated default that is a value of the field, but not its
// default. Words such as "defaults to the newest" are no such claim.
func wrongDefault(f *model.Field) (claimed string, wrong bool) {
	if f.Default == "" || f.Default == "null" {
		return "", false
	}
	for _, c := range prose.Defaults(f.Doc) {
		switch {
		case c.Gives(jsontree.MustParse(string(f.Default))):
			return "", false
		case isValueOf(f, c):
			claimed = c.Text
		}
	}
	return claimed, claimed != ""
}

func isValueOf(f *model.Field, c prose.Claim) bool {
	switch t := f.Type.Resolve(); {
	case c.Number:
		return f.Default.Rat() != nil && inFieldUnits(f, c)
	case strings.EqualFold(c.Text, f.Default.Text()): // it differs in case alone
		return false
	case t.Kind == model.Bool:
		return strings.EqualFold(c.Text, "true") || strings.EqualFold(c.Text, "false")
	default:
		return t.Kind == model.String && c.Quoted || slices.Contains(model.Texts(t.Enum), c.Text)
	}
}
