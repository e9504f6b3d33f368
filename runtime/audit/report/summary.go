package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// noSuchTool is the row of every name that a model made up.
const noSuchTool = "(no such tool)"

// A summary has the figures of each tool.
type summary struct {
	Total       tally
	First, Last time.Time
	tools       map[string]*toolSummary
	series      series
}

type toolSummary struct {
	tally
	Name, Effect              string
	Retries, Replays, DryRuns int
	Codes, Mistakes           ranking
}

// Add counts r, if it is a call.
func (s *summary) Add(r *audit.Record) {
	if r.Kind != audit.KindCall {
		return
	}
	if s.Total.Calls == 0 {
		s.First, s.Last, s.tools = r.Time, r.Time, map[string]*toolSummary{}
	}
	if r.Time.Before(s.First) {
		s.First = r.Time
	}
	if r.Time.After(s.Last) {
		s.Last = r.Time
	}
	s.Total.add(r)
	s.series.add(r)

	name := r.Tool
	if r.Effect == "" {
		name = noSuchTool
	}
	t := s.tools[name]
	if t == nil {
		t = &toolSummary{Name: name, Codes: ranking{}, Mistakes: ranking{}}
		s.tools[name] = t
	}
	t.count(r)
}

func (t *toolSummary) count(r *audit.Record) {
	t.add(r)
	t.Effect = r.Effect
	t.Retries += max(0, r.Attempts-1)
	if r.Replayed {
		t.Replays++
	}
	if r.DryRun {
		t.DryRuns++
	}
	if r.Error != "" {
		t.Codes.add(r.Error)
	}
	for _, mistake := range mistakes(r) {
		t.Mistakes.add(mistake)
	}
}

var index = regexp.MustCompile(`/\d+(/\d+)*(/|$)`)

// mistakes returns what the model got wrong in a call. The items of a list
// count as one argument.
func mistakes(r *audit.Record) []string {
	switch {
	case r.Effect == "":
		return []string{r.Tool}
	case r.Error == runtime.CodeInvalidArguments && len(r.Violations) == 0:
		return []string{"(unreadable JSON)"}
	}
	var found []string
	add := func(path, note string) {
		if strings.ContainsAny(path, "0123456789") {
			path = index.ReplaceAllString(path, "/*$2")
		}
		found = append(found, cmp.Or(path, "(the whole object)")+note)
	}
	for _, path := range r.Violations {
		add(path, "")
	}
	for _, repair := range r.Repairs {
		add(repair.Path, " (repaired)")
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s *summary) busiestFirst() []*toolSummary {
	return slices.SortedFunc(maps.Values(s.tools), func(a, b *toolSummary) int {
		return cmp.Or(b.Calls-a.Calls, cmp.Compare(a.Name, b.Name))
	})
}

// writeText prints the tables.
func (s *summary) writeText(w io.Writer) error {
	if s.Total.Calls == 0 {
		_, err := fmt.Fprintln(w, "None of the records is a call.")
		return err
	}
	table := display.NewTable(w)
	fmt.Fprintf(table, "%s, %s to %s\n\n", counted(s.Total.Calls, "call"), stamp(s.First), stamp(s.Last))
	tools := s.busiestFirst()
	table.Row("TOOL", "CALLS", "ERRORS", "P50", "P95", "RETRIES", "REPLAYS", "DRY RUNS")
	for _, t := range tools {
		table.Row(t.Name, number(t.Calls), fmt.Sprintf("%s (%s)", number(t.Errors), t.ErrorRate()),
			latency(t.Percentile(50)), latency(t.Percentile(95)), number(t.Retries), number(t.Replays), number(t.DryRuns))
	}
	rankings := func(heading string, of func(*toolSummary) []rank) {
		headed := false
		for _, t := range tools {
			for _, r := range of(t) {
				if !headed {
					headed = true
					table.Row()
					table.Row("TOOL", heading, "CALLS")
				}
				table.Row(t.Name, r.Name, number(r.Count))
			}
		}
	}
	rankings("ERROR", func(t *toolSummary) []rank { return t.Codes.Top(maxNames) })
	rankings("MOST OFTEN WRONG", func(t *toolSummary) []rank { return t.Mistakes.Top(5) })
	return table.Flush()
}
