package defs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/graph"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// unfinished is the type of a definition while that is being lowered.
var unfinished = &model.Type{Kind: model.Any}

func isUnfinished(t *model.Type) bool { return t == unfinished }

// A namedKey is equal for the values of one definition.
type namedKey struct {
	build        *cue.Context
	first        *ast.Field
	declarations int
}

// target returns the one node for a value that references lead to.
func (l *loader) target(v cue.Value) *node {
	if n := l.targets[v]; n != nil {
		return n
	}
	n := l.nodeOf(v)
	path := v.Path().Selectors()
	if len(path) > 0 && path[len(path)-1].IsDefinition() && len(n.declarations()) > 0 {
		// One that was copied along with the struct around it is a parameter of that struct.
		n.name = path[len(path)-1].String()
		n.isNamed = !slices.ContainsFunc(n.declared, func(field *ast.Field) bool { return !l.isAt(field, path) })
	}
	if n.isNamed {
		key := namedKey{contextOf(v), n.declared[0], len(n.declared)}
		n = cmp.Or(l.targets[key], n)
		l.targets[key] = n
	}
	l.targets[v] = n
	return n
}

// isAt reports whether a declaration is written at the given path.
func (l *loader) isAt(field *ast.Field, path []cue.Selector) bool {
	for _, selector := range slices.Backward(path) {
		if selector.LabelType() == cue.IndexLabel {
			continue
		}
		if field == nil || labelName(field.Label) != strings.Trim(selector.String(), `"?!`) {
			return false
		}
		field = l.enclosing[field]
	}
	return field == nil
}

// loop returns a definition that n leads back to with no struct or list between,
// as in `#A: #A | int`, or nil.
func (l *loader) loop(n *node) *node {
	if !n.isLoopKnown {
		n.loop, n.isLoopKnown = n, true
		var found *node
		for _, s := range l.shapesOf(n) {
			if s.ref != nil && found == nil {
				found = l.loop(s.ref)
			}
		}
		n.loop = found
	}
	return n.loop
}

func (l *loader) definition(n *node) *model.Definition {
	if n.def != nil {
		return n.def
	}
	def := &model.Definition{Pos: l.pos(n.pos()), Name: strings.TrimLeft(n.name, "_")[1:], Type: unfinished}
	n.def, l.definitions[def] = def, n
	if loop := l.loop(n); loop != nil {
		l.errorf(loop.pos(), "a type can contain itself only inside a struct or a list", "%s refers to itself", loop.name)
		def.Type = l.anyType(n)
		return def
	}
	before, nesting, inMap := len(l.problems), l.nesting, l.inMap
	l.nesting, l.inMap = 0, 0
	def.Type = l.rootType(n, cue.Value{})
	l.nesting, l.inMap = nesting, inMap

	own, attrs := l.ownNotes(n), l.ownAttributes(n)
	notes := own
	if def.Type.Kind != model.List {
		notes = l.notesOf(n)
	}
	def.Doc, def.Deprecated, def.GoName = notes.doc, notes.deprecated, l.goAttributes(attrs).name
	if len(l.problems) == before {
		l.checks = append(l.checks, func() { l.examples(own, attrs, def.Type) })
	}
	return def
}

// collectDefinitions lists and names the definitions that the tools reach, and marks the recursive ones.
func (l *loader) collectDefinitions(set *model.Toolset) {
	var roots []*model.Type
	for _, tool := range set.Tools {
		roots = append(append(roots, tool.Input, tool.Output), lists.Map(tool.Errors, detailsOf)...)
	}
	groups := graph.Components(slices.Concat(lists.Map(roots, definitionsIn)...), func(def *model.Definition) []*model.Definition {
		set.Definitions = append(set.Definitions, def)
		return definitionsIn(def.Type)
	})
	for _, group := range groups {
		for _, def := range group {
			def.Recursive = len(group) > 1 || slices.Contains(definitionsIn(def.Type), def)
		}
	}
	l.nameDefinitions(set.Definitions)
	l.checkFinite(lists.Keep(set.Definitions, func(def *model.Definition) bool { return def.Recursive }))
}

func definitionsIn(root *model.Type) (defs []*model.Definition) {
	for t := range root.All() {
		if t.Def != nil {
			defs = append(defs, t.Def)
		}
	}
	return defs
}

// nameDefinitions qualifies a nested definition by the field around it, and an
// imported one by its package if its own name is taken.
func (l *loader) nameDefinitions(defs []*model.Definition) {
	taken := map[string]bool{}
	for name := range l.declared[l.main] {
		if bare, ok := strings.CutPrefix(name, "#"); ok {
			taken[bare] = true
		}
	}
	for _, def := range defs {
		n := l.definitions[def]
		in := l.packages[n.pos().File()]
		switch owner := l.enclosing[n.declared[0]]; {
		case owner == nil && in == l.main && n.name[0] == '#':
			continue
		case owner != nil:
			def.Name = casing.Pascal(labelName(owner.Label)) + def.Name
		case taken[def.Name] && in != l.main:
			def.Name = casing.Pascal(in.PkgName) + def.Name
		}
		for base, i := def.Name, 2; taken[def.Name]; i++ {
			def.Name = base + strconv.Itoa(i)
		}
		taken[def.Name] = true
	}
}

// checkFinite reports the definitions whose every value would have to contain
// another, as in `#Node: {next!: #Node}`.
func (l *loader) checkFinite(recursive []*model.Definition) {
	endless := lists.Set(recursive)
	for changed := true; changed; {
		changed = false
		for _, def := range slices.Backward(recursive) {
			if endless[def] && !needsOneOf(endless, def.Type) {
				endless[def], changed = false, true
			}
		}
	}
	for _, def := range lists.Keep(recursive, func(def *model.Definition) bool { return endless[def] }) {
		l.problems.Errorf(def.Pos, "make the field that leads back optional, or admit null", "every #%s must contain another, so no value fits", def.Name)
	}
}

// needsOneOf reports whether every value of t contains a value of one of the definitions.
func needsOneOf(defs map[*model.Definition]bool, t *model.Type) bool {
	needs := func(part *model.Type) bool { return needsOneOf(defs, part) }
	switch {
	case t.Nullable:
		return false
	case t.Kind == model.Ref:
		return defs[t.Def]
	case t.Kind == model.Union:
		return lists.All(t.Branches, needs)
	}
	return slices.ContainsFunc(t.Elems, needs) || t.Size.Min > len(t.Elems) && t.Items != nil && needs(t.Items) ||
		slices.ContainsFunc(t.Fields, func(f *model.Field) bool { return !f.Optional() && needs(f.Type) })
}
