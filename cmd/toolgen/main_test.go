package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// An outcome is what a user sees of one command line.
type outcome struct {
	status         int
	stdout, stderr string
}

// toolgen runs a command line in this process.
func toolgen(t *testing.T, args ...string) outcome {
	t.Helper()
	return toolgenWithInput(t, "", args...)
}

func toolgenWithInput(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestVersion(t *testing.T) {
	got := toolgen(t, "--version")
	assert.Equal(t, exitFine, got.status)
	assert.Regexp(t, `^toolgen version \S+\n$`, got.stdout)
	assert.Equal(t, got, toolgen(t, "version"))
}

func TestMisusePointsToHelp(t *testing.T) {
	got := toolgen(t, "--colour")
	assert.Equal(t, outcome{exitFailure, "", "toolgen: unknown flag: --colour\nRun 'toolgen --help' for usage.\n"}, got)
}

func TestEveryCommandShowsExamples(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		assert.Contains(t, toolgen(t, cmd.Name(), "--help").stdout, "Examples:\n", cmd.Name())
	}
}

func TestAnUnknownTopicIsMisuse(t *testing.T) {
	for _, line := range []string{"help nope", "help templates nope", "completion nope", "templates nope"} {
		got := toolgen(t, strings.Fields(line)...)
		assert.Equal(t, exitFailure, got.status, line)
		assert.Contains(t, got.stderr, `"nope"`, line)
		assert.Empty(t, got.stdout, line)
	}
	for _, line := range []string{"help", "help templates eject", "completion"} {
		got := toolgen(t, strings.Fields(line)...)
		assert.Equal(t, exitFine, got.status, line)
		assert.Contains(t, got.stdout, "Usage:", line)
	}
}
