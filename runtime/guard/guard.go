// Package guard is middleware that sheds load before it reaches a handler.
//
// Each guard counts every tool apart, within one process. It refuses at once,
// with a retryable reply that has retry_after_seconds, and before a write is
// claimed, so no key or approval is used up. A constructor panics if an
// argument is not positive.
package guard

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/toolgen-dev/toolgen/runtime"
)

// Concurrency lets n calls of a tool run at once. A handler that has outlived
// its timeout keeps its place until it returns.
func Concurrency(n int) runtime.Middleware {
	mustBePositive("Concurrency", "n", n)
	places := perTool(func() *semaphore.Weighted { return semaphore.NewWeighted(int64(n)) })
	return func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		free := places(req)
		if !free.TryAcquire(1) {
			return refuse(runtime.CodeRateLimited, "Too many calls to this tool are running.", time.Second)
		}
		defer req.WhenIdle(func() { free.Release(1) })
		return next(ctx)
	}
}

// Rate lets calls of a tool start perSecond times a second, and up to burst of
// them together.
func Rate(perSecond float64, burst int) runtime.Middleware {
	mustBePositive("Rate", "perSecond", perSecond)
	mustBePositive("Rate", "burst", burst)
	limiters := perTool(func() *rate.Limiter { return rate.NewLimiter(rate.Limit(perSecond), burst) })
	return func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		if limiter := limiters(req); !limiter.Allow() {
			wait := time.Duration((1 - limiter.Tokens()) / perSecond * float64(time.Second))
			return refuse(runtime.CodeRateLimited, "This tool is being called too often.", wait)
		}
		return next(ctx)
	}
}

var (
	errFailed   = errors.New("the handler failed")
	errUntested = errors.New("the call says nothing about the handler")
)

type breaker struct {
	*gobreaker.TwoStepCircuitBreaker[struct{}]
	opened atomic.Pointer[time.Time]
}

// Breaker stops calling a tool for pause once its handler has failed on the
// given number of calls in a row, then lets one call through as a trial.
// Nominal and fatal errors are answers, and so are no failures.
func Breaker(failures int, pause time.Duration) runtime.Middleware {
	mustBePositive("Breaker", "failures", failures)
	mustBePositive("Breaker", "pause", pause)
	breakers := perTool(func() *breaker { return newBreaker(failures, pause) })
	return func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		b := breakers(req)
		done, err := b.Allow()
		if err != nil {
			wait := pause - time.Since(*b.opened.Load())
			return refuse(runtime.CodeServiceUnavailable, "This tool keeps failing, and is paused.", wait)
		}
		health, weight := errUntested, 1
		defer req.WhenEnded(func(end runtime.Result) { b.countLate(healthOf(end), weight) })
		defer func() { done(health) }()
		result := next(ctx)
		switch {
		case req.Attempts() == 0:
		case result.Code() == runtime.CodeInProgress:
			if b.State() == gobreaker.StateHalfOpen { // it passes for now, or nobody could ask for its result
				health, weight = nil, failures
			}
		case ctx.Err() == nil || req.Tool.Effect().Writes(): // a write goes on whatever its caller does
			health = healthOf(result)
		}
		return result
	}
}

// countLate counts the end of a write that has outlasted its call, so many times.
func (b *breaker) countLate(health error, times int) {
	for i := 0; i < times && b.State() == gobreaker.StateClosed; i++ {
		if done, err := b.Allow(); err == nil {
			done(health)
		}
	}
}

func newBreaker(failures int, pause time.Duration) *breaker {
	b := new(breaker)
	b.TwoStepCircuitBreaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Timeout:     pause,
		ReadyToTrip: func(counts gobreaker.Counts) bool { return int(counts.ConsecutiveFailures) >= failures },
		IsExcluded:  func(err error) bool { return errors.Is(err, errUntested) },
		OnStateChange: func(_ string, _, to gobreaker.State) {
			if to == gobreaker.StateOpen {
				b.opened.Store(new(time.Now()))
			}
		},
	})
	return b
}

func healthOf(result runtime.Result) error {
	if code := result.Code(); result.Retryable() || code == runtime.CodeOutcomeUnknown || code == runtime.CodeInternalError {
		return errFailed
	}
	return nil
}

// refuse does not say that nothing has changed: the call may be a resend.
func refuse(code, reason string, wait time.Duration) runtime.Result {
	return (&runtime.CallError{
		Code: code, Message: reason + " This call was not run.",
		Suggestion: "Wait, then send the same call again.",
		Retryable:  true, RetryAfter: max(wait, time.Second),
	}).Result()
}

func perTool[T any](create func() T) func(runtime.Request) T {
	var mu sync.Mutex
	states := map[string]T{}
	return func(req runtime.Request) T {
		mu.Lock()
		defer mu.Unlock()
		state, ok := states[req.Tool.Name()]
		if !ok {
			state = create()
			states[req.Tool.Name()] = state
		}
		return state
	}
}

func mustBePositive[T ~int | ~int64 | ~float64](function, name string, value T) {
	if value <= 0 || math.IsNaN(float64(value)) {
		panic(fmt.Sprintf("guard.%s: %s must be positive, got %v", function, name, value))
	}
}
