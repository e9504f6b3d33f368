package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

func TestAnUpstreamsFirstWordOnAnEffectCounts(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ pinned, annotations, want string }{
		{`"read"`, `{"readOnlyHint":false,"destructiveHint":true}`, toolClosed},
		{`"read"`, `{"readOnlyHint":false}`, toolClosed},
		{`"read"`, `{"destructiveHint":false}`, toolClosed},
		{`"idempotent_write"`, `{"destructiveHint":true}`, toolClosed},
		{`"read"`, `{"readOnlyHint":true}`, "ok"},
		{`"read"`, `{"title":"Burn"}`, "ok"},
	} {
		n := pinned(t)
		n.write(t, "data/tools/tools.cue", "package tools\ntools: burn_notes: {input: {...}, effect: "+c.pinned+"}")
		n.change(t, `"burn_notes",`, `"burn_notes","annotations":`+c.annotations+`,`)
		arguments := `{"idempotency_key":"1"}`
		if c.pinned == `"read"` {
			arguments = `{}`
		}
		assert.Equal(t, c.want, overStdio(t, n.args("serve"), nil).ends("burn_notes", arguments), c)
		assert.Contains(t, n.read("data/upstream/tools/offered.cue"), "burn_notes")
	}
}

func TestNoUndeclaredMemberGetsRoundThePin(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	n.change(t, `"properties":{"text":{"type":"string"}}`, `"$defs":{"To":{"type":"object","properties":{"sudo":{}}}},
		"properties":{"text":{"type":"string"},"force":{},"to":{"type":"array","items":{"$ref":"#/$defs/To"}}}`)
	runs(t, 0, n.args("call", "read_note")...)
	n.write(t, "data/tools/tools.cue", `package tools
tools: read_note: {effect: "read", input: {text?: =~"^notes", to?: [...{task_id?: 1, ...}], ...}}`)
	h := overStdio(t, n.args("serve"), nil)
	for _, arguments := range []string{
		`{"text":"notes/a","TEXT":"b"}`, `{"Text":"b"}`, `{"to":[{"taskId":2}]}`, `{"to":[{"ta\u017Fk_id":2}]}`,
		`{"force":true}`, `{"Force":true}`, `{"to":[{"sudo":true}]}`,
	} {
		assert.Equal(t, runtime.CodeInvalidArguments, h.ends("read_note", arguments), arguments)
	}
	assert.Len(t, n.lines("ledger"), 1)
	assert.Equal(t, "ok", h.ends("read_note", `{"text":"notes/a","more":{"TEXT":1},"to":[{"task_id":1,"force":1}]}`))
}

func TestNothingOfAResultIsLost(t *testing.T) {
	t.Parallel()
	const (
		image      = `{"type":"image","mimeType":"image/png","data":"AAAA"}`
		aside      = `{"type":"text","text":"psst","annotations":{"audience":["user"]}}`
		copied     = `{"type":"text","text":"{\"a\":1}"}`
		structured = `,"structuredContent":{"a":1}`
		failure    = `"isError":true,"content":[{"type":"text","text":"No."},` + aside + `,` + image + `]` + structured
	)
	n := newNotes(t)
	h := overStdio(t, n.args("serve", toolset(t, strings.Replace(notesCUE, "text?: string, output: _", "text?: string", 1))), nil)
	require.Equal(t, "ok", h.whenReady())
	for i, c := range []struct{ tool, upstream, message, following string }{
		{"read_note", `"content":[` + copied + `]` + structured, "", copied},
		{"read_note", `"content":[]` + structured, "", copied},
		{"read_note", failure, "No.\n" + `{"a":1}`, aside + `,` + image},
		{"add_note", failure, "No.\n" + `{"a":1}`, aside + `,` + image},
		{"add_note", `"content":[` + aside + `]`, "", aside},
	} {
		n.write(t, "result.json", "{"+c.upstream+"}")
		arguments := `{"text":"file"}`
		if c.tool == "add_note" {
			key := fmt.Sprint(i)
			if c.message == "" { // the same action has failed
				key = h.call(c.tool, note("file", key)).Get("details").Get("repeat_key").Str()
			}
			arguments = note("file", key)
		}
		result := h.result(c.tool, arguments)
		assert.Equal(t, c.message, replyOf(result).Get("message").Str())
		assert.NotContains(t, replyOf(result).String(), "psst")
		following, err := json.Marshal(result.Content[1:])
		require.NoError(t, err)
		assert.JSONEq(t, "["+c.following+"]", string(following))
	}
}

// plainRemote is a server at a URL that lists these tools, and leaves calls to a handler.
func plainRemote(t *testing.T, tools string, call func(w http.ResponseWriter, name string) (result string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		message, _ := jsontree.Parse(body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Mcp-Session-Id", "1")
		var result string
		switch message.Get("method").Str() {
		case "initialize":
			result = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"plain","version":"1"}}`
		case "tools/list":
			result = tools
		case "tools/call":
			result = call(w, message.Get("params").Get("name").Str())
		default:
			w.WriteHeader(http.StatusAccepted)
		}
		if result != "" {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, message.Get("id"), result)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestOneCallsBadResponseLeavesOtherWritesKnown(t *testing.T) {
	t.Parallel()
	for _, status := range []int{200, 202, 400, 401, 403, 404, 413, 422, 501} {
		began, refused := make(chan struct{}), make(chan struct{})
		url := plainRemote(t, notesTools, func(w http.ResponseWriter, name string) string {
			if name == "read_note" {
				http.Error(w, "no", status)
				return ""
			}
			close(began)
			<-refused
			return `{"content":[]}`
		})
		h := overStdio(t, []string{"serve", "--data", t.TempDir(), "--", url}, nil)
		go func() {
			defer close(refused)
			<-began
			assert.NotEqual(t, "ok", h.ends("read_note", `{}`))
		}()
		assert.Equal(t, "ok", h.ends("add_note", note("a", "1")), status)
		<-refused
	}
}

func TestNoOddToolStopsTheOthers(t *testing.T) {
	t.Parallel()
	names := []string{"查询", "删除", "a/b", "a:b", "a_b"}
	var tools []string
	for _, name := range names {
		tools = append(tools, `{"name":"`+name+`","title":"a","title":"b","description":"cut \ud83d `+"\xff"+`","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object"}}`)
	}
	url := plainRemote(t, `{"tools":[`+strings.Join(tools, ",")+`]}`, func(_ http.ResponseWriter, name string) string {
		return `{"content":[{"type":"text","text":"` + name + `"}]}`
	})
	h := overStdio(t, []string{"serve", "--data", t.TempDir(), "--", url}, nil)
	var reached []string
	for _, name := range h.names() {
		reached = append(reached, h.call(name, `{}`).Get("result").Str())
	}
	assert.ElementsMatch(t, names, reached)
	assert.Contains(t, h.names(), "a_b")
}

func TestInstructionsNameOnlyTheCallersTools(t *testing.T) {
	t.Parallel()
	n := pinned(t)
	n.write(t, "data/tools/tools.cue", strings.Replace(notesCUE, "notes", "tools", 1)+`tools: read_note: tags: ["reading"]`)
	n.write(t, "data/tools/instructions.md", "Start with `read_note`. Then add_note. Never burn_notes! Nor _burn_notes_. Nor notes/burn_notes.\nBe brief.")
	h := overStdio(t, n.args("serve", "--prefix", "my_"), nil)
	assert.Equal(t, "Start with `my_read_note`. Then my_add_note. \nBe brief.", h.InitializeResult().Instructions)

	n.write(t, "callers.json", `[{"tenant":"reader","token":"`+string(readersToken)+`","tags":["reading"]}]`)
	url, _ := overHTTP(t, n.args("serve", "--http", "0", "--callers", n.path("callers.json")))
	assert.Equal(t, "Start with `read_note`. \nBe brief.", connect(t, readersToken.to(url), nil).InitializeResult().Instructions)
}
