package starter

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAReleaseThatKnowsNoSourceStillWritesTheStarter(t *testing.T) {
	original := builtFrom
	t.Cleanup(func() { builtFrom = original })
	builtFrom = func() source { return source{} }

	module := t.TempDir()
	for _, dir := range []string{module, filepath.Join(module, "internal", "tools")} {
		s, err := Create(dir, Options{})
		require.NoError(t, err)
		assert.True(t, s.NeedsURL)
		assert.Equal(t, [][]string{{"go", "get", "-tool", toolgenTool + "@main"}, {"go", "mod", "tidy"}}, s.Setup)
		assert.FileExists(t, filepath.Join(dir, "tools.cue"))
	}
	mod, err := os.ReadFile(filepath.Join(module, "go.mod"))
	require.NoError(t, err)
	assert.NotContains(t, string(mod), "require")
}
