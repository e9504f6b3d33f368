package defs

import (
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// Limits on a union. An enum counts as one branch.
const (
	maxBranches = 500
	maxWidth    = 5000
)

// A branch is a type, with the alternative that it was lowered from.
type branch struct {
	*model.Type
	from *value
}

// union returns the simplest type that admits what the branches do.
func (l *loader) union(n *node, branches []branch) *model.Type {
	if len(branches) == 1 {
		return branches[0].Type
	}
	branches = l.flatten(branches)
	types := 0
	for _, b := range branches {
		if b.Enum == nil {
			types++
		}
	}
	if types > maxBranches {
		l.errorf(n.pos(), "list fewer, and do not join unions with &", "the union has %d branches, and the limit is %d", types, maxBranches)
		return l.anyType(n)
	}
	branches = l.withoutDefaults(branches)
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
			describeConstant(b.Type, b.from.constant, l.constantDoc(b.from))
		}
		b.Pos = l.pos(b.from.pos())
		t.Branches = append(t.Branches, b.Type)
	}
	t.Branches = mergeConstants(t.Branches)
	if !t.Exclusive {
		nullable = dropCovered(t) || nullable
		nullable = l.joinEnums(t) || nullable
	}
	switch len(t.Branches) {
	case 0:
		return &model.Type{Kind: model.Null, PII: private}
	case 1:
		t = t.Branches[0]
	default:
		t.PII = !slices.ContainsFunc(t.Branches, func(b *model.Type) bool { return !b.PII })
	}
	if l.width(t) > maxWidth {
		l.errorf(n.pos(), "list each type once", "the union has more than %d branches, with those of the unions in it", maxWidth)
		return l.anyType(n)
	}
	t.Nullable = nullable && !hasNull(t)
	return t
}

// width counts the types that a value may have to be tried against.
func (l *loader) width(t *model.Type) (n int) {
	if t.Kind == model.Ref {
		if n = l.widths[t.Def]; n == 0 {
			if n = l.width(t.Def.Type); !isUnfinished(t.Def.Type) {
				l.widths[t.Def] = n
			}
		}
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
func (l *loader) flatten(branches []branch) (flat []branch) {
	for _, b := range branches {
		if b.Nullable {
			b.Nullable, flat = false, append(flat, branch{&model.Type{Kind: model.Null}, b.from})
		}
		if b.Exclusive {
			l.errorf(b.from.pos(), "put the @format in the definition", "a format cannot narrow a matchN inside a union")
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
// one that breaks the type beside it widens that type, which is seldom meant.
func (l *loader) withoutDefaults(branches []branch) []branch {
	for i := 0; i < len(branches); i++ {
		b := branches[i]
		if !b.from.marked() {
			continue
		}
		constant, ok := onlyValue(b.Type)
		if !ok {
			continue
		}
		var broken []string
		admitted := slices.ContainsFunc(branches, func(other branch) bool {
			alike := l.kindsOfValue(other.from)&l.kindsOfValue(b.from) != 0 || isNumeric(b.Type) && isNumeric(other.Resolve())
			if other == b || !alike {
				return false
			}
			if other.Enum != nil {
				return slices.Contains(other.Enum, constant)
			}
			found := misfits(other.Type, constant)
			if len(found) == 0 {
				other.PII = other.PII || b.PII
			} else if _, single := onlyValue(other.Type); !single && other.Resolve().Enum == nil && !tagged(b.Type, other.Type) {
				broken = found
			}
			return len(found) == 0
		})
		if !admitted && broken != nil {
			short := shorten(string(constant))
			l.errorf(b.from.pos(), "change the default, or admit it on purpose with one more branch: *"+short+" | "+short+" | ...",
				"the default %s breaks its own constraints: %s", short, strings.Join(broken, "; "))
		}
		if admitted {
			branches = slices.Delete(branches, i, i+1)
			i--
		}
	}
	return branches
}

func tagged(branches ...*model.Type) bool {
	return (&model.Type{Kind: model.Union, Branches: branches}).Tag() != ""
}

// exclusive reports whether a value can match two branches of a matchN(1, ...).
// A union is exclusive as a whole or not at all.
func (l *loader) exclusive(branches []branch) bool {
	if !slices.ContainsFunc(branches, func(b branch) bool {
		return slices.ContainsFunc(b.from.picks, func(p pick) bool { return p.exclusive })
	}) {
		return false
	}
	var forks []ast.Expr
	var matchN ast.Expr
	expressible := true
	for i, a := range branches {
		l.spendOn(a.from.node.terms[0].expr, i)
		for _, b := range branches[:i] {
			bothConstant := a.Enum != nil && b.Enum != nil
			shared := l.kindsOfValue(a.from) & l.kindsOfValue(b.from)
			if a.from == b.from || shared == 0 || bothConstant && a.Enum[0] != b.Enum[0] || shared == structKind && tagged(a.Type, b.Type) {
				continue
			}
			fork := 0
			for a.from.picks[fork].index == b.from.picks[fork].index {
				fork++
			}
			p := a.from.picks[fork]
			if appendNew(&forks, p.union); p.exclusive {
				matchN = p.union
				expressible = expressible && !bothConstant && shared&nullKind == 0
			}
		}
	}
	if matchN != nil && (len(forks) > 1 || !expressible) {
		l.errorf(matchN.Pos(), "give an inner union a #Definition, and let only one branch admit null or the same constant",
			"matchN(1, ...) is not supported with branches that overlap like this")
	}
	return matchN != nil
}

// dropCovered removes the branches and constants that another branch admits,
// and reports whether null went with them.
func dropCovered(t *model.Type) (nullable bool) {
	// From the end, so that the first of two equal branches stays.
	for i := len(t.Branches) - 1; i >= 0; i-- {
		b := t.Branches[i]
		for _, wider := range t.Branches {
			if wider == b || slices.ContainsFunc(rootTypes(wider), isUnfinished) {
				continue
			}
			before := len(b.Enum)
			b.Enum = slices.DeleteFunc(b.Enum, func(v model.Value) bool { return len(misfits(wider, v)) == 0 })
			gone := before > 0 && len(b.Enum) == 0 || covers(wider, b)
			wider.PII = wider.PII || b.PII && len(b.Enum) < before || gone && reaches(b, mayBePII) && !sameType(wider, b)
			if gone {
				nullable = nullable || hasNull(b)
				t.Branches = slices.Delete(t.Branches, i, i+1)
				break
			}
		}
	}
	return nullable
}

func covers(wider, t *model.Type) bool {
	w, r := wider.Resolve(), t.Resolve()
	return w.Kind == model.Any || sameType(wider, t) ||
		unconstrained(w) && (w.Kind == r.Kind && r.Sized != "uint64" || w.Kind == model.Number && r.Kind == model.Int)
}

func mayBePII(t *model.Type) bool { return t.PII || isUnfinished(t) }

// reaches reports whether any part of t, or of a definition in it, is wanted.
func reaches(t *model.Type, wanted func(*model.Type) bool) bool {
	seen := map[*model.Definition]bool{}
	for pending := []*model.Type{t}; len(pending) > 0; pending = pending[1:] {
		for inner := range pending[0].All() {
			if wanted(inner) {
				return true
			}
			if inner.Kind == model.Ref && !seen[inner.Def] {
				seen[inner.Def], pending = true, append(pending, inner.Def.Type)
			}
		}
	}
	return false
}
