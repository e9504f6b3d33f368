package check

import (
	"encoding/json"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func scalar(t *model.Type) opaque {
	switch {
	case t.Kind == model.Bool:
		if only, ok := t.OnlyBool(); ok {
			return codec.Erase(codec.Exactly(only))
		}
		return codec.Erase(codec.Bool[bool]())
	case t.Kind == model.Number:
		return codec.Erase(codec.Number[float64](numberRules(t)...))
	case t.Sized == "uint64":
		return codec.Erase(codec.Int[uint64](numberRules(t)...))
	case t.Kind == model.Int:
		return codec.Erase(codec.Int[int64](numberRules(t)...))
	case t.IsTime():
		return codec.Erase(codec.Time(textRules(t)...))
	default:
		return codec.Erase(text(t))
	}
}

func text(t *model.Type) codec.Type[string] {
	if len(t.Enum) > 0 {
		return codec.Enum(model.Texts(t.Enum)...)
	}
	return codec.String[string](textRules(t)...)
}

func textRules(t *model.Type) []codec.TextRule {
	rules := sizeRules(t.Size, codec.MinLength, codec.MaxLength)
	each := func(rule func(string) codec.TextRule, arguments ...string) {
		for _, argument := range arguments {
			rules = append(rules, rule(argument))
		}
	}
	each(codec.Pattern, t.Patterns...)
	each(codec.NotPattern, t.NotPatterns...)
	each(codec.HasPrefix, t.Prefixes...)
	each(codec.HasSuffix, t.Suffixes...)
	each(codec.Contains, t.Contains...)
	if t.Format != "" {
		each(codec.Format, t.Format)
	}
	if len(t.Excluded) > 0 {
		rules = append(rules, codec.NotText(model.Texts(t.Excluded)...))
	}
	return rules
}

func numberRules(t *model.Type) []codec.NumberRule {
	rules := []codec.NumberRule{
		codec.OneOf(convert[json.Number](t.Enum)...),
		codec.NotNumber(convert[json.Number](t.Excluded)...),
	}
	bound := func(b *model.Bound, inclusive, exclusive func(json.Number) codec.NumberRule) {
		if b != nil && b.Exclusive {
			rules = append(rules, exclusive(json.Number(b.Value)))
		} else if b != nil {
			rules = append(rules, inclusive(json.Number(b.Value)))
		}
	}
	bound(t.Min, codec.Min, codec.Above)
	bound(t.Max, codec.Max, codec.Below)
	for _, factor := range t.MultipleOf {
		rules = append(rules, codec.MultipleOf(json.Number(factor)))
	}
	return rules
}
