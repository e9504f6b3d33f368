package defs

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

const hostHint = "put @host() after a field at the top of an input"

// checkHostFields refuses @host wherever the host could not supply it.
func (l *loader) checkHostFields(set *model.Toolset) {
	seen := map[*model.Type]bool{}
	var refuseIn func(*model.Type)
	refuseIn = func(root *model.Type) {
		for t := range root.All() {
			if t.Kind == model.Ref && !seen[t.Def.Type] {
				seen[t.Def.Type] = true
				refuseIn(t.Def.Type)
			}
			for _, f := range t.Fields {
				if f.Host && l.copiedFromHost[f] && !isAtTopOfInput(set, f) {
					f.Host = false
				} else if f.Host {
					l.problems.Errorf(f.Pos, hostHint+", in a struct that is used nowhere else",
						"%s has @host, but is used below the top of an input, or in a result", f.Name)
				}
			}
		}
	}
	for _, tool := range set.Tools {
		refuseIn(tool.Output)
		for _, e := range tool.Errors {
			refuseIn(e.Details)
		}
		first := map[string]*model.Field{}
		for _, root := range rootTypes(tool.Input) {
			refuseIn(root.Rest)
			for _, f := range root.Fields {
				refuseIn(f.Type)
				if other := first[f.Name]; other != nil && other.Host != f.Host {
					l.problems.Errorf(f.Pos, "mark it in every branch", "%s has @host in only some branches of the input; another is at %s", f.Name, other.Pos)
				}
				first[f.Name] = f
			}
		}
	}
}

func isAtTopOfInput(set *model.Toolset, f *model.Field) bool {
	return slices.ContainsFunc(set.Tools, func(tool *model.Tool) bool {
		return slices.ContainsFunc(rootTypes(tool.Input), func(root *model.Type) bool { return slices.Contains(root.Fields, f) })
	})
}
