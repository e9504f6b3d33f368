package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

const patience = time.Minute // on a loaded machine

// A screen is standard error, which a test reads while it is written.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func newScreen() *screen { return new(screen) }

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// await returns the pattern's last group, once it is on the screen.
func (s *screen) await(t *testing.T, pattern string) string {
	t.Helper()
	var match []string
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		match = regexp.MustCompile(pattern).FindStringSubmatch(s.String())
		assert.NotNil(c, match, "%s", s)
	}, patience, 5*time.Millisecond)
	return match[len(match)-1]
}

// A host is a model's application, connected to a gateway.
type host struct {
	*sdk.ClientSession
	t      *testing.T
	stderr *screen
	stop   func()
}

func connect(t *testing.T, transport sdk.Transport, options *sdk.ClientOptions) *host {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return &host{ClientSession: session, t: t}
}

// background runs a command until it is stopped or the test ends.
func background(t *testing.T, args []string, stdin io.Reader, stdout io.WriteCloser) (stderr *screen, stop func()) {
	stderr = newScreen()
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		assert.Zero(t, run(ctx, args, stdin, stdout, stderr), "%s", stderr)
		_ = stdout.Close()
	}()
	stop = func() {
		cancel()
		<-ended
	}
	t.Cleanup(stop)
	return stderr, stop
}

func overStdio(t *testing.T, args []string, options *sdk.ClientOptions) *host {
	stdin, requests, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = stdin.Close() })
	answers, stdout := io.Pipe()
	stderr, stop := background(t, args, stdin, stdout)
	h := connect(t, &sdk.IOTransport{Reader: answers, Writer: requests}, options)
	h.stderr, h.stop = stderr, stop
	return h
}

func overHTTP(t *testing.T, args []string) (url string, stderr *screen) {
	_, stdout := io.Pipe()
	stderr, _ = background(t, args, nil, stdout)
	return stderr.await(t, `Serving MCP at (\S+)`), stderr
}

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func (token bearer) to(url string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: token}, MaxRetries: -1}
}

func (token bearer) status(t *testing.T, url string) int {
	response, err := (&http.Client{Transport: token}).Post(url, "text/plain", nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func (h *host) result(name, arguments string) *sdk.CallToolResult {
	h.t.Helper()
	result, err := h.CallTool(h.t.Context(), &sdk.CallToolParams{Name: name, Arguments: json.RawMessage(arguments)})
	require.NoError(h.t, err)
	return result
}

func replyOf(result *sdk.CallToolResult) *jsontree.Node {
	return jsontree.MustParse(result.Content[0].(*sdk.TextContent).Text)
}

func (h *host) call(name, arguments string) *jsontree.Node {
	h.t.Helper()
	return replyOf(h.result(name, arguments))
}

// ends returns the code of a call's error, or else its status.
func (h *host) ends(name, arguments string) string {
	h.t.Helper()
	return ending(h.call(name, arguments))
}

// whenReady reads a note until the upstream is there to answer it.
func (h *host) whenReady() (code string) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		code = h.ends("read_note", `{}`)
		if code != runtime.CodeServiceUnavailable && code != runtime.CodeTimeout {
			break
		}
	}
	return code
}

func ending(reply *jsontree.Node) string {
	if reply.Has("error") {
		return reply.Get("error").Str()
	}
	return reply.Get("status").Str()
}

func (h *host) names() (names []string) {
	for tool, err := range h.Tools(h.t.Context(), nil) {
		require.NoError(h.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func note(text, key string) string { return `{"text":"` + text + `","idempotency_key":"` + key + `"}` }

// toolset writes CUE into a new folder.
func toolset(t *testing.T, cue string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tools.cue"), []byte(cue), 0o600))
	return dir
}

func runs(t *testing.T, status int, args ...string) (stdout, stderr string) {
	t.Helper()
	out, errs := &strings.Builder{}, newScreen()
	require.Equal(t, status, run(t.Context(), args, strings.NewReader(""), out, errs), "%s%s", out, errs)
	return out.String(), errs.String()
}
