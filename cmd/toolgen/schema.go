package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/cost"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

func schemaCommand() *cobra.Command {
	var target dialect.Target
	var strict, tokens bool
	cmd := &cobra.Command{
		Use:   "schema [--for TARGET] [--tokens] [DIR]",
		Short: "Print a toolset's tool list as a provider or MCP takes it",
		Long: `Schema prints the value of a request's "tools" for Anthropic, OpenAI and Gemini,
that of "toolConfig" for Bedrock, and tools.json for MCP.

What the target cannot take as it was defined is listed on standard error. The
exit status is 1 if the target would refuse the whole list.

With --tokens it prints an estimate of what each tool adds to every request, and
what in it costs most. The target is then anthropic unless you name another.`,
		Example: `  toolgen schema --for anthropic                # the toolset in this folder
  toolgen schema --for openai --strict billing  # says which tools cannot be strict, and why
  toolgen schema --tokens                       # where the tokens go`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !tokens && target == "" {
				return errors.New("say which target's list to print, as in --for anthropic")
			}
			return printSchema(cmd, args, cmp.Or(target, dialect.Anthropic), strict, tokens)
		},
	}
	addChoiceFlag(cmd, &target, "for", "the `TARGET` that takes the list", dialect.Targets...)
	cmd.Flags().BoolVar(&strict, "strict", false, "ask for the target's strict mode on every tool that it can express")
	cmd.Flags().BoolVar(&tokens, "tokens", false, "print each tool's share of the tokens, in place of the list")
	return cmd
}

var withoutStrictMode = map[dialect.Target]string{
	dialect.MCP:    "mcp has no strict mode, so --strict changes nothing",
	dialect.Gemini: "gemini has no strict mode for a tool, so --strict changes nothing; set the request's function calling mode to VALIDATED",
}

func printSchema(cmd *cobra.Command, args []string, target dialect.Target, strict, tokens bool) error {
	set, err := loadOnlyToolset(args)
	if err != nil {
		return err
	}
	list, err := dialect.Render(target, lists.Map(set.Tools, gen.ToolJSON), strict)
	if err != nil {
		return err
	}
	text := list.JSON()
	if tokens {
		text = tokenTable(list)
	}
	if _, err := cmd.OutOrStdout().Write(text); err != nil {
		return err
	}
	if note := withoutStrictMode[target]; strict && note != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	for _, finding := range list.Findings {
		severity := "warning:"
		if finding.Fatal() {
			severity = "error:"
		}
		fmt.Fprintln(cmd.ErrOrStderr(), severity, display.Clean(finding.String()))
	}
	if list.Err() != nil {
		return errFindings
	}
	return nil
}

func tokenTable(list dialect.List) []byte {
	const partsShown = 3
	var out bytes.Buffer
	shares := cost.List(list)
	total := cost.Sum(shares)
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "TOOL\tTOKENS\t SHARE\tLARGEST PARTS")
	for _, s := range shares {
		var parts []string
		for _, part := range s.Parts[:min(partsShown, len(s.Parts))] {
			parts = append(parts, fmt.Sprint(part.Name, " ", part.Tokens))
		}
		fmt.Fprintf(table, "%s\t%6d\t%5.1f%%\t%s\n", display.Clean(s.Name), s.Tokens, 100*float64(s.Tokens)/float64(total), cmp.Or(strings.Join(parts, ", "), "none"))
	}
	_ = table.Flush() // into memory
	return fmt.Appendf(out.Bytes(), "\nAbout %d tokens for %s, at four bytes a token.\n", total, list.Target)
}
