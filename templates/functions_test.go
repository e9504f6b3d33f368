package templates_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/templates"
)

func render(t *testing.T, source string) string {
	set, err := defs.LoadFiles(".", map[string][]byte{"tools.cue": []byte(`package p

		// Do it, e.g. Monday. Then rest.
		tools: get_order: {
			effect: "read"
			timeout: "1h"
			input: {order_id?: int & >=1, mode: *"<a>" | "b"}
		}`)})
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "{tool}.txt.tmpl"), []byte(source), 0o666))
	tmpl, err := templates.Load(dir)
	require.NoError(t, err, source)
	files, err := gen.Generate(set, gen.Options{Templates: tmpl})
	require.NoError(t, err, source)
	return string(files["get_order.txt"])
}

func TestFunctions(t *testing.T) {
	for source, want := range map[string]string{
		`{{pascal "order_id"}} {{camel "order_id"}} {{snake "OrderID"}} {{upper .Effect}}`: "OrderID orderID order_id READ",

		`{{range .Input.Fields}}{{goType .}} {{goType .Type}};{{end}}`:    "*int64 int64;GetOrderInputMode GetOrderInputMode;",
		`{{with .Input.Field "order_id"}}{{schema .}} {{prose .}}{{end}}`: `{"type":"integer","minimum":1,"description":"At least 1."} At least 1.`,
		`{{(.Input.Field "mode").Type.Enum | json}}`:                      `["<a>","b"]`,
		`{{summary .Doc}} {{duration .Timeout}}`:                          "Do it, e.g. Monday. 1h",
		`{{wrap "# " "a\n\nb\u2028c"}}`:                                   "# a\n#\n# b\n# c",
		`{{prefix "  " "a\n\nb"}}`:                                        "  a\n\n  b",

		`{{wrap "# " "` + strings.Repeat("word ", 17) + `"}}`: "#" + strings.Repeat(" word", 15) + "\n# word word",
	} {
		assert.Equal(t, want, render(t, source))
	}
}

// The check before rendering must not refuse what text/template would run.
func TestValidTemplatesPassTheCheck(t *testing.T) {
	for source, want := range map[string]string{
		`{{$x := .Input}}{{if true}}{{$x = .}}{{end}}{{$x.Effect}}`:                                   "read",
		`{{$last := ""}}{{range .Input.Fields}}{{if $last}}{{$last.Name}}{{end}}{{$last = .}}{{end}}`: "order_id",
		`{{with .Output}}{{.Kind}}{{else with .Input}}{{.Kind}}{{else}}{{.Name}}{{end}}`:              "object",
		`{{range $i, $f := .Input.Fields}}{{$f.Name}}{{$.Name}}{{break}}{{end}}`:                      "order_idget_order",
		`{{(index .Input.Fields 1).Default.Text}} {{.Timeout.Minutes}} {{.Settings.effect.Line}}`:     "<a> 60 5",
		`{{range .Input.All}}{{.Kind}} {{end}}{{range 2}}{{.}}{{end}}`:                                "object integer string 01",
		`{{define "n"}}{{.Name}}{{end}}{{. | include "n"}} {{template "n" index .Input.Fields 0}}`:    "get_order order_id",
		`{{define "read"}}R{{end}}{{include (print .Effect) .}}`:                                      "R",
	} {
		assert.Equal(t, want, render(t, source))
	}
}

func TestTheReferenceHasEverySetting(t *testing.T) {
	files, err := gen.Generate(testdefs.Load(t, `tools: issue_refund: {
		effect: "non_idempotent_write", identity: "all", atomic: true, answer_within: "5s", max_result_bytes: 4096
		approval: {when: cents: >500, by: "other"}
		tags: ["billing"], requests: ["I was *charged* twice"]
		input: {account!: string @host(), cents!: int}
	}`), gen.Options{})
	require.NoError(t, err)
	model, host, _ := strings.Cut(string(files["TOOLS.md"]), "The host supplies these")
	for _, want := range []string{
		"a person other than the tenant must approve a call if cents is greater than 500.",
		"**Atomic:**", "after 5s a call answers", "at most 4096 bytes", "**Tags:** `billing`.", `"I was \*charged\* twice"`,
	} {
		assert.Contains(t, model, want)
	}
	assert.NotContains(t, model, "account")
	assert.Contains(t, host, "| `account` | string | yes |")
}

func TestTheReferenceTellsAUnionsFormsApartWithoutHostFields(t *testing.T) {
	files, err := gen.Generate(testdefs.Load(t, `tools: find: {
		effect: "read"
		input: close({account!: string @host(), id!: int}) | close({account!: string @host(), name!: string})
	}`), gen.Options{})
	require.NoError(t, err)
	model, _, _ := strings.Cut(string(files["TOOLS.md"]), "The host supplies these")
	assert.Contains(t, model, "Either an object with id or an object with name.")
	assert.NotContains(t, model, "account")
}

func TestOnlyThePackagesThatAreUsedAreImported(t *testing.T) {
	dir := t.TempDir()
	source := `{{$log := import "log"}}{{$url := import "net/url"}}{{$time := import "time"}}
// log.Print is not called.
func age(url struct{ At {{$time}}.Time }) any { return url.At }`
	require.NoError(t, os.WriteFile(filepath.Join(dir, "age_gen.go.tmpl"), []byte(source), 0o666))
	tmpl, err := templates.Load(dir)
	require.NoError(t, err)
	files, err := gen.Generate(testdefs.Load(t, `tools: find: effect: "read"`), gen.Options{Templates: tmpl})
	require.NoError(t, err)
	assert.Contains(t, string(files["age_gen.go"]), "import (\n\t\"time\"\n)")
}
