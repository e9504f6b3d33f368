package importer

import (
	"encoding/binary"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A lowerer turns the schemas of one input or output into the graph's types.
// What it lowers is always a set of clauses that must all hold, which makes
// allOf, keywords beside a $ref and keywords beside a union the same thing.
type lowerer struct {
	*graph
	*reporter
	close     bool
	input     bool // the root is a tool's arguments
	request   bool // the root is part of an OpenAPI request
	published bool // toolgen wrote the schema, so nothing in it needs tidying
	lenient   bool // keep a required field that admits no value, unchecked
	steps     int  // what is left of the work that the schema's size allows

	nesting   int // objects being built, one inside the other
	flattened map[*schema][]*clause
	possible  map[*clause]model.Kinds
	named     map[string]*schema
	lowered   map[string]*model.Definition // nil where no value fits
	building  map[*model.Definition]bool   // true once a cycle has referred to it
	places    map[*model.Definition]*place
	built     []*model.Definition
	widths    map[*model.Definition]int  // of the unions that are settled
	loose     map[*model.Definition]bool // admits values that the schema refuses
	finishers []func()                   // need the types inside an object to be settled
}

// The clauses that the importer adds itself have ids that the parser does not use.
var (
	onlyObjects = &schema{clauses: []*clause{{id: -1, kinds: model.Objects}}}
	onlyStrings = &schema{clauses: []*clause{{id: -2, kinds: model.Strings}}}
)

// root lowers a whole schema. It returns nil if no value fits.
func (l lowerer) root(schemas ...*schema) *model.Definition {
	l.flattened, l.possible, l.named = map[*schema][]*clause{}, map[*clause]model.Kinds{}, map[string]*schema{}
	l.lowered, l.building = map[string]*model.Definition{}, map[*model.Definition]bool{}
	l.widths, l.places = map[*model.Definition]int{}, map[*model.Definition]*place{}

	def := l.all(schemas...)
	l.cutEndless()
	l.findLoose()
	for _, each := range l.built {
		l.settle(each)
	}
	for _, each := range l.built {
		for _, t := range references(each) {
			*t = *l.through(t)
		}
	}
	for _, finish := range l.finishers {
		finish()
	}
	l.findLoose()
	for each := range l.loose {
		each.Type.Exclusive = false
	}
	return def
}

// lenientRoot is root, which would rather leave a required field unchecked than
// admit no value.
func (l lowerer) lenientRoot(schemas ...*schema) *model.Definition {
	if def := l.root(schemas...); def != nil {
		return def
	}
	l.lenient = true
	return l.root(schemas...)
}

// all returns the type of the values that meet every schema, or nil if none do.
func (l *lowerer) all(schemas ...*schema) *model.Definition { return l.lower(l.flattenAll(schemas)) }

func (l *lowerer) flattenAll(schemas []*schema) []*clause {
	var clauses []*clause
	for _, s := range schemas {
		clauses = append(clauses, l.flatten(s)...)
	}
	return clauses
}

func (l *lowerer) flatten(s *schema) []*clause {
	clauses, ok := l.flattened[s]
	if ok || s == nil {
		return clauses
	}
	for _, part := range s.parts {
		clauses = append(clauses, l.flatten(part)...)
	}
	clauses = lists.Distinct(append(clauses, s.clauses...))
	l.steps -= len(clauses)
	if l.steps < 0 && len(clauses) > 1 {
		clauses = clauses[:1] // enough for lower to report the place
	}
	l.flattened[s] = clauses
	if key := keyOf(l.essential(clauses)); s.name != "" && key != "" && l.named[key] == nil {
		l.named[key] = s
	}
	return clauses
}

// essential drops each `type` that the other clauses imply, so that a $ref with
// its type spelt out beside it is still that definition.
func (l *lowerer) essential(clauses []*clause) []*clause {
	known := model.AllKinds
	for _, c := range clauses {
		if !c.onlyKinds() {
			known &= l.kindsIn(c)
		}
	}
	return slices.DeleteFunc(lists.Distinct(clauses), func(c *clause) bool {
		if !c.onlyKinds() {
			return false
		}
		implied := known&^c.kinds == 0
		known &= c.kinds
		return implied
	})
}

// kindsIn returns the kinds of value that a clause can admit.
func (l *lowerer) kindsIn(c *clause) model.Kinds {
	if c.branches == nil {
		return c.kinds
	}
	if k, ok := l.possible[c]; ok {
		return k
	}
	var k model.Kinds
	for _, branch := range c.branches {
		k |= l.kindsInAll(l.flatten(branch))
	}
	l.possible[c] = k
	return k
}

func (l *lowerer) kindsInAll(clauses []*clause) model.Kinds {
	k := model.AllKinds
	for _, c := range clauses {
		k &= l.kindsIn(c)
	}
	return k
}

func keyOf(clauses []*clause) string {
	ids := lists.Map(clauses, func(c *clause) int { return c.id })
	slices.Sort(ids)
	var key []byte
	for _, id := range ids {
		key = binary.AppendVarint(key, int64(id))
	}
	return string(key)
}

func (l *lowerer) lower(clauses []*clause) *model.Definition {
	l.steps -= 1 + len(clauses)
	clauses = l.essential(clauses)
	key := keyOf(clauses)
	if def, ok := l.lowered[key]; ok {
		if _, cyclic := l.building[def]; cyclic {
			l.building[def] = true
		}
		return def
	}

	def := &model.Definition{}
	if s := l.named[key]; s != nil {
		def.Name, def.Doc = s.name, s.describe(s.name)
	}
	l.lowered[key], l.building[def], l.places[def] = def, false, placeOf(clauses)
	def.Type = l.build(def, clauses)
	if def.Type == nil && l.building[def] {
		def.Type = &model.Type{Kind: model.Any}
		l.remark(def, l.lose(placeOf(clauses), "not enforced: this recursive schema admits no value"))
	}
	delete(l.building, def)
	if def.Type == nil {
		l.lowered[key] = nil
		return nil
	}
	l.built = append(l.built, def)
	return def
}

// placeOf returns where the most specific of the clauses was written.
func placeOf(clauses []*clause) *place {
	for _, c := range slices.Backward(clauses) {
		if c.at != nil {
			return c.at
		}
	}
	return &place{}
}

func (l *lowerer) remark(def *model.Definition, remarks ...remark) {
	if len(remarks) > 0 {
		l.remarks[def] = append(l.remarks[def], remarks...)
	}
}

func (l *lowerer) build(def *model.Definition, clauses []*clause) *model.Type {
	if l.steps < 0 && len(clauses) > 0 {
		return l.overflow(def, placeOf(clauses))
	}
	k := l.kindsInAll(clauses)
	if k == 0 {
		return nil
	}
	if i := slices.IndexFunc(clauses, func(c *clause) bool { return c.branches != nil }); i >= 0 {
		return l.distribute(clauses, i)
	}

	var implied model.Kinds
	constrained := false
	for _, c := range clauses {
		l.remark(def, c.remarks...)
		implied |= c.implied
		constrained = constrained || c.excluded != nil
	}
	switch {
	case k != model.AllKinds:
	case implied != 0:
		k = implied
		l.warn(placeOf(clauses), "no type is given; read as %s, which its keywords are about", k)
	case !constrained:
		return &model.Type{Kind: model.Any}
	}

	parts := k.Split()
	if len(parts) == 1 {
		return l.ofKind(def, k, clauses)
	}
	union := &model.Type{Kind: model.Union}
	for _, part := range parts {
		branch := &model.Definition{}
		l.places[branch] = l.places[def]
		branch.Type = l.ofKind(branch, part, clauses)
		if branch.Type != nil {
			l.built = append(l.built, branch)
			union.Branches = append(union.Branches, ref(branch))
		}
	}
	if len(union.Branches) == 0 {
		return nil
	}
	return union
}

func (l *lowerer) overflow(def *model.Definition, at *place) *model.Type {
	l.remark(def, l.lose(at, "not enforced: written out, this schema's combinations would be far larger than the tool"))
	return &model.Type{Kind: model.Any}
}

func (l *lowerer) ofKind(def *model.Definition, k model.Kinds, clauses []*clause) *model.Type {
	switch k {
	case model.Objects:
		return l.object(def, clauses)
	case model.Lists:
		return l.array(def, clauses)
	}
	return l.scalar(def, k, clauses)
}

// distribute lowers each branch of the i'th clause together with the others.
func (l *lowerer) distribute(clauses []*clause, i int) *model.Type {
	c := clauses[i]
	union, sole := &model.Type{Kind: model.Union, Exclusive: c.exclusive}, c.soleBranch()
	for _, branch := range c.branches {
		def := l.lower(slices.Concat(clauses[:i], l.flatten(branch), clauses[i+1:]))
		if def == nil {
			continue
		}
		t := ref(def)
		if branch != sole {
			t.Doc = branch.describe(branch.name)
		}
		union.Branches = append(union.Branches, t)
	}
	if len(union.Branches) == 0 {
		return nil
	}
	return union
}

// inner lowers a list's items or a map's values, with their prose.
func (l *lowerer) inner(schemas []*schema) *model.Type {
	def := l.all(schemas...)
	if def == nil {
		return nil
	}
	t := ref(def)
	t.Doc = notesOf(schemas).describe(def.Name)
	if t.Doc != "" && t.Doc != def.Doc {
		return l.setApart(t)
	}
	return ref(def)
}

// setApart gives t a definition of its own, which takes over its prose. That is
// the one place where such a comment is safe: CUE's formatter drops or moves it
// above a list's items and above a branch in brackets.
func (l *lowerer) setApart(t *model.Type) *model.Type {
	def := l.add(ref(t.Def))
	def.Doc, l.apart[def] = t.Doc, true
	return ref(def)
}

// add puts a type that no set of clauses stands for into the graph.
func (l *lowerer) add(t *model.Type) *model.Definition {
	def := anonymous(t)
	l.built = append(l.built, def)
	return def
}
