package lint

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/report"
)

// Formats are those that Write takes.
var Formats = []string{string(report.Text), string(report.JSON), string(report.GitHub), string(report.SARIF)}

// Write prints findings. As text they end with a count, unless there are none.
func Write(w io.Writer, format report.Format, findings model.Diagnostics) error {
	var described []report.Rule
	for _, rule := range Rules() {
		described = append(described, report.Rule{ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Help: rule.Explain()})
	}
	if err := report.Write(w, format, findings, described...); err != nil || format != report.Text || len(findings) == 0 {
		return err
	}
	counts, advice := map[model.Severity]int{}, ""
	for _, d := range findings {
		if counts[d.Severity]++; d.Rule != "" {
			advice = " `toolgen lint --explain RULE` gives a rule's reason, and @nolint(RULE) silences it."
		}
	}
	_, err := fmt.Fprintf(w, "\n%s, %s.%s\n", report.Count(counts[model.SeverityError], "error"), report.Count(counts[model.SeverityWarning], "warning"), advice)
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
