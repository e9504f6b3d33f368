package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A Pos is a place in a source file. Line and Column count from 1, and Column
// counts bytes.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Compare orders positions by file, line and column.
func (p Pos) Compare(q Pos) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// A Severity is how much a diagnostic weighs.
type Severity string

// The severities. SeverityOff only occurs in settings.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityOff     Severity = "off"
)

// A Diagnostic is a problem at a place in the user's files.
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Message  string // what is wrong
	Hint     string // what to write instead
	Rule     string // id of the lint or diff rule, if one found it
}

func (d Diagnostic) String() string {
	if d.Hint == "" {
		return fmt.Sprintf("%s: %s", d.Pos, d.Message)
	}
	return fmt.Sprintf("%s: %s; %s", d.Pos, d.Message, d.Hint)
}

// Diagnostics are all the problems of a run. As an error, they mean that the
// user's files are at fault, not toolgen or the system.
type Diagnostics []Diagnostic

// Errorf adds an error at pos.
func (ds *Diagnostics) Errorf(pos Pos, hint, format string, args ...any) {
	*ds = append(*ds, Diagnostic{Pos: pos, Severity: SeverityError, Message: fmt.Sprintf(format, args...), Hint: hint})
}

// Sorted returns the diagnostics in source order, without repeats.
func (ds Diagnostics) Sorted() Diagnostics {
	return slices.Compact(slices.SortedFunc(slices.Values(ds), func(a, b Diagnostic) int {
		return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	}))
}

// Err returns the sorted diagnostics as an error, or nil if there are none.
func (ds Diagnostics) Err() error {
	if len(ds) == 0 {
		return nil
	}
	return ds.Sorted()
}

func (ds Diagnostics) Error() string { return strings.Join(lists.Map(ds, Diagnostic.String), "\n") }
