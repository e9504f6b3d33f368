package loop_test

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// slowBank answers calls to send_money to account 1 with the given codes, and only then runs one.
func slowBank(t *testing.T, codes ...string) *bank.Bank {
	return bank.Open(t, runtime.WithToolMiddleware("send_money", func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		if len(codes) == 0 || req.Input().(bank.SendMoneyInput).To != 1 {
			return next(ctx)
		}
		code := codes[0]
		codes = codes[1:]
		return (&runtime.CallError{Code: code, Retryable: true, RetryAfter: 3 * time.Second}).Result()
	}))
}

func inProgress(times int) []string { return slices.Repeat([]string{runtime.CodeInProgress}, times) }

func TestTheAgentWaitsForAWriteInProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := slowBank(t, append(inProgress(9), runtime.CodeStoreUnavailable)...)
		model := &script{turns: []loop.Turn{calls(send(1, "a"), send(2, "b")), done}}
		agent := loop.New(b.Registry, model, owner)
		agent.MaxTurns, agent.MaxRepeats = 2, 1
		began := time.Now()
		stopsAt(t, loop.Done)(agent.Send(t.Context(), "Pay."))
		assert.Equal(t, 30*time.Second, time.Since(began))
		assert.Equal(t, []string{"Pay.", `["" ""]`}, model.heard)
		assert.Equal(t, []string{"owner sent 5 to 1", "owner sent 5 to 2"}, b.Ledger())
	})
}

func TestResumeGoesOnWaiting(t *testing.T) {
	for pause, want := range map[time.Duration]string{time.Minute: `["" ""]`, 30 * 24 * time.Hour: `["OUTCOME_UNKNOWN" "CALL_SKIPPED"]`} {
		synctest.Test(t, func(t *testing.T) {
			b := slowBank(t, inProgress(5)...)
			agent := loop.New(b.Registry, &script{turns: []loop.Turn{calls(send(1, "a"), send(2, "b"))}}, owner)
			ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
			defer cancel()
			_, err := agent.Send(ctx, "Pay.")
			require.ErrorIs(t, err, context.DeadlineExceeded)
			assert.Empty(t, b.Ledger())
			saved, err := agent.Save()
			require.NoError(t, err)

			time.Sleep(pause) // after which the store may have forgotten the write
			model := &script{turns: []loop.Turn{done}}
			agent = loop.New(b.Registry, model, owner)
			require.NoError(t, agent.Restore(saved))
			if pause == time.Minute {
				stopsAt(t, loop.Done)(agent.Resume(t.Context()))
			} else {
				stopsAt(t, loop.Escalated)(agent.Resume(t.Context()))
				stopsAt(t, loop.Done)(agent.Send(t.Context(), "Go on."))
			}
			assert.Equal(t, []string{"Pay.", want}, model.heard[:2])
		})
	}
}

func TestTheWaitHasAnEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := slowBank(t, inProgress(10000)...)
		replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(send(1, "a"), send(2, "b")))
		assert.Equal(t, []string{runtime.CodeInProgress, loop.CodeSkipped}, codes(replies))
	})
}

func TestAWriteOutlivesTheCallersDeadlineAndRunsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bank.Open(t)
		b.BeforeWrite = func(ctx context.Context) {
			time.Sleep(2 * time.Second)
			runtime.ReportProgress(ctx, runtime.Progress{Message: "halfway"})
			time.Sleep(20 * time.Second)
		}
		model := &script{turns: []loop.Turn{calls(send(1, "a"), balance(1)), done}}
		agent := loop.New(b.Registry, model, owner)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := agent.Send(ctx, "Pay.")
		require.ErrorIs(t, err, context.DeadlineExceeded)

		var progress []string
		agent.Caller.OnProgress = func(p runtime.Progress) { progress = append(progress, p.Message) }
		stopsAt(t, loop.Done)(agent.Resume(t.Context()))
		assert.Equal(t, []string{"Pay.", `["" ""]`}, model.heard)
		assert.Len(t, b.Ledger(), 1)
		assert.Contains(t, progress, "halfway")
	})
}

// refusingBank answers the second call to send_money with a refusal, as a guard would.
func refusingBank(t *testing.T, refusal runtime.Result) *bank.Bank {
	sent := 0
	guard := func(ctx context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		sent++
		if sent == 2 {
			return refusal
		}
		return next(ctx)
	}
	return bank.Open(t, runtime.WithLogger(slog.New(slog.DiscardHandler)), runtime.WithToolMiddleware("send_money", guard))
}

var refusals = []runtime.Result{
	(&runtime.CallError{Code: runtime.CodeRateLimited, Retryable: true}).Result(),
	(&runtime.CallError{Code: runtime.CodeServiceUnavailable, Retryable: true}).Result(),
	(&runtime.CallError{Code: "OVER_BUDGET"}).Result(),
	runtime.Forbid("Sign in again."),
}

func TestARefusedResendDoesNotEndARunningWrite(t *testing.T) {
	for _, refusal := range refusals {
		synctest.Test(t, func(t *testing.T) {
			b := refusingBank(t, refusal)
			b.BeforeWrite = func(context.Context) { time.Sleep(20 * time.Second) }
			model := &script{turns: []loop.Turn{calls(send(1, "a"), send(2, "b")), done}}
			agent := loop.New(b.Registry, model, owner)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, err := agent.Send(ctx, "Pay.")
			require.ErrorIs(t, err, context.DeadlineExceeded)

			if !refusal.Retryable() {
				assert.Equal(t, runtime.CodeInProgress, stopsAt(t, loop.Escalated)(agent.Resume(t.Context())).Reply.Code)
			}
			stopsAt(t, loop.Done)(agent.Resume(t.Context()))
			assert.Equal(t, []string{"Pay.", `["" ""]`}, model.heard)
			assert.Equal(t, []string{"owner sent 5 to 1", "owner sent 5 to 2"}, b.Ledger())
		})
	}
}

func TestARefusedResendDoesNotSettleAnUnknownOutcome(t *testing.T) {
	for _, refusal := range refusals {
		b := refusingBank(t, refusal)
		replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(send(bank.Remote, "a")))
		loop.Resume(t.Context(), b.Registry, owner, replies)
		assert.Equal(t, []string{runtime.CodeOutcomeUnknown}, codes(replies))

		without, err := b.Only("get_balance")
		require.NoError(t, err)
		loop.Resume(t.Context(), without, owner, replies)
		assert.Equal(t, []string{runtime.CodeOutcomeUnknown}, codes(replies))
		assert.NotNil(t, replies.Escalation())
	}
}

func TestTheHandlersOwnErrorEndsTheWait(t *testing.T) {
	b := bank.Open(t)
	replies := loop.Replies{{Call: send(bank.Frozen, "a"), Code: runtime.CodeInProgress, Sent: time.Now()}}
	loop.Resume(t.Context(), b.Registry, owner, replies)
	assert.Equal(t, []string{"ACCOUNT_FROZEN"}, codes(replies))
}

func TestAResendKeepsTheHostsKey(t *testing.T) {
	lose := func(ctx context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		if res := next(ctx); res.Replayed() {
			return res
		}
		return (&runtime.CallError{Code: runtime.CodeOutcomeUnknown, Escalate: true}).Result()
	}
	b := bank.Open(t, runtime.WithMiddleware(lose))
	agent := loop.New(b.Registry, &script{turns: []loop.Turn{calls(loop.Call{Name: "pay_interest", Arguments: "{}"})}}, runtime.Call{Tenant: "owner", IdempotencyKey: "request-1"})
	stopsAt(t, loop.Escalated)(agent.Send(t.Context(), "Pay."))
	saved, err := agent.Save()
	require.NoError(t, err)

	agent = loop.New(b.Registry, &script{turns: []loop.Turn{done}}, runtime.Call{Tenant: "owner", IdempotencyKey: "request-2"})
	require.NoError(t, agent.Restore(saved))
	stopsAt(t, loop.Done)(agent.Resume(t.Context()))
	assert.Len(t, b.Ledger(), 1)
}

func TestADryRunDoesNotSettleAnUnknownOutcome(t *testing.T) {
	b := bank.Open(t)
	replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(send(bank.Remote, "a"), send(2, "b")))
	loop.Resume(t.Context(), b.Registry, runtime.Call{Tenant: "owner", DryRun: true}, replies)
	assert.Equal(t, []string{runtime.CodeOutcomeUnknown, loop.CodeSkipped}, codes(replies))
}

func TestNothingStartsAfterAnUnknownWriteThatMayBeResent(t *testing.T) {
	b := bank.Open(t, runtime.WithLogger(slog.New(slog.DiscardHandler)))
	b.BeforeWrite = func(ctx context.Context) {
		_, err := runtime.Resendable(ctx, time.Hour)
		assert.NoError(t, err)
	}
	replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(send(bank.Remote, "a"), send(2, "b")))
	assert.Equal(t, []string{runtime.CodeOutcomeUnknown, loop.CodeSkipped}, codes(replies))
	assert.Nil(t, replies.Escalation(), "the model may send it again")
}

func TestAPanicInOnProgressDoesNotEndTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := bank.Open(t, runtime.WithLogger(slog.New(slog.DiscardHandler)))
		b.BeforeWrite = func(ctx context.Context) {
			runtime.ReportProgress(ctx, runtime.Progress{Done: 1})
			time.Sleep(20 * time.Second)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		caller := runtime.Call{Tenant: "owner", OnProgress: func(runtime.Progress) { panic("closed") }}
		replies := loop.Dispatch(ctx, b.Registry, caller, calls(send(1, "a")))
		loop.Resume(t.Context(), b.Registry, caller, replies)
		assert.Equal(t, []string{""}, codes(replies))
	})
}
