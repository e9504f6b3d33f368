package diff

import (
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// rules finds the rules across b's fields that a value of a might break. It
// passes those that a has too, and those that a's values cannot set off.
func (r *answer) rules(inA, inB map[string]*model.Field) {
	s := shapes{r.a, inA, inB}
	unproven := func(rule string, aHasOthers bool) {
		r.gapf("has a new rule: %s", "no longer has the rule: %s", rule)
		if aHasOthers {
			r.undecided()
		}
	}
	for _, c := range r.b.Comparisons {
		if !s.keepsComparison(c) {
			unproven(wording.Name(c.Field)+" is "+wording.Relation(c.Op, wording.ValueOf(c.Other)), false)
		}
	}
	for _, c := range r.b.Conditionals {
		if !s.keepsConditional(c) {
			unproven(conditionalText(c), len(r.a.Conditionals) > 0)
		}
	}
	for _, c := range r.b.Choices {
		if !s.keepsChoice(c) {
			unproven(choiceText(c), len(r.a.Choices) > 0)
		}
	}
}

// shapes answers what is certain of every value of a, when b reads it.
type shapes struct {
	a        *model.Type
	inA, inB map[string]*model.Field
}

func (s shapes) neverGiven(name string) bool { return s.inA[name] == nil && s.a.Rest == nil }

func (s shapes) alwaysGiven(name string) bool { return s.inA[name] != nil && s.inA[name].Required }

func (s shapes) neverValued(name string) bool { return s.neverGiven(name) && s.inB[name].Default == "" }

var weaker = map[string][]string{"<": {"<=", "!="}, ">": {">=", "!="}, "==": {"<=", ">="}}

func (s shapes) keepsComparison(c model.Comparison) bool {
	return s.neverValued(c.Field) || s.neverValued(c.Other) || slices.ContainsFunc(s.a.Comparisons, func(have model.Comparison) bool {
		return have.Field == c.Field && have.Other == c.Other && (have.Op == c.Op || slices.Contains(weaker[have.Op], c.Op))
	})
}

func (s shapes) keepsConditional(c model.Conditional) bool {
	if !c.When.Negated {
		if s.neverGiven(c.When.Field) && !slices.Contains(c.When.Values, s.inB[c.When.Field].Default) {
			return true
		}
		if f := s.inA[c.When.Field]; f != nil && len(c.When.Values) > 0 {
			c.When.Values = reachable(c.When.Values, f)
			if len(c.When.Values) == 0 {
				return true
			}
		}
	}
	required, forbidden := lists.Drop(c.Require, s.alwaysGiven), lists.Drop(c.Forbid, s.neverGiven)
	for _, have := range s.a.Conditionals {
		if covers(have.When, c.When) {
			required, forbidden = lists.Without(required, have.Require), lists.Without(forbidden, have.Forbid)
		}
	}
	return len(required)+len(forbidden) == 0
}

// reachable returns those of the values that the field can have.
func reachable(values []model.Value, f *model.Field) []model.Value {
	scalars := lists.Keep(values, func(v model.Value) bool { return model.KindOf(v)&(model.Lists|model.Objects) == 0 })
	return lists.Without(values, refused(scalars, model.Alternatives(f.Type)))
}

// covers reports whether have holds whenever want does.
func covers(have, want model.Condition) bool {
	if have.Field != want.Field || have.Negated != want.Negated || (len(have.Values) == 0) != (len(want.Values) == 0) {
		return false
	}
	if have.Negated {
		return len(lists.Without(have.Values, want.Values)) == 0
	}
	return len(lists.Without(want.Values, have.Values)) == 0
}

func (s shapes) keepsChoice(c model.Choice) bool {
	possible := lists.Drop(c.Groups, func(group []string) bool { return slices.ContainsFunc(group, s.neverGiven) })
	certain := lists.Keep(c.Groups, func(group []string) bool { return lists.All(group, s.alwaysGiven) })
	least, most := len(certain), len(possible)
	for _, have := range s.a.Choices {
		if slices.Equal(groupTexts(have.Groups), groupTexts(possible)) {
			least = max(least, have.Count.Min)
			if have.Count.Max != nil {
				most = min(most, *have.Count.Max)
			}
		}
	}
	return least >= c.Count.Min && (c.Count.Max == nil || most <= *c.Count.Max)
}

func groupTexts(groups [][]string) []string {
	texts := lists.Map(groups, func(group []string) string { return wording.List(names(slices.Sorted(slices.Values(group))), "with") })
	slices.Sort(texts)
	return texts
}

func names(fields []string) []string { return lists.Map(fields, wording.Name) }

func conditionalText(c model.Conditional) string {
	lead, state := "if", "given"
	if c.When.Negated {
		lead = "unless"
	}
	if len(c.When.Values) > 0 {
		state = wording.Or(texts(c.When.Values))
	}
	text := fmt.Sprintf("%s %s is %s", lead, wording.Name(c.When.Field), state)
	if len(c.Require) > 0 {
		text += ", give " + wording.And(names(c.Require))
	}
	if len(c.Forbid) > 0 {
		text += ", leave out " + wording.And(names(c.Forbid))
	}
	return text
}

func choiceText(c model.Choice) string {
	count := fmt.Sprintf("at least %d", c.Count.Min)
	switch {
	case c.Count.Max == nil:
	case c.Count.Min == *c.Count.Max:
		count = fmt.Sprintf("exactly %d", c.Count.Min)
	default:
		count = fmt.Sprintf("%d to %d", c.Count.Min, *c.Count.Max)
	}
	return fmt.Sprintf("give %s of %s", count, wording.Or(groupTexts(c.Groups)))
}
