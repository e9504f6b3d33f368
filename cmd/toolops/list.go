package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// maxCell bounds each text in a table. JSON has all of it.
const maxCell = 1000

type listCommand struct {
	*cobra.Command
	stores               *storeFlags
	format, tool, tenant string
	decided              bool
	leftOut              int // by the filter
}

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the calls that wait for approval, and those whose outcome is unknown",
		Long: `List the calls that wait for approval (pending) and those whose outcome is
unknown, oldest first. Values marked @pii are masked.`,
		Example: `  toolops list --store toolgen.db
  toolops list --store toolgen.db --tool issue_refund --format json
  toolops list --store toolgen.db --decided`,
		Args: cobra.NoArgs,
	}
	l := &listCommand{Command: cmd, stores: addStoreFlags(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&l.format, "format", "table", "table or json")
	flags.BoolVar(&l.decided, "decided", false, "list the decisions of the last 90 days instead: who made each, and when")
	flags.StringVar(&l.tool, "tool", "", "only the calls of the tool with this `name`")
	flags.StringVar(&l.tenant, "tenant", "", "only the calls of the tenant with this `name`")
	cmd.RunE = func(*cobra.Command, []string) error {
		switch l.format {
		case "table":
			return l.writeTables()
		case "json":
			address, err := l.stores.only()
			if err != nil {
				return err
			}
			return l.stores.with(cmd, address, l.writeJSON)
		}
		return fmt.Errorf("--format is table or json, not %q", l.format)
	}
	return cmd
}

func (l *listCommand) records(reg *runtime.Registry) ([]store.Record, error) {
	list := reg.Waiting
	if l.decided {
		list = reg.Decisions
	}
	all, err := list(l.Context())
	records := lists.Keep(all, func(r store.Record) bool {
		return (l.tool == "" || r.Tool == l.tool) && (l.tenant == "" || r.Tenant == l.tenant)
	})
	l.leftOut += len(all) - len(records)
	return records, err
}

// writeTables prints a table for each store that has something to show.
func (l *listCommand) writeTables() error {
	addresses, err := l.stores.addresses()
	write, none := writeWaiting, "Nothing is waiting"
	if l.decided {
		write, none = writeDecisions, "Nothing has been decided"
	}
	table, shown := display.NewTable(l.OutOrStdout()), false
	for _, address := range addresses {
		failure := l.stores.with(l.Command, address, func(reg *runtime.Registry) error {
			records, err := l.records(reg)
			if len(records) > 0 {
				if l.stores.named() == "" {
					table.Row("In " + address + ":")
				}
				write(table, records)
				shown = true
			}
			return err
		})
		if failure != nil && l.stores.named() == "" {
			failure = fmt.Errorf("%s: %w", address, failure)
		}
		err = errors.Join(err, failure)
	}
	switch {
	case shown, err != nil:
	case l.leftOut == 0:
		fmt.Fprintf(table, "%s.\n", none)
	default:
		fmt.Fprintf(table, "%s that fits the filter, which leaves out %d.\n", none, l.leftOut)
	}
	return errors.Join(err, table.Flush())
}

func writeWaiting(table display.Table, records []store.Record) {
	table.Row("ID", "STATE", "AGE", "TOOL", "TENANT", "ARGUMENTS")
	for _, r := range records {
		table.Row(r.ID, string(r.State), display.Age(r.Age), r.Tool, clip(r.Tenant), clipValues(r.Arguments))
		if r.Preview != "" {
			table.Row("", "", "", "", "", "preview: "+clip(r.Preview))
		}
	}
}

func writeDecisions(table display.Table, records []store.Record) {
	table.Row("ID", "DECISION", "BY", "AT", "TOOL", "TENANT", "ARGUMENTS")
	for _, r := range records {
		table.Row(r.ID, display.StateOf(r.State).Name, r.Decision.By, r.Decision.At.Format(time.RFC3339), r.Tool, clip(r.Tenant), clipValues(r.Arguments))
		if r.Decision.Reason != "" {
			table.Row("", "", "", "", "", "", "reason: "+clip(r.Decision.Reason))
		}
	}
}

func clip(text string) string {
	if len(text) <= maxCell {
		return text
	}
	return strings.ToValidUTF8(text[:maxCell], "") + "… (cut short; see --format json)"
}

var jsonString = regexp.MustCompile(`"(\\.|[^"\\])*"`)

// clipValues cuts each string on its own, so that a long one hides no other argument.
func clipValues(arguments json.RawMessage) string {
	return jsonString.ReplaceAllStringFunc(string(arguments), func(quoted string) string {
		return clip(strings.TrimSuffix(quoted, `"`)) + `"`
	})
}

func (l *listCommand) writeJSON(reg *runtime.Registry) error {
	records, err := l.records(reg)
	if err != nil {
		return err
	}
	type listed struct {
		store.Record
		AgeSeconds int64 `json:"age_seconds"`
	}
	list := make([]listed, len(records))
	for i, r := range records {
		list[i] = listed{r, int64(r.Age.Seconds())}
	}
	var text, safe strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(list); err != nil {
		return err
	}
	// JSON escapes only ASCII's control characters, and a terminal heeds others too.
	for _, r := range text.String() {
		if r <= '~' || !display.Unseen(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err = io.WriteString(l.OutOrStdout(), safe.String())
	return err
}
