package dialect

import (
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/prose"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
)

// A rewriter copies one input schema into a subset. The copy admits every value
// that the original does, so examples stay valid. The one exception is a subset
// where all properties are required, which List.Arguments undoes.
type rewriter struct {
	*subset
	target  Target
	profile profile
	tool    string
	refs    definitions
	root    *jsontree.Node // the original
	// cycles and directCycles are those of refs, with and without properties.
	cycles, directCycles map[string]int
	// lean is set if the descriptions have just what prose.Needed gives. An older
	// tools.json has every constraint in words.
	lean bool

	schema   *jsontree.Node
	findings []Finding

	copies map[*jsontree.Node]*jsontree.Node // of each schema of the original
	defs   *jsontree.Node
	path   []string
	within string // the definition being copied, if any
	cyclic bool   // the property being copied leads back to that definition
}

func rewrite(target Target, p profile, into *subset, source *jsontree.Node) *rewriter {
	input := source.Get("inputSchema")
	r := &rewriter{subset: into, target: target, profile: p, tool: source.Get("name").Str(), refs: definitions{input.Get("$defs")}, defs: jsontree.NewObject()}
	r.root, r.lean = input, toolmeta.Has(source)
	r.copies = map[*jsontree.Node]*jsontree.Node{}
	if r.recursion != anywhere {
		r.cycles, r.directCycles = r.refs.cycles(true), r.refs.cycles(false)
	}
	r.schema = r.copyNamed(input)
	r.schema.Delete("examples")
	if r.defs.Len() > 0 {
		r.schema.Set("$defs", r.defs)
	}
	return r
}

// copyNamed copies the root, a property or a definition, and says in words what
// the copy lacks.
func (r *rewriter) copyNamed(source *jsontree.Node) *jsontree.Node {
	s := r.copy(source)
	if !r.lean {
		return s
	}
	if !s.Get("default").IsFalse() {
		s.Delete("default") // it constrains nothing, and the description has it
	}
	return say(s, prose.Lacking(source, r.lacks))
}

func (r *rewriter) lacks(source *jsontree.Node, keyword string) bool {
	if source == r.root && keyword == "examples" { // they go beside the schema
		return false
	}
	s, copied := r.copies[source]
	if !copied { // it lies under a keyword that is passed on whole, or not at all
		return !slices.Contains(r.keywords, "allOf")
	}
	return !s.Has(keyword) && !isInt64End(keyword, source.Get(keyword))
}

func (r *rewriter) copy(source *jsontree.Node) *jsontree.Node {
	s := jsontree.NewObject()
	r.copies[source] = s
	for keyword, value := range source.Members() {
		switch keyword {
		case "type", "description", "required":
			s.Set(keyword, value)
		case "anyOf", "oneOf": // once the branches are wider, they may overlap
			s.Set("anyOf", r.copyEach(value))
		case "$ref":
			r.copyRef(s, value, source.Len() == 1)
		case "properties":
			s.Set(keyword, jsontree.NewObject())
		case "items":
			r.copyItems(s, source)
		case "enum":
			if !slices.ContainsFunc(value.Items(), r.cannotList) {
				s.Set(keyword, value)
			}
		case "prefixItems":
			if slices.Contains(r.keywords, keyword) {
				s.Set(keyword, r.copyEach(value))
			}
		default:
			s.Set(keyword, r.allowed(keyword, value))
		}
	}
	switch {
	case source.Get("type").Str() == "object":
		r.copyMembers(s, source)
	case r.closed && admitsAnything(source):
		r.fallBack("cannot express a value of any type", "give it a type")
	}
	return s
}

func (r *rewriter) copyEach(sources *jsontree.Node) *jsontree.Node {
	return jsontree.NewArray(lists.Map(sources.Items(), r.copy)...)
}

// allowed returns as much of a keyword's value as the subset takes, or nil.
func (r *rewriter) allowed(keyword string, value *jsontree.Node) *jsontree.Node {
	switch {
	case !slices.Contains(r.keywords, keyword),
		keyword == "format" && r.formats != nil && !slices.Contains(r.formats, value.Str()),
		keyword == "pattern" && r.patterns != nil && !r.patterns(value.Str()):
		return nil
	case keyword == "minItems" && r.onlyNonEmpty && value.String() != "0":
		return jsontree.NewInt(1)
	case tooManyForGrammar(keyword, value), isInt64End(keyword, value):
		return nil
	case keyword == "pattern":
		if pattern := grammarPattern(value.Str(), r.closed); pattern != "" {
			return jsontree.NewString(pattern)
		}
		return nil
	}
	return value
}

func (r *rewriter) cannotList(value *jsontree.Node) bool {
	return r.noBoolEnums && value.Kind() == jsontree.Bool || r.floats && value.Kind() == jsontree.Number && Inexact(value.String())
}

// copyItems writes a tuple, where the subset has none, as a list of any of its
// item types.
func (r *rewriter) copyItems(s, source *jsontree.Node) {
	leading, rest := source.Get("prefixItems"), source.Get("items")
	if leading == nil || slices.Contains(r.keywords, "prefixItems") {
		s.Set("items", r.copy(rest))
		return
	}
	sources := leading.Items()
	if source.Get("maxItems").String() != jsontree.NewInt(leading.Len()).String() {
		sources = append(slices.Clip(sources), rest)
	}
	distinct, seen := jsontree.NewArray(), map[string]bool{}
	for _, item := range sources {
		if text := item.String(); !seen[text] {
			seen[text] = true
			distinct.Append(r.copy(item))
		}
	}
	if distinct.Len() == 1 {
		s.Set("items", distinct.Items()[0])
	} else {
		s.Set("items", jsontree.NewObject().Set("anyOf", distinct))
	}
}

func (r *rewriter) copyRef(s, ref *jsontree.Node, alone bool) {
	name := definitionName(ref.Str())
	switch {
	case r.recursion == never && r.cycles[name] != 0:
		r.fallBack("cannot express a recursive type", "limit its depth by writing the levels out")
		return
	case r.recursion == throughOptional && r.within != "":
		if r.directCycles[name] != 0 && r.directCycles[name] == r.directCycles[r.within] {
			say(s, "Has the form of "+name+" again.")
			return
		}
		r.cyclic = r.cyclic || r.cycles[name] == r.cycles[r.within] && r.cycles[name] != 0
	}

	if r.loneRefs && !alone {
		s.Set("anyOf", jsontree.NewArray(jsontree.NewObject().Set("$ref", ref)))
	} else {
		s.Set("$ref", ref)
	}
	if !r.defs.Has(name) {
		within, cyclic := r.within, r.cyclic
		r.within = name
		r.defs.Set(name, jsontree.NewObject()) // so that a cycle ends here
		r.defs.Set(name, r.copyNamed(r.refs.Get(name)))
		r.within, r.cyclic = within, cyclic
	}
}

func (r *rewriter) fallBack(why, remedy string) {
	r.report(NotStrict, fmt.Sprintf("%s's strict mode %s, so the tool is sent without it", r.target, why), remedy)
}

func (r *rewriter) report(kind Kind, message, hint string) {
	r.findings = append(r.findings, Finding{Tool: r.tool, Path: slices.Clone(r.path), Kind: kind, Message: message, Hint: hint})
}

// say returns the schema with a sentence added to its description.
func say(s *jsontree.Node, sentence string) *jsontree.Node {
	if sentence == "" {
		return s
	}
	if s.Has("$ref") && s.Len() == 1 {
		s = jsontree.NewObject().Set("anyOf", jsontree.NewArray(s))
	}
	return s.Set("description", jsontree.NewString(prose.Join(s.Get("description").Str(), sentence)))
}

func admitsAnything(s *jsontree.Node) bool {
	return !slices.ContainsFunc([]string{"type", "anyOf", "oneOf", "$ref"}, s.Has)
}
