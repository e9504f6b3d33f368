package importer

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (r *reading) constant(at *place) { r.oneOfValues(at, []*jsontree.Node{at.Node}) }

func (r *reading) enum(at *place) {
	if !r.is(at, jsontree.Array) {
		return
	}
	values, declared := at.Items(), declaredIn(r.s.at)
	if len(values) == 0 && r.document != nil {
		r.warn(at, "ignored: it lists no value")
		return
	}
	// YAML makes numbers and booleans of some of the texts in [1.10, 2, latest].
	isMisread := r.document != nil && declared&^model.Nulls == model.Strings && kindsOf(values)&(model.Numbers|model.Bools) != 0
	if !isMisread && (len(values) == 0 || declared == 0 || kindsOf(values)&declared&^model.Nulls != 0) {
		if declared&model.Nulls != 0 && kindsOf(values)&model.Nulls == 0 {
			r.warn(at, "null stays refused: type allows it, but enum does not list it")
		}
		r.oneOfValues(at, values)
		return
	}
	r.mistypedEnum(at, declared)
}

// mistypedEnum reads values that are not of the declared kinds.
func (r *reading) mistypedEnum(at *place, declared model.Kinds) {
	values := at.Items()
	retyped := lists.Map(values, func(v *jsontree.Node) *jsontree.Node {
		if declared&model.Strings == 0 || v.Kind() == jsontree.Null {
			return unquoted(v)
		}
		if v.Kind() == jsontree.String {
			return v
		}
		return jsontree.NewString(v.String())
	})
	switch {
	case declared&model.Lists != 0 && kindsOf(values) != model.Nulls:
		r.warn(at, "no array is among the values; read as the values of its items")
		r.also(at, jsontree.NewObject().Set("items", jsontree.NewObject().Set("enum", at.Node)))
	case kindsOf(retyped)&declared&^model.Nulls != 0:
		r.warn(at, "the values are not of the declared type; read as %s", brief(jsontree.NewArray(retyped...).String()))
		r.oneOfValues(at, retyped)
	default:
		r.oneOfValues(at, values)
	}
}

func kindsOf(values []*jsontree.Node) model.Kinds {
	var all model.Kinds
	for _, n := range values {
		if v, ok := constant(n); ok {
			all |= model.KindOf(v)
		}
	}
	return all
}

func (r *reading) oneOfValues(at *place, values []*jsontree.Node) {
	if slices.ContainsFunc(values, isComposite) {
		r.union(at.with(jsontree.NewArray(lists.Map(values, schemaOfValue)...)), false)
		return
	}
	enum, ok := scalars(values)
	if !ok {
		r.skip(at, "a number is out of range")
		return
	}
	if r.own.enum != nil {
		enum = intersect(enum, r.own.enum)
	}
	r.own.enum = enum
	r.own.kinds &= kindsOf(values)
}

func isComposite(n *jsontree.Node) bool {
	return n.Kind() == jsontree.Array || n.Kind() == jsontree.Object
}

// scalars returns the distinct values, never as nil, if all are scalars.
func scalars(nodes []*jsontree.Node) ([]model.Value, bool) {
	var values []model.Value
	for _, n := range nodes {
		v, ok := constant(n)
		if !ok || isComposite(n) {
			return nil, false
		}
		values = append(values, v)
	}
	return append([]model.Value{}, lists.Distinct(values)...), true
}

func intersect(a, b []model.Value) []model.Value {
	inB := lists.Set(b)
	return slices.DeleteFunc(slices.Clone(a), func(v model.Value) bool { return !inB[v] })
}

// schemaOfValue returns a schema that admits only v, with scalar constants.
func schemaOfValue(v *jsontree.Node) *jsontree.Node {
	s := jsontree.NewObject()
	switch v.Kind() {
	case jsontree.Array:
		items := jsontree.NewArray(lists.Map(v.Items(), schemaOfValue)...)
		s.Set("prefixItems", items).Set("minItems", jsontree.NewInt(v.Len())).Set("items", jsontree.NewBool(false))
	case jsontree.Object:
		properties := jsontree.NewObject()
		for key, member := range v.Members() {
			properties.Set(key, schemaOfValue(member))
		}
		s.Set("properties", properties).Set("required", jsontree.NewStrings(v.Keys()...)).Set("additionalProperties", jsontree.NewBool(false))
	default:
		return s.Set("const", v)
	}
	return s.Set("type", jsontree.NewString(string(v.Kind())))
}
