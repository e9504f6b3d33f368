package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

const (
	writersToken bearer = "the-token-of-a-writer"
	readersToken bearer = "the-token-of-a-reader"
	letIn               = http.StatusUnsupportedMediaType // the answer to an empty request
)

func TestHTTPNeedsATokenFromTheStart(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	url, stderr := overHTTP(t, n.args("serve", "--http", ":0"))
	assert.Contains(t, url, "http://127.0.0.1:")
	for _, token := range []bearer{"", "verified", writersToken} {
		assert.Equal(t, http.StatusUnauthorized, token.status(t, url))
	}
	token := bearer(stderr.await(t, `Bearer (\w+)`))
	assert.Equal(t, "ok", connect(t, token.to(url), nil).ends("add_note", note("a", "1")))
}

func TestATokenGivesTheTenantTheToolsAndTheHostArguments(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	dir := toolset(t, `package notes

tools: read_note: {effect: "read", tags: ["reading"]}
tools: add_note: {effect: "non_idempotent_write", identity: "all", input: {text!: string, id!: int @host()}}
`)
	writer := fmt.Sprintf(`{"tenant":"writer","token":%q,"host_arguments":{"id":7}}`, writersToken)
	reader := fmt.Sprintf(`{"tenant":"reader","token_sha256":"%x","tags":["reading"]}`, sha256.Sum256([]byte(readersToken)))
	n.write(t, "callers.json", "\uFEFF["+writer+",\r\n"+reader+"]")
	url, stderr := overHTTP(t, n.args("serve", dir, "--http", "0", "--callers", n.path("callers.json")))

	h := connect(t, writersToken.to(url), nil)
	assert.Equal(t, "ok", h.ends("add_note", note("a", "1")))
	assert.Equal(t, runtime.CodeInvalidArguments, h.ends("add_note", `{"text":"b","id":8,"idempotency_key":"2"}`))
	h = connect(t, readersToken.to(url), nil)
	assert.Equal(t, []string{"read_note"}, h.names())
	_, err := h.CallTool(t.Context(), &sdk.CallToolParams{Name: "add_note"})
	assert.ErrorContains(t, err, "There is no tool named add_note")
	assert.Equal(t, []string{`add_note {"text":"a","id":7}`}, n.lines("ledger"))
	assert.Contains(t, n.read("data/audit.jsonl"), `"tenant":"writer"`)

	n.write(t, "callers.json", "["+reader+"]")
	assert.Equal(t, http.StatusUnauthorized, writersToken.status(t, url))
	assert.Equal(t, letIn, readersToken.status(t, url))
	n.write(t, "callers.json", "["+strings.Replace(reader, "tags", "tag", 1)+"]")
	assert.Equal(t, http.StatusUnauthorized, readersToken.status(t, url))
	assert.Contains(t, stderr.String(), `caller 1: unknown field "tag"`)
	for _, tags := range []string{`null`, `["reading"],"Tags":null`} {
		n.write(t, "callers.json", "["+strings.Replace(reader, `["reading"]`, tags, 1)+"]")
		assert.Equal(t, http.StatusUnauthorized, readersToken.status(t, url))
	}
	n.write(t, "callers.json", "["+strings.Replace(writer, string(writersToken), string(writersToken)+" ", 1)+"]")
	assert.Equal(t, letIn, writersToken.status(t, url))
}

// A remote is an MCP server at a URL, on the official SDK.
type remote struct {
	url     string
	effects atomic.Int32
	tokens  sync.Map
	handler atomic.Pointer[sdk.StreamableHTTPHandler]
	status  atomic.Int32 // if set, the answer to everything
}

func newRemote(t *testing.T, revisions ...string) (r *remote, restart func()) {
	r = &remote{}
	server := sdk.NewServer(&sdk.Implementation{Name: "remote"}, &sdk.ServerOptions{SupportedProtocolVersions: revisions})
	sdk.AddTool(server, &sdk.Tool{Name: "add_note", Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false)}},
		func(context.Context, *sdk.CallToolRequest, struct {
			Text string `json:"text"`
		}) (*sdk.CallToolResult, map[string]int32, error) {
			return nil, map[string]int32{"count": r.effects.Add(1)}, nil
		})
	restart = func() {
		r.handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: revisions != nil}))
	}
	restart()
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.tokens.Store(request.Header.Get("Authorization"), true)
		if status := r.status.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		r.handler.Load().ServeHTTP(w, request)
	}))
	t.Cleanup(listening.Close)
	r.url = listening.URL
	return r, restart
}

func TestAnUpstreamAtAURL(t *testing.T) {
	t.Setenv("TOOLGEN_TOKEN", string(writersToken))
	t.Setenv("TOOLGEN_UPSTREAM_TOKEN", "the-gateways-own")
	for _, revisions := range [][]string{nil, {"2026-07-28"}} {
		r, restart := newRemote(t, revisions...)
		url, _ := overHTTP(t, []string{"serve", "--http", "0", "--data", t.TempDir(), "--", r.url})
		h := connect(t, writersToken.to(url), nil)
		assert.Equal(t, `{"status":"ok","result":{"count":1}}`, h.call("add_note", note("a", "1")).String())
		restart()
		assert.Equal(t, "ok", h.ends("add_note", note("b", "2")), "a lost session is opened again")

		for _, c := range []struct {
			status       int32
			want, resent string
		}{
			{http.StatusTooManyRequests, runtime.CodeRateLimited, "ok"},
			{http.StatusBadGateway, runtime.CodeOutcomeUnknown, runtime.CodeOutcomeUnknown},
			{http.StatusUnauthorized, runtime.CodePermissionDenied, "ok"},
		} {
			call := note(c.want, c.want)
			r.status.Store(c.status)
			assert.Equal(t, c.want, h.ends("add_note", call))
			r.status.Store(0)
			assert.Equal(t, c.resent, h.ends("add_note", call))
		}
		assert.EqualValues(t, 4, r.effects.Load())
		for token := range r.tokens.Range {
			assert.Equal(t, "Bearer the-gateways-own", token)
		}
	}
}

func TestAnUpstreamThatIsDownHasRunNothing(t *testing.T) {
	t.Parallel()
	gone := httptest.NewServer(nil)
	gone.Close()
	dir := toolset(t, notesCUE+fmt.Sprintf("toolgen: upstream: url: %q", gone.URL+"/a-secret"))
	h := overStdio(t, []string{"serve", dir, "--data", t.TempDir()}, nil)
	for range 2 {
		assert.Equal(t, runtime.CodeServiceUnavailable, h.ends("add_note", note("a", "1")))
	}
	assert.NotContains(t, h.stderr.String(), "a-secret")
}

func TestAnUpstreamOfToolgensOwn(t *testing.T) {
	t.Parallel()
	b := bank.Open(t)
	handler, err := mcp.NewHandler(b.Registry, mcp.Options{Authenticate: func(*http.Request) (string, error) { return "owner", nil }})
	require.NoError(t, err)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	h := overStdio(t, []string{"serve", "--data", t.TempDir(), "--", server.URL}, nil)
	assert.Equal(t, `{"status":"ok","result":{"receipt":1}}`, h.call("send_money", `{"to":1,"cents":5,"idempotency_key":"a"}`).String())
	assert.Equal(t, `{"status":"ok","result":{"account":1,"cents":1}}`, h.call("get_balance", `{"account":1}`).String())
}
