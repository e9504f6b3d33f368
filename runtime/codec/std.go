package codec

import (
	"fmt"
	"strings"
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
	if r.TooLarge {
		return errTooLarge
	}
	if r.Host != nil {
		return r.Host.Err()
	}
	return r.Malformed
}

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
	defer d.release()
	d.shapeOnly, d.loggable = true, true
	var report Report
	decoded := t.zero()
	d.document(decoded, data, &report)
	if report.OK() {
		Of(t, v).at.set(t.goType, decoded.at)
	}
	return report.Err()
}
