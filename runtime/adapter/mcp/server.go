// Package mcp serves a registry's tools over the Model Context Protocol, with
// the official Go SDK, on stdio or streamable HTTP.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/internal/account"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// Options configure a server. The zero value works.
type Options struct {
	// Name, Version and Instructions introduce the server to clients.
	Name, Version, Instructions string
	// InstructionsFor, if set, gives a caller's instructions in their place, from the tools that exist for them.
	InstructionsFor func(visible *runtime.Registry) string

	// Tenant is who a stdio server acts for. The default is the name of the
	// user that the process runs as.
	Tenant string

	// Authenticate returns the tenant of an HTTP request, from credentials that
	// it has verified. The default takes the UserID that the SDK's
	// auth.RequireBearerToken found, and so refuses every request without that.
	Authenticate func(*http.Request) (tenant string, err error)

	// Tools returns the tools that exist for the caller of a request: the
	// server's registry, or what its Tagged or Only returns. It is asked on each
	// request. The default is all tools for everyone.
	Tools func(ctx context.Context, caller Caller) (*runtime.Registry, error)

	// HostArguments returns the JSON object from which a call of this caller's
	// takes its @host() fields. Nothing in an MCP message can set those.
	HostArguments func(ctx context.Context, caller Caller) (json.RawMessage, error)

	// Search lists a search tool in place of the tools, and three through which a
	// model calls what it has found: for reads, writes and destructive calls.
	Search bool
	// InView names the tools that are listed beside those.
	InView []string
	// Ranker, if set, orders what the search finds.
	Ranker search.Ranker

	// ListTTL is how long a client may cache the tool list. The default is five
	// minutes, or not at all if Tools is set. A negative one means not at all.
	ListTTL time.Duration

	// MaxSessions bounds the HTTP sessions of clients older than 2026-07-28. One
	// more ends an idle one of the tenant that has the most. The default is 1000.
	MaxSessions int

	// Stateless keeps no HTTP sessions, so that any replica can answer. Clients
	// older than 2026-07-28 then cannot be asked for approval.
	Stateless bool

	// BehindProxy accepts any Host header on a loopback address. Without it only
	// loopback names pass there, as a guard against DNS rebinding.
	BehindProxy bool

	// OperatorApproval leaves approvals to Registry.Approve and toolops, even
	// where the client could ask its user.
	OperatorApproval bool

	// Configure may add prompts, resources or middleware to the SDK's server.
	Configure func(*sdk.Server)
}

// ServeStdio serves one client on standard input and output, which nothing else
// may use. It returns nil when the client hangs up or ctx ends.
func ServeStdio(ctx context.Context, reg *runtime.Registry, options Options) error {
	return Serve(ctx, reg, &sdk.StdioTransport{}, options)
}

// Serve is ServeStdio on any transport that leads to one trusted client.
func Serve(ctx context.Context, reg *runtime.Registry, transport sdk.Transport, options Options) error {
	server, err := newServer(reg, options)
	if err != nil {
		return err
	}
	from := origin{Caller{Tenant: cmp.Or(options.Tenant, account.Name())}, ctx}
	// The registry's refusal of large arguments says more than that of a long line.
	longest := max(sdk.DefaultMaxLineLength, reg.Limits().ArgumentBytes+envelopeBytes)
	err = server.Run(withOrigin(ctx, from), byLines(transport, longest))
	if ctx.Err() == nil {
		return err
	}
	return nil
}

type server struct {
	reg     *runtime.Registry
	options Options
	search  *searcher // nil without Options.Search
}

func newServer(reg *runtime.Registry, options Options) (*sdk.Server, error) {
	if _, err := bridge.Render(reg, dialect.MCP, false); err != nil {
		return nil, err
	}
	s := &server{reg: reg, options: options}
	served := sdk.NewServer(
		&sdk.Implementation{Name: cmp.Or(options.Name, "toolgen"), Version: cmp.Or(options.Version, "0.0.0")},
		&sdk.ServerOptions{
			Instructions: options.Instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
			SetCacheable: s.setCacheable,
			PageSize:     math.MaxInt32, // a cursor holds a tool's name, which may be a hidden one
		},
	)
	if err := s.addTools(served); err != nil {
		return nil, err
	}
	served.AddReceivingMiddleware(s.listVisible, s.explainUnknownTools)
	if options.InstructionsFor != nil {
		served.AddReceivingMiddleware(s.instruct)
	}
	if options.Configure != nil {
		options.Configure(served)
	} else {
		served.AddReceivingMiddleware(onlyTools)
	}
	return served, nil
}

func (s *server) addTools(served *sdk.Server) error {
	var definitions []*sdk.Tool
	for _, tool := range s.reg.Tools() {
		definition, err := sdkTool(tool.Definition())
		if err != nil {
			return fmt.Errorf("tool %s: %w", tool.Name(), err)
		}
		served.AddTool(definition, s.handler(s.callDirectly))
		definitions = append(definitions, definition)
	}
	switch {
	case s.options.Search:
		return s.addSearch(served, definitions)
	case s.options.InView != nil || s.options.Ranker != nil:
		return errors.New("mcp: Options.InView and Options.Ranker need Options.Search")
	}
	return nil
}

// onlyTools refuses the methods of capabilities that the server does not
// declare, for which the SDK would answer with empty lists.
func onlyTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if strings.HasPrefix(method, "prompts/") || strings.HasPrefix(method, "resources/") {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "This server has only tools."}
		}
		return next(ctx, method, request)
	}
}

// sdkTool leaves the schemas raw, so that they keep their order and their numbers.
func sdkTool(definition json.RawMessage) (*sdk.Tool, error) {
	var input, output json.RawMessage
	tool := &sdk.Tool{InputSchema: &input, OutputSchema: &output}
	err := json.Unmarshal(definition, tool)
	if output == nil {
		tool.OutputSchema = nil
	}
	return tool, err
}

const defaultListTTL = 5 * time.Minute

// setCacheable says how long a client may keep the tool list. One that depends
// on the caller is out of date as soon as the client has another token.
func (s *server) setCacheable(_ context.Context, request sdk.Request, cache *sdk.Cacheable) {
	if _, isList := request.(*sdk.ListToolsRequest); !isList {
		return
	}
	ttl := cmp.Or(s.options.ListTTL, defaultListTTL)
	if s.options.Tools != nil {
		ttl = s.options.ListTTL
	}
	cache.TTLMs = int(max(ttl, 0).Milliseconds())
	cache.CacheScope = "private" // a shared cache would serve it without a credential
}
