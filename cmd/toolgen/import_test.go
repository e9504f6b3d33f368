package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportWritesAToolsetThatGenerates(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("list.json", []byte(`[{"name":"ping","annotations":{"readOnlyHint":true}},{"name":"wipe"}]`), 0o666))

	assert.Equal(t, outcome{exitFine, "Wrote 2 tools to my-tools/tools.cue.\n" +
		"Review the effect of 1 tool whose annotations do not settle it:\n  wipe: destructive\n", ""},
		toolgen(t, "import", "list.json", "--out", "my-tools"))
	written, err := os.ReadFile("my-tools/tools.cue")
	require.NoError(t, err)
	assert.Contains(t, string(written), "package mytools\n")
	assert.Equal(t, exitFine, toolgen(t, "generate", "my-tools").status)
}

func TestImportOverwritesOnlyWhenAsked(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("tools.cue", []byte("mine"), 0o666))
	content := func() string {
		data, err := os.ReadFile("tools.cue")
		require.NoError(t, err)
		return string(data)
	}

	got := toolgenWithInput(t, `[{"name":"a"}]`, "import", "-")
	assert.Equal(t, outcome{exitFailure, "", "toolgen: tools.cue exists; choose another --out, or overwrite it with --force\n"}, got)
	assert.Equal(t, exitFailure, toolgenWithInput(t, `[{`, "import", "-", "--force").status)
	assert.Equal(t, "mine", content())

	assert.Equal(t, exitFine, toolgenWithInput(t, `[{"name":"a"}]`, "import", "-", "--force", "--package", "p", "--effect", "read").status)
	assert.Contains(t, content(), `effect: "read"`)

	assert.Contains(t, toolgenWithInput(t, `[{"name":"b"}]`, "import", "-", "--force", "--package", "p").stdout, "tools.cue.old2")
	kept, err := os.ReadFile("tools.cue.old")
	require.NoError(t, err)
	assert.Equal(t, "mine", string(kept))
}

func TestImportFailsOnlyOnWhatIsLost(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(property string) outcome {
		return toolgenWithInput(t, `{"name":"a\u001b[2J","inputSchema":{"type":"object","properties":{"v":`+property+`}}}`, "import", "-", "--force")
	}

	sloppy := run(`{"type":"string","default":null}`)
	assert.Equal(t, exitFine, sloppy.status)
	assert.Contains(t, sloppy.stderr, `warning: a\x1b[2J: /inputSchema/properties/v/default: `)
	assert.NotContains(t, sloppy.stdout, "\x1b")

	lossy := run(`{"type":"string","pattern":"a(?!b)"}`)
	assert.Equal(t, exitFindings, lossy.status)
	assert.Contains(t, lossy.stderr, "/inputSchema/properties/v/pattern: not enforced")
	assert.Contains(t, lossy.stdout, "Wrote 1 tool")
}

func TestImportJoinsTheGoPackageThatIsThere(t *testing.T) {
	enterFolder(t, map[string]string{"v2/doc.go": "package billing\n"})
	for dir, want := range map[string]string{"v2": "billing", "go": "gotools", "main": "maintools"} {
		require.Equal(t, exitFine, toolgenWithInput(t, `[{"name":"a"}]`, "import", "-", "--out", dir).status)
		assert.Contains(t, fileText(t, dir+"/tools.cue"), "package "+want+"\n")
	}
}

func TestImportingAgainKeepsTheTeamsFile(t *testing.T) {
	const document = `openapi: 3.1.0
paths: {/pay: {post: {operationId: pay, requestBody: {content: {application/json: {schema: {$ref: pay.yaml}}}}}}}`
	enterFolder(t, map[string]string{
		"spec/api.yaml": document, "spec/pay.yaml": "{\"type\": \"object\", \"properties\": {\"cents\": {\"type\": \"integer\"}}}",
		"bank/team.cue": "package bank\ntools: pay: identity: [\"cents\"]\n",
	})
	run := func() outcome { return toolgen(t, "import", "spec/api.yaml", "--out", "bank") }
	first := run()
	require.Equal(t, exitFine, first.status, first.stderr)
	assert.Contains(t, first.stdout, "Review the effect of 1 tool that took it from the method:\n  pay: non_idempotent_write (POST /pay)\nThe document declares no idempotency key.")
	require.NoError(t, os.CopyFS("before", os.DirFS("bank")))

	require.NoError(t, os.WriteFile("spec/pay.yaml", []byte("type: object\nproperties: {cents: {type: integer, minimum: 50}}"), 0o666))
	require.Equal(t, exitFine, run().status)
	assert.Contains(t, toolgen(t, "diff", "bank", "--against", "before").stdout, "pay input.cents: now has the minimum 50")

	require.NoError(t, os.WriteFile("spec/pay.yaml", []byte("type: object\nproperties: {euros: {type: integer}}"), 0o666))
	renamed := run()
	assert.Equal(t, exitFindings, renamed.status)
	assert.Regexp(t, `team.cue:2:\d+: .*input has no field "cents"`, renamed.stderr)

	require.NoError(t, os.WriteFile("bank/tools.cue", []byte(fileText(t, "bank/tools.cue")+"// Mine.\n"), 0o666))
	assert.Equal(t, exitFailure, run().status)
}

func TestImportingAgainFindsOverridesOfWhatIsGone(t *testing.T) {
	enterFolder(t, map[string]string{"bank/team.cue": "package bank\ntools: pay: {name: \"send\", input: phone?: _ @pii()}\n#PayerResult: iban?: _ @pii()\n"})
	run := func(field, schema string) outcome {
		return toolgenWithInput(t, `openapi: 3.1.0
paths: {/pay: {post: {operationId: pay, parameters: [{name: `+field+`, in: query}],
  responses: {200: {content: {application/json: {schema: {$ref: "#/components/schemas/`+schema+`"}}}}}}}}
components: {schemas: {`+schema+`: {properties: {iban: {type: string}}}}}`, "import", "-", "--out", "bank")
	}
	require.Equal(t, exitFine, run("phone", "Payer").status)
	require.Equal(t, exitFine, run("phone", "Payer").status)
	got := run("mobile", "Sender")
	assert.Equal(t, exitFindings, got.status)
	assert.Regexp(t, `team.cue:2:\d+: pay input.phone is gone from the API`, got.stderr)
	assert.Contains(t, got.stderr, "send output.iban has lost its @pii")
}

func TestImportingAgainFindsOverridesThatHoldForSomethingElse(t *testing.T) {
	post := func(path, id, more string) string { return `"` + path + `": {post: {operationId: ` + id + more + `}},` }
	const takesID = ", requestBody: {content: {application/json: {schema: {type: object, properties: {id: {}}}}}}"
	for want, versions := range map[string][2]string{
		"search: the request changed from POST /a to POST /b; see whether": {post("/a", "search", ""), post("/b", "search", "") + post("/a", "search1", "")},
		"search: how id is sent changed from (id in the path":              {post("/{id}", "search", ""), post("/{id}", "search", takesID)},
		"search is gone from the API":                                      {post("/a", "search", "") + post("/b", "b", ""), post("/b", "b", "")},
		"":                                                                 {post("/v1", "search", "") + post("/b", "b", ""), post("/v2", "search", "")},
	} {
		enterFolder(t, map[string]string{"api/team.cue": "package api\ntoolgen: http: base_url: \"http://localhost\"\ntools: search: effect: \"read\"\n"})
		run := func(paths string) outcome {
			return toolgenWithInput(t, "{openapi: 3.1.0, paths: {"+paths+"}}", "import", "-", "--out", "api")
		}
		require.Equal(t, exitFine, run(versions[0]).status)
		got := run(versions[1])
		assert.Equal(t, want == "", got.status == exitFine, got.stderr)
		assert.Contains(t, got.stderr, want)
	}
}
