package importer

import (
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (l *lowerer) array(def *model.Definition, clauses []*clause) *model.Type {
	t, leading := limited(model.Lists, clauses), 0
	for _, c := range clauses {
		leading = max(leading, len(c.prefix))
	}
	var elems []*model.Type
	for i := 0; i <= leading && (t.Size.Max == nil || i < *t.Size.Max); i++ {
		switch item := l.inner(itemSchemas(clauses, i)); {
		case item == nil:
			t.Size = model.AtMost(t.Size, i)
		case i < leading:
			elems = append(elems, item)
		default:
			t.Items = item
		}
	}
	if model.IsEmpty(t) {
		return nil
	}
	if t.Size.Min >= len(elems) {
		return withLeading(t, elems)
	}

	// JSON Schema lets a list stop before its prefixItems do, and a tuple does
	// not, so each shorter length is a tuple of its own.
	union := &model.Type{Kind: model.Union, Branches: []*model.Type{ref(l.add(withLeading(t, elems)))}}
	for n := len(elems) - 1; n >= t.Size.Min; n-- {
		l.steps -= n
		if l.steps < 0 {
			return l.overflow(def, placeOf(clauses))
		}
		union.Branches = append(union.Branches, ref(l.add(withLeading(&model.Type{Unique: t.Unique}, elems[:n]))))
	}
	return union
}

// itemSchemas returns the schemas that the clauses hold the i'th item to.
func itemSchemas(clauses []*clause, i int) []*schema {
	var schemas []*schema
	for _, c := range clauses {
		if i < len(c.prefix) {
			schemas = append(schemas, c.prefix[i])
		} else if c.items != nil {
			schemas = append(schemas, c.items)
		}
	}
	return schemas
}

// withLeading returns a list that starts with the given items.
func withLeading(list *model.Type, elems []*model.Type) *model.Type {
	t := &model.Type{Kind: model.Tuple, Unique: list.Unique && len(elems) > 1}
	t.Elems = lists.Map(elems, func(elem *model.Type) *model.Type { return new(*elem) })
	if list.Items == nil {
		return t
	}
	t.Items, t.Size, t.Unique = list.Items, list.Size, list.Unique
	if t.Size.Min <= len(elems) {
		t.Size.Min = 0
	}
	if len(elems) == 0 {
		t.Kind = model.List
	}
	return t
}
