package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/toolgen-dev/toolgen/runtime"
)

// A stage makes calls as a model would, and prints them with their replies.
type stage struct {
	out io.Writer
	reg *runtime.Registry
}

func say(out io.Writer, who, text string) { fmt.Fprintf(out, "  %-8s %s\n", who, text) }

func (s stage) scene(title string) { fmt.Fprintf(s.out, "\n%s\n", title) }

func (s stage) person(format string, args ...any) { say(s.out, "person", fmt.Sprintf(format, args...)) }

func (s stage) call(ctx context.Context, tool, arguments string) runtime.Result {
	return s.send(ctx, runtime.Call{Name: tool, Arguments: []byte(arguments)})
}

func (s stage) dryRun(ctx context.Context, tool, arguments string) {
	s.send(ctx, runtime.Call{Name: tool, Arguments: []byte(arguments), DryRun: true})
}

func (s stage) send(ctx context.Context, call runtime.Call) runtime.Result {
	call.Tenant, call.Conversation = "support", "demo"
	say(s.out, "model", call.Name+" "+string(call.Arguments))
	result := s.reg.Call(ctx, call)
	s.show(result)
	return result
}

// show prints a reply as it is, or the gist of it if it is an error.
func (s stage) show(result runtime.Result) {
	var reply struct {
		Message    string
		Violations []struct{ Path, Message string }
		Details    struct {
			MaxCents int `json:"max_cents"`
		}
	}
	if !result.IsError() || json.Unmarshal(result.JSON(), &reply) != nil {
		say(s.out, "toolgen", result.String())
		return
	}
	say(s.out, "toolgen", result.Code()+": "+reply.Message)
	for _, v := range reply.Violations {
		say(s.out, "", v.Path+": "+v.Message)
	}
	if reply.Details.MaxCents > 0 {
		say(s.out, "", fmt.Sprint("max_cents: ", reply.Details.MaxCents))
	}
}
