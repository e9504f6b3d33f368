package templates

import (
	"flag"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "2000")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var (
	harmlessTags = regexp.MustCompile(`</?(p|code|br|table|thead|tr|th)>|<!-- raw HTML omitted -->`)
	unseen       = strings.NewReplacer(" ", "", "\n", "", "\t", "", "\u00a0", "", "`", "")
)

// Rendered as GitHub's Markdown, escaped text has no markup and lost no character.
func TestEscapedTextStaysText(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList))
	pieces := append(strings.Split("\\`*_[]()<>&|~#$!-+=:.\"\n\t a1é", ""), "\n\n", "    ", "```", "---", "<b>", "&amp;", "1. ", "- ", "`x`", "[a](b)")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		for _, source := range []string{markdown(text), "| " + cell(text) + " |\n|---|"} {
			var page strings.Builder
			require.NoError(t, renderer.Convert([]byte(source), &page))
			shown := harmlessTags.ReplaceAllString(page.String(), "")
			require.NotContains(t, shown, "<", source)
			require.Equal(t, unseen.Replace(text), unseen.Replace(html.UnescapeString(shown)), source)
		}
	})
}

func TestEscapingLeavesPlainProseReadable(t *testing.T) {
	const text = "Call search_orders first (see `order_id`).\nIt's 1.5 times as fast, or more!"
	assert.Equal(t, text, markdown(text))
	assert.Equal(t, "One two<br>\\- three<br><br>four", cell("One\ntwo\n- three\n\nfour"))
}

func TestTextCannotReorderThePage(t *testing.T) {
	assert.Equal(t, "a\uFFFDb `\uFFFD`", markdown("a\u202Eb `\u2067`"))
}
