package codec

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A fieldRule checks several fields of an object together. Rules are declared
// after the fields that they name.
type fieldRule func(checkedObject)

// A checkedObject is an object that has been read or written.
type checkedObject struct {
	*findings
	membersSeen
	object *objectNode
	value  pointer
}

// form returns the comparable form of a field's value, or "" if it has none.
func (s checkedObject) form(i int) string {
	switch f := &s.object.fields[i]; {
	case s.given.has(i) && !s.unset.has(i):
		return f.form(s.value, forRules)
	case f.presence == defaulted:
		return f.defaultForm()
	default:
		return ""
	}
}

func (s checkedObject) refuseField(i int, message func() string) {
	mark := len(s.notes)
	s.brokenRule(message)
	s.underField(mark, s.object.fields[i].name)
}

func (n *objectNode) indexOf(name string) int {
	i := slices.IndexFunc(n.fields, func(f field) bool { return f.name == name })
	if i < 0 {
		panic("codec: a rule names the unknown field " + name)
	}
	return i
}

// comparisons says whether each operator holds when less, equal and greater.
var comparisons = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

// Compare holds a field against another, when both have a value. The operator
// is one of Go's.
//
//go:noinline
func Compare(name, operator, other string) Member {
	return func(n *objectNode, _ layout) {
		i, j, holds := n.indexOf(name), n.indexOf(other), comparisons[operator]
		n.rules = append(n.rules, func(s checkedObject) {
			if s.faulty.has(i) || s.faulty.has(j) {
				return
			}
			a, b := s.form(i), s.form(j)
			if a == "" || b == "" || a == "null" || b == "null" || holds[1+compareForms(a, b)] || s.mayOrder(a, b, holds) {
				return
			}
			s.refuseField(i, func() string {
				wanted := wording.Relation(operator, other)
				if s.loggable || s.quoteNothing || n.fields[j].host || n.fields[i].host {
					return "must be " + wanted
				}
				return s.mustBe(wanted+" ("+shown(b)+")", shown(a))
			})
		})
	}
}

// shown returns a form for a message, without the zeros that make times sort.
func shown(form string) string {
	if t, ok := parseDateTime(unquoted(form)); ok && len(unquoted(form)) == len(sortableTime) {
		return quote(t.Format(time.RFC3339Nano))
	}
	return shorten(form)
}

// compareForms orders two numbers, or two strings.
func compareForms(a, b string) int {
	if jx.Raw(a).Type() == jx.Number && jx.Raw(b).Type() == jx.Number {
		return parseDecimal(a).compare(parseDecimal(b))
	}
	return cmp.Compare(unquoted(a), unquoted(b))
}

// A Condition is a test of one field.
type Condition struct {
	field   string
	values  []string
	negated bool
}

// When holds if the field is one of the JSON values; with none, if it is given.
func When(field string, values ...string) Condition { return Condition{field, values, false} }

// Unless holds where [When] does not.
func Unless(field string, values ...string) Condition { return Condition{field, values, true} }

// Require demands fields while c holds.
func (c Condition) Require(fields ...string) Member { return c.rule(fields, true, "is required ") }

// Forbid refuses fields while c holds.
func (c Condition) Forbid(fields ...string) Member { return c.rule(fields, false, "must be left out ") }

//go:noinline
func (c Condition) rule(fields []string, wanted bool, message string) Member {
	return func(n *objectNode, _ layout) {
		tested, targets := n.indexOf(c.field), mapped(fields, n.indexOf)
		f := n.fields[tested]
		forms := mapped(c.values, func(v string) func() string { return constantForm(&f.shape, v, forRules) })
		refusal := func() string {
			if f.host { // whose value the model is not to learn
				return message + "for this user"
			}
			return message + c.String()
		}
		n.rules = append(n.rules, func(s checkedObject) {
			holds := s.given.has(tested)
			if len(forms) > 0 {
				if s.faulty.has(tested) {
					return
				}
				form := s.form(tested)
				holds = form != "" && slices.ContainsFunc(forms, func(other func() string) bool { return other() == form })
			}
			for _, i := range targets {
				if holds != c.negated && s.given.has(i) != wanted && !s.faulty.has(i) {
					s.refuseField(i, refusal)
				}
			}
		})
	}
}

func (c Condition) String() string {
	test := wording.Test(c.field, c.values)
	if c.negated {
		return "unless " + test
	}
	return "when " + test
}

// Unbounded as a maximum means that there is none.
const Unbounded = wording.Unbounded

// Choose limits how many groups of fields are given. A group counts when all of
// its fields are.
//
//go:noinline
func Choose(least, most int, groups ...[]string) Member {
	return func(n *objectNode, _ layout) {
		indexes := mapped(groups, func(group []string) []int { return mapped(group, n.indexOf) })
		labels := mapped(groups, func(group []string) string { return strings.Join(group, " with ") })
		allowed := size{min: least, max: most}
		n.rules = append(n.rules, func(s checkedObject) {
			var given []string
			for g, group := range indexes {
				if !slices.ContainsFunc(group, func(i int) bool { return !s.given.has(i) }) {
					given = append(given, labels[g])
				}
			}
			if !allowed.has(len(given)) {
				s.brokenRule(func() string {
					return "must have " + allowed.String() + " of " + wording.Some(labels) + ", got " + cmp.Or(strings.Join(given, " and "), "none")
				})
			}
		})
	}
}
