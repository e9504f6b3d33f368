package lint

import "github.com/toolgen-dev/toolgen/defs/model"

var proseRules = []Rule{
	{
		ID:       "missing-description",
		Severity: model.SeverityWarning,
		Summary:  "A tool or an error has no description.",
		Reason:   "A tool's description tells the model when to call it, and an error's is the message that the model gets.",
		check:    checkMissingDescriptions,
		Bad:      `tools: get_order: effect: "read"`,
		Good: `// Look up one order, with its items and total.
tools: get_order: effect: "read"`,
	},
	{
		ID:       "missing-field-description",
		Severity: model.SeverityWarning,
		Summary:  "An input field has no description.",
		Reason:   "A type says what is allowed, not what is meant or where to find it. A comment on the field's definition counts.",
		check:    checkMissingFieldDescriptions,
		many:     "have no description",
		Bad:      withArguments(`since?: int`),
		Good:     withArguments(`// Only orders from this year on.`, `since?: int`),
	},
	{
		ID:       "redundant-description",
		Severity: model.SeverityWarning,
		Summary:  "A description only repeats the name.",
		Reason:   "It costs tokens and tells the model nothing new.",
		check:    checkRedundantDescriptions,
		many:     "have descriptions that only repeat their names",
		Bad: `// Searches for orders.
tools: search_orders: effect: "read"`,
		Good: `// Find a customer's orders, newest first.
tools: search_orders: effect: "read"`,
	},
	{
		ID:       "contradicting-prose",
		Severity: model.SeverityError,
		Summary:  "A description gives another bound or default than the field has.",
		Reason:   "Models heed prose over keywords, so they send what the validator then refuses.",
		check:    checkContradictions,
		Bad:      withArguments(`// How many to return, at most 100.`, `limit: *10 | int & >=1 & <=50`),
		Good:     withArguments(`// How many to return.`, `limit: *10 | int & >=1 & <=50`),
	},
	{
		ID:       "unknown-tool",
		Severity: model.SeverityWarning,
		Summary:  "A suggestion or description names a tool that does not exist.",
		Reason:   "The model follows the advice and wastes a turn. This is often left over from a rename.",
		check:    checkUnknownTools,
		Bad: `tools: search_orders: effect: "read"
tools: get_order: {
	effect: "read"
	errors: NOT_FOUND: suggestion: "Look it up with search_order."
}`,
		Good: `tools: search_orders: effect: "read"
tools: get_order: {
	effect: "read"
	errors: NOT_FOUND: suggestion: "Look it up with search_orders."
}`,
	},
	{
		ID:       "pattern-without-example",
		Severity: model.SeverityWarning,
		Summary:  "An input has a pattern and no example.",
		Reason:   "Models copy an example far better than they read a regular expression. One in the field's description or the tool's examples counts.",
		check:    checkPatternExamples,
		many:     "have a pattern and no example",
		Bad:      withArguments(`order_id!: =~"^ord_[a-z0-9]{6}$"`),
		Good:     withArguments(`order_id!: =~"^ord_[a-z0-9]{6}$" @example("ord_4k2p9x")`),
	},
}
