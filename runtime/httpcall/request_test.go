package httpcall_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

// The expected forms are those of RFC 6570, on which OpenAPI's styles are built.
func TestStyles(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	values := []string{`"a b"`, `["a","b"]`, `{"x":1,"y":true}`}
	for _, c := range []struct {
		in, style string
		explode   bool
		want      [3]string
	}{
		{"path", "simple", false, [3]string{"/a%20b", "/a,b", "/x,1,y,true"}},
		{"path", "simple", true, [3]string{"/a%20b", "/a,b", "/x=1,y=true"}},
		{"path", "label", false, [3]string{"/.a%20b", "/.a,b", "/.x,1,y,true"}},
		{"path", "label", true, [3]string{"/.a%20b", "/.a.b", "/.x=1.y=true"}},
		{"path", "matrix", false, [3]string{"/;v=a%20b", "/;v=a,b", "/;v=x,1,y,true"}},
		{"path", "matrix", true, [3]string{"/;v=a%20b", "/;v=a;v=b", "/;x=1;y=true"}},
		{"query", "form", false, [3]string{"/?v=a%20b", "/?v=a,b", "/?v=x,1,y,true"}},
		{"query", "form", true, [3]string{"/?v=a%20b", "/?v=a&v=b", "/?x=1&y=true"}},
		{"query", "spaceDelimited", false, [3]string{"/?v=a%20b", "/?v=a%20b", "/?v=x%201%20y%20true"}},
		{"query", "pipeDelimited", false, [3]string{"/?v=a%20b", "/?v=a%7Cb", "/?v=x%7C1%7Cy%7Ctrue"}},
		{"query", "tabDelimited", false, [3]string{"/?v=a%20b", "/?v=a%09b", "/?v=x%091%09y%09true"}},
		{"query", "deepObject", true, [3]string{"/?v=a%20b", "/?v%5B0%5D=a&v%5B1%5D=b", "/?v%5Bx%5D=1&v%5By%5D=true"}},
		{"query", "json", false, [3]string{"/?v=%22a%20b%22", "/?v=%5B%22a%22%2C%22b%22%5D", "/?v=%7B%22x%22%3A1%2C%22y%22%3Atrue%7D"}},
		{"header", "simple", false, [3]string{"/a b", "/a,b", "/x,1,y,true"}},
		{"header", "simple", true, [3]string{"/a b", "/a,b", "/x=1,y=true"}},
		{"cookie", "form", false, [3]string{"/v=a%20b", "/v=a,b", "/v=x,1,y,true"}},
		{"cookie", "form", true, [3]string{"/v=a%20b", "/v=a; v=b", "/x=1; y=true"}},
	} {
		path := map[string]string{"path": "{v}"}[c.in]
		h := serve(t, fmt.Sprintf(`tools: get: {effect: "read", input: v!: _, http: {request: "GET /%s", arguments: v: {in: %q, style: %q, explode: %t}}}`,
			path, c.in, c.style, c.explode), httpcall.Options{BaseURL: server.URL})
		for i, value := range values {
			h.succeed("get", `{"v":`+value+`}`)
			got := server.only(t)
			assert.Equal(t, c.want[i], got.RequestURI+got.Header.Get("V")+got.Header.Get("Cookie"), "%+v", c)
		}
	}
}

func TestBodies(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	for _, c := range []struct{ name, input, http, arguments, line, contentType, body string }{
		{
			"members, renamed and defaulted", `id!: int, body_id?: string, note?: null | string, n: *2 | int, dry?: bool`,
			`request: "PATCH /o/{id}?beta=true", arguments: {body_id: name: "id", dry: in: "query"}`,
			`{"id":9007199254740993,"body_id":"<b>","note":null,"dry":false}`,
			"PATCH /o/9007199254740993?beta=true&dry=false", "application/json", `{"id":"<b>","note":null,"n":2}`,
		},
		{"no member given", `note?: string`, `request: "POST /o"`, `{}`, "POST /o", "application/json", `{}`},
		{"no body", `id!: int`, `request: "POST /o/{id}"`, `{"id":1}`, "POST /o/1", "", ""},
		{"open input", `...`, `request: "POST /o"`, `{"a":[1]}`, "POST /o", "application/json", `{"a":[1]}`},
		{"union input", `{a!: int} | {b!: int}`, `request: "DELETE /o", arguments: b: in: "body"`, `{"b":1}`, "DELETE /o", "application/json", `{"b":1}`},
		{
			"whole list", `ops!: [...int], v?: int`, `request: "PUT /o", body: "ops", content_type: "application/json-patch+json"`,
			`{"ops":[1],"v":2}`, "PUT /o?v=2", "application/json-patch+json", `[1]`,
		},
		{"whole body left out", `ops?: [...int]`, `request: "PUT /o", body: "ops"`, `{}`, "PUT /o", "", ""},
		{"text", `csv!: string`, `request: "PUT /o", body: "csv", content_type: "text/csv"`, `{"csv":"data:a/b,\n"}`, "PUT /o", "text/csv", "data:a/b,\n"},
		{
			"file", `f!: string`, `request: "PUT /o", body: "f", content_type: "image/png", arguments: f: file: true`,
			`{"f":"data:image/png;base64,AP8="}`, "PUT /o", "image/png", "\x00\xff",
		},
		{
			"form", `to!: string, tags?: [...string], rule?: {a!: int}`, `request: "POST /o", content_type: "form", arguments: rule: style: "json"`,
			`{"to":"+1 &=","tags":["a","b"],"rule":{"a":1}}`, "POST /o", "application/x-www-form-urlencoded", "to=%2B1%20%26%3D&tags=a&tags=b&rule=%7B%22a%22%3A1%7D",
		},
		{
			"deep form", `all!: {...}`, `request: "POST /o", content_type: "form", style: "deepObject", body: "all"`,
			`{"all":{"items":[{"q":2}],"note":null,"tags":[],"tax":{}}}`, "POST /o", "application/x-www-form-urlencoded", "items%5B0%5D%5Bq%5D=2&note=&tags=",
		},
		{"list of structs", `f!: [...{a!: int}]`, `request: "GET /o", arguments: f: explode: false`, `{"f":[{"a":1}]}`, "GET /o?f=%5B%7B%22a%22%3A1%7D%5D", "", ""},
		{"path with slashes", `p!: string`, `request: "GET /ü x/{p...}"`, `{"p":"a/b%2Fc.txt"}`, "GET /%C3%BC%20x/a/b%252Fc.txt", "", ""},
		{"slash beside odd text", `p!: string`, `request: "GET /ü/{p}.json"`, `{"p":"a/b"}`, "GET /%C3%BC/a%2Fb.json", "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := serve(t, fmt.Sprintf(`tools: x: {effect: "idempotent_write", input: {%s}, http: {%s}}`, c.input, c.http), httpcall.Options{BaseURL: server.URL})
			h.succeed("x", c.arguments)
			got := server.only(t)
			assert.Equal(t, []string{c.line, c.contentType, c.body}, []string{got.line(), got.Header.Get("Content-Type"), got.body})
		})
	}
}

const upload = `tools: upload: {
	effect: "idempotent_write"
	input: {files!: [...string], purpose?: string, meta?: {a!: int}, link?: [string]: bool}
	http: {request: "POST /files", content_type: "multipart", arguments: {files: {file: true, content_type: "text/csv"}, link: style: "deepObject"}}
}`

func TestMultipart(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, upload, httpcall.Options{BaseURL: server.URL})
	const arguments = `{"files":["a,b","data:image/png;name=my%20cat.png;base64,AP8","data:text/plain;charset=utf-8;name=n.txt,50% %41"],
		"purpose":"x\r\n--toolgen-boundary--\r\n","meta":{"a":1},"link":{"create":true}}`
	h.succeed("upload", arguments)
	got := server.only(t)
	_, parameters, err := mime.ParseMediaType(got.Header.Get("Content-Type"))
	require.NoError(t, err)
	var parts [][4]string
	for reader := multipart.NewReader(strings.NewReader(got.body), parameters["boundary"]); ; {
		part, err := reader.NextPart()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			break
		}
		content, _ := io.ReadAll(part)
		parts = append(parts, [4]string{part.FormName(), part.FileName(), part.Header.Get("Content-Type"), string(content)})
	}
	assert.Equal(t, [][4]string{
		{"files", "files", "text/csv", "a,b"},
		{"files", "my cat.png", "image/png", "\x00\xff"},
		{"files", "n.txt", "text/plain; charset=utf-8", "50% A"},
		{"purpose", "", "", "x\r\n--toolgen-boundary--\r\n"},
		{"meta", "", "application/json", `{"a":1}`},
		{"link[create]", "", "", "true"},
	}, parts)

	h.succeed("upload", arguments)
	assert.Equal(t, got.body, server.only(t).body, "a resend is the same request")
	assert.Contains(t, message(t, h.dryRun("upload", arguments)), "image/png\r\n\r\n[2 bytes]\r\n")
}

const everyPlace = `
toolgen: http: credentials: KEY: {type: "query", name: "api_key"}
toolgen: http: auth: []
tools: put: {
	effect: "idempotent_write"
	input: {
		id: *"1" | string, file: *"f" | string, q?: string, h?: string | [...string], c?: string, f?: string
		filter?: [string]: string, deep?: [string]: string, piped?: [...string], renamed?: int, ...
	}
	http: {request: "PUT /orders/{id}/files/{file...}?fixed=1", content_type: "form"}
	http: arguments: {
		q: in: "query", h: in: "header", c: in: "cookie", filter: in: "query", renamed: name: "wire"
		deep: style: "deepObject", piped: style: "pipeDelimited"
	}
}
`

func TestValuesWithNoSafeFormAreRefused(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, everyPlace+upload, httpcall.Options{BaseURL: server.URL})
	refused := func(tool, arguments string) {
		for _, result := range []runtime.Result{h.call(tool, arguments), h.dryRun(tool, arguments)} {
			assert.Equal(t, runtime.CodeInvalidArguments, result.Code(), arguments)
			assert.Contains(t, message(t, result), "No request was sent: "+strings.Split(arguments, `"`)[1]+" ", arguments)
		}
	}
	for _, arguments := range []string{
		`{"id":""}`, `{"id":"/"}`, `{"id":"."}`, `{"id":".."}`, `{"id":"../admin"}`, `{"id":"a\\..\\b"}`, `{"id":"..;x"}`, `{"id":"%2e%2e%2fadmin"}`,
		`{"file":"a/../../b"}`, `{"file":"/a"}`, `{"file":"a//b"}`, `{"file":"a/"}`,
		`{"h":"a\r\nX-Admin: 1"}`, `{"h":"\u0000"}`, `{"h":["a,b"]}`,
		`{"filter":{"q":"x"}}`, `{"filter":{"FIXED":"2"}}`, `{"filter":{"api_key":"x"}}`, `{"filter":{"f[]":"x"}}`,
		`{"deep":{"a][b":"x"}}`, `{"deep":{"":"x"}}`, `{"piped":["a|b"]}`, `{"wire":"not a number"}`, `{"_method":"DELETE"}`,
		`{"rest":{"` + strings.Repeat("k", 100_000) + `":[` + strings.Repeat("1,", 100_000) + `1]}}`,
	} {
		refused("put", arguments)
	}
	for _, arguments := range []string{
		`{"files":["data:a/b;name=x%22%0D%0AX:%20y,z"]}`, `{"files":["data:a/b;name=..%2Fx,z"]}`, `{"files":["data:a/b;base64,?"]}`,
		`{"link":{"a\"; name=\"purpose":true},"files":[]}`,
	} {
		refused("upload", arguments)
	}
	assert.Empty(t, server.take())
}

// The server's own parsers must find each value where it was put, and nothing else changed.
func TestAValueStaysInItsPlace(t *testing.T) {
	testenv.SeedRapid()
	mux := http.NewServeMux()
	mux.HandleFunc("PUT /v1/orders/{id}/files/{file...}", answer(200, "{}"))
	server := newAPI(t, mux.ServeHTTP)
	h := serve(t, everyPlace, httpcall.Options{BaseURL: server.URL + "/v1/"})
	pieces := rapid.SampledFrom([]string{"a", "é", "/", "\\", ".", "?", "#", "&", "=", ";", ",", "%", "%2F", "%2e", "+", " ", "@", ":", "{id}", "\r\n", `"`, "[", "]"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 4), func(p []string) string { return strings.Join(p, "") })
	sent := 0
	rapid.Check(t, func(t *rapid.T) {
		id, file, other := text.Draw(t, "id"), text.Draw(t, "file"), text.Draw(t, "other")
		result := h.call("put", fmt.Sprintf(`{"id":%s,"file":%s,"q":%[3]s,"h":%[3]s,"c":%[3]s,"f":%[3]s}`, quote(id), quote(file), quote(other)))
		got := server.take()
		if result.IsError() {
			require.Equal(t, runtime.CodeInvalidArguments, result.Code(), "%s", result)
			require.Empty(t, got)
			return
		}
		sent++
		require.Len(t, got, 1)
		r := got[0]
		form, _ := url.ParseQuery(r.body)
		require.Len(t, r.Cookies(), 1)
		cookie, _ := url.PathUnescape(r.Cookies()[0].Value)
		require.Equal(t,
			[]any{id, file, url.Values{"fixed": {"1"}, "q": {other}}, url.Values{"f": {other}}, strings.TrimSpace(other), other, 7},
			[]any{r.PathValue("id"), r.PathValue("file"), r.URL.Query(), form, r.Header.Get("H"), cookie, len(r.Header)})
	})
	assert.Greater(t, sent, 20)
}

func TestASlashLeadsToNoOtherTool(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `tools: [_]: {effect: "idempotent_write", input: id!: string}
tools: edit: http: "POST /orders/{id}"
tools: edit_again: http: "POST /orders/{id}?beta=1"
tools: refund: http: "POST /orders/{id}/refund/"
tools: cancel_line: {http: "POST /orders/{id}/lines/{line}:cancel", input: line!: int}
tools: put_note: http: "PUT /orders/{id}/note"
tools: edit_nested: http: "PATCH /orders/{id...}"
tools: patch_refund: http: "PATCH /orders/{id}/refund/"
tools: patch_line: {http: "PATCH /orders/{id}/lines/{line}:cancel", input: line!: int}`, httpcall.Options{BaseURL: server.URL + "/v1"})
	for _, tool := range []string{"edit", "edit_nested"} {
		for _, id := range []string{"7/refund", "7/refund/", "7/Refund", "7//refund", "7/lines/2:cancel"} {
			assert.Equal(t, runtime.CodeInvalidArguments, h.call(tool, `{"id":"`+id+`"}`).Code(), id)
		}
	}
	assert.Empty(t, server.take())
	for _, id := range []string{"group/project", "7/note", "7/lines/2"} {
		h.succeed("edit", `{"id":"`+id+`"}`)
		assert.Equal(t, "POST /v1/orders/"+strings.ReplaceAll(id, "/", "%2F"), server.only(t).line())
	}
}

func TestAValueNamesNoOtherToolsEndpoint(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `tools: [_]: effect: "idempotent_write"
tools: touch: {http: "POST /{team}/jobs/{id}", input: {team: *"a" | string, id!: string}}
tools: purge: {http: "POST /{team}/jobs/{id}:purge", input: {team: *"a" | string, id!: string}}
tools: purge_all: {http: "POST /{team}/jobs/purge-all", input: team: *"a" | string}
tools: admin: {http: "POST /admin/jobs/{id}", input: id!: string}`, httpcall.Options{BaseURL: server.URL})
	for arguments, blamed := range map[string]string{
		`{"id":"purge-all"}`: "id", `{"id":"Purge-All"}`: "id", `{"id":"7:purge"}`: "id", `{"team":"admin","id":"7"}`: "team",
	} {
		assert.Contains(t, message(t, h.call("touch", arguments)), "No request was sent: "+blamed+" must not", arguments)
	}
	assert.Empty(t, server.take())
	for tool, arguments := range map[string]string{"touch": `{"id":"purge"}`, "purge": `{"id":"7"}`, "purge_all": `{}`, "admin": `{"id":"7"}`} {
		h.succeed(tool, arguments)
	}
}

func TestAPlaceholderThatKeepsSlashesSpansSegments(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `tools: [_]: {effect: "idempotent_write", input: p!: string}
tools: touch: http: "POST /files/{p...}"
tools: purge: http: "POST /files/{p...}:purge"
tools: share: http: "POST /files/{p...}/share"
tools: rename: http: "PUT /dirs/{p}"
tools: replace_tree: http: "PUT /dirs/{p...}"`, httpcall.Options{BaseURL: server.URL})
	for _, c := range [][2]string{{"touch", "a/b:purge"}, {"touch", "a/b/c/share"}, {"rename", "a/b"}, {"replace_tree", "a"}} {
		assert.Equal(t, runtime.CodeInvalidArguments, h.call(c[0], `{"p":"`+c[1]+`"}`).Code(), c)
	}
	assert.Empty(t, server.take())
	for _, c := range [][2]string{{"touch", "a/share/b"}, {"purge", "a/b"}, {"share", "a/b"}, {"share", "a"}, {"rename", "a"}, {"replace_tree", "a/b"}} {
		h.succeed(c[0], `{"p":"`+c[1]+`"}`)
	}
}

func TestPunctuationAloneMakesNoReadAnotherTools(t *testing.T) {
	h := serve(t, `tools: [_]: effect: "read"
tools: commit: {http: "GET /commits/{ref}", input: ref!: string}
tools: patch: {http: "GET /commits/{ref}.{form}", input: {ref!: string, form!: "diff" | "patch"}}
tools: compare: {http: "GET /commits/{base}...{head}", input: {base!: string, head!: string}}
tools: export: {http: "GET /commits/{ref}.zip", input: ref!: string}`, httpcall.Options{BaseURL: newAPI(t, answer(200, "{}")).URL})
	h.succeed("commit", `{"ref":"v1.2"}`)
	h.succeed("patch", `{"ref":"v1.2","form":"diff"}`)
	h.succeed("compare", `{"base":"v1.2","head":"main"}`)
	assert.Equal(t, runtime.CodeInvalidArguments, h.call("commit", `{"ref":"main.zip"}`).Code())
}

func TestPartsThatAreJSONSaySo(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `tools: x: {effect: "idempotent_write", input: {pets?: [...{a!: int}], note?: string}
	http: {request: "POST /x", content_type: "multipart", arguments: note: content_type: "application/json"}}`, httpcall.Options{BaseURL: server.URL})
	for arguments, content := range map[string]string{`{"pets":[{"a":1}]}`: `{"a":1}`, `{"note":"hi"}`: `"hi"`, `{"note":"{\"a\": 1}"}`: `{"a": 1}`} {
		h.succeed("x", arguments)
		assert.Contains(t, server.only(t).body, "Content-Type: application/json\r\n\r\n"+content+"\r\n")
	}
}

func TestAFileIsSentAsItsDataURLSays(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `tools: x: {effect: "idempotent_write", input: f!: string
	http: {request: "PUT /x", body: "f", content_type: "image/png", arguments: f: file: true}}`, httpcall.Options{BaseURL: server.URL})
	for file, contentType := range map[string]string{
		"data:;base64,aGk=": "image/png", "data:,hi": "image/png", "data:text/plain; charset=utf-8; BASE64,aGk=": "image/png", "data:image/jpeg;base64,aGk=": "image/jpeg",
	} {
		h.succeed("x", `{"f":`+quote(file)+`}`)
		got := server.only(t)
		assert.Equal(t, []string{contentType, "hi"}, []string{got.Header.Get("Content-Type"), got.body}, file)
	}
	for _, file := range []string{"data:png;base64,aGk=", " data:image/png;base64,aGk=", "DATA:image/png;base64,aGk=", "data:image/png;name=a,b.png;base64,aGk="} {
		assert.Equal(t, runtime.CodeInvalidArguments, h.call("x", `{"f":`+quote(file)+`}`).Code(), file)
	}
}

func TestBaseURL(t *testing.T) {
	for _, c := range []struct{ toolset, tool, option, want string }{
		{"https://a.example/v1/", "", "", "PUT https://a.example/v1/x\n"},
		{"https://a.example/v1", "https://files.example", "", "PUT https://files.example/x\n"},
		{"https://a.example/v1", "https://files.example", "http://test.example:81", "PUT http://test.example:81/x\n"},
		{"https://a.example/v1", "/upload/", "", "PUT https://a.example/upload/x\n"},
		{"https://a.example/v1", "/", "", "PUT https://a.example/x\n"},
		{"https://a.example/v1", "/upload", "http://test.example", "PUT http://test.example/upload/x\n"},
		{"/api/v1", "", "http://test.example/", "PUT http://test.example/api/v1/x\n"},
		{"/api/v1", "", "http://test.example/git/api/v1", "PUT http://test.example/git/api/v1/x\n"},
	} {
		h := serve(t, fmt.Sprintf(`toolgen: http: base_url: %q, tools: x: {effect: "idempotent_write", http: {request: "PUT /x", base_url: %q}}`, c.toolset, c.tool),
			httpcall.Options{BaseURL: c.option})
		assert.Contains(t, message(t, h.dryRun("x", "{}")), c.want)
	}
	request := &httpcall.Request{Method: "GET", Path: "/x"}
	_, err := httpcall.New(httpcall.API{BaseURL: "/api"}, httpcall.Options{}, request)
	assert.ErrorContains(t, err, "GET /x has no host")
	_, err = httpcall.New(httpcall.API{}, httpcall.Options{BaseURL: "https://me:secret@a.example"}, request)
	assert.EqualError(t, err, "the base URL will not do: it holds a user or a password")
}

func TestADryRunShowsTheRequestThatIsThenSent(t *testing.T) {
	t.Setenv("TOKEN", "tok_0123456789")
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, `toolgen: http: {credentials: TOKEN: type: "bearer", headers: Version: "3", idempotency: header: "Idempotency-Key"}
tools: refund: {effect: "non_idempotent_write", identity: "all", input: {id!: string, cents!: int}, http: "POST /orders/{id}/refunds?v=1"}`,
		httpcall.Options{BaseURL: server.URL})
	const arguments = `{"id":"a/b","cents":5}`
	shown := message(t, h.dryRun("refund", arguments))
	assert.Empty(t, server.take())
	assert.Equal(t, "Dry run: nothing was changed. POST "+server.URL+`/orders/a%2Fb/refunds?v=1
Accept: application/json, */*;q=0.5
Authorization: Bearer [TOKEN]
Content-Type: application/json
Idempotency-Key: OPERATION_ID
User-Agent: toolgen
Version: 3

{"cents":5}`, shown)

	h.succeed("refund", arguments)
	got := server.only(t)
	assert.Regexp(t, "^op_", got.Header.Get("Idempotency-Key"))
	var sent strings.Builder
	require.NoError(t, got.Header.WriteSubset(&sent, map[string]bool{"Accept-Encoding": true, "Content-Length": true}))
	asShown := strings.NewReplacer("\r", "", "tok_0123456789", "[TOKEN]", got.Header.Get("Idempotency-Key"), "OPERATION_ID")
	assert.Equal(t, shown, "Dry run: nothing was changed. POST "+server.URL+got.RequestURI+"\n"+asShown.Replace(sent.String())+"\n"+got.body)
}

func TestPrivateValuesStayMaskedInEverySpelling(t *testing.T) {
	var records bytes.Buffer
	server := newAPI(t, func(w http.ResponseWriter, r *http.Request) { answer(400, quote("Bad: "+r.RequestURI))(w, r) })
	h := serve(t, `tools: [_]: {effect: "destructive", identity: "all", input: {who!: string @pii(), note!: string @pii(), scan!: string @pii()}}
tools: as_json: http: "POST /{who}"
tools: as_form: http: {request: "POST /{who}", content_type: "form"}
tools: as_parts: http: {request: "POST /{who}", content_type: "multipart", arguments: scan: file: true}
tools: as_file: http: {request: "POST /{who}", content_type: "text/plain", body: "scan", arguments: scan: file: true}`,
		httpcall.Options{BaseURL: server.URL}, runtime.WithAudit(&records))
	arguments := fmt.Sprintf(`{"who":"quill@example.com","note":"Zoë \"Wren\" Marsh","scan":"data:text/plain;base64,%s"}`,
		base64.StdEncoding.EncodeToString([]byte("passport 99")))
	var shown string
	for _, tool := range h.Tools() {
		h.dryRun(tool.Name(), arguments)
		request, _ := h.call(tool.Name(), arguments).Approval()
		waiting, err := h.Waiting(t.Context())
		require.NoError(t, err)
		shown += waiting[0].Preview
		require.NoError(t, h.Approve(t.Context(), request.ID, "on-call"))
		assert.Contains(t, message(t, h.call(tool.Name(), arguments)), "quill")
	}
	require.NoError(t, h.Shutdown(t.Context()))
	assert.Equal(t, 4, strings.Count(shown, "POST "))
	assert.NotRegexp(t, "quill|Wren|Marsh|passport", shown+records.String())
}
