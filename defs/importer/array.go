package importer

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

func (l *lowerer) array(def *model.Definition, clauses []*clause) *model.Type {
	size, unique, leading := sizeOf(arrayKind, clauses), false, 0
	for _, c := range clauses {
		unique = unique || c.unique
		leading = max(leading, len(c.prefix))
	}
	item := func(i int) *model.Type {
		var schemas []*schema
		for _, c := range clauses {
			if i < len(c.prefix) {
				schemas = append(schemas, c.prefix[i])
			} else if c.items != nil {
				schemas = append(schemas, c.items)
			}
		}
		return l.inner(schemas)
	}

	var elems []*model.Type
	var rest *model.Type
	for i := 0; i <= leading && (size.Max == nil || i < *size.Max); i++ {
		switch t := item(i); {
		case t == nil:
			size = capped(size, i)
		case i < leading:
			elems = append(elems, t)
		default:
			rest = t
		}
	}
	if isEmpty(size) {
		return nil
	}

	// JSON Schema lets a list stop before its prefixItems do, and a tuple does
	// not, so each shorter length is a tuple of its own.
	union := &model.Type{Kind: model.Union}
	for n := min(size.Min, len(elems)); n <= len(elems); n++ {
		t := &model.Type{Kind: model.Tuple, Unique: unique && n > 1}
		for _, elem := range elems[:n] {
			t.Elems = append(t.Elems, new(*elem))
		}
		if n == len(elems) && rest != nil {
			t.Items, t.Size, t.Unique = rest, size, unique
			if size.Min <= n {
				t.Size.Min = 0
			}
			if n == 0 {
				t.Kind = model.List
			}
		}
		if size.Min >= len(elems) {
			return t
		}
		if l.steps -= n; l.steps < 0 {
			return l.overflow(def, placeOf(clauses))
		}
		union.Branches = append(union.Branches, ref(l.add(t)))
	}
	slices.Reverse(union.Branches)
	return union
}
