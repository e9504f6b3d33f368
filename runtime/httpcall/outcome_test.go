package httpcall_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

const shop = `
#Order: {id?: string, total?: int, lines?: [...{sku?: string}]}
tools: get: {effect: "read", retries: 1, output: #Order, http: "GET /order"}
tools: set: {effect: "idempotent_write", retries: 1, input: n: *1 | int, output: #Order, http: "PUT /order"}
tools: pay: {effect: "non_idempotent_write", identity: "all", input: n: *1 | int, output: #Order, http: "POST /order"}
tools: keyed: {
	effect: "non_idempotent_write", identity: "all", input: name: *"Ann Lee" | string @pii(), output: #Order
	http: {request: "POST /order", idempotency: header: "Idempotency-Key"}
}
`

func TestWhatEachAnswerMeans(t *testing.T) {
	const unknown, failed, unavailable = runtime.CodeOutcomeUnknown, runtime.CodeToolFailed, runtime.CodeServiceUnavailable
	for _, c := range []struct {
		name          string
		answer        http.HandlerFunc
		get, set, pay string
	}{
		{"created", answer(201, "{}"), "", "", ""},
		{"not modified", answer(304, ""), "HTTP_304", "HTTP_304", "HTTP_304"},
		{"moved", answer(307, "", "Location", "/order"), "HTTP_307", failed, unknown},
		{"found", answer(302, "", "Location", "/order"), "HTTP_302", failed, unknown},
		{"invalid", answer(422, "{}"), "HTTP_422", "HTTP_422", "HTTP_422"},
		{"unauthorized", answer(401, "{}"), "PERMISSION_DENIED", "PERMISSION_DENIED", "PERMISSION_DENIED"},
		{"forbidden", answer(403, "{}"), "PERMISSION_DENIED", "PERMISSION_DENIED", "PERMISSION_DENIED"},
		{"proxy gave up", answer(408, "{}"), unavailable, failed, unknown},
		{"too many", answer(429, "{}"), "RATE_LIMITED", "RATE_LIMITED", "RATE_LIMITED"},
		{"broken", answer(500, "{}"), unavailable, failed, unknown},
		{"unavailable", answer(503, "{}", "Retry-After", "1"), unavailable, failed, unknown},
		{"lost reply", hangUp, failed, failed, unknown},
		{"cut reply", answer(200, `{"id":`, "Content-Length", "99"), failed, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := newAPI(t, c.answer)
			h := serve(t, shop, httpcall.Options{BaseURL: server.URL})
			assert.Equal(t, []string{c.get, c.set}, []string{h.call("get", "{}").Code(), h.call("set", "{}").Code()})
			server.take()
			result := h.call("pay", "{}")
			assert.Equal(t, c.pay, result.Code())
			assert.Equal(t, c.pay == unknown || c.pay == "PERMISSION_DENIED", result.Escalate())
			server.only(t)

			h.call("pay", "{}")
			assert.Equal(t, c.pay != unknown && c.pay != "", len(server.take()) == 1, "whether a resend goes out")
		})
	}
}

func TestAnErrorNamesTheFieldsThatAreWrong(t *testing.T) {
	for _, said := range []string{
		`{"message":{"name":["has already been taken"]},"error_code":5}`, `{"error":{"email":"is taken"},"code":5}`,
		`{"email":["Enter a valid email"],"description":["too long"]}`, `{"title":["This field is required."]}`,
	} {
		h := serve(t, shop, httpcall.Options{BaseURL: newAPI(t, answer(400, said)).URL})
		assert.Equal(t, "The API answered 400 Bad Request: "+said, message(t, h.call("get", "{}")))
	}
}

func TestAnErrorThatIsExplainedBringsNoRecord(t *testing.T) {
	for said, want := range map[string]string{
		`{"message":"Declined","address":["1 Main St"]}`:                         "Declined",
		`{"error":{"message":"Declined","former_names":["Ann Lee"]}}`:            "Declined",
		`{"message":"Declined","cause":{"card":"4242"}}`:                         "Declined",
		`{"error":{"reason":"Declined","error_data":{"a":["1 Main St"],"b":1}}}`: "Declined",
		`{"message":"Invalid","error":{"email":["is taken"]}}`:                   `{"message":"Invalid","error":{"email":["is taken"]}}`,
	} {
		h := serve(t, shop, httpcall.Options{BaseURL: newAPI(t, answer(400, said)).URL})
		assert.Equal(t, "The API answered 400 Bad Request: "+want, message(t, h.call("get", "{}")), said)
	}
}

func TestTextInAnotherCharsetIsNeverMisread(t *testing.T) {
	call := func(tool, contentType, body string) runtime.Result {
		server := newAPI(t, answer(200, body, "Content-Type", contentType))
		return serve(t, shop+`tools: text: {effect: "read", output: string, http: "GET /text"}`, httpcall.Options{BaseURL: server.URL}).call(tool, "{}")
	}
	assert.Contains(t, call("text", "text/plain;charset=windows-1251", "\xe4\xe0").String(), "да")
	assert.Contains(t, call("text", "text/plain;charset=ISO-8859-2", "\xb3").String(), "ł")
	assert.Contains(t, call("text", "text/plain;charset=ISO-8859-1", "\x80").String(), "€")
	assert.Contains(t, call("text", "text/plain;charset=UTF-16", "\xfe\xff\x00h\x00i").String(), "hi")
	for tool, contentType := range map[string]string{"text": "text/plain", "get": "application/json"} {
		result := call(tool, contentType+";charset=EUC-TW", "{\"id\":\"\x93\xfa\"}")
		assert.Equal(t, runtime.CodeToolFailed, result.Code(), result.String())
		assert.Contains(t, result.String(), "charset")
	}
	for _, c := range [][3]string{
		{"Shift_JIS", "\x93\xfa", "日"}, {"ISO-2022-JP", "\x1b$BF|\x1b(B", "日"}, {"EUC-KR", "\xc7\xd1", "한"}, {"Big5", "\xa4\xa4", "中"},
		{"GBK", "\xc4\xbf\xc7\xb0", "目前"}, {"GBK", "目·前", "目·前"}, {"UTF-16LE", "4\x040\x04", "да"}, {"UTF-16", "plain", "plain"},
		{"cp1251", "\xe4\xe0", "да"}, {"latin-1", "\xe9", "é"}, {"utf8mb4", "é", "é"},
	} {
		assert.JSONEq(t, `{"status":"ok","result":"`+c[2]+`"}`, call("text", "text/plain;charset="+c[0], c[1]).String(), c[0])
	}
	for charset, body := range map[string]string{"UTF-7": "+ZeVnLA-", "HZ-GB-2312": "~{VP~}"} {
		assert.Contains(t, call("text", "text/plain;charset="+charset, body).String(), "charset", charset)
	}
	written := call("pay", "application/json;charset=EUC-TW", "{\"id\":\"\x93\xfa\"}")
	assert.JSONEq(t, `{"status":"ok","message":"The call succeeded, but its result could not be read."}`, written.String())
}

func TestAReplyIsReadInItsCharset(t *testing.T) {
	for _, c := range []struct {
		status              int
		tool, charset, body string
	}{
		{200, "text", "ISO-8859-1", "caf\xe9"},
		{200, "text", "ISO-8859-1", "café"},
		{200, "text", "utf-16le", "c\x00a\x00f\x00\xe9\x00"},
		{200, "get", "windows-1252", "{\"id\":\"caf\xe9\"}"},
		{400, "get", "latin1", "No caf\xe9."},
	} {
		server := newAPI(t, answer(c.status, c.body, "Content-Type", "text/plain;charset="+c.charset))
		h := serve(t, shop+`tools: text: {effect: "read", output: string, http: "GET /text"}`, httpcall.Options{BaseURL: server.URL})
		assert.Contains(t, h.call(c.tool, "{}").String(), "café", c.body)
	}
}

func TestAWebPageIsNoResultOfARead(t *testing.T) {
	h := serve(t, shop, httpcall.Options{BaseURL: newAPI(t, answer(200, "<p>Log in</p>", "Content-Type", "text/html")).URL})
	result := h.call("get", "{}")
	assert.Equal(t, runtime.CodeToolFailed, result.Code())
	assert.Contains(t, message(t, result), "web page")
	h.succeed("pay", "{}")
}

func TestALoginPageDoesNotSayThatAWriteHappened(t *testing.T) {
	const login, app = `<form><input name="p" type="password"></form>`, `<div id="app"></div><script src="/app.js"></script>`
	for _, c := range []struct {
		status             int
		output, page, code string
	}{
		{200, "output: id?: string", login, runtime.CodeOutcomeUnknown},
		{200, "output: id?: string", app, runtime.CodeOutcomeUnknown},
		{200, "", login, runtime.CodeOutcomeUnknown},
		{200, "", app, ""},
		{201, "output: id?: string", app, ""},
	} {
		server := newAPI(t, answer(c.status, c.page, "Content-Type", "text/html"))
		h := serve(t, `tools: x: {effect: "non_idempotent_write", identity: "all", http: "POST /x", `+c.output+`}`, httpcall.Options{BaseURL: server.URL})
		assert.Equal(t, c.code, h.call("x", "{}").Code(), c)
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"17": 17 * time.Second, "Mon, 04 Jan 2027 10:02:00 GMT": 2 * time.Minute, "soon": time.Second, "-1": time.Second, "1e30": 24 * time.Hour,
	} {
		server := newAPI(t, answer(429, "", "Retry-After", value, "Date", "Mon, 04 Jan 2027 10:00:00 GMT"))
		result := serve(t, shop, httpcall.Options{BaseURL: server.URL}).call("pay", "{}")
		assert.True(t, result.Retryable())
		assert.Equal(t, want, result.RetryAfter(), value)
	}
}

func TestWhatWasNeverSentIsTransient(t *testing.T) {
	untrusted := httptest.NewUnstartedServer(answer(200, "{}"))
	untrusted.Config.ErrorLog = quiet
	untrusted.StartTLS()
	defer untrusted.Close()
	dialing := func(dial func(context.Context) error) http.RoundTripper {
		return &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return nil, dial(ctx) }}
	}
	for name, transport := range map[string]http.RoundTripper{
		"bad certificate": nil,
		"refused":         dialing(func(context.Context) error { return net.ErrClosed }),
		"no answer":       dialing(func(context.Context) error { <-t.Context().Done(); return net.ErrClosed }),
	} {
		h := serve(t, shop+`tools: pay: timeout: "2s"`, httpcall.Options{BaseURL: untrusted.URL, Transport: transport})
		assert.Equal(t, runtime.CodeServiceUnavailable, h.call("pay", "{}").Code(), name)
	}

	// A transport that tells nothing of its progress may have sent anything.
	opaque := roundTripper(func(*http.Request) (*http.Response, error) { return nil, net.ErrClosed })
	h := serve(t, shop, httpcall.Options{BaseURL: untrusted.URL, Transport: opaque})
	assert.Equal(t, runtime.CodeOutcomeUnknown, h.call("pay", "{}").Code())
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestATimeoutIsUnknown(t *testing.T) {
	server := newAPI(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	h := serve(t, shop+`tools: pay: timeout: "1s"`, httpcall.Options{BaseURL: server.URL})
	assert.Equal(t, runtime.CodeOutcomeUnknown, h.call("pay", "{}").Code())
}

func TestAnUnknownWriteIsSettledUnderItsKey(t *testing.T) {
	server := newAPI(t, inTurn(hangUp, answer(500, ""), answer(409, `"in progress"`), answer(401, ""), answer(429, ""), answer(200, `{"id":"o1"}`)))
	h := serve(t, shop, httpcall.Options{BaseURL: server.URL})
	for range 5 {
		result := h.call("keyed", "{}")
		assert.Equal(t, runtime.CodeOutcomeUnknown, result.Code())
		assert.True(t, result.Retryable())
	}
	assert.Contains(t, h.succeed("keyed", "{}").String(), `"result":{"id":"o1"}`)
	assert.Equal(t, runtime.CodePossibleDuplicate, h.call("keyed", "{}").Code())
	got := server.take()
	require.Len(t, got, 6)
	for _, r := range got {
		assert.Equal(t, []string{got[0].Header.Get("Idempotency-Key"), `{"name":"Ann Lee"}`}, []string{r.Header.Get("Idempotency-Key"), r.body})
	}
	waiting, err := h.Waiting(t.Context())
	require.NoError(t, err)
	assert.Empty(t, waiting)
}

func TestAReplayedRefusalSettlesAnUnknownWrite(t *testing.T) {
	server := newAPI(t, inTurn(hangUp, answer(402, `{"message":"declined"}`, "Idempotent-Replayed", "true")))
	h := serve(t, shop, httpcall.Options{BaseURL: server.URL})
	assert.Equal(t, []string{runtime.CodeOutcomeUnknown, "HTTP_402"}, []string{h.call("keyed", "{}").Code(), h.call("keyed", "{}").Code()})
}

// An API that stores a decline under its key would repeat it to a user who has since paid in.
func TestACallAfterARefusalHasANewKey(t *testing.T) {
	server := newAPI(t, inTurn(answer(429, ""), answer(402, ""), answer(200, "{}")))
	h := serve(t, shop, httpcall.Options{BaseURL: server.URL})
	var keys []string
	for range 3 {
		h.call("keyed", "{}")
		keys = append(keys, server.only(t).Header.Get("Idempotency-Key"))
	}
	assert.Equal(t, keys[0], keys[1])
	assert.NotEqual(t, keys[1], keys[2])
}

func TestAKeyCanBeAUUID(t *testing.T) {
	server := newAPI(t, inTurn(hangUp, answer(200, "{}")))
	h := serve(t, `tools: pay: {
		effect: "non_idempotent_write", identity: "all", input: cents!: int
		http: {request: "POST /pay", idempotency: {header: "Key", format: "uuid"}}
	}`, httpcall.Options{BaseURL: server.URL})
	var keys []string
	for _, arguments := range []string{`{"cents":1}`, `{"cents":1}`, `{"cents":2}`} {
		h.call("pay", arguments)
		key := server.only(t).Header.Get("Key")
		assert.Regexp(t, `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`, key)
		keys = append(keys, key)
	}
	assert.Equal(t, keys[0], keys[1], "the lost reply is asked for under its key")
	assert.NotEqual(t, keys[1], keys[2])
}

func TestAKeyThatTheAPIMayHaveForgottenIsNotAskedAgain(t *testing.T) {
	server := newAPI(t, hangUp)
	h := serve(t, `tools: sms: {
		effect: "non_idempotent_write", identity: "all", input: to!: string
		http: {request: "POST /sms", content_type: "form", idempotency: {field: "Key", lifetime: "1ms"}}
	}`, httpcall.Options{BaseURL: server.URL})
	h.call("sms", `{"to":"1"}`)
	assert.Regexp(t, `^to=1&Key=op_\w+$`, server.only(t).body)
	assert.True(t, h.call("sms", `{"to":"1"}`).Escalate())
	assert.Empty(t, server.take())
}

func TestTheModelGetsTheAPIsOwnMessage(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"application/json", `{"message":"No such order.","url":"https://docs"}`, ": No such order."},
		{"application/json", `{"error":{"message":"Declined.","code":"card","payment":{"email":"a@b.c"}}}`, `: {"message":"Declined.","code":"card"}`},
		{"application/problem+json", `{"title":"Invalid","errors":{"age":["too low"]}}`, `: {"title":"Invalid","errors":{"age":["too low"]}}`},
		{"application/json", `{"email":["is required"]}`, `: {"email":["is required"]}`},
		{"text/plain", "no such order\n", ": no such order"},
		{"text/plain", "x" + strings.Repeat("é", 9000), ": x" + strings.Repeat("é", 749) + "…"},
		{"text/html", "<html><body>nginx</body></html>", "."},
		{"", "", "."},
	} {
		server := newAPI(t, answer(400, c.body, "Content-Type", c.contentType))
		result := serve(t, shop, httpcall.Options{BaseURL: server.URL}).call("pay", "{}")
		assert.Equal(t, "The API answered 400 Bad Request"+c.want, message(t, result))
	}
}

func TestASuccessIsOneWhateverItsBody(t *testing.T) {
	const order, strict = `output: {id?: string, total?: int, lines?: [...{sku?: string}]}`, `output: {id!: string, total!: int}`
	const defaulted = `output: {id?: string, state: *"open" | "paid", lines?: [...{count: *1 | int}]}`
	for _, c := range []struct{ output, contentType, body, want string }{
		{order, "application/json", `{"id":"o1","card":"4242","total":null,"lines":[{"sku":"a","cost":1}]}`, `"result":{"id":"o1","lines":[{"sku":"a"}]}}`},
		{order, "text/plain", "\uFEFF" + `{"id":"o1"}`, `"result":{"id":"o1"}}`},
		{order, "", "", `"result":{}}`},
		{order, "application/json", `{"id":"o1","total":"many"}`, `"result":{"id":"o1"},"message":"Left out, since it was not as the tool declares it: /total."}`},
		{order, "text/html", `<p>Thanks</p>`, `"message":"The call succeeded, but`},
		{order, "application/json", `[1]`, `"message":"The call succeeded, but`},
		{strict, "application/json", `{"id":"o1","card":"4242"}`, `"partial_result":{"id":"o1"}`},
		{defaulted, "application/json", `{"id":"o1","state":null}`, `"result":{"id":"o1","state":"open"}}`},
		{defaulted, "application/json", `{"id":"o1","state":"refunded"}`, `"partial_result":{"id":"o1"}}`},
		{defaulted, "application/json", `{"lines":[{"count":2.5}]}`, `"partial_result":{"lines":[{}]}}`},
		{`output: [...int]`, "application/json", "null\n", `"result":[]}`},
		{`output: [...int] | null`, "application/json", "null", `"result":null}`},
		{`output: string`, "text/csv", "a,b\n", `"result":"a,b\n"}`},
		{`output: string`, "application/json", `"done"`, `"result":"done"}`},
		{``, "application/json", `[{"card":"4242"}]`, `"result":{}}`},
		{`output: _`, "text/plain", `OK`, `"result":"OK"}`},
		{``, "text/plain", `OK`, `"result":{}}`},
	} {
		server := newAPI(t, answer(200, c.body, "Content-Type", c.contentType))
		h := serve(t, fmt.Sprintf("tools: pay: {effect: \"non_idempotent_write\", identity: \"all\", http: \"POST /\"\n%s}", c.output), httpcall.Options{BaseURL: server.URL})
		call := h.request("pay", "{}")
		first, again := h.Call(t.Context(), call), h.Call(t.Context(), call)
		assert.Contains(t, first.String(), c.want)
		assert.NotContains(t, first.String(), "4242")
		assert.Empty(t, first.Attachments())
		assert.False(t, first.IsError() || again.IsError(), "%s %s", first, again)
		assert.True(t, again.Replayed())
		assert.Equal(t, strings.Contains(first.String(), "o1"), strings.Contains(again.String(), "o1"))
		server.only(t)
	}
}

func TestAFileIsAttached(t *testing.T) {
	server := newAPI(t, answer(200, "%PDF\x00", "Content-Type", "application/pdf", "Content-Disposition", `attachment; filename="../q1.pdf"`))
	result := serve(t, `tools: get: {effect: "read", http: "GET /quote"}`, httpcall.Options{BaseURL: server.URL}).succeed("get", "{}")
	assert.Equal(t, []runtime.Attachment{{Name: "q1.pdf", MIMEType: "application/pdf", Data: []byte("%PDF\x00")}}, result.Attachments())
}

func TestRepliesAreReadUnderALimit(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = fmt.Fprintf(w, `{"id":"o1"%5000s}`, "")
	require.NoError(t, w.Close())
	endless := func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	}
	for _, handler := range []http.HandlerFunc{answer(200, packed.String(), "Content-Encoding", "gzip"), endless} {
		h := serve(t, shop, httpcall.Options{BaseURL: newAPI(t, handler).URL, MaxReplyBytes: 1000})
		assert.Equal(t, runtime.CodeResultTooLarge, h.call("get", "{}").Code())
		assert.Contains(t, message(t, h.succeed("pay", "{}")), "The call succeeded, but")
	}
}

func TestBrokenJSONIsNoResultOfARead(t *testing.T) {
	for _, body := range []string{`{"id":`, `{"total":NaN}`, `{"id":"a"} {"id":"b"}`} {
		h := serve(t, shop, httpcall.Options{BaseURL: newAPI(t, answer(200, body, "Content-Type", "application/json")).URL})
		read := h.call("get", "{}")
		assert.Equal(t, runtime.CodeToolFailed, read.Code(), body)
		assert.Contains(t, read.String(), "broken JSON")
		assert.Empty(t, h.call("pay", "{}").Code(), "the write has happened")
	}
}

func TestNoContentIsAnEmptyResultOfARead(t *testing.T) {
	for output, want := range map[string]string{"[...#Order]": "[]", "#Order": "{}", "#Order | null": "null"} {
		h := serve(t, shop+`tools: list: {effect: "read", http: "GET /orders", output: `+output+`}`, httpcall.Options{BaseURL: newAPI(t, answer(204, "")).URL})
		assert.JSONEq(t, `{"status":"ok","result":`+want+`}`, h.call("list", "{}").String())
	}
}
