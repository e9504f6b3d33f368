package importer

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A reading turns the keywords of one schema object into its clauses.
type reading struct {
	*parser
	s   *schema
	own *clause
}

// A keyword says how to read one. Without read, another keyword reads it.
type keyword struct {
	about model.Kinds // the kinds that it constrains, if not all
	read  func(*reading, *place)
}

var keywords map[string]keyword

// The table refers to functions that refer to it, so it cannot be a literal.
func init() {
	keywords = map[string]keyword{
		"type":  {0, (*reading).typ},
		"enum":  {0, (*reading).enum},
		"const": {0, (*reading).constant},
		"$ref":  {0, (*reading).ref},
		"ref":   {0, (*reading).ref}, // Gemini
		"allOf": {0, (*reading).allOf},
		"anyOf": {0, func(r *reading, at *place) { r.union(at, false) }},
		"oneOf": {0, func(r *reading, at *place) { r.union(at, true) }},
		"not":   {0, (*reading).not},
		"if":    {0, (*reading).conditional},
		"then":  {},
		"else":  {},

		"format": {0, (*reading).format},

		"items":            {model.Lists, (*reading).items},
		"prefixItems":      {model.Lists, (*reading).prefixItems},
		"additionalItems":  {},
		"contains":         {model.Lists, (*reading).unsupported},
		"minContains":      {},
		"maxContains":      {},
		"unevaluatedItems": {model.Lists, (*reading).unsupported},

		"properties":            {model.Objects, (*reading).properties},
		"required":              {0, (*reading).required},
		"patternProperties":     {model.Objects, (*reading).patternProperties},
		"additionalProperties":  {model.Objects, func(r *reading, at *place) { r.own.additional = r.schema(at) }},
		"unevaluatedProperties": {model.Objects, func(r *reading, at *place) { r.own.unevaluated, r.own.owner = r.schema(at), r.s }},
		"propertyNames":         {model.Objects, func(r *reading, at *place) { r.own.propertyNames = r.schema(at) }},
		"dependentRequired":     {model.Objects, (*reading).dependencies},
		"dependentSchemas":      {model.Objects, (*reading).dependencies},
		"dependencies":          {model.Objects, (*reading).dependencies},

		"$dynamicRef":   {0, (*reading).unsupported},
		"$recursiveRef": {0, (*reading).recursiveRef},
	}
	for _, c := range model.Constraints {
		if c.Keyword != "" {
			keywords[c.Keyword] = keyword{c.Kinds, func(r *reading, at *place) { r.limit(at, c) }}
		}
	}
	for _, name := range annotations {
		keywords[name] = keyword{}
	}
}

// annotations are the keywords of JSON Schema, OpenAPI, Gemini and editors that
// constrain nothing.
var annotations = []string{
	"$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$comment", "$defs", "definitions", "defs", "components",
	"title", "description", "default", "examples", "example", "deprecated", "readOnly", "writeOnly", "nullable",
	"contentEncoding", "contentMediaType", "contentSchema", "discriminator", "externalDocs", "xml",
	"propertyOrdering", "markdownDescription", "enumNames", "enumDescriptions", "errorMessage",
}

func (r *reading) keywords() {
	r.notes()
	refOnly := r.s.at.Has("$ref") && r.ignoresRefSiblings()
	for _, at := range r.s.at.children() {
		k, known := keywords[at.key]
		if !known {
			k, known = keywords[camel(at.key)] // as Python SDKs save them
		}
		switch {
		case !at.given() && at.key != "const", known && k.read == nil, strings.HasPrefix(at.key, "x-"):
		case !known:
			r.stray(at)
		case refOnly && at.key != "$ref":
			r.warn(at, "ignored: in this draft nothing counts beside $ref")
		default:
			r.own.implied |= k.about
			k.read(r, at)
		}
	}
}

var snakeJoint = regexp.MustCompile(`_[a-z]`)

func camel(key string) string {
	return snakeJoint.ReplaceAllStringFunc(key, func(joint string) string { return strings.ToUpper(joint[1:]) })
}

func (r *reading) stray(at *place) {
	if meant, ok := suggest.Nearest(at.key, slices.Sorted(maps.Keys(keywords))); ok {
		r.warn(at, "ignored: not a JSON Schema keyword; was %q meant?", meant)
	} else {
		r.warn(at, "ignored: not a JSON Schema keyword")
	}
}

func (r *reading) notes() {
	at := r.s.at
	r.s.doc = tidy(at.first("description", "markdownDescription").Str())
	r.s.title = tidy(at.Get("title").Str())
	r.s.private = r.document != nil && at.Get("format").Str() == "password"
	r.s.deprecated = at.Get("deprecated").IsTrue()
	r.s.recorded = noteOn(r.published, at.Node)
	if at.Has("default") {
		r.s.fallback = at.child("default")
	}
	if examples := at.child("examples"); examples.Kind() == jsontree.Array {
		r.s.examples = examples.children()
	}
	if example := at.child("example"); example.given() {
		r.s.examples = append(r.s.examples, example)
	}
}

// skip reports a keyword that is left out, and why.
func (r *reading) skip(at *place, why string) {
	r.own.remarks = append(r.own.remarks, r.lose(at, "not enforced: %q: %s (%s)", brief(at.key), brief(at.String()), why))
}

func (r *reading) unsupported(at *place) { r.skip(at, "toolgen has no such constraint") }

// is checks the kind of a keyword's value.
func (r *reading) is(at *place, kind jsontree.Kind) bool {
	if at.Kind() != kind {
		r.skip(at, "its value must be a JSON "+string(kind))
	}
	return at.Kind() == kind
}

func (r *reading) typ(at *place) {
	names := at.Items()
	if at.Kind() != jsontree.Array {
		names = []*jsontree.Node{at.Node}
	}
	var all model.Kinds
	for _, name := range names {
		k, standard := kindsNamed(name.Str())
		if name.Kind() == jsontree.Null {
			k = model.Nulls
		}
		if r.document != nil && name.Str() == "file" { // Swagger's
			k, standard = model.Strings, true
		}
		if k == 0 {
			r.skip(at, "not a JSON Schema type")
			return
		}
		if !standard && k == model.AllKinds {
			r.warn(at, "%s is not a JSON Schema type; read as any value", name)
		} else if !standard {
			r.warn(at, "%s is not a JSON Schema type; read as %s", name, k)
		}
		all |= k
	}
	r.own.kinds &= all
}

func (r *reading) ref(at *place) {
	if !r.is(at, jsontree.String) {
		return
	}
	find := r.target
	if r.document != nil {
		find = r.document.target
	}
	target, err := find(at)
	if err != nil {
		r.skip(at, err.Error())
		return
	}
	r.s.parts = slices.Insert(r.s.parts, 0, r.schema(target))
}

// recursiveRef follows one to the anchor around it, where OpenAPI means just that.
func (r *reading) recursiveRef(at *place) {
	for outer := at.parent; outer != nil && r.document != nil; outer = outer.parent {
		if outer.Get("$recursiveAnchor").IsTrue() {
			r.s.parts = append(r.s.parts, r.schema(outer))
			return
		}
	}
	r.unsupported(at)
}

func (r *reading) allOf(at *place) {
	if r.is(at, jsontree.Array) {
		r.s.parts = append(r.s.parts, r.schemas(at)...)
	}
}

// also adds a schema that the value must meet, written in place of a keyword.
func (r *reading) also(at *place, s *jsontree.Node) {
	r.s.parts = append(r.s.parts, r.schema(at.with(s)))
}

func (r *reading) union(at *place, exclusive bool) {
	switch {
	case !r.is(at, jsontree.Array):
	case at.Len() == 0:
		r.warn(at, "ignored: it lists no schema")
	case !r.choice(at, exclusive):
		c := r.clause(at, model.AllKinds)
		c.branches, c.exclusive = r.schemas(at), exclusive
		if r.document != nil {
			c.branches = lists.Map(c.branches, r.withTag)
		}
		r.s.clauses = append(r.s.clauses, c)
	}
}

// slashedPattern matches one that was copied from JavaScript or PHP with its slashes.
var slashedPattern = regexp.MustCompile(`(?s)^/(\^.*)/[gu]*(i?)[gu]*$`)

func (r *reading) pattern(at *place) {
	if !r.is(at, jsontree.String) {
		return
	}
	pattern := at.Str()
	if literal := slashedPattern.FindStringSubmatch(pattern); literal != nil {
		pattern = literal[1]
		if literal[2] != "" {
			pattern = "(?i)" + pattern
		}
		r.warn(at, "nothing matches a slash before ^; read as %s", brief(stringValue(pattern)))
	}
	must, mustNot, err := translatePatterns(pattern)
	if err != nil {
		r.skip(at, err.Error())
		return
	}
	if len(must)+len(mustNot) > 1 {
		r.own.remarks = append(r.own.remarks, r.warn(at, "Go has no lookahead, so the pattern %s became several that together mean the same", brief(at.String())))
	}
	r.own.addLimits("=~", must...)
	r.own.addLimits("!~", mustNot...)
}

// declaredIn returns the kinds that a schema object's `type` names.
func declaredIn(at *place) model.Kinds {
	t := at.Get("type")
	all, _ := kindsNamed(t.Str())
	for _, name := range t.Items() {
		k, _ := kindsNamed(name.Str())
		all |= k
	}
	return all
}

func (r *reading) items(at *place) {
	if at.Kind() != jsontree.Array {
		r.own.items = r.schema(at)
		return
	}
	r.prefixItems(at) // draft-07
	if rest := r.s.at.child("additionalItems"); rest.given() {
		r.own.items = r.schema(rest)
	}
}

func (r *reading) prefixItems(at *place) {
	if r.is(at, jsontree.Array) {
		r.own.prefix = r.schemas(at)
	}
}

func (r *reading) properties(at *place) {
	if at.Kind() == jsontree.Array && at.Len() == 0 || !r.is(at, jsontree.Object) { // PHP writes {} as []
		return
	}
	r.own.properties = map[string]*schema{}
	for _, property := range at.children() {
		r.own.names = append(r.own.names, property.key)
		if r.document != nil && r.document.shapeOf(property).isReadOnly {
			r.own.readOnly = append(r.own.readOnly, property.key)
			continue
		}
		r.own.properties[property.key] = r.schema(property)
		if flag := property.child("required"); flag.IsTrue() {
			r.warn(flag, "read as if the object listed %q under required", brief(property.key))
			r.own.required = append(r.own.required, property.key)
		}
	}
}

func (r *reading) required(at *place) {
	if at.Kind() == jsontree.Bool {
		return // the enclosing object has read it
	}
	names, ok := namesIn(at)
	if !ok {
		r.skip(at, "its value must be a list of names")
		return
	}
	if len(names) > 0 {
		r.own.implied |= model.Objects
		r.own.required = append(r.own.required, names...)
	}
}

// namesIn returns the strings of an array that holds nothing else.
func namesIn(at *place) ([]string, bool) {
	if !lists.All(at.Items(), func(item *jsontree.Node) bool { return item.Kind() == jsontree.String }) {
		return nil, false
	}
	return lists.Distinct(lists.Map(at.Items(), (*jsontree.Node).Str)), at.Kind() == jsontree.Array
}

func (r *reading) patternProperties(at *place) {
	if !r.is(at, jsontree.Object) {
		return
	}
	for _, entry := range at.children() {
		pattern, err := translatePattern(entry.key)
		if err != nil {
			// Names that it matches must not be refused as additional.
			r.skip(entry, err.Error())
			r.own.patterned = []patterned{{regexp.MustCompile(""), &schema{at: entry}}}
			return
		}
		r.own.patterned = append(r.own.patterned, patterned{regexp.MustCompile(pattern), r.schema(entry)})
	}
}
