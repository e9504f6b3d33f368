package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDiffFailsOnBreakingChangesOnly(t *testing.T) {
	inToolsets(t, map[string]string{
		"wide":   `tools: list_orders: {effect: "read", input: limit!: int & <=50}`,
		"narrow": `tools: list_orders: {effect: "read", input: limit!: int & <=20}`,
	})
	assert.Equal(t, outcome{exitFine, "No changes.\n", ""}, toolgen(t, "diff", "--against", "wide", "wide"))
	assert.Equal(t, exitFine, toolgen(t, "diff", "--against", "narrow", "wide").status)
	assert.Equal(t, exitFailure, toolgen(t, "diff", "wide").status)

	got := toolgen(t, "diff", "--against", "wide", "narrow")
	assert.Equal(t, exitFindings, got.status)
	assert.Contains(t, got.stdout, "tools.cue:3:45: list_orders input.limit: the maximum changed from 50 to 20 (input-narrowed)")
}

func TestDiffShowsTheChangeInTokens(t *testing.T) {
	inToolsets(t, map[string]string{
		"one": `tools: list_orders: effect: "read"`,
		"two": `tools: {list_orders: effect: "read", get_order: effect: "read"}`,
	})
	assert.Contains(t, toolgen(t, "diff", "--against", "one", "two").stdout, "About 35 tokens in every request, from 18 (+17): get_order +17.\n")
	assert.Contains(t, toolgen(t, "diff", "--against", "two", "one", "--format", "json").stdout, `"change": -17`)
}

func TestDiffShowsTheInstructions(t *testing.T) {
	enterFolder(t, map[string]string{
		"old/tools.cue": clockCUE, "old/instructions.md": "Be brief.\r\nAsk first.\r\n",
		"new/tools.cue": clockCUE, "new/instructions.md": "Be brief.\nAsk first.",
	})
	assert.Equal(t, "No changes.\n", toolgen(t, "diff", "--against", "old", "new").stdout)
	saveFile(t, "new/instructions.md", "Never ask.")
	got := toolgen(t, "diff", "--against", "old", "new")
	assert.Equal(t, exitFine, got.status)
	assert.Regexp(t, `(?s)new/instructions.md: clock: .* changed \(prose-changed\).*- Ask first.*\+ Never ask`, got.stdout)
}
