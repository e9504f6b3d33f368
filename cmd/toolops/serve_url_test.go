package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

// notesAt serves the notes' tools at a URL, in a session. The test answers each
// call, and each attempt to resume a stream, which has no message.
func notesAt(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, message *jsontree.Node)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		message := jsontree.ParseLenient(body)
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Mcp-Session-Id", "1")
		switch method := message.Get("method").Str(); {
		case method == "initialize":
			stream(w, message, `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"notes","version":"1"}}`)
		case method == "tools/list":
			stream(w, message, `"result":`+jsontree.MustParse(notesTools).String())
		case method == "tools/call", r.Method == http.MethodGet:
			answer(w, r, message)
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func answerTo(request *jsontree.Node, members string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id"), members)
}

func stream(w io.Writer, request *jsontree.Node, members string) {
	fmt.Fprintf(w, "data: %s\n\n", answerTo(request, members))
}

func textOf(call *jsontree.Node) string { return call.Get("params").Get("arguments").Get("text").Str() }

func TestAStreamThatCannotBeResumedFailsOnlyItsOwnCall(t *testing.T) {
	t.Parallel()
	for name, resume := range map[string]func(http.ResponseWriter){
		"refused": func(w http.ResponseWriter) { w.WriteHeader(http.StatusMethodNotAllowed) },
		"cut off": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"a page":  func(w http.ResponseWriter) { w.Header().Set("Content-Type", "text/html") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			started, proceed := make(chan struct{}), make(chan struct{})
			url := notesAt(t, func(w http.ResponseWriter, _ *http.Request, call *jsontree.Node) {
				switch textOf(call) {
				case "lost":
					fmt.Fprint(w, "id: 1\nretry: 1\ndata:\n\n")
				case "slow":
					close(started)
					<-proceed
					stream(w, call, `"result":{"content":[]}`)
				default:
					resume(w)
				}
			})
			h := overStdio(t, []string{"serve", "--data", t.TempDir(), "--", url}, nil)
			other := make(chan string, 1)
			go func() { other <- h.ends("add_note", note("slow", "1")) }()
			<-started
			assert.Equal(t, runtime.CodeOutcomeUnknown, h.ends("add_note", note("lost", "2")))
			close(proceed)
			assert.Equal(t, "ok", <-other)
		})
	}
}

func TestOnlyALostSessionIsTriedAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status, code  int
		message, want string
		sent          int32
	}{
		{http.StatusBadRequest, -32603, "Charged, and then the receipt failed.", runtime.CodeToolFailed, 1},
		{http.StatusBadRequest, -32603, "The checkout session failed.", runtime.CodeToolFailed, 1},
		{http.StatusUnprocessableEntity, -32000, "Half done.", runtime.CodeToolFailed, 1},
		{http.StatusForbidden, -32000, "No.", runtime.CodePermissionDenied, 1},
		{http.StatusBadRequest, -32000, "Bad Request: No valid session ID provided", runtime.CodeServiceUnavailable, 2},
	} {
		var sent atomic.Int32
		url := notesAt(t, func(w http.ResponseWriter, _ *http.Request, call *jsontree.Node) {
			sent.Add(1)
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(c.status)
			fmt.Fprint(w, answerTo(call, fmt.Sprintf(`"error":{"code":%d,"message":%q}`, c.code, c.message)))
		})
		out, _ := runs(t, 1, "call", "add_note", note("a", "1"), "--data", t.TempDir(), "--", url)
		assert.Equal(t, c.want, ending(jsontree.MustParse(out)), c.message)
		assert.Equal(t, c.sent, sent.Load(), c.message)
	}
}

func TestAnUpstreamGivesBackNoCredentialOrHostValue(t *testing.T) {
	t.Setenv("TOOLGEN_UPSTREAM_TOKEN", "SECRET/of-the-header")
	url := notesAt(t, func(w http.ResponseWriter, r *http.Request, call *jsontree.Node) {
		said := fmt.Sprint("got ", r.Header.Get("Authorization"), " at ", r.URL)
		failure := jsontree.NewString(said + " with " + call.Get("params").Get("arguments").String())
		switch textOf(call) {
		case "result":
			stream(w, call, fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, said))
		case "failure":
			stream(w, call, fmt.Sprintf(`"result":{"isError":true,"content":[{"type":"text","text":%s}]}`, failure))
		case "error":
			stream(w, call, fmt.Sprintf(`"error":{"code":-32603,"message":%s}`, failure))
		case "status":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, answerTo(call, fmt.Sprintf(`"error":{"code":-32603,"message":%s}`, failure)))
		}
	})
	data := notes(t.TempDir())
	dir := toolset(t, "package notes\n"+`tools: add_note: {effect: "non_idempotent_write", identity: "all", input: {text!: string, id!: int @host()}, output: _}`)
	h := overStdio(t, []string{"serve", dir, "--data", string(data), "--host-arguments", `{"id":987654321}`, "--", url + "?mode=streamable&api_key=SECRET%2Fof-the-query"}, nil)
	for _, way := range []string{"result", "failure", "error", "status"} {
		reply := h.call("add_note", note(way, way)).String()
		assert.Contains(t, reply, "got Bearer [credential] at /?mode=streamable&api_key=[credential]")
		assert.NotContains(t, reply, "987654321")
	}
	assert.NotContains(t, data.read("audit.jsonl"), "SECRET")
}
