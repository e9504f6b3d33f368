// Package prose restates the keywords of a JSON Schema in sentences: all of
// them for people, and for a model only those that it would otherwise miss.
package prose

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// All returns the sentences for one schema, such as "1 to 50. Default 10.". They
// cover its items, values and branches, but not its properties.
func All(schema *jsontree.Node) string { return sentences(writer{}.clauses(schema)) }

// Noun names what a schema admits, such as "an integer (1 to 50), default 10".
func Noun(schema *jsontree.Node) string {
	var w writer
	return strings.Join(append([]string{w.noun(schema)}, w.annotations(schema)...), ", ")
}

// Test words a schema as a condition on a value, such as "n is at least 3".
func Test(subject string, schema *jsontree.Node) string {
	var w writer
	switch kind := schema.Get("type").Str(); {
	case schema.Len() == 0:
		return wording.Test(subject, nil)
	case schema.Has("enum"):
		return wording.Test(subject, texts(schema.Get("enum")))
	case (kind == "integer" || kind == "number") && schema.Len() > 1:
		return subject + " is " + w.phrase(schema)
	}
	return subject + " is " + w.noun(schema)
}

// Needed is [All] for what models overlook in a keyword: bounds, defaults and
// rules across fields. It leaves out what the description says already.
func Needed(schema *jsontree.Node) string { return unsaid(schema, overlooked) }

// Lacking is [All] for the keywords that a target lacks, where neither the
// description nor [Needed] has them.
func Lacking(schema *jsontree.Node, lacks func(s *jsontree.Node, keyword string) bool) string {
	return unsaid(schema, func(s *jsontree.Node, keyword string) bool {
		return lacks(s, keyword) && !overlooked(s, keyword)
	})
}

func unsaid(schema *jsontree.Node, wanted func(*jsontree.Node, string) bool) string {
	description := schema.Get("description").Str()
	clauses := writer{wanted: wanted, said: description}.clauses(schema)
	return sentences(slices.DeleteFunc(clauses, func(clause string) bool {
		return strings.Contains(description, sentence(clause))
	}))
}

// farBound is where a bound stops being about the field, and only gives the
// range of an integer type.
const farBound = math.MaxInt32

func overlooked(s *jsontree.Node, keyword string) bool {
	switch keyword {
	case "default": // a flag is off unless it says otherwise
		return !s.Get(keyword).IsFalse()
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		bound, _ := strconv.ParseFloat(s.Get(keyword).String(), 64)
		unsigned := keyword == "minimum" && bound == 0 && (!s.Has("maximum") || !overlooked(s, "maximum"))
		return math.Abs(bound) < farBound && !unsigned
	case "maxLength", "maxItems", "maxProperties", acrossFields:
		return true
	case "minLength", "minItems", "minProperties": // "not empty" alone goes without saying
		return s.Get(keyword).String() != "1" || s.Has("max"+strings.TrimPrefix(keyword, "min"))
	}
	return false
}

// Join puts added after doc: on the same line if doc is one finished line.
func Join(doc, added string) string {
	switch {
	case doc == "" || added == "":
		return doc + added
	case strings.Contains(doc, "\n") || !strings.ContainsAny(doc[len(doc)-1:], ".!?"):
		return doc + "\n" + added
	}
	return doc + " " + added
}

func sentences(clauses []string) string {
	return strings.Join(lists.Map(clauses, sentence), " ")
}

func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }
