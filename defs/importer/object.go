package importer

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// An object is a struct or map being built from its clauses.
type object struct {
	*lowerer
	def     *model.Definition
	t       *model.Type
	clauses []*clause
	fields  map[string]*model.Field
	notes   map[*model.Field]notes
	// evaluated holds, for a clause with unevaluatedProperties, the clauses
	// whose properties it leaves alone.
	evaluated map[*clause][]*clause
}

func (l *lowerer) object(def *model.Definition, clauses []*clause) *model.Type {
	o := &object{
		lowerer: l, def: def, clauses: clauses,
		t:      limited(model.Objects, clauses),
		fields: map[string]*model.Field{}, notes: map[*model.Field]notes{}, evaluated: map[*clause][]*clause{},
	}
	l.nesting++
	defer func() { l.nesting-- }()
	o.findEvaluated()
	var declared, required, mentioned, readOnly []string
	for _, c := range clauses {
		declared, required = append(declared, c.names...), append(required, c.required...)
		mentioned, readOnly = append(mentioned, c.mentioned()...), append(readOnly, c.readOnly...)
	}
	names := lists.Without(lists.Distinct(slices.Concat(declared, required, mentioned)), readOnly)
	keys, anyKey := o.keys(lists.Set(names))

	var forbidden []model.Value
	isRequired := lists.Set(required)
	for _, name := range names {
		if o.addField(name, isRequired[name], keys.admits) {
			continue
		}
		if isRequired[name] {
			return nil
		}
		forbidden = append(forbidden, stringValue(name))
	}
	if anyKey {
		o.addRest(keys.rest, forbidden, len(declared) > 0)
	}
	if model.IsEmpty(o.t) || !o.addChoices() {
		return nil
	}
	l.finishers = append(l.finishers, o.finish)
	return o.t
}

// mentioned returns the fields that a clause's rules speak of.
func (c *clause) mentioned() []string {
	var names []string
	for _, choice := range c.choices {
		names = append(names, slices.Concat(choice.Groups...)...)
	}
	for _, u := range c.rules {
		names = append(names, slices.Concat([]string{u.when.Field}, u.require, u.forbid)...)
	}
	return names
}

// findEvaluated works out what each unevaluatedProperties sees. That is known
// beforehand unless it depends on which branches of an anyOf a value matches.
func (o *object) findEvaluated() {
	for _, c := range o.clauses {
		if c.unevaluated.admitsAll() {
			continue
		}
		if seen, ok := o.seenBy(c.owner, lists.Set(o.clauses)); ok {
			o.evaluated[c] = seen
		} else {
			o.remark(o.def, o.lose(c.unevaluated.at, "not enforced: unevaluatedProperties (toolgen supports it beside allOf and oneOf only)"))
		}
	}
}

func (o *object) seenBy(s *schema, taken map[*clause]bool) (seen []*clause, ok bool) {
	for _, c := range o.flatten(s) {
		o.steps--
		if c.remarks != nil || o.steps < 0 {
			return nil, false
		}
		if c.branches == nil {
			if taken[c] {
				seen = append(seen, c)
			}
			continue
		}
		if !c.exclusive && c.soleBranch() == nil {
			return nil, false
		}
		for _, branch := range c.branches {
			more, ok := o.seenBy(branch, taken)
			if !ok {
				return nil, false
			}
			seen = append(seen, more...)
		}
	}
	return seen, true
}

// schemasFor returns the schemas that a clause holds the named member to.
func (c *clause) schemasFor(name string) []*schema {
	var schemas []*schema
	for _, p := range c.patterned {
		if p.names.MatchString(name) {
			schemas = append(schemas, p.schema)
		}
	}
	if s := c.properties[name]; s != nil {
		schemas = append(schemas, s)
	}
	if schemas == nil && c.additional != nil {
		schemas = append(schemas, c.additional)
	}
	return schemas
}

// memberSchemas returns all that the named member is held to.
func (o *object) memberSchemas(name string) (schemas []*schema) {
	for _, c := range o.clauses {
		o.steps -= 1 + len(c.patterned) + len(o.evaluated[c])
		schemas = append(schemas, c.schemasFor(name)...)
		if seen, ok := o.evaluated[c]; ok && !slices.ContainsFunc(seen, func(e *clause) bool { return e.schemasFor(name) != nil }) {
			schemas = append(schemas, c.unevaluated)
		}
	}
	return schemas
}

// addField adds the named field, unless no value fits it.
func (o *object) addField(name string, required bool, admitsKey func(string) bool) bool {
	schemas := o.memberSchemas(name)
	var def *model.Definition
	if admitsKey(name) {
		def = o.all(schemas...)
	}
	switch {
	case def == nil && required && o.lenient:
		def = o.add(&model.Type{Kind: model.Any})
		o.remark(def, o.lose(placeOf(o.clauses), "not enforced: the type of %q (it is required, yet the schema admits no value for it)", brief(name)))
	case def == nil:
		if len(schemas) == 1 && !schemas[0].at.IsFalse() {
			o.remark(o.def, o.warn(schemas[0].at, "%q cannot be given: its schema admits no value", brief(name)))
		}
		return false
	}
	n := notesOf(schemas)
	f := &model.Field{Name: name, Doc: n.describe(name), Type: ref(def), Required: required}
	f.Type.PII = n.private || o.request && secretMember.MatchString(letters(name)) && o.kindsInAll(o.flattenAll(schemas))&model.Strings != 0
	if o.request && n.fallback != nil {
		// A default in CUE would be sent, and so reset what a call leaves alone.
		f.Default, _ = constant(n.fallback.Node)
		demoteDefault(f)
		n.fallback = nil
	}
	o.t.Fields, o.fields[name], o.notes[f] = append(o.t.Fields, f), f, n
	return true
}
