package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/prose"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// unexplained stands for the reason of a deprecation that gives none.
const unexplained = "Do not use."

// finish adds what can only be judged once the fields' types are whole.
func (o *object) finish() {
	for _, f := range o.t.Fields {
		n := o.notes[f]
		o.recoverComparisons(f, n.recorded.Comparisons)
		if n.deprecated {
			f.Deprecated = cmp.Or(n.recorded.Deprecated, unexplained)
		}
		for _, example := range n.examples {
			if v := o.valueFor(f.Type, example, "example"); v != "" {
				f.Examples = append(f.Examples, v)
			}
		}
		if n.fallback == nil {
			continue
		}
		f.Default = o.defaultFor(f.Type, n.fallback)
		switch {
		case f.Default == "":
		case f.Required:
			o.warn(n.fallback, "the property is required, so its default is kept in the description only")
			demoteDefault(f)
		case isComposite(n.fallback.Node) && strings.Contains(string(f.Default), "{") && leadsTo(f.Type, o.def):
			o.warn(n.fallback, "filling in this default could go on without end, so it is kept in the description only")
			demoteDefault(f)
		}
	}
	o.addRules()
}

// defaultFor also takes a number or boolean that was put in quotes by mistake.
func (r *reporter) defaultFor(t *model.Type, at *place) model.Value {
	if bare := unquoted(at.Node); bare != at.Node && check.Value(t, stringValue(at.Str())) != nil {
		if v, ok := constant(bare); ok && check.Value(t, v) == nil {
			r.warn(at, "the default %s is not of the declared type; read as %s", at, bare)
			return v
		}
	}
	return r.valueFor(t, at, "default")
}

// valueFor returns a default or example, or warns and returns "" if t refuses it.
func (r *reporter) valueFor(t *model.Type, at *place, what string) model.Value {
	v, ok := constant(at.Node)
	var reason string
	switch {
	case !ok:
		reason = "a number is out of range"
	case v == "null":
		if !t.AdmitsNull() {
			reason = "null is not allowed"
		}
	default:
		if reasons := check.Value(t, v); reasons != nil {
			reason = reasons[0]
		}
	}
	if reason != "" {
		r.warn(at, "the %s %s breaks its own schema (%s), and is left out", what, brief(at.String()), reason)
		return ""
	}
	return v
}

func leadsTo(from *model.Type, to *model.Definition) bool {
	return model.Reaches(from, func(t *model.Type) bool { return t.Def == to })
}

// demoteDefault moves a default into the field's prose.
func demoteDefault(f *model.Field) {
	if f.Default != "" && f.Default != "null" {
		f.Doc = prose.Join(f.Doc, "Default "+tidy(string(f.Default))+".")
	}
	f.Default = ""
}

// recoverComparisons takes back the rules that toolgen can only publish in words.
func (o *object) recoverComparisons(f *model.Field, recorded []toolmeta.Comparison) {
	for _, c := range recorded {
		if o.fields[c.Other] != nil && wording.IsRelation(c.Operator) {
			o.t.Comparisons = append(o.t.Comparisons, model.Comparison{Field: f.Name, Op: c.Operator, Other: c.Other})
		}
	}
}

// addChoices reports whether any object can meet the choices.
func (o *object) addChoices() bool {
	for _, c := range o.clauses {
		for _, choice := range c.choices {
			choice.Groups = lists.Drop(choice.Groups, o.anyMissing)
			if len(choice.Groups) < choice.Count.Min {
				return false
			}
			if len(choice.Groups) > 0 {
				o.t.Choices = append(o.t.Choices, choice)
			}
		}
	}
	return true
}

func (o *object) anyMissing(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return o.fields[name] == nil })
}

func (o *object) addRules() {
	var rules []rule
	for _, c := range o.clauses {
		rules = append(rules, c.rules...)
	}
	// A condition on a value sees the default, and JSON Schema's does not.
	for _, u := range rules {
		if f := o.fields[u.when.Field]; f != nil && u.when.Values != nil && slices.Contains(u.when.Values, f.Default) != u.when.orAbsent {
			demoteDefault(f)
		}
	}
	for _, u := range rules {
		conditions, ok := o.conditions(u.when)
		if !ok || len(conditions) > 0 && o.anyMissing(u.require) {
			o.remark(o.def, o.lose(u.at, "not enforced: %s, which depends on %q (toolgen cannot express the condition)", brief(u.at.String()), brief(u.when.Field)))
			continue
		}
		forbid := slices.DeleteFunc(lists.Distinct(u.forbid), func(name string) bool { return o.fields[name] == nil })
		for _, when := range conditions {
			if len(u.require)+len(forbid) > 0 {
				o.t.Conditionals = append(o.t.Conditionals, model.Conditional{When: when, Require: lists.Distinct(u.require), Forbid: forbid})
			}
		}
	}
}

// conditions returns those of which one holds exactly when the test does.
func (o *object) conditions(t test) (conditions []model.Condition, ok bool) {
	f := o.fields[t.Field]
	if f == nil {
		return nil, t.orAbsent == t.Negated
	}
	if t.Values == nil {
		return []model.Condition{t.Condition}, true
	}
	t.Values = admitted(f.Type, t.Values)
	if len(t.Values) == 0 {
		return []model.Condition{{Field: f.Name, Negated: !t.Negated}}, t.orAbsent
	}
	switch {
	case !t.orAbsent || !f.Optional():
		return []model.Condition{t.Condition}, true
	case !t.Negated:
		return []model.Condition{t.Condition, {Field: f.Name, Negated: true}}, true
	}

	// Present, and none of the values: one of the field's other values.
	all := f.Type.Resolve().Enum
	if all == nil && f.Type.Resolve().Kind == model.Bool {
		all = []model.Value{"true", "false"}
	}
	others := lists.Without(all, t.Values)
	if f.Type.AdmitsNull() && !slices.Contains(t.Values, "null") {
		others = append(others, "null")
	}
	if len(others) > 0 {
		conditions = []model.Condition{{Field: f.Name, Values: others}}
	}
	return conditions, all != nil
}
