package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
)

// official returns the command of one of MCP's own programs.
func official(t *testing.T, name string, args ...string) []string {
	script, err := filepath.Abs("testdata/real/node_modules/@modelcontextprotocol/" + name + "/dist/index.js")
	require.NoError(t, err)
	node, err := exec.LookPath("node22")
	if err != nil || !folder.Exists(script) {
		testenv.Skip(t, "run .ci/real/mcp, and then make real")
	}
	return append([]string{node, script}, args...)
}

// A step is a call, and a pattern for all that the TypeScript client got for it.
type step struct{ tool, arguments, want string }

// throughGateway has the official client make the calls, over each transport.
func throughGateway(t *testing.T, prepare func(t *testing.T) (upstream []string, steps []step)) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Setenv("TOOLGEN_TOKEN", string(writersToken))
			upstream, steps := prepare(t)
			args := append([]string{"--data", t.TempDir(), "--"}, upstream...)
			server := map[string]any{"command": as("toolops", append([]string{"serve"}, args...)...)}
			if transport == "http" {
				address, _ := overHTTP(t, append([]string{"serve", "--http", "0"}, args...))
				server = map[string]any{"url": address, "token": writersToken}
			}
			var calls []string
			for _, s := range steps {
				calls = append(calls, fmt.Sprintf(`{"name":%q,"arguments":%s}`, s.tool, s.arguments))
			}
			configuration, err := json.Marshal(server)
			require.NoError(t, err)
			client, stderr := exec.Command(upstream[0], "testdata/real/client.mjs", string(configuration), "["+strings.Join(calls, ",")+"]"), newScreen()
			client.Stderr = stderr
			out, err := client.Output()
			require.NoError(t, err, "%s", stderr)

			seen := jsontree.MustParse(string(out))
			for i, result := range seen.Get("results").Items() {
				assert.Regexp(t, steps[i].want, strings.ReplaceAll(result.String(), `\"`, `"`), steps[i].tool)
			}
			assert.Equal(t, len(steps), seen.Get("results").Len())
			list, _ := runs(t, 0, append([]string{"tools", "--"}, upstream...)...)
			assert.Equal(t, jsontree.MustParse(list).Get("tools").Len(), seen.Get("tools").Len(), "every tool is served")
		})
	}
}

func TestRealFilesystemServer(t *testing.T) {
	throughGateway(t, func(t *testing.T) ([]string, []step) {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "dot.png"), []byte{0xff, 0xff, 0xff}, 0o600))
		write := func(content, key string) string {
			return `{"path":"a.txt","content":"` + content + `","idempotency_key":"` + key + `"}`
		}
		const move = `{"source":"a.txt","destination":"b.txt","idempotency_key":"4"}`
		return official(t, "server-filesystem", dir), []step{
			{"write_file", write("one", "1"), `"status":"ok".*"asked":true`},
			{"write_file", write("two", "2"), `"status":"ok"`},
			{"write_file", write("one", "3"), `"status":"ok"`},
			{"move_file", move, `Successfully moved`},
			{"move_file", move, `"replayed":true.*Successfully moved`},
			{"read_text_file", `{"path":"b.txt"}`, `"structuredContent":\{"status":"ok","result":\{"content":"one"\}\}`},
			{"read_text_file", `{"path":"a.txt"}`, `TOOL_FAILED.*ENOENT.*"isError":true`},
			{"read_text_file", `{"path":7,"head":"x"}`, `INVALID_ARGUMENTS`},
			{"read_media_file", `{"path":"dot.png"}`, `\{"type":"image","data":"////","mimeType":"image/png"\}`},
			{"directory_tree", `{"path":"."}`, `"status":"ok".*b\.txt`},
		}
	})
}

func TestRealMemoryServer(t *testing.T) {
	throughGateway(t, func(t *testing.T) ([]string, []step) {
		t.Setenv("MEMORY_FILE_PATH", filepath.Join(t.TempDir(), "memory.jsonl"))
		create := func(key string) string {
			return `{"entities":[{"name":"desk","entityType":"place","observations":["open"]}],"idempotency_key":"` + key + `"}`
		}
		const observe = `{"observations":[{"entityName":"hall","contents":["shut"]}],"idempotency_key":"3"}`
		return official(t, "server-memory"), []step{
			{"create_entities", create("1"), `"result":\{"entities":\[\{"name":"desk"`},
			{"create_entities", create("1"), `"replayed":true,"result":\{"entities":\[\{"name":"desk"`},
			{"create_entities", create("2"), `POSSIBLE_DUPLICATE`},
			{"add_observations", observe, `TOOL_FAILED.*hall not found.*repeat_key`},
			{"read_graph", `{}`, `"observations":\["open"\]`},
			{"delete_entities", `{"entityNames":["desk"],"idempotency_key":"4"}`, `"success":true.*"asked":true`},
			{"read_graph", `{}`, `"entities":\[\]`},
		}
	})
}

func TestRealEverythingServer(t *testing.T) {
	throughGateway(t, func(t *testing.T) ([]string, []step) {
		return official(t, "server-everything", "stdio"), []step{
			{"echo", `{"message":"hi"}`, `"result":"Echo: hi"`},
			{"get-sum", `{"a":1,"b":2.5}`, `is 3\.5`},
			{"get-tiny-image", `{}`, `"result":"Here.*"type":"image".*"type":"text","text":"The image above`},
			{"get-structured-content", `{"location":"Chicago"}`, `"structuredContent":\{"status":"ok","result":\{"temperature":\d+`},
			{"get-resource-links", `{"count":2}`, `("type":"resource_link".*){2}`},
			{"get-resource-reference", `{}`, `"type":"resource","resource":\{"uri":"demo://`},
			{"get-annotated-message", `{"messageType":"success","includeImage":true}`, `"type":"image".*"annotations":\{"audience":\["user"\]`},
			{"trigger-long-running-operation", `{"duration":1,"steps":3}`, `completed.*"progress":\[\d`},
		}
	})
}

// The suite's other scenarios are for what a gateway does not pass on, such as
// resources, prompts and sampling. The upstream is the Go SDK's fixture for it.
var protocolScenarios = map[string][]string{
	"2025-11-25": {"server-initialize", "server-session-lifecycle", "ping", "logging-set-level", "server-sse-multiple-streams"},
	"2026-07-28": {"server-stateless", "caching", "http-header-validation"},
}

var toolScenarios = []string{
	"tools-list", "tools-call-simple-text", "tools-call-image", "tools-call-audio", "tools-call-embedded-resource",
	"tools-call-mixed-content", "tools-call-error", "tools-call-with-progress", "dns-rebinding-protection",
}

// checksThatDoNotApply need a tool that samples a model, or prompts, or resources.
var checksThatDoNotApply = []string{
	"sep-2575-server-rejects-undeclared-capability", "sep-2575-missing-capability-http-400",
	"sep-2549-prompts-list-caching-hints", "sep-2549-resources-list-caching-hints", "sep-2549-resources-templates-list-caching-hints",
}

var failedCheck = regexp.MustCompile(`\[([\w-]+) *\] \S*FAILURE.*`)

func TestRealProtocolSuite(t *testing.T) {
	suite := official(t, "conformance", "server")
	fixture := filepath.Join(t.TempDir(), "fixture")
	out, err := exec.Command("go", "build", "-o", fixture, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput()
	require.NoError(t, err, "%s", out)

	// The fixture has no annotations, and the suite sends no keys.
	list, _ := runs(t, 0, "tools", "--", fixture)
	imported, err := importer.Import(strings.NewReader(list), importer.Options{Package: "fixture", Effect: model.Read})
	require.NoError(t, err)
	t.Setenv("TOOLGEN_TOKEN", string(writersToken))
	address, _ := overHTTP(t, []string{"serve", toolset(t, string(imported.CUE)), "--http", "0", "--data", t.TempDir(), "--", fixture})

	// Nor does it send a credential.
	target, err := url.Parse(address)
	require.NoError(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: writersToken, FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = target.Scheme, target.Host
		if r.Out.Body != nil { // the server closes it once the response starts, which could cut a stream short
			body, _ := io.ReadAll(r.Out.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
	}})
	t.Cleanup(proxy.Close)

	for revision, scenarios := range protocolScenarios {
		for _, scenario := range append(scenarios, toolScenarios...) {
			t.Run(revision+" "+scenario, func(t *testing.T) {
				run := command(append(suite, "--url", proxy.URL+"/mcp", "--spec-version", revision, "--scenario", scenario))
				run.Dir = t.TempDir()
				out, _ := run.CombinedOutput() // its checks are judged one by one
				assert.Regexp(t, `Passed: [1-9]`, string(out))
				for _, failure := range failedCheck.FindAllStringSubmatch(string(out), -1) {
					assert.Contains(t, checksThatDoNotApply, failure[1], "%s", failure[0])
				}
			})
		}
	}
}
