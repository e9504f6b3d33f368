package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWrongCommandLineSaysWhatToWrite(t *testing.T) {
	enterFolder(t, map[string]string{"go.mod": "module example.com/m\n", "clock/tools.cue": clockCUE, "old/clock/tools.cue": clockCUE})
	const above = "no CUE files in .; name a toolset's folder, such as clock, or all of them with ./...\n"
	for line, want := range map[string]string{
		"generate":                above,
		"lint":                    above,
		"generate clokc":          "there is no folder clokc; did you mean clock?\n",
		"stubs nowhere":           "there is no folder nowhere\n",
		"schema --for mcp ./...":  "this command takes one toolset; name one of clock, " + filepath.FromSlash("old/clock") + "\n",
		"import":                  "import needs FILE\nRun 'toolgen import --help' for usage.\n",
		"templates eject":         "eject needs BLOCK\n",
		"stubs clock old":         `"old" is one argument too many for stubs [DIR]` + "\n",
		"import a --effect write": "write one of read, idempotent_write, non_idempotent_write, destructive\n",
	} {
		got := toolgen(t, strings.Fields(line)...)
		assert.Equal(t, exitFailure, got.status, line)
		assert.Contains(t, got.stderr, want, line)
		assert.Empty(t, got.stdout, line)
	}
	assert.Equal(t, exitFine, toolgen(t, "schema", "--for", "mcp", "old/...").status, "a pattern may name the one toolset")
}
