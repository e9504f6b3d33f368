package diff

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// constants returns all of a's values, where it has few enough to try each.
func constants(a, b *model.Type) []model.Value {
	switch {
	case len(a.Enum) > 0:
		return a.Enum
	case a.Kind == model.Null:
		return []model.Value{"null"}
	case a.Kind == model.Bool:
		return lists.Without([]model.Value{"true", "false"}, a.Excluded)
	case a.Kind != model.Int || b == nil || len(b.Enum) == 0:
		return nil
	}
	low, high := model.Ends(a)
	if new(big.Rat).Sub(high, low).Cmp(big.NewRat(int64(len(b.Enum)), 1)) > 0 {
		return nil
	}
	var values []model.Value
	for ; low.Cmp(high) <= 0; low.Add(low, big.NewRat(1, 1)) {
		values = append(values, model.Value(low.RatString()))
	}
	return lists.Without(values, refusedBy(a, values))
}

func (r *answer) scalars() {
	a, b := r.a, r.b
	if values := constants(a, b); len(values) > 0 {
		r.lose(texts(refusedBy(b, values))...)
		return
	}
	if len(b.Enum) > 0 {
		r.gapf("is now limited to %s", "is no longer limited to %s", wording.Or(texts(b.Enum)))
		return
	}
	if len(b.Excluded) > 0 {
		r.lose(texts(lists.Without(b.Excluded, refusedBy(a, b.Excluded)))...)
	}
	if a.Kind == model.Number && b.Kind == model.Int {
		r.changed("type", nouns[a.Kind], nouns[b.Kind])
		r.about(spelling)
		return
	}
	if b.Format != "" && a.Format != b.Format {
		r.changed("format", a.Format, b.Format)
		r.about(spelling)
	}
	r.limits()
}

// lose is the gap of the values that only a admits, if there are any.
func (r *answer) lose(values ...string) {
	if len(values) > 0 {
		r.gapf("can no longer be %s", "can now be %s", wording.Or(values))
	}
}

// limits finds b's bounds, counts and patterns that a value of a might break.
func (r *answer) limits() {
	for _, limit := range model.Unmet(r.a, r.b) {
		if limit.Operand == model.NoOperand {
			r.gapf("can no longer have %s", "can now have %s", limit.Name)
			r.about(spelling) // only a list of unique items is the same in any order
			continue
		}
		inA := operands(r.a, limit.Name)
		r.changed(limit.Name, inA, cmp.Or(operands(r.b, limit.Name), limit.Value))
		if limit.Operand == model.PatternOperand && inA != "" {
			r.undecided()
		}
	}
}

// operands lists what t has for the constraints of one name.
func operands(t *model.Type, name string) string {
	counted := *t
	counted.Size = model.Count(t)
	var all []string
	for _, limit := range model.Limits(&counted) {
		switch {
		case limit.Name != name:
		case limit.Operand == model.TextOperand || limit.Operand == model.PatternOperand:
			all = append(all, `"`+limit.Value+`"`)
		case limit.CUE == ">" || limit.CUE == "<":
			all = append(all, limit.Value+" (exclusive)")
		default:
			all = append(all, limit.Value)
		}
	}
	return strings.Join(all, " and ")
}
