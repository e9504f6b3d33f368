// Package check turns the model into the runtime's declarations, with no code
// generated: to judge a constant, such as an example or a default, or to run a
// tool. The generator writes out the same [Declaration] and [Spec], so the two agree.
package check

import (
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// Value returns the reasons why v is not a value of t.
func Value(t *model.Type, v model.Value) []string {
	// A small value sees little of its type, which may reach every definition.
	// It has to be told what the level below its deepest wants.
	levels := strings.Count(string(v), "{") + strings.Count(string(v), "[") + 1
	if levels > maxLevels {
		return New(t).Check(v)
	}
	return newChecker(t, levels).Check(v)
}

const maxLevels = 4

// A Checker judges many values of one type.
type Checker struct{ codec opaque }

// New prepares a Checker for t, whose patterns and formats must be valid.
func New(t *model.Type) Checker { return newChecker(t, allLevels) }

func newChecker(t *model.Type, levels int) Checker {
	return Checker{newBuilder(levels).build(t)}
}

// Check returns the reasons why v is not a value of the type.
func (c Checker) Check(v model.Value) []string {
	report := codec.Of(c.codec, new(codec.Opaque)).Decode([]byte(v), codec.Options{Strict: true})
	if report.Malformed != nil {
		return []string{report.Malformed.Error()}
	}
	var reasons []string
	for _, violation := range report.Violations {
		reasons = append(reasons, strings.TrimSpace(violation.Path+" "+violation.Message))
	}
	return reasons
}
