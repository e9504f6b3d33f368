package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

func newHome(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("TOOLGEN_STORE", "")
}

// byDefault makes a call with the default data folder.
func (n notes) byDefault(t *testing.T, status int, words ...string) *jsontree.Node {
	t.Helper()
	out, _ := runs(t, status, append(append(append([]string{"call"}, words...), "--"), as("upstream", string(n))...)...)
	return jsontree.MustParse(out)
}

func TestAWriteUnderOtherSettingsIsNeitherReplayedNorRun(t *testing.T) {
	for name, change := range map[string]func(*testing.T){
		"a variable":         func(t *testing.T) { t.Setenv("NOTES_DATABASE", "production") },
		"the working folder": func(t *testing.T) { t.Chdir(t.TempDir()) },
	} {
		t.Run(name, func(t *testing.T) {
			newHome(t)
			n := newNotes(t)
			n.byDefault(t, 0, "add_note", note("a", "1"))
			t.Setenv("TERM_SESSION_ID", "another")
			assert.True(t, n.byDefault(t, 0, "add_note", note("a", "1")).Has("replayed"))
			approval := n.byDefault(t, 1, "burn_notes", `{"idempotency_key":"2"}`).Get("details").Get("approval_id").Str()
			runs(t, 0, "approve", approval)

			change(t)
			var reply *jsontree.Node
			for _, key := range []string{"1", "3"} {
				reply = n.byDefault(t, 1, "add_note", note("a", key))
				assert.Equal(t, runtime.CodePossibleDuplicate, ending(reply))
				assert.Contains(t, reply.Get("message").Str(), "not known whether it has happened here")
				assert.NotContains(t, reply.String(), "Noted")
			}
			assert.Equal(t, runtime.CodeApprovalRequired, ending(n.byDefault(t, 1, "burn_notes", `{"idempotency_key":"2"}`)))
			assert.Len(t, n.lines("ledger"), 1)
			for range 2 {
				n.byDefault(t, 0, "add_note", note("a", reply.Get("details").Get("repeat_key").Str()))
			}
			assert.Len(t, n.lines("ledger"), 2)
		})
	}
}

func TestAToolsetKeepsItsStoreBesideOthers(t *testing.T) {
	newHome(t)
	n, dir := newNotes(t), toolset(t, notesCUE)
	other := toolset(t, "package other\n"+`tools: burn_notes: {effect: "destructive", identity: "all"}`)
	h := overStdio(t, append([]string{"serve", other, dir, "--"}, as("upstream", string(n))...), nil)
	assert.Equal(t, "ok", h.ends("add_note", note("a", "1")))
	assert.True(t, n.byDefault(t, 0, dir, "add_note", note("a", "1")).Has("replayed"))
}

func TestABaseURLIsForOneToolset(t *testing.T) {
	t.Parallel()
	api := func(name string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, name) }))
		t.Cleanup(server.Close)
		return server.URL
	}
	set := func(name string) string {
		return toolset(t, fmt.Sprintf("package %s\ntoolgen: http: base_url: %q\n", name, api(name))+
			"tools: "+name+`: {effect: "read", http: request: "GET /", output: string}`)
	}
	shop, pay, staging := set("shop"), set("pay"), api("staging")
	serve := []string{"serve", shop, pay, "--data", t.TempDir(), "--base-url"}
	_, stderr := runs(t, 2, append(serve, staging)...)
	assert.Contains(t, stderr, "--base-url DIR=URL")
	h := overStdio(t, append(serve, shop+"="+staging), nil)
	assert.Equal(t, "staging", h.call("shop", `{}`).Get("result").Str())
	assert.Equal(t, "pay", h.call("pay", `{}`).Get("result").Str())
}

func TestTheDefaultStoresNeedNoFlag(t *testing.T) {
	newHome(t)
	servers := []notes{newNotes(t), newNotes(t)}
	var ids []string
	for _, n := range servers {
		ids = append(ids, n.byDefault(t, 1, "burn_notes", `{"idempotency_key":"1"}`).Get("details").Get("approval_id").Str())
	}
	unknown := servers[1].byDefault(t, 1, "add_note", note("die", "2")).Get("details").Get("operation_id").Str()
	out, _ := runs(t, 0, "list")
	for i, n := range servers {
		assert.Contains(t, out, ids[i])
		runs(t, 0, "approve", ids[i])
		n.byDefault(t, 0, "burn_notes", `{"idempotency_key":"1"}`)
	}
	out, _ = runs(t, 0, "list")
	assert.Regexp(t, `^In .+toolgen.db:\nID .+\n`+unknown+` .+\n$`, out, "a store in which nothing waits is left out")
	runs(t, 0, "settle", unknown, "--happened")
	out, _ = runs(t, 0, "list")
	assert.Equal(t, "Nothing is waiting.\n", out)
	out, _ = runs(t, 0, "audit")
	assert.Regexp(t, `burn_notes +4 `, out)
	_, stderr := runs(t, 2, "console")
	assert.Contains(t, stderr, "toolgen.db")
	_, stderr = runs(t, 2, "approve", "apr_0")
	assert.Contains(t, stderr, "--store")
}

func TestAStartThatFailsLeavesNoDefaultFolder(t *testing.T) {
	newHome(t)
	noBase := toolset(t, "package shop\n"+`toolgen: http: base_url: "/v1"`+"\n"+`tools: ping: {effect: "read", http: "GET /"}`)
	for want, args := range map[string][]string{
		"base":                              {"call", noBase, "ping"},
		"has nothing to do its work, like ": {"serve", toolset(t, notesCUE)},
		"did not start":                     append([]string{"serve", "--"}, as("toolops", "nope")...),
		"there is no folder npx; if that is an MCP server's command or URL, put -- before it": {"serve", "npx", "server"},
		"put -- before its command": {"serve", "npx", "-y", "server"},
	} {
		_, stderr := runs(t, 2, args...)
		assert.Contains(t, stderr, want)
		left, err := os.ReadDir(os.Getenv("HOME"))
		require.NoError(t, err)
		assert.Empty(t, left, want)
	}
}

func TestEveryWayToNameAToolsetAndItsAPIFindsItsStore(t *testing.T) {
	newHome(t)
	api, requests := billingAPI(t)
	dir, link := toolset(t, billingCUE+fmt.Sprintf("toolgen: http: base_url: %q", api)), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	for _, way := range [][]string{{dir}, {link}, {"--base-url", api, dir}, {"--base-url", api + "/", dir}} {
		runs(t, 0, slices.Concat([]string{"call", "--host-arguments", `{"account":"a"}`}, way, []string{"issue_refund", `{"order_id":"o","cents":1,"idempotency_key":"k"}`})...)
	}
	assert.Len(t, requests, 1)
}

func TestToolsetsOfOneNameKeepTheirPinsInAnyOrder(t *testing.T) {
	t.Parallel()
	upstreamOf := func(n notes) string {
		return fmt.Sprintf("package notes\ntoolgen: upstream: command: %s\n", jsontree.NewStrings(as("upstream", string(n))...))
	}
	other := newNotes(t)
	other.change(t, "read_note", "read_other")
	a := toolset(t, upstreamOf(newNotes(t))+`tools: read_note: effect: "read"`)
	b := toolset(t, upstreamOf(other)+`tools: read_other: effect: "read"`)
	data := t.TempDir()
	for _, dirs := range [][]string{{a, b}, {b, a}} {
		h := overStdio(t, append([]string{"serve", "--data", data}, dirs...), nil)
		assert.Equal(t, "ok", h.ends("read_note", `{}`))
		assert.Equal(t, "ok", h.ends("read_other", `{}`))
		h.stop()
		assert.NotContains(t, h.stderr.String(), "has changed")
	}
}

func TestAGatewayMakesNoStoreOrKeyByMistake(t *testing.T) {
	n := pinned(t)
	runs(t, 0, n.args("call", "add_note", note("a", "1"))...)
	require.NoError(t, os.Remove(n.path("data/toolgen.db.key")))
	_, stderr := runs(t, 2, n.args("call", "read_note")...)
	assert.Contains(t, stderr, "no key was given; give the key")
	assert.NoFileExists(t, n.path("data/toolgen.db.key"))

	t.Chdir(t.TempDir())
	_, stderr = runs(t, 2, n.args("call", "read_note", "--store", "host=localhost password=hunter2")...)
	assert.Contains(t, stderr, "postgres://")
	assert.NotContains(t, stderr, "hunter2")
}

func TestAnotherPrefixLetsNoWriteRunAgain(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	runs(t, 0, n.args("call", "read_note")...)
	runs(t, 0, n.args("call", "b_add_note", note("a", "1"), "--prefix", "b_", "--dry-run")...)
	runs(t, 0, n.args("call", "a_add_note", note("a", "1"), "--prefix", "a_")...)
	var stderr string
	for _, prefix := range []string{"", "b_"} {
		_, stderr = runs(t, 2, n.args("call", prefix+"add_note", note("a", "1"), "--prefix", prefix)...)
		assert.Contains(t, stderr, `has made writes with the prefix "a_"`)
	}
	assert.Len(t, n.lines("ledger"), 2)
	require.NoError(t, os.Remove(regexp.MustCompile(`delete (.+)`).FindStringSubmatch(stderr)[1]))
	runs(t, 0, n.args("call", "b_add_note", note("b", "2"), "--prefix", "b_")...)
}

func TestASettledResultIsHeldToItsToolsOutput(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	dir := toolset(t, "package notes\n"+`tools: add_note: {effect: "non_idempotent_write", identity: "all", input: text!: string, output: id!: int}`)
	call := n.args("call", dir, "my_add_note", note("die", "1"), "--prefix", "my_")
	out, _ := runs(t, 1, call...)
	settle := []string{"settle", jsontree.MustParse(out).Get("details").Get("operation_id").Str(), "--store", n.path("data/toolgen.db"), "--happened", "--result"}
	_, stderr := runs(t, 2, append(settle, `{"id":"seven"}`)...)
	assert.Regexp(t, `does not fit the output of my_add_note: /id must be an integer`, stderr)
	runs(t, 0, append(settle, `{"id":7}`)...)
	out, _ = runs(t, 0, call...)
	assert.Equal(t, `{"status":"ok","replayed":true,"result":{"id":7}}`+"\n", out)
}
