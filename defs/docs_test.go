package defs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/templates"
)

var (
	firstCell   = regexp.MustCompile("^\\| `([^`]*)` \\|")
	description = regexp.MustCompile(`"description":"(\\.|[^"\\])*",|,?"description":"(\\.|[^"\\])*"`)
)

func TestLanguagePageIsTrue(t *testing.T) {
	page := manual.Read(t, "docs/language.md")
	definitions := page.Code("cue")[0]
	lines := strings.Split(page.Text, "\n")
	var header string
	rows := map[string]int{}
	for i, line := range lines {
		if strings.HasPrefix(line, "|---") {
			header = lines[i-1]
		}
		cell := firstCell.FindStringSubmatch(line)
		if cell == nil || !strings.HasPrefix(header, "| CUE |") {
			continue
		}
		rows[header]++
		set, err := loadText(inputFile(strings.ReplaceAll(cell[1], `\|`, "|") + " ; " + definitions))
		if header == "| CUE | Write instead |" {
			assert.ErrorAs(t, err, new(model.Diagnostics), line)
			continue
		}
		require.NoError(t, err, line)
		lines[i] = fmt.Sprintf("%s `%s` | %s |", cell[0], goCell(t, set), schemaCell(t, set.Tools[0]))
	}
	assert.Len(t, rows, 2, "both kinds of table are found")
	if *update {
		page.Text = strings.Join(lines, "\n")
		require.NoError(t, os.WriteFile(page.Path, []byte(page.Text), 0o644))
	}
	assert.Equal(t, page.Text, strings.Join(lines, "\n"), "run with -update")
	for _, format := range codec.Formats() {
		assert.Contains(t, page.Text, "`"+format+"`")
	}
}

// goCell lists the fields of the input's Go struct.
func goCell(t *testing.T, set *model.Toolset) string {
	const fields = `{{range $i, $f := .Input.Fields}}{{if $i}}; {{end}}{{.GoName}} {{goType .}}{{end}}`
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "{tool}.txt.tmpl"), []byte(fields), 0o666))
	tmpl, err := templates.Load(dir)
	require.NoError(t, err)
	files, err := gen.Generate(set, gen.Options{Templates: tmpl})
	require.NoError(t, err)
	return string(files[set.Tools[0].Name+".txt"])
}

// schemaCell is the schema of a sole field, or else the rules across fields.
func schemaCell(t *testing.T, tool *model.Tool) string {
	var root, properties map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(description.ReplaceAll(gen.InputSchema(tool), nil), &root))
	require.NoError(t, json.Unmarshal(root["properties"], &properties))
	shown := properties[tool.Input.Fields[0].Name]
	if len(properties) > 1 {
		for _, key := range []string{"type", "properties", "required", "additionalProperties"} {
			delete(root, key)
		}
		if len(root) == 0 {
			return "in words only"
		}
		shown, _ = json.Marshal(root)
	}
	return "`" + strings.NewReplacer("|", `\|`, `,"`, `, "`, `,{`, `, {`).Replace(string(shown)) + "`"
}

func TestToolsPageLoads(t *testing.T) {
	blocks := manual.Read(t, "docs/tools.md").Code("cue")
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		assert.NotEmpty(t, mustLoad(t, block).Tools)
	}
}

func TestAnOutputsDefaultIsFilledInOnlyWhereZeroIsRefused(t *testing.T) {
	type output struct{ Limit int64 }
	encode := func(limit codec.Type[int64]) ([]byte, codec.Report) {
		return codec.Of(codec.Struct(func(v *output) []codec.Member {
			return []codec.Member{codec.Defaulted("limit", &v.Limit, limit, `10`)}
		}), &output{}).
			Encode(nil, codec.Options{})
	}
	data, report := encode(codec.Int[int64]())
	require.NoError(t, report.Err())
	assert.Equal(t, `{"limit":0}`, string(data))
	data, report = encode(codec.Int[int64](codec.Min(1)))
	require.NoError(t, report.Err())
	assert.Equal(t, `{"limit":10}`, string(data))
}
