// Package check judges a constant, such as an example or a default, by the
// rules that generated code applies to arguments.
package check

import (
	"encoding/json"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// Value returns the reasons why v is not a value of t.
func Value(t *model.Type, v model.Value) []string {
	// A small value sees little of its type, which may reach every definition.
	// It has to be told what the level below its deepest wants.
	levels := strings.Count(string(v), "{") + strings.Count(string(v), "[") + 1
	if levels > maxLevels {
		return New(t).Check(v)
	}
	return newChecker(t, levels).Check(v)
}

const (
	maxLevels = 4
	allLevels = -1
)

// A Checker judges many values of one type.
type Checker struct{ codec opaque }

type opaque = codec.Type[codec.Opaque]

// New prepares a Checker for t, whose patterns and formats must be valid.
func New(t *model.Type) Checker { return newChecker(t, allLevels) }

func newChecker(t *model.Type, levels int) Checker {
	return Checker{builder{map[instance]opaque{}, levels}.build(t)}
}

// Check returns the reasons why v is not a value of the type.
func (c Checker) Check(v model.Value) []string {
	report := c.codec.Of(new(codec.Opaque)).Decode([]byte(v), codec.Options{Strict: true})
	if report.Malformed != nil {
		return []string{report.Malformed.Error()}
	}
	var reasons []string
	for _, violation := range report.Violations {
		reasons = append(reasons, strings.TrimSpace(violation.Path+" "+violation.Message))
	}
	return reasons
}

// A builder declares at run time what package golang declares in source.
type builder struct {
	built  map[instance]opaque
	levels int // of lists and objects that are left to declare; what is in the last is any value
}

type instance struct {
	def    *model.Definition
	levels int
}

// member declares an item or a field of the list or object t.
func (b builder) member(t, part *model.Type) opaque {
	switch {
	case t.Unique: // items are compared with all their defaults filled in
		b.levels = allLevels
	case b.levels == 1:
		return codec.Erase(codec.Any())
	case b.levels != allLevels:
		b.levels--
	}
	return b.build(part)
}

func (b builder) build(t *model.Type) opaque {
	if t.Nullable {
		return codec.Erase(codec.Nullable(b.nonNull(t)))
	}
	return b.nonNull(t)
}

func (b builder) nonNull(t *model.Type) opaque {
	switch t.Kind {
	case model.Ref:
		built, ok := b.built[instance{t.Def, b.levels}]
		if !ok {
			built = codec.Recursive[codec.Opaque]()
			b.built[instance{t.Def, b.levels}] = built
			codec.Define(built, b.build(t.Def.Type))
		}
		return built
	case model.Null:
		return codec.Erase(codec.Null())
	case model.Bool, model.Int, model.Number, model.String:
		return scalar(t)
	case model.List:
		return codec.Erase(codec.List(b.member(t, t.Items), listRules(t)...))
	case model.Tuple:
		return b.tuple(t)
	case model.Object:
		return b.object(t)
	case model.Union:
		return b.union(t)
	default:
		return codec.Erase(codec.Any())
	}
}

func listRules(t *model.Type) []codec.ListRule {
	rules := sizeRules(t.Size, codec.MinItems, codec.MaxItems)
	if t.Unique {
		rules = append(rules, codec.UniqueItems())
	}
	return rules
}

func (b builder) tuple(t *model.Type) opaque {
	return codec.OpaqueTuple(len(t.Elems), func(items []codec.Opaque, more *[]codec.Opaque) (elements []codec.Element) {
		for i, elem := range t.Elems {
			elements = append(elements, codec.Item(&items[i], b.member(t, elem)))
		}
		if t.Items != nil {
			elements = append(elements, codec.MoreItems(more, b.member(t, t.Items)))
		}
		return elements
	}, listRules(t)...)
}

func (b builder) object(t *model.Type) opaque {
	return codec.OpaqueStruct(len(t.Fields), func(fields []codec.Opaque, extra *map[string]codec.Opaque) []codec.Member {
		members := sizeRules(t.Size, codec.MinFields, codec.MaxFields)
		for i, f := range t.Fields {
			switch {
			case f.Required:
				members = append(members, codec.Required(f.Name, &fields[i], b.member(t, f.Type)))
			case f.Optional():
				members = append(members, codec.Optional(f.Name, &fields[i], b.member(t, f.Type)))
			default:
				members = append(members, codec.Defaulted(f.Name, &fields[i], b.member(t, f.Type), string(f.Default)))
			}
		}
		if t.Rest != nil {
			members = append(members, codec.Extra(extra, b.member(t, t.Rest)))
			if t.Keys != nil {
				members = append(members, codec.Keys(text(t.Keys.Resolve())))
			}
		}
		return append(members, crossFieldRules(t)...)
	})
}

func crossFieldRules(t *model.Type) (rules []codec.Member) {
	for _, c := range t.Comparisons {
		rules = append(rules, codec.Compare(c.Field, c.Op, c.Other))
	}
	for _, c := range t.Conditionals {
		test := codec.When
		if c.When.Negated {
			test = codec.Unless
		}
		condition := test(c.When.Field, convert[string](c.When.Values)...)
		rules = append(rules, condition.Require(c.Require...), condition.Forbid(c.Forbid...))
	}
	for _, c := range t.Choices {
		most := codec.Unbounded
		if c.Count.Max != nil {
			most = *c.Count.Max
		}
		rules = append(rules, codec.Choose(c.Count.Min, most, c.Groups...))
	}
	return rules
}

func (b builder) union(t *model.Type) opaque {
	tag, tags := t.StringTags()
	return codec.OpaqueUnion(len(t.Branches), tag, t.Exclusive, func(fields []codec.Opaque) (branches []codec.Branch) {
		for i, branch := range t.Branches {
			branches = append(branches, codec.Case(&fields[i], b.build(branch), tags[i]...))
		}
		return branches
	})
}

func convert[T string | json.Number](values []model.Value) []T {
	converted := make([]T, len(values))
	for i, v := range values {
		converted[i] = T(v)
	}
	return converted
}

func sizeRules[R any](size model.Size, least, most func(int) R) []R {
	rules := []R{least(size.Min)}
	if size.Max != nil {
		rules = append(rules, most(*size.Max))
	}
	return rules
}
