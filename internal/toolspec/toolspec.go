// Package toolspec holds what the generator and the runtime must agree on about
// a tool. Packages model and runtime both export its types, by alias.
package toolspec

import "time"

// An Effect says what running a tool changes.
type Effect string

// The effects, from harmless to irreversible.
const (
	Read               Effect = "read"
	IdempotentWrite    Effect = "idempotent_write"
	NonIdempotentWrite Effect = "non_idempotent_write"
	Destructive        Effect = "destructive"
)

// Effects lists them all.
var Effects = []Effect{Read, IdempotentWrite, NonIdempotentWrite, Destructive}

// Writes reports whether a tool with this effect changes anything.
func (e Effect) Writes() bool { return e != Read }

// Repeatable reports whether running a tool with this effect twice is harmless.
func (e Effect) Repeatable() bool { return e == Read || e == IdempotentWrite }

// A Category tells the model what to do about a declared error.
type Category string

// The categories.
const (
	Nominal   Category = "nominal"
	Transient Category = "transient"
	Fatal     Category = "fatal"
)

// What the runtime takes where a tool does not say.
const (
	DefaultResultBytes = 1 << 20
	// DefaultAnswerWithin leaves a margin to the minute after which MCP hosts give up.
	DefaultAnswerWithin = 45 * time.Second
)
