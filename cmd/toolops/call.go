package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/internal/wording"
	"github.com/toolgen-dev/toolgen/runtime"
)

func newCallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "call DIR TOOL [JSON] [-- COMMAND...]",
		Short: "Make one call as toolops serve would, and print the reply",
		Long: `Make one call through all that toolops serve puts it through, with the same store,
and print the reply's JSON. The exit status is 1 if the reply is an error.

JSON is the arguments as a model would send them, or - for standard input. With a
command, DIR may be left out, for the tools that serve has pinned.`,
		Example: `  toolops call ./shop get_order '{"id": 7}'
  toolops call ./shop refund '{"id": 7, "idempotency_key": "try-1"}' --dry-run
  toolops call read_graph -- npx -y @modelcontextprotocol/server-memory`,
	}
	flags := addGatewayFlags(cmd)
	key := cmd.Flags().String("key", "", "the idempotency `key`, for a tool that takes it from the host")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		words, command := splitAtDash(cmd, args)
		dirs, call, err := readCall(words, len(command) > 0, cmd.InOrStdin())
		if err != nil {
			return err
		}
		caller := flags.caller()
		call.Tenant, call.HostArguments, call.IdempotencyKey = caller.Tenant, caller.HostArguments, *key
		return flags.with(cmd, dirs, command, func(ctx context.Context, g *gateway.Gateway) error {
			tools, err := caller.Tools(g.Registry)
			if err != nil {
				return err
			}
			res := callToTheEnd(ctx, tools, call)
			if request, waits := res.Approval(); waits {
				fmt.Fprintf(flags.config.Stderr, "toolops: To approve it: toolops approve %s%s\n", request.ID, flags.storeFlag(g.Data))
			}
			return printReply(cmd.OutOrStdout(), flags.config.Stderr, res)
		})
	}
	return cmd
}

// toolName tells DIR TOOL from TOOL JSON, even if the JSON is bad.
var toolName = regexp.MustCompile(`^[\w.-]*[\w.][\w.-]*$`)

func readCall(words []string, hasCommand bool, stdin io.Reader) (dirs []string, call runtime.Call, err error) {
	call.Arguments = []byte("{}")
	if n := len(words); n == 3 || n == 2 && !toolName.MatchString(words[1]) {
		call.Arguments, words = []byte(words[n-1]), words[:n-1]
	}
	if len(words) != 2 && (len(words) != 1 || !hasCommand) {
		return nil, call, errors.New("call takes a toolset's folder, a tool's name and perhaps its arguments; see toolops call --help")
	}
	dirs, call.Name = words[:len(words)-1], words[len(words)-1]
	if string(call.Arguments) == "-" {
		call.Arguments, err = io.ReadAll(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)))
	}
	return dirs, call, err
}

// callToTheEnd waits for a long write. Each resend itself waits a little.
func callToTheEnd(ctx context.Context, reg *runtime.Registry, call runtime.Call) runtime.Result {
	res := reg.Call(ctx, call)
	for res.Code() == runtime.CodeInProgress && ctx.Err() == nil {
		res = reg.Call(ctx, call)
	}
	return res
}

func printReply(stdout, stderr io.Writer, res runtime.Result) error {
	if _, err := fmt.Fprintln(stdout, res); err != nil {
		return err
	}
	if n := len(res.Attachments()); n > 0 {
		fmt.Fprintf(stderr, "toolops: An MCP client would also get %s of content.\n", wording.Count(n, "block"))
	}
	if res.IsError() {
		return errFindings
	}
	return nil
}
