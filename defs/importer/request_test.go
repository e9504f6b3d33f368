package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// importPaths imports a document of which only the paths, and what follows them, are given.
func importPaths(t *testing.T, paths string) imported {
	t.Helper()
	return importText(t, "openapi: 3.0.3\nservers: [{url: 'https://api.example'}]\npaths: "+paths, importer.Options{})
}

func jsonBody(schema string) string {
	return "requestBody: {content: {application/json: {schema: " + schema + "}}}"
}

func TestAValueMustFitItsPathsTemplate(t *testing.T) {
	tool := importPaths(t, `{"/{name=shelves/*/books/**}/{copy=*}": {get: {}}}`).set.Tools[0]
	assert.Equal(t, "/{name...}/{copy}", tool.HTTP.Path)
	assert.Empty(t, check.Value(tool.Input, `{"name":"shelves/1/books/a/b","copy":"1"}`))
	assert.NotEmpty(t, check.Value(tool.Input, `{"name":"shelves/1","copy":"1"}`))
	assert.NotEmpty(t, check.Value(tool.Input, `{"name":"shelves/1/2/books/a","copy":"1"}`))
}

func TestAnOperationWithAnUnknownServerDoesNotGoToTheOthers(t *testing.T) {
	got := importPaths(t, `{/a: {get: {}}, /up: {post: {servers: [{url: "https://{bucket}.example"}]}}}`)
	assert.Equal(t, "https://unknown.invalid", got.tool("post_up").HTTP.BaseURL)
	assert.False(t, got.Complete())
}

func TestOnlyTheVersionOfTheAPIIsFixed(t *testing.T) {
	tool := importPaths(t, `{/a: {put: {parameters: [
  {name: X-Api-Version, in: header, schema: {default: 2}},
  {name: Shop-Version, in: header, schema: {default: "2030-01-31"}},
  {name: X-Expected-Version, in: header, required: true, schema: {type: integer, default: 0}}]}}}`).set.Tools[0]
	assert.Equal(t, map[string]string{"X-Api-Version": "2", "Shop-Version": "2030-01-31"}, tool.HTTP.Headers)
	assert.NotNil(t, tool.Input.Field("X-Expected-Version"))
}

func TestWhatCountsAsAnIdempotencyKey(t *testing.T) {
	for member, isKey := range map[string]bool{
		`idempotencyKey: {type: string}`: true,
		`request_id: {type: string, description: "Makes the call idempotent. It is not logged."}`: true,
		`request_id: {type: string, description: "For logs. It is not used for idempotency."}`:    false,
		`request_id: {type: string, description: "Idempotency isn't guaranteed."}`:                false,
		`request_id: {type: string, description: "Names a non-idempotent call."}`:                 false,
		`original_idempotency_key: {type: string}`:                                                false,
	} {
		tool := importPaths(t, `{/a: {post: {`+jsonBody(`{type: object, properties: {`+member+`}}`)+`}}}`).set.Tools[0]
		assert.Equal(t, isKey, tool.HTTP.Idempotency.In != "", member)
		assert.Equal(t, isKey, len(tool.Input.Resolve().Fields) == 0, member)
	}

	got := importPaths(t, `{/a: {
  get: {parameters: [{name: Idempotency-Key, in: header, required: true}]},
  patch: {parameters: [{name: X-Shop-Idempotency-Key, in: header}]},
  post: {parameters: [{name: id, in: query}, {name: ClientToken, in: query, description: Ensures idempotency.}]}}}`)
	assert.NotNil(t, got.tool("get_a").Input.Field("Idempotency-Key"), "a read has no key of its own to send")
	assert.Equal(t, "X-Shop-Idempotency-Key", got.tool("patch_a").HTTP.Idempotency.WireName)
	assert.Empty(t, got.Variables, "it is no credential")
	assert.Equal(t, []string{"id"}, got.tool("post_a").Identity.Fields)
}

func TestAToolsOwnKeyIsNoPartOfItsIdentity(t *testing.T) {
	got := importText(t, `[{"name":"pay","inputSchema":{"type":"object","properties":{"cents":{},"idempotency_key":{},"bankIdempotencyKey":{}}}}]`, importer.Options{})
	assert.Equal(t, model.Identity{Fields: []string{"cents"}}, got.set.Tools[0].Identity)
}

func TestAMappingGivesEachBranchItsTag(t *testing.T) {
	const mapping = `discriminator: {propertyName: type, mapping: {cat: "#/components/schemas/Cat", dog: Dog}}, `
	for _, c := range []struct{ onUnion, onBase, tag string }{
		{mapping, "", "{type: string}"},
		{"", mapping, "{type: string}"},
		{"", mapping, "{type: string, enum: [cat, dog]}"},
	} {
		input := importPaths(t, `{/a: {put: {`+jsonBody(`{`+c.onUnion+`oneOf: [{$ref: "#/components/schemas/Cat"}, {$ref: "#/components/schemas/Dog"}]}`)+`}}}
components:
  schemas:
    Pet: {`+c.onBase+`type: object, required: [type], properties: {type: `+c.tag+`}}
    Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {required: [lives], properties: {lives: {type: integer}}}]}
    Dog: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {bark: {type: boolean}}}]}`).set.Tools[0].Input
		assert.Equal(t, "type", input.Resolve().Tag(), c)
		assert.Empty(t, check.Value(input, `{"type":"cat","lives":9}`), c)
		assert.Empty(t, check.Value(input, `{"type":"dog","bark":true}`), c)
		assert.NotEmpty(t, check.Value(input, `{"type":"cat","bark":true}`), c)
	}
}

func TestAnEnumOfStringsKeepsWhatYAMLTakesForOtherValues(t *testing.T) {
	input := importPaths(t, `{/a: {get: {parameters: [{name: v, in: query, schema: {type: string, enum: [1.10, true, latest, +44, False]}}]}}}`).set.Tools[0].Input
	assert.Equal(t, []string{"1.10", "true", "latest", "+44", "False"}, model.Texts(input.Field("v").Type.Enum))
}

func TestABodyThatIsSentAsItIsGiven(t *testing.T) {
	got := importPaths(t, `{/a: {
  put: {requestBody: {content: {application/xml: {schema: {type: object, properties: {id: {}}}}}}},
  post: {requestBody: {content: {image/png: {schema: {type: string, format: binary, maxLength: 9}}, image/jpeg: {}}}}}}`)
	require.Len(t, got.Warnings, 2)
	assert.Contains(t, got.warnings()[0], "not enforced: the schema of a body of application/xml")
	assert.Contains(t, got.warnings()[1], "not enforced: the schema of a body of image/png")
	assert.Contains(t, got.tool("post_a").Input.Field("body").Doc, "It must be of the type image/png.")
}

func TestSwaggersMediaTypesMayHaveParameters(t *testing.T) {
	got := importText(t, `{swagger: "2.0", consumes: ["multipart/form-data; charset=utf-8"],
  paths: {/a: {post: {parameters: [{name: a, in: formData, type: string}]}}}}`, importer.Options{})
	assert.Equal(t, "multipart/form-data", got.set.Tools[0].HTTP.ContentType)
}

func TestATeamCanMendHowArgumentsAreSent(t *testing.T) {
	got := importPaths(t, `{/a: {post: {parameters: [{name: force, in: query}],
  requestBody: {content: {multipart/form-data: {schema: {type: object, properties: {a: {type: string}}}}}}}}}`)
	team := `package p, tools: post_a: http: {content_type: "json", arguments: force: in: "header"}`
	set, err := defs.LoadFiles(t.TempDir(), map[string][]byte{importer.FileName: got.CUE, "team.cue": []byte(team)})
	require.NoError(t, err)
	assert.Equal(t, "application/json header", fmt.Sprint(set.Tools[0].HTTP.ContentType, " ", set.Tools[0].HTTP.Arguments[0].In))
}

func TestYAMLThatCannotBeRead(t *testing.T) {
	for want, text := range map[string]string{
		"line 2 is not UTF-8; save the file as UTF-8": "openapi: 3.0.3\ninfo: caf\xe9",
		"the aliases stand for more than":             "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a,", 1000) + "]",
	} {
		_, err := importer.Import(strings.NewReader(text), importer.Options{Package: "p"})
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatMayBeAKeyIsNeitherACredentialNorInTheIdentity(t *testing.T) {
	got := importPaths(t, `{/a: {post: {parameters: [{name: id, in: query},
  {name: ClientToken, in: query, description: "Ensures idempotency, so that the call is not run twice."}]}}}`)
	assert.Empty(t, got.Variables)
	assert.Equal(t, []string{"id"}, got.tool("post_a").Identity.Fields)
}

func TestABodyThatIsABaseShowsItsChildren(t *testing.T) {
	inputFor := func(mapping string) *model.Type {
		return importPaths(t, `{/a: {put: {`+jsonBody(`{$ref: "#/components/schemas/Pet"}`)+`}}}
components:
  schemas:
    Pet: {discriminator: {propertyName: type, mapping: {`+mapping+`}}, type: object, required: [type], properties: {type: {type: string}}}
    Cat: {allOf: [{$ref: "#/components/schemas/Pet"}, {required: [lives], properties: {lives: {type: integer}}}]}
    Dog: {allOf: [{$ref: "#/components/schemas/Pet"}, {properties: {bark: {type: boolean}}}]}`).set.Tools[0].Input
	}
	input := inputFor(`cat: "#/components/schemas/Cat", dog: Dog, puppy: Dog, other: Pet`)
	for _, call := range []model.Value{`{"type":"cat","lives":9}`, `{"type":"puppy","bark":true}`, `{"type":"other"}`} {
		assert.Empty(t, check.Value(input, call), call)
	}
	for _, call := range []model.Value{`{"type":"cat"}`, `{"type":"dog","bark":1}`, `{"type":"fish"}`} {
		assert.NotEmpty(t, check.Value(input, call), call)
	}
	for _, partial := range []string{"", "cat: Cat", "cat: Cat, dog: Gone"} {
		assert.Empty(t, check.Value(inputFor(partial), `{"type":"Dog","bark":true}`), partial)
	}
}

func TestAPatternOfSegmentsIsAPathsTemplate(t *testing.T) {
	got := importPaths(t, `{"/v1/{name}:move/{id}": {post: {parameters: [
  {name: name, in: path, schema: {type: string, pattern: "shelves/[^/]+"}},
  {name: id, in: path, schema: {type: string, pattern: "[^/]+"}}]}}}`)
	assert.Empty(t, got.Warnings)
	tool := got.set.Tools[0]
	assert.Equal(t, "/v1/{name...}:move/{id}", tool.HTTP.Path)
	assert.Empty(t, check.Value(tool.Input, `{"name":"shelves/1","id":"1"}`))
	for _, arguments := range []model.Value{`{"name":"shelves/1/books/2","id":"1"}`, `{"name":"users/1/shelves/1","id":"1"}`} {
		assert.NotEmpty(t, check.Value(tool.Input, arguments), arguments)
	}
}

func TestABareObjectInAReplyIsAnyValue(t *testing.T) {
	reply := func(schema string) string {
		return `{get: {responses: {200: {content: {"*/*": {schema: ` + schema + `}}}}}}`
	}
	got := importPaths(t, `{/a: `+reply(`{type: object}`)+`, /b: `+reply(`{type: object, additionalProperties: {type: object}}`)+`}`)
	assert.Empty(t, check.Value(got.tool("get_a").Output, `[1]`))
	assert.Empty(t, check.Value(got.tool("get_b").Output, `{"count":1,"name":"a","inner":{}}`))
}
