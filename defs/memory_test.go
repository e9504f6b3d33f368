package defs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
)

func TestABillionValuesAreRefusedBeforeTheyAreMade(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	_, err := loadText(inputFile("a!: or([for a in _r for b in _r for c in _r {a+b+c}]) ; _r: list.Range(0, 1000, 1)"))
	assert.ErrorContains(t, err, "expand to too many values")
}
