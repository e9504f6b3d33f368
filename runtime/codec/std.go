package codec

import (
	"bytes"
	"fmt"
	"strings"
	"unsafe"
)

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
	return r.Malformed
}

// Validate returns an [*Error] if v breaks a constraint.
func (t Type[T]) Validate(v *T) error {
	_, report := t.Encode(nil, v, Options{})
	return report.Err()
}

// Marshal serves encoding/json. As is usual there, it leaves constraints to
// Validate, and fails only on a value that has no JSON.
func (t Type[T]) Marshal(v *T) ([]byte, error) {
	e := newEncoder(nil, Options{})
	defer e.release()
	e.shapeOnly = true
	data, report := e.document(t.node, unsafe.Pointer(v))
	return data, report.Err()
}

// Unmarshal serves encoding/json. It applies defaults, and refuses what Validate
// could not see afterwards: wrong types, and unknown, repeated or missing fields.
func (t Type[T]) Unmarshal(data []byte, v *T) error {
	if string(data) == "null" {
		return nil
	}
	d := newDecoder(Options{Strict: true, MaxDepth: maxValueDepth})
	defer d.release()
	d.shapeOnly, d.discreet = true, true
	var decoded T
	if report := d.document(t.node, bytes.Clone(data), unsafe.Pointer(&decoded)); !report.OK() {
		return report.Err()
	}
	*v = decoded
	return nil
}
