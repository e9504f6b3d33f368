package check

import (
	"encoding/json"
	"strconv"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// limitRules has the rule for each of model.Constraints.
var limitRules = map[string]Call{
	">=":                call("Min", codec.Min[json.Number]),
	">":                 call("Above", codec.Above[json.Number]),
	"<=":                call("Max", codec.Max[json.Number]),
	"<":                 call("Below", codec.Below[json.Number]),
	"math.MultipleOf":   call("MultipleOf", codec.MultipleOf[json.Number]),
	"strings.MinRunes":  call("MinLength", codec.MinLength),
	"strings.MaxRunes":  call("MaxLength", codec.MaxLength),
	"=~":                call("Pattern", codec.Pattern),
	"!~":                call("NotPattern", codec.NotPattern),
	"strings.HasPrefix": call("HasPrefix", codec.HasPrefix),
	"strings.HasSuffix": call("HasSuffix", codec.HasSuffix),
	"strings.Contains":  call("Contains", codec.Contains),
	"list.MinItems":     call("MinItems", codec.MinItems),
	"list.MaxItems":     call("MaxItems", codec.MaxItems),
	"list.UniqueItems":  call("UniqueItems", codec.UniqueItems),
	"struct.MinFields":  call("MinFields", codec.MinFields),
	"struct.MaxFields":  call("MaxFields", codec.MaxFields),
}

// rules returns the constraints on t itself, as opposed to its parts.
func rules(t *model.Type) []Call {
	numeric := t.Kind.Family() == model.Number
	if numeric && len(t.Enum) > 0 {
		return []Call{call("OneOf", codec.OneOf[json.Number], arguments[json.Number](t.Enum)...)}
	}
	var calls []Call
	for _, limit := range model.Limits(t) {
		if !heldByGoType(t, limit) {
			rule := limitRules[limit.CUE]
			rule.Args = operand(limit)
			calls = append(calls, rule)
		}
	}
	if t.Format != "" && !t.IsTime() {
		calls = append(calls, call("Format", codec.Format, t.Format))
	}
	switch {
	case len(t.Excluded) == 0:
	case numeric:
		calls = append(calls, call("NotNumber", codec.NotNumber[json.Number], arguments[json.Number](t.Excluded)...))
	case t.Kind == model.String:
		calls = append(calls, call("NotText", codec.NotText, arguments[string](model.Texts(t.Excluded))...))
	}
	return append(calls, crossFieldRules(t)...)
}

// heldByGoType reports whether limit is an end of t's sized integer type.
func heldByGoType(t *model.Type, limit model.Limit) bool {
	if t.Sized == "" {
		return false
	}
	least, greatest := model.IntRange(t.Sized)
	return limit.CUE == ">=" && limit.Value == string(least) || limit.CUE == "<=" && limit.Value == string(greatest)
}

func operand(limit model.Limit) []any {
	switch limit.Operand {
	case model.NumberOperand, model.StepOperand:
		return []any{json.Number(limit.Value)}
	case model.CountOperand:
		count, _ := strconv.Atoi(limit.Value)
		return []any{count}
	case model.PatternOperand:
		return []any{Verbatim(limit.Value)}
	case model.TextOperand:
		return []any{limit.Value}
	default:
		return nil
	}
}

func crossFieldRules(t *model.Type) (calls []Call) {
	for _, c := range t.Comparisons {
		calls = append(calls, call("Compare", codec.Compare, c.Field, c.Op, c.Other))
	}
	for _, c := range t.Conditionals {
		condition := call("When", codec.When, arguments[Verbatim](c.When.Values, c.When.Field)...)
		if c.When.Negated {
			condition.Name, condition.function = "Unless", codec.Unless
		}
		if len(c.Require) > 0 {
			calls = append(calls, call("Require", codec.Condition.Require, arguments[string](c.Require, Receiver(condition))...))
		}
		if len(c.Forbid) > 0 {
			calls = append(calls, call("Forbid", codec.Condition.Forbid, arguments[string](c.Forbid, Receiver(condition))...))
		}
	}
	for _, c := range t.Choices {
		args := []any{c.Count.Min, codec.Unbounded}
		if c.Count.Max != nil {
			args[1] = *c.Count.Max
		}
		for _, group := range c.Groups {
			args = append(args, group)
		}
		calls = append(calls, call("Choose", codec.Choose, args...))
	}
	return calls
}

// arguments returns the leading ones, and then each text as a T.
func arguments[T, S ~string](texts []S, leading ...any) []any {
	for _, text := range texts {
		leading = append(leading, T(text))
	}
	return leading
}
