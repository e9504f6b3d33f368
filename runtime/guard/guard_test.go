package guard_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/guard"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// guarded runs test on a fake clock. What the handler does is named by the item.
func guarded(t *testing.T, m runtime.Middleware, test func(t *testing.T, send func(tool, item string) runtime.Result)) {
	handler := kit.Handle(func(_ context.Context, in kit.Input) (kit.Output, error) {
		if in.Item == "slow" {
			time.Sleep(time.Minute)
		}
		item, late := strings.CutPrefix(strings.TrimRight(in.Item, " 23"), "late ")
		if late {
			time.Sleep(time.Second / 2)
		}
		return kit.Output{}, map[string]error{"down": errors.New("down"), "busy": kit.BusyError{}, "missing": kit.NotFoundError{}}[item]
	})
	synctest.Test(t, func(t *testing.T) {
		reg, err := runtime.New(runtime.WithTools(kit.Tools(handler)), runtime.WithStore(store.NewMemory()),
			runtime.WithMiddleware(m), runtime.WithLogger(slog.New(slog.DiscardHandler)))
		require.NoError(t, err)
		test(t, func(tool, item string) runtime.Result {
			return reg.Call(t.Context(), runtime.Call{Name: tool, Tenant: "acme", Arguments: fmt.Appendf(nil, `{"item":%q,"idempotency_key":%[1]q}`, item)})
		})
		time.Sleep(time.Hour)
	})
}

func assertRefused(t *testing.T, res runtime.Result, code string, seconds int) {
	t.Helper()
	assert.Equal(t, code, res.Code())
	assert.Contains(t, res.String(), fmt.Sprintf(`"retryable":true,"retry_after_seconds":%d,`, seconds))
}

func TestConcurrencyCountsAHandlerThatOutlivesItsCall(t *testing.T) {
	guarded(t, guard.Concurrency(1), func(t *testing.T, send func(tool, item string) runtime.Result) {
		assert.False(t, send("ship_item", "nut").IsError())
		assert.Equal(t, runtime.CodeOutcomeUnknown, send("ship_item", "slow").Code())
		assertRefused(t, send("ship_item", "bolt"), runtime.CodeRateLimited, 1)
		assert.False(t, send("set_item", "bolt").IsError(), "another tool has its own count")
		time.Sleep(time.Minute)
		assert.Equal(t, `{"status":"ok","result":{"text":""}}`, send("ship_item", "bolt").String())
	})
}

func TestRate(t *testing.T) {
	guarded(t, guard.Rate(0.125, 2), func(t *testing.T, send func(tool, item string) runtime.Result) {
		assert.False(t, send("ship_item", "a").IsError())
		assert.False(t, send("ship_item", "b").IsError())
		assertRefused(t, send("ship_item", "c"), runtime.CodeRateLimited, 8)
		time.Sleep(5 * time.Second)
		assertRefused(t, send("ship_item", "c"), runtime.CodeRateLimited, 3)
		time.Sleep(3 * time.Second)
		assert.False(t, send("ship_item", "c").IsError())
	})
}

func TestBreaker(t *testing.T) {
	guarded(t, guard.Breaker(2, 30*time.Second), func(t *testing.T, send func(tool, item string) runtime.Result) {
		for range 3 {
			assert.Equal(t, "NOT_FOUND", send("ship_item", "missing").Code())
		}
		for range 3 {
			assert.Equal(t, runtime.CodeOutcomeUnknown, send("ship_item", "down").Code(), "a resend runs no handler, and is no failure")
		}
		assert.Equal(t, "BUSY", send("ship_item", "busy").Code())
		time.Sleep(10 * time.Second)
		assertRefused(t, send("ship_item", "bolt"), runtime.CodeServiceUnavailable, 20)

		time.Sleep(21 * time.Second)
		assert.Equal(t, "BUSY", send("ship_item", "busy").Code(), "the trial fails")
		assertRefused(t, send("ship_item", "bolt"), runtime.CodeServiceUnavailable, 30)

		time.Sleep(31 * time.Second)
		assert.False(t, send("ship_item", "bolt").IsError())
		assert.False(t, send("ship_item", "nut").IsError())
	})
}

// impatient has each write answer IN_PROGRESS after a tenth of a second.
func impatient(m runtime.Middleware) runtime.Middleware {
	return func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		return m(ctx, req, next)
	}
}

func TestALongWriteCountsWhenItEnds(t *testing.T) {
	guarded(t, impatient(guard.Breaker(2, time.Minute)), func(t *testing.T, send func(tool, item string) runtime.Result) {
		run := func(items ...string) {
			for _, item := range items {
				assert.Equal(t, runtime.CodeInProgress, send("ship_item", item).Code(), item)
				time.Sleep(2 * time.Second)
			}
		}
		run("late busy", "late bolt", "late down", "late missing", "slow")
		assert.Equal(t, runtime.CodeOutcomeUnknown, send("ship_item", "slow").Code(), "a resend is no second failure")
		run("late busy 2")
		assert.Equal(t, runtime.CodeServiceUnavailable, send("ship_item", "bolt").Code())

		time.Sleep(time.Minute)
		run("late busy 3")
		assert.Equal(t, runtime.CodeServiceUnavailable, send("ship_item", "bolt").Code(), "the trial has failed")

		time.Sleep(time.Minute)
		assert.Equal(t, runtime.CodeInProgress, send("ship_item", "late nut").Code())
		assert.False(t, send("ship_item", "bolt").IsError(), "a long trial keeps no call out")
		time.Sleep(time.Second)
		assert.Equal(t, "BUSY", send("ship_item", "busy").Code())
		assert.False(t, send("ship_item", "nut").IsError(), "one failure does not open a breaker that has closed")
	})
}

func TestSettingsMustBePositive(t *testing.T) {
	assert.PanicsWithValue(t, "guard.Concurrency: n must be positive, got 0", func() { guard.Concurrency(0) })
	assert.Panics(t, func() { guard.Rate(1, 0) })
	assert.Panics(t, func() { guard.Breaker(1, 0) })
}

func Example() {
	reg, err := runtime.New(
		runtime.WithTools(kit.Tools(kit.Echo)), runtime.WithStore(store.NewMemory()),
		runtime.WithMiddleware(guard.Concurrency(16), guard.Breaker(5, 30*time.Second)),
		runtime.WithToolMiddleware("get_item", guard.Rate(1.0/3600, 1)),
	)
	if err != nil {
		panic(err)
	}
	for range 2 {
		res := reg.Call(context.Background(), runtime.Call{Name: "get_item", Arguments: []byte(`{"item":"bolt"}`)})
		fmt.Printf("%q\n", res.Code())
	}
	// Output:
	// ""
	// "RATE_LIMITED"
}
