package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// maxFact bounds each fact of an entry. The log has all of it.
const maxFact = 2000

// An entry is a record in words.
type entry struct {
	Time    time.Time
	Title   string
	Status  audit.Status
	Outcome string
	Facts   []fact
	Trace   string
}

// A fact is a labelled line of an entry.
type fact struct{ Label, Text string }

// describe puts r in words that are safe to print on a terminal.
func describe(r *audit.Record) entry {
	e := entry{Time: r.Time.UTC(), Title: clean(cmp.Or(r.Tool, string(r.Kind))), Status: r.Status, Outcome: clean(outcome(r)), Trace: r.TraceID}
	if r.Kind == audit.KindLate {
		e.Time = e.Time.Add(r.Latency)
	}
	repairs := lists.Map(r.Repairs, func(repair audit.Repair) string { return strings.TrimSpace(repair.Path + " " + repair.Kind) })
	for _, f := range []fact{
		{"prompt", r.Turn.Prompt}, {"response", r.Turn.Response},
		{"preview", r.Preview}, {"arguments", compact(r.Arguments)},
		{"wrong", strings.Join(r.Violations, ", ")}, {"repaired", strings.Join(repairs, ", ")},
		{"result", compact(r.Result)}, {"message", r.Message}, {"details", compact(r.Details)}, {"cause", r.Cause},
		{"approval", labelled("", r.Approval.State, "by ", r.Approval.By, "request ", r.Approval.ID)},
		{"context", labelled("tenant ", r.Tenant, "conversation ", r.Conversation, "trace ", r.TraceID, "call ", r.CallID,
			"operation ", r.OperationID, "model ", r.Model, "prompt ", r.PromptVersion)},
	} {
		if f.Text != "" {
			e.Facts = append(e.Facts, fact{f.Label, clean(f.Text)})
		}
	}
	return e
}

func outcome(r *audit.Record) string {
	switch r.Kind {
	case audit.KindTurn:
		return fmt.Sprintf("prompt of %s, response of %s", counted(r.Turn.PromptBytes, "byte"), counted(r.Turn.ResponseBytes, "byte"))
	case audit.KindDecision:
		return "decision"
	}
	parts := []string{cmp.Or(r.Error, string(r.Status))}
	if r.Kind == audit.KindLate {
		parts = append(parts, "finished late")
	}
	if r.Replayed {
		parts = append(parts, "replayed")
	}
	if r.DryRun && r.Status != audit.StatusDryRun {
		parts = append(parts, "in a dry run")
	}
	if r.Attempts > 1 {
		parts = append(parts, counted(r.Attempts, "attempt"))
	}
	return strings.Join(append(parts, latency(r.Latency)), ", ")
}

// labelled joins pairs of a label and a value, without those that lack a value.
func labelled(pairs ...string) string {
	var parts []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			parts = append(parts, pair[0]+pair[1])
		}
	}
	return strings.Join(parts, ", ")
}

func compact(value json.RawMessage) string {
	var text bytes.Buffer
	if json.Compact(&text, value) != nil {
		return string(value)
	}
	return text.String()
}

func clean(text string) string {
	if len(text) > maxFact {
		text = fmt.Sprintf("%s… (%s in all)", strings.ToValidUTF8(text[:maxFact], ""), counted(len(text), "byte"))
	}
	return display.Clean(text)
}

// When returns the entry's time, to the millisecond.
func (e entry) When() string { return e.Time.Format(time.DateTime + ".000") }

// writeText prints the entry. Given the start of a timeline, it adds the time since.
func (e entry) writeText(w io.Writer, start time.Time) error {
	var text strings.Builder
	text.WriteString(e.When())
	if !start.IsZero() {
		text.WriteString("  " + e.Since(start))
	}
	fmt.Fprintf(&text, "  %s  %s\n", e.Title, e.Outcome)
	for _, f := range e.Facts {
		fmt.Fprintf(&text, "    %-9s  %s\n", f.Label, f.Text)
	}
	_, err := fmt.Fprintln(w, text.String())
	return err
}

// Since returns how long after start the entry is.
func (e entry) Since(start time.Time) string {
	return fmt.Sprintf("+%.3fs", e.Time.Sub(start).Seconds())
}
