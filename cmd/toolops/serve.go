package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
	"github.com/toolgen-dev/toolgen/runtime/console"
)

// heapFloor is held, and never touched, to space out garbage collections. The MCP
// SDK takes a new buffer for each JSON that it reads, so with a small heap the
// collector would run every few calls.
const heapFloor = 16 << 20

type serveFlags struct {
	*gatewayFlags
	options mcp.Options
	address string
	callers string
	console string
	by      *string
}

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [DIR...] [-- COMMAND...]",
		Short: "Serve toolsets over MCP, in front of an MCP server or an HTTP API",
		Long: `Serve toolsets over MCP straight from their CUE, on standard input and output or
over HTTP. Each call is validated, kept from running twice, approved if need be
and recorded. Its work is done by its tool's http request, or by an upstream MCP
server: the command or URL after --, or the one that the CUE names.

With a command and no DIR, the server's tools are imported into the data folder
on first use. From then on that CUE is all that the model sees, and yours to edit.`,
		Example: `  toolops serve -- npx -y @modelcontextprotocol/server-memory
  toolops serve ./shop --base-url https://staging.shop.example --dry-run
  toolops serve ./shop ./wiki --prefix ./wiki=wiki_ --http 8765 --search`,
	}
	f := &serveFlags{gatewayFlags: addGatewayFlags(cmd), by: byFlag(cmd)}
	flags := cmd.Flags()
	flags.StringVar(&f.address, "http", "", "serve HTTP on this `address`: a port on loopback, or HOST:PORT")
	flags.StringVar(&f.callers, "callers", "", "the `file` of HTTP callers and their tokens (default callers.json in the data folder)")
	flags.BoolVar(&f.options.Search, "search", false, "list a search tool in place of all the tools")
	flags.StringSliceVar(&f.options.InView, "in-view", nil, "with --search, list these `tools` too")
	flags.BoolVar(&f.options.OperatorApproval, "operator-approval", false, "leave approvals to toolops approve, and never ask the client")
	flags.BoolVar(&f.options.Stateless, "stateless", false, "keep no HTTP sessions, so that any replica can answer")
	flags.BoolVar(&f.options.BehindProxy, "behind-proxy", false, "accept any Host header on loopback")
	flags.StringVar(&f.console, "console", "", "serve the console too, and print its URL; --console=`ADDRESS` says where")
	flags.Lookup("console").NoOptDefVal = anyPort
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.check(cmd); err != nil {
			return err
		}
		dirs, command := splitAtDash(cmd, args)
		return f.with(cmd, dirs, command, func(ctx context.Context, g *gateway.Gateway) error {
			if f.console == "" {
				return f.serve(ctx, cmd, g)
			}
			stop, err := startConsole(g.Registry, f.console, *f.by, console.Options{AuditFiles: []string{g.Data.Audit()}}, f.config.Stderr)
			if err != nil {
				return fmt.Errorf("--console: %w", err)
			}
			return errors.Join(f.serve(ctx, cmd, g), stop())
		})
	}
	return cmd
}

func (f *serveFlags) serve(ctx context.Context, cmd *cobra.Command, g *gateway.Gateway) error {
	defer runtime.KeepAlive(make([]byte, heapFloor))
	g.StartUpstreams(ctx)
	if f.address == "" {
		return g.ServeStdio(ctx, f.caller(), f.options, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	listener, err := gateway.Listen(f.address)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	defer func() { _ = listener.Close() }() // serving closes it too
	caller := f.caller()
	caller.Token = f.token()
	return g.ServeCallers(ctx, listener, caller, f.callers, f.options)
}

// check refuses flags that would have no effect.
func (f *serveFlags) check(cmd *cobra.Command) error {
	unused, reason := []string{"callers", "stateless", "behind-proxy"}, "needs --http"
	switch {
	case f.address != "" && f.token() == "":
		unused, reason = []string{"tenant", "tags", "host-arguments"}, "is for one caller; over HTTP, set it in the callers file, or give that caller's token in $"+gateway.TokenVariable
	case f.address != "":
		unused = nil
	}
	for _, name := range unused {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, reason)
		}
	}
	if cmd.Flags().Changed("by") && f.console == "" {
		return errors.New("--by needs --console")
	}
	if len(f.options.InView) > 0 && !f.options.Search {
		return errors.New("--in-view needs --search")
	}
	return nil
}

// token returns that of the one caller over HTTP, or "" if the callers are in a file.
func (f *serveFlags) token() string {
	if f.callers != "" {
		return ""
	}
	return strings.TrimSpace(os.Getenv(gateway.TokenVariable))
}
