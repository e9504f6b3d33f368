// Calls times a tool call against its peers, after checking that they agree.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/example/bench/calls/orders"
	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/runtime"
)

// A job appends the result of a call to dst.
type job = func(arguments, dst []byte) ([]byte, error)

var errRefused = errors.New("the arguments were refused")

// An entrant answers a call with JSON, or fails if it refuses the arguments.
type entrant struct {
	name   string
	answer func(in input) ([]byte, error)
}

func main() {
	dir := flag.String("inputs", "", "a folder with small.json, medium.json, large.json and invalid.json")
	flag.Parse()
	if err := run(*dir); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	usual, err := usualInputs(dir)
	if err != nil {
		return err
	}
	other, err := otherInputs()
	if err != nil {
		return err
	}
	tools := runtime.WithTools(orders.Tools(orders.Shop{}))
	reg, err := runtime.New(tools)
	if err != nil {
		return err
	}
	audited, err := runtime.New(tools, runtime.WithAudit(io.Discard))
	if err != nil {
		return err
	}
	typed, roundTrips, err := mcpEntrants(reg)
	if err != nil {
		return err
	}

	codecs := []entrant{bare("toolgen", orders.Bare), bare("ogen", ogenJobs), bare("sonic, checks by hand", sonicJobs)}
	calls := []entrant{whole("toolgen", reg), whole("toolgen with audit", audited), typed}
	err = refuseAlike(codecs)
	for _, in := range append(usual, other...) {
		if in.name != "invalid" {
			err = errors.Join(err, compare("decode, validate, handle, encode", in, codecs))
		}
	}
	for _, in := range append(usual, other...) {
		err = errors.Join(err, compare("a whole call", in, calls))
	}
	for _, in := range usual {
		err = errors.Join(err, compare("an MCP round trip", in, roundTrips))
	}
	return err
}

// refuseAlike checks that no entrant is faster for leaving a check out.
func refuseAlike(entrants []entrant) (err error) {
	for _, in := range mistakes {
		for _, e := range entrants {
			if _, refusal := e.answer(in); refusal == nil {
				err = errors.Join(err, fmt.Errorf("%s admits %s", e.name, in.name))
			}
		}
	}
	return err
}

func bare(name string, jobs map[string]job) entrant {
	var buf []byte
	var tool string
	var do job
	return entrant{name, func(in input) (_ []byte, err error) {
		if in.tool != tool { // keeps the map out of the timing
			tool, do = in.tool, jobs[in.tool]
		}
		buf, err = do(in.arguments, buf[:0])
		return buf, err
	}}
}

func whole(name string, reg *runtime.Registry) entrant {
	return entrant{name, func(in input) ([]byte, error) {
		result := reg.Call(context.Background(), runtime.Call{Name: in.tool, Arguments: in.arguments})
		if reply := result.JSON(); !result.IsError() {
			return reply, nil
		}
		return nil, errRefused
	}}
}

func overMCP(name string, call caller) entrant {
	return entrant{name, func(in input) ([]byte, error) {
		result, err := call(in)
		if err != nil {
			log.Fatal(err) // not a refusal
		}
		if result.IsError {
			return nil, errRefused
		}
		return []byte(result.Content[0].(*mcp.TextContent).Text), nil
	}}
}

func compare(title string, in input, entrants []entrant) error {
	title += ": " + in.String()
	valid := in.name != "invalid"
	var contenders []race.Contender
	var first any
	for i, e := range entrants {
		reply, err := e.answer(in)
		if (err == nil) != valid {
			return fmt.Errorf("%s: %s has the wrong verdict: %w", title, e.name, err)
		}
		if result := resultOf(reply); i == 0 {
			first = result
		} else if !reflect.DeepEqual(first, result) {
			return fmt.Errorf("%s: %s disagrees: %.200s", title, e.name, reply)
		}
		contenders = append(contenders, race.Contender{Name: e.name, Run: func() error {
			if _, err := e.answer(in); valid {
				return err
			}
			return nil
		}})
	}
	return race.Run(title, contenders...)
}

// resultOf parses a reply, and takes the result out of toolgen's envelope.
func resultOf(reply []byte) any {
	var members map[string]any
	if err := json.Unmarshal(reply, &members); err != nil {
		return string(reply)
	}
	if result, ok := members["result"]; ok {
		return result
	}
	return members
}
