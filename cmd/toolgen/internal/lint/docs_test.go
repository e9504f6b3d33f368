package lint_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/lint"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

var update = flag.Bool("update", false, "rewrite the rules in docs/lint.md")

// reference lists the rules. Their reasons and examples are left to --explain.
func reference() string {
	var table strings.Builder
	for _, rule := range lint.Rules() {
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", rule.ID, rule.Severity, rule.Summary)
	}
	return "\n## Rules\n\n| Rule | Default | Finds |\n|---|---|---|\n" + table.String()
}

func TestDocs(t *testing.T) {
	const marker = "<!-- Generated from the rules: go test ./cmd/toolgen/internal/lint -run TestDocs -update -->\n"
	page := manual.Read(t, "docs/lint.md")
	written, generated, ok := strings.Cut(page.Text, marker)
	require.True(t, ok)
	if *update {
		generated = reference()
		require.NoError(t, os.WriteFile(page.Path, []byte(written+marker+generated), 0o644))
	}
	assert.Equal(t, reference(), generated)

	settings := page.Code("cue")[0]
	assert.Empty(t, lint.Run(testdefs.Load(t, settings)))
}
