// Package mcp serves a registry's tools over the Model Context Protocol, with
// the official Go SDK, on stdio or streamable HTTP.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/user"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/internal/bridge"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

// Options configure a server. The zero value works.
type Options struct {
	// Name, Version and Instructions introduce the server to clients.
	Name, Version, Instructions string

	// Tenant is who a stdio server acts for. The default is the name of the
	// user that the process runs as.
	Tenant string

	// Authenticate returns the tenant of an HTTP request, from credentials that
	// it has verified. The default takes the UserID that the SDK's
	// auth.RequireBearerToken found, and so refuses every request without that.
	Authenticate func(*http.Request) (tenant string, err error)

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
	// A longer line ends the connection, so the registry's own refusal comes first.
	longest := max(sdk.DefaultMaxLineLength, reg.Limits().ArgumentBytes+envelopeBytes)
	return Serve(ctx, reg, &sdk.StdioTransport{MaxLineLength: longest}, options)
}

// Serve is ServeStdio on any transport that leads to one trusted client.
func Serve(ctx context.Context, reg *runtime.Registry, transport sdk.Transport, options Options) error {
	tenant := cmp.Or(options.Tenant, localUser())
	server, err := newServer(reg, options, func(*sdk.CallToolRequest) string { return tenant })
	if err != nil {
		return err
	}
	if err := server.Run(ctx, transport); ctx.Err() == nil {
		return err
	}
	return nil
}

// localUser is the same after a restart, which a resent write depends on.
func localUser() string {
	if current, err := user.Current(); err == nil && current.Username != "" {
		return current.Username
	}
	return "uid:" + strconv.Itoa(os.Getuid())
}

type server struct {
	reg      *runtime.Registry
	options  Options
	tenantOf func(*sdk.CallToolRequest) string
}

func newServer(reg *runtime.Registry, options Options, tenantOf func(*sdk.CallToolRequest) string) (*sdk.Server, error) {
	if _, err := bridge.Render(reg, dialect.MCP, false); err != nil {
		return nil, err
	}
	s := &server{reg, options, tenantOf}
	served := sdk.NewServer(
		&sdk.Implementation{Name: cmp.Or(options.Name, "toolgen"), Version: cmp.Or(options.Version, "0.0.0")},
		&sdk.ServerOptions{Instructions: options.Instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)
	for _, tool := range reg.Tools() {
		// Schemas stay raw, and so keep their order and their numbers.
		definition := &sdk.Tool{InputSchema: new(json.RawMessage), OutputSchema: new(json.RawMessage)}
		if err := json.Unmarshal(tool.Definition(), definition); err != nil {
			return nil, fmt.Errorf("tool %s: %w", tool.Name(), err)
		}
		served.AddTool(definition, s.handle)
	}
	served.AddReceivingMiddleware(s.explainUnknownTools)
	if options.Configure != nil {
		options.Configure(served)
	}
	return served, nil
}

// explainUnknownTools lets the registry record such a call and suggest a name.
// The answer stays a protocol error, as the specification asks.
func (s *server) explainUnknownTools(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		call, isCall := request.(*sdk.CallToolRequest)
		refusal, refused := errors.AsType[*jsonrpc.Error](err)
		if !isCall || !refused || !strings.HasPrefix(refusal.Message, "unknown tool") {
			return result, err
		}
		if _, known := s.reg.Tool(call.Params.Name); known { // Configure has removed it
			return result, err
		}
		reply := s.reg.Call(s.prepare(ctx, call)).JSON()
		var words struct{ Message, Suggestion string }
		_ = json.Unmarshal(reply, &words) // the registry wrote it
		return nil, &jsonrpc.Error{Code: refusal.Code, Message: strings.TrimSpace(words.Message + " " + words.Suggestion), Data: reply}
	}
}
