package model

import (
	"cmp"
	"iter"
)

// MaxBranches is how many a union may have, its enums aside.
const MaxBranches = 500

// An Alternative is one of the shapes that a type admits. It is never a Ref, and
// its Nullable is to be ignored: null is an alternative of its own.
type Alternative struct {
	*Type
	Masked  bool   // it, or a type on the way to it, is PII
	Comment string // the first on the way to it, as is GoType
	GoType  *GoType
}

var null = &Type{Kind: Null}

// Alternatives returns the shapes of t, through its references and unions.
func Alternatives(t *Type) []Alternative {
	return alternatives(t, func(*Type) bool { return true })
}

// ExactAlternatives returns shapes that together admit no more than t does. For
// that, an exclusive union whose branches may overlap stays whole.
func ExactAlternatives(t *Type) []Alternative {
	return alternatives(t, func(union *Type) bool { return !union.Exclusive || Disjoint(union.Branches...) })
}

func alternatives(root *Type, opens func(union *Type) bool) []Alternative {
	var all []Alternative
	seen := map[*Type]bool{}
	var add func(t *Type, way Alternative)
	add = func(t *Type, way Alternative) {
		if seen[t] {
			return
		}
		seen[t] = true
		way = Alternative{t, way.Masked || t.PII, cmp.Or(way.Comment, t.Doc), cmp.Or(way.GoType, t.Bound)}
		switch {
		case t.Kind == Ref:
			add(t.Def.Type, Alternative{nil, way.Masked, cmp.Or(way.Comment, t.Def.Doc), way.GoType})
		case t.Kind == Union && opens(t):
			for _, branch := range t.Branches {
				add(branch, Alternative{Masked: way.Masked, GoType: way.GoType})
			}
		default:
			if t.Def != nil { // a narrowed definition
				way.GoType = cmp.Or(way.GoType, t.Def.Type.Bound)
			}
			all = append(all, way)
		}
		if t.Nullable {
			add(null, Alternative{Masked: way.Masked})
		}
	}
	add(root, Alternative{})
	return all
}

// Reachable yields every type inside t and inside the definitions that it leads to.
func Reachable(t *Type) iter.Seq[*Type] {
	return func(yield func(*Type) bool) {
		seen := map[*Definition]bool{}
		for pending := []*Type{t}; len(pending) > 0; pending = pending[1:] {
			for inner := range pending[0].All() {
				if !yield(inner) {
					return
				}
				if inner.Kind == Ref && !seen[inner.Def] {
					seen[inner.Def] = true
					pending = append(pending, inner.Def.Type)
				}
			}
		}
	}
}

// Reaches reports whether any part of t, or of a definition in it, is wanted.
func Reaches(t *Type, wanted func(*Type) bool) bool {
	for inner := range Reachable(t) {
		if wanted(inner) {
			return true
		}
	}
	return false
}

// MergeEnums joins the enums of each family of kinds into the first of them,
// which it changes. Other branches stay as they are.
func MergeEnums(branches []*Type) []*Type {
	var merged []*Type
	first := map[Kind]*Type{}
	seen := map[Value]bool{}
	for _, b := range branches {
		into := first[b.Kind.Family()]
		if b.Enum == nil || into == nil {
			merged = append(merged, b)
			for _, v := range b.Enum {
				first[b.Kind.Family()], seen[v] = b, true
			}
			continue
		}
		for _, v := range b.Enum {
			if !seen[v] {
				into.Enum, seen[v] = append(into.Enum, v), true
			}
			DescribeConstant(into, v, b.EnumDocs[v])
		}
		keepShared(into, b)
	}
	if both := first[Bool]; both != nil && len(both.Enum) == 2 {
		both.Enum = nil
	}
	return merged
}

// keepShared leaves an enum only what also holds for the other's constants.
func keepShared(enum, other *Type) {
	if enum.Kind != other.Kind || enum.Sized != other.Sized || enum.Format != other.Format || enum.Def != other.Def {
		enum.Format, enum.Def = "", nil
	}
	if enum.Kind != other.Kind || enum.Sized != other.Sized {
		enum.Sized = ""
	}
	if enum.Kind != other.Kind {
		enum.Kind = Number
	}
	enum.PII = enum.PII || other.PII
}

// DescribeConstant gives one of an enum's constants a comment, unless it has one.
func DescribeConstant(enum *Type, v Value, doc string) {
	if doc == "" || enum.EnumDocs[v] != "" {
		return
	}
	if enum.EnumDocs == nil {
		enum.EnumDocs = map[Value]string{}
	}
	enum.EnumDocs[v] = doc
}
