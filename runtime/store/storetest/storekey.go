package storetest

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func withKeys(names ...string) []runtime.Option {
	var keys [][]byte
	for _, name := range names {
		keys = append(keys, []byte("the store key called "+name))
	}
	return []runtime.Option{runtime.WithStoreKey(keys[0], keys[1:]...)}
}

// storeKeyScenarios are about a store that is sealed, or comes to be.
var storeKeyScenarios = map[string]func(*testing.T, *world){
	"a key that is turned on or rotated lets nothing run again": func(t *testing.T, w *world) {
		generations := [][]runtime.Option{nil, withKeys("A"), withKeys("B", "A"), withKeys("A", "B"), withKeys("A")}
		for generation, options := range generations {
			p, broken := w.start(setup{options: options}), w.start(setup{options: options, handler: failing(errReset)})
			for n := range generation + 1 {
				key, first := fmt.Sprint("k", n), replayed
				if n == generation {
					first = ran
				}
				p.expect(first, request(refund, key, orderNumber(n)))
				p.expect(first, request(charge, key, order))
				p.expect(duplicate, request(refund, "new", orderNumber(n)))
				broken.expect(unknown, request(refund, key+"-lost", orderNumber(100+n)))
				p.expect(unknown, request(refund, "new", orderNumber(100+n)))
				switch n {
				case generation:
					require.NoError(t, p.Approve(t.Context(), p.park(request(erase, key, orderNumber(n))), "on-call"))
				case generation - 1:
					p.expect(ran, request(erase, key, orderNumber(n)))
				}
			}
		}
		w.requireEffects(3*len(generations) - 1)
		unknowns := w.start(setup{options: withKeys("A")}).pages(runtime.Query{Tenant: "user_1"})
		assert.Len(t, unknowns[0], len(generations))
	},

	"a wrong or missing key is refused, at the start and in a process that is running": func(t *testing.T, w *world) {
		without := w.start(setup{})
		_, err := w.operator(withKeys("B")...) // which turns nothing on
		require.NoError(t, err)
		without.expect(ran, request(refund, "k0", `"order":"o0"`))

		first := w.start(setup{options: withKeys("A")})
		first.expect(ran, request(refund, "k1", order))
		without.expect(runtime.CodeStoreUnavailable, request(refund, "k1", order))
		assert.True(t, w.logged("no key was given"))

		w.start(setup{options: withKeys("B", "A")}).expect(ran, request(refund, "k2", `"order":"o2"`))
		first.expect(runtime.CodeStoreUnavailable, request(refund, "k2", `"order":"o2"`))
		for _, options := range [][]runtime.Option{nil, withKeys("A"), withKeys("C")} {
			_, err := w.tryStart(setup{options: options})
			require.ErrorIs(t, err, store.ErrKey)
			_, err = w.operator(options...)
			require.ErrorIs(t, err, store.ErrKey)
		}
		w.requireEffects(3)
	},

	"a claim that is on its way when the key is turned on is taken back": func(t *testing.T, w *world) {
		without, call := w.start(setup{}), request(refund, "k1", order)
		g := w.gate()
		without.onWrite = func(store.Change) { g.pass(t.Context()) }
		late := without.sendAside(t.Context(), call)
		receive(t, g.reached)
		keyed := w.start(setup{options: withKeys("A")})
		keyed.expect(ran, call)
		g.open()
		assert.Equal(t, runtime.CodeStoreUnavailable, receive(t, late).kind())
		without.drain()
		keyed.requireWaiting()
		w.requireEffects(1)
	},

	"a claim without the key that is never taken back hides no run with it": func(t *testing.T, w *world) {
		without, call := w.start(setup{}), request(refund, "k1", order)
		g := w.gate()
		without.onWrite = func(store.Change) {
			g.pass(t.Context())
			without.down.Store(true)
		}
		late := without.sendAside(t.Context(), request(refund, "k2", order))
		receive(t, g.reached)
		keyed := w.start(setup{options: withKeys("A"), reconciles: true})
		keyed.expect(ran, call)
		g.open()
		receive(t, late)
		w.skip(lease)
		keyed.requireWaiting(store.Unknown)
		keyed.expect(replayed, call)
		keyed.expect(duplicate, request(refund, "k2", order))
		keyed.requireWaiting()
		w.requireEffects(1)
	},

	"a sealed store holds no text, and no hash that a guess could confirm": func(t *testing.T, w *world) {
		written := func(w *world, options []runtime.Option) (names []store.Key, data []byte) {
			p := w.start(setup{options: options})
			p.onWrite = func(change store.Change) {
				for _, u := range change.Update {
					change.Insert = append(slices.Clip(change.Insert), u.Row)
				}
				for _, row := range change.Insert {
					if !row.Key.IsLease() && row.Shelf < 2 { // the index's keys are partly random
						names = append(names, row.Key, row.Alias)
					}
					data = append(data, row.Data...)
				}
			}
			p.expect(ran, request(refund, "k1", `"order":"555-0100"`))
			p.park(request(erase, "k1", `"order":"555-0100","reason":"555-0100"`))
			return names, data
		}
		names, data := written(w, withKeys("A"))
		guesser := store.NewMemory()
		guessed, plain := written(newWorld(t, func() store.Store { return guesser }), nil)
		require.Contains(t, string(plain), "555-0100")
		assert.NotContains(t, string(data), "555-0100")
		require.NotEmpty(t, guessed)
		for _, name := range guessed {
			assert.True(t, name.IsZero() || !slices.Contains(names, name), "%x", name)
		}
	},

	"whoever has the key can see the real values, and that is recorded": func(t *testing.T, w *world) {
		call := request(erase, "k1", `"order":"o1","reason":"moved abroad"`)
		plain := w.start(setup{})
		_, err := plain.Reveal(t.Context(), plain.park(from("user_2", "c1", call)), "on-call")
		require.ErrorContains(t, err, "store key")

		p := w.start(setup{options: withKeys("A"), handler: failing(errReset)})
		operator, err := w.operator(withKeys("A")...)
		require.NoError(t, err)
		id := p.park(call)
		masked, err := operator.Lookup(t.Context(), id)
		require.NoError(t, err)
		assert.True(t, masked.Sealed)
		revealed, err := operator.Reveal(t.Context(), id, "on-call")
		require.NoError(t, err)
		assert.Equal(t, "Would erase o1 because moved abroad.", revealed.Preview)
		assert.Contains(t, string(revealed.Arguments), "moved abroad")
		revealed, err = operator.Reveal(t.Context(), p.expect(unknown, request(refund, "k1", order+`,"reason":"broken"`)).Details.OperationID, "on-call")
		require.NoError(t, err)
		assert.Contains(t, string(revealed.Arguments), "broken")

		decisions, err := p.Decisions(t.Context())
		require.NoError(t, err)
		require.Len(t, decisions, 2)
		for _, r := range append(decisions, masked) {
			assert.Contains(t, string(r.Arguments), `"reason":"[pii]"`)
		}
		assert.Equal(t, []any{store.Revealed, "on-call"}, []any{decisions[0].State, decisions[0].Decision.By})
	},
}
