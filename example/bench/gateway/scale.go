//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
)

const (
	usualTools     = 100
	usualKilobytes = 50
)

// scale times each command on a usual upstream, and on one with ten times as much.
func (b bench) scale(ctx context.Context) error {
	fresh := func() string { return fmt.Sprint("scale", time.Now().UnixNano()) }
	running := func(tools int, args ...string) error {
		out, err := exec.Command(b.toolops, slices.Concat(args, []string{"--"}, upstreamCommand(tools))...).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%w: %.500s", err, out)
		}
		return nil
	}
	calling := func(tools int, data string) error {
		return running(tools, "call", "order_0", `{"id":7}`, "--data", filepath.Join(b.dir, data))
	}
	return errors.Join(
		race.Scale("toolops tools", usualTools, "tools", func(tools int) func() error {
			return func() error { return running(tools, "tools") }
		}),
		race.Scale("toolops call, with the import", usualTools, "tools", func(tools int) func() error {
			return func() error { return calling(tools, fresh()) }
		}),
		race.Scale("toolops serve, to its first search", usualTools, "tools", func(tools int) func() error {
			data := fresh()
			race.Must(data, calling(tools, data))
			return func() error {
				session := b.session(ctx, data, tools, "--search")
				_, err := session.CallTool(ctx, &sdk.CallToolParams{Name: "search_tools", Arguments: map[string]string{"query": "order"}})
				return errors.Join(err, session.Close())
			}
		}),
		b.scaleCall(ctx, fresh()),
	)
}

func (b bench) session(ctx context.Context, data string, tools int, flags ...string) *sdk.ClientSession {
	return race.Must(connect(ctx, &sdk.CommandTransport{Command: b.serve(data, slices.Concat(flags, []string{"--"}, upstreamCommand(tools))...)}))
}

func (b bench) scaleCall(ctx context.Context, data string) error {
	const title = "toolops serve, a call whose result repeats its arguments"
	if !race.Wanted(title) {
		return nil
	}
	session := b.session(ctx, data, 1)
	err := race.Scale(title, usualKilobytes, "KB", func(size int) func() error {
		const item = `{"state":"shipped"},`
		arguments := `{"id":7,"echo":[` + strings.Repeat(item, size<<10/len(item)) + `{}]}`
		return func() error { return call(ctx, session, "order_0", arguments) }
	})
	return errors.Join(err, session.Close())
}
