package lint

import "github.com/toolgen-dev/toolgen/defs/model"

var nameRules = []Rule{
	{
		ID:       "verb-noun",
		Severity: model.SeverityWarning,
		Summary:  "A tool's name is not verb_noun.",
		Reason:   "A model picks a tool by its name first, and reads an action followed by its subject most surely. A prefix that several tools share, as in jira_get_issue, is fine.",
		check:    checkVerbNoun,
		Bad:      `tools: orders_search: effect: "read"`,
		Good:     `tools: search_orders: effect: "read"`,
	},
	{
		ID:       "vague-name",
		Severity: model.SeverityWarning,
		Summary:  "A tool's name could mean anything.",
		Reason:   "A name made only of words such as process, handle or data fits every task, so the model calls it for the wrong ones.",
		check:    checkVagueNames,
		Bad:      `tools: process_data: effect: "read"`,
		Good:     `tools: parse_invoice: effect: "read"`,
	},
	{
		ID:       "mixed-verbs",
		Severity: model.SeverityWarning,
		Summary:  "A toolset has two verbs for one meaning.",
		Reason:   "A model takes get and fetch for different operations, and guesses names by the pattern that it has seen.",
		check:    checkMixedVerbs,
		Bad: `tools: get_order: effect: "read"
tools: fetch_customer: effect: "read"`,
		Good: `tools: get_order: effect: "read"
tools: get_customer: effect: "read"`,
	},
	{
		ID:       "similar-names",
		Severity: model.SeverityWarning,
		Summary:  "Two tools have nearly the same name.",
		Reason:   "Names that differ only by a plural, a synonym or a word such as info get mixed up.",
		check:    checkSimilarNames,
		Bad: `tools: get_order: effect: "read"
tools: get_order_info: effect: "read"`,
		Good: `tools: get_order: effect: "read"
tools: get_order_history: effect: "read"`,
	},
	{
		ID:       "similar-descriptions",
		Severity: model.SeverityWarning,
		Summary:  "Two tools have nearly the same description.",
		Reason:   "The description is all that a model has to choose between them.",
		check:    checkSimilarDescriptions,
		Bad: `// Look up an order by its id.
tools: get_order: effect: "read"
// Look up the order by id.
tools: get_shipment: effect: "read"`,
		Good: `// Look up an order by its id.
tools: get_order: effect: "read"
// Track an order's parcel.
tools: get_shipment: effect: "read"`,
	},
	{
		ID:       "property-casing",
		Severity: model.SeverityWarning,
		Summary:  "A property is cased unlike most in its toolset.",
		Reason:   "A model carries one tool's casing over to the next, and keys must match exactly.",
		check:    checkPropertyCasing,
		many:     "are cased unlike most of the toolset",
		Bad:      withArguments(`order_id?: string`, `maxRows?:  int`),
		Good:     withArguments(`order_id?: string`, `max_rows?: int`),
	},
	{
		ID:       "target-refuses",
		Severity: model.SeverityError,
		Summary:  "A target refuses a tool's name, or that many tools.",
		Reason:   "One such tool fails the whole request. Names are held against every target unless `toolgen: targets:` lists some.",
		check:    checkTargetRefusals,
		Bad:      `tools: "get_stock.level": effect: "read"`,
		Good:     `tools: get_stock_level: effect: "read"`,
	},
	{
		ID:       "target-property-name",
		Severity: model.SeverityWarning,
		Summary:  "A target refuses a property's name.",
		Reason:   "That target is told of the property in prose only, so models use it less surely.",
		check:    checkPropertyNames,
		Bad:      withArguments(`"where[bin]"?: int`),
		Good:     withArguments(`where_bin?: int`),
	},
}
