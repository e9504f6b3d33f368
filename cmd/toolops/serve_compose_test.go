package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
)

const billingCUE = `package billing

// Give money back. Look at get_order first.
tools: issue_refund: {
	effect:   "non_idempotent_write"
	identity: ["order_id", "cents"]
	http:     "POST /accounts/{account}/refunds"
	approval: when: cents: >500
	tags: ["billing"]
	requests: ["I was charged twice"]
	input: {account!: string @host(), order_id!: string, cents!: int & >=1}
	output: refund_id!: string
}

// Look up an order.
tools: get_order: {effect: "read", http: "GET /orders/{id}", input: id!: string, tags: ["billing", "support"]}
`

// billingAPI returns its URL, and tells of each request.
func billingAPI(t *testing.T) (url string, requests chan string) {
	requests = make(chan string, 10)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- fmt.Sprintf("%s %s", r.URL.Path, body)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"refund_id":"re_1"}`)
	}))
	t.Cleanup(api.Close)
	return api.URL, requests
}

func refund(cents int, more string) string {
	return fmt.Sprintf(`{"name":"pay_issue_refund","arguments":{"order_id":"o1","cents":%d,"idempotency_key":"k%[1]d"%s}}`, cents, more)
}

func TestAnHTTPToolIsFoundUnderAPrefixWithAHostArgumentAndAThreshold(t *testing.T) {
	t.Parallel()
	api, requests := billingAPI(t)
	asked := make(chan string, 10)
	h := overStdio(t, []string{
		"serve", toolset(t, billingCUE), "--data", t.TempDir(), "--base-url", api, "--prefix", "pay_", "--search", "--host-arguments", `{"account":"a7"}`,
	}, &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		asked <- r.Params.Message
		return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"approve": true}}, nil
	}})

	found := h.result("search_tools", `{"query":"charged twice","limit":1}`)
	assert.Regexp(t, `"pay_issue_refund".*Look at pay_get_order first.*500`, replyOf(found).String())
	assert.NotContains(t, replyOf(found).String(), "account")
	assert.Equal(t, "Call pay_issue_refund through call_write_tool.", found.Content[1].(*sdk.TextContent).Text)

	assert.Equal(t, runtime.CodeInvalidArguments, h.ends("call_write_tool", refund(500, `,"account":"a8"`)))
	require.Equal(t, "ok", h.ends("call_write_tool", refund(500, "")))
	assert.Equal(t, `/accounts/a7/refunds {"order_id":"o1","cents":500}`, <-requests)
	assert.Empty(t, asked)

	require.Equal(t, "ok", h.ends("call_write_tool", refund(501, "")))
	assert.Regexp(t, `(?s)^Allow pay_issue_refund .*"a7".*501`, <-asked)
	assert.Equal(t, `/accounts/a7/refunds {"order_id":"o1","cents":501}`, <-requests)
	assert.True(t, h.call("call_write_tool", refund(501, "")).Has("replayed"))
	assert.Empty(t, asked)
	assert.Empty(t, requests)
}

func TestAnApprovalThroughSearchCoversOnlyItsCallersHostArgument(t *testing.T) {
	t.Parallel()
	api, requests := billingAPI(t)
	data := notes(t.TempDir())
	const otherAccount bearer = "the-token-of-another-account"
	data.write(t, "callers.json", fmt.Sprintf(`[
		{"tenant":"desk","token":%q,"tags":["billing"],"host_arguments":{"account":"a7"}},
		{"tenant":"desk","token":%q,"tags":["billing"],"host_arguments":{"account":"a8"}},
		{"tenant":"help","token":%q,"tags":["support"]}]`, writersToken, otherAccount, readersToken))
	url, _ := overHTTP(t, []string{"serve", toolset(t, billingCUE), "--data", string(data), "--base-url", api, "--prefix", "pay_", "--search", "--http", "0"})

	reader := connect(t, readersToken.to(url), nil)
	assert.NotContains(t, reader.call("search_tools", `{"query":"refund an order"}`).String(), "issue_refund")
	assert.Equal(t, runtime.CodeUnknownTool, reader.ends("call_write_tool", refund(1, "")))

	writer := connect(t, writersToken.to(url), nil)
	waiting := writer.call("call_write_tool", refund(900, ""))
	require.Equal(t, runtime.CodeApprovalRequired, ending(waiting))
	runs(t, 0, "approve", waiting.Get("details").Get("approval_id").Str(), "--store", data.path("toolgen.db"))
	assert.NotEqual(t, "ok", connect(t, otherAccount.to(url), nil).ends("call_write_tool", refund(900, "")))
	require.Equal(t, "ok", writer.ends("call_write_tool", refund(900, "")))
	assert.Equal(t, `/accounts/a7/refunds {"order_id":"o1","cents":900}`, <-requests)
	assert.Empty(t, requests)
}
