package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
)

func TestANumberKeepsItsDigitsThroughAnUpstream(t *testing.T) {
	t.Parallel()
	const numbers = `{"id":9007199254740993,"all":[0.12345678901234567891,123456789012345678901234567890,1.5]}`
	n := newNotes(t)
	n.change(t, `"integer"`, `"number"`)
	n.write(t, "result.json", `{"structuredContent":`+numbers+`}`)
	h := overStdio(t, n.args("serve", toolset(t, `package notes
tools: add_note: {
	effect: "non_idempotent_write", identity: "all"
	input: {text!: string, id!: number & <=9007199254740993}
	output: {id!: number, all!: [...number]}
}`)), nil)
	call := func(id string) string { return `{"text":"file","id":` + id + `,"idempotency_key":"` + id + `"}` }
	for _, id := range []string{"9007199254740992", "9007199254740993"} {
		assert.Equal(t, `{"status":"ok","result":`+numbers+`}`, h.call("add_note", call(id)).String())
		assert.Equal(t, `{"status":"ok","replayed":true,"result":`+numbers+`}`, h.call("add_note", call(id)).String())
		assert.Contains(t, n.lines("ledger"), `add_note {"text":"file","id":`+id+`}`)
	}
	assert.Equal(t, runtime.CodeInvalidArguments, h.ends("add_note", call("9007199254740993.1")))
}

func TestANumberKeepsItsDigitsThroughAnAPI(t *testing.T) {
	t.Parallel()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"path":%s,"body":%s}`, r.URL.Path[1:], body)
	}))
	t.Cleanup(api.Close)
	h := overStdio(t, []string{"serve", "--data", t.TempDir(), "--base-url", api.URL, toolset(t, `package shop
tools: pay: {
	effect: "non_idempotent_write", identity: "all", http: "POST /{id}"
	approval: when: sum: >=500
	input: {id!: number, sum!: number & <id}
	output: {path!: number, body!: sum!: number}
}`)}, nil)
	assert.Equal(t, `{"path":9007199254740993,"body":{"sum":1.000000000000000001}}`,
		h.call("pay", `{"id":9007199254740993,"sum":1.000000000000000001,"idempotency_key":"1"}`).Get("result").String())
	assert.Equal(t, runtime.CodeApprovalRequired, h.ends("pay", `{"id":9007199254740993,"sum":9007199254740992,"idempotency_key":"2"}`))
	assert.Equal(t, runtime.CodeApprovalRequired, h.ends("pay", `{"id":900,"sum":499.99999999999999999,"idempotency_key":"3"}`), "the API may round it")
}

func TestATimeKeepsItsSpelling(t *testing.T) {
	t.Parallel()
	const at = `"2024-01-01T00:00:00.120+00:00"`
	n := newNotes(t)
	n.change(t, `"id":{"type":"integer"}`, `"at":{}`)
	n.write(t, "result.json", `{"structuredContent":{"at":`+at+`}}`)
	h := overStdio(t, n.args("serve", toolset(t, `package notes
import "time"
tools: add_note: {effect: "non_idempotent_write", identity: "all", input: {text!: string, at!: time.Time}, output: at!: time.Time}`)), nil)
	call := func(at string) string { return `{"text":"file","at":` + at + `,"idempotency_key":"1"}` }
	assert.Equal(t, `{"status":"ok","result":{"at":`+at+`}}`, h.call("add_note", call(at)).String())
	assert.Equal(t, `{"status":"ok","replayed":true,"result":{"at":`+at+`}}`, h.call("add_note", call(`"2024-01-01T01:00:00.12+01:00"`)).String())
	assert.Equal(t, runtime.CodeInvalidArguments, h.ends("add_note", call(`"soon"`)))
	assert.Equal(t, []string{`add_note {"text":"file","at":` + at + `}`}, n.lines("ledger"))
}

func TestAnUpstreamAppliesItsOwnDefaults(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	n.change(t, `"id":{"type":"integer"}`, `"archived":{"default":true},"size":{"default":1},"parts":{"items":{"properties":{"shown":{"default":true}}}}`)
	h := overStdio(t, n.args("serve", toolset(t, `package notes
tools: add_note: {effect: "non_idempotent_write", identity: "all", input: {text!: string, archived: *true | bool, size: *5 | int, parts?: [...{shown: *true | bool}]}}`)), nil)
	h.call("add_note", `{"text":"a","archived":null,"parts":"[{},{\"shown\":true}]","idempotency_key":"1"}`)
	h.call("add_note", `{"text":"b","archived":true,"size":1,"idempotency_key":"2"}`)
	assert.Equal(t, []string{`add_note {"text":"a","size":5,"parts":[{},{"shown":true}]}`, `add_note {"text":"b","archived":true,"size":1}`}, n.lines("ledger"))
}

func TestNoDefaultIsPutInAnUpstreamsResult(t *testing.T) {
	t.Parallel()
	n := newNotes(t)
	n.change(t, `"description":"Read a note.",`, `"outputSchema":{"type":"object","$defs":{"N":{"type":"object","properties":{"paid":{"type":"boolean","default":false}}}},
		"properties":{"state":{"type":"string","default":"open"},"rows":{"type":"array","items":{"$ref":"#/$defs/N"}}}},`)
	h := overStdio(t, n.args("serve"), nil)
	for upstream, want := range map[string]string{`{"rows":[{},{"paid":false}]}`: `{"rows":[{},{"paid":false}]}`, `{"state":null}`: `{}`} {
		n.write(t, "result.json", `{"structuredContent":`+upstream+`}`)
		assert.Equal(t, `{"status":"ok","result":`+want+`}`, h.call("read_note", `{"text":"file"}`).String())
	}
	list, err := h.ListTools(t.Context(), nil)
	require.NoError(t, err)
	promised, err := json.Marshal(list.Tools[2].OutputSchema)
	require.NoError(t, err)
	assert.Contains(t, string(promised), "paid")
	assert.NotRegexp(t, `"required":\[[^]]*"(state|paid)"`, string(promised))
}

func TestNoBlockOfAnErrorShowsAHostValue(t *testing.T) {
	t.Parallel()
	blocks := func(account, id string) string {
		blob := base64.StdEncoding.EncodeToString([]byte("no " + account))
		return `{"type":"resource","resource":{"uri":"log:///` + account + `","text":"no ` + account + `"}},
			{"type":"resource","resource":{"uri":"log:///a","blob":"` + blob + `"}},
			{"type":"resource_link","uri":"log:///a","name":"` + account + `","size":42,"_meta":{"` + account + `":[` + id + `]}},
			{"type":"text","text":"no ` + account + `","annotations":{"audience":["user"]}},
			{"type":"image","mimeType":"image/png","data":"/42/"}`
	}
	n := newNotes(t)
	n.change(t, `{"text":{"type":"string"}}`, `{"text":{},"account":{},"id":{}}`)
	n.write(t, "result.json", `{"isError":true,"structuredContent":{"of":"acct_secret"},"content":[`+blocks("acct_secret", "42")+`]}`)
	dir := toolset(t, "package notes\n"+`tools: read_note: {effect: "read", input: {text?: string, account!: string @host(), id!: int @host()}}`)
	result := overStdio(t, n.args("serve", dir, "--host-arguments", `{"account":"acct_secret","id":42}`), nil).result("read_note", `{"text":"file"}`)
	assert.Equal(t, `{"of":"ACCOUNT"}`, replyOf(result).Get("message").Str())
	following, err := json.Marshal(result.Content[1:])
	require.NoError(t, err)
	assert.JSONEq(t, "["+blocks("ACCOUNT", `"ID"`)+"]", string(following))
}
