package defs

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"cuelang.org/go/cue/cuecontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

func TestTheDocsHaveTheSchemasKeys(t *testing.T) {
	page := manual.Read(t, "docs/tools.md")
	for _, name := range []string{"Tool", "Error", "Example", "Idempotency", "SLO", "Approval", "Upstream", "Options", "Target", "Lint", "Ignore"} {
		keys := fieldNames(schemaTypes()[name].Resolve())
		require.NotEmpty(t, keys, name)
		for _, key := range keys {
			assert.Contains(t, page.Text, "`"+key+"`")
		}
	}
}

func TestSchemaChecksAToolset(t *testing.T) {
	vet := func(tools string) error { return cuecontext.New().CompileString(Schema + tools).Validate() }
	assert.NoError(t, vet(`tools: a: {effect: "read", timeout: "1.5s", input: id!: int, errors: GONE: details: n!: int}`))
	assert.ErrorContains(t, vet(`tools: a: efect: "read"`), "not allowed")
	assert.ErrorContains(t, vet(`tools: a: timeout: "soon"`), "invalid value")
}

func TestTargetsAreTheDialects(t *testing.T) {
	var want []string
	for _, target := range dialect.Targets {
		want = append(want, string(target))
		assert.Contains(t, Schema, `"`+string(target)+`"`)
	}
	assert.ElementsMatch(t, want, model.Texts(schemaTypes()["TargetName"].Resolve().Enum))
}

func TestTheRuntimesCodesAreReserved(t *testing.T) {
	// Handlers report these too, so tools may declare them.
	want := append([]string{"PERMISSION_DENIED", "RATE_LIMITED", "SERVICE_UNAVAILABLE"}, reservedCodes...)
	declaration := regexp.MustCompile(`Code\w+ += "([A-Z_]+)"`)
	var got []string
	runtime := os.DirFS("../runtime")
	require.NoError(t, fs.WalkDir(runtime, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(runtime, path)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			got = append(got, string(match[1]))
		}
		return err
	}))
	assert.NotEmpty(t, got)
	assert.Subset(t, want, got)
}
