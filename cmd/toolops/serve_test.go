package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

// notesCUE is the policy of someone who has no patience with the notes server.
const notesCUE = `package notes

tools: read_note: {effect: "read", timeout: "3s", retries: 0, input: text?: string, output: _}
tools: add_note: {effect: "non_idempotent_write", timeout: "3s", identity: "all", input: text!: string, output: _}
`

func TestAResendDoesNotReachTheUpstream(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	const call = `{"text":"a","id":72057594037927937,"idempotency_key":"1"}`
	h := overStdio(t, n.args("serve"), nil)
	assert.Equal(t, []string{"add_note", "burn_notes", "read_note"}, h.names())
	assert.Equal(t, "Keep notes short.", h.InitializeResult().Instructions)
	assert.Regexp(t, `(?s)Listening on stdio.*Pinned 3 tools in \S+tools.*need approval.*: burn_notes`, h.stderr.String())
	assert.Equal(t, `{"status":"ok","result":"Noted a"}`, h.call("add_note", call).String())
	assert.Equal(t, runtime.CodeInvalidArguments, h.ends("add_note", `{"idempotency_key":"2"}`))
	h.stop()

	h = overStdio(t, n.args("serve"), nil)
	assert.Equal(t, `{"status":"ok","replayed":true,"result":"Noted a"}`, h.call("add_note", call).String())
	assert.Equal(t, runtime.CodePossibleDuplicate, h.ends("add_note", strings.Replace(call, `"1"`, `"3"`, 1)))
	id := h.call("burn_notes", `{"idempotency_key":"4"}`).Get("details").Get("approval_id").Str()
	assert.Equal(t, []string{`add_note {"text":"a","id":72057594037927937}`}, n.lines("ledger"))

	runs(t, 0, "approve", id, "--store", n.path("data/toolgen.db"))
	assert.Equal(t, "ok", h.ends("burn_notes", `{"idempotency_key":"4"}`))
	assert.Contains(t, n.read("data/audit.jsonl"), `"replayed":true`)
	assert.FileExists(t, n.path("data/toolgen.db.key"))
	assert.NotContains(t, h.stderr.String(), "toolops:", "nothing has changed")
}

func TestResultsPassThroughWhole(t *testing.T) {
	t.Parallel()
	const (
		image = `{"type":"image","mimeType":"image/png","data":"AAAA"}`
		link  = `{"type":"resource_link","uri":"file:///a","name":"a"}`
	)
	text := func(s string) string { return `{"type":"text","text":` + jsontree.NewString(s).String() + `}` }
	large := strings.Repeat("x", 2<<20)
	n := newNotes(t)
	progress := make(chan string, 1)
	h := overStdio(t, n.args("serve"), &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.Message },
	})
	for _, c := range []struct{ upstream, result, following string }{
		{`"content":[]`, `{}`, ``},
		{`"content":[` + text("a") + `,` + text("b") + `]`, `"a\nb"`, ``},
		{`"content":[` + text(large) + `]`, `"` + large + `"`, ``},
		{`"content":[` + text("a") + `,` + image + `,` + text("b") + `,` + link + `]`, `"a"`, image + `,` + text("b") + `,` + link},
		{`"content":[` + text(`{ "n": 72057594037927937 }`) + `],"structuredContent":{"n":72057594037927937}`, `{"n":72057594037927937}`, ``},
		{`"content":[` + text("a") + `,` + text("more") + `],"structuredContent":{"said":"a"}`, `{"said":"a"}`, text("more")},
	} {
		n.write(t, "result.json", "{"+c.upstream+"}")
		result := h.result("read_note", `{"text":"file"}`)
		assert.Equal(t, `{"status":"ok","result":`+c.result+`}`, replyOf(result).String())
		following, err := json.Marshal(result.Content[1:])
		require.NoError(t, err)
		assert.JSONEq(t, "["+c.following+"]", string(following))
	}

	_, err := h.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_note", Arguments: map[string]string{"text": "progress"}, Meta: sdk.Meta{"progressToken": "p"}})
	require.NoError(t, err)
	assert.Equal(t, "half", <-progress)
}

func TestAnOutputKeepsOnlyItsDeclaredMembers(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	dir := toolset(t, "package notes\n"+`tools: read_note: {effect: "read", input: text: *"file" | string, output: title!: string}`)
	const copied = `"content":[{"type":"text","text":"{\"title\":\"a\",\"owner\":\"b\"}"}]`
	h := overStdio(t, n.args("serve", dir), nil)
	for _, result := range []string{copied, copied + `,"structuredContent":{"owner":"b","title":"a"}`} {
		n.write(t, "result.json", "{"+result+"}")
		assert.Equal(t, []sdk.Content{&sdk.TextContent{Text: `{"status":"ok","result":{"title":"a"}}`}}, h.result("read_note", `{}`).Content)
	}
}

func TestOnlyAToolsResultIsTakenForASuccess(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`{"task":{"taskId":"1","status":"working"}}`: runtime.CodeOutcomeUnknown,
		`{}`:                            runtime.CodeOutcomeUnknown,
		`{"error":"The disk is full."}`: runtime.CodeOutcomeUnknown,
		`{"content":[]}`:                "ok",
		`{"content":null}`:              "ok",
		`{"isError":false}`:             "ok",
		`{"structuredContent":{}}`:      "ok",
	} {
		n := newNotes(t)
		n.write(t, "result.json", result)
		assert.Equal(t, want, overStdio(t, n.args("serve"), nil).ends("add_note", note("file", "1")), result)
	}
}

func TestAnUpstreamsErrorIsRunAgainOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	for text, words := range map[string]string{"fail": "Noted fail", "refuse": "The disk is full."} {
		n := newNotes(t)
		h := overStdio(t, n.args("serve"), nil)
		var reply *jsontree.Node
		for _, key := range []string{"1", "1", "2"} {
			reply = h.call("add_note", note(text, key))
			assert.Equal(t, runtime.CodeToolFailed, ending(reply))
			assert.Contains(t, reply.Get("message").Str(), words)
			assert.False(t, reply.Has("escalate"))
		}
		assert.Len(t, n.lines("ledger"), 1)
		h.call("add_note", note(text, reply.Get("details").Get("repeat_key").Str()))
		assert.Len(t, n.lines("ledger"), 2)
		assert.Equal(t, "ok", h.ends("add_note", note("corrected", "3")))

		assert.Contains(t, h.call("read_note", `{"text":"`+text+`"}`).Get("message").Str(), words)
		assert.Len(t, n.lines("ledger"), 4, "a read's error is not retried")
	}
}

func TestAWriteThatGetsNoAnswerIsUnknownAndTheUpstreamIsStartedAgain(t *testing.T) {
	t.Parallel()
	for text, effects := range map[string]int{"die": 1, "hang": 1, "freeze": 0} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			n := newNotes(t)
			h := overStdio(t, n.args("serve", toolset(t, notesCUE)), nil)
			require.Equal(t, "ok", h.whenReady())
			assert.Equal(t, runtime.CodeOutcomeUnknown, h.ends("add_note", note(text, "1")))
			assert.Equal(t, runtime.CodeOutcomeUnknown, h.ends("add_note", note(text, "2")))
			assert.Equal(t, "ok", h.whenReady())
			assert.Equal(t, effects, strings.Count(n.read("ledger"), "add_note"))
			assert.Len(t, n.lines("starts"), 2)
		})
	}
}

func TestASlowReadCostsTheUpstreamNothingUnlessItHasFrozen(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	h := overStdio(t, n.args("serve", toolset(t, strings.Replace(notesCUE, "3s", "500ms", 1))), nil)
	require.Equal(t, "ok", h.whenReady())
	starts := len(n.lines("starts"))
	assert.Equal(t, runtime.CodeTimeout, h.ends("read_note", `{"text":"hang"}`))
	require.Equal(t, "ok", h.whenReady())
	assert.Len(t, n.lines("starts"), starts)
	assert.Equal(t, runtime.CodeTimeout, h.ends("read_note", `{"text":"freeze"}`))
	assert.Equal(t, "ok", h.whenReady())
}

func TestAnUpstreamThatDiedWhileIdleLeavesNothingUnknown(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	h := overStdio(t, n.args("serve"), nil)
	n.write(t, "die", "")
	h.stderr.await(t, "the upstream has gone")
	assert.Equal(t, "ok", h.ends("add_note", note("a", "1")))
}

func TestAWriteThatWaitsInVainForItsUpstreamIsNotUnknown(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	n.write(t, "wait", "for a download")
	h := overStdio(t, n.args("serve", toolset(t, notesCUE)), nil)
	assert.Equal(t, runtime.CodeServiceUnavailable, h.ends("add_note", note("a", "1")))
	n.write(t, "wait", "")
	h.whenReady()
	assert.Equal(t, "ok", h.ends("add_note", note("a", "1")))
	assert.Len(t, n.lines("starts"), 1)
}

func TestADryRunRecordsWritesAndSendsOnlyReads(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	h := overStdio(t, n.args("serve", "--dry-run", "--prefix", "my_"), nil)
	assert.Equal(t, "dry_run", h.ends("my_add_note", note("a", "1")))
	assert.Equal(t, "dry_run", h.ends("my_burn_notes", `{"idempotency_key":"2"}`))
	assert.Equal(t, "ok", h.ends("my_read_note", `{}`))
	assert.Equal(t, []string{"read_note {}"}, n.lines("ledger"))
	assert.Regexp(t, `my_add_note.*dry_run`, n.read("data/audit.jsonl"))
}

func TestANameThatMCPDoesNotAllowIsServedAsOneThatItDoes(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	n.change(t, "read_note", "notes/read")
	assert.Equal(t, "ok", overStdio(t, n.args("serve"), nil).ends("notes_read", `{}`))
	assert.Equal(t, []string{"notes/read {}"}, n.lines("ledger"))
}

func TestCallAndTools(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	list, _ := runs(t, 0, append([]string{"tools", "--"}, as("upstream", string(n))...)...)
	assert.Equal(t, jsontree.MustParse(notesTools).String(), jsontree.MustParse(list).String(), "every page, as it was written")

	dir := toolset(t, notesCUE)
	out, _ := runs(t, 0, n.args("call", dir, "add_note", note("a", "1"))...)
	assert.Equal(t, `{"status":"ok","result":"Noted a"}`+"\n", out)
	out, _ = runs(t, 0, n.args("call", "add_note", note("a", "1"))...)
	assert.Contains(t, out, `"replayed":true`)
	out, _ = runs(t, 1, n.args("call", dir, "add_notes")...)
	assert.Contains(t, out, "Did you mean add_note")
	out, _ = runs(t, 1, n.args("call", "add_note", "text=a")...)
	assert.Contains(t, out, runtime.CodeInvalidArguments)
	_, stderr := runs(t, 2, n.args("call", "nowhere", "add_note")...)
	assert.Contains(t, stderr, "there is no folder nowhere")
	assert.Len(t, n.lines("ledger"), 1)
}

func TestEachGatewayHasADataFolderOfItsOwn(t *testing.T) {
	newHome(t)
	t.Setenv("TOOLGEN_TOKEN", "the-callers-secret")
	t.Setenv("NOTES_TOKEN", "the-servers-secret")
	first, second := newNotes(t), newNotes(t)
	for _, n := range []notes{first, second, first} {
		out, _ := runs(t, 0, append([]string{"call", "add_note", note("environment", "1"), "--"}, as("upstream", string(n))...)...)
		assert.Len(t, n.lines("ledger"), 1)
		assert.Contains(t, out, "the-servers-secret")
		assert.NotContains(t, out, "the-callers-secret")
	}
	base, err := os.UserConfigDir()
	require.NoError(t, err)
	stores, err := filepath.Glob(filepath.Join(base, "toolgen", "*", "toolgen.db"))
	require.NoError(t, err)
	assert.Len(t, stores, 2)
}

func TestWhatCannotBeServedIsRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	dir, other := toolset(t, notesCUE), toolset(t, notesCUE)
	withUpstream := append([]string{"--"}, as("upstream", string(newNotes(t)))...)
	for want, args := range map[string][]string{
		"name a toolset's folder":                  {},
		"tools.cue:3:8: the tool read_note has no": {dir},
		"tools.cue:1:":                             {toolset(t, "tools: {")},
		"cannot be started":                        {"--", "no-such-program"},
		"did not start as an MCP server":           append([]string{"--"}, as("toolops", "--version")...),
		"both have a tool named read_note":         append([]string{dir, other}, withUpstream...),
		"is not one of the toolsets":               append([]string{dir, "--prefix", other + "=a_"}, withUpstream...),
		"--base-url is for tools with":             append([]string{dir, "--base-url", "http://127.0.0.1"}, withUpstream...),
		`no tool has the tag "admin"`:              append([]string{dir, "--tags", "admin"}, withUpstream...),
		"not a JSON object":                        append([]string{dir, "--host-arguments", "[]"}, withUpstream...),
		"--stateless needs --http":                 {dir, "--stateless"},
		"--tags is for one caller":                 {dir, "--http", "0", "--tags", "a"},
	} {
		_, stderr := runs(t, 2, append([]string{"serve", "--data", t.TempDir()}, args...)...)
		assert.Contains(t, stderr, want)
	}
}

func TestACallThatAnotherMustApproveGetsNoForm(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	dir := toolset(t, notesCUE+`tools: add_note: approval: {when: text: "big", by: "other"}`+"\n"+`tools: burn_notes: {effect: "destructive", identity: "all"}`)
	h := overStdio(t, n.args("serve", dir, "--search"), &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
	}})
	assert.Equal(t, []string{"call_destructive_tool", "call_read_tool", "call_write_tool", "search_tools"}, h.names())
	assert.Equal(t, runtime.CodeApprovalRequired, h.ends("add_note", note("big", "1")))
	assert.Equal(t, "ok", h.ends("call_destructive_tool", `{"name":"burn_notes","arguments":{"idempotency_key":"2"}}`))
	assert.Equal(t, []string{"burn_notes {}"}, n.lines("ledger"))
}
