package prose

import (
	"cmp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// objectRules words one member of an object's allOf: a rule across its fields.
func objectRules(rule *jsontree.Node) []string {
	if rule.Has("if") {
		outcome := cmp.Or(rule.Get("then"), rule.Get("else"))
		var demands []string
		if names := required(outcome); len(names) > 0 {
			demands = append(demands, "give "+wording.And(names))
		}
		if names := groups(outcome.Get("not").Get("anyOf")); len(names) > 0 {
			demands = append(demands, "leave out "+wording.And(names))
		}
		lead := "if "
		if !rule.Has("then") {
			lead = "unless "
		}
		return []string{lead + condition(rule.Get("if")) + ", " + strings.Join(demands, ", and ")}
	}
	var clauses []string
	switch names := groups(rule.Get("oneOf")); {
	case len(names) == 0:
	case len(names) < rule.Get("oneOf").Len(): // the last branch is "none of these"
		clauses = append(clauses, "give at most one of "+wording.Or(names))
	default:
		clauses = append(clauses, "give exactly one of "+wording.Or(names))
	}
	if names := groups(rule.Get("anyOf")); len(names) > 0 {
		clauses = append(clauses, "give at least one of "+wording.Or(names))
	}
	if names := groups(rule.Get("not").Get("anyOf")); len(names) > 0 {
		clauses = append(clauses, "do not give "+wording.Or(names))
	}
	return clauses
}

func condition(test *jsontree.Node) string {
	for name, schema := range test.Get("properties").Members() {
		return wording.Test(wording.Name(name), texts(schema.Get("enum")))
	}
	return wording.Test(wording.And(required(test)), nil)
}

func required(s *jsontree.Node) []string {
	return lists.Map(s.Get("required").Items(), func(name *jsontree.Node) string { return wording.Name(name.Str()) })
}

// groups names the fields that each of the schemas requires.
func groups(schemas *jsontree.Node) []string {
	var out []string
	for _, s := range schemas.Items() {
		switch names := required(s); len(names) {
		case 0:
		case 1:
			out = append(out, names[0])
		default:
			out = append(out, "("+wording.And(names)+")")
		}
	}
	return out
}
