package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUnknownTopicIsMisuse(t *testing.T) {
	for line, want := range map[string]int{"help nope": 2, "completion nope": 2, "help settle": 0} {
		var out strings.Builder
		assert.Equal(t, want, run(t.Context(), strings.Fields(line), nil, &out, &out), "%s: %s", line, &out)
	}
}
