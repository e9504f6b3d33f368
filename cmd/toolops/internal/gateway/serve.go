package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/cmd/internal/version"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = 2 * time.Minute
	lastAnswers   = time.Second // for them to be sent, once the writes have ended
	listTTL       = time.Minute // a caller's tags may be edited
)

func (g *Gateway) introduce(options mcp.Options) mcp.Options {
	options.Name, options.Version, options.InstructionsFor = g.Name, version.String(), g.instructionsFor
	return options
}

// ServeStdio serves one caller until they hang up or ctx ends.
func (g *Gateway) ServeStdio(ctx context.Context, caller Caller, options mcp.Options, in io.Reader, out io.Writer) error {
	tools, err := caller.Tools(g.Registry)
	if err != nil {
		return err
	}
	options.Tenant = caller.Tenant
	options.HostArguments = func(context.Context, mcp.Caller) (json.RawMessage, error) { return caller.HostArguments, nil }
	return mcp.Serve(ctx, tools, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}}, g.introduce(options))
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }

// Listen listens on loopback, unless the address names a host.
func Listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	return net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
}

// ServeCallers serves streamable HTTP until ctx ends, and then lets the running
// writes finish. It admits the one caller if that has a token, or else those in a file.
func (g *Gateway) ServeCallers(ctx context.Context, listener net.Listener, one Caller, file string, options mcp.Options) error {
	callers, err := g.admitCallers(one, file)
	if err != nil {
		return err
	}
	options.ListTTL = listTTL
	options.Authenticate = func(r *http.Request) (string, error) {
		caller, err := callers.find(r.Header)
		return caller.Tenant, err
	}
	options.Tools = func(_ context.Context, from mcp.Caller) (*runtime.Registry, error) {
		caller, err := callers.find(from.Header)
		return caller.tools, err
	}
	options.HostArguments = func(_ context.Context, from mcp.Caller) (json.RawMessage, error) {
		caller, err := callers.find(from.Header)
		return caller.HostArguments, err
	}
	handler, err := mcp.NewHandler(g.Registry, g.introduce(options))
	if err != nil {
		return err
	}

	notice := []string{fmt.Sprintf("Serving MCP at http://%s/mcp", listener.Addr())}
	if callers.path != "" {
		notice = append(notice, "Its callers and their tokens are in "+callers.path)
	}
	if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() {
		notice = append(notice, "That is beyond this machine, and not encrypted: put a proxy with TLS in front.")
	}
	tell(g.config.Stderr, notice...)

	server := &http.Server{Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return g.drain(server)
	}
}

func (g *Gateway) drain(server *http.Server) error {
	err := g.Shutdown(context.Background())
	ctx, cancel := context.WithTimeout(context.Background(), lastAnswers)
	defer cancel()
	_ = server.Shutdown(ctx) // a session's stream never goes idle
	return errors.Join(err, server.Close())
}
