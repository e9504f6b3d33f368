// Toolgen turns LLM tools declared in CUE into typed Go, validators and JSON
// schemas. Run toolgen --help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/internal/help"
	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
)

// The exit statuses.
const (
	exitFine     = 0
	exitFindings = 1 // bad definitions, drift, lint findings, breaking changes
	exitFailure  = 2 // misuse, or anything else that went wrong
)

// errFindings ends a command that has already printed what it found.
var errFindings = errors.New("findings")

// ballast puts off the first garbage collections, which a short run is better
// without. It is never touched, so it takes no memory itself.
var ballast []byte //nolint:unused // only its size counts

const ballastBytes = 32 << 20

func main() {
	ballast = make([]byte, ballastBytes)
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run runs one command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	help.RefuseUnknownTopics(root)

	// Cobra calls this once flags and arguments have passed its checks.
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	status := printError(stderr, err)
	if err != nil && !understood {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	return status
}

// printError prints what a command returned and gives the exit status for it.
func printError(w io.Writer, err error) int {
	var diagnostics model.Diagnostics
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.As(err, &diagnostics):
		_ = report.Write(w, report.Text, diagnostics)
		return exitFindings
	default:
		fmt.Fprintln(w, "toolgen:", display.CleanLines(strings.TrimSpace(err.Error()), ""))
		return exitFailure
	}
}
