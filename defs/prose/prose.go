// Package prose restates a JSON Schema's constraints in its descriptions, and
// takes them out again. The words are worked out from the keywords alone, so
// the two cannot disagree and the importer can tell ours from an author's.
package prose

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// Of returns the sentences for one schema, such as "1 to 50. Default 10.". They
// cover its items, values and branches, but not its properties.
func Of(schema *jsontree.Node) string {
	return sentences(append(constraints(schema), annotations(schema)...))
}

// Noun names what a schema admits, such as "an integer (1 to 50), default 10".
func Noun(schema *jsontree.Node) string {
	return strings.Join(append(nouns([]*jsontree.Node{schema}), annotations(schema)...), ", ")
}

// Add appends the sentences to the description of the root, of every property
// and of every definition.
func Add(root *jsontree.Node) {
	rewrite(root, Join)
}

// Remove undoes Add. It leaves alone any description that Add did not write.
func Remove(root *jsontree.Node) {
	rewrite(root, func(description, added string) string {
		doc, _ := cut(description, added)
		return doc
	})
}

func rewrite(root *jsontree.Node, edit func(description, added string) string) {
	apply := func(schema *jsontree.Node, added string) {
		before := schema.Get("description").Str()
		if after := edit(before, added); after != before && schema.Kind() == jsontree.Object {
			Describe(schema, after)
		}
	}
	apply(root, sentences(constraints(root)))
	visitNamed(root, func(schema *jsontree.Node) { apply(schema, Of(schema)) })
}

func visitNamed(schema *jsontree.Node, visit func(*jsontree.Node)) {
	for keyword, value := range schema.Members() {
		switch keyword {
		case "properties", "$defs":
			for _, named := range value.Members() {
				visit(named)
				visitNamed(named, visit)
			}
		case "items", "additionalProperties":
			visitNamed(value, visit)
		case "prefixItems", "anyOf", "oneOf":
			for _, inner := range value.Items() {
				visitNamed(inner, visit)
			}
		}
	}
}

// Describe sets a schema's description, or removes it if text is empty.
func Describe(schema *jsontree.Node, text string) {
	if text == "" {
		schema.Delete("description")
		return
	}
	schema.Set("description", jsontree.NewString(text))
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

// cut undoes Join.
func cut(description, added string) (string, bool) {
	if description == added {
		return "", true
	}
	if doc, ok := strings.CutSuffix(description, added); ok && Join(doc[:len(doc)-1], added) == description {
		return doc[:len(doc)-1], true
	}
	return description, false
}

func sentences(clauses []string) string {
	var b strings.Builder
	for i, clause := range clauses {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(strings.ToUpper(clause[:1]) + clause[1:] + ".")
	}
	return b.String()
}

const deprecatedLabel = "Deprecated: "

// WithDeprecation puts the reason, if there is one, on a line after doc.
func WithDeprecation(doc, reason string) string {
	if reason == "" {
		return doc
	}
	return strings.TrimPrefix(doc+"\n"+deprecatedLabel+reason, "\n")
}

// CutDeprecation undoes WithDeprecation.
func CutDeprecation(description string) (doc, reason string) {
	doc, reason, _ = strings.Cut("\n"+description, "\n"+deprecatedLabel)
	return strings.TrimPrefix(doc, "\n"), reason
}

var relations = map[string]string{
	"<": "less than", "<=": "at most", ">": "greater than", ">=": "at least", "==": "equal to", "!=": "different from",
}

// Comparison returns the sentence for the field that c constrains. JSON Schema
// has no keyword for it, so this is all that is published.
func Comparison(c model.Comparison) string {
	return "Must be " + Relation(c) + "."
}

// Relation returns the end of Comparison's sentence: "at least the value of lo".
func Relation(c model.Comparison) string {
	return relations[c.Op] + " the value of " + Name(c.Other)
}

var lastComparison = regexp.MustCompile(`Must be [a-z]+ [a-z]+ the value of ([\w-]+|"(?:[^"\\]|\\.)*")\.$`)

// CutComparisons takes the sentences that Comparison wrote off the end of a
// field's description, once Remove has run.
func CutComparisons(field, description string) (doc string, comparisons []model.Comparison) {
	match := lastComparison.FindStringSubmatch(description)
	if match == nil {
		return description, nil
	}
	other := match[1]
	if unquoted, err := strconv.Unquote(other); err == nil {
		other = unquoted
	}
	for op := range relations {
		c := model.Comparison{Field: field, Op: op, Other: other}
		if rest, ok := cut(description, Comparison(c)); ok {
			doc, comparisons = CutComparisons(field, rest)
			return doc, append(comparisons, c)
		}
	}
	return description, nil
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// Name returns a property's name, in quotes if it would not read as one word.
func Name(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// List joins words as in "a, b or c".
func List(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}
