package importer

import (
	"math"
	"math/big"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
)

func (l *lowerer) scalar(def *model.Definition, k kinds, clauses []*clause) *model.Type {
	// In the order of writing, so that a round trip keeps the order of patterns.
	clauses = slices.SortedFunc(slices.Values(clauses), func(a, b *clause) int { return a.id - b.id })
	var enum, excluded []model.Value
	for _, c := range clauses {
		l.steps -= len(c.enum) + len(c.excluded)
		if enum == nil {
			enum = c.enum
		} else if c.enum != nil {
			enum = intersect(enum, c.enum)
		}
		excluded = append(excluded, c.excluded...)
	}
	otherKind := func(v model.Value) bool { return kindOf(v)&k == 0 }
	excluded = slices.DeleteFunc(distinct(excluded), otherKind)

	var t *model.Type
	switch k {
	case nullKind:
		if len(excluded) > 0 || enum != nil && !slices.Contains(enum, "null") {
			return nil
		}
		return &model.Type{Kind: model.Null}
	case boolKind:
		t = &model.Type{Kind: model.Bool}
		if enum == nil {
			enum = []model.Value{"true", "false"}
		}
	case stringKind:
		t = l.text(def, clauses)
	default:
		t = l.number(def, k, clauses)
	}
	if t == nil {
		return nil
	}
	if enum == nil {
		t.Excluded = excluded
		return t
	}

	checker, refused := check.New(t), setOf(excluded)
	enum = slices.DeleteFunc(slices.Clone(enum), func(v model.Value) bool {
		return otherKind(v) || refused[v] || checker.Check(v) != nil
	})
	if len(enum) == 0 {
		return nil
	}
	return enumOf(enum)
}

// enumOf returns the type of some constants that are all of one JSON kind.
func enumOf(values []model.Value) *model.Type {
	var k kinds
	for _, v := range values {
		k |= kindOf(v)
	}
	if k == boolKind && len(values) == 2 {
		values = nil
	}
	return &model.Type{Kind: model.Kind(k.String()), Enum: values}
}

func (l *lowerer) text(def *model.Definition, clauses []*clause) *model.Type {
	t := &model.Type{Kind: model.String, Size: sizeOf(stringKind, clauses)}
	for _, c := range clauses {
		t.Patterns = append(t.Patterns, c.patterns...)
		t.NotPatterns = append(t.NotPatterns, c.notPatterns...)
		if t.Format == "" {
			t.Format = c.format
		} else if c.format != "" && c.format != t.Format {
			l.remark(def, l.lose(c.at, "not enforced: the format %s (the string already has the format %s)", c.format, t.Format))
		}
	}
	t.Patterns, t.NotPatterns = distinct(t.Patterns), distinct(t.NotPatterns)
	if isEmpty(t.Size) {
		return nil
	}
	return t
}

var (
	minInt64  = new(big.Rat).SetInt64(math.MinInt64)
	maxInt64  = new(big.Rat).SetInt64(math.MaxInt64)
	maxUint64 = new(big.Rat).SetUint64(math.MaxUint64)
)

func (l *lowerer) number(def *model.Definition, k kinds, clauses []*clause) *model.Type {
	t := &model.Type{Kind: model.Number}
	var low, high *bound
	for _, c := range clauses {
		low, high = tightest(low, c.min, 1), tightest(high, c.max, -1)
		t.MultipleOf = append(t.MultipleOf, c.multipleOf...)
	}
	t.MultipleOf = distinct(t.MultipleOf)

	if k == wholeKind {
		t.Kind = model.Int
		low, high = whole(low, 1), whole(high, -1)
	}
	if low != nil && high != nil {
		first, last := inside(low, k, 1), inside(high, k, -1)
		if order := first.value.Cmp(last.value); order > 0 || order == 0 && (first.exclusive || last.exclusive) {
			return nil
		}
	}
	if k == wholeKind {
		// Go's integer already keeps within bounds that lie beyond its range.
		floor, ceiling := minInt64, maxInt64
		if low != nil && low.value.Sign() >= 0 && high != nil && high.value.Cmp(maxUint64) == 0 && !high.exclusive {
			t.Sized, ceiling = "uint64", maxUint64
		}
		if low != nil && low.value.Cmp(ceiling) >= 0 || high != nil && high.value.Cmp(floor) <= 0 {
			l.remark(def, l.lose(placeOf(clauses), "not enforced: bounds beyond the range of a 64-bit integer"))
			low, high = nil, nil
		}
		if low != nil && low.value.Cmp(floor) < 0 {
			low = nil
		}
		if high != nil && high.value.Cmp(ceiling) > 0 {
			high = nil
		}
	}
	t.Min, t.Max = low.model(), high.model()
	return t
}

// tightest picks among lower bounds if inward is 1, and upper ones if it is -1.
func tightest(best *bound, others []bound, inward int) *bound {
	for _, b := range others {
		if best == nil || b.value.Cmp(best.value) == inward || b.value.Cmp(best.value) == 0 && b.exclusive {
			best = &b
		}
	}
	return best
}

// whole moves a bound with a fraction inward to the next integer.
func whole(b *bound, inward int) *bound {
	if b == nil || b.value.IsInt() {
		return b
	}
	n := new(big.Int).Div(b.value.Num(), b.value.Denom()) // rounds down
	if inward > 0 {
		n.Add(n, big.NewInt(1))
	}
	return &bound{value: new(big.Rat).SetInt(n)}
}

// inside makes an integer's exclusive bound inclusive.
func inside(b *bound, k kinds, inward int) bound {
	if k != wholeKind || !b.exclusive {
		return *b
	}
	return bound{value: new(big.Rat).Add(b.value, big.NewRat(int64(inward), 1))}
}

func (b *bound) model() *model.Bound {
	if b == nil {
		return nil
	}
	return &model.Bound{Value: numberValue(b.value), Exclusive: b.exclusive}
}
