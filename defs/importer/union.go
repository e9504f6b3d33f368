package importer

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// through looks past nameless types that only stand for another.
func (g *graph) through(t *model.Type) *model.Type {
	t = new(*t)
	for t.Def.Name == "" && t.Def.Type.Kind == model.Ref && g.remarks[t.Def] == nil {
		inner := t.Def.Type
		t.Def, t.Nullable, t.Doc = inner.Def, t.Nullable || inner.Nullable, cmp.Or(t.Doc, inner.Doc)
	}
	return t
}

// settle gives a union the shape that the model asks for: flat, with null as a
// flag and its constants in one enum. It waits until the branches are whole,
// which in a recursive schema they are not while it is being lowered.
func (l *lowerer) settle(def *model.Definition) {
	t := def.Type
	if l.settled[def] || t.Kind != model.Union {
		return
	}
	l.settled[def] = true
	nulls := 0
	for _, branch := range t.Branches {
		l.settle(branch.Def)
		if branch.AdmitsNull() {
			nulls++
		}
	}
	// Where a branch has lost a constraint, a valid value may now match two.
	if t.Exclusive && (len(t.Branches) == 1 || l.loose[def] || !l.published && nulls < 2 && l.pairwiseDisjoint(t.Branches)) {
		t.Exclusive = false
	}

	given := t.Branches
	t.Branches = nil
	for _, branch := range given {
		l.addBranch(def, branch, nulls < 2)
	}
	if !t.Exclusive {
		if i := slices.IndexFunc(t.Branches, func(b *model.Type) bool { return b.Resolve().Kind == model.Any }); i >= 0 {
			for _, branch := range t.Branches {
				l.remark(def, l.remarks[branch.Def]...)
			}
			*t = model.Type{Kind: model.Any}
			return
		}
		l.mergeEnums(t)
	}
	switch len(t.Branches) {
	case 0:
		*t = model.Type{Kind: model.Null}
	case 1:
		*t = model.Type{Kind: model.Ref, Def: t.Branches[0].Def, Doc: t.Branches[0].Doc, Nullable: t.Nullable}
	}
}

// addBranch adds a branch to a union. soleNull says that no two branches admit null.
func (l *lowerer) addBranch(def *model.Definition, branch *model.Type, soleNull bool) {
	t := def.Type
	if t.Exclusive && !soleNull && branch.AdmitsNull() {
		l.apart[branch.Def] = true // null must go on counting for each branch
		t.Branches = append(t.Branches, branch)
		return
	}
	branch = l.through(branch)
	t.Nullable, branch.Nullable = t.Nullable || branch.Nullable, false
	inner := branch.Def.Type
	switch {
	case branch.Def.Name != "":
	case inner.Kind == model.Null:
		t.Nullable = true
		return
	case inner.Kind == model.Ref:
		l.remark(def, l.remarks[branch.Def]...)
		l.addBranch(def, &model.Type{Kind: model.Ref, Def: inner.Def, Nullable: inner.Nullable, Doc: branch.Doc}, soleNull)
		return
	case inner.Kind == model.Union && !t.Exclusive && !inner.Exclusive && l.steps >= 0:
		l.steps -= len(inner.Branches)
		l.remark(def, l.remarks[branch.Def]...)
		t.Nullable = t.Nullable || inner.Nullable
		for _, b := range inner.Branches {
			t.Branches = append(t.Branches, &model.Type{Kind: model.Ref, Def: b.Def, Doc: cmp.Or(b.Doc, branch.Doc)})
		}
		return
	}
	t.Branches = append(t.Branches, branch)
}

// mergeEnums joins the nameless enums of each kind, as CUE will. One that has
// prose, or that toolgen published on its own, stays apart.
func (l *lowerer) mergeEnums(t *model.Type) {
	first := map[model.Kind]*model.Type{}
	merged := map[*model.Type][]model.Value{}
	t.Branches = slices.DeleteFunc(t.Branches, func(branch *model.Type) bool {
		inner := branch.Def.Type
		if branch.Def.Name != "" || inner.Enum == nil {
			return false
		}
		into := first[inner.Kind]
		switch {
		case into == nil:
			first[inner.Kind] = branch
			return false
		case l.published || branch.Doc != into.Doc:
			l.apart[branch.Def] = true
			return false
		}
		merged[into] = append(merged[into], inner.Enum...)
		return true
	})
	for branch, more := range merged {
		inner := branch.Def.Type
		joined := &model.Type{Kind: inner.Kind, Enum: distinct(slices.Concat(inner.Enum, more))}
		if joined.Kind == model.Bool && len(joined.Enum) == 2 {
			joined.Enum = nil
		}
		branch.Def = anonymous(joined)
	}
}

func (l *lowerer) pairwiseDisjoint(branches []*model.Type) bool {
	if (&model.Type{Kind: model.Union, Branches: branches}).Tag() != "" || distinctConstants(branches) {
		return true
	}
	for i, a := range branches {
		for _, b := range branches[:i] {
			if !l.disjoint(a, b, 0) {
				return false
			}
		}
	}
	return true
}

// distinctConstants reports whether the types are enums that share no value.
func distinctConstants(types []*model.Type) bool {
	var values []model.Value
	for _, t := range types {
		if t.Resolve().Enum == nil {
			return false
		}
		values = append(values, t.Resolve().Enum...)
	}
	return len(distinct(values)) == len(values)
}

// disjoint reports whether it is evident that no value is of both types.
func (l *lowerer) disjoint(a, b *model.Type, depth int) bool {
	const maxDepth = 4
	if l.steps--; l.steps < 0 || depth > maxDepth || a.AdmitsNull() && b.AdmitsNull() {
		return false
	}
	a, b = a.Resolve(), b.Resolve()
	if b.Kind == model.Union {
		a, b = b, a
	}
	family := func(t *model.Type) model.Kind {
		return cmp.Or(map[model.Kind]model.Kind{model.Int: model.Number, model.Tuple: model.List}[t.Kind], t.Kind)
	}
	switch {
	case a.Kind == model.Any || b.Kind == model.Any:
		return false
	case a.Kind == model.Union:
		return !slices.ContainsFunc(a.Branches, func(branch *model.Type) bool { return !l.disjoint(branch, b, depth) })
	case family(a) != family(b):
		return true
	case a.Kind == model.Object:
		return l.requiresWhatIsRefused(a, b, depth) || l.requiresWhatIsRefused(b, a, depth)
	}
	return distinctConstants([]*model.Type{a, b})
}

func (l *lowerer) requiresWhatIsRefused(a, b *model.Type, depth int) bool {
	return slices.ContainsFunc(a.Fields, func(f *model.Field) bool {
		if !f.Required {
			return false
		}
		if other := b.Field(f.Name); other != nil {
			return l.disjoint(f.Type, other.Type, depth+1)
		}
		return b.Rest == nil
	})
}
