// Package codec reads and writes the JSON of generated types.
//
// Generated code declares one [Type] for each Go type. That declaration is all
// there is to decoding with validation, encoding, hashing and finding personal
// data, so these cannot disagree. Programs use [Maybe] and [Error]; the rest
// is for generated code and the runtime.
//
// A Type reaches struct fields by offset. The offsets come from typed pointers,
// so a declaration that does not fit its field does not compile.
//
// Whatever is generic here, or is inlined with a closure in it, is compiled
// again for each type or rule in a user's package. So Type has no methods, the
// generic functions only check types and pass their arguments on, and the
// functions that build declarations are marked noinline.
package codec

import (
	"reflect"
	"slices"

	"github.com/go-faster/jx"
)

// Default limits.
const (
	DefaultMaxDepth      = 64
	DefaultMaxViolations = 20
)

// A Type describes the JSON of the Go type T and the constraints on it.
type Type[T any] AnyType

// An AnyType is a [Type] of whatever Go type. Each Type is assignable to it.
type AnyType = *shape

type shape struct {
	node     node
	goType   reflect.Type
	allocate func() pointer
	nilable  bool // the Go type is a pointer, a slice or a map
	private  bool // the value, or each of its items, is personal data
}

// shapeOf returns the shape of what sample points to, or would if it were not nil.
//
//go:noinline
func shapeOf(sample any, n node) *shape { return newShape(reflect.TypeOf(sample).Elem(), n) }

func newShape(goType reflect.Type, n node) *shape {
	kind := goType.Kind()
	return &shape{node: n, goType: goType, allocate: allocatorOf(goType), nilable: kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map}
}

// with returns s with another node for the same Go type.
func (s shape) with(n node) *shape {
	s.node = n
	return &s
}

// privateIf passes on what is known of a container's items.
func (s shape) privateIf(private bool) *shape {
	s.private = private
	return &s
}

// holdsNothing reports whether the value at p is nil, or zero.
func (s *shape) holdsNothing(p pointer) bool {
	if s.nilable {
		return p.target().isNil()
	}
	return p.reflected(s.goType).IsZero()
}

func (s *shape) size() int { return int(s.goType.Size()) }

// A Value is a Go value with the [Type] that describes it.
type Value struct {
	shape *shape
	at    pointer
}

// Of pairs a [Type] of T with a *T. It panics on any other v.
func Of(t AnyType, v any) Value {
	if given := reflect.TypeOf(v); given.Kind() != reflect.Pointer || given.Elem() != t.goType {
		panic("codec: " + given.String() + " is no *" + t.goType.String())
	}
	return Value{t, pointerIn(v)}
}

// zero returns a new value.
func (s *shape) zero() Value { return Value{s, s.allocate()} }

// A node reads and writes values of some Go type. Each p points to one.
type node interface {
	// decode reads the next value, of the given kind, into a zero value.
	decode(d *decoder, kind jx.Type, p pointer)
	encode(e *encoder, p pointer)
	admits(kind jx.Type) bool
	// wants completes the phrase "must be".
	wants() string
}

// A wrapper is a node that adds to another one.
type wrapper interface{ inner() node }

// unwrap returns the node that says what kind of value n has.
func unwrap(n node) node {
	for {
		w, ok := n.(wrapper)
		if !ok {
			return n
		}
		n = w.inner()
	}
}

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

// Decode reads data into v, which must be zero, and validates it in the same
// pass. v shares no memory with data.
func (v Value) Decode(data []byte, o Options) (r Report) {
	if len(data) <= maxHastyBytes && v.decode(data, &o, true, &r) {
		return r
	}
	v.decode(data, &o, false, &r)
	return r
}

// A hasty pass takes it that each value is of the kind that its type wants, and
// that integers are written plainly, which spares jx a third of its work. If that
// is not so the pass ends, and a careful one starts over. A large input would
// leave too much garbage for that.
const maxHastyBytes = 1 << 20

// decode reports whether its verdict stands. If not, v is zero again.
func (v Value) decode(data []byte, o *Options, hasty bool, r *Report) (done bool) {
	d := newDecoder(o)
	d.hasty = hasty
	d.document(v, data, r)
	done = !d.wasTooHasty()
	d.release()
	if !done {
		v.at.reflected(v.shape.goType).SetZero()
	}
	return done
}

// Encode appends the JSON of v to dst, and validates v in the same pass. The
// JSON means nothing unless the report is OK. A defaulted field that holds a zero
// which its constraints refuse can only be unset, and is written as its default.
func (v Value) Encode(dst []byte, o Options) (data []byte, r Report) {
	e := newEncoder(dst, &o)
	e.unset = unsetAsDefault
	return e.document(v)
}

// Arguments encodes v as a caller's arguments. It leaves out the host's fields,
// and the defaulted ones that are unset.
func (v Value) Arguments() (data []byte, r Report) {
	e := newEncoder(nil, &Options{})
	e.unset = unsetAsAbsent
	return e.document(v)
}

// HasHostFields reports whether some field of t is a [Host] one.
func HasHostFields(t AnyType) bool { return len(hostFields(t.node)) > 0 }

// HostFields returns the names of the [Host] fields of v's type.
func (v Value) HostFields() []string { return slices.Clone(hostFields(v.shape.node)) }

// Meets returns a test of whether some JSON meets a condition, which is written as
// a type. The test errs towards yes: a number meets its rules if it does either as
// written or as a float64, and what is too deep to judge meets any condition.
//
//go:noinline
func Meets(condition AnyType) func(data []byte) bool {
	return func(data []byte) bool {
		d := newDecoder(&Options{Strict: true, MaxDepth: maxValueDepth, MaxMemory: unlimited})
		defer d.release()
		d.generous = true
		var report Report
		d.document(condition.zero(), data, &report)
		return len(report.Violations) == 0
	}
}
