package runtime

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

// Middleware runs around each call whose arguments are valid, dry runs and
// replays included. It lets the call go on by calling next, or answers it
// itself with [Forbid] or [CallError.Result]. See [OnlyRuns] for middleware
// that must not see replays.
type Middleware func(ctx context.Context, req Request, next func(context.Context) Result) Result

func (m Middleware) only(tool string) Middleware {
	if m == nil {
		return nil
	}
	return func(ctx context.Context, req Request, next func(context.Context) Result) Result {
		if req.Tool.Name() != tool {
			return next(ctx)
		}
		return m(ctx, req, next)
	}
}

// A Request is a call as middleware sees it. Nothing in it is masked.
type Request struct {
	Tool Tool
	Call Call // on a write, DryRun is set whoever asked for the dry run

	chain *chain
}

// Input returns a copy of the decoded arguments, such as an IssueRefundInput.
func (r Request) Input() any { return r.chain.inv.freshJob().typedInput() }

// Attempts returns how often next has run the handler so far. It stays zero
// for a replay, a dry run or a refusal.
func (r Request) Attempts() int {
	r.chain.mu.Lock()
	defer r.chain.mu.Unlock()
	return r.chain.inv.attempts
}

// WhenIdle calls f once every handler that next has started has returned: at
// once, unless one has outlived its timeout or its caller.
func (r Request) WhenIdle(f func()) {
	r.chain.mu.Lock()
	abandoned := r.chain.inv.abandoned
	r.chain.mu.Unlock()
	if len(abandoned) == 0 {
		f()
		return
	}
	go func() {
		for _, join := range abandoned {
			join()
		}
		r.chain.inv.logPanic(context.Background(), "a middleware", isolate.Do(f))
	}()
}

// WhenEnded is for a write that next has started, and answered IN_PROGRESS. It
// calls f with the reply that the handler ends in. For any other call it does nothing.
func (r Request) WhenEnded(f func(Result)) {
	r.chain.mu.Lock()
	finalReply := r.chain.inv.finalReply
	r.chain.mu.Unlock()
	if finalReply == nil {
		return
	}
	go func() {
		if result, ran := finalReply(); ran {
			r.chain.inv.logPanic(context.Background(), "a middleware", isolate.Do(func() { f(result) }))
		}
	}()
}

// Forbid returns a PERMISSION_DENIED reply, which escalates.
func Forbid(message string) Result {
	return (&CallError{Code: CodePermissionDenied, Message: message, Escalate: true}).Result()
}

// OnlyRuns returns middleware that applies m only to calls whose handler is about
// to run: not to dry runs and replays, nor to writes that are refused or wait for
// approval. For a write, m runs once the call is claimed, so it sees each action
// once, and next returns when the handler does, however long that takes. If m does
// not call next, the key and the approval stay unused.
func OnlyRuns(m Middleware) Middleware {
	if m == nil {
		return nil
	}
	return func(ctx context.Context, req Request, next func(context.Context) Result) Result {
		inv := req.chain.inv
		return next(context.WithValue(ctx, runMiddlewareKey{inv}, append(slices.Clip(inv.runMiddleware(ctx)), m)))
	}
}

// runMiddlewareKey names its call, since a handler may make calls of its own.
type runMiddlewareKey struct{ inv *invocation }

// runMiddleware returns what [OnlyRuns] has left for this call.
func (inv *invocation) runMiddleware(ctx context.Context) []Middleware {
	if len(inv.middleware) == 0 {
		return nil
	}
	middleware, _ := ctx.Value(runMiddlewareKey{inv}).([]Middleware)
	return middleware
}

// keepRunMiddleware sees that a middleware which starts a context afresh drops
// nothing that [OnlyRuns] has left.
func (inv *invocation) keepRunMiddleware(outer, inner context.Context) context.Context {
	if left := inv.runMiddleware(outer); len(left) > len(inv.runMiddleware(inner)) {
		return context.WithValue(inner, runMiddlewareKey{inv}, left)
	}
	return inner
}

// A chain keeps an invocation whole under middleware that calls next twice at
// once, or leaves it running.
type chain struct {
	inv        *invocation
	middleware []Middleware
	last       func(context.Context) Result

	mu     sync.Mutex
	closed bool
}

// through calls last inside middleware.
func (inv *invocation) through(ctx context.Context, middleware []Middleware, last func(context.Context) Result) (result Result) {
	if len(middleware) == 0 {
		return last(ctx)
	}
	c := &chain{inv: inv, middleware: middleware, last: last}
	panicked := isolate.Do(func() { result = c.from(ctx, 0) })
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	switch {
	case panicked != nil:
		return inv.crashed(panicked)
	case result.json == nil:
		return inv.crashed(errors.New("a middleware returned the zero Result"))
	default:
		return result
	}
}

func (c *chain) from(ctx context.Context, i int) Result {
	if i < len(c.middleware) {
		next := func(inner context.Context) Result { return c.from(c.inv.keepRunMiddleware(ctx, inner), i+1) }
		return c.middleware[i](ctx, Request{Tool{c.inv.tool}, c.inv.call, c}, next)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return (&CallError{Code: CodeCanceled, Message: "The call has been answered already."}).Result()
	}
	return c.last(ctx)
}
