// Agents times the adapters, the agent and search, each on a usual input and on
// ten times as much. The providers are this project's loopback servers, whose
// own work is in the times.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/search"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	usualTools = 100
	usualCalls = 20
	query      = "replace the lines of an open order"
	readTool   = "get_order"
)

var (
	ctx    = context.Background()
	caller = runtime.Call{Tenant: "bench", Conversation: "chat"}
)

func main() {
	flag.Parse()
	err := errors.Join(raceSearch(), raceMCP(), raceEino())
	for _, p := range providers {
		err = errors.Join(err, p.race())
	}
	if err != nil {
		log.Fatal(err)
	}
}

// registry has that many tools: one read, and writes of a usual size.
func registry(size int) *runtime.Registry {
	set := race.Must(testdefs.TryLoad(testdefs.Many(size-1) + "tools: " + readTool + `: {effect: "read", input: id!: int}`))
	answer := func(context.Context, json.RawMessage) (json.RawMessage, error) { return json.RawMessage(`{}`), nil }
	tools := lists.Map(set.Tools, func(tool *model.Tool) runtime.Tool { return check.Tool(tool, answer, nil) })
	return race.Must(runtime.New(runtime.WithTools(runtime.NewToolset(string(gen.ToolsJSON(set)), tools...)), runtime.WithStore(store.NewMemory())))
}

func arguments(call int) string { return fmt.Sprintf(`{"id":%d}`, call) }

func raceSearch() error {
	find := func(index *search.Index) error {
		if len(index.Find(query, 1)) == 0 {
			return errors.New("nothing was found")
		}
		return nil
	}
	return errors.Join(
		race.Scale("search: building the index", usualTools, "tools", func(size int) func() error {
			reg := registry(size)
			return func() error { return find(search.New(reg)) }
		}),
		race.Scale("search: a query", usualTools, "tools", func(size int) func() error {
			index := search.New(registry(size))
			index.Find(query, 1)
			return func() error { return find(index) }
		}),
	)
}
