// Package model is the plain data that a toolset's CUE is loaded into. The
// generators, the linter and users' templates read this and nothing else.
package model

import (
	"time"

	"github.com/toolgen-dev/toolgen/internal/toolspec"
)

// A Toolset is one CUE package of tools.
type Toolset struct {
	Pos     Pos
	Package string // name of the CUE package, and so of the Go package
	Dir     string // folder of the CUE files, where the output goes too
	Doc     string

	Tools       []*Tool       // in source order
	Definitions []*Definition // those that some tool reaches, in order of first use
	Options     Options
	HTTP        API
}

// Errors returns the first declaration of each error code, in source order.
func (s *Toolset) Errors() []*Error {
	var distinct []*Error
	seen := map[string]bool{}
	for _, tool := range s.Tools {
		for _, e := range tool.Errors {
			if !seen[e.Code] {
				seen[e.Code] = true
				distinct = append(distinct, e)
			}
		}
	}
	return distinct
}

// Options are the settings under `toolgen:`.
type Options struct {
	Templates string   // folder of the team's templates, relative to Dir
	Targets   []Target // consumers that the toolset is meant for
	Lint      LintOptions
	Upstream  *Upstream // nil unless an MCP server does the tools' work
}

// An Upstream is an MCP server. It has a Command or a URL, never both.
type Upstream struct {
	Pos     Pos
	Command []string // the program and its arguments
	URL     string

	TokenEnv    string // the environment variable with the URL's credential, or empty
	TokenHeader string // the header that carries it as it is; empty for a bearer token
}

// A Target is a consumer of tool schemas, such as "openai".
type Target struct {
	Pos    Pos
	Name   string
	Strict bool
}

// LintOptions are the settings under `toolgen: lint:`. A zero limit means the
// linter's default.
type LintOptions struct {
	Severities []RuleSeverity
	Ignores    []Ignore // those of @nolint attributes too
	MaxTools   int
	MaxTokens  int
	MaxDepth   int
}

// A RuleSeverity overrides how much one lint rule's findings weigh.
type RuleSeverity struct {
	Pos      Pos
	Rule     string
	Severity Severity
}

// An Ignore silences one lint rule, for a tool or for a stretch of source.
type Ignore struct {
	Pos      Pos
	Rule     string
	Tool     string // set by an entry under `toolgen: lint: ignore:`
	From, To Pos    // set by @nolint: the extent of the field that carries it
}

// An Effect says what running a tool changes. Its Writes method reports whether
// that is anything, and Repeatable whether running the tool twice is harmless.
type Effect = toolspec.Effect

// The effects, from harmless to irreversible.
const (
	Read               = toolspec.Read
	IdempotentWrite    = toolspec.IdempotentWrite
	NonIdempotentWrite = toolspec.NonIdempotentWrite
	Destructive        = toolspec.Destructive
)

// A Tool is one entry under `tools:`, with every default filled in.
type Tool struct {
	Pos        Pos
	Name       string
	GoName     string
	Title      string
	Doc        string
	Deprecated string // the reason; empty unless deprecated
	Effect     Effect
	OpenWorld  *bool    // nil if the definition does not say
	Tags       []string // for choosing the tools that a caller may see
	Requests   []string // what users say when they need the tool; for search only

	Input    *Type // an object or a union of objects, perhaps through a Ref
	Output   *Type // nil if left out; the result is then {}
	Errors   []*Error
	Examples []Example
	HTTP     *Request // nil unless an HTTP request does the tool's work

	Timeout        time.Duration
	Retries        int
	MaxResultBytes int // zero means the runtime's limit
	SLO            *SLO

	// Only a write has these.
	Identity        Identity
	Idempotency     Idempotency
	Atomic          bool          // the effect commits with its record, in the store's database
	AnswerWithin    time.Duration // zero means the runtime's default
	Approval        bool          // some call may need approval
	ApprovalByOther bool          // the tenant cannot approve their own call

	// ApprovalWhen admits the inputs, with their defaults filled in, that need
	// approval; nil means all of them. It is an open object or a union of such,
	// whose fields are all Required. It has no Refs and no Go names.
	ApprovalWhen *Type

	// KeyArgument and DryRunArgument name the arguments that toolgen adds to
	// the schema, or are empty. They are idempotency_key and dry_run, with
	// toolgen_ in front where the input has a field of that name itself.
	KeyArgument    string
	DryRunArgument string

	// Settings has the position of each key written on the tool, such as
	// "approval".
	Settings map[string]Pos
}

// Identity says which input fields make two calls the same action.
type Identity struct {
	All    bool
	Fields []string
}

// Idempotency says where a write's key comes from and how long it counts.
type Idempotency struct {
	HostKey      bool // the host supplies the key, not the model
	RepeatWindow time.Duration
	Retention    time.Duration
}

// An SLO holds a tool's objectives. A zero field sets none.
type SLO struct {
	P95       time.Duration
	ErrorRate float64 // a fraction of calls
}

// An Example is a sample call, checked against the tool's types.
type Example struct {
	Pos    Pos
	Input  Value
	Output Value // empty if not given
}

// A Category tells the model what to do about an error.
type Category = toolspec.Category

// The error categories.
const (
	Nominal   = toolspec.Nominal   // correct the call
	Transient = toolspec.Transient // try again
	Fatal     = toolspec.Fatal     // stop and fetch a person
)

// An Error is a failure that a tool declares. Tools that share a code agree on
// Category, GoName and Details.
type Error struct {
	Pos        Pos
	Code       string
	GoName     string
	Doc        string
	Category   Category
	Suggestion string
	Details    *Type // an object, not a Ref; nil if left out
}

// A Definition is a named type, written `#Name` in CUE.
type Definition struct {
	Pos        Pos
	Name       string // without the #; unique in its toolset
	GoName     string
	Doc        string
	Deprecated string
	Type       *Type
	Recursive  bool // Type leads back to this definition
}
