package golang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/gen/golang"
	"github.com/toolgen-dev/toolgen/internal/testdefs"
)

func TestConstantsKeepTheirComments(t *testing.T) {
	files, err := golang.Files(testdefs.Load(t, `
		// Still being worked on.
		#Open: "open"
		#Status: #Open |
			// Nothing is left to do.
			"closed"
		tools: find: {effect: "read", output: #Status}`))
	require.NoError(t, err)
	assert.Contains(t, string(files["types_gen.go"]), `const (
	// Still being worked on.
	StatusOpen Status = "open"
	// Nothing is left to do.
	StatusClosed Status = "closed"
)`)
}
