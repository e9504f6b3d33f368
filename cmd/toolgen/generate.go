package main

import (
	"errors"
	"fmt"
	"go/build"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/trial"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/templates"
)

func generateCommand() *cobra.Command {
	var g generation
	cmd := &cobra.Command{
		Use:   "generate [DIR...]",
		Short: "Write a toolset's Go, tools.json and TOOLS.md",
		Long: `Generate writes each toolset's Go, tools.json and TOOLS.md beside its CUE, and
removes what it wrote before and no longer does. DIR defaults to the current
folder, and DIR/... means every toolset under DIR, but for those that have no Go
and name an upstream. --check also passes over those with no Go and only http tools.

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
			case g.isWatching:
				return g.watch(cmd.Context(), cmd.OutOrStdout(), cmd.ErrOrStderr())
			case g.isChecking:
				return g.check()
			}
			return g.write(cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	cmd.Flags().BoolVar(&g.isChecking, "check", false, "write nothing, and report the files that are out of date")
	cmd.Flags().BoolVar(&g.isWatching, "watch", false, "keep running, and generate again when a definition or template changes")
	addTemplatesFlag(cmd, &g.templates)
	cmd.MarkFlagsMutuallyExclusive("check", "watch")
	return cmd
}

// A generation is what one generate command line asks for.
type generation struct {
	patterns   []string
	templates  string // the flag
	isWatching bool
	isChecking bool

	loaded []*model.Toolset // by the last call of plans
}

func (g *generation) check() error {
	plans, err := g.plans()
	if err != nil {
		return err
	}
	var drift model.Diagnostics
	for _, plan := range plans {
		if hasNoGo(plan.Dir) && len(plan.Changes) > 0 {
			drift.Errorf(model.Pos{File: plan.Dir}, "run toolgen generate; or, if only toolops serves it, name its server under toolgen: upstream, and check ./...",
				"nothing has been generated for this toolset")
			continue
		}
		drift = append(drift, plan.Drift()...)
	}
	return drift.Err()
}

func (g *generation) write(stdout, stderr io.Writer) error {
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
			fmt.Fprintln(stdout, display.Clean(line))
		}
	}
	var warnings model.Diagnostics
	for _, set := range g.loaded {
		warnings = append(warnings, packageClash(set)...)
	}
	return report.Write(stderr, report.Text, warnings)
}

// plans renders every toolset, and reports the problems of all of them at once.
func (g *generation) plans() ([]*gen.Plan, error) {
	g.loaded = nil
	dirs, err := g.folders()
	if err != nil {
		return nil, err
	}
	var plans []*gen.Plan
	problems, err := eachFolder(dirs, func(dir string) error {
		plan, err := g.plan(dir)
		if plan != nil {
			plans = append(plans, plan)
		}
		return err
	})
	return plans, errors.Join(err, problems.Err())
}

// folders returns the toolsets, and the folders where one has left its output behind.
func (g *generation) folders() ([]string, error) { return findFolders(g.patterns, gen.HoldsOutput) }

// plan returns nil for a toolset that is passed over.
func (g *generation) plan(dir string) (*gen.Plan, error) {
	if g.isWatching {
		if err := trial.Check(dir); err != nil {
			return nil, err
		}
	}
	set, err := loadToolset(dir)
	if errors.Is(err, defs.ErrNoToolset) && gen.HoldsOutput(dir) {
		return nil, orphans(dir)
	} else if err != nil {
		return nil, err
	}
	if g.leavesToGateway(dir, set) {
		return nil, nil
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
	return gen.Compare(set.Dir, files)
}

// leavesToGateway reports whether DIR/... has found a toolset that needs no Go and has none.
// One of HTTP tools may as well be meant for Go, so only a check passes over that.
func (g *generation) leavesToGateway(dir string, set *model.Toolset) bool {
	isNamed := slices.ContainsFunc(g.patterns, func(pattern string) bool { return filepath.Clean(pattern) == dir })
	needsNoGo := set.Options.Upstream != nil || g.isChecking && len(set.HTTPTools()) == len(set.Tools)
	return !isNamed && needsNoGo && hasNoGo(dir)
}

func hasNoGo(dir string) bool { return !holds(dir, "*.go") && !holds(dir, "tools.json") }

func holds(dir, glob string) bool {
	names, _ := fs.Glob(os.DirFS(dir), glob) // the pattern is good
	return len(names) > 0
}

// orphans reports the output in a folder that has no CUE. It is not removed, since
// nothing could bring it back, and it may be a copy that was made on purpose.
func orphans(dir string) error {
	plan, err := gen.Compare(dir, nil)
	if err != nil {
		return err
	}
	var problems model.Diagnostics
	for _, change := range plan.Changes {
		problems.Errorf(model.Pos{File: filepath.Join(dir, change.Name)}, "restore the CUE, or delete the file", "this file was generated from CUE that is gone")
	}
	return problems.Err()
}

// packageClash warns of Go of another package beside the generated files. It is
// no error, since renaming a package has to start somewhere.
func packageClash(set *model.Toolset) model.Diagnostics {
	_, err := build.ImportDir(set.Dir, 0)
	clash, ok := errors.AsType[*build.MultiplePackageError](err)
	if !ok {
		return nil
	}
	other := slices.IndexFunc(clash.Packages, func(name string) bool { return name != set.Package })
	return model.Diagnostics{{
		Pos: set.Pos, Severity: model.SeverityWarning,
		Message: fmt.Sprintf("the generated Go is in package %s and %s in package %s, so the folder does not compile", set.Package, clash.Files[other], clash.Packages[other]),
		Hint:    "give both one name, or move the CUE to a folder of its own",
	}}
}
