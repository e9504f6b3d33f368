package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/internal/journal"
	"github.com/toolgen-dev/toolgen/internal/report"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func newApproveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Let a pending call run once",
		Long: `Let a pending call run once. Nothing runs now: the call runs when it is next
sent with the same arguments, within 24 hours.`,
		Example: `  toolops approve apr_4f1c0b9e2d7a6c35e08b1d42 --store toolgen.db`,
		Args:    oneID("apr_", "pending call"),
	}
	by := byFlag(cmd)
	return onStore(cmd, func(cmd *cobra.Command, args []string, j *journal.Journal) error {
		request, err := j.Approve(cmd.Context(), args[0], *by)
		if err == nil {
			printDecision(cmd, request, "It runs once, when it is next sent.")
		}
		return err
	})
}

func printDecision(cmd *cobra.Command, r store.Record, consequence string) {
	fmt.Fprintln(cmd.OutOrStdout(), report.Clean(fmt.Sprintf("%s for %s: %s (%s, %s). %s",
		r.Tool, r.Tenant, decisionWord(r.State), r.Decision.By, r.Decision.At.Format(time.RFC3339), consequence)))
}
