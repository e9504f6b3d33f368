package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/runtime"
)

// An exchange is one request and its answer. It travels in the request's context.
type exchange struct {
	onProgress func(runtime.Progress)
	// forSDK returns what the SDK is to see of the result. The default is nothing.
	forSDK func(result json.RawMessage) json.RawMessage

	token int        // for progress
	id    jsonrpc.ID // under the tap's lock

	giveUp            context.CancelCauseFunc // ends the wait for its answer
	failedResumptions atomic.Int32

	sent   atomic.Bool  // some of it may have left this process
	status atomic.Int32 // of its HTTP response
	answer atomic.Pointer[jsonrpc.Response]
}

type exchangeKey struct{}

// An exchangeContext has no value but its exchange. Those of the caller's
// request, such as its revision and its token, must not shape the upstream's.
type exchangeContext struct {
	context.Context
	exchange *exchange
}

func (c exchangeContext) Value(key any) any {
	if key == (exchangeKey{}) {
		return c.exchange
	}
	return nil
}

func exchangeOf(ctx context.Context) *exchange {
	if e, ok := ctx.Value(exchangeKey{}).(*exchange); ok {
		return e
	}
	return &exchange{}
}

// explain says what became of a request that got no answer.
func (e *exchange) explain(err error) error {
	status := int(e.status.Load())
	switch {
	case !e.sent.Load():
		return &NotRunError{Reason: "the upstream could not be reached: " + err.Error()}
	case status >= http.StatusBadRequest && status < http.StatusInternalServerError && status != http.StatusRequestTimeout:
		return &NotRunError{Reason: fmt.Sprintf("the upstream refused the request: %d %s", status, http.StatusText(status)), Status: status}
	}
	return fmt.Errorf("the upstream did not answer: %w", err)
}

// isLostSession reports whether another session might do better. For one that
// they do not know, servers answer 404, as MCP asks, or else 400.
func isLostSession(err error) bool {
	notRun, ok := errors.AsType[*NotRunError](err)
	return ok && (notRun.Status == 0 || notRun.Status == http.StatusNotFound || notRun.Status == http.StatusBadRequest)
}

// A tap takes answers off a link as they were written. The SDK would round
// their large numbers, reorder their members and refuse content that is new to
// it, and would deliver progress after the result that it came before.
type tap struct {
	link
	listChanged *atomic.Bool
	broken      chan struct{} // closed once readErr is set
	readErr     error

	mu      sync.Mutex
	tokens  int
	byToken map[int]*exchange
	byID    map[jsonrpc.ID]*exchange
}

func newTap(l link, listChanged *atomic.Bool) *tap {
	return &tap{link: l, listChanged: listChanged, broken: make(chan struct{}), byToken: map[int]*exchange{}, byID: map[jsonrpc.ID]*exchange{}}
}

func (t *tap) Connect(context.Context) (sdk.Connection, error) { return t, nil }

func (t *tap) isBroken() bool {
	select {
	case <-t.broken:
		return true
	default:
		return false
	}
}

func (t *tap) begin(e *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens++
	e.token = t.tokens
	t.byToken[e.token] = e
}

func (t *tap) end(e *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byToken, e.token)
	delete(t.byID, e.id)
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		t.expect(exchangeOf(ctx), request.ID)
	}
	return t.link.Write(ctx, message)
}

func (t *tap) expect(e *exchange, id jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byToken[e.token] == e {
		e.id, t.byID[id] = id, e
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		message, err := t.link.Read(ctx)
		if err != nil {
			t.readErr = err
			close(t.broken) // the SDK reads no further
			return nil, err
		}
		request, isRequest := message.(*jsonrpc.Request)
		switch {
		case !isRequest:
			return t.answered(message.(*jsonrpc.Response)), nil
		case request.Method == "notifications/progress":
			t.progressed(request.Params)
		case request.Method == "notifications/tools/list_changed":
			t.listChanged.Store(true)
		default:
			return request, nil
		}
	}
}

func (t *tap) answered(response *jsonrpc.Response) *jsonrpc.Response {
	t.mu.Lock()
	e := t.byID[response.ID]
	t.mu.Unlock()
	if e == nil {
		return response
	}
	e.answer.Store(response)
	seen := &jsonrpc.Response{ID: response.ID, Result: json.RawMessage("{}")}
	if e.forSDK != nil {
		seen.Result = e.forSDK(response.Result)
	}
	return seen
}

func (t *tap) progressed(params json.RawMessage) {
	var report struct {
		ProgressToken   int
		Progress, Total float64
		Message         string
	}
	if err := json.Unmarshal(params, &report); err != nil {
		return
	}
	t.mu.Lock()
	e := t.byToken[report.ProgressToken]
	t.mu.Unlock()
	if e != nil && e.onProgress != nil {
		e.onProgress(runtime.Progress{Done: report.Progress, Total: report.Total, Message: report.Message})
	}
}
