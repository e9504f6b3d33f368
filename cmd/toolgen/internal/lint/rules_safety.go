package lint

import "github.com/toolgen-dev/toolgen/defs/model"

var safetyRules = []Rule{
	{
		ID:       "unsafe-effect",
		Severity: model.SeverityError,
		Summary:  "A tool whose name or HTTP method says that it changes things is marked read.",
		Reason:   "A read is retried, needs no key or approval, and runs for real in a dry run.",
		check:    checkUnsafeEffects,
		risky:    true,
		Bad:      `tools: delete_order: effect: "read"`,
		Good: `tools: delete_order: {
	effect:   "destructive"
	identity: "all"
}`,
	},
	{
		ID:       "doubtful-effect",
		Severity: model.SeverityWarning,
		Summary:  "A write's verb suggests another effect.",
		Reason:   "A delete that is not destructive skips approval, a create that is idempotent gets retried, and a get that writes surprises the model.",
		check:    checkDoubtfulEffects,
		risky:    true,
		Bad: `tools: delete_order: {
	effect:   "non_idempotent_write"
	identity: "all"
}`,
		Good: `tools: delete_order: {
	effect:   "destructive"
	identity: "all"
}`,
	},
	{
		ID:       "approval-off",
		Severity: model.SeverityWarning,
		Summary:  "A destructive tool needs no approval.",
		Reason:   "One wrong call cannot be taken back, and no person sees it first.",
		check:    checkApprovalOff,
		risky:    true,
		Bad: `tools: delete_order: {
	effect:   "destructive"
	identity: "all"
	approval: false
}`,
		Good: `tools: delete_order: {
	effect:   "destructive"
	identity: "all"
}`,
	},
	{
		ID:       "free-text-identity",
		Severity: model.SeverityWarning,
		Summary:  "An identity includes free text.",
		Reason:   "Models reword text when they retry, and the retry then counts as a new action.",
		check:    checkFreeTextIdentities,
		risky:    true,
		Bad: `tools: issue_refund: {
	effect: "non_idempotent_write"
	identity: ["order_id", "reason"]
	input: {order_id!: string, reason!: string}
}`,
		Good: `tools: issue_refund: {
	effect: "non_idempotent_write"
	identity: ["order_id"]
	input: {order_id!: string, reason!: string}
}`,
	},
	{
		ID:       "unmarked-pii",
		Severity: model.SeverityWarning,
		Summary:  "A field looks personal or secret and lacks @pii.",
		Reason:   "Its values reach audit records, logs and traces unmasked.",
		check:    checkUnmarkedPII,
		risky:    true,
		many:     "look personal or secret, and would be logged as they are",
		Bad:      withArguments(`phone_number!: string`),
		Good:     withArguments(`phone_number!: string @pii()`),
	},
	{
		ID:       "open-output",
		Severity: model.SeverityWarning,
		Summary:  "A result, or an error's details, may hold members that it does not name.",
		Reason:   "Whatever an upstream adds then reaches the model and the log, with no @pii to mask what is personal.",
		check:    checkOpenOutputs,
		many:     "pass on whatever they are given",
		Bad: `tools: get_customer: {
	effect: "read"
	output: {id!: string, ...}
}`,
		Good: `tools: get_customer: {
	effect: "read"
	output: {id!: string}
}`,
	},
	{
		ID:       "no-declared-errors",
		Severity: model.SeverityWarning,
		Summary:  "A write declares no errors.",
		Reason:   "Only a declared error tells toolgen that nothing changed. Any other is retried or ends as an unknown outcome, and the model never learns what to correct.",
		check:    checkUndeclaredErrors,
		Bad:      `tools: close_ticket: effect: "idempotent_write"`,
		Good: `tools: close_ticket: {
	effect: "idempotent_write"
	// No ticket has this id.
	errors: TICKET_NOT_FOUND: {}
}`,
	},
}
