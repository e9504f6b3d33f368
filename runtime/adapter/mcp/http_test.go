package mcp_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/adapter/mcp"
)

// byKey takes the key "key-of-owner" for the tenant owner.
var byKey = mcp.Options{Authenticate: func(r *http.Request) (string, error) {
	tenant, ok := strings.CutPrefix(r.Header.Get("X-Key"), "key-of-")
	if !ok {
		return "", errors.New("no such key")
	}
	return tenant, nil
}}

func listen(t *testing.T, b *bank.Bank, options mcp.Options) string {
	handler, err := mcp.NewHandler(b.Registry, options)
	require.NoError(t, err)
	return serve(t, handler)
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type headers map[string]string

func (h headers) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, value := range h {
		r.Header.Set(name, value)
	}
	r.Host = cmp.Or(h["Host"], r.Host)
	return http.DefaultTransport.RoundTrip(r)
}

func (h headers) to(url string) sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: h}}
}

func as(tenant, url string) sdk.Transport { return headers{"X-Key": "key-of-" + tenant}.to(url) }

// post returns the status of a call that moves money.
func (h headers) post(t *testing.T, url, arguments string) int {
	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"send_money","arguments":` + arguments + `}}`
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	response, err := h.RoundTrip(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestResendsAreReplayedWithinATenantOnly(t *testing.T) {
	b := bank.Open(t)
	url := listen(t, b, byKey)
	claim := sdk.Meta{"tenant": "owner"}
	assert.Equal(t, `{"status":"ok","result":{"receipt":1}}`, connect(t, as("owner", url), older, nil).call("send_money", payment, nil))
	assert.Equal(t, `{"status":"ok","result":{"receipt":2}}`, connect(t, as("other", url), newest, nil).call("send_money", payment, claim))
	for _, revision := range []string{older, newest} {
		assert.Equal(t, `{"status":"ok","replayed":true,"result":{"receipt":1}}`, connect(t, as("owner", url), revision, nil).call("send_money", payment, nil))
	}
	assert.Equal(t, []string{"owner sent 5 to 72057594037927937", "other sent 5 to 72057594037927937"}, b.Ledger())
}

func TestRequestsThatAreRefused(t *testing.T) {
	b := bank.Open(t, runtime.WithLimits(runtime.Limits{ArgumentBytes: 1000}))
	url := listen(t, b, byKey)
	session := connect(t, as("owner", url), older, nil).ID()

	assert.Equal(t, http.StatusUnauthorized, headers{"Authorization": "Bearer verified"}.post(t, listen(t, b, mcp.Options{}), payment), "no authentication is set up")
	assert.Equal(t, http.StatusUnauthorized, headers{"Authorization": "Bearer verified"}.post(t, url, payment), "no key")
	assert.Equal(t, http.StatusUnauthorized, headers{"X-Key": "key-of-"}.post(t, url, payment), "an empty tenant")
	assert.Equal(t, http.StatusForbidden, headers{"X-Key": "key-of-other", "Mcp-Session-Id": session}.post(t, url, payment), "another tenant's session")
	assert.Equal(t, http.StatusForbidden, headers{"X-Key": "key-of-owner", "Mcp-Session-Id": session, "Sec-Fetch-Site": "cross-site"}.post(t, url, payment), "another site's page")
	assert.Equal(t, http.StatusRequestEntityTooLarge, headers{"X-Key": "key-of-owner", "Mcp-Session-Id": session}.post(t, url, payment+strings.Repeat(" ", 70_000)))
	assert.Empty(t, b.Ledger())

	_, err := mcp.NewHandler(b.Registry, asOwner)
	assert.ErrorContains(t, err, "over HTTP the tenant comes from Options.Authenticate")
}

func TestTheSDKsBearerTokensNameTheTenant(t *testing.T) {
	b := bank.Open(t)
	handler, err := mcp.NewHandler(b.Registry, mcp.Options{})
	require.NoError(t, err)
	users := map[string]string{"secret": "owner"}
	verify := func(_ context.Context, token string, _ *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: users[token], Expiration: time.Now().Add(time.Hour)}, nil
	}
	url := serve(t, auth.RequireBearerToken(verify, nil)(handler))

	assert.Equal(t, http.StatusUnauthorized, headers{"Authorization": "Bearer of-no-user"}.post(t, url, payment))
	connect(t, headers{"Authorization": "Bearer secret"}.to(url), newest, nil).call("send_money", payment, nil)
	assert.Equal(t, []string{"owner sent 5 to 72057594037927937"}, b.Ledger())
}

func TestStatelessKeepsNoSessions(t *testing.T) {
	options := byKey
	options.Stateless = true
	accepting, _ := answering("accept")
	c := connect(t, as("owner", listen(t, bank.Open(t), options)), older, accepting)
	assert.Empty(t, c.ID())
	assert.Equal(t, runtime.CodeApprovalRequired, c.call("close_account", closing, nil))
}

func TestAPublicHostOnLoopbackNeedsBehindProxy(t *testing.T) {
	options := byKey
	options.Stateless = true
	forwarded := headers{"X-Key": "key-of-owner", "Host": "tools.example"}
	assert.Equal(t, http.StatusForbidden, forwarded.post(t, listen(t, bank.Open(t), options), payment))
	options.BehindProxy = true
	assert.Equal(t, http.StatusOK, forwarded.post(t, listen(t, bank.Open(t), options), payment))
}

func TestATenantWhoOpensTooManySessionsLosesItsOwn(t *testing.T) {
	options := byKey
	options.MaxSessions = 3
	url := listen(t, bank.Open(t), options)
	open := func(tenant string) client {
		c := connect(t, as(tenant, url), older, nil)
		require.NoError(t, c.Ping(t.Context(), nil))
		return c
	}
	quiet, first, second, third := open("owner"), open("other"), open("other"), open("other")
	assert.Eventually(t, func() bool { return first.Ping(t.Context(), nil) != nil }, time.Minute, time.Millisecond)
	for _, c := range []client{quiet, second, third} {
		assert.NoError(t, c.Ping(t.Context(), nil))
	}
}

func TestASessionInUseIsNotEnded(t *testing.T) {
	options := byKey
	options.MaxSessions = 1
	b := bank.Open(t)
	url := listen(t, b, options)
	newcomer := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	b.BeforeRead = func(context.Context) {
		_, err := newcomer.Connect(t.Context(), as("other", url), &sdk.ClientSessionOptions{ProtocolVersion: older})
		assert.ErrorContains(t, err, "all the sessions that it can keep")
	}
	assert.Contains(t, connect(t, as("owner", url), older, nil).call("get_balance", `{"account":1}`, nil), `"ok"`)
}

func TestASessionKeepsLittleOfItsClient(t *testing.T) {
	url := listen(t, bank.Open(t), byKey)
	large := strings.Repeat("x", 100_000)
	_, err := sdk.NewClient(&sdk.Implementation{Name: large}, nil).Connect(t.Context(), as("owner", url), &sdk.ClientSessionOptions{ProtocolVersion: older})
	assert.ErrorContains(t, err, http.StatusText(http.StatusRequestEntityTooLarge))
	err = connect(t, as("owner", url), older, nil).SetLoggingLevel(t.Context(), &sdk.SetLoggingLevelParams{Level: sdk.LoggingLevel(large)}) //nolint:staticcheck // older clients send it
	assert.ErrorContains(t, err, "no such log level")
}

func TestSessionsThatAreNeverClosedFitTheMemoryCap(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	options := byKey
	options.MaxSessions = 100
	url, client := listen(t, bank.Open(t), options), http.Client{Transport: headers{
		"X-Key": "key-of-owner", "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
	}}
	opening := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"` + older +
		`","capabilities":{},"clientInfo":{"version":"1","name":"` + strings.Repeat("x", 60_000) + `"}}}`
	for range 1000 {
		response, err := client.Post(url, "", strings.NewReader(opening))
		require.NoError(t, err)
		_, err = io.Copy(io.Discard, response.Body)
		require.NoError(t, errors.Join(err, response.Body.Close()))
		require.Equal(t, http.StatusOK, response.StatusCode)
	}
}
