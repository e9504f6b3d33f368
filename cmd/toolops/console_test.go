package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// consoleOf runs a command until the test ends, and returns the URL that it prints.
func consoleOf(t *testing.T, args ...string) *url.URL {
	printed, out := io.Pipe()
	in, hangUp := io.Pipe()
	ctx, stop := context.WithCancel(t.Context())
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, args, in, out, out)
		_ = out.Close()
	}()
	t.Cleanup(func() {
		stop()
		assert.NoError(t, hangUp.Close())
		assert.Equal(t, 0, <-status)
	})
	for lines := bufio.NewScanner(printed); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "The console is at "); ok {
			go func() { _, _ = io.Copy(io.Discard, printed) }()
			parsed, err := url.Parse(address)
			require.NoError(t, err)
			return parsed
		}
		t.Log(lines.Text())
	}
	require.FailNow(t, "no URL was printed")
	return nil
}

func pageAt(t *testing.T, address string) (status int, body string) {
	response, err := http.Get(address)
	require.NoError(t, err)
	defer func() { assert.NoError(t, response.Body.Close()) }()
	data, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(data)
}

func TestTheConsoleIsOnLoopbackBehindASecret(t *testing.T) {
	o := onSQLite(t)
	id := o.leavePending(deletionOf(`{"id":1}`))
	address := consoleOf(t, "console", "--store", o.address, "--by", "on-call")
	assert.Equal(t, "127.0.0.1", address.Hostname())

	_, body := pageAt(t, address.String())
	assert.Contains(t, body, id)
	for _, path := range []string{"/", "/call?id=" + id, strings.ToLower(address.Path)} {
		status, _ := pageAt(t, "http://"+address.Host+path)
		assert.Equal(t, http.StatusNotFound, status, path)
	}
}

func TestServeRunsTheConsoleBesideItself(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tools.cue"), []byte(`package shop
		tools: get_time: {effect: "read", http: "GET /time"}`), 0o600))
	address := consoleOf(t, "serve", dir, "--data", t.TempDir(), "--base-url", "http://127.0.0.1:1", "--console")
	_, body := pageAt(t, address.String())
	assert.Contains(t, body, "Nothing is waiting.")
	assert.Contains(t, body, `href="activity"`)
}

func TestAResultIsHeldToTheToolsThatAreNamed(t *testing.T) {
	o := onSQLite(t)
	id := o.leaveUnknown(refundOf(`{}`))
	const tools, misfit = "../../internal/testkit/counter", "does not fit the output of issue_refund: /refund_id"
	settle := []string{"settle", id, "--happened", "--result", `{"refund_id":7}`, "--tools"}
	assert.Contains(t, o.runs(2, append(settle, tools)...), misfit)
	assert.Contains(t, o.runs(2, append(settle, toolset(t, notesCUE))...), "there is no tool issue_refund")
	assert.Contains(t, o.runs(2, "console", "--tools", "nowhere"), "--tools")

	page := consoleOf(t, "console", "--store", o.address, "--tools", tools).String() + "call?id=" + id
	_, body := pageAt(t, page)
	shown := regexp.MustCompile(`name="shown" value="(\w+)"`).FindStringSubmatch(body)[1]
	send := func(result string) string {
		response, err := http.PostForm(page, url.Values{"shown": {shown}, "do": {"happened"}, "result": {result}})
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return o.runs(0, "list")
	}
	assert.Contains(t, send(`{"refund_id":7}`), id)
	assert.NotContains(t, send(`{"refund_id":"re_7"}`), id)
}
