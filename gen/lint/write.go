package lint

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/report"
)

// Formats are those that Write takes.
var Formats = []string{string(report.Text), string(report.JSON), string(report.GitHub), string(report.SARIF)}

// maxShown is how many warnings of one rule in one file the text shows, so that
// an old toolset's commonest fault does not bury its rare ones.
const maxShown = 10

// Write prints findings. Only text is ever shortened, and not with showAll.
func Write(w io.Writer, format report.Format, findings model.Diagnostics, showAll bool) error {
	if format == report.Text {
		return writeText(w, findings, showAll)
	}
	var described []report.Rule
	for _, rule := range Rules() {
		described = append(described, report.Rule{ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Help: rule.Explain()})
	}
	return report.Write(w, format, findings, described...)
}

func writeText(w io.Writer, findings model.Diagnostics, showAll bool) error {
	var shown model.Diagnostics
	counts, met, hidden := map[model.Severity]int{}, map[[2]string]int{}, map[string]int{}
	for _, d := range findings {
		counts[d.Severity]++
		key := [2]string{d.Pos.File, d.Rule}
		if met[key]++; met[key] > maxShown && d.Severity == model.SeverityWarning && !showAll {
			hidden[d.Rule]++
		} else {
			shown = append(shown, d)
		}
	}
	if err := report.Write(w, report.Text, shown); err != nil || len(findings) == 0 {
		return err
	}
	summary := fmt.Sprintf("\n%s, %s.\n", report.Count(counts[model.SeverityError], "error"), report.Count(counts[model.SeverityWarning], "warning"))
	if len(hidden) > 0 {
		var more []string
		for _, rule := range slices.Sorted(maps.Keys(hidden)) {
			more = append(more, fmt.Sprintf("%d more %s", hidden[rule], rule))
		}
		summary += "--all also shows " + strings.Join(more, ", ") + ".\n"
	}
	if slices.ContainsFunc(findings, func(d model.Diagnostic) bool { return d.Rule != "" }) {
		summary += "`toolgen lint --explain RULE` gives a rule's reason, and @nolint(RULE) silences it.\n"
	}
	_, err := io.WriteString(w, summary)
	return err
}

// WriteRules prints a table of the rules.
func WriteRules(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, rule := range Rules() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	return table.Flush()
}
