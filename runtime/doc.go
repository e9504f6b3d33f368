// Package runtime runs the tools that toolgen generates.
//
// A [Registry] answers each [Call] with a [Result] that a model can read. On
// the way it decodes and validates the arguments, asks the [Middleware], stops
// a dry run, claims a write in the store, runs the handler with its timeout and
// retries, validates the output, and tells each [Observer].
//
// Hosts use [New], [Registry.Call] and [Registry.Shutdown]; for calls that need a
// person, [Registry.Approve], [Registry.Deny] and [Registry.Settle].
//
// Handlers use [CallFrom], [OperationID], [Transient], [RetryAfter],
// [ReportProgress] and [Attach]. [Declaration], [DeclareError], [Preview] and
// [NewToolset] are for generated code.
package runtime

// IsAtLeastVersion1 is named by generated code, which therefore does not
// compile against a runtime that is too old for it.
const IsAtLeastVersion1 = true
