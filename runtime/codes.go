package runtime

// The error codes that the runtime itself replies with. No tool may declare them.
const (
	CodeInvalidArguments = "INVALID_ARGUMENTS"
	CodeInvalidCall      = "INVALID_CALL" // the host left out something that the tool needs
	CodeUnknownTool      = "UNKNOWN_TOOL"
	CodeToolFailed       = "TOOL_FAILED"
	CodeTimeout          = "TIMEOUT"
	CodeCanceled         = "CANCELED"
	CodeInternalError    = "INTERNAL_ERROR"
	CodeInvalidOutput    = "INVALID_OUTPUT"
	CodeResultTooLarge   = "RESULT_TOO_LARGE"
	CodeNotImplemented   = "NOT_IMPLEMENTED"
	CodeDryRun           = "DRY_RUN" // only from the typed client, which has no output to return

	CodeOutcomeUnknown       = "OUTCOME_UNKNOWN"
	CodeIdempotencyKeyReused = "IDEMPOTENCY_KEY_REUSED"
	CodeInProgress           = "IN_PROGRESS"
	CodePossibleDuplicate    = "POSSIBLE_DUPLICATE"
	CodeApprovalRequired     = "APPROVAL_REQUIRED"
	CodeApprovalDenied       = "APPROVAL_DENIED"
	CodeStoreUnavailable     = "STORE_UNAVAILABLE"
)

// The codes that the runtime uses and that tools may declare as well.
const (
	CodeServiceUnavailable = "SERVICE_UNAVAILABLE"
	CodePermissionDenied   = "PERMISSION_DENIED"
	CodeRateLimited        = "RATE_LIMITED"
)
