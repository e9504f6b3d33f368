package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/audit/report"
)

const maskKeyVariable = "TOOLGEN_MASK_KEY"

type auditCommand struct {
	report.Report
	since, until, value, html string
}

func newAuditCommand() *cobra.Command {
	var a auditCommand
	cmd := &cobra.Command{
		Use:   "audit [FILE...]",
		Short: "Report on audit logs: each tool's figures, one trace, or the dry runs",
		Long: `Report on the JSON Lines that runtime.WithAudit writes. A FILE may be - for
standard input, or end in .gz. With none, it reads the logs in the default data
folders of toolops serve. Times are UTC.

A line that cannot be read is reported and skipped. The exit status is then 1,
unless it was only a torn last line.`,
		Example: `  toolops audit audit.jsonl
  toolops audit audit.jsonl --trace 4bf92f3577b34da6
  toolops audit audit.jsonl --dry-runs --since 7d
  toolops audit audit.jsonl --tool issue_refund --status OUTCOME_UNKNOWN --list
  toolops audit audit.jsonl audit.jsonl.1.gz --html report.html`,
		RunE: a.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&a.Filter.Tools, "tool", nil, "only the tools with these `names`")
	flags.StringSliceVar(&a.Filter.Statuses, "status", nil, "only these `statuses`: ok, error, dry_run, or error codes")
	flags.StringVar(&a.Filter.Trace, "trace", "", "show the trace with this `id` as a timeline")
	flags.StringVar(&a.Filter.Tenant, "tenant", "", "only the tenant with this `name`")
	flags.StringVar(&a.Filter.Conversation, "conversation", "", "only the conversation with this `id`")
	flags.StringVar(&a.since, "since", "", "only from this `time`: 2027-01-31T09:00:00Z, 2027-01-31, or 7d or 90m ago")
	flags.StringVar(&a.until, "until", "", "only before this `time`")
	flags.StringVar(&a.value, "pii", "", "only the calls that hold this masked `value`; needs the mask key in $"+maskKeyVariable)
	flags.BoolVar(&a.Filter.DryRuns, "dry-runs", false, "list what the dry runs would have done")
	flags.BoolVar(&a.List, "list", false, "list the records instead of the tables")
	flags.StringVar(&a.html, "html", "", "write a self-contained page to this `file`")
	return cmd
}

func (a *auditCommand) run(cmd *cobra.Command, files []string) error {
	if len(files) == 0 {
		files = gateway.DefaultFiles(gateway.Data.Audit)
		for _, file := range files {
			fmt.Fprintf(cmd.ErrOrStderr(), "toolops: Reading %s\n", display.Clean(file))
		}
	}
	if len(files) == 0 {
		return errors.New("name an audit log, or - for standard input; see toolops audit --help")
	}
	if err := a.completeFilter(); err != nil {
		return err
	}
	a.Files, a.Stdin, a.Warnings = files, cmd.InOrStdin(), cmd.ErrOrStderr()
	streams := a.html == "" && a.Filter.Trace == "" && (a.Filter.DryRuns || a.List)
	a.Progress = isTerminal(cmd.ErrOrStderr()) && (!streams || !isTerminal(cmd.OutOrStdout()))

	write, out := a.WriteText, bufio.NewWriter(cmd.OutOrStdout())
	if a.html != "" {
		write = a.savePage
	}
	reading, err := write(cmd.Context(), out)
	if err := errors.Join(err, out.Flush()); err != nil {
		return err
	}
	if reading.Skipped > reading.Torn {
		return errFindings
	}
	return nil
}

func (a *auditCommand) completeFilter() (err error) {
	now := time.Now()
	a.Filter.Since, err = report.ParseTime(a.since, now)
	if err != nil {
		return fmt.Errorf("--since: %w", err)
	}
	a.Filter.Until, err = report.ParseTime(a.until, now)
	if err != nil {
		return fmt.Errorf("--until: %w", err)
	}
	if a.value != "" {
		key := os.Getenv(maskKeyVariable)
		if key == "" {
			return fmt.Errorf("--pii needs the key that was given to runtime.WithMaskKey, in $%s", maskKeyVariable)
		}
		a.Filter.Mask = audit.Mask([]byte(key), a.value)
	}
	return nil
}

// checkOverwrite keeps `--html *.jsonl` from replacing the first log.
func checkOverwrite(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // writing reports what is wrong with the path
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	const doctype = "<!doctype html>"
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(doctype)))) // what cannot be read is no page
	if !strings.EqualFold(string(start), doctype) {
		return fmt.Errorf("--html: %s exists and is not an HTML page, so it is not overwritten", path)
	}
	return nil
}

func (a *auditCommand) savePage(ctx context.Context, out io.Writer) (report.Reading, error) {
	if err := checkOverwrite(a.html); err != nil {
		return report.Reading{}, err
	}
	var page bytes.Buffer
	reading, err := a.WritePage(ctx, &page)
	if err != nil {
		return reading, err
	}
	if err := os.WriteFile(a.html, page.Bytes(), 0o600); err != nil {
		return reading, err
	}
	fmt.Fprintf(out, "Wrote %s.\n", display.Clean(a.html))
	if reading.Picked == 0 {
		fmt.Fprintln(out, reading.Nothing)
	}
	return reading, nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
