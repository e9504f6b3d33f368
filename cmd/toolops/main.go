// Toolops is the operator's command: it serves tools from their CUE, decides
// the calls that wait for a person, and reports on audit logs.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/toolgen-dev/toolgen/cmd/internal/help"
	"github.com/toolgen-dev/toolgen/cmd/internal/version"
	"github.com/toolgen-dev/toolgen/internal/display"
)

// errFindings ends a command with status 1. The command has already printed
// what it found.
var errFindings = errors.New("findings")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt kills
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status: 0 fine, 1 findings, 2 misuse or failure. A gateway
// and its upstreams write to stderr at once.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	help.RefuseUnknownTopics(root)
	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	default:
		fmt.Fprintln(stderr, "toolops:", display.CleanLines(err.Error(), ""))
		return 2
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "toolops",
		Short: "Serve tools, decide the calls that wait for a person, and report on audit logs",
		Example: `  toolops serve -- npx -y @modelcontextprotocol/server-memory
  toolops list --store toolgen.db
  toolops approve apr_4f1c0b9e2d7a6c35e08b1d42 --store toolgen.db
  toolops settle op_9b2e61d04c8f7a13c5d7e902 --happened --store postgres://db.internal/app
  toolops audit audit.jsonl`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown && strings.Contains(cmd.Use, "-- COMMAND") {
			err = fmt.Errorf("%w; if that is an MCP server's, put -- before its command", err)
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		newServeCommand(),
		newCallCommand(),
		newToolsCommand(),
		newConsoleCommand(),
		newListCommand(),
		newApproveCommand(),
		newDenyCommand(),
		newSettleCommand(),
		newAuditCommand(),
	)
	return root
}
