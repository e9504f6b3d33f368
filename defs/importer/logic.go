package importer

import (
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// This file recognises the uses of not, if and the like that toolgen can express.

// A rule requires or forbids fields when a test holds.
type rule struct {
	at              *place
	when            test
	require, forbid []string
}

// A test is a model.Condition that, as JSON Schema's do, may also hold because
// the field is absent. Negated applies last.
type test struct {
	model.Condition
	orAbsent bool
}

func (t test) negated() test {
	t.Negated = !t.Negated
	return t
}

// hasKeywords reports whether a schema object constrains with exactly these keywords,
// given in alphabetical order, and perhaps with `type`.
func hasKeywords(at *place, want ...string) bool {
	got := slices.DeleteFunc(at.Keys(), func(key string) bool {
		return key == "type" || slices.Contains(annotations, key) || strings.HasPrefix(key, "x-")
	})
	slices.Sort(got)
	return at.Kind() == jsontree.Object && slices.Equal(got, want)
}

// typeOf returns the kinds that a schema object's `type` allows, and none if it
// cannot be read.
func typeOf(at *place) model.Kinds {
	if !at.Has("type") {
		return model.AllKinds
	}
	return declaredIn(at)
}

// valuesOf returns the scalars of a schema that is only a const or an enum.
func valuesOf(at *place) ([]model.Value, bool) {
	nodes := at.Get("enum").Items()
	if hasKeywords(at, "const") {
		nodes = []*jsontree.Node{at.Get("const")}
	} else if !hasKeywords(at, "enum") {
		return nil, false
	}
	values, ok := scalars(nodes)
	return values, ok && len(values) > 0 && kindsOf(nodes)&^typeOf(at) == 0
}

// presentIn returns the names of a schema that only requires some.
func presentIn(at *place) ([]string, bool) {
	names, _ := namesIn(at.child("required"))
	plain := hasKeywords(at, "required")
	if hasKeywords(at, "properties", "required") {
		required := lists.Set(names)
		plain = true
		for _, property := range at.child("properties").children() {
			plain = plain && required[property.key] && admitsAnything(property)
		}
	}
	return names, plain && len(names) > 0 && typeOf(at)&model.Objects != 0
}

func (r *reading) not(at *place) {
	if !r.refuse(at) {
		r.skip(at, "toolgen can negate types, constants, patterns and required")
	}
}

// refuse makes the clause refuse what the schema at a place admits.
func (r *reading) refuse(at *place) bool {
	typed := typeOf(at)
	if values, ok := valuesOf(at); ok {
		r.own.excluded = append(r.own.excluded, values...)
		return true
	}
	if names, ok := presentIn(at); ok {
		r.refusePresence(names, at)
		return true
	}
	switch {
	case at.IsFalse():
	case at.IsTrue():
		r.own.kinds = 0
	case hasKeywords(at) && typed != 0 && typed&model.Numbers != model.Integers:
		r.own.kinds &^= typed
	case hasKeywords(at, "pattern") && (typed == model.AllKinds || typed == model.Strings):
		return r.refusePattern(at)
	case hasKeywords(at, "not") && typed == model.AllKinds:
		r.s.parts = append(r.s.parts, r.schema(at.child("not")))
	case hasKeywords(at, "anyOf") && typed == model.AllKinds:
		return r.refuseEach(at.child("anyOf").children())
	default:
		return false
	}
	return true
}

func (r *reading) refusePattern(at *place) bool {
	pattern, err := translatePattern(at.Get("pattern").Str())
	if err != nil {
		return false
	}
	r.own.kinds &^= typeOf(at) &^ model.Strings
	r.own.implied |= model.Strings
	r.own.addLimits("!~", pattern)
	return true
}

func (r *reading) refuseEach(branches []*place) bool {
	if groups, typed := groupsIn(branches); len(groups) > 1 {
		r.own.kinds &^= typed &^ model.Objects
		r.addChoice(groups, model.Size{Max: new(0)})
		return true
	}
	all := true
	for _, branch := range branches {
		all = r.refuse(branch) && all
	}
	return all
}

func (r *reading) refusePresence(names []string, at *place) {
	r.own.kinds &^= typeOf(at) &^ model.Objects
	if len(names) == 1 {
		r.also(at, jsontree.NewObject().Set("properties", jsontree.NewObject().Set(names[0], jsontree.NewBool(false))))
	} else {
		r.addChoice([][]string{names}, model.Size{Max: new(0)})
	}
}

// groupsIn returns the names that each branch requires, if that is all they do,
// and the type that they agree on.
func groupsIn(branches []*place) (groups [][]string, typed model.Kinds) {
	for _, branch := range branches {
		names, ok := presentIn(branch)
		if !ok || typed != 0 && typed != typeOf(branch) {
			return nil, 0
		}
		groups, typed = append(groups, names), typeOf(branch)
	}
	return groups, typed
}

// choice reads a union whose branches only require fields, if this is one.
func (r *reading) choice(at *place, exclusive bool) bool {
	branches, count := at.children(), model.Size{Min: 1}
	last := len(branches) - 1
	if none := branches[last].child("not"); exclusive && hasKeywords(branches[last], "not") && hasKeywords(none, "anyOf") &&
		none.Get("anyOf").String() == jsontree.NewArray(at.Items()[:last]...).String() {
		branches, count.Min = branches[:last], 0
	}
	groups, typed := groupsIn(branches)
	if len(groups) == 0 || len(groups) == 1 && r.published == nil {
		return false
	}
	if exclusive {
		count.Max, typed = new(1), model.Objects // anything else would match every branch
	}
	r.own.kinds &= typed
	r.addChoice(groups, count)
	return true
}

func (r *reading) addChoice(groups [][]string, count model.Size) {
	r.own.implied |= model.Objects
	r.own.choices = append(r.own.choices, model.Choice{Groups: groups, Count: count})
}

func (r *reading) conditional(at *place) {
	when, ok := testIn(at)
	tested := vacuousFor(at)
	for _, key := range []string{"then", "else"} {
		switch consequence := r.s.at.child(key); {
		case !consequence.given():
		case ok && r.addRule(consequence, when):
			r.own.kinds &^= tested &^ vacuousFor(consequence) &^ model.Objects
		default:
			r.skip(consequence, "toolgen can require or forbid fields, depending on one other field")
		}
		when, tested = when.negated(), ^tested
	}
}

// vacuousFor returns which values other than objects meet a schema about fields.
func vacuousFor(at *place) model.Kinds {
	k := typeOf(at)
	if at.Has("not") {
		k &^= vacuousFor(at.child("not"))
	}
	if at.Has("anyOf") {
		var some model.Kinds
		for _, branch := range at.child("anyOf").children() {
			some |= vacuousFor(branch)
		}
		k &= some
	}
	return k
}

func (r *reading) dependencies(at *place) {
	if !r.is(at, jsontree.Object) {
		return
	}
	for _, entry := range at.children() {
		consequence := entry
		if entry.Kind() == jsontree.Array {
			consequence = entry.with(jsontree.NewObject().Set("required", entry.Node))
		}
		if !r.addRule(consequence, test{Condition: model.Condition{Field: entry.key}}) {
			r.skip(entry, "toolgen can only require or forbid fields when another is present")
		}
	}
}

// testIn reads a schema that tests one field of an object.
func testIn(at *place) (test, bool) {
	if typeOf(at)&model.Objects == 0 {
		return test{}, false
	}
	if names, ok := presentIn(at); ok {
		return test{Condition: model.Condition{Field: names[0]}}, len(names) == 1
	}
	if hasKeywords(at, "not") {
		t, ok := testIn(at.child("not"))
		return t.negated(), ok
	}
	properties := at.child("properties")
	if !hasKeywords(at, "properties") && !hasKeywords(at, "properties", "required") || properties.Kind() != jsontree.Object || properties.Len() != 1 {
		return test{}, false
	}
	property := properties.child(properties.Keys()[0])
	required, _ := namesIn(at.child("required"))
	if len(required) > 1 || len(required) == 1 && required[0] != property.key {
		return test{}, false
	}
	t := test{Condition: model.Condition{Field: property.key}, orAbsent: len(required) == 0}
	if hasKeywords(property, "not") && !property.Has("type") {
		property, t.Negated, t.orAbsent = property.child("not"), true, !t.orAbsent
	}
	values, ok := valuesOf(property)
	t.Values = values
	return t, ok
}

// addRule adds a consequence, if it only requires and forbids fields.
func (r *reading) addRule(at *place, when test) bool {
	added := rule{at: at, when: when}
	if !at.IsTrue() && !added.read(at) {
		return false
	}
	if len(added.require)+len(added.forbid) > 0 {
		r.own.implied |= model.Objects
		r.own.rules = append(r.own.rules, added)
	}
	return true
}

func (u *rule) read(at *place) bool {
	ok := at.Kind() == jsontree.Object && typeOf(at)&model.Objects != 0
	for _, c := range at.children() {
		ok = u.readKeyword(c) && ok
	}
	return ok
}

func (u *rule) readKeyword(at *place) bool {
	switch at.key {
	case "required":
		names, listed := namesIn(at)
		u.require = append(u.require, names...)
		return listed
	case "properties":
		return lists.All(at.children(), func(property *place) bool {
			forbidden := property.IsFalse() || hasKeywords(property, "not") && property.Get("not").String() == "{}"
			if forbidden {
				u.forbid = append(u.forbid, property.key)
			}
			return forbidden || admitsAnything(property)
		})
	case "not":
		refused := []*place{at}
		if hasKeywords(at, "anyOf") {
			refused = at.child("anyOf").children()
		}
		return lists.All(refused, func(branch *place) bool {
			names, plain := presentIn(branch)
			u.forbid = append(u.forbid, names...)
			return plain && len(names) == 1
		})
	}
	return at.key == "type" || slices.Contains(annotations, at.key)
}

func admitsAnything(at *place) bool { return at.IsTrue() || hasKeywords(at) && !at.Has("type") }
