package main

import (
	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/baseline"
)

func diffCommand() *cobra.Command {
	var against, format string
	cmd := &cobra.Command{
		Use:   "diff --against REF-OR-DIR [DIR]",
		Short: "List a toolset's changes, and which of them break running agents",
		Long: `Diff compares a toolset with an earlier version, from a git ref or a folder, and
exits with 1 if a change is breaking. A ref is read without touching the work
tree. DIR defaults to the current folder, and DIR/... means every toolset under
DIR in either version.`,
		Example: `  toolgen diff --against main
  toolgen diff --against v1.4.0 ./...
  toolgen diff --against ../deployed/tools tools
  toolgen diff --against origin/main --format markdown > comment.md`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			pairs, err := baseline.Load(cmd.Context(), against, orCurrentFolder(args)[0])
			if err != nil {
				return err
			}
			var changes []diff.Change
			var tokens diff.Tokens
			for _, pair := range pairs {
				changes = append(changes, diff.Toolsets(pair.Before, pair.After)...)
				changes = append(changes, diff.Instructions(pair.After, pair.InstructionsBefore, pair.InstructionsAfter)...)
				tokens.Add(pair.Before, pair.After)
			}
			if err := diff.Write(cmd.OutOrStdout(), format, changes, tokens); err != nil {
				return err
			}
			if diff.Breaks(changes) {
				return errFindings
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&against, "against", "", "the earlier version, as `REF-OR-DIR`: a git ref or a folder")
	_ = cmd.MarkFlagRequired("against")
	addFormatFlag(cmd, &format, diff.Formats)
	return cmd
}
