package lint

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// Formats are those that Write takes.
var Formats = []string{string(report.Text), string(report.JSON), string(report.GitHub), string(report.SARIF)}

// Write prints findings.
func Write(w io.Writer, format string, findings model.Diagnostics) error {
	if report.Format(format) == report.Text {
		return writeText(w, findings)
	}
	var described []report.Rule
	for _, rule := range Rules() {
		described = append(described, report.Rule{ID: rule.ID, Severity: rule.Severity, Summary: rule.Summary, Help: rule.Explain()})
	}
	return report.Write(w, report.Format(format), findings, described...)
}

func writeText(w io.Writer, findings model.Diagnostics) error {
	if err := report.Write(w, report.Text, findings); err != nil || len(findings) == 0 {
		return err
	}
	counts := map[model.Severity]int{}
	for _, d := range findings {
		counts[d.Severity]++
	}
	summary := fmt.Sprintf("\n%s, %s.\n", wording.Count(counts[model.SeverityError], "error"), wording.Count(counts[model.SeverityWarning], "warning"))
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
