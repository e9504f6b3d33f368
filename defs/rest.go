package defs

import (
	"cmp"
	"slices"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/internal/draw"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A pattern is a field such as `[=~"^x"]: int`.
type pattern struct {
	syntax *ast.Field
	key    *node
	admits bool // no definition has closed the struct against it
}

// rest sets the type of the members that t does not name, if it admits any.
func (l *loader) rest(t *model.Type, n *node, m *members) {
	patterns, anyName := l.patternsOf(n, m)
	var applying []*ast.Field
	var narrow, wide *model.Type
	for _, p := range patterns {
		keys := l.keys(t, p.key)
		switch {
		case keys == nil || unconstrained(keys.Resolve()):
			anyName, wide = anyName || p.admits, keys
		case m.isClosedTo(patterns):
			continue
		case narrow != nil && !model.Same(narrow, keys):
			anyName = true
		default:
			narrow = keys
		}
		applying = append(applying, p.syntax)
	}
	switch {
	case !anyName && narrow == nil:
		return
	case anyName && narrow != nil:
		l.errorf(n.pos(), "use one pattern and no ..., and join patterns inside the regular expression",
			"a struct cannot give different types to different patterns of names")
		applying = nil
	}
	outer := l.askedOfKey
	l.askedOfKey = nil
	t.Keys, t.Rest = choose(narrow == nil && len(patterns) == 1, wide, narrow), l.mapValues(n, m, applying, narrow)
	if l.askedOfKey != nil {
		t.Keys = l.keys(t, &node{in: n.in, value: patterns[0].key.value, parent: n, also: l.askedOfKey})
	}
	l.askedOfKey = outer
}

// sampleKey returns a name that keys admits, if one can be drawn, and that no field has.
func sampleKey(keys *model.Type, m *members) string {
	if keys == nil {
		return markerPrefix
	}
	admitted, _ := draw.New(nil).Values(keys.Resolve())
	for _, value := range admitted {
		if name := model.Value(value).Text(); m.byName[name] == nil {
			return name
		}
	}
	return markerPrefix
}

// isClosedTo reports whether a struct without patterns has closed m against those of others.
func (m *members) isClosedTo(patterns []pattern) bool {
	return !slices.ContainsFunc(patterns, func(p pattern) bool { return p.admits }) &&
		slices.ContainsFunc(ofKind(structRule, m.rules), func(r applied) bool { return r.braces.patterns == nil })
}

// patternsOf also reports whether the struct has a ... that holds.
func (l *loader) patternsOf(n *node, m *members) (patterns []pattern, isOpen bool) {
	for _, r := range m.rules {
		isOpen = isOpen || r.braces.isOpen && !slices.Contains(m.closed, r.rule)
		for i, syntax := range r.braces.patterns {
			key := n.child(payload(r.field.LookupPath(cue.MakePath(cue.Index(i)))))
			patterns = append(patterns, pattern{syntax, key, !slices.Contains(m.closed, r.rule)})
		}
	}
	return patterns, isOpen || l.inCondition && patterns == nil || ofKind(structRule, m.rules) == nil && m.fields == nil
}

// mapValues returns the type that the given patterns give to a member.
func (l *loader) mapValues(n *node, m *members, applying []*ast.Field, keys *model.Type) *model.Type {
	var values *node
	for _, p := range m.patterns {
		if !slices.ContainsFunc(p.declarations(), func(f *ast.Field) bool { return slices.Contains(applying, f) }) {
			continue
		}
		if values == nil {
			values = n.child(p.value)
		} else {
			values.also, l.composed = append(values.also, p), true
		}
	}
	if values == nil {
		return l.anyType(n)
	}
	key := sampleKey(keys, m)
	l.inMap++
	usesKey := slices.ContainsFunc(applying, func(field *ast.Field) bool { return l.keyUses[field] != nil })
	t := l.typeOf(choose(usesKey, values, l.sampled(values, cue.Str(key))), format{})
	l.inMap--
	isUnsampled := keys != nil && key == markerPrefix
	if isUnsampled && values.also != nil && l.literalsIn(n, values.value) > 0 {
		l.errorf(n.pos(), "give the values their whole type in one pattern", "the values of several patterns cannot be joined for these names")
	}
	t.Doc = l.itemDoc(values)
	for _, field := range applying {
		for _, use := range l.keyUses[field] {
			if !l.used[use] {
				l.errorf(use.Pos(), "leave it out, or check this in the handler", "a map's values cannot depend on their key, %s", use.Name)
			}
		}
	}
	return t
}

// repeatsKey reports whether a field is only there to hold the key of the map
// around it, as in `[Name=string]: {name: Name}`. CUE fills it in, so no call
// needs to, and the handler has the key. What else is asked of it is asked of the key.
func (l *loader) repeatsKey(field *node) bool {
	for i, conjunct := range field.conjuncts {
		id, _ := bare(conjunct.Source()).(*ast.Ident)
		if id == nil || field.presence != 0 || field.value.Kind() != cue.BottomKind {
			continue
		}
		if scope, _ := id.Scope.(*ast.Field); slices.Contains(l.keyUses[scope], id) {
			others := slices.Delete(slices.Clone(field.conjuncts), i, i+1)
			l.used[id], l.askedOfKey = true, append(l.askedOfKey, lists.Map(others, field.child)...)
			return true
		}
	}
	return false
}

// keys returns what a pattern asks of names other than t's fields, or nil.
func (l *loader) keys(t *model.Type, key *node) *model.Type {
	before := len(l.problems)
	keys := l.typeOf(key, format{})
	if keys.Resolve().Kind == model.Any {
		return nil
	}
	if keys.Resolve().Kind != model.String || keys.AdmitsNull() || keys.Resolve().Time {
		if len(l.problems) == before {
			l.errorf(key.pos(), `write one string type, such as [string] or [=~"^(a|b)"]`, "%s is not supported as a pattern of names", l.text(key.value.Source()))
		}
		return nil
	}
	keys.Excluded = lists.Without(keys.Excluded, lists.Map(fieldNames(t), quote))
	return choose(unconstrained(keys) && keys.Def == nil && !keys.PII, nil, keys)
}

// forbidKeys keeps the forbidden names out of the members that t does not name.
func (l *loader) forbidKeys(t *model.Type, forbidden []model.Value) {
	if t.Rest == nil || forbidden == nil {
		return
	}
	keys := *cmp.Or(t.Keys, &model.Type{Pos: t.Rest.Pos, Kind: model.String}).Resolve()
	t.Keys = &keys
	if keys.Enum == nil {
		appendNew(&keys.Excluded, forbidden...)
		return
	}
	keys.Enum = lists.Without(keys.Enum, forbidden)
	if keys.Enum == nil {
		l.problems.Errorf(keys.Pos, "remove the pattern", "every name that the pattern admits is forbidden")
	}
}
