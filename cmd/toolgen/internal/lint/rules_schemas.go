package lint

import "github.com/toolgen-dev/toolgen/defs/model"

var schemaRules = []Rule{
	{
		ID:       "open-object",
		Severity: model.SeverityWarning,
		Summary:  "An input object takes keys that it does not name.",
		Reason:   "The model has to guess the keys, and a misspelt one passes unnoticed.",
		check:    checkOpenObjects,
		many:     "take keys that they do not name",
		Bad:      withArguments(`options?: {...}`),
		Good:     withArguments(`options?: {newest_first?: bool}`),
	},
	{
		ID:       "any-input",
		Severity: model.SeverityWarning,
		Summary:  "An input takes any JSON value.",
		Reason:   "The model gets no guidance and the handler no validation.",
		check:    checkAnyInputs,
		many:     "take any JSON value",
		Bad:      withArguments(`filter?: _`),
		Good:     withArguments(`filter?: "open" | "closed"`),
	},
	{
		ID:       "unbounded-string",
		Severity: model.SeverityWarning,
		Summary:  "An input string has no maximum length.",
		Reason:   "A runaway model can fill it with megabytes. An enum, a short format or a pattern of limited length is a bound too.",
		check:    checkUnboundedStrings,
		many:     "have no maximum length",
		Bad:      withArguments(`query!: string`),
		Good:     withArguments(`query!: strings.MaxRunes(200)`),
	},
	{
		ID:       "unbounded-list",
		Severity: model.SeverityWarning,
		Summary:  "An input list or map has no maximum size.",
		Reason:   "One call can then ask for any amount of work.",
		check:    checkUnboundedLists,
		many:     "have no maximum size",
		Bad:      withArguments(`years?: [...int]`),
		Good:     withArguments(`years?: [...int] & list.MaxItems(10)`),
	},
	{
		ID:       "deep-nesting",
		Severity: model.SeverityWarning,
		Summary:  "An input nests deeper than max_depth.",
		Reason:   "Models misplace values in deep structures, and strict modes refuse them. Each object and list is a level, the input itself included; the default limit is 5.",
		check:    checkDeepNesting,
		Bad:      withArguments(`filter?: any?: [...{customer?: address?: city?: string}]`),
		Good:     withArguments(`cities?: [...string]`),
	},
	{
		ID:       "large-integer",
		Severity: model.SeverityWarning,
		Summary:  "An integer may pass 2^53.",
		Reason:   "JavaScript clients and some SDKs hold numbers as floats, and round larger ones without a word. This finds ranges that reach so far, such as int64, and unbounded integers named as ids, hashes or nanoseconds.",
		check:    checkLargeIntegers,
		many:     "may pass 2^53, where some clients round them",
		Bad:      withArguments(`order_id!: int`),
		Good:     withArguments(`order_id!: =~"^[0-9]{1,19}$"`),
	},
	{
		ID:       "unlimited-result",
		Severity: model.SeverityWarning,
		Summary:  "A read returns a list and takes no limit.",
		Reason:   "One large result can fill the model's context.",
		check:    checkUnlimitedResults,
		Bad: `tools: list_orders: {
	effect: "read"
	output: orders!: [...string]
}`,
		Good: `tools: list_orders: {
	effect: "read"
	input: limit: *20 | int & >=1 & <=100
	output: orders!: [...string]
}`,
	},
	{
		ID:       "nothing-required",
		Severity: model.SeverityWarning,
		Summary:  "A search's query or a write's id is optional, like all its other arguments.",
		Reason:   "An empty call is then valid, and the model is not told what it left out.",
		check:    checkNothingRequired,
		Bad:      withArguments(`query?: string`),
		Good:     withArguments(`query!: string`),
	},
	{
		ID:       "unportable-pattern",
		Severity: model.SeverityWarning,
		Summary:  "A pattern means something else in JavaScript or Python.",
		Reason:   `Clients that check arguments themselves would disagree with toolgen. Most Go syntax is translated for them, but \b, \B, (?m) anchors and large Unicode classes cannot be.`,
		check:    checkUnportablePatterns,
		Bad:      withArguments(`code!: =~#"\bEU"#`),
		Good:     withArguments(`code!: =~"^EU"`),
	},
	{
		ID:       "not-strict",
		Severity: model.SeverityWarning,
		Summary:  "A tool cannot use a target's strict mode.",
		Reason:   "It is sent without strict mode, so the model is not held to its schema. This applies to targets declared with `strict: true`.",
		check:    checkStrictMode,
		Bad: `toolgen: targets: [{name: "openai", strict: true}]
tools: search_orders: {
	effect: "read"
	input: {
		labels!: [string]: string
	}
}`,
		Good: `toolgen: targets: [{name: "openai", strict: true}]
tools: search_orders: {
	effect: "read"
	input: {
		labels!: [...{key!: string, value!: string}]
	}
}`,
	},
}
