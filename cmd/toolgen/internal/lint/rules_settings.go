package lint

import "github.com/toolgen-dev/toolgen/defs/model"

// settingRules is a function because its checks read the list of rules.
func settingRules() []Rule {
	return []Rule{
		{
			ID:       "unknown-rule",
			Severity: model.SeverityError,
			Summary:  "A setting or @nolint names no rule.",
			Reason:   "It has no effect.",
			check:    checkUnknownRules,
			Bad: `toolgen: lint: severity: "verbnoun": "off"
tools: orders_search: effect: "read"`,
			Good: `toolgen: lint: severity: "verb-noun": "off"
tools: orders_search: effect: "read"`,
		},
		{
			ID:       "unused-ignore",
			Severity: model.SeverityWarning,
			Summary:  "An ignore silences nothing.",
			Reason:   "It would hide the next real finding at that place.",
			check:    checkUnusedIgnores,
			Bad:      withArguments(`query!: strings.MaxRunes(200) @nolint(unbounded-string)`),
			Good:     withArguments(`query!: string @nolint(unbounded-string)`),
		},
	}
}
