package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/report"
	"github.com/toolgen-dev/toolgen/templates"
)

func generateCommand() *cobra.Command {
	var g generation
	var check, watch bool
	cmd := &cobra.Command{
		Use:   "generate [DIR...]",
		Short: "Write a toolset's Go, tools.json and TOOLS.md",
		Long: `Generate writes each toolset's Go, tools.json and TOOLS.md beside its CUE, and
removes what it wrote before and no longer does. DIR defaults to the current
folder, and DIR/... means every toolset under DIR.

Nothing is written unless every toolset is free of errors, and a file that
toolgen did not write is never replaced.`,
		Example: `  toolgen generate                    # as in //go:generate go tool toolgen generate
  toolgen generate --check ./...      # in CI: exit with 1 if any output is out of date
  toolgen generate --watch tools      # generate again on every save
  toolgen generate --templates house  # use the templates in ./house`,
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			g.patterns = orCurrentFolder(args)
			switch {
			case watch:
				return g.watch(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			case check:
				return g.check()
			}
			return g.write(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and report the files that are out of date")
	cmd.Flags().BoolVar(&watch, "watch", false, "keep running, and generate again when a definition or template changes")
	addTemplatesFlag(cmd, &g.templates)
	cmd.MarkFlagsMutuallyExclusive("check", "watch")
	return cmd
}

func addTemplatesFlag(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "templates", "", "use the templates in `DIR`, in place of those that the CUE names")
	_ = cmd.MarkFlagDirname("templates")
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func orCurrentFolder(args []string) []string {
	if len(args) == 0 {
		return []string{"."}
	}
	return args
}

// A generation is what one generate command line asks for.
type generation struct {
	patterns  []string
	templates string // the flag

	loaded []*model.Toolset // by the last call of plans
}

func (g *generation) check() error {
	plans, err := g.plans()
	if err != nil {
		return err
	}
	var drift model.Diagnostics
	for _, plan := range plans {
		drift = append(drift, plan.Drift()...)
	}
	return drift.Err()
}

func (g *generation) write(stdout io.Writer) error {
	plans, err := g.plans()
	if err != nil {
		return err
	}
	for _, plan := range plans {
		if err := plan.Write(); err != nil {
			return err
		}
		for _, change := range plan.Changes {
			line := fmt.Sprint(change.Action, " ", filepath.Join(plan.Dir, change.Name))
			if change.Action == gen.Keep {
				line += ", which is no longer generated but has been edited"
			}
			fmt.Fprintln(stdout, report.Clean(line))
		}
	}
	return nil
}

// plans renders every toolset, and reports the problems of all of them at once.
func (g *generation) plans() ([]*gen.Plan, error) {
	dirs, err := defs.Find(g.patterns...)
	if err != nil {
		return nil, err
	}
	g.loaded = nil
	var plans []*gen.Plan
	var problems model.Diagnostics
	for _, dir := range dirs {
		plan, err := g.plan(dir)
		if found, ok := errors.AsType[model.Diagnostics](err); ok {
			problems = append(problems, found...)
		} else if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, problems.Err()
}

func (g *generation) plan(dir string) (*gen.Plan, error) {
	set, err := defs.Load(dir)
	if err != nil {
		return nil, err
	}
	g.loaded = append(g.loaded, set)
	tmpl, err := templates.For(set, g.templates)
	if err != nil {
		return nil, err
	}
	files, err := gen.Generate(set, gen.Options{Templates: tmpl})
	if err != nil {
		return nil, err
	}
	return gen.Compare(dir, files)
}
