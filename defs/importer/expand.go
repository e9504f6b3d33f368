package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// maxNesting is how deep types are written in place before one gets a name.
const maxNesting = 32

// A draft is a toolset as it will be written.
type draft struct {
	model.Toolset
	// remarks go above a *model.Tool, *model.Definition or *model.Field.
	remarks map[any][]remark

	*catalog
	graph    *graph                 // what the tools' types refer into, until expand
	requests map[*model.Tool]string // the CUE of each one's `http`
	findings map[finding]bool       // operations share schemas, and a warning about one is given once
}

func newDraft(c *catalog) *draft {
	return &draft{
		Toolset: model.Toolset{Package: c.options.Package}, catalog: c,
		graph:   &graph{map[*model.Definition][]remark{}, map[*model.Definition]bool{}, map[*record]*model.Definition{}},
		remarks: map[any][]remark{}, requests: map[*model.Tool]string{}, findings: map[finding]bool{},
	}
}

// An expander turns the graph into the draft's trees and named definitions.
type expander struct {
	*graph
	draft    *draft
	hoisted  map[*model.Definition]bool
	declared map[*model.Definition]*model.Definition
	pending  []func()
	names    names
	reserved map[*model.Definition]string
}

// A spot is where a type is being written.
type spot struct {
	subject any    // what remarks go above
	owner   string // name of the enclosing tool or definition
	hint    string // what to call the type if it needs a name
	depth   int
	direct  bool // the type is a field's or definition's own, so an attribute can follow
}

func (s spot) inside(hint string) spot {
	return spot{subject: s.subject, owner: s.owner, hint: hint, depth: s.depth + 1}
}

// expand replaces the tools' references into the graph with the types to write.
func (d *draft) expand() {
	var roots []*model.Type
	for _, tool := range d.Tools {
		roots = append(roots, tool.Input)
		if tool.Output != nil {
			roots = append(roots, tool.Output)
		}
	}
	e := &expander{
		graph: d.graph, draft: d, hoisted: d.graph.share(roots, d.published),
		declared: map[*model.Definition]*model.Definition{}, names: names{}, reserved: map[*model.Definition]string{},
	}
	e.reserveGivenNames()

	for _, tool := range d.Tools {
		name := casing.Pascal(tool.Name)
		write := e.typ
		if def := tool.Input.Def; def.Name == "" && !def.Recursive {
			write = e.inPlace // tools that take the same arguments today need not tomorrow
		}
		tool.Input = write(tool.Input, spot{subject: tool, owner: name, hint: name + "Arguments"})
		tool.Output = e.typ(tool.Output, spot{subject: tool, owner: name, hint: name + "Result"})
	}
	for i := 0; i < len(e.pending); i++ {
		e.pending[i]()
	}
}

// reserveGivenNames lets the names under $defs pick before any that are made up.
func (e *expander) reserveGivenNames() {
	seen := map[*model.Definition]bool{}
	var visit func(*model.Tool, *model.Definition)
	visit = func(tool *model.Tool, def *model.Definition) {
		if seen[def] {
			return
		}
		seen[def] = true
		if def.Name != "" {
			name := definitionName(def.Name)
			e.reserved[def] = e.names.claim(name, casing.Pascal(tool.Name)+casing.Pascal(name))
		}
		for _, used := range children(def) {
			visit(tool, used)
		}
	}
	for _, tool := range e.draft.Tools {
		visit(tool, tool.Input.Def)
		if tool.Output != nil {
			visit(tool, tool.Output.Def)
		}
	}
}

func (e *expander) typ(t *model.Type, at spot) *model.Type {
	if t == nil {
		return nil
	}
	inner := t.Def.Type
	switch {
	case needsAttribute(inner) && !at.direct:
		at.hint = inner.Format
	case !e.hoisted[t.Def] && at.depth < maxNesting:
		return e.inPlace(t, at)
	}
	return e.reference(t, at)
}

func (e *expander) reference(t *model.Type, at spot) *model.Type {
	t = new(*t)
	t.Def = e.declare(t.Def, at)
	if t.Doc == t.Def.Doc {
		t.Doc = ""
	}
	return t
}

func (e *expander) declare(from *model.Definition, at spot) *model.Definition {
	if def := e.declared[from]; def != nil {
		return def
	}
	def := &model.Definition{Name: e.reserved[from], Doc: from.Doc, Recursive: from.Recursive}
	if hint := definitionName(casing.Pascal(at.hint)); def.Name == "" {
		def.Name = e.names.claim(hint, definitionName(at.owner+hint))
	}
	e.declared[from], e.draft.Definitions = def, append(e.draft.Definitions, def)
	e.pending = append(e.pending, func() {
		def.Type = e.inPlace(ref(from), spot{subject: def, owner: def.Name, hint: def.Name, direct: true})
		def.Doc, def.Type.Doc = cmp.Or(def.Doc, def.Type.Doc), ""
	})
	return def
}

func (e *expander) inPlace(use *model.Type, at spot) *model.Type {
	e.draft.remarks[at.subject] = append(e.draft.remarks[at.subject], e.remarks[use.Def]...)
	t := new(*use.Def.Type)
	t.Doc, t.Nullable = cmp.Or(use.Doc, t.Doc), (t.Nullable || use.Nullable) && t.Kind != model.Any && t.Kind != model.Null
	t.PII = t.PII || use.PII
	if t.Kind == model.Ref {
		return e.typ(t, at)
	}
	t.Time = isTime(t)

	t.Fields = slices.Clone(t.Fields)
	for i, from := range t.Fields {
		f := new(*from)
		where := at.inside(f.Name)
		where.subject, where.direct = f, true
		f.Type = e.typ(f.Type, where)
		f.Doc, f.Type.Doc = cmp.Or(f.Doc, f.Type.Doc), ""
		if f.Type.Kind == model.Ref && f.Doc == f.Type.Def.Doc {
			f.Doc = ""
		}
		t.Fields[i] = f
	}
	t.Elems = lists.Map(t.Elems, func(elem *model.Type) *model.Type { return e.typ(elem, at.inside(at.hint+" item")) })
	if t.Items != nil {
		t.Items = e.typ(t.Items, at.inside(casing.Singular(casing.Pascal(at.hint))))
	}
	t.Rest = e.typ(t.Rest, at.inside(at.hint+" value"))
	if t.Keys != nil && t.Keys.Def.Type.Format == "" {
		t.Keys = e.inPlace(t.Keys, at)
	} else {
		t.Keys = e.typ(t.Keys, at.inside(at.hint+" key"))
	}
	if t.Kind == model.Union {
		return e.union(t, at)
	}
	return t
}

func (e *expander) union(t *model.Type, at spot) *model.Type {
	branches, tag, seen := t.Branches, t.Tag(), map[*model.Definition]bool{}
	t.Branches = nil
	for _, branch := range branches {
		if seen[branch.Def] && !t.Exclusive {
			continue
		}
		seen[branch.Def] = true
		where := at.inside(at.hint + " " + string(branch.Resolve().Kind))
		if tag != "" {
			where.hint = branch.Resolve().Field(tag).Type.Resolve().Enum[0].Text() + " " + at.hint
		}
		if inner := branch.Def.Type; inner.Kind == model.Union {
			t.Branches = append(t.Branches, e.reference(branch, where))
		} else {
			t.Branches = append(t.Branches, e.typ(branch, where))
		}
	}
	if len(t.Branches) > 1 {
		return t
	}
	only := t.Branches[0]
	only.Nullable, only.PII, only.Doc = t.Nullable, t.PII, cmp.Or(t.Doc, only.Doc)
	return only
}

// needsAttribute reports whether t takes a @format to write.
func needsAttribute(t *model.Type) bool { return t.Format != "" && !isTime(t) }

// isTime reports whether t can be a time.Time, which keeps no spelling for
// other constraints to judge.
func isTime(t *model.Type) bool {
	plain := *t
	plain.Format = ""
	return t.Format == "date-time" && isPlainString(&plain)
}

var plainDefinitionName = regexp.MustCompile(`^\pL[\pL\d_]*$`)

func definitionName(name string) string {
	if plainDefinitionName.MatchString(name) {
		return name
	}
	return casing.Pascal(name)
}

// names hands out names that differ in Go too. It counts the claims on each.
type names map[string]int

// claim returns the first candidate that is free, or else the last with a number.
func (taken names) claim(candidates ...string) string {
	for _, name := range candidates {
		if key := casing.Camel(name); taken[key] == 0 {
			taken[key]++
			return name
		}
	}
	last := candidates[len(candidates)-1]
	taken[casing.Camel(last)]++
	return taken.claim(last + strconv.Itoa(taken[casing.Camel(last)]))
}
