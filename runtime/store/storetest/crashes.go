package storetest

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// crashScenarios are about timeouts, dead processes and a failing store.
var crashScenarios = map[string]func(*testing.T, *world){
	"a timeout after the effect is unknown under any key": func(t *testing.T, w *world) {
		g := w.gate()
		slow := w.start(setup{timeout: brief, handler: func(ctx context.Context, in input) (output, error) {
			defer g.pass(ctx)
			return w.act(ctx, in)
		}})
		first := slow.expect(unknown, request(refund, "k1", order+`,"reason":"broken"`))
		assert.True(t, first.Escalate)
		assert.Equal(t, receive(t, g.reached), first.Details.OperationID)

		p := w.start(setup{})
		reworded := request(refund, "k2", order+`,"reason":"it arrived broken"`)
		assert.Equal(t, first, p.expect(unknown, reworded))
		assert.Equal(t, "unknown", p.expect(runtime.CodeIdempotencyKeyReused, request(refund, "k1", order)).Details.State)

		g.open() // the late handler settles its own record
		slow.drain()
		p.requireWaiting()
		p.expect(duplicate, reworded)
		w.requireEffects(1)
	},

	"a kill before the effect waits for a settlement": func(t *testing.T, w *world) {
		call := request(refund, "secret-key", order+`,"reason":"private words"`)
		id := w.kill(setup{}, call)
		p := w.start(setup{})
		assert.True(t, p.expect(inProgress, call).Retryable)
		p.requireWaiting()
		require.ErrorIs(t, p.Settle(t.Context(), id, "on-call", runtime.NotHappened()), store.ErrStillRunning)

		w.skip(lease)
		p.expect(unknown, call)
		p.expect(unknown, request(refund, "k2", order))
		listed := p.requireWaiting(store.Unknown)[0]
		assert.Equal(t, id, listed.ID)
		assert.Equal(t, lease, listed.Age)
		assert.JSONEq(t, `{"order":"o1","amount":500,"currency":"usd","reason":"[pii]"}`, string(listed.Arguments))
		w.requireEffects(0)

		require.NoError(t, p.Settle(t.Context(), id, "on-call", runtime.NotHappened()))
		require.ErrorIs(t, p.Settle(t.Context(), id, "manager", runtime.Happened(nil)), store.ErrNotFound)
		p.expect(ran, call)
		p.expect(replayed, call)
		assert.Equal(t, id, w.requireEffects(1)[0].operation)

		decisions, err := p.Decisions(t.Context())
		require.NoError(t, err)
		require.Len(t, decisions, 1)
		assert.Equal(t, store.Released, decisions[0].State)
		assert.Equal(t, store.Decision{By: "on-call", At: listed.Started.Add(lease)}, decisions[0].Decision)
	},

	"a kill after the effect is reconciled": func(t *testing.T, w *world) {
		call := request(refund, "k1", order)
		doomed := w.stall(setup{}, call)
		doomed.down.Store(true) // so the effect is never recorded
		doomed.resume()
		w.skip(lease)
		w.start(setup{}).expect(unknown, call)
		p := w.start(setup{reconciles: true})
		assert.Equal(t, output{"o1#1"}, p.expect(replayed, call).Result)
		p.requireWaiting()
		w.requireEffects(1)
	},

	"a handler that outlives its lease is accepted while its token stands": func(t *testing.T, w *world) {
		call := request(refund, "k1", order)
		late := w.stall(setup{}, call)
		w.skip(lease)
		p := w.start(setup{})
		p.expect(unknown, call)
		assert.Equal(t, ran, late.resume())
		p.expect(replayed, call)
		w.requireEffects(1)
	},

	"a handler that was replaced is refused and logged": func(t *testing.T, w *world) {
		call := request(refund, "k1", order)
		stale := w.stall(setup{handler: failing(declinedError{})}, call)
		w.skip(lease)
		current := w.stall(setup{reconciles: true}, call)

		stale.resume() // its "nothing changed" must not free the key of the attempt that runs now
		assert.True(t, w.logged("its outcome is refused"))
		p := w.start(setup{})
		p.expect(inProgress, call)
		assert.Equal(t, ran, current.resume())
		p.expect(replayed, call)
		w.requireEffects(1)
	},

	"a late success overturns a ruling that nobody has acted on": func(t *testing.T, w *world) {
		late := w.stall(setup{}, request(refund, "k1", order))
		w.skip(lease)
		p := w.start(setup{})
		require.NoError(t, p.Settle(t.Context(), late.id, "on-call", runtime.NotHappened()))
		late.resume()
		p.expect(duplicate, request(refund, "k2", order))
		w.requireEffects(1)
	},

	"nothing runs without a confirmed claim": func(t *testing.T, w *world) {
		p, call := w.start(setup{}), request(refund, "k1", order)
		p.down.Store(true)
		assert.True(t, p.expect(runtime.CodeStoreUnavailable, call).Retryable)

		p = w.start(setup{})
		p.loseNext.Store(true)
		p.expect(runtime.CodeStoreUnavailable, call)
		p.drain() // it takes the claim back
		w.requireEffects(0)
		w.start(setup{}).expect(ran, call)
		w.requireEffects(1)
	},

	"a store that fails after the success loses no result": func(t *testing.T, w *world) {
		var failed *process
		failed = w.start(setup{handler: func(ctx context.Context, in input) (output, error) {
			failed.down.Store(true)
			return w.act(ctx, in)
		}})
		call := request(refund, "k1", order)
		assert.Equal(t, output{"o1#1"}, failed.expect(ran, call).Result)
		w.skip(lease)
		p := w.start(setup{})
		p.expect(unknown, call)

		failed.down.Store(false)
		failed.drain()
		assert.Equal(t, output{"o1#1"}, p.expect(replayed, call).Result)
		w.requireEffects(1)
	},

	"a lost acknowledgement, or a caller who cancels just then, loses no result": func(t *testing.T, w *world) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var p *process
		p = w.start(setup{handler: func(ctx context.Context, in input) (output, error) {
			defer cancel()
			p.loseNext.Store(true)
			return w.act(ctx, in)
		}})
		call := request(refund, "k1", order)
		assert.Equal(t, ran, p.send(ctx, call).kind())
		p.expect(replayed, call)
		p.drain()
		assert.False(t, w.logged("refused"))
		w.requireEffects(1)
	},

	"clean-up leaves what is unsettled, and only the store's clock counts": func(t *testing.T, w *world) {
		fleeting := setup{retention: time.Millisecond, lease: 500 * time.Millisecond, reconciles: true}
		call := request(refund, "k1", order)
		w.kill(fleeting, call)
		swept := make(chan error, 1)
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		go func() {
			var err error
			for ; err == nil && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
				_, err = w.direct.Sweep(t.Context(), 10)
			}
			swept <- err
		}()
		// Four leases pass on the caller's clock during this call, and none on the store's.
		w.start(fleeting).expect(inProgress, call)
		w.skip(1000 * time.Hour)
		p := w.start(setup{})
		p.expect(unknown, call)
		stop()
		require.NoError(t, receive(t, swept))
		p.requireWaiting(store.Unknown)
		w.requireEffects(0)
	},

	"a reconciler cannot rule out a handler that lives": func(t *testing.T, w *world) {
		const short = 600 * time.Millisecond
		g, call := w.gate(), request(refund, "k1", order)
		slow := w.start(setup{handler: g.before(w.act), timeout: brief, lease: short})
		id := slow.expect(unknown, call).Details.OperationID
		p := w.start(setup{reconciles: true})
		for range 4 {
			w.skip(short * 2 / 3)
			renewals := slow.writes.Load()
			w.await("a renewal", func() bool { return slow.writes.Load() >= renewals+2 })
			p.expect(unknown, call)
			require.NoError(t, p.Reconcile(t.Context()))
			require.ErrorIs(t, p.Settle(t.Context(), id, "on-call", runtime.NotHappened()), store.ErrStillRunning)
		}
		w.requireEffects(0)
		g.open()
		slow.drain()
		p.expect(replayed, call)
		w.requireEffects(1)
	},

	"a reconciler's answer from before the lease lapsed does not count": func(t *testing.T, w *world) {
		call := request(refund, "k1", order)
		w.start(setup{handler: failing(errReset)}).expect(unknown, call)
		p := w.start(setup{reconciles: true})
		p.expect(unknown, call) // the request may still be on its way

		j := journal.New(p.link, journal.Options{})
		early, err := j.All(t.Context(), journal.Query{})
		require.NoError(t, err)
		require.Len(t, early, 1)
		w.skip(lease)
		require.ErrorIs(t, j.Reconcile(t.Context(), early[0], journal.Ending{State: store.Released}), store.ErrStillRunning)

		require.NoError(t, p.Reconcile(t.Context()))
		p.requireWaiting()
		p.expect(ran, call)
		w.requireEffects(1)
	},

	"a write outlasts its caller": func(t *testing.T, w *world) {
		g, call := w.gate(), request(refund, "k1", order)
		p := w.start(setup{handler: g.before(func(ctx context.Context, in input) (output, error) {
			if err := ctx.Err(); err != nil {
				return output{}, err
			}
			return w.act(ctx, in)
		})})
		ctx, cancel := context.WithCancel(t.Context())
		first := p.sendAside(ctx, call)
		receive(t, g.reached)
		cancel()
		g.open()
		assert.Equal(t, ran, receive(t, first).kind())
		w.skip(lease)
		p.requireWaiting()
		p.expect(replayed, call)
		w.requireEffects(1)
	},

	"a person settles with a result or without": func(t *testing.T, w *world) {
		p := w.start(setup{handler: func(ctx context.Context, in input) (output, error) {
			_, _ = w.act(ctx, in)
			panic("after the effect")
		}})
		for key, outcome := range map[string]runtime.Outcome{
			"typed": runtime.Happened(output{"typed"}),
			"raw":   runtime.Happened(json.RawMessage("{\n\"receipt\": \"raw\"}")),
			"none":  runtime.Happened(nil),
		} {
			call := request(charge, key, order)
			id := p.expect(unknown, call).Details.OperationID
			for _, bad := range []runtime.Outcome{{}, runtime.Happened(output{}), runtime.Happened("text"), runtime.Happened(json.RawMessage(`{"x":1}`))} {
				require.Error(t, p.Settle(t.Context(), id, "on-call", bad))
			}
			require.ErrorContains(t, p.Settle(t.Context(), id, "", outcome), "name")
			require.NoError(t, p.Settle(t.Context(), id, "on-call", outcome))
			if r := p.expect(replayed, call); key == "none" {
				assert.Contains(t, r.Message, "has happened")
			} else {
				assert.Equal(t, key, r.Result.Receipt)
			}
		}
		w.requireEffects(3)
	},

	"a shutdown drains running writes and refuses new ones": func(t *testing.T, w *world) {
		call := request(refund, "k1", order)
		p := w.stall(setup{}, call)
		ctx, cancel := context.WithTimeout(t.Context(), brief)
		defer cancel()
		require.ErrorIs(t, p.Shutdown(ctx), context.DeadlineExceeded)
		assert.True(t, p.expect(runtime.CodeServiceUnavailable, request(refund, "k2", `"order":"o2"`)).Retryable)
		p.gate.open()
		p.drain()
		p.down.Store(true)
		w.start(setup{}).expect(replayed, call)
		w.requireEffects(1)
	},
}
