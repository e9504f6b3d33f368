package runtime

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/internal/toolspec"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/manifest"
)

// An Effect says what running a tool changes. Its method Writes reports whether
// that is anything, and Repeatable whether running it twice is harmless.
type Effect = toolspec.Effect

// The effects, from harmless to irreversible.
const (
	Read               = toolspec.Read
	IdempotentWrite    = toolspec.IdempotentWrite
	NonIdempotentWrite = toolspec.NonIdempotentWrite
	Destructive        = toolspec.Destructive
)

// A Spec holds the settings of a tool's definition.
type Spec struct {
	Name    string
	Effect  Effect
	Timeout time.Duration // for each attempt
	Retries int

	Approval        bool
	ApprovalWhen    func(input []byte) bool // given the input with its defaults; nil is always
	ApprovalByOther bool                    // the tenant may not approve

	Atomic         bool          // its whole effect commits with its record
	AnswerWithin   time.Duration // before a write answers IN_PROGRESS; zero is the default
	MaxResultBytes int           // zero is Limits.ResultBytes

	Identity     []string // the fields that, with the host's, make two calls the same action
	IdentityAll  bool
	HostKey      bool // the key is Call.IdempotencyKey, not an argument
	RepeatWindow time.Duration
	Retention    time.Duration

	// The names of the arguments that toolgen adds, or empty.
	KeyArgument    string
	DryRunArgument string

	Tags     []string // for choosing the tools that a caller may see
	Requests []string // what users say when they need the tool

	Errors []ErrorSpec
}

// A Tool is a definition bound to its handler.
type Tool struct {
	*tool
}

type tool struct {
	spec          Spec
	declared      *Spec // that of its Declaration, whatever it is named here
	input, output codec.AnyType
	newJob        func() job
	previews      bool
	hasHostFields bool
	entry         manifest.Entry
	hash          string
	backend       string
}

// Name returns the name by which a model calls the tool.
func (t Tool) Name() string { return t.spec.Name }

// Effect returns what running the tool changes.
func (t Tool) Effect() Effect { return t.spec.Effect }

// Spec returns the tool's settings. The caller must not change its slices.
func (t Tool) Spec() Spec { return t.spec }

// Definition returns the tool as an MCP tool object: its name, prose, schemas
// and annotations.
func (t Tool) Definition() json.RawMessage { return slices.Clone(t.entry.JSON) }

// check refuses settings that no valid definition has.
func (s *Spec) check() error {
	switch {
	case !slices.Contains(toolspec.Effects, s.Effect):
		return fmt.Errorf("tool %s has the unknown effect %q", s.Name, s.Effect)
	case s.Timeout <= 0:
		return fmt.Errorf("tool %s has no timeout", s.Name)
	case s.Atomic && !s.Effect.Writes():
		return fmt.Errorf("tool %s only reads, and so cannot be atomic", s.Name)
	case s.Retries > 0 && !s.Effect.Repeatable():
		return fmt.Errorf("tool %s is %s, and so cannot have retries", s.Name, s.Effect)
	}
	return nil
}
