package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	idleConnections      = 64
	maxRedirects         = 3
	maxFailedResumptions = 3
	revisionHeader       = "Mcp-Protocol-Version"
)

// A remote is a session with a server that speaks streamable HTTP.
type remote struct {
	sdk.Connection
	address   Address
	secrets   secrets
	transport *http.Transport
	revision  atomic.Pointer[string]
}

func dialURL(ctx context.Context, address Address) (link, error) {
	r := &remote{address: address, secrets: secretsOf(address), transport: http.DefaultTransport.(*http.Transport).Clone()}
	r.transport.MaxIdleConnsPerHost = idleConnections
	transport := sdk.StreamableClientTransport{
		Endpoint: address.URL, MaxEventSize: maxMessageBytes,
		MaxRetries: math.MaxInt32, // a server may be polled for as long as the call lasts
		HTTPClient: &http.Client{Transport: r, CheckRedirect: stayOnHost},
	}
	var err error
	r.Connection, err = transport.Connect(ctx)
	return r, err
}

// stayOnHost keeps the credential from going anywhere else.
func stayOnHost(next *http.Request, before []*http.Request) error {
	first := before[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(before) > maxRedirects {
		return errors.New("the upstream redirects elsewhere; name that address instead")
	}
	return nil
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	e := exchangeOf(request.Context())
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.sent.Store(true) }}
	request = request.Clone(httptrace.WithClientTrace(request.Context(), trace))
	maps.Copy(request.Header, r.address.Header)
	if revision := r.revision.Load(); revision != nil && request.Header.Get(revisionHeader) == "" {
		request.Header.Set(revisionHeader, *revision)
	}
	response, err := r.transport.RoundTrip(request)
	switch {
	case err == nil && (response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect):
		return response, nil
	case request.Method == http.MethodGet && e.giveUp != nil:
		return e.resumed(response, err)
	case err != nil:
		return nil, err
	}
	isFirst := e.status.CompareAndSwap(0, int32(response.StatusCode)) // a later request cancels it
	isCall, failed := isFirst && e.token != 0, response.StatusCode >= http.StatusMultipleChoices
	if request.Method == http.MethodPost && (failed || isCall && !streams(response)) {
		return r.wholeAnswer(e, response, failed)
	}
	return response, nil
}

func streams(response *http.Response) bool {
	return strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "text/event-stream")
}

// resumed judges an attempt to resume the stream of an answer. The SDK tries
// again after an error, and would end the whole session at a bad response.
func (e *exchange) resumed(response *http.Response, err error) (*http.Response, error) {
	if err == nil && response.StatusCode == http.StatusOK && streams(response) {
		e.failedResumptions.Store(0)
		return response, nil
	}
	refused := err == nil && response.StatusCode < http.StatusInternalServerError
	if err == nil {
		err = errors.Join(fmt.Errorf("it responded with %s, and no stream", response.Status), response.Body.Close())
	}
	failures := e.failedResumptions.Add(1)
	if refused || failures >= maxFailedResumptions {
		e.giveUp(fmt.Errorf("its answer broke off and could not be resumed: %w", err))
	}
	return nil, err
}

// wholeAnswer turns a response that is no JSON-RPC answer into an error of its own
// request. Were the SDK to see it, it would end the session, and with that leave
// every write in flight unknown.
func (r *remote) wholeAnswer(e *exchange, response *http.Response, failed bool) (*http.Response, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxMessageBytes))
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	body = r.secrets.hide(body)
	message, _ := jsonrpc.DecodeMessage(body) // nil if it is none
	answer, ok := message.(*jsonrpc.Response)
	if !ok || failed && answer.Error == nil {
		return nil, fmt.Errorf("it responded with %d %s, and no MCP answer", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if failed && answer.ID == e.id && isToolsOwnError(response, answer.Error) {
		e.answer.Store(answer) // the SDK takes it for a refusal of the request
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	response.Header.Set("Content-Type", "application/json")
	return response, nil
}

// isToolsOwnError judges an error that has its request's id, and came with a failing
// status. The call may then have run, unless the caller or the session was refused.
func isToolsOwnError(response *http.Response, err error) bool {
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusRequestEntityTooLarge, http.StatusTooManyRequests:
		return false
	}
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok || response.StatusCode >= http.StatusInternalServerError {
		return false
	}
	ofSession := response.Request.Header.Get("Mcp-Session-Id") != "" && strings.Contains(strings.ToLower(refusal.Message), "session")
	return !ofSession || refusal.Code == jsonrpc.CodeInternalError || refusal.Code == jsonrpc.CodeInvalidParams
}

// Read hides the credentials in all that the server says.
func (r *remote) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := r.Connection.Read(ctx)
	switch message := message.(type) {
	case *jsonrpc.Request:
		message.Params = r.secrets.hide(message.Params)
	case *jsonrpc.Response:
		message.Result = r.secrets.hide(message.Result)
		if refusal, ok := errors.AsType[*jsonrpc.Error](message.Error); ok {
			refusal.Message = string(r.secrets.hide([]byte(refusal.Message)))
		}
	}
	return message, err
}

// Write leaves the URL out of its error, since it may hold a secret.
func (r *remote) Write(ctx context.Context, message jsonrpc.Message) error {
	err := r.Connection.Write(ctx, message)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return withoutURL{err, failed.URL}
	}
	return err
}

type withoutURL struct {
	error
	url string
}

func (e withoutURL) Error() string {
	return strings.ReplaceAll(e.error.Error(), strconv.Quote(e.url), "its URL")
}
func (e withoutURL) Unwrap() error { return e.error }

func (r *remote) Agreed(revision string) { r.revision.Store(&revision) }

func (r *remote) Stop() {
	_ = r.Close() // the server ends an idle session by itself
	r.transport.CloseIdleConnections()
}

func (r *remote) Kill() error {
	r.Stop()
	return nil
}
