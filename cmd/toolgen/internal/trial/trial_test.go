package trial_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/trial"
	"github.com/toolgen-dev/toolgen/defs/model"
)

func check(t *testing.T, fields string) error {
	dir := t.TempDir()
	source := "package p\ntools: get: {effect: \"read\", input: {" + fields + "}}\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "tools.cue"), []byte(source), 0o644))
	return trial.Check(dir)
}

func TestASoundToolsetPasses(t *testing.T) {
	assert.NoError(t, check(t, "id!: int"))
}

func TestProblemsKeepTheirPlaces(t *testing.T) {
	var problems model.Diagnostics
	require.ErrorAs(t, check(t, "id!: integer"), &problems)
	assert.Equal(t, 2, problems[0].Pos.Line)
}

func TestAnOverflowOfCUEsStackIsAProblemLikeAnother(t *testing.T) {
	err := check(t, "x: and([{a!: true, if a == [] {b?: int}}, >=1])")
	assert.ErrorAs(t, err, new(model.Diagnostics))
	assert.ErrorContains(t, err, "recurses without end")
}
