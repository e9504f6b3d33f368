package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolgen-dev/toolgen/cmd/internal/version"
)

// The revisions to offer, in order. Some older servers crash or fall silent at
// the first message of the newest, while a newer one refuses an older politely.
const (
	lastWithHandshake = "2025-11-25"
	newest            = "2026-07-28"
)

// A link carries the messages of one session.
type link interface {
	sdk.Connection
	// Agreed is told the revision that the handshake has settled on.
	Agreed(revision string)
	// Stop asks the server to end the session, and Kill does not ask. Both
	// return when it is over. Kill says what it knows of how it ended.
	Stop()
	Kill() error
}

// A session is one run of a server's process, or one session at its URL.
type session struct {
	ready    chan struct{} // closed once startErr, or else the next three, are set
	startErr *NotRunError
	link     link
	tap      *tap
	client   *sdk.ClientSession

	users     int         // under the server's lock
	retired   atomic.Bool // it takes no new calls
	abandoned context.Context
	abandon   context.CancelFunc
	ended     chan struct{}

	listing listing
}

func newSession() *session {
	c := &session{ready: make(chan struct{}), ended: make(chan struct{}), listing: listing{turn: make(chan struct{}, 1)}}
	c.abandoned, c.abandon = context.WithCancel(context.Background())
	return c
}

func (c *session) open(ctx context.Context, dial func(context.Context) (link, error)) *NotRunError {
	var first *NotRunError
	for _, revision := range []string{lastWithHandshake, newest} {
		l, err := dial(ctx)
		if err != nil {
			return &NotRunError{Reason: err.Error()}
		}
		e := &exchange{}
		err = c.handshake(exchangeContext{ctx, e}, l, revision)
		if err == nil {
			return nil
		}
		exit := l.Kill()
		first = cmp.Or(first, &NotRunError{"the upstream did not start as an MCP server: " + cmp.Or(exit, err).Error(), int(e.status.Load())})
		if exit != nil || ctx.Err() != nil {
			break
		}
	}
	return first
}

func (c *session) handshake(ctx context.Context, l link, revision string) (err error) {
	// The server is offered no roots, sampling or forms: it acts for many callers.
	client := sdk.NewClient(&sdk.Implementation{Name: "toolops", Version: version.String()},
		&sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}, MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}})
	client.AddSendingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			result, err := next(ctx, method, request)
			if agreed, ok := result.(*sdk.InitializeResult); ok && err == nil {
				l.Agreed(agreed.ProtocolVersion)
			}
			return result, err
		}
	})
	c.link, c.tap = l, newTap(l, &c.listing.changed)
	c.client, err = client.Connect(ctx, c.tap, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	return err
}

func (c *session) call(ctx context.Context, call Call, list *List) (json.RawMessage, error) {
	params := &sdk.CallToolParams{Name: call.Name}
	if err := call.Prepare(list, params); err != nil {
		return nil, err
	}
	e := &exchange{onProgress: call.OnProgress}
	return c.exchange(ctx, e, func(ctx context.Context) error {
		params.SetProgressToken(e.token)
		_, err := c.client.CallTool(ctx, params)
		return err
	})
}

// exchange makes one request, and returns by the end of ctx even if the server
// has stopped reading.
func (c *session) exchange(ctx context.Context, e *exchange, request func(context.Context) error) (json.RawMessage, error) {
	c.tap.begin(e)
	defer c.tap.end(e)
	var waiting context.Context
	waiting, e.giveUp = context.WithCancelCause(ctx)
	go func() { e.giveUp(request(exchangeContext{waiting, e})) }()
	<-waiting.Done()

	if answer := e.answer.Load(); answer != nil {
		if refusal, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
			return nil, &AnswerError{refusal.Message}
		}
		return answer.Result, answer.Error
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	err := e.explain(context.Cause(waiting))
	if c.tap.isBroken() || isLostSession(err) {
		c.retired.Store(true)
	}
	return nil, err
}
