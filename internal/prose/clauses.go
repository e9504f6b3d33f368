package prose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A writer words the keywords that are wanted. The zero writer wants them all.
type writer struct {
	wanted func(s *jsontree.Node, keyword string) bool
	said   string // the author's words about the value
}

// acrossFields stands for the keywords of a rule across an object's fields.
const acrossFields = "if"

func (w writer) wants(s *jsontree.Node, keyword string) bool {
	return w.wanted == nil || w.wanted(s, keyword)
}

// get returns a keyword's value, or nil if it is to go unsaid.
func (w writer) get(s *jsontree.Node, keyword string) *jsontree.Node {
	value := s.Get(keyword)
	if value == nil || w.wanted == nil {
		return value
	}
	if value.Kind() == jsontree.Null || !w.wanted(s, keyword) || states(w.said, s, keyword) {
		return nil
	}
	return value
}

// clauses returns a lower-case clause for each fact of a schema.
func (w writer) clauses(s *jsontree.Node) []string {
	return append(w.constraints(s), w.annotations(s)...)
}

func (w writer) constraints(s *jsontree.Node) []string {
	clauses := slices.Concat(w.scalar(s), w.items(s), w.members(s))
	for _, part := range s.Get("allOf").Items() {
		switch rules := objectRules(part); {
		case len(rules) == 0:
			clauses = append(clauses, w.constraints(part)...)
		case w.wants(s, acrossFields):
			clauses = append(clauses, rules...)
		}
	}
	return slices.DeleteFunc(append(clauses, w.branches(s)...), func(clause string) bool { return clause == "" })
}

func (w writer) phrase(s *jsontree.Node) string { return strings.Join(w.constraints(s), ", ") }

func (w writer) annotations(s *jsontree.Node) []string {
	var clauses []string
	if value := w.get(s, "default"); value != nil {
		clauses = append(clauses, "default "+value.String())
	}
	if examples := w.get(s, "examples"); examples.Len() > 0 {
		clauses = append(clauses, "for example "+wording.Or(texts(examples)))
	}
	return clauses
}

func texts(values *jsontree.Node) []string { return lists.Map(values.Items(), (*jsontree.Node).String) }

func (w writer) scalar(s *jsontree.Node) []string {
	var clauses []string
	if format := w.get(s, "format"); format != nil {
		clauses = append(clauses, wording.Format(format.Str()))
	}
	bounds := wording.Range(w.bound(s, "minimum", "exclusiveMinimum"), w.bound(s, "maximum", "exclusiveMaximum"))
	clauses = append(clauses, w.enum(s, w.get(s, "enum")), bounds, w.size(s, "Length", "character"))
	if step := w.get(s, "multipleOf"); step != nil {
		clauses = append(clauses, wording.MultipleOf(step.String()))
	}
	if pattern := w.get(s, "pattern"); pattern != nil {
		verb, object := testOf(pattern.Str())
		clauses = append(clauses, verb.Does(object))
	}
	if pattern := w.get(s, "not").Get("pattern"); pattern != nil {
		verb, object := testOf(pattern.Str())
		clauses = append(clauses, verb.Not().Does(object))
	}
	if excluded := w.get(s, "not").Get("enum"); excluded != nil {
		clauses = append(clauses, "not "+wording.Or(texts(excluded)))
	}
	return clauses
}

func (w writer) enum(s, values *jsontree.Node) string {
	lacking := w.wanted != nil && w.wanted(s, "enum") // then no keyword lists them
	switch all := values.Items(); {
	case len(all) == 0:
		return ""
	case len(all) == 1:
		return "always " + all[0].String()
	case len(all) > wording.MaxListed && all[0].Kind() == jsontree.String && !lacking:
		return fmt.Sprintf("one of the %d listed values", len(all))
	}
	return "one of " + wording.Or(texts(values))
}

func (w writer) bound(s *jsontree.Node, inclusive, exclusive string) wording.Bound {
	if value := w.get(s, exclusive); value != nil {
		return wording.Bound{Value: value.String(), Exclusive: true}
	}
	if value := w.get(s, inclusive); value != nil {
		return wording.Bound{Value: value.String()}
	}
	return wording.Bound{}
}

// size words a pair of keywords such as minLength and maxLength.
func (w writer) size(s *jsontree.Node, keyword, unit string) string {
	least, most := count(w.get(s, "min"+keyword), 0), count(w.get(s, "max"+keyword), wording.Unbounded)
	if least == 0 && most == wording.Unbounded {
		return ""
	}
	return wording.Size(least, most, unit)
}

func count(value *jsontree.Node, absent int) int {
	if value == nil {
		return absent
	}
	if n, err := strconv.Atoi(value.String()); err == nil {
		return n
	}
	return absent
}

var (
	literalPattern = regexp.MustCompile(`^(\^?)((?:[^\\.+*?()|[\]{}^$]|\\[\\.+*?()|[\]{}^$/])+)(\$?)$`)
	escaped        = regexp.MustCompile(`\\(.)`)
	verbsByAnchors = map[string]wording.Verb{"^": wording.StartWith, "$": wording.EndWith, "": wording.Contain}
)

// testOf says in plain words what a pattern of fixed text asks for, and quotes
// any other.
func testOf(pattern string) (verb wording.Verb, object string) {
	m := literalPattern.FindStringSubmatch(pattern)
	if m == nil || m[1] != "" && m[3] != "" {
		return wording.Match, "`" + pattern + "`"
	}
	return verbsByAnchors[m[1]+m[3]], jsontree.NewString(escaped.ReplaceAllString(m[2], "$1")).String()
}

// inside returns the writer for a part of the value, which has words of its own.
func (w writer) inside(s *jsontree.Node) writer {
	return writer{wanted: w.wanted, said: s.Get("description").Str()}
}

func (w writer) labelled(label string, s *jsontree.Node) string {
	if s == nil {
		return ""
	}
	if text := w.inside(s).phrase(s); text != "" {
		return label + ": " + text
	}
	return ""
}

func (w writer) items(s *jsontree.Node) []string {
	clauses := []string{w.size(s, "Items", "item")}
	if w.get(s, "uniqueItems").IsTrue() {
		clauses = append(clauses, "no duplicates")
	}
	leading := s.Get("prefixItems").Items()
	if len(leading) == 0 {
		return append(clauses, w.labelled("each item", s.Get("items")))
	}
	if w.wants(s, "prefixItems") || w.constrainsAny(leading) {
		clauses = append(clauses, "in order: "+strings.Join(lists.Map(leading, w.noun), ", "))
	}
	return append(clauses, w.labelled("each further item", s.Get("items")))
}

func (w writer) constrainsAny(schemas []*jsontree.Node) bool {
	return slices.ContainsFunc(schemas, func(s *jsontree.Node) bool { return w.inside(s).phrase(s) != "" })
}

func (w writer) members(s *jsontree.Node) []string {
	if s.Get("type").Str() != "object" {
		return nil
	}
	every, names := "each ", s.Get("propertyNames")
	if s.Get("properties").Len() > 0 {
		every = "each other "
		if either := names.Get("anyOf").Items(); len(either) == 2 {
			names = either[1] // the first only lets the named properties through
		}
	}
	return []string{w.size(s, "Properties", "key"), w.labelled(every+"key", names), w.labelled(every+"value", s.Get("additionalProperties"))}
}

func (w writer) branches(s *jsontree.Node) []string {
	all := cmp.Or(s.Get("anyOf"), s.Get("oneOf")).Items()
	options := lists.Drop(all, func(branch *jsontree.Node) bool { return branch.Get("type").Str() == "null" })
	var nullable string
	if len(options) < len(all) && w.wanted == nil { // every target can say that
		nullable = "may be null"
	}
	switch {
	case len(options) == 0:
		return nil
	case len(options) == 1:
		return append(w.constraints(options[0]), nullable)
	case w.get(s, "oneOf") != nil:
		return []string{"fits exactly one of: " + wording.Or(lists.Map(options, w.noun)), nullable}
	case w.wanted != nil && !w.constrainsAny(options):
		return nil
	}
	distinct := slices.Compact(lists.Map(options, w.noun))
	if len(distinct) == 1 {
		return []string{distinct[0] + ", in one of several forms", nullable}
	}
	return []string{"either " + wording.Or(distinct), nullable}
}

var typeNouns = map[string]string{
	"string": "a string", "integer": "an integer", "number": "a number", "boolean": "a boolean", "array": "a list", "object": "an object", "null": "null",
}

// noun names a schema by its type, with its constraints in parentheses.
func (w writer) noun(s *jsontree.Node) string {
	if values := s.Get("enum"); values.Len() == 1 {
		return values.Items()[0].String()
	} else if values.Len() > 1 {
		return w.enum(s, values)
	}
	name := cmp.Or(typeNouns[s.Get("type").Str()], "a value") + distinction(s)
	if text := w.inside(s).phrase(s); text != "" {
		return name + " (" + text + ")"
	}
	return name
}

// distinction tells a list from others by its items, and an object by its tag or
// by what it requires.
func distinction(s *jsontree.Node) string {
	if item := typeNouns[s.Get("items").Get("type").Str()]; item != "" && !s.Has("prefixItems") {
		return " of " + item[strings.IndexByte(item, ' ')+1:] + "s"
	}
	for _, name := range s.Get("required").Items() {
		if tag := s.Get("properties").Get(name.Str()).Get("enum"); tag.Len() == 1 {
			return " with " + wording.Name(name.Str()) + " " + tag.Items()[0].String()
		}
	}
	if names := required(s); len(names) > 0 {
		return " with " + wording.And(names)
	}
	return ""
}
