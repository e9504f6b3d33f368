package importer_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
)

func ExampleImport() {
	list := `{"tools": [{
		"name": "find_book",
		"description": "Find books by title.",
		"annotations": {"readOnlyHint": true},
		"inputSchema": {"type": "object", "properties": {"limit": {"type": "integer", "maximum": 50, "default": 10}}}
	}]}`
	result, err := importer.Import(strings.NewReader(list), importer.Options{Package: "library", Close: true})
	if err != nil {
		panic(err)
	}
	fmt.Print(string(result.CUE))
	// Output:
	// package library
	//
	// // Find books by title.
	// tools: find_book: {
	// 	effect: "read"
	// 	input: {
	// 		limit: *10 | int & <=50
	// 	}
	// 	output: _
	// }
}

func TestEveryWrappingGivesTheSameCUE(t *testing.T) {
	const (
		schema = `{"type":"object","properties":{"q":{"type":"string","description":"Thé query."}}}`
		head   = `"name":"find","description":"Find.",`
		mcp    = `{` + head + `"inputSchema":` + schema + `}`
		plain  = `{` + head + `"parameters":` + schema + `}`
	)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mcp)
	require.NoError(t, err)
	want := importText(t, mcp, importer.Options{})
	require.Equal(t, "Thé query.", want.set.Tools[0].Input.Field("q").Doc)

	for name, text := range map[string]string{
		"array":            `[` + mcp + `]`,
		"MCP":              `{"tools":[` + mcp + `]}`,
		"JSON-RPC":         `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + mcp + `]}}`,
		"pages":            `[{"tools":[],"nextCursor":"2"},{"tools":[` + mcp + `]}]`,
		"Anthropic":        `{"model":"m","tools":[{"type":"custom",` + head + `"input_schema":` + schema + `,"cache_control":{"type":"ephemeral"}}]}`,
		"OpenAI Responses": `[{"type":"function",` + head + `"parameters":` + schema + `,"strict":false}]`,
		"OpenAI namespace": `[{"type":"namespace","name":"n","description":"N.","tools":[` + plain + `]}]`,
		"OpenAI Chat":      `[{"type":"function","function":` + plain + `}]`,
		"OpenAI functions": `{"functions":[` + plain + `]}`,
		"Gemini":           `[{"functionDeclarations":[{` + head + `"parametersJsonSchema":` + schema + `}]}]`,
		"Gemini in Python": `{"function_declarations":[{` + head + `"parameters":` + strings.NewReplacer("object", "OBJECT", `"string"`, `"STRING","enum":null`).Replace(schema) + `}]}`,
		"Bedrock":          `{"toolConfig":{"tools":[{"toolSpec":{` + head + `"inputSchema":{"json":` + schema + `}}},{"cachePoint":{"type":"default"}}]}}`,
		"BOM and CRLF":     "\uFEFF[\r\n" + mcp + "\r\n]\r\n",
		"YAML":             "# Tools.\r\n---\r\ntools:\r\n- name: find\r\n  description: >\r\n    Find.\r\n  inputSchema: " + schema,
		"YAML documents":   "---\n" + mcp + "\n---\n",
		"UTF-16":           utf16,
	} {
		got := importText(t, text, importer.Options{})
		assert.Equal(t, string(want.CUE), string(got.CUE), name)
		assert.Empty(t, got.warnings(), name)
	}
}

func TestOnePageOfAListIsIncomplete(t *testing.T) {
	got := importText(t, `{"result":{"tools":[{"name":"a"}],"nextCursor":"2"}}`, importer.Options{})
	assert.False(t, got.Complete())
	assert.Contains(t, got.warnings()[0], "/result/nextCursor: this is one page of a longer list")
}

func TestClassComesFromHints(t *testing.T) {
	for hints, want := range map[string]importer.Tool{
		`"readOnlyHint":true,"destructiveHint":true`:    {Effect: model.Read},
		`"read_only_hint":true`:                         {Effect: model.Read},
		`"destructiveHint":false,"idempotentHint":true`: {Effect: model.IdempotentWrite},
		`"destructiveHint":false`:                       {Effect: model.NonIdempotentWrite},
		`"destructiveHint":true,"idempotentHint":true`:  {Effect: model.IdempotentWrite},
		`"destructiveHint":true`:                        {Effect: model.Destructive},
		`"idempotentHint":false`:                        {Effect: model.Destructive, Assumed: true},
		`"readOnlyHint":false`:                          {Effect: model.Destructive, Assumed: true},
		`"idempotentHint":true`:                         {Effect: model.IdempotentWrite, Assumed: true},
		`"title":"A","readOnlyHint":null`:               {Effect: model.Read, Assumed: true},
	} {
		got := importText(t, `[{"name":"a","annotations":{`+hints+`}}]`, importer.Options{Effect: model.Read})
		want.Name = "a"
		assert.Equal(t, []importer.Tool{want}, got.Tools, hints)
		assert.Equal(t, want.Effect, got.set.Tools[0].Effect, hints)
		assert.Equal(t, !want.Effect.Repeatable(), got.set.Tools[0].Identity.All, hints)
	}
	assert.Equal(t, model.Destructive, importText(t, `[{"name":"a"}]`, importer.Options{}).set.Tools[0].Effect)
}

func TestAToolThatOverwritesNeedsApproval(t *testing.T) {
	for hints, want := range map[string]bool{
		`"idempotentHint":true,"destructiveHint":true`: true, `"idempotentHint":true`: true, `"idempotentHint":true,"destructiveHint":false`: false,
	} {
		got := importText(t, `[{"name":"write_file","annotations":{`+hints+`}}]`, importer.Options{})
		assert.Equal(t, want, got.set.Tools[0].Approval, hints)
		assert.Equal(t, want, requireFixedPoint(t, got.set).set.Tools[0].Approval, hints)
	}
}

func TestOwnKeyAndDryRunArgumentsStay(t *testing.T) {
	const list = `[{"name":"pay","inputSchema":{"type":"object","properties":{"idempotency_key":{"type":"string"},"dry_run":{"type":"boolean"}}}}]`
	first := importText(t, list, importer.Options{})
	for _, got := range []imported{first, requireFixedPoint(t, first.set)} {
		tool := got.set.Tools[0]
		assert.NotNil(t, tool.Input.Field("idempotency_key"))
		assert.NotNil(t, tool.Input.Field("dry_run"))
		assert.Equal(t, "toolgen_idempotency_key", tool.KeyArgument)
	}
}

func TestIdentityOfAUnionLeavesOutItsKey(t *testing.T) {
	branch := func(name, required string) string {
		return fmt.Sprintf(`{"type":"object","additionalProperties":false,"required":[%s],
			"properties":{%q:{"type":"string"},"cents":{"type":"integer"},"idempotency_key":{"type":"string"}}}`, required, name)
	}
	list := fmt.Sprintf(`[{"name":"pay","inputSchema":{"anyOf":[%s,%s]}},{"name":"vague","inputSchema":{"anyOf":[%s,%s]}}]`,
		branch("card", `"card"`), branch("iban", `"iban"`), branch("card", ""), branch("iban", ""))
	got := importText(t, list, importer.Options{})
	assert.ElementsMatch(t, []string{"card", "iban", "cents"}, got.tool("pay").Identity.Fields)

	vague := got.tool("vague")
	assert.True(t, vague.Identity.All)
	assert.Equal(t, model.Union, vague.Input.Resolve().Kind)
	require.Len(t, got.Warnings, 1)
	assert.Contains(t, got.Warnings[0].Message, `its identity is "all"`)
}

func TestHandWrittenToolsetIsAFixedPoint(t *testing.T) {
	set, err := defs.LoadFiles(t.TempDir(), map[string][]byte{"a.cue": []byte(`package p
import ("strings", "struct", "time", "math")

// A shelf's code.
#Shelf: strings.HasPrefix("s_") & strings.MaxRunes(9) @example("s_1")
// A box, perhaps of boxes.
#Box: {name!: string, inside?: [...#Box]}

// Move stock.
tools: move_stock: {
	title: "Move", effect: "non_idempotent_write", identity: ["from"], dry_run_argument: true
	input: {
		from!: #Shelf
		to?: [...#Shelf] @deprecated(Use boxes.)
		"min-count"?: int
		low: *1 | int & >=1 & math.MultipleOf(1)
		// The most to move.
		high?: int & <=50 & >=low
		when?: null | time.Time
		box?: #Box
		by?: matchN(1, [string, int])
		struct.MaxFields(6)
		matchN(<=1, [{to!: _}, {box!: _}])
		if low == 1 {high!: _}
	}
	output: [...#Box]
	examples: [{input: {from: "s_1", high: 3}}]
} @deprecated(Use ship.)
tools: ship: {effect: "destructive", idempotency: key: "host"}
tools: mark: {effect: "idempotent_write", input: {a!: int} | {b!: string}, output: _}
`)})
	require.NoError(t, err)
	got := requireFixedPoint(t, set).set
	assert.Equal(t, "dry_run", got.Tools[0].DryRunArgument)
	assert.Equal(t, "Use ship.", got.Tools[0].Deprecated)
	assert.Equal(t, "The most to move.", got.Tools[0].Input.Field("high").Doc)
	assert.Len(t, got.Tools[0].Input.Comparisons, 1)
	assert.True(t, got.Tools[1].Idempotency.HostKey)
	assert.Nil(t, got.Tools[1].Output)
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func doublingAliases(levels int) string {
	text := "a0: &a0 [x]\n"
	for i := range levels {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestRefusals(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"the input is empty":              strings.NewReader(" \n"),
		"bad JSON at line 2, column 13":   strings.NewReader("[\n{\"name\":\"a\",}]"),
		"bad JSON at line 1, column 1:":   strings.NewReader("// Our tools.\n[\n{\"name\": \"a\"}]"),
		"not UTF-8":                       strings.NewReader("[{\"name\":\"\xe9\"}]"),
		"found no tools: expected":        strings.NewReader(`{"name":"my-package","version":"1.0.0"}`),
		`error reply, "Unauthorized"`:     strings.NewReader(`{"jsonrpc":"2.0","error":{"message":"Unauthorized"}}`),
		"bad YAML: line 2: ":              strings.NewReader("tools:\n\t- name: a"),
		"the anchor a holds itself":       strings.NewReader("tools: &a [*a]"),
		"the aliases stand for more than": strings.NewReader(doublingAliases(40)),
		"this is swagger 1.2":             strings.NewReader("swagger: 1.2"),
		"has no operation under paths":    strings.NewReader("openapi: 3.1.0"),
		"over 16 MiB":                     endless{},
	} {
		_, err := importer.Import(input, importer.Options{Package: "p"})
		assert.ErrorContains(t, err, want)
	}
	for _, name := range []string{"", "my-tools", "type", "let", "_x", "9a"} {
		assert.ErrorContains(t, importer.Options{Package: name}.Validate(), "cannot name a package", name)
	}
	assert.ErrorContains(t, importer.Options{Package: "p", Effect: "write"}.Validate(), `"write" is no effect`)
}

func FuzzImport(f *testing.F) {
	for _, archive := range archives(f) {
		f.Add(string(section(archive, "tools.json").Data))
	}
	for _, name := range []string{"shop", "swagger", "sloppy"} {
		archive, err := txtar.ParseFile("testdata/openapi/" + name + ".txtar")
		require.NoError(f, err)
		f.Add(string(section(archive, "api.yaml").Data))
	}
	for seed := range 20 {
		f.Add(readTool("t", randomInput(seed).String()))
	}
	f.Fuzz(func(t *testing.T, text string) { requireSurvives(t, text) })
}

// requireSurvives checks that whatever is a tool list imports to something that
// loads, with no schema given up that toolgen should have taken.
func requireSurvives(t *testing.T, text string) {
	t.Helper()
	result, err := importer.Import(strings.NewReader(text), importer.Options{Package: "p"})
	if err != nil {
		require.NotContains(t, err.Error(), "cannot form one toolset", text)
		return
	}
	for _, w := range result.Warnings {
		if strings.Contains(w.Message, "(toolgen refuses it") {
			require.Contains(t, w.Message, "no value", "the loader refuses only what admits nothing: %s", text)
		}
	}
}

func TestTheManualsExample(t *testing.T) {
	page := manual.Read(t, "docs/import.md")
	assert.Equal(t, page.Code("cue")[0], string(importText(t, page.Code("json")[0], importer.Options{Package: "library"}).CUE))
}
