package lint

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A site is a field, or the root of an input, an output or an error's details.
type site struct {
	place
	field  *model.Field // nil at a root
	masked bool         // @pii stands on something around it
}

// A reach is which of a tool's types a rule looks at.
type reach struct{ inputs, results, hostFields bool }

var (
	inputs     = reach{inputs: true}
	results    = reach{results: true} // outputs, and errors' details
	everything = reach{inputs: true, results: true}
	logged     = reach{inputs: true, results: true, hostFields: true}
)

// sites returns every site once. A definition's fields come with the first tool
// that uses it, and again with each tool that ignores the rule, so that one
// tool's ignore hides nothing from another.
func (p *pass) sites(r reach) []site {
	ignoring := lists.Keep(p.set.Tools, func(tool *model.Tool) bool { return len(p.settings.forTool(p.rule.ID, tool)) > 0 })
	if ignoring == nil {
		return p.walks[r]()
	}
	return sitesIn(p.set, r, lists.Set(ignoring))
}

func sitesIn(set *model.Toolset, r reach, ignoring map[*model.Tool]bool) []site {
	w, shared := walker{reach: r}, map[part]bool{}
	for _, tool := range set.Tools {
		w.tool, w.seen = tool, shared
		if ignoring[tool] {
			w.seen = map[part]bool{}
		}
		if r.inputs {
			w.root("input", "", tool.Input)
		}
		if r.results {
			w.root("output", "output.", tool.Output)
			for _, e := range tool.Errors {
				w.root(e.Code, e.Code+".", e.Details)
			}
		}
	}
	return w.sites
}

// fields is sites without the roots.
func (p *pass) fields(r reach) []site {
	return lists.Drop(p.sites(r), func(s site) bool { return s.field == nil })
}

type walker struct {
	reach
	tool  *model.Tool
	seen  map[part]bool
	sites []site
}

func (w *walker) root(key, prefix string, t *model.Type) {
	if t != nil {
		where := atSetting(w.tool, key)
		where.path, where.typ = "the "+key, t
		w.walk(site{place: where}, prefix)
	}
}

// maxPath keeps paths, and so the walk, from growing with the depth.
const maxPath = 200

func (w *walker) walk(s site, prefix string) {
	w.sites = append(w.sites, s)
	if len(prefix) > maxPath {
		prefix = "..."
	}
	for _, object := range parts(s.typ) {
		object.masked = object.masked || s.masked
		if object.Kind != model.Object || w.seen[object] {
			continue
		}
		w.seen[object] = true
		for _, f := range object.Fields {
			if !f.Host || w.hostFields {
				path := prefix + wording.Name(f.Name)
				w.walk(site{place{f.Pos, w.tool, path, f.Type}, f, object.masked}, path+".")
			}
		}
	}
}

// A part is a type that is no reference, with whether @pii covers it.
type part struct {
	*model.Type
	masked bool
}

// parts returns a type and its items, map values and branches, through
// references but not into fields.
func parts(root *model.Type) (all []part) {
	seen := map[*model.Definition]bool{}
	var add func(t *model.Type, masked bool)
	add = func(t *model.Type, masked bool) {
		if t == nil || t.Kind == model.Ref && seen[t.Def] {
			return
		}
		masked = masked || t.PII
		if t.Kind == model.Ref {
			seen[t.Def] = true
			add(t.Def.Type, masked)
			return
		}
		all = append(all, part{t, masked})
		for _, inner := range slices.Concat(t.Elems, t.Branches) {
			add(inner, masked)
		}
		add(t.Items, masked)
		if !isOpen(t) { // the `...` of an open struct is not a type that its author wrote
			add(t.Rest, masked)
		}
	}
	add(root, false)
	return all
}

func isOpen(t *model.Type) bool { return t.Rest != nil && t.Rest.Kind == model.Any }

// hasPart reports whether any of a type's parts passes the test.
func hasPart(root *model.Type, test func(*model.Type) bool) bool {
	return slices.ContainsFunc(parts(root), func(p part) bool { return test(p.Type) })
}

// shows reports whether a part that @pii does not cover passes the test.
func (s site) shows(test func(*model.Type) bool) bool {
	return !s.masked && slices.ContainsFunc(parts(s.typ), func(p part) bool { return !p.masked && test(p.Type) })
}

// members returns the fields of a type's parts: of an input, the arguments that
// a model sends.
func members(root *model.Type) []*model.Field {
	var fields []*model.Field
	for _, t := range parts(root) {
		fields = append(fields, t.Fields...)
	}
	return slices.DeleteFunc(fields, func(f *model.Field) bool { return f.Host })
}
