package importer

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// through looks past nameless types that only stand for another.
func (g *graph) through(t *model.Type) *model.Type {
	t = new(*t)
	for t.Def.Name == "" && t.Def.Type.Kind == model.Ref && g.remarks[t.Def] == nil && !g.apart[t.Def] {
		inner := t.Def.Type
		t.Def, t.Nullable, t.Doc = inner.Def, t.Nullable || inner.Nullable, cmp.Or(t.Doc, inner.Doc)
	}
	return t
}

// maxWidth limits the branches of a union together with those of the unions in
// it, which can double at each level.
const maxWidth = 5000

// settle gives a union the shape that the model asks for: flat, with null as a
// flag and its constants in one enum. It waits until the branches are whole,
// which in a recursive schema they are not while it is being lowered.
func (l *lowerer) settle(def *model.Definition) {
	t := def.Type
	if l.widths[def] > 0 || t.Kind != model.Union {
		return
	}
	for _, branch := range t.Branches {
		l.settle(branch.Def)
		l.widths[def] += max(1, l.widths[branch.Def])
	}
	if l.widths[def] > maxWidth {
		*t, l.widths[def] = *l.overflow(def, l.places[def]), 1
		return
	}
	l.settleOverlap(def)

	given := t.Branches
	t.Branches = nil
	for _, branch := range given {
		if t.Exclusive && l.published && branch.Def.Name == "" && branch.Def.Type.Nullable {
			branch = l.setApart(branch) // it was a definition, or its null would have been lifted
		}
		l.addBranch(def, branch)
	}
	if !t.Exclusive && slices.ContainsFunc(t.Branches, func(b *model.Type) bool { return b.Resolve().Kind == model.Any }) {
		for _, branch := range t.Branches {
			l.remark(def, l.remarks[branch.Def]...)
		}
		*t = model.Type{Kind: model.Any}
		return
	}
	l.mergeEnums(t)
	if n := len(lists.Keep(t.Branches, func(b *model.Type) bool { return b.Def.Type.Enum == nil || b.Def.Name != "" })); n > model.MaxBranches {
		l.remark(def, l.lose(l.places[def], "not enforced: a union of %d branches (toolgen takes %d)", n, model.MaxBranches))
		*t, l.widths[def] = model.Type{Kind: model.Any}, 1
		return
	}
	l.settleBranches(def)
}

// settleOverlap leaves a union exclusive only if that refuses some value.
func (l *lowerer) settleOverlap(def *model.Definition) {
	t := def.Type
	if !t.Exclusive || l.loose[def] {
		t.Exclusive = false
		return
	}
	if l.request {
		if !model.Disjoint(t.Branches...) {
			l.warn(l.places[def], "a value may fit several branches, which the API is left to judge; read as anyOf")
		}
		t.Exclusive = false
		return
	}
	if first := slices.IndexFunc(t.Branches, (*model.Type).AdmitsNull); slices.ContainsFunc(t.Branches[first+1:], (*model.Type).AdmitsNull) {
		t.Branches = l.withoutNull(t.Branches)
	}
	t.Exclusive = len(t.Branches) > 1 && (l.published || !model.Disjoint(t.Branches...))
}

// settleBranches dissolves a union that has fewer than two, and gives a branch
// with prose a place where that can be written.
func (l *lowerer) settleBranches(def *model.Definition) {
	t := def.Type
	switch {
	case len(t.Branches) == 1:
		*t = model.Type{Kind: model.Ref, Def: t.Branches[0].Def, Doc: t.Branches[0].Doc, Nullable: t.Nullable}
	case len(t.Branches) == 0 && t.Nullable:
		*t = model.Type{Kind: model.Null}
	case len(t.Branches) == 0:
		*t = model.Type{Kind: model.Null}
		l.remark(def, l.lose(l.places[def], "not enforced: that null matches one branch of oneOf only (it matches them all)"))
	}
	for i, branch := range t.Branches {
		bracketed := slices.Contains([]model.Kind{model.Object, model.List, model.Tuple}, branch.Def.Type.Kind)
		if branch.Doc != "" && branch.Def.Name == "" && (bracketed || branch.Def.Type.Enum != nil) {
			t.Branches[i] = l.setApart(branch)
		}
	}
}

// withoutNull returns what is left of settled types once null is taken out.
func (l *lowerer) withoutNull(types []*model.Type) (left []*model.Type) {
	for _, t := range types {
		inner := t.Def.Type
		rest := &model.Type{Kind: model.Union, Exclusive: inner.Exclusive}
		l.steps--
		switch {
		case !inner.AdmitsNull() || l.steps < 0:
			left = append(left, &model.Type{Kind: model.Ref, Def: t.Def, Doc: t.Doc})
			continue
		case inner.Kind == model.Any:
			for _, each := range []*model.Type{
				{Kind: model.String}, {Kind: model.Number}, {Kind: model.Bool},
				{Kind: model.List, Items: anything()}, {Kind: model.Object, Rest: anything()},
			} {
				rest.Branches = append(rest.Branches, ref(l.add(each)))
			}
		case inner.Kind == model.Ref:
			rest.Branches = l.withoutNull([]*model.Type{inner})
		default:
			rest.Branches = l.withoutNull(inner.Branches)
		}
		if len(rest.Branches) > 0 {
			def := l.add(rest)
			l.places[def] = l.places[t.Def]
			l.settle(def)
			left = append(left, &model.Type{Kind: model.Ref, Def: def, Doc: t.Doc})
		}
	}
	return left
}

func (l *lowerer) addBranch(def *model.Definition, branch *model.Type) {
	t := def.Type
	branch = l.through(branch)
	t.Nullable, branch.Nullable = t.Nullable || branch.Nullable, false
	inner := branch.Def.Type
	switch {
	case branch.Def.Name != "" || l.apart[branch.Def]:
	case inner.Kind == model.Null:
		t.Nullable = true
		return
	case inner.Kind == model.Ref:
		l.remark(def, l.remarks[branch.Def]...)
		l.addBranch(def, &model.Type{Kind: model.Ref, Def: inner.Def, Nullable: inner.Nullable, Doc: branch.Doc})
		return
	case inner.Kind == model.Union && !t.Exclusive && !inner.Exclusive && l.steps >= 0:
		l.steps -= len(inner.Branches)
		l.remark(def, l.remarks[branch.Def]...)
		t.Nullable = t.Nullable || inner.Nullable
		for _, b := range inner.Branches {
			t.Branches = append(t.Branches, &model.Type{Kind: model.Ref, Def: b.Def, Doc: cmp.Or(b.Doc, b.Def.Doc, branch.Doc)})
		}
		return
	}
	t.Branches = append(t.Branches, branch)
}

// mergeEnums joins the nameless enums of each kind, as the loader would. It sets
// them apart where that would change a count, or what toolgen published.
func (l *lowerer) mergeEnums(t *model.Type) {
	first := map[model.Kind]*model.Type{}
	merged := map[*model.Type][]model.Value{}
	t.Branches = slices.DeleteFunc(t.Branches, func(branch *model.Type) bool {
		inner := branch.Def.Type
		if branch.Def.Name != "" || branch.Doc != "" || inner.Enum == nil {
			return false
		}
		switch into := first[inner.Kind.Family()]; {
		case into == nil:
			first[inner.Kind.Family()] = branch
		case t.Exclusive || l.published:
			*branch = *l.setApart(branch)
		default:
			merged[into] = append(merged[into], inner.Enum...)
			return true
		}
		return false
	})
	for branch, more := range merged {
		branch.Def = anonymous(enumOf(lists.Distinct(slices.Concat(branch.Def.Type.Enum, more))))
	}
}
