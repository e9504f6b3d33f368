package importer

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (l *lowerer) scalar(def *model.Definition, k model.Kinds, clauses []*clause) *model.Type {
	// In the order of writing, so that a round trip keeps the order of patterns.
	clauses = slices.SortedFunc(slices.Values(clauses), func(a, b *clause) int { return a.id - b.id })
	t := limited(k, clauses)
	enum, excluded := l.constants(k, clauses)
	switch k {
	case model.Strings:
		t.Format = l.format(def, clauses)
	case model.Integers:
		l.fitInteger(def, t, clauses)
	}
	if model.IsEmpty(t) {
		return nil
	}
	if enum == nil {
		t.Excluded = excluded
		return t
	}

	enum = admitted(t, lists.Without(enum, excluded))
	switch {
	case len(enum) == 0:
		return nil
	case k == model.Nulls:
		return t
	}
	return enumOf(enum)
}

// admitted returns those of the values that t admits.
func admitted(t *model.Type, values []model.Value) []model.Value {
	checker := check.New(t)
	return lists.Keep(values, func(v model.Value) bool { return checker.Check(v) == nil })
}

// allValues lists them for the kinds that have few.
var allValues = map[model.Kinds][]model.Value{model.Bools: {"true", "false"}, model.Nulls: {"null"}}

// constants returns the values that all clauses list, which is nil if none lists
// any, and the values of kind k that some clause refuses.
func (l *lowerer) constants(k model.Kinds, clauses []*clause) (enum, excluded []model.Value) {
	for _, c := range clauses {
		l.steps -= len(c.enum) + len(c.excluded)
		if enum == nil {
			enum = c.enum
		} else if c.enum != nil {
			enum = intersect(enum, c.enum)
		}
		excluded = append(excluded, c.excluded...)
	}
	if enum == nil {
		enum = allValues[k]
	}
	return enum, slices.DeleteFunc(lists.Distinct(excluded), func(v model.Value) bool { return model.KindOf(v)&k == 0 })
}

// enumOf returns the type of some constants that are all of one JSON kind.
func enumOf(values []model.Value) *model.Type {
	var k model.Kinds
	for _, v := range values {
		k |= model.KindOf(v)
	}
	if k == model.Bools && len(values) == 2 {
		values = nil
	}
	return &model.Type{Kind: k.Kind(), Enum: values}
}

func (l *lowerer) format(def *model.Definition, clauses []*clause) (format string) {
	for _, c := range clauses {
		if format == "" {
			format = c.format
		} else if c.format != "" && c.format != format {
			l.remark(def, l.lose(c.at, "not enforced: the format %s (the string already has the format %s)", c.format, format))
		}
	}
	return format
}

// fitInteger gives t bounds that Go's integers can hold.
func (l *lowerer) fitInteger(def *model.Definition, t *model.Type, clauses []*clause) {
	for _, c := range clauses {
		t.Sized = cmp.Or(t.Sized, c.sized)
	}
	_, most := model.IntRange("int64")
	if t.Min != nil && t.Min.Value.Rat().Sign() >= 0 && t.Max != nil && t.Max.Value.Rat().Cmp(most.Rat()) > 0 {
		t.Sized = "uint64"
	}
	if asNumber := (model.Type{Min: t.Min, Max: t.Max}); !model.IsEmpty(&asNumber) && !fitsGo(t) {
		l.remark(def, l.lose(placeOf(clauses), "not enforced: bounds beyond the range of a 64-bit integer"))
		t.Min, t.Max = nil, nil
	}
	model.RoundBounds(t)
}

// fitsGo reports whether each of an integer's bounds leaves some of its Go type's values.
func fitsGo(t *model.Type) bool {
	return !model.IsEmpty(&model.Type{Kind: t.Kind, Sized: t.Sized, Min: t.Min}) && !model.IsEmpty(&model.Type{Kind: t.Kind, Sized: t.Sized, Max: t.Max})
}
