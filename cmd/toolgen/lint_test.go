package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

// inToolsets changes to a new folder that has a subfolder for each source.
func inToolsets(t *testing.T, sources map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for dir, source := range sources {
		require.NoError(t, os.Mkdir(dir, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "tools.cue"), testdefs.File(source), 0o644))
	}
}

func TestLintFailsOnWarningsOnlyWhenAsked(t *testing.T) {
	inToolsets(t, map[string]string{
		"clean":  "// Say what day it is.\ntools: get_date: effect: \"read\"",
		"warned": `tools: get_time: effect: "read"`,
		"unsafe": "// Take it off the books.\ntools: delete_order: effect: \"read\"",
		"broken": `tools: get_date: effect: "raed"`,
	})
	assert.Equal(t, outcome{exitFine, "", ""}, toolgen(t, "lint", "--fail-on-warnings", "clean"))
	assert.Equal(t, exitFine, toolgen(t, "lint", "warned").status)
	assert.Equal(t, exitFindings, toolgen(t, "lint", "--fail-on-warnings", "warned").status)
	assert.Equal(t, exitFindings, toolgen(t, "lint", "unsafe").status)
	assert.Equal(t, exitFailure, toolgen(t, "lint", "--format", "xml", "clean").status)

	all := toolgen(t, "lint", "--format", "github", "./...")
	assert.Equal(t, exitFindings, all.status)
	assert.Regexp(t, `^::error file=\S*broken/tools.cue,line=3.*\n::error file=\S*unsafe/.*\n::warning file=\S*warned/.*\n$`, all.stdout)
}

func TestLintListsAHabitInFullOnlyWhenAsked(t *testing.T) {
	inToolsets(t, map[string]string{"a": `for n in list.Range(0, 12, 1) {tools: "get_part\(n)": effect: "read"}`})
	for _, format := range []string{"text", "json", "github"} {
		assert.Equal(t, 1, strings.Count(toolgen(t, "lint", "a", "--format", format).stdout, "missing-description"), format)
		assert.Equal(t, 12, strings.Count(toolgen(t, "lint", "a", "--format", format, "--all").stdout, "missing-description"), format)
	}
}

func TestLintExplains(t *testing.T) {
	assert.Regexp(t, `(?s)^approval-off \(warning\): .*Bad:.*approval: false.*Good:`, toolgen(t, "lint", "--explain", "approval-off").stdout)
	assert.Equal(t, outcome{exitFailure, "", "toolgen: there is no rule \"VERB_NOUN\"; did you mean verb-noun?\n"}, toolgen(t, "lint", "--explain", "VERB_NOUN"))
	assert.Contains(t, toolgen(t, "lint", "--rules").stdout, "unused-ignore")
}

func TestTheExampleLintsClean(t *testing.T) {
	assert.Equal(t, outcome{exitFine, "", ""}, toolgen(t, "lint", "--fail-on-warnings", "../../example/desk"))
}

func TestLintFindsNamesThatClashAcrossToolsets(t *testing.T) {
	const date = "// Say what day it is.\ntools: get_date: effect: \"read\""
	inToolsets(t, map[string]string{"a": date, "b": date})
	assert.Contains(t, toolgen(t, "lint", "./...").stdout, "the toolset in a has a tool named get_date too (name-clash)")
	assert.Empty(t, toolgen(t, "lint", "b").stdout)
}

func TestLintSendsNobodyToEditAnImportedFile(t *testing.T) {
	const elsewhere = "in a file of your own"
	inToolsets(t, map[string]string{"own": `tools: get_time: effect: "read"`})
	toolgenWithInput(t, `{"openapi":"3.1.0","paths":{"/a":{"get":{"operationId":"getA","parameters":[{"name":"q","in":"query","schema":{"type":"string"}}]}}}}`,
		"import", "-", "--out", "api")
	assert.Contains(t, toolgen(t, "lint", "api").stdout, "add strings.MaxRunes(N) ("+elsewhere)
	assert.NotContains(t, toolgen(t, "lint", "own").stdout, elsewhere)
	t.Chdir("api")
	assert.Contains(t, toolgen(t, "lint").stdout, elsewhere)
}
