package defs

import (
	"cmp"
	"math/big"

	"github.com/toolgen-dev/toolgen/defs/model"
)

func (b *builder) checkSatisfiable() {
	v, c := b.v, b.v.constraints
	if v.conflict != nil || c == nil {
		return
	}
	at := v.pos()
	least, most := max(c.Size.Min, len(v.elements)), c.Size.Max
	if n := len(v.elements); len(v.lists) > 0 && v.items == nil && (most == nil || n < *most) {
		most = &n
	}
	switch {
	case most != nil && least > *most:
		b.fail(at, "make the least no more than the most", "no value has a length of at least %d and at most %d", least, *most)
	case v.kinds&numberKind != 0 && emptyRange(c, v.kinds == intKind):
		b.fail(at, "widen the range", "no value meets these bounds")
	case v.constant != "":
		if broken := violations(c, v.kinds, v.constant); len(broken) > 0 {
			b.fail(v.literal.Pos(), "change the value or the constraint", "%s breaks its own constraints: %s", shorten(string(v.constant)), broken[0])
		}
	}
}

func emptyRange(c *model.Type, integer bool) bool {
	low, high := c.Min, c.Max
	var step *big.Rat
	if integer {
		step = big.NewRat(1, 1)
		if c.Sized == "" {
			tighten(&low, model.Bound{Value: predeclared["int64"].min}, +1)
			tighten(&high, model.Bound{Value: predeclared["int64"].max}, -1)
		}
	}
	if low == nil || high == nil {
		return false
	}
	for _, multiple := range c.MultipleOf {
		step = commonMultiple(step, multiple.Rat())
	}
	least, exclusive := low.Value.Rat(), low.Exclusive
	if step != nil {
		least, exclusive = nextMultiple(least, step, exclusive), false
	}
	order := least.Cmp(high.Value.Rat())
	return order > 0 || order == 0 && (exclusive || high.Exclusive)
}

// commonMultiple returns the least common multiple of b and a, which may be nil.
func commonMultiple(a, b *big.Rat) *big.Rat {
	if a == nil {
		return b
	}
	ratio := new(big.Rat).Quo(a, b)
	return new(big.Rat).Mul(a, new(big.Rat).SetInt(ratio.Denom()))
}

// nextMultiple returns the least multiple of step that is at, or else above, from.
func nextMultiple(from, step *big.Rat, above bool) *big.Rat {
	ratio := new(big.Rat).Quo(from, step)
	times := new(big.Int).Div(ratio.Num(), ratio.Denom())
	if above || !ratio.IsInt() {
		times.Add(times, big.NewInt(1))
	}
	return ratio.Mul(ratio.SetInt(times), step)
}

// normalizeRange makes an integer's bounds whole numbers that its Go type holds.
func normalizeRange(t *model.Type) {
	if t.Kind != model.Int {
		return
	}
	widest := predeclared[cmp.Or(t.Sized, "int64")]
	t.Min, t.Max = wholeBound(t.Min, widest.min, +1), wholeBound(t.Max, widest.max, -1)
}

func wholeBound(bound *model.Bound, widest model.Value, inwards int) *model.Bound {
	if bound == nil || bound.Value.Rat().Cmp(widest.Rat()) == -inwards {
		return nil
	}
	r := bound.Value.Rat()
	if r.IsInt() {
		return bound
	}
	whole := new(big.Int).Div(r.Num(), r.Denom())
	return &model.Bound{Value: model.Value(whole.Add(whole, big.NewInt(int64(max(inwards, 0)))).String())}
}
