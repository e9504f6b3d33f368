package atomic_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

var errReset = errors.New("connection reset")

func TestAStoreWithoutTransactionsIsRefused(t *testing.T) {
	_, err := runtime.New(runtime.WithStore(store.NewMemory()), runtime.WithTools(toolset(nil)))
	assert.ErrorContains(t, err, "pay is atomic")
}

func (s *site) race(callers, actions int) {
	replicas := []replica{s.start(s.pay), s.start(s.pay)}
	var group sync.WaitGroup
	for i := range callers {
		group.Go(func() {
			for action := range actions {
				result := replicas[i%2].insist(fmt.Sprint(action, "-", i%4), action)
				assert.Contains(s, []string{"", runtime.CodePossibleDuplicate}, result.Code(), result)
			}
		})
	}
	group.Wait()
	assert.Equal(s, actions, s.count())
}

func TestRacingCopiesPayOnce(t *testing.T) { onBoth(t, func(s *site) { s.race(16, 10) }) }

func TestAFailureLeavesNothingAndAResendRunsAtOnce(t *testing.T) {
	onBoth(t, func(s *site) {
		released := make(chan struct{})
		defer close(released)
		sound, needsApproval := s.start(s.pay), func(spec *runtime.Spec) { spec.Approval = true }
		for name, c := range map[string]struct {
			handler handler
			code    string
		}{
			"an error": {s.payThen(func(context.Context) error { return errReset }), runtime.CodeToolFailed},
			"a panic":  {s.payThen(func(context.Context) error { panic("bug") }), runtime.CodeInternalError},
			"a hang":   {s.payThen(func(context.Context) error { <-released; return nil }), runtime.CodeTimeout},
			"an invalid output": {func(ctx context.Context, in invoice) (string, error) {
				_, err := s.pay(ctx, in)
				return "", err
			}, runtime.CodeInvalidOutput},
			"its own commit":   {s.payThen(func(ctx context.Context) error { _ = s.commit(ctx); return nil }), runtime.CodeToolFailed},
			"its own rollback": {s.payThen(func(ctx context.Context) error { _ = s.rollback(ctx); return nil }), runtime.CodeToolFailed},
			"COMMIT":           {s.payThen(func(ctx context.Context) error { _ = s.exec(ctx, "COMMIT"); return nil }), runtime.CodeToolFailed},
			"ROLLBACK, then more": {s.payThen(func(ctx context.Context) error {
				_ = s.exec(ctx, "ROLLBACK")
				_, _ = s.pay(ctx, invoice{})
				return nil
			}), runtime.CodeToolFailed},
		} {
			before := s.count()
			broken := s.start(c.handler, needsApproval, func(spec *runtime.Spec) {
				if c.code == runtime.CodeTimeout {
					spec.Timeout = time.Second
				}
			})
			request, _ := broken.send(name, before).Approval()
			require.NoError(s, broken.Approve(s.Context(), request.ID, "on-call"))
			result := broken.send(name, before)
			assert.Equal(s, c.code, result.Code(), name)
			assert.NotContains(s, result.String(), "happened", name)
			require.Equal(s, before, s.count(), name)
			sound.requireNothingWaits()

			assert.Equal(s, paid, s.start(s.pay, needsApproval).send(name, before).String(), "%s: the approval is unspent too", name)
			assert.Equal(s, paidReplayed, sound.send(name, before).String(), name)
			require.ErrorIs(s, sound.Deny(s.Context(), request.ID, "on-call", ""), store.ErrDecided)
			require.Equal(s, before+1, s.count(), name)
		}
	})
}

func TestTheTransactionIsUselessAfterwards(t *testing.T) {
	onBoth(t, func(s *site) {
		var kept []context.Context
		r := s.start(s.payThen(func(ctx context.Context) error {
			for _, earlier := range kept {
				_, err := s.pay(earlier, invoice{})
				assert.Error(s, err)
			}
			kept = append(kept, ctx)
			return nil
		}))
		for n := range 2 {
			assert.Equal(s, paid, r.send(fmt.Sprint(n), n).String())
		}
		assert.Equal(s, 2, s.count())
	})
}

// lossy loses the answer to each commit, or the commit itself.
type lossy struct {
	store.Transactor
	commits bool
}

type lossyTransaction struct {
	store.Transaction
	commits bool
}

func (l lossy) Begin(ctx context.Context, locks []store.Key, limit time.Duration) (store.Transaction, error) {
	tx, err := l.Transactor.Begin(ctx, locks, limit)
	return lossyTransaction{tx, l.commits}, err
}

func (l lossyTransaction) Commit(ctx context.Context, change store.Change) error {
	if !l.commits {
		l.Rollback()
		return errReset
	}
	return errors.Join(l.Transaction.Commit(ctx, change), errReset)
}

func TestACommitWhoseAnswerWasLostIsLookedUp(t *testing.T) {
	onBoth(t, func(s *site) {
		assert.True(s, newReplica(s.T, lossy{s.connect(), false}, toolset(s.pay)).send("k", 1).Retryable())
		assert.Zero(s, s.count())
		assert.Equal(s, paid, newReplica(s.T, lossy{s.connect(), true}, toolset(s.pay)).send("k", 1).String())
		assert.Equal(s, 1, s.count())
	})
}

// late calls before ahead of each transaction.
type late struct {
	store.Transactor
	before func()
}

func (l late) Begin(ctx context.Context, locks []store.Key, limit time.Duration) (store.Transaction, error) {
	l.before()
	return l.Transactor.Begin(ctx, locks, limit)
}

func TestAClaimOnItsWayWhenTheKeyIsTurnedOnDoesNotRun(t *testing.T) {
	onBoth(t, func(s *site) {
		without := newReplica(s.T, late{s.connect(), func() {
			keyed := newReplica(s.T, s.connect(), toolset(s.pay), runtime.WithStoreKey([]byte("a key for this store")))
			assert.Equal(s, paid, keyed.send("k", 1).String())
		}}, toolset(s.pay))
		assert.Equal(s, runtime.CodeStoreUnavailable, without.send("k", 1).Code())
		assert.Equal(s, 1, s.count())
	})
}

func TestALongAtomicWriteTellsItsProgressAndItsFailure(t *testing.T) {
	onBoth(t, func(s *site) {
		verdicts := make(chan error)
		slow := s.start(s.payThen(func(ctx context.Context) error {
			runtime.ReportProgress(ctx, runtime.Progress{Done: 2})
			return <-verdicts
		}), func(spec *runtime.Spec) { spec.AnswerWithin = time.Millisecond })
		other := s.start(s.pay)
		require.Equal(s, runtime.CodeInProgress, slow.send("k1", 1).Code())
		assert.Eventually(s, func() bool {
			progress, _ := other.send("k1", 1).Progress()
			return progress.Done == 2
		}, patience, time.Millisecond)
		verdicts <- nil
		assert.Equal(s, paidReplayed, other.insist("k1", 1).String())

		require.Equal(s, runtime.CodeInProgress, slow.send("k2", 2).Code())
		time.AfterFunc(100*time.Millisecond, func() { verdicts <- errReset }) // while the resend waits for the locks
		assert.Equal(s, runtime.CodeToolFailed, other.insist("k2", 2).Code())
		assert.Equal(s, paid, other.send("k2", 2).String())
		assert.Equal(s, 2, s.count())
	})
}

func TestAskingAfterALongIdempotentWriteDoesNotRunItAgain(t *testing.T) {
	onBoth(t, func(s *site) {
		idempotent := func(spec *runtime.Spec) { spec.Effect, spec.IdentityAll = runtime.IdempotentWrite, false }
		release := make(chan struct{})
		slow := s.start(s.payThen(func(context.Context) error { <-release; return nil }),
			idempotent, func(spec *runtime.Spec) { spec.AnswerWithin = time.Millisecond })
		other := s.start(s.pay, idempotent)
		require.Equal(s, runtime.CodeInProgress, slow.send("k1", 1).Code())
		close(release)
		assert.Equal(s, paid, other.insist("k2", 2).String())
		assert.Equal(s, paidReplayed, other.insist("k1", 1).String())
		assert.Equal(s, 2, s.count())
	})
}

func TestNoRetryLandsOverWhatItsCallerSentAfterLeaving(t *testing.T) {
	onBoth(t, func(s *site) {
		idempotent := func(spec *runtime.Spec) {
			spec.Effect, spec.IdentityAll, spec.Retries = runtime.IdempotentWrite, false, 1
		}
		other := s.start(s.pay, idempotent)
		for name, c := range map[string]struct {
			failsAtOnce bool
			pause       time.Duration
			code        string
			payments    int
		}{
			"it leaves during the first try": {false, time.Millisecond, runtime.CodeServiceUnavailable, 1},
			"it leaves during the pause":     {true, 2 * time.Second, runtime.CodeServiceUnavailable, 1},
			"it leaves during the retry":     {true, time.Millisecond, "", 2},
		} {
			verdicts, before := make(chan error, 2), s.count()
			slow := newReplica(s.T, s.connect(), toolset(s.payThen(func(context.Context) error { return <-verdicts }),
				idempotent, func(spec *runtime.Spec) { spec.AnswerWithin = 900 * time.Millisecond }),
				runtime.WithBackoff(runtime.Backoff{First: 2 * c.pause, Max: 2 * c.pause}))
			fail := sync.OnceFunc(func() { verdicts <- runtime.Transient(errReset) })
			if c.failsAtOnce {
				fail()
			}
			require.Equal(s, runtime.CodeInProgress, slow.send(name, 1).Code(), name)
			fail()
			verdicts <- nil
			assert.Equal(s, paid, other.insist(name+", later", 2).String(), name)
			time.Sleep(2*c.pause + 100*time.Millisecond)
			require.NoError(s, slow.Shutdown(s.Context()))
			assert.Equal(s, c.code, other.insist(name, 1).Code(), name)
			assert.Equal(s, c.payments, s.count()-before, name)
		}
	})
}

func TestASlowAtomicHandlerTurnsNoOtherWriteUnknown(t *testing.T) {
	t.Parallel()
	const lease = 5 * time.Second // which a loaded machine can renew in time
	s := sqliteSite(t)
	started, holding, release := make(chan struct{}, 2), make(chan struct{}), make(chan struct{})
	outside := newReplica(t, s.connect(), toolset(func(ctx context.Context, in invoice) (string, error) {
		started <- struct{}{}
		<-[]chan struct{}{holding, release}[in.Number] // one ends while the file is held, and one after
		return "paid", ctx.Err()
	}, notAtomic), runtime.WithLease(lease))
	slow := s.start(s.payThen(func(context.Context) error { close(holding); <-release; return nil }))
	observer := newReplica(t, struct{ store.Store }{s.connect()}, toolset(s.pay, notAtomic)) // a wrapper hides no lease
	var calls sync.WaitGroup
	for n := range 2 {
		calls.Go(func() { assert.Equal(t, paid, outside.send(fmt.Sprint(n), n).String()) })
		<-started
	}
	calls.Go(func() { assert.Equal(t, paid, slow.send("slow", 2).String()) })
	<-holding
	time.Sleep(lease + lease/2)
	observer.requireNothingWaits()
	close(release)
	calls.Wait()
	observer.requireNothingWaits()
}

func TestAtomicAndOtherWritesTakeTurns(t *testing.T) {
	t.Parallel()
	s := sqliteSite(t)
	slow := toolset(s.payThen(func(context.Context) error { time.Sleep(300 * time.Millisecond); return nil }))
	reg, err := runtime.New(runtime.WithStore(s.connect()),
		runtime.WithTools(slow, toolset(func(context.Context, invoice) (string, error) { return "paid", nil }, notAtomic).Prefix("outside_")))
	require.NoError(t, err)
	var calls sync.WaitGroup
	for n, tool := range []string{"pay", "pay", "outside_pay"} {
		calls.Go(func() {
			arguments := fmt.Appendf(nil, `{"key":"k%d","invoice":%[1]d}`, n)
			assert.Equal(t, paid, reg.Call(t.Context(), runtime.Call{Name: tool, Arguments: arguments, Tenant: "user_1"}).String())
		})
		time.Sleep(80 * time.Millisecond)
	}
	calls.Wait()
}

func TestAnAtomicHandlerCannotMakeAWriteOfItsOwn(t *testing.T) {
	t.Parallel()
	s := sqliteSite(t)
	inner := s.start(s.pay)
	outer := s.start(s.payThen(func(ctx context.Context) error {
		nested := inner.Call(ctx, runtime.Call{Name: "pay", Arguments: []byte(`{"key":"k2","invoice":2}`), Tenant: "user_1"})
		assert.Equal(t, runtime.CodeInvalidCall, nested.Code())
		return nil
	}))
	assert.Equal(t, paid, outer.send("k1", 1).String())
	assert.Equal(t, 1, s.count())
}
