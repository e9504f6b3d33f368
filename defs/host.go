package defs

import (
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

const hostHint = "put @host() after a field at the top of an input"

// checkHostFields refuses @host wherever the host could not supply it.
func (l *loader) checkHostFields(set *model.Toolset) {
	elsewhere, isArgument := &model.Type{Kind: model.Tuple}, map[*model.Field]bool{}
	for _, tool := range set.Tools {
		elsewhere.Elems = append(append(elsewhere.Elems, tool.Output), lists.Map(tool.Errors, detailsOf)...)
		first := map[string]*model.Field{}
		for _, root := range rootTypes(tool.Input) {
			elsewhere.Elems = append(elsewhere.Elems, root.Rest)
			for _, f := range root.Fields {
				if other := first[f.Name]; other != nil && other.Host != f.Host {
					l.problems.Errorf(f.Pos, "mark it in every branch", "%s has @host in only some branches of the input; another is at %s", f.Name, other.Pos)
				}
				elsewhere.Elems, first[f.Name], isArgument[f] = append(elsewhere.Elems, f.Type), f, true
			}
		}
	}
	for t := range model.Reachable(elsewhere) {
		for _, f := range t.Fields {
			f.Host = f.Host && (isArgument[f] || !l.copiedFromHost[f])
			if f.Host {
				l.problems.Errorf(f.Pos, hostHint+", in a struct that is used nowhere else", "%s has @host, but is used below the top of an input, or in a result", f.Name)
			}
		}
	}
}
