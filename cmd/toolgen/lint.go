package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/lint"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
)

func lintCommand() *cobra.Command {
	var format, explain string
	var listRules, failOnWarnings, showAll bool
	cmd := &cobra.Command{
		Use:   "lint [DIR...]",
		Short: "Review a toolset's names, prose, schemas and safety",
		Long: `Lint reports what would mislead a model or put users at risk, and exits with 1
if a finding is an error. DIR defaults to the current folder, and DIR/... means
every toolset under DIR.

Silence a finding with @nolint(RULE) on its field or tool, or set a rule's
severity in the CUE: toolgen: lint: severity: "RULE": "off" | "warning" | "error".`,
		Example: `  toolgen lint ./...
  toolgen lint --fail-on-warnings --format github ./...
  toolgen lint --format sarif ./... > toolgen.sarif
  toolgen lint --explain free-text-identity`,
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch out := cmd.OutOrStdout(); {
			case listRules:
				return lint.WriteRules(out)
			case cmd.Flags().Changed("explain"):
				return explainRule(out, explain)
			}
			findings, err := lintAll(args)
			if err != nil {
				return err
			}
			if !showAll {
				findings = lint.Condense(findings)
			}
			if err := lint.Write(cmd.OutOrStdout(), format, findings); err != nil {
				return err
			}
			if slices.ContainsFunc(findings, func(d model.Diagnostic) bool { return failOnWarnings || d.Severity == model.SeverityError }) {
				return errFindings
			}
			return nil
		},
	}
	addFormatFlag(cmd, &format, lint.Formats)
	cmd.Flags().BoolVar(&failOnWarnings, "fail-on-warnings", false, "exit with 1 on warnings too")
	cmd.Flags().BoolVar(&showAll, "all", false, "list every place, where one warning would stand for more than ten in a file")
	cmd.Flags().StringVar(&explain, "explain", "", "print the reason for `RULE`, with a bad and a good example")
	cmd.Flags().BoolVar(&listRules, "rules", false, "list the rules")
	cmd.MarkFlagsMutuallyExclusive("explain", "rules")
	var ids []string
	for _, rule := range lint.Rules() {
		ids = append(ids, cobra.CompletionWithDesc(rule.ID, rule.Summary))
	}
	_ = cmd.RegisterFlagCompletionFunc("explain", cobra.FixedCompletions(ids, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func explainRule(w io.Writer, id string) error {
	rule, err := lint.Find(id)
	if err == nil {
		_, err = io.WriteString(w, rule.Explain())
	}
	return err
}

// lintAll counts a toolset's load errors as findings, so that they reach CI in
// the format asked for.
func lintAll(args []string) (model.Diagnostics, error) {
	dirs, err := findToolsets(args)
	if err != nil {
		return nil, err
	}
	var sets []*model.Toolset
	problems, err := eachFolder(dirs, func(dir string) error {
		set, err := loadToolset(dir)
		if err == nil {
			sets = append(sets, set)
		}
		return err
	})
	findings := lint.Run(sets...)
	for _, set := range sets {
		redirectHints(findings, filepath.Join(set.Dir, importer.FileName))
	}
	return append(findings, problems...).Sorted(), err
}

// redirectHints keeps a user from editing a file that is to be imported again.
func redirectHints(findings model.Diagnostics, file string) {
	content, _ := os.ReadFile(file) // a toolset need not have it
	if !importer.Replaceable(content) {
		return
	}
	for i, finding := range findings {
		if finding.Pos.File == file && finding.Hint != "" {
			findings[i].Hint += " (in a file of your own beside this one, which the next import replaces)"
		}
	}
}
