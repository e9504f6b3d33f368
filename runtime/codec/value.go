package codec

import (
	"reflect"
	"slices"
)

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
// that integers are written plainly, which spares jx many calls. If that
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

// Encode appends the JSON of v to dst, all of whose capacity it may write to, and
// validates v in the same pass. The JSON means nothing unless the report is OK. A
// defaulted field that holds a zero which its constraints refuse can only be unset,
// and is written as its default.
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

// Validate returns an [*Error] if v breaks a constraint.
func (v Value) Validate() error {
	_, report := newEncoder(nil, &Options{}).document(v)
	return report.Err()
}

// Marshal serves encoding/json. As is usual there, it leaves constraints to
// Validate, and fails only on a value that has no JSON.
func (v Value) Marshal() ([]byte, error) {
	e := newEncoder(nil, &Options{})
	e.shapeOnly = true
	data, report := e.document(v)
	return data, report.Err()
}

// Unmarshal serves encoding/json. It applies defaults, and refuses what Validate
// could not see afterwards: wrong types, and unknown, repeated or missing fields.
func Unmarshal(t AnyType, data []byte, v any) error {
	if string(data) == "null" {
		return nil
	}
	d := newDecoder(&Options{Strict: true, MaxDepth: maxValueDepth, MaxMemory: unlimited})
	d.shapeOnly, d.loggable = true, true
	decoded := t.zero()
	report := d.readAll(decoded, data)
	if report.OK() {
		Of(t, v).at.set(t.goType, decoded.at)
	}
	return report.Err()
}
