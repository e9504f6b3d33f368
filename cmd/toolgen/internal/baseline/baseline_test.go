package baseline_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/baseline"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
)

func git(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

func write(t *testing.T, name, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
	require.NoError(t, os.WriteFile(name, []byte(content), 0o644))
}

// repository commits two toolsets, one of which imports from its module and
// from a vendored package that git ignores.
func repository(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		testenv.Skip(t, "git is not installed")
	}
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	write(t, ".gitignore", "cue.mod/pkg\n")
	write(t, "cue.mod/module.cue", "module: \"example.com/m\"\nlanguage: version: \"v0.9.0\"\n")
	write(t, "cue.mod/pkg/example.org/ids/ids.cue", "package ids\n#ID: string\n")
	write(t, "types/types.cue", "package types\n#Limit: int & <=50\n")
	write(t, "my shop/tools.cue", `package shop
import ("example.com/m/types", "example.org/ids")
tools: list_orders: {effect: "read", input: {limit!: types.#Limit, after?: ids.#ID}}
`)
	write(t, "old/tools.cue", "package old\ntools: get_time: effect: \"read\"\n")
	git(t, "init", "-q", "-b", "main")
	git(t, "add", ".")
	git(t, "commit", "-qm", "First")
}

func TestARefIsReadWithItsImports(t *testing.T) {
	repository(t)
	write(t, "types/types.cue", "package types\n#Limit: int & <=20\n")
	status := git(t, "status", "--porcelain")
	t.Chdir("my shop")

	pairs, err := baseline.Load(t.Context(), "main", ".")
	require.NoError(t, err)
	limit := func(set *model.Toolset) model.Value { return set.Tools[0].Input.Fields[0].Type.Resolve().Max.Value }
	assert.Equal(t, []model.Value{"50", "20"}, []model.Value{limit(pairs[0].Before), limit(pairs[0].After)})
	assert.Equal(t, status, git(t, "status", "--porcelain"))
}

func TestARefIsReadWithTheFilesThatItEmbeds(t *testing.T) {
	repository(t)
	write(t, "cue.mod/module.cue", "module: \"example.com/m\"\nlanguage: version: \"v0.17.0\"\n")
	write(t, "notes/tools.cue", `@extern(embed)
package notes
import "example.com/m/limits"
tools: list_notes: {
	effect: "read"
	description: _ @embed(file="prose/list notes.txt", type=text)
	input: limit!: int & <=limits.values["most.json"]
}
`)
	write(t, "limits/limits.cue", "@extern(embed)\npackage limits\nvalues: _ @embed(glob=*.json)\n")
	save := func(description, most string) {
		write(t, "notes/prose/list notes.txt", description)
		write(t, "limits/most.json", most)
	}
	save("Then.", "50")
	git(t, "add", ".")
	git(t, "commit", "-qm", "Second")
	save("Now.", "20")

	pairs, err := baseline.Load(t.Context(), "main", "notes")
	require.NoError(t, err)
	embedded := func(set *model.Toolset) string {
		return set.Tools[0].Doc + string(set.Tools[0].Input.Fields[0].Type.Max.Value)
	}
	assert.Equal(t, []string{"Then.50", "Now.20"}, []string{embedded(pairs[0].Before), embedded(pairs[0].After)})
}

func TestAnAbsoluteLinkLeadsToTheFileAsItWas(t *testing.T) {
	repository(t)
	require.NoError(t, os.Mkdir("linked", 0o755))
	root := strings.TrimSpace(git(t, "rev-parse", "--show-toplevel"))
	require.NoError(t, os.Symlink(filepath.Join(root, "old", "tools.cue"), "linked/tools.cue"))
	git(t, "add", ".")
	git(t, "commit", "-qm", "Second")
	write(t, "old/tools.cue", "package old\ntools: get_date: effect: \"read\"\n")

	pairs, err := baseline.Load(t.Context(), "main", "linked")
	require.NoError(t, err)
	assert.Equal(t, []string{"get_time", "get_date"}, []string{pairs[0].Before.Tools[0].Name, pairs[0].After.Tools[0].Name})
}

func TestToolsetsThatAreNewOrGone(t *testing.T) {
	repository(t)
	require.NoError(t, os.RemoveAll("old"))
	write(t, "new/tools.cue", "package fresh\ntools: get_date: effect: \"read\"\n")

	for pattern, want := range map[string][]string{
		"./...": {"shop 1 1", "fresh 0 1", "old 1 0"},
		"new":   {"fresh 0 1"},
		"old":   {"old 1 0"},
	} {
		pairs, err := baseline.Load(t.Context(), "HEAD", pattern)
		require.NoError(t, err)
		var got []string
		for _, pair := range pairs {
			got = append(got, fmt.Sprint(pair.After.Package, " ", len(pair.Before.Tools), len(pair.After.Tools)))
		}
		assert.Equal(t, want, got)
	}
}

func TestErrors(t *testing.T) {
	repository(t)
	write(t, "old/tools.cue", "package old\ntools: get_time: effect: \"raed\"\n")
	_, err := baseline.Load(t.Context(), "HEAD", "old")
	_, ours := errors.AsType[model.Diagnostics](err)
	assert.True(t, ours, "a broken present version is a finding, not a removal")

	git(t, "commit", "-qam", "Break it")
	git(t, "branch", "types")
	write(t, "old/tools.cue", "package old\ntools: get_time: effect: \"read\"\n")
	for _, c := range [][3]string{
		{"HEAD", "old", "does not load:\nHEAD:old/tools.cue:2:"},
		{"mian", "old", "mian is neither a folder nor a git ref"},
		{"--help", "old", "--help is neither"},
		{"types", "old", "types is both a folder and a git ref"},
		{"HEAD", "types", "package types declares no tools"},
		{"HEAD", "nowhere/at/all", "there is no toolset in"},
		{"./types", "old", "there is no toolset in ./types"},
		{"HEAD", ".", "write ./... for those under it"},
	} {
		_, err := baseline.Load(t.Context(), c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestAHooksEnvironmentChangesNothing(t *testing.T) {
	repository(t)
	linked := filepath.Join(t.TempDir(), "linked")
	git(t, "worktree", "add", "-q", linked)
	t.Chdir(linked)
	write(t, "old/tools.cue", "package old\ntools: get_date: effect: \"read\"\n")
	gitDir := strings.TrimSpace(git(t, "rev-parse", "--absolute-git-dir"))
	relative, err := filepath.Rel(linked, gitDir)
	require.NoError(t, err)

	for name, env := range map[string]map[string]string{
		"a linked worktree": {"GIT_DIR": gitDir, "GIT_INDEX_FILE": filepath.Join(gitDir, "index")},
		"relative paths":    {"GIT_DIR": relative, "GIT_WORK_TREE": "."},
	} {
		t.Run(name, func(t *testing.T) {
			for key, value := range env {
				t.Setenv(key, value)
			}
			pairs, err := baseline.Load(t.Context(), "HEAD", "old")
			require.NoError(t, err)
			require.Len(t, pairs[0].Before.Tools, 1)
			assert.Equal(t, "get_time", pairs[0].Before.Tools[0].Name)
		})
	}

	t.Setenv("GIT_DIR", gitDir)
	t.Setenv("GIT_WORK_TREE", "types")
	_, err = baseline.Load(t.Context(), "HEAD", "old")
	assert.ErrorContains(t, err, "old is outside git's work tree")
}

func TestARefIsReadWithItsInstructions(t *testing.T) {
	repository(t)
	write(t, "old/instructions.md", "Then.")
	git(t, "add", ".")
	git(t, "commit", "-qm", "Second")
	write(t, "old/instructions.md", "Now.")
	pairs, err := baseline.Load(t.Context(), "main", "old")
	require.NoError(t, err)
	assert.Equal(t, []string{"Then.", "Now."}, []string{pairs[0].InstructionsBefore, pairs[0].InstructionsAfter})
}
