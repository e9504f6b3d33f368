package codec

import (
	"fmt"
	"strings"
)

// Options adjust one Decode or Encode. A zero limit means the default.
type Options struct {
	Strict        bool // make no repairs
	MaxDepth      int
	MaxMemory     int // that a Decode may take for the values, apart from their text
	MaxBytes      int // at which an Encode stops; by default it does not
	MaxViolations int
	QuoteNothing  bool // messages say only the rule, so that they can be logged
	FindLossy     bool // fill in Report.Lossy
	FindPrivate   bool // fill in Report.Private

	// FromModel says that a model wrote the input. It cannot set a [Host] field,
	// which is read from the JSON object Host, and a member that is nearly a field,
	// or a field in the wrong place, is not taken for an [Extra] one.
	FromModel bool
	Host      []byte

	// The names of the arguments that toolgen adds to an input, if it does.
	// Decode keeps them out of the value, and requires the key.
	KeyArgument    string
	DryRunArgument string
}

// A Report says what a Decode or Encode found.
type Report struct {
	// Malformed says why the input could not be read at all. Its text quotes no
	// value, and it may be a [*SyntaxError].
	Malformed  error
	Host       *Report     // what is wrong with Options.Host, if anything
	TooLarge   bool        // an Encode stopped at Options.MaxBytes
	Violations []Violation // ordered by path
	Omitted    int         // violations past Options.MaxViolations; the count stops near 1000
	Repairs    []Repair    // at most Options.MaxViolations
	LeftOut    []Violation // by Trim; at most Options.MaxViolations
	Private    []Span      // where the personal values are, in order

	// Incomplete says that Trim's result lacks a required member, or left out one
	// whose default would then pass for the value that was sent.
	Incomplete bool

	// Converted says that a [Bound] type took a value, and so may spell it otherwise.
	Converted bool

	// Lossy names a [Bound] type that does not write a value back as it read it,
	// so that two different values could have one [Form].
	Lossy string

	Key     string
	KeySpan Span
	DryRun  bool
}

// OK reports whether the value is valid.
func (r *Report) OK() bool {
	return r.Malformed == nil && r.Host == nil && !r.TooLarge && len(r.Violations) == 0
}

// A Violation is one broken constraint.
type Violation struct {
	Path    string `json:"path"` // a JSON Pointer
	Message string `json:"message"`
	// SafePath is Path with * for each key that the caller chose, or the field
	// that it was probably meant to be. It can be logged.
	SafePath string `json:"-"`
}

// A Repair is a lossless correction made while decoding.
type Repair struct {
	Path string     `json:"path"` // safe to log, like Violation.SafePath
	Kind RepairKind `json:"kind"`
}

// A RepairKind says what was corrected.
type RepairKind string

// The repairs.
const (
	EmptyArguments RepairKind = "empty_arguments" // nothing, or null, was read as {}
	NullAsAbsent   RepairKind = "null_as_absent"  // null in an optional field
	QuotedJSON     RepairKind = "quoted_json"     // a string was read as the JSON that it holds
)

// A Span is the byte range of one whole JSON value.
type Span struct{ Start, End int }

// An Error lists the constraints that a value breaks.
type Error struct {
	Violations []Violation
	Omitted    int // how many more there are
}

func (e *Error) Error() string {
	parts := make([]string, len(e.Violations))
	for i, v := range e.Violations {
		parts[i] = strings.TrimSpace(v.Path + " " + v.Message)
	}
	if e.Omitted > 0 {
		parts = append(parts, fmt.Sprintf("and %d more", e.Omitted))
	}
	return strings.Join(parts, "; ")
}

// Err returns what is wrong with the value, or nil.
func (r *Report) Err() error {
	if len(r.Violations) > 0 {
		return &Error{Violations: r.Violations, Omitted: r.Omitted}
	}
	if r.TooLarge {
		return errTooLarge
	}
	if r.Host != nil {
		return r.Host.Err()
	}
	return r.Malformed
}
