package model

import (
	"reflect"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// The relations in this file answer true only when they are sure.

// Unmet returns the limits of other that a value of t may break. The two are of
// one family of kinds, and neither is a Ref.
func Unmet(t, other *Type) []Limit {
	spelled := *other
	switch other.Kind {
	case Int:
		spelled.Min, spelled.Max = lower.end(other), upper.end(other)
	case Tuple:
		spelled.Size = Count(other)
	}
	return slices.DeleteFunc(Limits(&spelled), func(l Limit) bool { return l.implied(t, l.Value) })
}

// Covers reports whether wider admits all of t's values, null aside.
func Covers(wider, t *Type) bool {
	w, r := wider.Resolve(), t.Resolve()
	switch {
	case w.Kind == Any || Same(wider, t):
		return true
	case !IsScalar(w) || !IsScalar(r) || kindsByKind[r.Kind]&^kindsByKind[w.Kind] != 0:
		return false
	case w.Enum != nil:
		return r.Enum != nil && isSubset(r.Enum, w.Enum)
	}
	return (w.Format == "" || w.Format == r.Format && w.Time == r.Time) && isSubset(w.Excluded, r.Excluded) && len(Unmet(r, w)) == 0
}

// IsScalar reports whether t is a boolean, a number or a string.
func IsScalar(t *Type) bool { return t.Kind == Bool || t.Kind == String || t.Kind.Family() == Number }

func isSubset(some, all []Value) bool { return len(lists.Without(some, all)) == 0 }

// Same reports whether two types admit the same values and mask the same parts,
// whatever their places and comments.
func Same(a, b *Type) bool {
	if a == nil || b == nil {
		return a == b
	}
	if !a.Bound.Is(b.Bound) {
		return false
	}
	if a.Kind == Ref || b.Kind == Ref {
		return a.Kind == b.Kind && a.Def == b.Def && a.Nullable == b.Nullable && a.PII == b.PII
	}
	return a.Kind == b.Kind && slices.EqualFunc(a.Fields, b.Fields, sameField) &&
		slices.EqualFunc(a.Elems, b.Elems, Same) && slices.EqualFunc(a.Branches, b.Branches, Same) &&
		slices.EqualFunc([]*Type{a.Items, a.Keys, a.Rest}, []*Type{b.Items, b.Keys, b.Rest}, Same) &&
		reflect.DeepEqual(ownConstraints(*a), ownConstraints(*b))
}

func sameField(a, b *Field) bool {
	return a.Name == b.Name && a.Required == b.Required && a.Host == b.Host && a.Default == b.Default && Same(a.Type, b.Type)
}

// ownConstraints strips t of its inner types and of all that is no constraint.
func ownConstraints(t Type) Type {
	t.Pos, t.Doc, t.EnumDocs, t.Def, t.Bound = Pos{}, "", nil, nil, nil
	t.Fields, t.Elems, t.Branches, t.Items, t.Keys, t.Rest = nil, nil, nil, nil, nil, nil
	t.Comparisons, t.Conditionals, t.Choices = slices.Clone(t.Comparisons), slices.Clone(t.Conditionals), slices.Clone(t.Choices)
	for i := range t.Comparisons {
		t.Comparisons[i].Pos = Pos{}
	}
	for i := range t.Conditionals {
		t.Conditionals[i].Pos = Pos{}
	}
	for i := range t.Choices {
		t.Choices[i].Pos = Pos{}
	}
	return t
}

// How far Disjoint looks before it gives up.
const (
	stepsPerType  = 1000
	maxFieldDepth = 4
)

// Disjoint reports whether no value is of two of the types.
func Disjoint(types ...*Type) bool {
	nullable := slices.IndexFunc(types, (*Type).AdmitsNull)
	if slices.ContainsFunc(types[nullable+1:], (*Type).AdmitsNull) {
		return false
	}
	if len(types) < 2 || (&Type{Kind: Union, Branches: types}).Tag() != "" || distinctConstants(types) {
		return true
	}
	s := &separator{steps: stepsPerType * len(types)}
	for i, a := range types {
		if slices.ContainsFunc(types[:i], func(b *Type) bool { return !s.disjoint(a, b, 0) }) {
			return false
		}
	}
	return true
}

// distinctConstants reports whether the types are enums that share no constant.
func distinctConstants(types []*Type) bool {
	taken := map[Value]bool{}
	for _, t := range types {
		enum := t.Resolve().Enum
		if len(enum) == 0 || slices.ContainsFunc(enum, func(v Value) bool { return taken[v] }) {
			return false
		}
		for _, v := range enum {
			taken[v] = true
		}
	}
	return true
}

// A separator tells types apart within a number of steps.
type separator struct{ steps int }

func (s *separator) disjoint(a, b *Type, depth int) bool {
	s.steps--
	if s.steps < 0 || depth > maxFieldDepth || a.AdmitsNull() && b.AdmitsNull() {
		return false
	}
	a, b = a.Resolve(), b.Resolve()
	if b.Kind == Union {
		a, b = b, a
	}
	switch {
	case a.Kind == Any || b.Kind == Any:
		return false
	case a.Kind == Union:
		return !slices.ContainsFunc(a.Branches, func(branch *Type) bool { return !s.disjoint(branch, b, depth) })
	case a.Kind.Family() != b.Kind.Family():
		return true
	case a.Kind == Object:
		return s.requiresWhatIsRefused(a, b, depth) || s.requiresWhatIsRefused(b, a, depth)
	}
	return distinctConstants([]*Type{a, b})
}

func (s *separator) requiresWhatIsRefused(a, b *Type, depth int) bool {
	return slices.ContainsFunc(a.Fields, func(f *Field) bool {
		if !f.Required || s.steps < 0 {
			return false
		}
		if other := b.Field(f.Name); other != nil {
			return s.disjoint(f.Type, other.Type, depth+1)
		}
		return b.Rest == nil
	})
}
