package main

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/gateway"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/console"
)

const anyPort = "0"

func newConsoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the page on which people approve, deny and settle calls",
		Long: `Serve the page on which people approve, deny and settle calls, and print its URL.
The URL holds a secret that is new on each start. Whoever has it decides under
the name in --by, and can ask to see @pii values if the store has a key.`,
		Example: `  toolops console --store toolgen.db
  toolops console --store toolgen.db --audit audit.jsonl --listen 8470`,
		Args: cobra.NoArgs,
	}
	by, stores, outputs := byFlag(cmd), addStoreFlags(cmd), addToolsFlag(cmd)
	address := cmd.Flags().String("listen", anyPort, "listen on this `address`: a port on loopback, or HOST:PORT; port 0 is any free one")
	auditFiles := cmd.Flags().StringArray("audit", nil, "audit `file` for the Activity page; may be given several times")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		store, err := stores.only()
		if err != nil {
			return err
		}
		options := console.Options{AuditFiles: *auditFiles, CheckResult: func(tool string, result json.RawMessage) error {
			return outputs.check(store, tool, result, cmd.ErrOrStderr())
		}}
		return stores.with(cmd, store, func(reg *runtime.Registry) error {
			stop, err := startConsole(reg, *address, *by, options, cmd.OutOrStdout())
			if err != nil {
				return err
			}
			ctx, release := untilStopped(cmd.Context())
			defer release()
			<-ctx.Done()
			return stop()
		})
	}
	return cmd
}

// startConsole serves the console under a secret path, and prints its URL. A
// cookie would not do, since browsers send it to every port of the machine.
func startConsole(reg *runtime.Registry, address, by string, options console.Options, out io.Writer) (stop func() error, err error) {
	if strings.TrimSpace(by) == "" {
		return nil, errors.New("the console needs the name of whoever decides, in --by")
	}
	options.User = func(*http.Request) string { return by }
	options.MayReveal = func(*http.Request) bool { return true }
	page, err := console.New(reg, options)
	if err != nil {
		return nil, err
	}
	listener, err := gateway.Listen(address)
	if err != nil {
		return nil, err
	}
	prefix := "/" + rand.Text() + "/"
	server := &http.Server{Handler: underSecret(prefix, page), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends with Shutdown
	fmt.Fprintf(out, "The console is at http://%s%s\n", listener.Addr(), prefix)
	return func() error {
		ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
		defer cancel()
		return server.Shutdown(ctx)
	}, nil
}

func underSecret(prefix string, page http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		given := r.URL.Path[:min(len(prefix), len(r.URL.Path))]
		if subtle.ConstantTimeCompare([]byte(given), []byte(prefix)) == 0 {
			http.Error(w, "Open the whole URL that toolops printed. It is new on each start.", http.StatusNotFound)
			return
		}
		http.StripPrefix(prefix, page).ServeHTTP(w, r)
	}
}
