// Package draw makes values of a type, and near misses, on which toolgen and CUE
// are meant to agree. It keeps clear of the differences that docs/language.md lists.
package draw

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A Drawer draws the same values whenever it is asked the same things.
type Drawer struct {
	avoid       map[*model.Type]bool
	definitions map[*model.Definition][]string // a few values of each; none while they are being drawn
}

// New returns a Drawer whose values have no part of the types to avoid.
func New(avoid map[*model.Type]bool) *Drawer {
	return &Drawer{avoid: avoid, definitions: map[*model.Definition][]string{}}
}

const (
	maxValues     = 30 // right ones of a type, and wrong ones
	perDefinition = 2  // one that was composed is drawn from on its own too
	leastTurns    = 3  // so that a part meets several values of the field that an if tests
	maxText       = 1000
)

// samples are JSON in and around a type. A wrong one has one wrong scalar.
type samples struct{ right, wrong []string }

// Values returns values that t admits, and others that it refuses for one scalar.
func (d *Drawer) Values(t *model.Type) (admitted, refused []string) {
	s, fits := d.samples(t), fitting(t)
	return lists.Keep(first(maxValues, lists.Distinct(s.right)), fits), lists.Drop(first(maxValues, s.wrong), fits)
}

func fitting(t *model.Type) func(text string) bool {
	checker := check.New(t)
	return func(text string) bool { return len(checker.Check(model.Value(text))) == 0 }
}

func first(n int, texts []string) []string { return slices.Clip(texts[:min(n, len(texts))]) }

func (d *Drawer) samples(t *model.Type) (s samples) {
	switch {
	case d.avoid[t] || t.Kind == model.Null:
	case t.Kind == model.Any:
		s.right = []string{`"zz"`, "7"}
	case t.Kind == model.Ref:
		s.right = d.definition(t.Def)
	case t.Kind == model.Union:
		for _, branch := range t.Branches {
			s.right = append(s.right, first(max(perDefinition, maxValues/len(t.Branches)), d.samples(branch).right)...)
		}
	case t.Kind == model.Object:
		s = d.object(t)
	case t.Kind.Family() == model.List:
		s = d.list(t)
	default:
		s = scalars(t)
	}
	if !d.avoid[t] && (t.Nullable || t.Kind == model.Null) {
		s.right = append(s.right, "null")
	}
	return s
}

func (d *Drawer) definition(def *model.Definition) []string {
	if _, known := d.definitions[def]; !known {
		d.definitions[def] = nil
		d.definitions[def] = first(perDefinition, lists.Keep(d.samples(def.Type).right, func(text string) bool { return len(text) < maxText }))
	}
	return d.definitions[def]
}

// A part is a member of an object or an item of a list.
type part struct {
	samples
	key      string // with its colon
	isNeeded bool
}

func (d *Drawer) list(t *model.Type) samples {
	parts := lists.Map(t.Elems, func(item *model.Type) part { return part{samples: d.samples(item), isNeeded: true} })
	if t.Items != nil {
		lacking := min(t.Size.Min-len(t.Elems), maxValues)
		parts = append(parts, slices.Repeat([]part{{samples: d.samples(t.Items), isNeeded: lacking > 0}}, max(lacking, 1))...)
	}
	return combine("[", "]", parts, nil)
}

func (d *Drawer) object(t *model.Type) samples {
	// To CUE a field with a default is always there, and null is compared too.
	hasRules := len(t.Comparisons)+len(t.Conditionals)+len(t.Choices) > 0 || t.Size != model.Size{}
	var parts []part
	for _, f := range t.Fields {
		p := part{d.samples(f.Type), quote(f.Name) + ":", f.Required || f.Default != "" && hasRules}
		if hasRules {
			p.right = lists.Without(p.right, []string{"null"})
		}
		if t.Comparisons != nil && f.Type.Resolve().Kind.Family() == model.Number { // so that it can pass the other field
			p.right = slices.Concat(p.right, lists.Keep([]string{"1000000", "-1000000"}, fitting(f.Type)))
		}
		parts = append(parts, p)
	}
	if t.Rest != nil {
		keys := d.samples(cmp.Or(t.Keys, &model.Type{Kind: model.String})).right
		for _, key := range first(1, lists.Keep(keys, func(key string) bool { return t.Field(model.Value(key).Text()) == nil })) {
			parts = append(parts, part{samples: d.samples(t.Rest), key: key + ":"})
		}
	}
	var meetsRules func(string) bool
	if hasRules {
		meetsRules = fitting(t)
	}
	s := combine("{", "}", parts, meetsRules)
	if t.Conditionals != nil {
		s.wrong = nil
	}
	return s
}

// combine returns the value with only the needed parts, values with all parts, and values
// with one wrong part. Where rules tie the parts, it also tries each without the others.
func combine(open, end string, parts []part, meetsRules func(string) bool) (s samples) {
	if slices.ContainsFunc(parts, func(p part) bool { return p.isNeeded && p.right == nil }) {
		return s
	}
	// with takes turns among the right values of each part, out of step so that compared fields differ,
	// but gives one part its own text.
	with := func(turn int, isWhole bool, one int, text string) string {
		var texts []string
		for i, p := range parts {
			if i == one {
				texts = append(texts, p.key+text)
			} else if p.isNeeded || isWhole && len(p.right) > 0 {
				texts = append(texts, p.key+p.right[(turn+i)%len(p.right)])
			}
		}
		return open + strings.Join(texts, ",") + end
	}
	s.right = []string{with(0, false, -1, "")}
	turns := 0
	for i, p := range parts {
		turns = max(turns, len(p.right))
		for _, text := range first(maxValues-len(s.wrong), p.wrong) {
			s.wrong = append(s.wrong, with(0, false, i, text))
		}
	}
	for turn := range min(turns, maxValues) {
		s.right = append(s.right, with(turn, true, -1, ""))
	}
	for i := 0; meetsRules != nil && i < len(parts) && len(s.right) < maxValues; i++ {
		own := first(maxValues, parts[i].right)
		for turn := range max(len(own), leastTurns) {
			from := min(turn, len(own))
			tries := lists.Map(slices.Concat(own[from:], own[:from]), func(text string) string { return with(turn, false, i, text) })
			s.right = append(s.right, first(1, lists.Keep(tries, meetsRules))...)
		}
	}
	return s
}
