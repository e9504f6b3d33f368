package prose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// maxListed is how many strings of an enum are repeated in words. Every target
// takes a string enum as a keyword, so a longer list would only cost tokens.
const maxListed = 20

// constraints returns a lower-case clause for each constraint of a schema.
func constraints(s *jsontree.Node) []string {
	clauses := []string{format(s), enum(s.Get("enum")), bounds(s), size(s, "Length", "character"), size(s, "Items", "item")}
	if step := s.Get("multipleOf"); step != nil {
		clauses = append(clauses, "a multiple of "+step.String())
	}
	if pattern := s.Get("pattern"); pattern != nil {
		clauses = append(clauses, matching(pattern.Str(), true))
	}
	if pattern := s.Get("not").Get("pattern"); pattern != nil {
		clauses = append(clauses, matching(pattern.Str(), false))
	}
	if excluded := s.Get("not").Get("enum"); excluded != nil {
		clauses = append(clauses, "not "+List(texts(excluded), "or"))
	}
	clauses = append(clauses, items(s)...)
	clauses = append(clauses, members(s)...)
	for _, part := range s.Get("allOf").Items() {
		if rules := objectRules(part); len(rules) > 0 {
			clauses = append(clauses, rules...)
		} else {
			clauses = append(clauses, constraints(part)...)
		}
	}
	clauses = append(clauses, branches(s)...)

	kept := clauses[:0]
	for _, clause := range clauses {
		if clause != "" {
			kept = append(kept, clause)
		}
	}
	return kept
}

func phrase(s *jsontree.Node) string { return strings.Join(constraints(s), ", ") }

func annotations(s *jsontree.Node) []string {
	var clauses []string
	if value := s.Get("default"); value != nil {
		clauses = append(clauses, "default "+value.String())
	}
	if examples := s.Get("examples"); examples.Len() > 0 {
		clauses = append(clauses, "for example "+List(texts(examples), "or"))
	}
	return clauses
}

func texts(values *jsontree.Node) []string {
	var out []string
	for _, v := range values.Items() {
		out = append(out, v.String())
	}
	return out
}

var formats = map[string]string{
	"date-time": "an RFC 3339 date and time, as in 2030-01-31T09:30:00Z",
	"date":      "a date, as YYYY-MM-DD",
	"time":      "a time with its offset, as in 09:30:00Z",
	"duration":  "an ISO 8601 duration, as in PT1H30M",
	"email":     "an email address",
	"hostname":  "a host name",
	"ipv4":      "an IPv4 address",
	"ipv6":      "an IPv6 address",
	"uri":       "an absolute URI",
	"uuid":      "a UUID",
}

func format(s *jsontree.Node) string {
	name := s.Get("format").Str()
	if name == "" {
		return ""
	}
	return cmp.Or(formats[name], "in the format "+Name(name))
}

func enum(values *jsontree.Node) string {
	switch all := values.Items(); {
	case len(all) == 0:
		return ""
	case len(all) == 1:
		return "always " + all[0].String()
	case len(all) > maxListed && all[0].Kind() == jsontree.String:
		return fmt.Sprintf("one of the %d listed values", len(all))
	}
	return "one of " + List(texts(values), "or")
}

func bounds(s *jsontree.Node) string {
	if low, high := s.Get("minimum"), s.Get("maximum"); low != nil && high != nil {
		return span(low, high)
	}
	var parts []string
	for _, bound := range [...][2]string{
		{"minimum", "at least "}, {"exclusiveMinimum", "greater than "}, {"maximum", "at most "}, {"exclusiveMaximum", "less than "},
	} {
		if value := s.Get(bound[0]); value != nil {
			parts = append(parts, bound[1]+value.String())
		}
	}
	return strings.Join(parts, " and ")
}

func span(low, high *jsontree.Node) string {
	switch {
	case high == nil:
		return "at least " + low.String()
	case low == nil:
		return "at most " + high.String()
	case low.String() == high.String():
		return "exactly " + low.String()
	}
	return low.String() + " to " + high.String()
}

// size words a pair of keywords such as minLength and maxLength.
func size(s *jsontree.Node, keyword, unit string) string {
	low, high := s.Get("min"+keyword), s.Get("max"+keyword)
	if low == nil && high == nil {
		return ""
	}
	if cmp.Or(high, low).String() != "1" {
		unit += "s"
	}
	return span(low, high) + " " + unit
}

var (
	literalPattern = regexp.MustCompile(`^(\^?)((?:[^\\.+*?()|[\]{}^$]|\\[\\.+*?()|[\]{}^$/])+)(\$?)$`)
	escaped        = regexp.MustCompile(`\\(.)`)
)

// matching says in plain words what a pattern of fixed text asks for, and
// quotes any other.
func matching(pattern string, wanted bool) string {
	does, doesNot, object := "matches", "does not match", "`"+pattern+"`"
	if m := literalPattern.FindStringSubmatch(pattern); m != nil {
		object = jsontree.NewString(escaped.ReplaceAllString(m[2], "$1")).String()
		switch m[1] + m[3] {
		case "^$":
			does, doesNot = "always", "not"
		case "^":
			does, doesNot = "starts with", "does not start with"
		case "$":
			does, doesNot = "ends with", "does not end with"
		default:
			does, doesNot = "contains", "does not contain"
		}
	}
	if wanted {
		return does + " " + object
	}
	return doesNot + " " + object
}

func labelled(label string, s *jsontree.Node) string {
	if s == nil {
		return ""
	}
	if text := phrase(s); text != "" {
		return label + ": " + text
	}
	return ""
}

func items(s *jsontree.Node) []string {
	var clauses []string
	if s.Get("uniqueItems").IsTrue() {
		clauses = append(clauses, "no duplicates")
	}
	if leading := s.Get("prefixItems").Items(); len(leading) > 0 {
		return append(clauses, "in order: "+strings.Join(nouns(leading), ", "), labelled("each further item", s.Get("items")))
	}
	if s.Has("items") {
		clauses = append(clauses, labelled("each item", s.Get("items")))
	}
	return clauses
}

func members(s *jsontree.Node) []string {
	if s.Get("type").Str() != "object" {
		return nil
	}
	each, names := "each ", s.Get("propertyNames")
	if s.Get("properties").Len() > 0 {
		each = "each other "
		if either := names.Get("anyOf").Items(); len(either) == 2 {
			names = either[1] // the first only lets the named properties through
		}
	}
	return []string{size(s, "Properties", "key"), labelled(each+"key", names), labelled(each+"value", s.Get("additionalProperties"))}
}

func branches(s *jsontree.Node) []string {
	var options []*jsontree.Node
	var nullable string
	for _, branch := range cmp.Or(s.Get("anyOf"), s.Get("oneOf")).Items() {
		if branch.Get("type").Str() == "null" {
			nullable = "may be null"
		} else {
			options = append(options, branch)
		}
	}
	switch {
	case len(options) == 0:
		return nil
	case len(options) == 1:
		return append(constraints(options[0]), nullable)
	case s.Has("oneOf"):
		return []string{"fits exactly one of: " + List(nouns(options), "or"), nullable}
	}
	distinct := slices.Compact(nouns(options))
	if len(distinct) == 1 {
		return []string{distinct[0] + ", in one of several forms", nullable}
	}
	return []string{"either " + List(distinct, "or"), nullable}
}

var typeNouns = map[string]string{
	"string": "a string", "integer": "an integer", "number": "a number", "boolean": "a boolean", "array": "a list", "object": "an object", "null": "null",
}

// nouns names each schema by its type, with its constraints in parentheses.
func nouns(schemas []*jsontree.Node) []string {
	out := make([]string, len(schemas))
	for i, s := range schemas {
		if values := s.Get("enum"); values.Len() > 0 {
			out[i] = strings.TrimPrefix(enum(values), "always ")
			continue
		}
		out[i] = cmp.Or(typeNouns[s.Get("type").Str()], "a value") + distinction(s)
		if text := phrase(s); text != "" {
			out[i] += " (" + text + ")"
		}
	}
	return out
}

// distinction tells a list from others by its items, and an object by its tag or
// by what it requires.
func distinction(s *jsontree.Node) string {
	if item := typeNouns[s.Get("items").Get("type").Str()]; item != "" && !s.Has("prefixItems") {
		return " of " + item[strings.IndexByte(item, ' ')+1:] + "s"
	}
	for _, name := range s.Get("required").Items() {
		if tag := s.Get("properties").Get(name.Str()).Get("enum"); tag.Len() == 1 {
			return " with " + Name(name.Str()) + " " + List(texts(tag), "or")
		}
	}
	if names := required(s); len(names) > 0 {
		return " with " + List(names, "and")
	}
	return ""
}
