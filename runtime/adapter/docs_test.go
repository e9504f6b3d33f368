package adapter_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheManualsSnippetsAreExamples(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		return strings.NewReplacer("\t", "", "\r", "").Replace(string(data))
	}
	files, err := filepath.Glob("*/example_test.go")
	require.NoError(t, err)
	var examples string
	for _, file := range files {
		examples += read(file)
	}
	for _, page := range []string{"providers.md", "mcp.md"} {
		snippets := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read("../../docs/"+page), -1)
		assert.NotEmpty(t, snippets, page)
		for _, snippet := range snippets {
			assert.Contains(t, examples, snippet[1], page)
		}
	}
}
