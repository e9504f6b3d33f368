package storetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func setTo(key, value string) runtime.Call { return request(set, key, `"order":"`+value+`"`) }

// requireValues checks the values that idempotent writes have set, in order.
func (w *world) requireValues(values ...string) []effect {
	w.t.Helper()
	ledger := w.requireEffects(len(values))
	for i, e := range ledger {
		require.Equal(w.t, values[i], e.Order, "effect %d", i+1)
	}
	return ledger
}

// idempotentScenarios are about which value a series of writes ends on.
var idempotentScenarios = map[string]func(*testing.T, *world){
	"nothing overlaps an idempotent write that hangs": func(t *testing.T, w *world) {
		g := w.gate()
		slow := w.start(setup{handler: g.before(w.act), timeout: brief})
		assert.True(t, slow.expect(runtime.CodeTimeout, setTo("A", "open")).Retryable)
		receive(t, g.reached)
		p := w.start(setup{})
		for _, r := range []<-chan reply{
			p.sendAside(t.Context(), setTo("A", "open")),
			p.sendAside(t.Context(), setTo("A2", "open")),
			p.sendAside(t.Context(), setTo("B", "closed")),
		} {
			assert.Equal(t, inProgress, receive(t, r).kind())
		}
		assert.Empty(t, g.reached, "a second attempt")
		g.open()
		slow.drain()
		p.expect(ran, setTo("B", "closed"))
		w.requireValues("open", "closed")
	},

	"a running write is not run again once another has passed it": func(t *testing.T, w *world) {
		first := w.stall(setup{}, setTo("A", "open"))
		p := w.start(setup{})
		p.expect(ran, setTo("B", "closed")) // sent in parallel, so in no order
		p.expect(ran, setTo("C", "held"))
		p.expect(inProgress, setTo("A2", "open"))
		require.Equal(t, ran, first.resume())
		p.expect(ran, setTo("C", "held")) // a replay would claim a value that is gone
		p.expect(replayed, setTo("C", "held"))
		w.requireValues("closed", "held", "open", "held")
	},

	"open, close, open ends open": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, setTo("A", "open"))
		p.expect(ran, from("user_1", "c2", setTo("A", "elsewhere")))
		p.expect(replayed, setTo("A", "open"))
		p.expect(ran, setTo("B", "closed"))
		p.expect(runtime.CodeIdempotencyKeyReused, setTo("A", "held"))
		p.expect(ran, setTo("A", "open"))
		p.expect(replayed, setTo("A", "open"))
		ledger := w.requireValues("open", "elsewhere", "closed", "open")
		assert.NotEqual(t, ledger[0].operation, ledger[3].operation, "a downstream would ignore the same id")
	},

	"a write that failed may have landed, so the one before it is not replayed": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, setTo("A", "open"))
		flaky := w.start(setup{handler: w.actThenFail(errReset)})
		assert.True(t, flaky.expect(runtime.CodeToolFailed, setTo("B", "closed")).Retryable)
		p.requireWaiting()
		p.expect(ran, setTo("A", "open"))
		ledger := w.requireValues("open", "closed", "closed", "closed", "open")
		assert.Equal(t, ledger[1].operation, ledger[3].operation)
	},

	"an idempotent write is taken over once its lease lapses": func(t *testing.T, w *world) {
		p := w.start(setup{})
		for _, keys := range [][2]string{{"A", "A"}, {"B", "B2"}} {
			id := w.kill(setup{}, setTo(keys[0], keys[0]))
			w.skip(lease)
			p.requireWaiting(store.Unknown)
			receipt := p.expect(ran, setTo(keys[1], keys[0])).Result.Receipt
			p.requireWaiting()
			outcome, err := w.lookUp(t.Context(), runtime.Operation{ID: id})
			require.NoError(t, err)
			assert.Equal(t, runtime.Happened(output{receipt}), outcome, "it keeps the operation's id")
		}
		w.requireValues("A", "B")
	},
}
