package diff

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

func isArray(t *model.Type) bool { return t.Kind.Family() == model.List }

var nouns = map[model.Kind]string{
	model.Any: "any value", model.Null: "null", model.Bool: "a boolean", model.Int: "an integer", model.Number: "a number",
	model.String: "a string", model.List: "a list", model.Tuple: "a list", model.Object: "an object", model.Union: "one of several forms",
}

func noun(t *model.Type) string {
	if f := tagOf(t); f != nil {
		return "an object with " + wording.Name(f.Name) + " " + string(f.Type.Resolve().Enum[0])
	}
	return nouns[t.Kind]
}

// tagOf returns an object's first required constant, or nil.
func tagOf(t *model.Type) *model.Field {
	for _, f := range t.Fields {
		if f.Required && len(f.Type.Resolve().Enum) == 1 {
			return f
		}
	}
	return nil
}

// match finds, for each alternative of a, the one of b that stands for it.
func (c *comparer) match(r *answer) {
	as, bs := model.ExactAlternatives(r.a), model.ExactAlternatives(r.b)
	plain := len(as) == 1 && len(bs) == 1
	for i, a := range as {
		b, found := c.counterpart(r, a, bs, min(i, len(bs)-1))
		values, known := constants(a.Type, b.Type), len(r.gaps)
		switch {
		case !found && plain:
			r.changed("type", nouns[a.Kind], nouns[bs[0].Kind])
		case len(values) > 0:
			r.lose(texts(refused(values, bs))...)
		case !found:
			r.lose(noun(a.Type))
		}
		if !found && len(r.gaps) > known {
			r.about(aspectOfKind(a.Kind))
		}
		if !found || a.Kind == model.Null {
			continue
		}
		next := step{pair: pair{a.Type, b.Type, r.reversed, true}, masks: masks{a.Masked, b.Masked}, settled: len(values) > 0}
		if !plain && tagOf(a.Type) != nil {
			next.path = "(" + tagOf(a.Type).Type.Resolve().Enum[0].Text() + ")"
		}
		r.inner = append(r.inner, next)
		r.annotations(next.path, a, b)
	}
}

func aspectOfKind(unmatched model.Kind) aspect {
	if unmatched == model.Any {
		return anyValue
	}
	return valueKind
}

// annotations compares what two alternatives carry beside their constraints.
func (r *answer) annotations(path string, a, b model.Alternative) {
	r.prose(path, model.Pos{}, "description", a.Comment, b.Comment)
	if len(a.EnumDocs)+len(b.EnumDocs) > 0 {
		for _, v := range lists.Without(a.Enum, lists.Without(a.Enum, b.Enum)) {
			r.prose(path, model.Pos{}, "description of "+string(v), a.EnumDocs[v], b.EnumDocs[v])
		}
	}
	// A Go type may refuse an argument that the CUE admits. A result is held to the CUE alone.
	if inA, inB := goType(a), goType(b); r.role == arguments && inB != "" && inA != inB {
		r.changed("Go type", inA, inB)
		r.undecided()
	}
}

func goType(a model.Alternative) string {
	if a.GoType == nil {
		return ""
	}
	return a.GoType.Path + "." + a.GoType.Name
}

// counterpart prefers an alternative that a fits, starting with the one in its
// own place, and failing that the most alike.
func (c *comparer) counterpart(r *answer, a model.Alternative, bs []model.Alternative, place int) (best model.Alternative, found bool) {
	bestScore, tag, inA := -1, tagOf(a.Type), fieldsByName(a.Type)
	for i := range bs {
		b := bs[(place+i)%len(bs)]
		if kindsDiffer(a.Type, b.Type) || refusesTag(b.Type, tag) {
			continue
		}
		score := len(lists.Keep(b.Fields, func(f *model.Field) bool { return inA[f.Name] != nil }))
		// Trying every pair of a wide union's objects would take quadratic time.
		unrelated := score == 0 && slices.ContainsFunc(b.Fields, func(f *model.Field) bool { return f.Required }) && len(a.Fields) > 0
		if len(bs) == 1 || !unrelated && c.fits(pair{a.Type, b.Type, r.reversed, true}) {
			return b, true
		}
		if score > bestScore {
			best, bestScore = b, score
		}
	}
	return best, bestScore >= 0
}

func kindsDiffer(a, b *model.Type) bool {
	return a.Kind.Family() != b.Kind.Family() && b.Kind != model.Any && a.Kind != model.Union && b.Kind != model.Union
}

func refusesTag(t *model.Type, tag *model.Field) bool {
	if tag == nil || t.Field(tag.Name) == nil {
		return false
	}
	values := t.Field(tag.Name).Type.Resolve().Enum
	return len(values) > 0 && !slices.Contains(values, tag.Type.Resolve().Enum[0])
}

// refused returns the scalars that none of the alternatives admits.
func refused(values []model.Value, bs []model.Alternative) []model.Value {
	for _, b := range bs {
		if len(values) > 0 && b.Kind != model.Object && !isArray(b.Type) {
			values = refusedBy(b.Type, values)
		}
	}
	return values
}

func refusedBy(t *model.Type, values []model.Value) []model.Value {
	if len(t.Enum) > 0 {
		return lists.Without(values, t.Enum)
	}
	checker := check.New(t)
	return lists.Keep(values, func(v model.Value) bool { return len(checker.Check(v)) > 0 })
}

func texts(values []model.Value) []string {
	return lists.Map(values, func(v model.Value) string { return string(v) })
}

// exclusiveUnions handles matchN(1, ...) over branches that may overlap. There,
// widening one branch can refuse a value that another took, so nothing short of
// the same branches is sure to fit.
func (c *comparer) exclusiveUnions(r *answer) {
	if r.b.Kind != model.Union {
		for _, branch := range r.a.Branches {
			r.descend("", branch, r.b)
		}
		return
	}
	same := len(r.a.Branches) == len(r.b.Branches)
	if same {
		for i, branch := range r.a.Branches {
			r.descend("", branch, r.b.Branches[i])
			same = same && c.fits(pair{a: r.b.Branches[i], b: branch, reversed: !r.reversed})
		}
	}
	if !same {
		const message = "the forms changed, of which a value must fit exactly one"
		r.gapf(message, message)
		r.undecided()
	}
}
