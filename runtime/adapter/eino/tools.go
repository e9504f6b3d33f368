// Package eino gives a registry's tools to CloudWeGo's eino: to a tools node, a
// ReAct agent or an ADK agent.
//
// eino starts all of a turn's calls at once. Here they keep the order of
// [loop.Dispatch], and a call that needs a person interrupts the run.
package eino

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"
	"github.com/eino-contrib/jsonschema"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// An ADK checkpoint holds what each interrupt tells.
func init() { schema.RegisterName[*loop.Reply]("toolgen_reply") }

// Tools are a registry's tools as eino takes them. They are safe for concurrent use.
type Tools struct {
	catalog bridge.Catalog
	list    []tool.BaseTool
}

// New renders the registry's tools for the API behind eino's chat model. It
// fails if that API would refuse them.
func New(reg *runtime.Registry, target dialect.Target) (*Tools, error) {
	catalog, err := bridge.NewCatalog(reg, target, false)
	if err != nil {
		return nil, err
	}
	t := &Tools{catalog: catalog}
	for _, definition := range catalog.Tools {
		one := registryTool{catalog, definition}
		if _, err := one.Info(context.Background()); err != nil {
			return nil, err
		}
		t.list = append(t.list, one)
	}
	return t, nil
}

// Findings returns what the API cannot take as it was defined.
func (t *Tools) Findings() []dialect.Finding { return slices.Clone(t.catalog.Findings) }

// Config returns a new configuration for a tools node. Tools and middleware of
// your own may be appended to it. Its ToolArgumentsHandler and its first
// middleware keep the calls in order, and the tools refuse to run without them.
func (t *Tools) Config() compose.ToolsNodeConfig {
	return compose.ToolsNodeConfig{
		Tools:                slices.Clone(t.list),
		ToolArgumentsHandler: t.enqueue,
		ToolCallMiddlewares:  []compose.ToolMiddleware{{Invokable: t.inOrder}},
		UnknownToolsHandler:  t.answerUnknown,
	}
}

// Escalation returns the reply that needs a person among a run's interrupts, or nil.
func Escalation(interrupts []*compose.InterruptCtx) *loop.Reply {
	for _, interrupt := range interrupts {
		if reply, ok := interrupt.Info.(*loop.Reply); ok {
			return reply
		}
	}
	return nil
}

func (t *Tools) answerUnknown(ctx context.Context, name, arguments string) (string, error) {
	r, err := runFrom(ctx)
	if err != nil {
		return "", err
	}
	call := loop.Call{ID: compose.GetToolCallID(ctx), Name: name, Arguments: arguments}
	// A tool of the registry that was taken out of the node is unknown as well.
	if _, ok := t.catalog.Registry.Tool(name); ok {
		call.Group = "unavailable"
	}
	return loop.Dispatch(ctx, t.catalog.Registry, r.caller, loop.Turn{End: loop.Complete, Calls: []loop.Call{call}})[0].JSON, nil
}

type registryTool struct {
	catalog    bridge.Catalog
	definition dialect.Tool
}

// Info makes a new schema each time, since some chat models change the one they get.
func (t registryTool) Info(context.Context) (*schema.ToolInfo, error) {
	parameters := new(jsonschema.Schema)
	if err := json.Unmarshal(t.definition.Parameters, parameters); err != nil {
		return nil, fmt.Errorf("eino cannot hold the schema of %s: %w", t.definition.Name, err)
	}
	description := t.definition.Description
	for _, example := range t.definition.Examples { // eino has no field for them
		description += "\n\nExample arguments: " + string(example)
	}
	return &schema.ToolInfo{Name: t.definition.Name, Desc: description, ParamsOneOf: schema.NewParamsOneOfByJSONSchema(parameters)}, nil
}

var errNoOrder = errors.New("toolgen: this tool must run in a tools node made from Tools.Config, with its ToolArgumentsHandler and its middleware")

// InvokableRun makes the call, or takes it up again after an interrupt.
func (t registryTool) InvokableRun(ctx context.Context, arguments string, _ ...tool.Option) (string, error) {
	p, ok := ctx.Value(placeKey{}).(*place)
	if !ok || p.name != t.definition.Name {
		return "", errNoOrder
	}
	reg := t.catalog.Registry
	call := t.catalog.ReadCall(loop.Call{ID: compose.GetToolCallID(ctx), Name: p.name, Arguments: arguments})
	replies := loop.Replies{{Call: call}}
	_, resumed, saved := tool.GetInterruptState[string](ctx)
	switch {
	case p.failure != nil:
		loop.Skip(ctx, reg, p.caller, *p.failure, replies)
	case resumed:
		if err := json.Unmarshal([]byte(saved), &replies[0]); err != nil {
			return "", fmt.Errorf("toolgen: the checkpoint of %s is damaged: %w", p.name, err)
		}
		loop.Resume(ctx, reg, p.caller, replies)
	default:
		replies = loop.Dispatch(ctx, reg, p.caller, loop.Turn{End: loop.Complete, Calls: []loop.Call{call}})
	}

	reply := replies[0]
	if reply.Escalate {
		state, err := json.Marshal(reply)
		if err != nil {
			return "", err
		}
		return "", tool.StatefulInterrupt(ctx, &reply, string(state))
	}
	if p.failure == nil && (resumed && reply.IsError() || reply.Code == runtime.CodeInProgress || reply.Code == runtime.CodeOutcomeUnknown) {
		p.failure = &reply
	}
	return new(bridge.Allowance).Text(reply.JSON, reply.Attachments), nil
}
