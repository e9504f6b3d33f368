package defs

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cuelang.org/go/cue"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// maxWidth limits the branches of a union with those of the unions in it. An enum counts as one.
const maxWidth = 5000

// A branch is a type, with the alternative that it was lowered from.
type branch struct {
	*model.Type
	from shape
}

// union returns the simplest type that admits what the branches do.
func (l *loader) union(n *node, branches []branch) *model.Type {
	if len(branches) == 1 {
		return branches[0].Type
	}
	branches = l.flatten(n, branches)
	if types := len(lists.Keep(branches, func(b branch) bool { return b.Enum == nil })); types > model.MaxBranches {
		l.errorf(n.pos(), "list fewer, and do not join unions with &", "the union has %d branches, and the limit is %d", types, model.MaxBranches)
		return l.anyType(n)
	}
	branches = l.preferDefault(l.withoutDefaults(n, branches))
	t := &model.Type{Kind: model.Union, Exclusive: l.exclusive(branches)}

	nullable, private := false, false
	for _, b := range branches {
		if b.Kind == model.Null {
			nullable, private = true, private || b.PII
			continue
		}
		if b.Enum == nil {
			b.Doc = l.branchDoc(b.from)
		} else if b.from.constant != "" {
			model.DescribeConstant(b.Type, b.from.constant, l.branchDoc(b.from))
		}
		b.Pos = l.pos(b.from.pos(n))
		t.Branches = append(t.Branches, b.Type)
	}
	t.Branches = model.MergeEnums(t.Branches)
	if !t.Exclusive {
		dropCovered(t)
		l.joinEnums(t)
	}
	nullable = nullable || t.Nullable
	switch len(t.Branches) {
	case 0:
		return &model.Type{Kind: model.Null, PII: private}
	case 1:
		t = t.Branches[0]
	default:
		t.PII = lists.All(t.Branches, func(b *model.Type) bool { return b.PII })
	}
	if l.width(t) > maxWidth {
		l.errorf(n.pos(), "list each type once", "the union has more than %d branches, with those of the unions in it", maxWidth)
		return l.anyType(n)
	}
	t.Nullable = false
	t.Nullable = nullable && !hasNull(t)
	return t
}

// width counts the types that a value may have to be tried against.
func (l *loader) width(t *model.Type) (n int) {
	if t.Kind == model.Ref && !isUnfinished(t.Def.Type) {
		named := l.definitions[t.Def]
		if named.width == 0 {
			named.width = l.width(t.Def.Type)
		}
		return named.width
	}
	for _, b := range t.Branches {
		n += l.width(b)
	}
	return max(n, 1)
}

// hasNull is AdmitsNull, but takes nothing for granted of an unfinished definition.
func hasNull(t *model.Type) bool {
	if t.Kind == model.Ref && !t.Nullable {
		return hasNull(t.Def.Type)
	}
	return t.Nullable || t.Kind == model.Null || t.Kind == model.Any && !isUnfinished(t) || slices.ContainsFunc(t.Branches, hasNull)
}

// flatten unpacks the branches that a format made from whole definitions.
func (l *loader) flatten(n *node, branches []branch) (flat []branch) {
	for _, b := range branches {
		if b.Nullable {
			b.Nullable, flat = false, append(flat, branch{&model.Type{Kind: model.Null}, b.from})
		}
		if b.Exclusive {
			l.errorf(b.from.pos(n), "put the @format in the definition", "a format cannot narrow a matchN inside a union")
		}
		if b.Kind != model.Union {
			flat = append(flat, b)
		}
		for _, inner := range b.Branches {
			flat = append(flat, branch{inner, b.from})
		}
	}
	return flat
}

// withoutDefaults drops each default that is a value of another branch. To CUE
// one that breaks the type beside it widens that type, which is seldom meant,
// unless it is {} or [].
func (l *loader) withoutDefaults(n *node, branches []branch) []branch {
	for i := len(branches) - 1; i >= 0; i-- {
		b := branches[i]
		value, isConstant := l.onlyValue(b)
		if !isConstant || !b.from.marked && (b.from.branch != nil || !isDefault(n.value, value)) {
			continue
		}
		switch wider, broken := l.admitting(b, value, branches); {
		case wider != nil:
			wider.PII = wider.PII || b.PII
			branches = slices.Delete(branches, i, i+1)
		case broken != nil && value != "{}" && value != "[]":
			short := shorten(string(value))
			l.errorf(b.from.pos(n), "change the default, or admit it on purpose with one more branch: *"+short+" | "+short+" | ...",
				"the default %s breaks its own constraints: %s", short, strings.Join(broken, "; "))
		}
	}
	return branches
}

// onlyValue returns the value of a branch that has just one.
func (l *loader) onlyValue(b branch) (model.Value, bool) {
	if enum := b.Resolve().Enum; len(enum) == 1 {
		return enum[0], !b.AdmitsNull()
	}
	if b.Kind == model.Ref || !l.isFixed(l.nodeOf(b.from.value)) {
		return "", false
	}
	value, err := constant(b.from.value)
	return value, err == nil
}

func isDefault(v cue.Value, value model.Value) bool {
	preferred, _ := constant(v)
	return preferred == value
}

// admitting returns another branch that admits b's one value, or else why the
// branch that looks meant to does not.
func (l *loader) admitting(b branch, value model.Value, branches []branch) (wider *model.Type, broken []string) {
	for _, other := range branches {
		if other.Type == b.Type || other.Enum != nil && !slices.Contains(other.Enum, value) || l.kindsOfBranch(other)&familyOf(value) == 0 {
			continue
		}
		found := misfits(other.Type, value)
		if len(found) == 0 {
			return other.Type, nil
		}
		isTagged := (&model.Type{Kind: model.Union, Branches: []*model.Type{b.Type, other.Type}}).Tag() != ""
		if _, single := l.onlyValue(other); !single && other.Resolve().Enum == nil && !isTagged {
			broken = found
		}
	}
	return nil, broken
}

// kindsOfBranch goes by the shape, since a definition's type may be unfinished.
func (l *loader) kindsOfBranch(b branch) model.Kinds {
	if b.Kind == model.Ref && b.Resolve().Enum != nil && !b.AdmitsNull() {
		return model.KindOf(b.Resolve().Enum[0]) | choose(b.Resolve().Kind == model.Number, model.Numbers, 0)
	}
	return l.kindsOf(b.from)
}

// preferDefault moves the default to the front if a value can match it and an
// earlier struct too. CUE takes the default then, and toolgen the first.
func (l *loader) preferDefault(branches []branch) []branch {
	for i, b := range branches {
		overlaps := func(earlier branch) bool { return !earlier.from.marked && !model.Disjoint(earlier.Type, b.Type) }
		isPreferred := b.from.marked || b.Kind == model.Ref && slices.ContainsFunc(l.shapesOf(l.definitions[b.Def]), func(s shape) bool { return s.marked })
		if isPreferred && b.Enum == nil && l.kindsOfBranch(b)&composites != 0 && slices.ContainsFunc(branches[:i], overlaps) {
			return slices.Concat([]branch{b}, branches[:i], branches[i+1:])
		}
	}
	return branches
}

// dropCovered removes the branches and constants that another branch admits.
// What was masked in them stays masked.
func dropCovered(t *model.Type) {
	// From the end, so that the first of two equal branches stays.
	for i, b := range slices.Backward(t.Branches) {
		for _, wider := range t.Branches {
			if wider == b || slices.ContainsFunc(rootTypes(wider), isUnfinished) {
				continue
			}
			constants := len(b.Enum)
			b.Enum = slices.DeleteFunc(b.Enum, func(v model.Value) bool { return len(misfits(wider, v)) == 0 })
			tookConstants := len(b.Enum) < constants
			tookAll := tookConstants && len(b.Enum) == 0 || covers(wider, b)
			if (tookConstants || tookAll) && !model.Same(wider, b) && model.Reaches(b, mayBePII) {
				wider.PII = true
			}
			if tookAll {
				t.Nullable = t.Nullable || hasNull(b)
				t.Branches = slices.Delete(t.Branches, i, i+1)
				break
			}
		}
	}
}

// covers is [model.Covers] for a branch that is the same as t or has no limits,
// since one that is written with limits is expected to have a Go field.
func covers(wider, t *model.Type) bool {
	w := wider.Resolve()
	return model.Same(wider, t) || w.Kind == model.Any || unconstrained(w) && model.Covers(wider, t)
}

func mayBePII(t *model.Type) bool { return t.PII || isUnfinished(t) }

// joinEnums makes one enum of a union whose branches are all constants of one
// kind, as in `#Status | "all"`.
func (l *loader) joinEnums(t *model.Type) {
	if len(t.Branches) < 2 || slices.ContainsFunc(t.Branches, func(b *model.Type) bool {
		return b.Resolve().Enum == nil || b.Resolve().Kind.Family() != t.Branches[0].Resolve().Kind.Family()
	}) {
		return
	}
	for i, b := range t.Branches {
		if b.Kind != model.Ref {
			continue
		}
		enum := b.Unnamed()
		enum.Pos, enum.Nullable, enum.Enum, enum.EnumDocs = b.Pos, false, slices.Clone(enum.Enum), maps.Clone(enum.EnumDocs)
		if len(enum.Enum) == 1 {
			model.DescribeConstant(enum, enum.Enum[0], cmp.Or(b.Doc, b.Def.Doc))
		}
		l.spend(len(enum.Enum) / branchesPerStep)
		t.Branches[i], t.Nullable = enum, t.Nullable || hasNull(b)
	}
	t.Branches = model.MergeEnums(t.Branches)
}
