package importer

import (
	"math"
	"math/big"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

func (r *reading) number(at *place) *big.Rat {
	n := unquoted(at.Node)
	if !r.is(at.with(n), jsontree.Number) {
		return nil
	}
	value := exactNumber(n.String())
	if value == nil {
		r.skip(at, "the number is out of range")
	}
	return value
}

// inclusive reads a bound that, in OpenAPI 3.0, a flag can make exclusive.
func (r *reading) inclusive(at *place, bounds *[]bound, flag string) {
	if value := r.number(at); value != nil {
		*bounds = append(*bounds, bound{value, r.s.at.Get(flag).IsTrue()})
	}
}

func (r *reading) exclusive(at *place, bounds *[]bound) {
	if at.Kind() == jsontree.Bool {
		return
	}
	if value := r.number(at); value != nil {
		*bounds = append(*bounds, bound{value, true})
	}
}

func (r *reading) multipleOf(at *place) {
	switch value := r.number(at); {
	case value == nil:
	case value.Sign() <= 0:
		r.skip(at, "it must be above zero")
	default:
		r.own.multipleOf = append(r.own.multipleOf, numberValue(value))
	}
}

func atLeast(k kinds) keyword {
	return counting(k, func(size *model.Size, n int) { size.Min = n })
}

func atMost(k kinds) keyword {
	return counting(k, func(size *model.Size, n int) {
		if n < math.MaxInt32 { // converters write the largest integer for "no limit"
			size.Max = &n
		}
	})
}

func counting(k kinds, set func(*model.Size, int)) keyword {
	return keyword{k, func(r *reading, at *place) {
		value := r.number(at)
		if value == nil {
			return
		}
		if !value.IsInt() || value.Sign() < 0 {
			r.skip(at, "it must be a whole number, zero or more")
			return
		}
		count, _ := value.Float64()
		if r.own.sizes == nil {
			r.own.sizes = map[kinds]model.Size{}
		}
		size := r.own.sizes[k]
		set(&size, int(min(count, math.MaxInt32)))
		r.own.sizes[k] = size
	}}
}
