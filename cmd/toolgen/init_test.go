package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/load"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/manual"
	"github.com/toolgen-dev/toolgen/internal/starter"
	"github.com/toolgen-dev/toolgen/internal/testenv"
	"github.com/toolgen-dev/toolgen/internal/testmod"
)

// This runs the commands of the manual, as they are written there.
func TestGettingStarted(t *testing.T) {
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			testenv.Skip(t, program+" is not installed")
		}
	}
	page := manual.Read(t, "docs/getting-started.md")
	scripts := page.Code("sh")
	steps := strings.Split(strings.TrimSpace(scripts[0]), "\n")
	require.LessOrEqual(t, len(steps), 5)
	assert.Contains(t, manual.Read(t, "README.md").Code("sh"), scripts[0])

	scratch, empty := t.TempDir(), testmod.Dir(t)
	shell := func(dir, script string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = dir
		cmd.Env = append(cmd.Environ(), "GOWORK=off", "GOFLAGS=", "TOOLGEN_REPO="+filepath.Join(scratch, "origin"),
			"GOBIN="+scratch, "PATH="+scratch+string(os.PathListSeparator)+os.Getenv("PATH"), "GIT_CONFIG_GLOBAL="+os.DevNull)
		return cmd
	}
	run := func(dir, script string) string {
		out, err := shell(dir, script).CombinedOutput()
		require.NoError(t, err, "%s\n%s", script, out)
		return string(out)
	}
	// What is cloned is the work tree as it is now, committed or not.
	run(testmod.Checkout(t), `git init -q --bare "$TOOLGEN_REPO"
		export GIT_DIR="$TOOLGEN_REPO" GIT_WORK_TREE=.
		git add -A
		git -c user.name=test -c user.email=test@example.com commit -qm test`)
	for _, step := range steps[:len(steps)-1] {
		run(empty, step)
	}

	// Each session is a new server process, so the second call is a resend after a restart.
	for _, want := range []string{`{"status":"ok","result":`, `{"status":"ok","replayed":true,"result":`} {
		server := shell(empty, steps[len(steps)-1])
		server.Stderr = t.Output()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
		require.NoError(t, err)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
			Name: "adjust_stock", Arguments: map[string]any{"sku": "MUG-01", "change": 12, "idempotency_key": "a"},
		})
		require.NoError(t, err)
		assert.Equal(t, want+`{"sku":"MUG-01","quantity":12}}`, result.Content[0].(*mcp.TextContent).Text)
		require.NoError(t, session.Close())
	}
	shop := filepath.Join(empty, "shop")
	assert.Equal(t, 2, strings.Count(fileText(t, filepath.Join(shop, "data", "audit.jsonl")), `"tool":"adjust_stock"`))

	cue := filepath.Join(shop, "tools.cue")
	saveFile(t, cue, fileText(t, cue)+"\n"+page.Code("cue")[0])
	assert.Contains(t, run(shop, scripts[1]), "added DeleteProduct to shop.Service in service.go")
}

func TestStarterIsCleanAndCUEKnowsItsShape(t *testing.T) {
	enterFolder(t, nil)
	got := toolgen(t, "init", "My Shop")
	require.Equal(t, exitFine, got.status, got.stderr)
	assert.Contains(t, got.stdout, "cd 'My Shop'\n")
	t.Chdir("My Shop")
	assert.Contains(t, fileText(t, "go.mod"), "module example.com/myshop\n")
	assert.Equal(t, outcome{}, toolgen(t, "generate", "--check"))
	assert.Equal(t, outcome{}, toolgen(t, "lint"))

	vet := func() error { return cuecontext.New().BuildInstance(load.Instances([]string{"."}, nil)[0]).Validate() }
	assert.NoError(t, vet())
	saveFile(t, "more.cue", "package myshop\n\ntools: get_stock: timeuot: \"1s\"\n")
	assert.ErrorContains(t, vet(), "timeuot: field not allowed")
}

func TestInitInAModuleLeavesItsGoModAlone(t *testing.T) {
	const mod = "module example.com/mine\n\ngo 1.26\n"
	enterFolder(t, map[string]string{"go.mod": mod})
	got := toolgen(t, "init", "internal/type")
	require.Equal(t, exitFine, got.status, got.stderr)
	assert.Regexp(t, `go mod edit -require=\S+ '?-replace=.+ -tool=\S+\n  go mod tidy\n`, got.stdout)
	assert.Equal(t, mod, fileText(t, "go.mod"))
	assert.Contains(t, fileText(t, "internal/type/cmd/server/main.go"), `"example.com/mine/internal/type"`)
	assert.Contains(t, fileText(t, "internal/type/service.go"), "\npackage typetools\n")
}

func TestInitOverwritesNothing(t *testing.T) {
	for _, name := range []string{"TOOLS.md", "cmd/server/main.go", "main.go", "mine.cue", "go.sum"} {
		enterFolder(t, map[string]string{name: "mine"})
		got := toolgen(t, "init")
		assert.Equal(t, exitFailure, got.status, name)
		assert.Contains(t, got.stderr, filepath.FromSlash(name))
		assert.Equal(t, "mine", fileText(t, name))
		assert.NoFileExists(t, "tools.cue")
	}
}

func TestInitMisuse(t *testing.T) {
	enterFolder(t, nil)
	assert.Contains(t, toolgen(t, "init", "a", "--checkout", ".").stderr, "not a checkout of toolgen")
	assert.Contains(t, toolgen(t, "init", "a", "--module", "a b").stderr, "choose another --module")
	assert.NoDirExists(t, "a")
}

func TestInitFromAReleaseGivesTheManualsCommandsForFetchingToolgen(t *testing.T) {
	var out strings.Builder
	require.NoError(t, printNextSteps(&out, ".", &starter.Starter{NeedsURL: true}))
	for line := range strings.Lines(manual.Read(t, "docs/getting-started.md").Code("sh")[2]) {
		assert.Contains(t, out.String(), line)
	}
}
