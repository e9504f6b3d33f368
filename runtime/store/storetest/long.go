package storetest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
)

func answerSoon(s *runtime.Spec) { s.AnswerWithin = brief }

// sendWithin sends a call whose caller will not wait long.
func (p *process) sendWithin(call runtime.Call) reply {
	ctx, cancel := context.WithTimeout(p.w.t.Context(), 10*brief)
	defer cancel()
	return p.send(ctx, call)
}

// longScenarios are about writes that outlast their callers' patience.
var longScenarios = map[string]func(*testing.T, *world){
	"a write that outlives deadlines and leases gives a second replica its progress and its result": func(t *testing.T, w *world) {
		const short = 3 * time.Second
		g, call, progress := w.gate(), request(refund, "k1", order), runtime.Progress{Done: 1, Total: 3, Message: "packing"}
		first := w.start(setup{lease: short, handler: func(ctx context.Context, in input) (output, error) {
			runtime.ReportProgress(ctx, progress)
			return g.before(w.act)(ctx, in)
		}})
		w.await("a start before the deadline", func() bool { return first.sendWithin(call).kind() == inProgress })
		receive(t, g.reached)
		second := w.start(setup{reconciles: true})
		for range 2 {
			w.skip(short * 2 / 3)
			renewals := first.writes.Load()
			w.await("a renewal", func() bool { return first.writes.Load() >= renewals+2 })
			w.await("progress", func() bool { return second.sendWithin(call).Details.Progress == progress })
			second.requireWaiting()
		}
		g.open()
		first.drain()
		assert.Equal(t, output{"o1#1"}, second.expect(replayed, call).Result)
		w.requireEffects(1)
	},

	"a resend is told of a late failure once, and then runs": func(t *testing.T, w *world) {
		for _, tool := range []string{refund, set} {
			g, call := w.gate(), request(tool, "k1", order)
			slow := w.start(setup{change: answerSoon, handler: g.before(failing(declinedError{}))})
			assert.True(t, slow.expect(inProgress, call).Retryable)
			g.open()
			slow.drain()
			p := w.start(setup{})
			p.expect("DECLINED", call)
			p.expect(ran, call)
		}
		w.requireEffects(2)
	},

	"an idempotent write that goes on cannot land over a later one": func(t *testing.T, w *world) {
		g := w.gate()
		slow, p := w.start(setup{change: answerSoon, handler: g.before(w.act)}), w.start(setup{})
		slow.expect(inProgress, setTo("A", "open"))
		assert.NotEqual(t, ran, p.sendWithin(setTo("B", "closed")).kind())
		g.open()
		slow.drain()
		p.expect(ran, setTo("B", "closed"))
		w.requireValues("open", "closed")
	},

	"whoever asks after a long idempotent write gets its result once, though another has followed": func(t *testing.T, w *world) {
		g := w.gate()
		slow, p := w.start(setup{change: answerSoon, handler: g.before(w.act)}), w.start(setup{})
		slow.expect(inProgress, setTo("A", "open"))
		g.open()
		slow.drain()
		p.expect(ran, setTo("B", "closed"))
		assert.Equal(t, output{"open#1"}, p.expect(replayed, setTo("A", "open")).Result)
		p.expect(ran, setTo("A", "open"))
		w.requireValues("open", "closed", "open")
	},

	"middleware for runs sees each action once, and its refusal spends nothing": func(t *testing.T, w *world) {
		allowed := 1
		p := w.start(setup{options: []runtime.Option{runtime.WithMiddleware(runtime.OnlyRuns(
			func(ctx context.Context, _ runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
				if allowed == 0 {
					return runtime.Forbid("The cap is reached.")
				}
				allowed--
				next(ctx)
				return next(ctx)
			}))}})
		approved := request(erase, "k1", order)
		require.NoError(t, p.Approve(t.Context(), p.park(approved), "on-call"))
		p.expect(ran, request(refund, "k1", order))
		p.expect(replayed, request(refund, "k1", order))
		p.expect(duplicate, request(refund, "k2", order))
		p.expect(runtime.CodePermissionDenied, approved)
		w.requireEffects(1)
		allowed = 1
		p.expect(ran, approved)

		assert.True(t, w.start(setup{handler: failing(declinedError{})}).Call(t.Context(), request(refund, "k3", orderNumber(3))).Unchanged())
		assert.False(t, w.start(setup{handler: failing(errReset)}).Call(t.Context(), request(refund, "k3", orderNumber(3))).Unchanged())
	},
}
