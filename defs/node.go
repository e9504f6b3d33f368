package defs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A node is a value at its place: a field, an item or a definition.
type node struct {
	in            *program
	value         cue.Value
	name          string
	parent        *node
	among         *members         // the struct that it is a field of
	presence      cue.SelectorType // cue.OptionalConstraint, cue.RequiredConstraint or 0
	also          []*node          // what else applies to it, such as an if's word on the field
	sampledAt     *cue.Selector    // see loader.sampled
	isArgument    bool             // it is a field of a type
	isOnlyGuarded bool             // see hasOnlyPlaceholders
	isNamed       bool             // a definition that gets a Go type

	// These are worked out when first needed.
	conjuncts   []cue.Value // the value of each declaration
	declared    []*ast.Field
	shapes      []shape
	composed    bool // its shapes are more than plain declarations
	isOpening   bool // see loader.opened
	ranks       ranks
	lifted      *node // see loader.typeNode
	notes       *notes
	def         *model.Definition
	loop        *node // see loader.loop
	isLoopKnown bool
	width       int
}

func (n *node) describe() string {
	if n.name == "" && n.parent != nil {
		return "an item of " + n.parent.describe()
	}
	return cmp.Or(n.name, "this value")
}

func (n *node) child(v cue.Value) *node { return &node{in: n.in, value: v, parent: n} }

func (p *program) nodeOf(v cue.Value) *node { return &node{in: p, value: v} }

// declarations returns the fields that declare n, the nearest first: one written
// at its place comes before one in a base, and that before a pattern.
func (n *node) declarations() []*ast.Field {
	if n.declared != nil {
		return n.declared
	}
	n.declared = []*ast.Field{}
	if _, single := n.value.Source().(*ast.Field); single {
		n.conjuncts = []cue.Value{n.value}
	} else if n.conjuncts == nil {
		_, n.conjuncts = n.value.Expr()
	}
	for _, v := range n.conjuncts {
		if field, ok := v.Source().(*ast.Field); ok && field.Pos().IsValid() {
			appendNew(&n.declared, field)
		}
	}
	slices.SortStableFunc(n.declared, func(a, b *ast.Field) int { return n.distance(a) - n.distance(b) })
	for _, other := range n.also {
		appendNew(&n.declared, other.declarations()...)
	}
	return n.declared
}

// distance counts the structs around n that one of its declarations is not written in.
func (n *node) distance(field *ast.Field) int {
	const base, pattern = 1, 2
	outer := n.in.enclosing[field]
	switch {
	case patternOf(field) != nil:
		return pattern
	case outer == nil:
		return 0
	case n.parent == nil:
		return base
	case n.parent.name == "":
		return n.parent.distance(field)
	case labelName(outer.Label) != n.parent.name && labelName(outer.Label) != "":
		return base
	}
	return n.parent.distance(outer)
}

// pos returns the place of n's nearest declaration.
func (n *node) pos() token.Pos {
	if declared := n.declarations(); len(declared) > 0 {
		return declared[0].Pos()
	}
	if at := n.value.Pos(); n.in.texts[at.File()] != "" {
		return at
	}
	if n.parent != nil {
		return n.parent.pos()
	}
	return n.in.clause()
}

// members are the contents of a struct, or the rules on a list.
type members struct {
	value    cue.Value
	fields   []*node // the regular ones
	byName   map[string]*node
	rules    []applied
	patterns []*node
	hidden   map[string]cue.Value
	closed   []*rule // the braces whose ... or patterns a definition has closed
}

// An applied is a rule that has reached a value.
type applied struct {
	*rule
	field cue.Value // the rule's hidden one
}

func ofKind(kind ruleKind, rules []applied) []applied {
	return lists.Keep(rules, func(r applied) bool { return r.kind == kind })
}

// payload evaluates what [lazily] has wrapped.
func payload(v cue.Value) cue.Value { return v.LookupPath(cue.MakePath(cue.AnyIndex)) }

func (l *loader) membersOf(n *node, v cue.Value) *members {
	m := &members{value: v, byName: map[string]*node{}}
	all, err := v.Fields(cue.All(), cue.Patterns(true))
	for err == nil && all.Next() {
		kind, value := all.FieldType(), all.Value()
		if kind.ConstraintType() == cue.PatternConstraint {
			m.patterns = append(m.patterns, n.child(value))
			continue
		}
		name := all.Selector().String()
		if kind.LabelType() == cue.StringLabel {
			name = all.Selector().Unquoted()
		}
		switch r := l.ruleNamed(name); {
		case r != nil && kind.IsHidden():
			m.rules = append(m.rules, applied{r, value})
			r.needed = r.needed || r.kind == referenceRule
		case r != nil:
			if isNotAllowed(value) {
				m.closed = append(m.closed, r)
			}
		case kind.LabelType() == cue.StringLabel:
			m.add(&node{in: n.in, value: value, name: name, parent: n, presence: kind.ConstraintType()})
		case m.hidden == nil:
			m.hidden = map[string]cue.Value{name: value}
		default:
			m.hidden[name] = value
		}
	}
	slices.SortFunc(m.rules, func(a, b applied) int { return a.syntax.Pos().Compare(b.syntax.Pos()) })
	return m
}

func (m *members) add(field *node) {
	field.among = m
	m.fields, m.byName[field.name] = append(m.fields, field), field
}

// has reports whether the given braces went into the struct.
func (m *members) has(literal ast.Node) bool {
	return m != nil && slices.ContainsFunc(m.rules, func(r applied) bool { return r.syntax == literal })
}

func (p *program) ruleNamed(label string) *rule {
	digits, isRule := strings.CutPrefix(label, markerPrefix)
	if !isRule {
		return nil
	}
	if i, err := strconv.Atoi(digits); err == nil && i >= 0 && i < len(p.rules) {
		return p.rules[i]
	}
	return nil
}

// isNotAllowed reports whether a field is one that its closed struct lacks.
func isNotAllowed(field cue.Value) bool {
	return field.IncompleteKind() == cue.BottomKind && slices.ContainsFunc(cueerrors.Errors(field.Err()), func(e cueerrors.Error) bool {
		format, _ := e.Msg()
		return format == "field not allowed" && len(e.Path()) <= len(field.Path().Selectors())
	})
}

// ranks number the declarations in a struct as they are written, with what it
// embeds in its place. CUE would put some fields in the order of the alphabet.
type ranks map[ast.Node]int

const unranked = math.MaxInt32

func (r ranks) of(declaration cue.Value) int { return cmp.Or(r[declaration.Source()], unranked) }

func (l *loader) ranksOf(n *node) ranks {
	if n.ranks == nil {
		n.ranks = ranks{}
		order, rank := l.summary(l.opened(l.shapesOf(n))).order, 0
		for i, field := range order {
			if i == 0 || !isComputed(field) || !isComputed(order[i-1]) { // those of a loop stay as they come
				rank++
			}
			n.ranks[field] = choose(patternOf(field) == nil, rank, unranked)
		}
	}
	return n.ranks
}

func isComputed(field *ast.Field) bool { return labelName(field.Label) == "" }

// sortFields puts each field at its first declaration. One without a rank stays behind the one before it.
func (l *loader) sortFields(n *node, m *members) {
	rank, last := make(map[*node]int, len(m.fields)), 0
	for _, field := range m.fields {
		field.declarations()
		if least := slices.Min(append(lists.Map(field.conjuncts, l.ranksOf(n).of), unranked)); least < unranked {
			last = least
		}
		rank[field] = last
	}
	slices.SortStableFunc(m.fields, func(a, b *node) int { return rank[a] - rank[b] })
}

// itemsOf returns the items that a list spells out.
func itemsOf(n *node, list cue.Value) (items []*node) {
	all, err := list.List()
	for err == nil && all.Next() {
		items = append(items, n.child(all.Value()))
	}
	return items
}
