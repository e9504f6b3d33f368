package importer

import (
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// This file lowers what an object admits beside its named members.

// keyRules are what propertyNames says.
type keyRules struct {
	admits func(name string) bool
	rest   *model.Type // a String, for the names that are not fields
}

// keys reads propertyNames, and reports whether it admits any name but the fields'.
func (o *object) keys(fields map[string]bool) (keyRules, bool) {
	rules := keyRules{func(string) bool { return true }, &model.Type{Kind: model.String}}
	var schemas []*schema
	for _, c := range o.clauses {
		if !c.propertyNames.admitsAll() {
			schemas = append(schemas, c.propertyNames)
		}
	}
	if schemas == nil {
		return rules, true
	}
	def := o.all(append(schemas, onlyStrings)...)
	if def == nil {
		return keyRules{admits: func(string) bool { return false }}, false
	}
	o.settle(def)
	checker := check.New(def.Type)
	rules.admits = func(name string) bool { return checker.Check(stringValue(name)) == nil }

	o.remark(o.def, o.remarks[def]...)
	whole := def.Type.Resolve()
	branches := whole.Branches
	if whole.Kind != model.Union {
		branches = []*model.Type{whole}
	}
	var others []*model.Type
	for _, branch := range branches {
		t := *branch.Resolve()
		t.Enum = lists.Drop(t.Enum, func(v model.Value) bool { return fields[v.Text()] })
		if branch.Resolve().Enum == nil || len(t.Enum) > 0 {
			others = append(others, &t)
		}
	}
	switch {
	case len(others) == 0:
		return rules, false
	case len(others) == 1 && others[0].Kind == model.String && !whole.Exclusive:
		rules.rest = others[0]
	default:
		o.remark(o.def, o.lose(schemas[0].at, "not enforced: propertyNames (toolgen cannot hold names to a union)"))
	}
	return rules, true
}

// addRest says which members the object may have beside its fields.
func (o *object) addRest(keys *model.Type, forbidden []model.Value, hasFields bool) {
	var schemas []*schema
	closes := o.close && lists.All(o.clauses, func(c *clause) bool { return c.additional == nil && c.unevaluated == nil })
	for _, c := range o.clauses {
		if s := o.restOf(c, keys, closes); s != nil {
			schemas = append(schemas, s)
		}
		closes = closes && c.patterned == nil
	}
	if closes && keys.Enum == nil && (hasFields || o.nesting == 1 && o.input) {
		return
	}
	if keys.Enum != nil {
		enum := admitted(&model.Type{Kind: model.String, Patterns: keys.Patterns, NotPatterns: keys.NotPatterns}, keys.Enum)
		if len(enum) == 0 {
			return
		}
		keys, forbidden = &model.Type{Kind: model.String, Enum: enum}, nil
	}
	o.t.Rest = o.inner(schemas)
	if o.t.Rest != nil {
		o.addKeys(keys, forbidden)
	}
}

func (o *object) addKeys(keys *model.Type, forbidden []model.Value) {
	keys.Excluded = lists.Distinct(slices.Concat(keys.Excluded, forbidden))
	if isTime(keys) {
		keys.Size.Min = 1 // always true, and keeps the names strings
	}
	if !isPlainString(keys) {
		o.t.Keys = ref(o.add(keys))
	}
}

func isPlainString(t *model.Type) bool {
	return t.Format == "" && len(t.Enum)+len(t.Excluded)+len(model.Limits(t)) == 0
}

// everyName holds the patterns that generators write to mean any name.
var everyName = lists.Set([]string{"", ".*", "^.*", "^.*$", "^(.*)$", `^[\s\S]*$`})

// restOf returns the schema that a clause holds unnamed members to, or nil, and
// narrows keys to the names that it admits. The model has one type for all such
// members, so patternProperties fit only where they leave one.
func (o *object) restOf(c *clause, keys *model.Type, closes bool) *schema {
	additional, ok := o.additionalOf(c)
	if !ok {
		o.remark(o.def, o.lose(c.unevaluated.at, "not enforced: unevaluatedProperties (toolgen cannot join it with patternProperties)"))
		return nil
	}
	var patterns []string
	var values []*schema
	for _, p := range c.patterned {
		if p.schema.admitsNone() {
			keys.NotPatterns = append(slices.Clip(keys.NotPatterns), p.names.String())
			continue
		}
		patterns = append(patterns, p.names.String())
		if len(values) == 0 || !sameSchema(values[0], p.schema) {
			values = append(values, p.schema)
		}
	}
	switch {
	case len(values) == 0, len(values) == 1 && !closes && sameSchema(values[0], additional):
		return additional
	case len(values) == 1 && slices.ContainsFunc(patterns, func(p string) bool { return everyName[p] }):
		return values[0]
	case closes || additional.admitsNone():
		if len(patterns) > 1 {
			patterns = []string{"(?:" + strings.Join(patterns, ")|(?:") + ")"}
		}
		keys.Patterns = append(slices.Clip(keys.Patterns), patterns[0])
		if len(values) == 1 {
			return values[0]
		}
	}
	o.remark(o.def, o.lose(c.at.child("patternProperties"),
		"not enforced: the values under patternProperties %s (toolgen has one type for all unnamed members)", brief(strings.Join(patterns, ", "))))
	return nil
}

// additionalOf returns the clause's schema for members that it has no other for.
func (o *object) additionalOf(c *clause) (additional *schema, ok bool) {
	seen, known := o.evaluated[c]
	if !known || slices.ContainsFunc(seen, func(e *clause) bool { return e.additional != nil }) {
		return c.additional, true
	}
	return c.unevaluated, lists.All(seen, func(e *clause) bool { return e == c || e.patterned == nil })
}

func sameSchema(a, b *schema) bool {
	if a.admitsAll() || b.admitsAll() {
		return a.admitsAll() && b.admitsAll()
	}
	return a.at.String() == b.at.String()
}
