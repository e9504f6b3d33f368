package importer

import (
	"errors"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
)

// maxDepth limits how deep schemas nest, counting each $ref as a level.
const maxDepth = 500

// A parser reads one root schema and what it refers to.
type parser struct {
	*reporter
	tool, root *place
	published  *toolmeta.Record
	document   *document // nil unless the schema is part of an OpenAPI request
	anchors    map[string]*place
	parsed     map[*jsontree.Node]*schema
	order      []*schema
	clauses    int
	depth      int
}

// parse returns the schema that read builds, with all that it refers to.
func (p *parser) parse(read func(*parser) *schema) *schema {
	p.parsed = map[*jsontree.Node]*schema{}
	s, visited := read(p), map[*schema]bool{}
	for _, each := range p.order {
		p.resolveInPlace(each, visited)
	}
	return s
}

func (p *parser) schema(at *place) *schema {
	if s := p.parsed[at.Node]; s != nil {
		return s
	}
	s := &schema{at: at, name: givenName(at)}
	p.parsed[at.Node] = s
	p.order = append(p.order, s)

	p.depth++
	defer func() { p.depth-- }()
	typeName, _ := kindsNamed(at.Str())
	switch {
	case p.depth > maxDepth:
		s.clauses = p.remarked(at, p.lose(at, "not enforced: schemas nest more than %d deep", maxDepth))
	case at.Kind() == jsontree.Object:
		p.object(s)
	case at.IsTrue():
	case at.IsFalse():
		s.clauses = []*clause{p.clause(at, 0)}
	case typeName != 0:
		p.warn(at, `read as {"type": %s}`, at)
		s.clauses = []*clause{p.clause(at, typeName)}
	default:
		s.clauses = p.remarked(at, p.lose(at, "not enforced: %s is not a schema", brief(at.String())))
	}
	return s
}

func (p *parser) schemas(at *place) []*schema { return lists.Map(at.children(), p.schema) }

func (p *parser) clause(at *place, k model.Kinds) *clause {
	p.clauses++
	return &clause{id: p.clauses, at: at, kinds: k}
}

// remarked returns clauses that constrain nothing and carry a remark.
func (p *parser) remarked(at *place, m remark) []*clause {
	c := p.clause(at, model.AllKinds)
	c.remarks = []remark{m}
	return []*clause{c}
}

func (p *parser) object(s *schema) {
	r := &reading{parser: p, s: s, own: p.clause(s.at, model.AllKinds)}
	r.keywords()
	if p.document != nil && isBase(s.at) && r.own.additional == nil {
		r.own.additional = &schema{at: s.at}
	}
	if !r.own.onlyKinds() || r.own.kinds != model.AllKinds {
		s.clauses = slices.Insert(s.clauses, 0, r.own)
	}
	if isNullable(s.at) && !s.admitsAll() {
		either := p.clause(s.at, model.AllKinds)
		either.branches = []*schema{
			{at: s.at, parts: s.parts, clauses: s.clauses},
			{at: s.at, clauses: []*clause{p.clause(s.at, model.Nulls)}},
		}
		s.parts, s.clauses = nil, []*clause{either}
	}
}

// ignoresRefSiblings reports whether the root names a draft in which a $ref
// switches off the keywords beside it.
func (p *parser) ignoresRefSiblings() bool {
	return strings.Contains(p.root.Get("$schema").Str(), "json-schema.org/draft-0")
}

// target finds what a $ref leads to.
func (p *parser) target(ref *place) (*place, error) {
	if found := p.find(ref); found != nil {
		return found, nil
	}
	return nil, errors.New("the tool holds no such schema")
}

func (p *parser) find(ref *place) *place {
	if p.anchors == nil {
		p.anchors = map[string]*place{}
		p.findAnchors(p.root)
	}
	if anchor := p.anchors[ref.Str()]; anchor != nil {
		return anchor
	}
	document, fragment, _ := strings.Cut(ref.Str(), "#")
	if fragment != "" && fragment[0] != '/' {
		return nil
	}
	if document != "" {
		if base := p.anchors[document]; base != nil {
			return base.follow(fragment)
		}
		return nil
	}
	base := ref.parent
	for base.Node != p.root.Node && base.parent != nil && !isResource(base) {
		base = base.parent
	}
	if found := base.follow(fragment); found != nil {
		return found
	}

	// A schema that was pasted into another keeps references to its own $defs,
	// and Gemini calls them defs.
	for base := ref.parent; base != p.tool.parent; base = base.parent {
		if found := base.follow(fragment); found != nil {
			p.warn(ref, "%s is not at the root of the schema; read as %s", brief(ref.String()), found.pointer())
			return found
		}
	}
	return p.root.follow(fragment)
}

func isResource(at *place) bool {
	id := at.Get("$id").Str()
	return id != "" && id[0] != '#'
}

func (p *parser) findAnchors(at *place) {
	if id := at.Get("$id").Str(); id != "" {
		p.anchors[strings.TrimSuffix(id, "#")] = at
	}
	if anchor := at.Get("$anchor").Str(); anchor != "" {
		p.anchors["#"+anchor] = at
	}
	for _, child := range at.children() {
		p.findAnchors(child)
	}
}

// resolveInPlace walks the schemas that apply to the same value as s. It cuts
// any loop among them, which no validator could finish, and lets s inherit
// their notes. done is false for a schema on the current path.
func (p *parser) resolveInPlace(s *schema, done map[*schema]bool) {
	if done[s] {
		return
	}
	done[s] = false
	visit := func(list []*schema) {
		for i, next := range list {
			if finished, seen := done[next]; seen && !finished {
				lost := p.lose(s.at, "not enforced: the schema refers back to itself with no property or item in between")
				list[i] = &schema{at: s.at, clauses: p.remarked(s.at, lost)}
			}
			p.resolveInPlace(list[i], done)
		}
	}
	visit(s.parts)
	for _, c := range s.clauses {
		visit(c.branches)
	}
	done[s] = true
	s.inheritNotes(p.published != nil)
}
