package main

import (
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/starter"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

func initCommand() *cobra.Command {
	var options starter.Options
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter toolset that serves over MCP",
		Long: `Init writes a small toolset that works as it is: its CUE, the generated code,
handlers on SQLite, a test, and an MCP server with a store and an audit file.
Outside a Go module it writes a go.mod as well. It overwrites nothing.`,
		Example: `  toolgen init shop
  toolgen init shop --module github.com/you/shop
  toolgen init internal/tools  # a package in the module that you are in`,
		Args:              takes(0, 1),
		ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := orCurrentFolder(args)[0]
			s, err := starter.Create(dir, options)
			if err != nil {
				return err
			}
			return printNextSteps(cmd.OutOrStdout(), dir, s)
		},
	}
	cmd.Flags().StringVar(&options.Module, "module", "", "make a Go module with this `PATH` (default example.com/NAME, outside a module)")
	cmd.Flags().StringVar(&options.Checkout, "checkout", "", "take toolgen from the clone in `DIR` (default: what this program was built from)")
	_ = cmd.MarkFlagDirname("checkout")
	return cmd
}

const tellGoTheURL = `
toolgen is not published as a module. Set TOOLGEN_REPO to its git URL, and have the
go command fetch it from there (if GOPRIVATE is set already, add to it):

  git config --global url."$TOOLGEN_REPO".insteadOf https://github.com/toolgen-dev/toolgen
  go env -w GOPRIVATE=github.com/toolgen-dev/toolgen
`

func printNextSteps(w io.Writer, dir string, s *starter.Starter) error {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, file := range s.Files {
		fmt.Fprintln(w, "created", display.Clean(report.Path(file)))
	}
	if s.NeedsURL {
		fmt.Fprint(w, tellGoTheURL)
	}
	fmt.Fprint(w, "\nNext:\n\n")
	if filepath.Clean(dir) != "." {
		fmt.Fprintf(w, "  %s\n", shellLine("cd", dir))
	}
	for _, command := range s.Setup {
		fmt.Fprintf(w, "  %s\n", shellLine(command...))
	}
	folder, _ := json.Marshal(absolute)
	fmt.Fprintf(w, `  go test ./...
  go run ./cmd/server

The server speaks MCP on standard input and output. To have a client start it:

  {"mcpServers": {%q: {"command": "go", "args": ["-C", %s, "run", "./cmd/server"]}}}

To add a tool, declare it in tools.cue, then:

  go generate
  go tool toolgen stubs
`, s.Package, folder)
	return nil
}

var plainWord = regexp.MustCompile(`^[\w@=:./\\-]+$`)

// shellLine writes a command so that it can be pasted into a shell.
func shellLine(words ...string) string {
	return display.Clean(strings.Join(lists.Map(words, shellWord), " "))
}

func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
