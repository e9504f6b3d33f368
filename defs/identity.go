package defs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (l *loader) identity(tool *model.Tool, s *setting) model.Identity {
	if !tool.Idempotency.HostKey && !s.key("identity").isSet() {
		l.need(s, "identity", "add the input fields that make two calls the same action, such as identity: "+likelyIdentity(tool.Input),
			"%s is %s, so it needs an identity", tool.Name, tool.Effect)
	}
	return model.Identity{All: s.key("identity").text == "all", Fields: lists.Distinct(s.key("identity").texts())}
}

// likelyIdentity proposes the required fields, since the optional ones tend to
// be the free text that models reword.
func likelyIdentity(input *model.Type) string {
	var quoted []string
	for _, root := range rootTypes(input) {
		for _, f := range lists.Keep(root.Fields, func(f *model.Field) bool { return f.Required }) {
			appendNew(&quoted, string(quote(f.Name)))
		}
	}
	return choose(quoted == nil, `"all"`, "["+strings.Join(quoted, ", ")+"]")
}

// checkIdentity refuses an identity under which calls that take different
// alternatives of the input, or differ within one, would pass for one action.
func (l *loader) checkIdentity(tool *model.Tool, s *setting) {
	arguments := argumentsOf(tool.Input)
	known := lists.Keep(s.parts, func(item *setting) bool { return item.isValid && l.isArgument(item.node, item.text, arguments) })
	if tool.Identity.Fields == nil || len(known) < len(s.parts) {
		return
	}
	if cause, lacking := ambiguity(tool.Identity.Fields, rootTypes(tool.Input)); cause != "" {
		l.errorf(s.pos(), "add "+lacking+`, or write identity: "all"`, "identity %s", cause)
	}
}

// ambiguity returns why the named fields do not identify a call, and what they lack.
func ambiguity(named []string, branches []*model.Type) (cause, lacking string) {
	isNamed := func(name string) bool { return slices.Contains(named, name) }
	for _, groups := range alternativeGroups(branches) {
		for _, a := range groups {
			for _, b := range groups {
				one, other := lists.Keep(lists.Without(a, b), isNamed), lists.Without(b, a)
				if one != nil && other != nil && !slices.ContainsFunc(other, isNamed) {
					const format = "names %s, which some calls lack, and nothing that they have in its place (%s)"
					return fmt.Sprintf(format, one[0], strings.Join(other, ", ")), string(quote(other[0]))
				}
			}
		}
	}
	for i, a := range branches {
		for _, b := range branches[:i] {
			tells := func(name string) bool { return tellsApart(a.Field(name), b.Field(name)) }
			if !slices.ContainsFunc(named, tells) {
				telling := lists.Map(lists.Keep(append(fieldNames(a), fieldNames(b)...), tells), quote)
				return fmt.Sprintf("cannot tell the input's branch at %s from that at %s", b.Pos, a.Pos), string(append(telling, "a field that differs between them")[0])
			}
		}
	}
	return "", ""
}

// alternativeGroups returns the sets of groups of fields that stand in for one another: those
// of a matchN, those that the ifs on one field require, and the branches' own, but for constants.
func alternativeGroups(branches []*model.Type) (sets [][][]string) {
	for i, t := range branches {
		for _, choice := range t.Choices {
			sets = append(sets, choice.Groups)
		}
		for _, f := range t.Fields {
			onField := lists.Keep(t.Conditionals, func(c model.Conditional) bool { return c.When.Field == f.Name })
			sets = append(sets, lists.Map(onField, func(c model.Conditional) []string { return c.Require }))
		}
		for _, other := range branches[:i] {
			sets = append(sets, [][]string{ownFields(t, other), ownFields(other, t)})
		}
	}
	return sets
}

// ownFields returns the fields that a has and b lacks, but for constants.
func ownFields(a, b *model.Type) []string {
	isConstant := func(t *model.Type) bool { return t.Kind == model.Null || len(t.Resolve().Enum) == 1 && !t.AdmitsNull() }
	return lists.Keep(fieldNames(a), func(name string) bool { return b.Field(name) == nil && !isConstant(a.Field(name).Type) })
}

// tellsApart reports whether a field differs between any two calls of two branches, which may lack it.
func tellsApart(a, b *model.Field) bool {
	isGiven := func(f *model.Field) bool { return f != nil && !f.Optional() }
	return (isGiven(a) || isGiven(b)) && (a == nil || b == nil || apart(a.Type, b.Type))
}
