package defs

import (
	"cmp"
	"maps"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// mergeConstants joins the constants of each kind into one enum.
func mergeConstants(branches []*model.Type) (merged []*model.Type) {
	enums := map[model.Kind]*model.Type{}
	seen := map[model.Value]bool{}
	for _, b := range branches {
		kind := b.Kind
		if kind == model.Int {
			kind = model.Number
		}
		enum := enums[kind]
		if b.Enum == nil || enum == nil {
			merged = append(merged, b)
			for _, v := range b.Enum {
				enums[kind], seen[v] = b, true
			}
			continue
		}
		for _, v := range b.Enum {
			if !seen[v] {
				enum.Enum, seen[v] = append(enum.Enum, v), true
			}
			describeConstant(enum, v, b.EnumDocs[v])
		}
		if enum.Kind != b.Kind || enum.Sized != b.Sized || enum.Format != b.Format || enum.Def != b.Def {
			enum.Format, enum.Def = "", nil
			if enum.Sized != b.Sized {
				enum.Sized = ""
			}
		}
		if enum.Kind != b.Kind {
			enum.Kind, enum.Sized = model.Number, ""
		}
		enum.PII = enum.PII || b.PII
	}
	if both := enums[model.Bool]; both != nil && len(both.Enum) == 2 {
		both.Enum = nil
	}
	return merged
}

// describeConstant gives one of an enum's constants a comment, unless it has one.
func describeConstant(enum *model.Type, v model.Value, doc string) {
	if doc == "" || enum.EnumDocs[v] != "" {
		return
	}
	if enum.EnumDocs == nil {
		enum.EnumDocs = map[model.Value]string{}
	}
	enum.EnumDocs[v] = doc
}

// joinEnums makes one enum of a union whose branches are all constants of one
// kind, as in `#Status | "all"`. It reports whether a definition admitted null.
func (l *loader) joinEnums(t *model.Type) (nullable bool) {
	if len(t.Branches) < 2 || slices.ContainsFunc(t.Branches, func(b *model.Type) bool {
		r, first := b.Resolve(), t.Branches[0].Resolve()
		return r.Enum == nil || r.Kind != first.Kind && (!isNumeric(r) || !isNumeric(first))
	}) {
		return false
	}
	for i, b := range t.Branches {
		if b.Kind != model.Ref {
			continue
		}
		r := b.Resolve()
		enum := &model.Type{
			Pos: b.Pos, Kind: r.Kind, Sized: r.Sized, Format: r.Format, PII: b.PII,
			Enum: slices.Clone(r.Enum), EnumDocs: maps.Clone(r.EnumDocs),
		}
		if len(enum.Enum) == 1 {
			describeConstant(enum, enum.Enum[0], cmp.Or(b.Doc, b.Def.Doc))
		}
		l.steps -= len(enum.Enum) / 10
		t.Branches[i], nullable = enum, nullable || hasNull(b)
	}
	t.Branches = mergeConstants(t.Branches)
	return nullable
}
