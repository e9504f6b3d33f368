// Desk-mcp serves the support desk's tools over MCP.
//
//	desk-mcp                       on stdio
//	desk-mcp -config               print a client configuration for that
//	desk-mcp -http 127.0.0.1:8765  on HTTP, and print a configuration with its token
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/toolgen-dev/toolgen/example/internal/office"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "desk-mcp:", err)
		os.Exit(1)
	}
}

func run() error {
	dir := flag.String("data", office.DefaultDir(), "keep the databases and the audit file in `DIR`")
	address := flag.String("http", "", "serve HTTP on this loopback `ADDRESS`, to clients with the token in $DESK_TOKEN or else a random one")
	config := flag.Bool("config", false, "print a client configuration for stdio, and exit")
	flag.Parse()
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if *config {
		return printStdioConfig(*dir)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := mcp.Options{Name: "desk", Instructions: office.Instructions}
	return office.With(*dir, func(reg *runtime.Registry) error {
		if *address != "" {
			return serveHTTP(ctx, reg, options, *address)
		}
		return mcp.ServeStdio(ctx, reg, options)
	})
}

func serveHTTP(ctx context.Context, reg *runtime.Registry, options mcp.Options, address string) error {
	local, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	if !local.IP.IsLoopback() {
		return fmt.Errorf("%s is not on loopback, and this example has no TLS; try 127.0.0.1:8765", address)
	}

	// One token stands for one user. A real server looks each token up.
	credentials := "Bearer " + cmp.Or(os.Getenv("DESK_TOKEN"), rand.Text())
	options.Authenticate = func(r *http.Request) (string, error) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte(credentials)) != 1 {
			return "", errors.New("wrong token")
		}
		return "desk-agent", nil
	}
	handler, err := mcp.NewHandler(reg, options)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", handler)

	listener, err := net.ListenTCP("tcp", local)
	if err != nil {
		return err
	}
	if err := printConfig(entry{Type: "http", URL: fmt.Sprintf("http://%s/mcp", listener.Addr()), Headers: map[string]string{"Authorization": credentials}}); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // a session's stream never goes idle
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// An entry is one server in a client's configuration.
type entry struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

func printStdioConfig(dir string) error {
	command, err := os.Executable()
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	return printConfig(entry{Type: "stdio", Command: command, Args: []string{"-data", dir}})
}

func printConfig(server entry) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(map[string]map[string]entry{"mcpServers": {"desk": server}})
}
