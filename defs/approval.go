package defs

import (
	"cmp"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (l *loader) approvalCondition(s *setting, input *model.Type) *model.Type {
	if !s.isSet() {
		return nil
	}
	l.only(attributesOf(s.node), s.name)
	before := len(l.problems)
	l.inCondition = true
	when := l.typeOf(l.typeNode(s.node), format{})
	l.inCondition = false
	switch {
	case len(l.problems) > before:
	case !isStructs(when):
		l.errorf(s.pos(), "name the arguments, as in when: amount_cents: >50000", "when must be a struct, or a union of structs")
	default:
		l.checks = append(l.checks, func() {
			fitNumbers(when, rootTypes(input))
			l.report(unmet(when, input, "the input"))
		})
	}
	return when
}

// typesAt returns the alternatives of one part of each type that has it.
func typesAt(types []*model.Type, part func(*model.Type) *model.Type) (parts []*model.Type) {
	for _, t := range types {
		if inner := part(t); inner != nil {
			parts = append(parts, rootTypes(inner)...)
		}
	}
	return parts
}

// memberOf returns the type of an object's member, or nil if it has none of that name.
func memberOf(t *model.Type, name string) *model.Type {
	if f := t.Field(name); f != nil {
		return f.Type
	}
	return t.Rest
}

// fitNumbers gives each number in a condition a Go type that holds all the values
// of the input at its place, exactly. One that it could not hold would not meet
// the condition, and so pass without approval.
func fitNumbers(condition *model.Type, inputs []*model.Type) {
	for _, branch := range condition.Branches {
		fitNumbers(branch, inputs)
	}
	for _, f := range condition.Fields {
		fitNumbers(f.Type, typesAt(inputs, func(t *model.Type) *model.Type { return memberOf(t, f.Name) }))
	}
	for _, part := range unnamedParts(condition) {
		fitNumbers(part, typesAt(inputs, func(t *model.Type) *model.Type { return &model.Type{Kind: model.Union, Branches: unnamedParts(t)} }))
	}
	numbers := lists.Keep(inputs, func(t *model.Type) bool { return t.Kind.Family() == model.Number || t.Kind == model.Any })
	if condition.Kind.Family() == model.Number && numbers != nil {
		fitNumber(condition, numbers)
	}
}

// unnamedParts returns the types of t's items, and of the members that it does not name.
func unnamedParts(t *model.Type) []*model.Type {
	return lists.Without(append([]*model.Type{t.Items, t.Rest}, t.Elems...), []*model.Type{nil})
}

func fitNumber(condition *model.Type, numbers []*model.Type) {
	isUnsigned := numbers[0].Sized == "uint64"
	isAlike := func(t *model.Type) bool { return t.Kind == model.Int && (t.Sized == "uint64") == isUnsigned }
	isWhole := func(v model.Value) bool { return model.KindOf(v) != model.Fractions }
	if lists.All(numbers, isAlike) && lists.All(condition.Enum, isWhole) {
		condition.Kind, condition.Sized, condition.Excluded = model.Int, choose(isUnsigned, "uint64", ""), lists.Keep(condition.Excluded, isWhole)
		model.RoundBounds(condition)
		return
	}
	if condition.Kind == model.Int && condition.Enum == nil {
		appendNew(&condition.MultipleOf, "1")
	}
	condition.Kind, condition.Sized = model.Number, ""
}

// unmet finds a part of a condition that no value of t can meet. Such a part
// is a mistake that would let calls through without approval.
func unmet(condition, t *model.Type, name string) *problem {
	const hint = "correct the condition or the input"
	if condition.Kind == model.Union {
		return unmetBranch(condition.Branches, t, name)
	}
	for _, v := range condition.Enum {
		if len(misfits(t, v)) > 0 {
			return problemAt(condition.Pos, hint, "%s can never be %s", name, shorten(string(v)))
		}
	}
	found := problemAt(condition.Pos, hint, "%s can never meet this condition", name)
	for _, root := range rootTypes(t) {
		switch {
		case root.Kind == model.Object && condition.Kind == model.Object:
			found = cmp.Or(lists.Map(condition.Fields, func(f *model.Field) *problem { return unmetField(f, root, name) })...)
		case apart(condition, root):
		case root.Kind == model.List && condition.Kind == model.List:
			found = unmet(condition.Items, root.Items, "an item of "+name)
		default:
			return nil
		}
		if found == nil {
			return nil
		}
	}
	return found
}

// unmetBranch takes those from one place, such as the kinds that !=null leaves, as one.
func unmetBranch(branches []*model.Type, t *model.Type, name string) *problem {
	at := map[model.Pos]*problem{}
	for _, branch := range branches {
		if earlier, known := at[branch.Pos]; !known || earlier != nil {
			at[branch.Pos] = unmet(branch, t, name)
		}
	}
	return cmp.Or(lists.Map(branches, func(branch *model.Type) *problem { return at[branch.Pos] })...)
}

func unmetField(f *model.Field, object *model.Type, name string) *problem {
	if object.Field(f.Name) == nil && !object.IsMap() {
		return problemAt(f.Pos, nearest(f.Name, fieldNames(object), "name one of its fields"), "%s has no field %s", name, f.Name)
	}
	return unmet(f.Type, memberOf(object, f.Name), f.Name)
}

// apart reports whether two types have no value in common. Unlike [model.Disjoint]
// it holds constants and limits against one another.
func apart(a, b *model.Type) bool {
	if b.Resolve().Enum != nil {
		a, b = b, a
	}
	if a.AdmitsNull() && b.AdmitsNull() {
		return false
	}
	both := a.Unnamed()
	if both.Enum != nil {
		return lists.All(both.Enum, func(v model.Value) bool { return len(misfits(b, v)) > 0 })
	}
	for _, limit := range model.Limits(b.Resolve()) {
		limit.Narrow(both)
	}
	return model.IsEmpty(both) || model.Disjoint(a, b)
}
