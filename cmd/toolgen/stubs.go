package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/stubs"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// maxNamed is how many new methods are worth naming one by one.
const maxNamed = 10

func stubsCommand() *cobra.Command {
	var typeName string
	cmd := &cobra.Command{
		Use:   "stubs [DIR]",
		Short: "Add the methods that a toolset's handler lacks",
		Long: `Stubs finds the type that implements Handler, in the toolset's package or one
that imports it, and adds a method for each tool that it has none for. If there
is no such type, it declares one. A tool with an http key needs no method, since
the generated HTTPHandler has it. Run generate first.

The methods go to the end of a file or into a new one. No existing line changes.`,
		Example: `  toolgen generate && toolgen stubs  # after adding a tool to the CUE
  toolgen stubs billing --type app.Server`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := loadOnlyToolset(args)
			if err != nil {
				return err
			}
			added, err := stubs.Add(cmd.Context(), set, typeName)
			if err != nil {
				return err
			}
			line := added.Type + " has a method for every tool"
			if added.File != "" && len(added.Methods) == 0 {
				line = fmt.Sprintf("declared %s in %s", added.Type, report.Path(added.File))
			} else if added.File != "" {
				methods := strings.Join(added.Methods, ", ")
				if len(added.Methods) > maxNamed {
					methods = wording.Count(len(added.Methods), "method")
				}
				line = fmt.Sprintf("added %s to %s in %s", methods, added.Type, report.Path(added.File))
			}
			fmt.Fprintln(cmd.OutOrStdout(), display.Clean(line))
			return nil
		},
	}
	cmd.Flags().StringVar(&typeName, "type", "", "the handler's `NAME`, as Type or package.Type")
	return cmd
}
