package defs

import (
	"cmp"

	"cuelang.org/go/cue"
	cuejson "cuelang.org/go/encoding/json"

	"github.com/toolgen-dev/toolgen/defs/internal/draw"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A suspect is a type that was composed, and so could have been misread.
type suspect struct {
	*model.Type
	node    *node
	written cue.Value // in the build as written; a definition is looked up later
}

// rootType lowers an input, an output, details or a definition.
func (l *loader) rootType(n *node, written cue.Value) *model.Type {
	outer := l.composed
	l.composed = false
	t := l.typeOf(n, format{})
	if l.composed {
		l.suspects = append(l.suspects, suspect{t, n, written})
	}
	l.composed = outer
	return t
}

// verify has CUE, on the package as it is written, judge values that are drawn
// from each suspect, and reports the first on which the two disagree.
func (l *loader) verify(isWhole bool) {
	drawer := draw.New(l.beyondCUE)
	for _, s := range l.suspects {
		l.at = s.node.pos()
		if s.node.isNamed {
			s.written = contextOf(l.written).BuildInstance(l.packages[l.at.File()]).LookupPath(s.node.value.Path())
		}
		if s.written.Exists() {
			l.verifyType(s, drawer, isWhole)
		}
	}
}

// verifyType goes on to the structs and lists in a struct of which no value could be drawn.
func (l *loader) verifyType(s suspect, drawer *draw.Drawer, isWhole bool) {
	admitted, refused := drawer.Values(s.Type)
	l.report(l.disagreement(s, admitted, choose(isWhole, refused, nil))) // what is lifted refuses nothing
	for _, f := range choose(admitted == nil, s.Fields, nil) {
		written := s.written.LookupPath(cue.MakePath(cue.Str(f.Name).Optional()))
		if written.Err() == nil && model.KindsOf(f.Type.Kind)&^composites == 0 && f.Type.Kind != model.Ref {
			l.verifyType(suspect{f.Type, s.node, written}, drawer, isWhole)
		}
	}
}

func (l *loader) disagreement(s suspect, admitted, refused []string) *problem {
	const hint = "toolgen cannot compile this type as it is composed, so write it more plainly"
	if name := l.lacking(s.Type, s.written); name != "" {
		return l.problem(l.at, hint, "toolgen would refuse the field %s in %s, and CUE admits it", name, s.node.describe())
	}
	for _, value := range admitted {
		// What CUE only finds incomplete, such as a value that fits two branches, is valid here.
		if known, err := judge(s.written, value, cue.Final()); known && err != nil {
			return l.problem(l.at, hint, "toolgen would admit %s for %s, and CUE does not: %s", value, s.node.describe(), l.cueProblem(l.at, err).Message)
		}
	}
	for _, value := range refused {
		if known, err := judge(s.written, value, cue.Concrete(true)); known && err == nil {
			return l.problem(l.at, hint, "toolgen would refuse %s for %s, and CUE admits it", value, s.node.describe())
		}
	}
	return nil
}

// lacking returns a field that CUE's struct has and t does not, which no drawn value would show.
func (l *loader) lacking(t *model.Type, v cue.Value) (name string) {
	if t.Kind != model.Object {
		return ""
	}
	fields := lists.ByKey(t.Fields, func(f *model.Field) string { return f.Name })
	for _, field := range l.membersOf(l.nodeOf(v), v).fields {
		if f := fields[field.name]; f != nil {
			name = cmp.Or(name, l.lacking(f.Type, field.value))
		} else if field.value.Err() == nil && !isBottomField(field) {
			return field.name
		}
	}
	return name
}

// judge returns what CUE has against a value of a type. If CUE panics, its verdict is not known.
func judge(t cue.Value, value string, strictness cue.Option) (known bool, err error) {
	defer func() { known = recover() == nil && known }()
	data, err := cuejson.Extract("", []byte(value))
	if err != nil {
		return false, err
	}
	return true, t.Unify(contextOf(t).BuildExpr(data)).Validate(strictness)
}
