package runtime_test

import (
	"context"
	"io"
	goruntime "runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
)

type nextStep = func(context.Context) runtime.Result

func TestMiddlewareOrder(t *testing.T) {
	var order []string
	noting := func(name string) runtime.Middleware {
		return func(ctx context.Context, _ runtime.Request, next nextStep) runtime.Result {
			order = append(order, name)
			return next(ctx)
		}
	}
	b := newBench(t, kit.Echo, runtime.WithMiddleware(noting("a"), noting("b")),
		runtime.WithToolMiddleware("set_item", noting("set")), runtime.WithMiddleware(noting("c")))
	b.send("get_item")
	b.Call(t.Context(), kit.Call("get_item", `"item":5`))
	b.send("set_item")
	assert.Equal(t, []string{"a", "b", "c", "a", "b", "set", "c"}, order)
}

func TestMiddlewareComesBeforeDryRunsAndReplays(t *testing.T) {
	allowed := true
	b := newBench(t, kit.Echo, runtime.WithMiddleware(func(ctx context.Context, req runtime.Request, next nextStep) runtime.Result {
		if in, ok := req.Input().(kit.ShipItemInput); ok && !allowed {
			return runtime.Forbid("You may not ship a " + in.Item + ".")
		}
		return next(ctx)
	}))
	assert.False(t, b.send("ship_item").IsError())
	allowed = false
	const denied = `{"status":"error","error":"PERMISSION_DENIED","message":"You may not ship a bolt.","retryable":false,"escalate":true}`
	assert.Equal(t, denied, b.send("ship_item").String())
	assert.Equal(t, denied, b.Call(t.Context(), kit.Call("ship_item", `"item":"bolt","dry_run":true`)).String())
}

func TestBrokenMiddleware(t *testing.T) {
	for logged, then := range map[string]func() runtime.Result{
		"panic: oops":      func() runtime.Result { panic("oops") },
		"goroutine exited": func() runtime.Result { goruntime.Goexit(); return runtime.Result{} },
		"zero Result":      func() runtime.Result { return runtime.Result{} },
		"not valid JSON":   (&runtime.CallError{Code: "X", Details: []byte("{")}).Result,
	} {
		b := newBench(t, kit.Echo, runtime.WithMiddleware(func(ctx context.Context, _ runtime.Request, next nextStep) runtime.Result {
			next(ctx)
			return then()
		}))
		res := b.send("ship_item")
		assert.Equal(t, runtime.CodeInternalError, res.Code())
		assert.Contains(t, res.String(), "The action may have happened.")
		assert.Contains(t, b.log.String(), logged)
	}
}

func TestNextCannotRunAWriteTwiceOrAfterTheAnswer(t *testing.T) {
	runs := 0
	var kept nextStep
	b := newBench(t, kit.Handle(func(context.Context, kit.Input) (kit.Output, error) { runs++; return kit.Output{}, nil }),
		runtime.WithMiddleware(func(ctx context.Context, req runtime.Request, next nextStep) runtime.Result {
			if kept = next; req.Tool.Effect() == runtime.Read {
				return runtime.Forbid("Later.")
			}
			next(ctx)
			return next(ctx)
		}))
	assert.True(t, b.send("ship_item").Replayed())
	b.send("get_item")
	assert.True(t, kept(t.Context()).IsError())
	assert.Equal(t, 1, runs)
}

func forbidding(context.Context, runtime.Request, func(context.Context) runtime.Result) runtime.Result {
	return runtime.Forbid("The cap is reached.")
}

func TestAFreshContextDropsNoMiddlewareForRuns(t *testing.T) {
	afresh := func(_ context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		return next(context.Background())
	}
	b := newBench(t, kit.Echo, runtime.WithMiddleware(runtime.OnlyRuns(forbidding), afresh))
	assert.Equal(t, runtime.CodePermissionDenied, b.send("get_item").Code())
	assert.Equal(t, runtime.CodePermissionDenied, b.send("ship_item").Code())
}

func TestMiddlewareForRunsDoesNotSeeAResumedWriteAgain(t *testing.T) {
	seen := 0
	b := newBench(t, kit.Handle(func(ctx context.Context, _ kit.Input) (kit.Output, error) {
		again, err := runtime.Resendable(ctx, time.Hour)
		if !again {
			err = io.ErrUnexpectedEOF
		}
		return kit.Output{}, err
	}), runtime.WithMiddleware(runtime.OnlyRuns(func(ctx context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		seen++
		return next(ctx)
	})))
	call := kit.Call("ship_item", `"item":"bolt"`)
	assert.Equal(t, runtime.CodeOutcomeUnknown, b.Call(t.Context(), call).Code())
	assert.False(t, b.Call(t.Context(), call).IsError())
	assert.Equal(t, 1, seen)
}

func TestALateRefusalByMiddlewareForRunsReachesTheResend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
			time.Sleep(time.Second)
			return forbidding(ctx, req, next)
		}
		b, call := newBench(t, kit.Echo, runtime.WithMiddleware(runtime.OnlyRuns(slow))), kit.Call("ship_item", `"item":"bolt"`)
		for _, want := range []string{runtime.CodeInProgress, runtime.CodePermissionDenied} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
			assert.Equal(t, want, b.Call(ctx, call).Code())
			cancel()
			time.Sleep(time.Second)
		}
		require.NoError(t, b.Shutdown(t.Context()))
	})
}
