package httpcall_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

const credentials = `toolgen: http: credentials: {
	TEST_TOKEN: type: "bearer"
	TEST_LOGIN: type: "basic"
	TEST_HEADER: {type: "header", name: "X-Key", prefix: "token "}
	TEST_QUERY: {type: "query", name: "key"}
	cookie: {type: "cookie", name: "session", env: "TEST_COOKIE"}
}
`

func carried(r request) string {
	return r.Header.Get("Authorization") + r.Header.Get("X-Key") + r.URL.RawQuery + r.Header.Get("Cookie")
}

func TestCredentialsFromTheEnvironment(t *testing.T) {
	server := newAPI(t, answer(200, "{}"))
	const either = `[["TEST_HEADER", "TEST_QUERY"], "TEST_TOKEN"]`
	for _, c := range []struct{ auth, environment, sent, refusal string }{
		{auth: `["TEST_TOKEN"]`, environment: "TEST_TOKEN=t\r\n", sent: "Bearer t"},
		{auth: `["TEST_LOGIN"]`, environment: "TEST_LOGIN=u:p", sent: "Basic dTpw"},
		{auth: `["TEST_LOGIN"]`, environment: "TEST_LOGIN=sk", sent: "Basic c2s6"},
		{auth: `["cookie"]`, environment: "TEST_COOKIE=a=", sent: "session=a="},
		{auth: either, environment: "TEST_HEADER=h TEST_QUERY=& TEST_TOKEN=t", sent: "token hkey=%26"},
		{auth: either, environment: "TEST_HEADER=h TEST_TOKEN=t", sent: "Bearer t"},
		{auth: `[[], "TEST_TOKEN"]`, environment: "TEST_TOKEN=t", sent: "Bearer t"},
		{auth: `[[], "TEST_TOKEN"]`},
		{auth: `[]`, environment: "TEST_TOKEN=t"},
		{auth: `["TEST_TOKEN"]`, environment: "TEST_TOKEN="},
		{auth: either, environment: "TEST_HEADER=h TEST_QUERY=", sent: "token h"},
		{auth: either, refusal: "the environment does not set TEST_HEADER and TEST_QUERY or TEST_TOKEN"},
		{auth: `["TEST_TOKEN"]`, environment: "TEST_TOKEN=a\nb", refusal: "the credential TEST_TOKEN has a character that a header cannot carry"},
	} {
		t.Run(c.auth+c.environment, func(t *testing.T) {
			for _, setting := range strings.FieldsFunc(c.environment, func(r rune) bool { return r == ' ' }) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			result := serve(t, credentials+shop+"toolgen: http: auth: "+c.auth, httpcall.Options{BaseURL: server.URL}).call("pay", "{}")
			if c.refusal == "" {
				assert.Equal(t, c.sent, carried(server.only(t)))
				return
			}
			assert.Equal(t, "No request was sent: "+c.refusal+".", message(t, result))
			assert.True(t, result.Escalate())
			assert.Empty(t, server.take())
		})
	}
}

func TestASecretWithASpaceIsHiddenInAForm(t *testing.T) {
	t.Setenv("TEST_QUERY", "abc def+ghi/jkl=")
	server := newAPI(t, func(w http.ResponseWriter, r *http.Request) { answer(400, quote(r.URL.Query().Encode()))(w, r) })
	h := serve(t, credentials+shop, httpcall.Options{BaseURL: server.URL})
	assert.Contains(t, message(t, h.call("get", "{}")), "key=[TEST_QUERY]")
}

func TestCredentialsOfTheCall(t *testing.T) {
	t.Setenv("TEST_TOKEN", "the operator's")
	server := newAPI(t, answer(200, "{}"))
	h := serve(t, credentials+shop, httpcall.Options{BaseURL: server.URL, Credentials: func(ctx context.Context, name string) (string, error) {
		switch call, _ := runtime.CallFrom(ctx); {
		case call.Tenant == "cy":
			return "", errors.New("the vault is down")
		case call.Tenant == "ann" && name == "TEST_HEADER":
			return "of-ann", nil
		}
		return "", nil
	}})
	for tenant, code := range map[string]string{"ann": "", "bo": runtime.CodePermissionDenied, "cy": runtime.CodeServiceUnavailable} {
		call := h.request("pay", "{}")
		call.Tenant = tenant
		assert.Equal(t, code, h.Call(t.Context(), call).Code())
	}
	assert.Equal(t, "token of-ann", carried(server.only(t)))
}

const (
	secretStart = "s3cr3t"
	secretValue = secretStart + "/+&<ü=end"
)

func withSecret(base string) httpcall.Options {
	return httpcall.Options{BaseURL: base, Credentials: func(context.Context, string) (string, error) { return secretValue, nil }}
}

func TestSecretsAreShownNowhere(t *testing.T) {
	echo := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, password, _ := r.BasicAuth()
			seen := quote(fmt.Sprint(r.Header, r.URL, r.URL.Query(), password))
			answer(status, fmt.Sprintf(`{"message":%s,"id":%[1]s}`, strings.ReplaceAll(seen, "/", `\/`)))(w, r)
		}
	}
	garbled := func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer func() { _ = conn.Close() }()
		fmt.Fprintf(conn, "%s\r\n\r\n", r.RequestURI)
	}
	for _, name := range []string{"TEST_TOKEN", "TEST_LOGIN", "TEST_HEADER", "TEST_QUERY", "cookie"} {
		for _, handler := range []http.HandlerFunc{echo(200), echo(400), echo(401), echo(500), hangUp, garbled} {
			var shown bytes.Buffer
			server := newAPI(t, handler)
			h := serve(t, credentials+shop+fmt.Sprintf("toolgen: http: auth: [%q]", name), withSecret(server.URL),
				runtime.WithAudit(&shown), runtime.WithLogger(slog.New(slog.NewTextHandler(&shown, nil))))
			replies := fmt.Sprint(h.dryRun("pay", "{}"), h.call("get", "{}"), h.call("pay", "{}"))
			require.NoError(t, h.Shutdown(t.Context()))
			require.NotEmpty(t, carried(server.take()[0]))
			assert.Contains(t, shown.String(), "["+name+"]")
			assert.NotContains(t, replies+shown.String(), secretStart)
			assert.NotContains(t, replies+shown.String(), base64.StdEncoding.EncodeToString([]byte(secretStart)))
		}
	}
}

func TestSecretsFollowNoRedirectToAnotherHost(t *testing.T) {
	const all = `toolgen: http: {auth: [["TEST_TOKEN", "TEST_HEADER", "TEST_QUERY", "cookie"]], headers: Account: "7"}`
	other := newAPI(t, answer(200, `{"id":"o1"}`))
	moving := func(status int, location string) (*api, host) {
		server := newAPI(t, inTurn(answer(status, "", "Location", location), answer(200, "{}")))
		return server, serve(t, credentials+shop+all+"\ntools: search: {effect: \"read\", input: n: *1 | int, http: \"POST /\"}", withSecret(server.URL))
	}

	_, h := moving(302, other.URL+"/file?signature=1")
	assert.Contains(t, h.succeed("get", "{}").String(), "o1")
	got := other.only(t)
	assert.Equal(t, "signature=1", carried(got)+got.Header.Get("Account")+got.Referer())

	for tool, location := range map[string]string{"get": "/?next=" + url.QueryEscape(secretValue), "search": "/", "pay": "/"} {
		_, h = moving(307, other.URL+location)
		assert.True(t, h.call(tool, "{}").IsError(), tool)
		assert.Empty(t, other.take(), tool)
	}

	server, h := moving(302, "/new?key="+url.QueryEscape(secretValue))
	h.succeed("get", "{}")
	both := server.take()
	assert.Equal(t, carried(both[0]), carried(both[1]), "on its own host a request keeps them")
}

func TestATokenIsHiddenWithoutItsScheme(t *testing.T) {
	t.Setenv("TEST_HEADER", "Bot abc123")
	server := newAPI(t, answer(401, `"no such token: abc123"`))
	h := serve(t, credentials+shop+`toolgen: http: auth: ["TEST_HEADER"]`, httpcall.Options{BaseURL: server.URL})
	assert.Equal(t, "The API answered 401 Unauthorized: no such token: [TEST_HEADER]", message(t, h.call("get", "{}")))
}
