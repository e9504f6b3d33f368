package runtime

import (
	"context"
	"errors"
	"sync"

	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
)

// Middleware runs around each call whose arguments are valid, dry runs and
// replays included. It lets the call go on by calling next, or answers it
// itself with [Forbid] or [CallError.Result].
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
		for _, a := range abandoned {
			a.Join()
		}
		r.chain.inv.logPanic(context.Background(), "a middleware", isolate.Do(f))
	}()
}

// Forbid returns a PERMISSION_DENIED reply, which escalates.
func Forbid(message string) Result {
	return (&CallError{Code: CodePermissionDenied, Message: message, Escalate: true}).Result()
}

// A chain keeps an invocation whole under middleware that calls next twice at
// once, or leaves it running.
type chain struct {
	inv    *invocation
	mu     sync.Mutex
	closed bool
}

func (inv *invocation) throughMiddleware(ctx context.Context) (result Result) {
	c := &chain{inv: inv}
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
	inv := c.inv
	if i < len(inv.middleware) {
		next := func(ctx context.Context) Result { return c.from(ctx, i+1) }
		return inv.middleware[i](ctx, Request{Tool{inv.tool}, inv.call, c}, next)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return (&CallError{Code: CodeCanceled, Message: "The call has been answered already."}).Result()
	}
	return inv.execute(ctx)
}
