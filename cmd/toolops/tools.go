package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
)

func newToolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools -- COMMAND...",
		Short: "Print an MCP server's whole tool list",
		Long: `Start an MCP server, or connect to its URL, and print all its tools as the JSON
that toolgen import reads.`,
		Example: `  toolops tools -- npx -y @modelcontextprotocol/server-memory | toolgen import - --out memory
  toolops tools -- https://mcp.example.com/mcp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			before, command := splitAtDash(cmd, args)
			if len(before) > 0 || len(command) == 0 {
				return errors.New("tools takes only an MCP server's command or URL, after --")
			}
			ctx, stop := untilStopped(cmd.Context())
			defer stop()
			list, err := gateway.ListTools(ctx, command, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(list)
			return err
		},
	}
}
