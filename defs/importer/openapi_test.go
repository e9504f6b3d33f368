package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuelang.org/go/cue/cuecontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/manual"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
)

// importDocument imports the api.yaml of an archive in testdata/openapi.
func importDocument(t *testing.T, name string, options importer.Options) (imported, *txtar.Archive) {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", "openapi", name+".txtar"))
	require.NoError(t, err)
	options.Package = name
	options.Files, err = txtar.FS(archive)
	require.NoError(t, err)
	return importText(t, string(section(archive, "api.yaml").Data), options), archive
}

func (i imported) tool(name string) *model.Tool {
	for _, tool := range i.set.Tools {
		if tool.Name == name {
			return tool
		}
	}
	return nil
}

func (i imported) names() (names []string) {
	for _, tool := range i.set.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestDocuments(t *testing.T) {
	for _, name := range []string{"shop", "swagger", "sloppy"} {
		t.Run(name, func(t *testing.T) {
			got, archive := importDocument(t, name, importer.Options{})
			requireGolden(t, filepath.Join("testdata", "openapi", name+".txtar"), archive, got)
			assert.NoError(t, cuecontext.New().CompileBytes(got.CUE).Err(), "CUE's own evaluator takes it")
		})
	}
}

func TestOnlyChoosesByIDTagOrPath(t *testing.T) {
	for glob, want := range map[string][]string{
		"createOrder":  {"create_order"},
		"set_*":        {"set_cover", "set_tags"},
		"ORDERS":       {"list_orders"},
		"/orders/*":    {"order_update", "delete_orders_by_note"},
		"PUT /photos":  {"set_cover"},
		"pay,listOrd*": {"list_orders", "pay"},
	} {
		got, _ := importDocument(t, "shop", importer.Options{Only: strings.Split(glob, ",")})
		assert.Equal(t, want, got.names(), glob)
	}
	_, err := importer.Import(strings.NewReader(`[{"name":"find"},{"name":"wipe"}]`), importer.Options{Package: "p", Only: []string{"find", "wip"}})
	assert.EqualError(t, err, `no name, id, tag or path matches "wip"; did you mean "wipe"?`)
}

func TestEffectAndKeyCanBeDeclared(t *testing.T) {
	got, _ := importDocument(t, "swagger", importer.Options{IdempotencyKey: "food", Effect: model.Destructive})
	assert.Equal(t, []importer.Tool{
		{Name: "get_animals", Effect: model.Read, Assumed: true, Request: "GET /pens/{pen}/animals"},
		{Name: "add_animal", Effect: model.Destructive, Assumed: true, Request: "POST /pens/{pen}/animals", Key: "food"},
	}, got.Tools[:2])
	assert.EqualValues(t, "header", got.tool("add_animal").HTTP.Idempotency.In)
	assert.EqualValues(t, "body", got.tool("feed").HTTP.Idempotency.In)
	assert.Nil(t, got.tool("feed").Input.Field("food"))
}

func TestATeamOverridesTheDefaultsInItsOwnFile(t *testing.T) {
	got, _ := importDocument(t, "shop", importer.Options{})
	set, err := defs.LoadFiles(t.TempDir(), map[string][]byte{importer.FileName: got.CUE, "team.cue": []byte(`package shop
toolgen: http: base_url: "http://localhost:8080"
tools: create_order: {
	name:        "buy"
	description: "Buy."
	effect:      "destructive"
	identity: ["lines"]
	tags: ["sales"]
	input: coupon?: _ @pii()
	output: close({id?: _})
}
tools: order_update: effect: "idempotent_write"
tools: list_orders: input: {limit?: <=20, ids?: _|_}
tools: pay: http: idempotency: false
#OrderResult: placed?: _ @pii()
#OrderResult: parent?: _|_
`)})
	require.NoError(t, err)
	got.set = set
	order := got.tool("buy")
	assert.Equal(t, "http://localhost:8080", set.HTTP.BaseURL)
	assert.Equal(t, []any{"Buy.", model.Destructive, []string{"lines"}, []string{"sales"}}, []any{order.Doc, order.Effect, order.Identity.Fields, order.Tags})
	assert.True(t, order.Input.Resolve().Field("coupon").Type.PII)
	assert.Len(t, order.Output.Resolve().Fields, 1)
	assert.Equal(t, model.IdempotentWrite, got.tool("order_update").Effect)
	assert.NotEmpty(t, check.Value(got.tool("list_orders").Input, `{"limit":21}`))
	assert.Nil(t, got.tool("list_orders").Input.Field("ids"))
	assert.Empty(t, got.tool("pay").HTTP.Idempotency)
	listed := got.tool("list_orders").Output.Field("data").Type.Items.Resolve()
	assert.True(t, listed.Field("placed").Type.PII)
	assert.Nil(t, listed.Field("parent"))
}

func TestOnlyAnUneditedFileIsReplaceable(t *testing.T) {
	got, _ := importDocument(t, "swagger", importer.Options{})
	text := string(got.CUE)
	assert.True(t, importer.Replaceable([]byte(text)))
	assert.True(t, importer.Replaceable([]byte(strings.ReplaceAll(text, "\n", "\r\n"))))
	for _, edited := range []string{"", "// Mine.\n" + text, strings.Replace(text, "pen!", "cage!", 1), text + "x: 1\n"} {
		assert.False(t, importer.Replaceable([]byte(edited)))
	}
}

// web returns a document in which each of n schemas holds many of the others,
// and an operation lists each.
func web(n int) string {
	var paths, schemas []string
	for i := range n {
		members := []string{`"id":{"type":"string"}`, `"at":{"$ref":"#/components/schemas/Place"}`}
		for j := range 12 {
			members = append(members, fmt.Sprintf(`"m%d":{"$ref":"#/components/schemas/S%d"}`, j, (i+j+1)%n))
		}
		schemas = append(schemas, fmt.Sprintf(`"S%d":{"type":"object","properties":{%s}}`, i, strings.Join(members, ",")))
		paths = append(paths, fmt.Sprintf(`"/s%d":{"get":{"responses":{"200":{"content":{"application/json":{"schema":
			{"properties":{"data":{"items":{"$ref":"#/components/schemas/S%[1]d"}}}}}}}}}}`, i))
	}
	return `{"openapi":"3.1.0","paths":{` + strings.Join(paths, ",") + `},"components":{"schemas":{` + strings.Join(schemas, ",") +
		`,"Place":{"properties":{"city":{"type":"string"}}}}}}`
}

func TestOutputsStaySmallAndLoseNothing(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	got := importText(t, web(200), importer.Options{})
	for _, tool := range got.set.Tools {
		require.Less(t, len(gen.ToolJSON(tool)), 3000)
	}
	output := got.set.Tools[0].Output
	assert.NotNil(t, output.Field("data").Type.Items.Resolve().Field("at").Type.Resolve().Field("city"))
	assert.Empty(t, check.Value(output, `{"data":[{"m1":{"m2":{"id":"x"}}}]}`))
}

func TestAnOperationThatTheLoaderRefusesKeepsItsTool(t *testing.T) {
	t.Setenv("TOOLGEN_MAX_VALUES", "400")
	var branches []string
	for i := range 500 {
		branches = append(branches, fmt.Sprintf(`{"type":"string","pattern":"%d"}`, i))
	}
	schema := `{"type":"object","properties":{"a":{"anyOf":[` + strings.Join(branches, ",") + `]}}}`
	got := importText(t, `{"openapi":"3.0.0","paths":{"/a":{"get":{},"post":{"requestBody":{"content":{"application/json":{"schema":`+schema+`}}}}}}}`, importer.Options{})
	assert.Equal(t, []string{"get_a", "post_a"}, got.names())
	assert.Contains(t, got.warnings()[0], "not enforced: the whole of the body (toolgen refuses it: ")

	got = importText(t, "["+readTool("a", schema)+","+readTool("b", `{"type":"object"}`)+"]", importer.Options{})
	assert.Equal(t, []string{"a", "b"}, got.names())
	assert.Contains(t, got.warnings()[0], "not enforced: the whole of inputSchema (toolgen refuses it: ")
}

func TestConformanceOpenAPI(t *testing.T) {
	const operations = 2016
	var sets []*model.Toolset
	tools := 0
	for name, text := range corpus(t, "openapi/*.json", "openapi/*.y*ml") {
		got := importText(t, text, importer.Options{Package: "api_" + name})
		assert.True(t, got.Complete(), "%s: %v", name, got.warnings())
		sets, tools = append(sets, got.set), tools+len(got.set.Tools)
	}
	assert.Equal(t, operations, tools)
	generated(t, sets).Go("vet", "./...") // checks the types as a build does, in a fraction of its minutes
}

// BenchmarkOpenAPI imports and generates the corpus's largest document.
func BenchmarkOpenAPI(b *testing.B) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("TOOLGEN_CORPUS"), "openapi", "stripe.yaml"))
	if err != nil {
		b.Skip("set TOOLGEN_CORPUS to the folder that holds openapi/")
	}
	for b.Loop() {
		_, err := gen.Generate(importText(b, string(text), importer.Options{}).set, gen.Options{})
		require.NoError(b, err)
	}
}

func TestTheManualsDocument(t *testing.T) {
	page := manual.Read(t, "docs/openapi.md")
	got := importText(t, page.Code("yaml")[0], importer.Options{Package: "shop", Only: []string{"/refunds*"}})
	_, source, _ := strings.Cut(string(got.CUE), "\n\n")
	assert.Equal(t, page.Code("cue")[0], source)
	_, err := defs.LoadFiles(t.TempDir(), map[string][]byte{importer.FileName: got.CUE, "team.cue": []byte(page.Code("cue")[1])})
	assert.NoError(t, err)
}

func TestWhatASloppyDocumentMustNotLetThrough(t *testing.T) {
	got := importText(t, `openapi: 3.0.0
paths:
  /pay/:id/<int:n>:
    post:
      operationId: pay
      parameters:
        - {name: id, in: path, schema: {type: string, enum: [01234]}}
        - {name: n, in: path, schema: {type: integer, maximum: 010}}
        - {name: client_secret, in: query}
        - {name: key, in: query, description: Your API key.}
        - {name: token, in: query, description: Of the next page.}
        - {name: X-HTTP-Method-Override, in: header}
        - {name: _method, in: query}
        - {name: idempotency_key, in: query}
      requestBody: {content: {application/json: {schema: {type: object, properties: {api_key: {type: string}, has_password: {type: boolean}}}}}}
      responses: {default: {content: {application/json: {schema: {properties: {id: {}, cvc: {writeOnly: true}}}}}}}
    get:
      operationId: wipe
      parameters: [{name: X-HTTP-Method, in: header, required: true, schema: {enum: [DELETE]}}]
      responses: {default: {description: An error., content: {application/json: {schema: {properties: {code: {}}}}}}}
`, importer.Options{})
	pay := got.tool("pay")
	assert.Equal(t, "/pay/{id}/{n}", pay.HTTP.Path)
	assert.Empty(t, check.Value(pay.Input, `{"id":"01234","n":10}`))
	assert.Equal(t, []string{"id", "n", "token", "api_key", "has_password"}, pay.Identity.Fields)
	assert.Len(t, pay.Input.Fields, len(pay.Identity.Fields)+1)
	assert.True(t, pay.Input.Field("api_key").Type.PII)
	assert.False(t, pay.Input.Field("has_password").Type.PII)
	assert.Len(t, pay.Output.Fields, 1)
	assert.Equal(t, model.Destructive, got.tool("wipe").Effect)
	assert.Equal(t, model.Any, got.tool("wipe").Output.Kind)
}
