package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// maxIndexes bounds the sets of visible tools whose index is kept.
const maxIndexes = 64

// A runner is a listed tool through which a model calls those that it has found.
// There is one for each kind of call that a host may want to treat apart.
type runner struct {
	name, does  string
	annotations sdk.ToolAnnotations
}

var (
	readRunner        = runner{"call_read_tool", "only reads", sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false)}}
	writeRunner       = runner{"call_write_tool", "changes something", sdk.ToolAnnotations{DestructiveHint: new(false)}}
	destructiveRunner = runner{"call_destructive_tool", "may destroy something", sdk.ToolAnnotations{DestructiveHint: new(true)}}
)

var runnerInput = json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"],"additionalProperties":false}`)

// runnerOf goes by the hints that the tool would be listed with.
func runnerOf(hints *sdk.ToolAnnotations) runner {
	switch {
	case hints != nil && hints.ReadOnlyHint:
		return readRunner
	case hints != nil && hints.DestructiveHint != nil && !*hints.DestructiveHint:
		return writeRunner
	}
	return destructiveRunner
}

// A searcher lists a search tool and the runners in place of the registry's tools.
type searcher struct {
	*server
	runners map[string]string // by the name of the tool that they run

	mu      sync.Mutex
	indexes map[string]search.Tool // by the names of the tools in them
}

func (s *server) addSearch(served *sdk.Server, tools []*sdk.Tool) error {
	s.search = &searcher{server: s, runners: map[string]string{}, indexes: map[string]search.Tool{}}
	if _, err := s.reg.Only(s.options.InView...); err != nil {
		return fmt.Errorf("mcp: Options.InView: %w", err)
	}
	finder, err := s.search.over(s.reg)
	if err != nil {
		return err
	}
	tool, _ := finder.Registry.Tool(finder.Name)
	definition, err := sdkTool(tool.Definition())
	if err != nil {
		return err
	}
	served.AddTool(definition, s.handler(s.search.find))

	for _, tool := range tools {
		s.search.runners[tool.Name] = runnerOf(tool.Annotations).name
	}
	for _, r := range []runner{readRunner, writeRunner, destructiveRunner} {
		if has(s.reg, r.name) {
			return fmt.Errorf("mcp: Options.Search needs the name %s for itself; rename that tool, or give its toolset a prefix", r.name)
		}
		description := fmt.Sprintf("Call a tool that %s, once %s has found it.", r.does, finder.Name)
		served.AddTool(&sdk.Tool{Name: r.name, Description: description, InputSchema: runnerInput, Annotations: &r.annotations}, s.handler(s.search.runFound))
	}
	return nil
}

// hides reports whether search leaves a tool out of the list of a caller who may see reg.
func (s *searcher) hides(reg *runtime.Registry, name string) bool {
	switch name {
	case readRunner.name, writeRunner.name, destructiveRunner.name:
		return !slices.ContainsFunc(reg.Tools(), func(tool runtime.Tool) bool { return s.runners[tool.Name()] == name })
	}
	return has(s.reg, name) && !slices.Contains(s.options.InView, name)
}

// over returns the search tool for just the tools of reg.
func (s *searcher) over(reg *runtime.Registry) (search.Tool, error) {
	names := strings.Join(lists.Map(reg.Tools(), runtime.Tool.Name), " ")
	s.mu.Lock()
	defer s.mu.Unlock()
	if finder, ok := s.indexes[names]; ok {
		return finder, nil
	}
	index := search.New(reg)
	index.Ranker = s.options.Ranker
	finder, err := index.Tool(search.Definitions)
	if err != nil {
		return finder, err
	}
	if len(s.indexes) == maxIndexes {
		clear(s.indexes)
	}
	s.indexes[names] = finder
	return finder, nil
}

// find searches, and adds which runner each tool that it has found needs.
func (s *searcher) find(ctx context.Context, c *toolCall) (*sdk.CallToolResult, error) {
	finder, err := s.over(c.reg)
	if err != nil {
		return nil, err
	}
	c.Name = finder.Name
	res := finder.Registry.Call(ctx, c.Call)
	ways := lists.Map(search.Found(res.JSON()), s.wayTo)
	result := c.result(res)
	if len(ways) > 0 {
		result.Content = append(result.Content, &sdk.TextContent{Text: strings.Join(ways, "\n")})
	}
	return result, nil
}

func (s *searcher) wayTo(name string) string {
	return fmt.Sprintf("Call %s through %s.", name, s.runners[name])
}

// runFound calls a tool under its own name, if this is the runner that the host expects for it.
func (s *searcher) runFound(ctx context.Context, c *toolCall) (*sdk.CallToolResult, error) {
	through := c.Name
	name, arguments, ok := readRunnerInput(c.Arguments)
	if !ok {
		return c.refuse(ctx, runtime.CodeInvalidArguments, `The tool was not run. Send just its "name" and its "arguments", with all else inside "arguments".`), nil
	}
	c.Name, c.Arguments = name, arguments
	if has(c.reg, name) && s.runners[name] != through {
		return c.refuse(ctx, runtime.CodeInvalidArguments, "The tool was not run. "+s.wayTo(name)), nil
	}
	return s.run(ctx, c), nil
}

// readRunnerInput refuses other members, since a dry_run that was passed over would be a real run.
func readRunnerInput(input json.RawMessage) (name string, arguments json.RawMessage, ok bool) {
	var members map[string]json.RawMessage
	if json.Unmarshal(input, &members) != nil || json.Unmarshal(members["name"], &name) != nil {
		return "", nil, false
	}
	arguments = members["arguments"]
	delete(members, "name")
	delete(members, "arguments")
	var quoted string // as some models send an object that has no schema
	if json.Unmarshal(arguments, &quoted) == nil {
		arguments = json.RawMessage(quoted)
	}
	return name, arguments, len(members) == 0
}
