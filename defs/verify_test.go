package defs

import (
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/stretchr/testify/assert"
)

func TestAPanicInCUEIsNoVerdict(t *testing.T) {
	small := cuecontext.New().CompileString("n!: <1")
	known, err := judge(small, `{"n":5}`, cue.Final())
	assert.True(t, known)
	assert.Error(t, err)

	var panics cue.Option // Validate calls it
	assert.Panics(t, func() { _ = small.Validate(panics) })
	known, _ = judge(small, `{"n":5}`, panics)
	assert.False(t, known)
}
