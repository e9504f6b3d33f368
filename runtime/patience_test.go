package runtime_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func TestAHostThatStopsListeningHoldsNoHandlerUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		resume, heard := make(chan struct{}), make(chan float64, 2000)
		b := newBench(t, kit.Handle(func(ctx context.Context, _ kit.Input) (kit.Output, error) {
			runtime.ReportProgress(ctx, runtime.Progress{Done: 0})
			synctest.Wait()
			for done := range 1000 {
				runtime.ReportProgress(ctx, runtime.Progress{Done: float64(done + 1)})
			}
			time.Sleep(progressLag)
			resume <- struct{}{}
			return kit.Output{}, nil
		}))
		call := kit.Call("ship_item", `"item":"bolt"`)
		call.OnProgress = func(p runtime.Progress) {
			heard <- p.Done
			<-resume
		}
		assert.False(t, b.Call(t.Context(), call).IsError())
		require.NoError(t, b.Shutdown(t.Context()))
		close(resume)
		synctest.Wait()
		require.Len(t, heard, 2)
		assert.Equal(t, []float64{0, 1000}, []float64{<-heard, <-heard}, "the latest report wins")
	})
}

const progressLag = 500 * time.Millisecond

// slowTool takes three minutes, and has the default answer_within.
func slowTool() (*runtime.Declaration[struct{}, string], runtime.Option) {
	d := &runtime.Declaration[struct{}, string]{
		Spec:  runtime.Spec{Name: "export", Effect: runtime.NonIdempotentWrite, Timeout: time.Hour, HostKey: true},
		Input: codec.Empty[struct{}](), Output: codec.String[string](),
	}
	return d, runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"export"}]}`, d.Bind(func(ctx context.Context, _ struct{}) (string, error) {
		runtime.ReportProgress(ctx, runtime.Progress{Done: 1, Total: 4, Message: "packing"})
		time.Sleep(3 * time.Minute)
		return "packed", nil
	}, nil)))
}

func TestALongWriteAnswersBeforeAnMCPHostGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, tools := slowTool()
		var idle time.Duration
		began := time.Now()
		b := newBench(t, kit.Echo, tools, runtime.WithMiddleware(func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
			result := next(ctx)
			if req.Attempts() > 0 {
				req.WhenIdle(func() { idle = time.Since(began) })
			}
			return result
		}))
		call := runtime.Call{Name: "export", Tenant: "user_1", IdempotencyKey: "k1"}
		assert.Equal(t, `{"status":"error","error":"IN_PROGRESS","message":"The call has started, and is still running.","retryable":true,"retry_after_seconds":1,`+
			`"suggestion":"Wait, then send the same call again with the same key.","details":{"progress":{"done":1,"total":4,"message":"packing"}}}`,
			b.Call(t.Context(), call).String())
		assert.Equal(t, 45*time.Second, time.Since(began))
		require.Equal(t, runtime.CodeInProgress, b.Call(t.Context(), call).Code())

		require.NoError(t, b.Shutdown(t.Context()))
		synctest.Wait()
		assert.Equal(t, 3*time.Minute, idle)
		assert.Equal(t, []any{audit.KindLate, `"packed"`}, []any{b.last().Kind, string(b.last().Result)})
	})
}

func TestTheTypedClientWaitsForALongWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d, tools := slowTool()
		out, err := d.Invoke(t.Context(), newBench(t, kit.Echo, tools).Registry, runtime.Call{Tenant: "user_1"}, struct{}{})
		require.NoError(t, err)
		assert.Equal(t, "packed", out)
	})
}

func TestTheTypedClientGetsALateErrorAsItsDeclaredType(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want := kit.NotFoundError{Nearest: new("nut")}
		b := newBench(t, kit.Handle(func(context.Context, kit.Input) (kit.Output, error) {
			time.Sleep(time.Second / 2)
			return kit.Output{}, want
		}))
		client := kit.TestClient{Registry: b.Registry, Call: runtime.Call{Tenant: "acme", IdempotencyKey: "k1"}}
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		_, err := client.ShipItem(impatient, kit.ShipItemInput{Item: "bolt"})
		require.ErrorContains(t, err, runtime.CodeInProgress)
		time.Sleep(time.Second)
		_, err = client.ShipItem(t.Context(), kit.ShipItemInput{Item: "bolt"})
		assert.Equal(t, want, err)
		require.NoError(t, b.Shutdown(t.Context()))
	})
}

func TestStuckHandlersAreBounded(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		b := newBench(t, kit.Handle(func(context.Context, kit.Input) (kit.Output, error) {
			<-release
			return kit.Output{}, nil
		}), runtime.WithTools(bank.Tools(closing)))
		var started int
		for range 20_000 {
			b.send("get_item")
			started += b.last().Attempts
		}
		assert.InDelta(t, 1000, started, 3, "and the retries of the last call")
		assert.Equal(t, runtime.CodeServiceUnavailable, b.last().Error)
		assert.Contains(t, b.last().Cause, "Limits.StuckHandlers")
		assert.Equal(t, runtime.CodeApprovalRequired, b.Call(t.Context(), closeAccount).Code(), "other tools go on")
		close(release)
		synctest.Wait()
		assert.False(t, b.send("get_item").IsError())
	})
}

func TestWaitingCallsAreBoundedByDefault(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	d := runtime.Declaration[map[string]string, string]{
		Spec:  runtime.Spec{Name: "post", Effect: runtime.Destructive, Timeout: time.Hour, HostKey: true, Approval: true},
		Input: codec.Map(codec.String[string]()), Output: codec.String[string](),
	}
	reg, err := runtime.New(runtime.WithStore(store.NewMemory()), runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"post"}]}`, d.Bind(nil, nil))))
	require.NoError(t, err)
	codes := map[string]int{}
	for n := range 100 {
		arguments := `{"text":"` + strings.Repeat("x", 1<<20+n) + `"}`
		codes[reg.Call(t.Context(), runtime.Call{Name: "post", Arguments: []byte(arguments), Tenant: "user_1", IdempotencyKey: "k"}).Code()]++
	}
	assert.Equal(t, map[string]int{runtime.CodeApprovalRequired: 31, runtime.CodeRateLimited: 69}, codes)
}
