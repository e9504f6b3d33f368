package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
)

const clockCUE = "package clock\n\n// Tell the time.\ntools: get_time: {effect: \"read\", output: string}\n"

// enterFolder makes a folder of files, and makes it the current one.
func enterFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		saveFile(t, name, content)
	}
}

func saveFile(t *testing.T, name, content string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o777))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o666))
}

func fileText(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestGenerateThenCheck(t *testing.T) {
	enterFolder(t, map[string]string{"a/tools.cue": clockCUE, "a/b/tools.cue": clockCUE})
	assert.Equal(t, exitFindings, toolgen(t, "generate", "--check", "./...").status)
	assert.NoFileExists(t, "a/tools.json")

	got := toolgen(t, "generate", "./...")
	assert.Equal(t, exitFine, got.status, got.stderr)
	assert.Contains(t, got.stdout, "created "+filepath.FromSlash("a/b/tools.json"))
	assert.Equal(t, outcome{}, toolgen(t, "generate", "./..."))
	assert.Equal(t, outcome{}, toolgen(t, "generate", "--check", "./..."))
	t.Chdir("a")
	assert.Equal(t, outcome{}, toolgen(t, "generate", "--check"), "the output does not depend on where toolgen runs")

	saveFile(t, "tools.cue", strings.Replace(clockCUE, "Tell", "Guess", 1))
	got = toolgen(t, "generate", "--check")
	assert.Equal(t, exitFindings, got.status)
	assert.Regexp(t, `tools\.json:\d+:\d+: this generated file is out of date`, got.stderr)
}

func TestOutputWithoutItsCUEIsReportedAndKept(t *testing.T) {
	enterFolder(t, map[string]string{
		"a/tools.cue":               clockCUE + `toolgen: templates: "../t"`,
		"a/mine.go":                 "package clock\n",
		"t/client/call_gen.go.tmpl": "package client\n",
		"imported/tools.json":       "{}",
	})
	require.Equal(t, exitFine, toolgen(t, "generate", "./...").status)
	saveFile(t, "site/TOOLS.md", fileText(t, "a/TOOLS.md"))
	assert.Equal(t, outcome{}, toolgen(t, "generate", "./..."), "a template's output and a copy are no orphans")

	saveFile(t, "a/tools.cue", strings.Replace(clockCUE, "tools:", "tolos:", 1))
	assert.Equal(t, exitFindings, toolgen(t, "generate", "./...").status, "CUE that lost its tools is a mistake")

	require.NoError(t, os.Remove("a/tools.cue"))
	for _, args := range [][]string{{"generate", "--check", "./..."}, {"generate", "./..."}} {
		got := toolgen(t, args...)
		assert.Equal(t, exitFindings, got.status)
		for _, name := range []string{"a/tools.json", "a/types_gen.go", "a/client/call_gen.go"} {
			assert.Contains(t, got.stderr, filepath.FromSlash(name)+": this file was generated from CUE that is gone")
			assert.FileExists(t, name)
		}
		assert.NotRegexp(t, "mine|site|imported", got.stderr)
	}
}

func TestOneBadToolsetStopsThemAll(t *testing.T) {
	enterFolder(t, map[string]string{
		"a/tools.cue": clockCUE,
		"b/tools.cue": strings.Replace(clockCUE, "effect", "efect", 1),
		"c/tools.cue": clockCUE + `toolgen: templates: "absent"`,
	})
	got := toolgen(t, "generate", "./...")
	assert.Equal(t, exitFindings, got.status)
	assert.Contains(t, got.stderr, "did you mean effect?")
	assert.Contains(t, got.stderr, "template folder")
	assert.NoFileExists(t, "a/tools.json")
}

func TestGenerateMisuse(t *testing.T) {
	enterFolder(t, map[string]string{"tools.cue": clockCUE, "empty/x": ""})
	for _, args := range [][]string{{"absent"}, {"empty"}, {"tools.cue"}, {"--templates", "absent"}, {"--check", "--watch"}, {"--watch", "absent"}} {
		got := toolgen(t, append([]string{"generate"}, args...)...)
		assert.Equal(t, exitFailure, got.status, args)
		assert.NotEmpty(t, got.stderr, args)
	}
}

func TestImportedListIsNotOverwritten(t *testing.T) {
	const mine = `{"tools":[{"name":"get_time","inputSchema":{"type":"object"}}]}`
	enterFolder(t, map[string]string{"tools.cue": clockCUE, "tools.json": mine})
	got := toolgen(t, "generate")
	assert.Equal(t, exitFindings, got.status)
	assert.Contains(t, got.stderr, "if the CUE was imported from it")
	assert.Equal(t, mine, fileText(t, "tools.json"))
	assert.NoFileExists(t, "TOOLS.md")
}

func TestWatchFollowsDefinitionsTemplatesAndNewToolsets(t *testing.T) {
	enterFolder(t, map[string]string{"src/a/tools.cue": clockCUE, "house/x.txt.tmpl": "one"})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	output, w := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- run(ctx, []string{"generate", "--watch", "--templates", "house", "src/..."}, nil, w, w)
		_ = w.Close()
	}()
	lines := bufio.NewScanner(output)
	await := func(text string) {
		t.Helper()
		seen := false
		for lines.Scan() {
			seen = seen || strings.Contains(filepath.ToSlash(lines.Text()), text)
			if seen && strings.HasSuffix(lines.Text(), "Watching for changes.") {
				return
			}
		}
		require.FailNow(t, "never printed: "+text)
	}

	await("created src/a/x.txt")
	saveFile(t, "src/a/tools.cue", strings.Replace(clockCUE, "effect", "efect", 1))
	await("did you mean effect?")
	saveFile(t, "src/a/tools.cue", strings.Replace(clockCUE, "Tell", "Guess", 1))
	await("updated src/a/tools.json")
	saveFile(t, "house/x.txt.tmpl", "two")
	await("updated src/a/x.txt")
	saveFile(t, "src/b/c/tools.cue", clockCUE)
	await("created src/b/c/tools.json")

	require.NoError(t, os.RemoveAll("src"))
	await("there is no folder")
	saveFile(t, "src/cue.mod/module.cue", "module: \"example.com/m\"\nlanguage: version: \"v0.17.0\"")
	saveFile(t, "src/d/doc.txt", "First.")
	saveFile(t, "common/d.cue", "@extern(embed)\npackage d\ntools: get_a: {effect: \"read\", description: _ @embed(file=doc.txt, type=text)}")
	require.NoError(t, os.Symlink("../../common/d.cue", "src/d/d.cue"))
	await("created src/d/tools.json")
	saveFile(t, "src/d/doc.txt", "Second.")
	await("updated src/d/tools.json")
	saveFile(t, "common/d.cue", "package d\ntools: get_b: efect: \"read\"")
	await("did you mean effect?")

	cancel()
	_, _ = io.Copy(io.Discard, output)
	assert.Equal(t, exitFine, <-status)
}

func TestGoGenerateInAModuleOutsideTheCheckout(t *testing.T) {
	m := testmod.New(t)
	m.Write("clock/tools.cue", clockCUE)
	m.Write("clock/clock.go", `package clock

//go:generate go tool toolgen generate

import "context"

// Stopped does not compile until the types are generated.
type Stopped struct{}

func (Stopped) GetTime(context.Context, GetTimeInput) (GetTimeOutput, error) { return "noon", nil }
`)
	m.Write("main.go", `package main

import (
	"context"
	"fmt"

	"example.com/m/clock"
	"github.com/toolgen-dev/toolgen/runtime"
)

func main() {
	for _, h := range []clock.Handler{clock.Stopped{}, clock.Fake{}} {
		reg, err := runtime.New(runtime.WithTools(clock.Tools(h)))
		if err != nil {
			panic(err)
		}
		fmt.Printf("%s\n", reg.Call(context.Background(), runtime.Call{Name: "get_time"}).JSON())
	}
}
`)
	m.Go("generate", "./...")
	out := m.Go("run", ".")
	assert.Contains(t, out, `{"status":"ok","result":"noon"}`)
	assert.Contains(t, out, `"error":"NOT_IMPLEMENTED"`)
}

func TestGenerateWarnsOfGoInAnotherPackage(t *testing.T) {
	enterFolder(t, map[string]string{
		"tools.cue": clockCUE, "a_test.go": "package clock_test\n", "gen.go": "//go:build ignore\n\npackage main\n", "mine.go": "package clock\n\nfunc (",
	})
	assert.Empty(t, toolgen(t, "generate").stderr)

	saveFile(t, "mine.go", "package watch\n")
	got := toolgen(t, "generate")
	assert.Equal(t, exitFine, got.status)
	assert.Contains(t, got.stderr, "tools.cue:1:1: warning: the generated Go is in package clock and mine.go in package watch")
}

func TestAToolsetOfTheGatewayNeedsNoGo(t *testing.T) {
	enterFolder(t, map[string]string{
		"clock/tools.cue": clockCUE,
		"proxy/tools.cue": clockCUE + `toolgen: upstream: command: ["clock"]`,
	})
	assert.Equal(t, exitFine, toolgen(t, "generate", "./...").status)
	assert.NoFileExists(t, "proxy/tools.json")
	saveFile(t, "api/tools.cue", clockCUE+`tools: get_time: http: "GET /time"`)
	assert.Equal(t, outcome{}, toolgen(t, "generate", "--check", "./..."))

	saveFile(t, "pin/tools.cue", clockCUE)
	assert.Contains(t, toolgen(t, "generate", "--check", "./...").stderr, "name its server under toolgen: upstream")

	for _, dir := range []string{"proxy", "api"} {
		assert.Equal(t, exitFindings, toolgen(t, "generate", "--check", "./"+dir).status, "it is named")
		saveFile(t, dir+"/doc.go", "package clock\n")
		assert.Contains(t, toolgen(t, "generate", "--check", "./...").stderr, filepath.Join(dir, "tools.json"))
	}
}
