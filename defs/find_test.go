package defs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
)

func TestFind(t *testing.T) {
	extract(t, shopModule+`
-- billing/testdata/t.cue --
tools: a: {}
-- broken/t.cue --
package broken
tools: {{{
-- pattern/t.cue --
package pattern
tools: [string]: timeout: "5s"
-- looped/t.cue --
package looped
for name in ["a"] {
	// A tool.
	tools: (name): effect: "read"
}
`)
	dirs, err := defs.Find("types", "./...", "billing/")
	require.NoError(t, err)
	assert.Equal(t, []string{"types", "billing", "broken", "looped"}, dirs)

	_, err = defs.Find("types/...")
	assert.EqualError(t, err, "no CUE under types declares tools")
	_, err = defs.Find("shared.cue")
	assert.EqualError(t, err, "shared.cue is a file; name the toolset's folder, .")
}

func TestFindSeesToolsHoweverTheyAreLaidOut(t *testing.T) {
	const tool = `tools: a: effect: "read"`
	for text, found := range map[string]bool{
		"\n  " + tool:      true,
		", x: 1, " + tool:  true,
		"\n{" + tool + "}": true,
		"\nif true if true {\n_n: 1\n" + tool + "\n}": true,
		"\n_base\n_base: " + tool:                     true,
		"\n_base: " + tool:                            false,
		"\n_base\n_base: n: 1":                        false,
		"\ntools: {[N=string]: title: N}":             false,
		"\ntools: [\"hammer\"]":                       false,
	} {
		t.Run(text, func(t *testing.T) {
			extract(t, "-- p/t.cue --\npackage p"+text)
			dirs, _ := defs.Find("./...")
			assert.Equal(t, found, len(dirs) == 1)
		})
	}
}
