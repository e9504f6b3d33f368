package storetest

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
)

// keyScenarios are about keys, identities and repeats.
var keyScenarios = map[string]func(*testing.T, *world){
	"a resend in another spelling is replayed": func(t *testing.T, w *world) {
		first := w.start(setup{}).expect(ran, request(refund, "k1", order))
		again := w.start(setup{}).expect(replayed, request(refund, "k1", `"currency":"usd", "amount":5e2, "order":"o\u0031"`))
		assert.Equal(t, output{"o1#1"}, first.Result)
		assert.Equal(t, first.Result, again.Result)
		w.requireEffects(1)
	},

	"a key is refused for other arguments": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, request(refund, "k1", order))
		r := p.expect(runtime.CodeIdempotencyKeyReused, request(refund, "k1", `"order":"o1","amount":900`))
		assert.Equal(t, "succeeded", r.Details.State)
		assert.Equal(t, output{"o1#1"}, p.expect(replayed, request(refund, "k1", order)).Result)
		w.requireEffects(1)
	},

	"sixty-four callers have one effect": func(t *testing.T, w *world) {
		processes := []*process{w.start(setup{}), w.start(setup{})}
		const actions = 5
		for action := range actions {
			var replies []<-chan reply
			for i := range 64 {
				key := fmt.Sprint(action, "-", max(i, 31))
				replies = append(replies, processes[i%2].sendAside(t.Context(), request(refund, key, orderNumber(action))))
			}
			kinds := map[string]int{}
			for _, r := range replies {
				kinds[receive(t, r).kind()]++
			}
			assert.Equal(t, 1, kinds[ran], kinds)
			assert.Equal(t, 63, kinds[replayed]+kinds[duplicate]+kinds[inProgress], kinds)
		}
		w.requireEffects(actions)
	},

	"without a conversation, an old key is not taken for a resend": func(t *testing.T, w *world) {
		p := w.start(setup{})
		pay, open, hosted := from("user_1", "", request(refund, "key-1", order)), from("user_1", "", setTo("key-1", "open")), from("user_1", "", request(charge, "job", order))
		for _, call := range []runtime.Call{pay, open, hosted} {
			p.expect(ran, call)
		}
		w.skip(9 * time.Minute)
		p.expect(replayed, pay)
		p.expect(replayed, open)

		w.skip(time.Minute)
		p.expect(replayed, hosted)
		p.expect(ran, open)
		assert.Equal(t, output{"o1#1"}, p.expect(duplicate, pay).Details.Result)
		assert.Empty(t, p.expect(duplicate, from("user_1", "", request(refund, "key-2", order))).Details.Result)

		w.skip(48 * time.Hour) // past the repeat window
		again := from("user_1", "", request(refund, p.expect(duplicate, pay).Details.RepeatKey, order))
		w.requireEffects(4)
		p.expect(ran, again)
		p.expect(replayed, again)
		w.requireEffects(5)
	},

	"tenants and conversations have their own keys": func(t *testing.T, w *world) {
		p := w.start(setup{})
		calls := []runtime.Call{
			from("user_1", "c1", request(refund, "key-1", `"order":"a"`)),
			from("user_2", "c1", request(refund, "key-1", `"order":"a"`)),
			from("user_1", "c2", request(refund, "key-1", `"order":"b"`)),
			from("adac", "1", request(refund, "key-1", `"order":"a"`)),
		}
		for _, kind := range []string{ran, replayed} {
			for i, receipt := range []string{"a#1", "a#2", "b#3", "a#4"} {
				assert.Equal(t, receipt, p.expect(kind, calls[i]).Result.Receipt)
			}
		}
		elsewhere := p.expect(duplicate, from("user_1", "c3", calls[0]))
		assert.Zero(t, elsewhere.Details.Result, "another conversation is not shown the result")
		w.requireEffects(4)
	},

	"a repeat key runs once": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, request(refund, "k1", order))
		warned := p.expect(duplicate, request(refund, "k2", order+`,"reason":"again"`))
		assert.Equal(t, output{"o1#1"}, warned.Details.Result)
		w.requireEffects(1)

		repeat := request(refund, warned.Details.RepeatKey, order)
		p.expect(ran, repeat)
		p.expect(replayed, repeat)
		next := p.expect(duplicate, from("user_1", "c2", repeat))
		assert.NotEqual(t, warned.Details.RepeatKey, next.Details.RepeatKey)
		assert.Equal(t, output{"o1#1"}, p.expect(replayed, request(refund, "k1", order)).Result)
		ledger := w.requireEffects(2)
		assert.NotEqual(t, ledger[0].operation, ledger[1].operation)
	},

	"a declared error frees the key": func(t *testing.T, w *world) {
		w.start(setup{handler: failing(declinedError{})}).expect("DECLINED", request(refund, "k1", `"order":"o1","amount":9000`))
		p := w.start(setup{})
		p.expect(ran, request(refund, "k1", order))
		p.expect(ran, request(refund, "k2", `"order":"o1","amount":9000`))
		assert.EqualValues(t, 500, w.requireEffects(2)[0].Amount)
	},

	"invalid calls and dry runs use no key": func(_ *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(runtime.CodeInvalidArguments, request(refund, "k1", `"order":"o1","amount":0`))
		p.expect(runtime.CodeInvalidCall, from("", "c1", request(refund, "k1", order)))
		dry := request(refund, "k1", order)
		dry.DryRun = true
		p.expect("dry_run", dry)
		w.requireEffects(0)
		p.expect(ran, request(refund, "k1", order))
		w.requireEffects(1)
	},

	"three copies and their repeat keys have two effects": func(t *testing.T, w *world) {
		first := w.stall(setup{}, request(refund, "k1", order))
		// The slow copy sees the first run start, and looks again only after the
		// quick one has used its repeat key.
		quick, slow := w.start(setup{}), w.start(setup{})
		held := &heldReads{Store: slow.Store, reached: make(chan struct{}), release: make(chan struct{})}
		slow.Store = held
		slowReply := slow.sendAside(t.Context(), request(refund, "k3", order))
		receive(t, held.reached)
		require.Equal(t, ran, first.resume())
		repeatKey := quick.expect(duplicate, request(refund, "k2", order)).Details.RepeatKey
		quick.expect(ran, request(refund, repeatKey, order))
		close(held.release)

		if r := receive(t, slowReply); r.kind() != inProgress {
			require.Equal(t, duplicate, r.kind())
			slow.expect(replayed, request(refund, r.Details.RepeatKey, order))
		}
		w.requireEffects(2)
	},

	"a new field with a default changes no hash": func(_ *testing.T, w *world) {
		w.start(setup{}).expect(ran, request(refund, "k1", order))
		p := w.start(setup{deployed: true})
		p.expect(replayed, request(refund, "k1", order))
		p.expect(replayed, request(refund, "k1", order+`,"speed":"normal"`))
		p.expect(runtime.CodeIdempotencyKeyReused, request(refund, "k1", order+`,"speed":"fast"`))
		w.requireEffects(1)
	},

	"a failed repeat leaves the first success on guard": func(t *testing.T, w *world) {
		p := w.start(setup{})
		p.expect(ran, request(refund, "k1", order))
		w.skip(20 * time.Hour)
		repeatKey := p.expect(duplicate, request(refund, "k2", order)).Details.RepeatKey
		w.start(setup{handler: failing(declinedError{})}).expect("DECLINED", request(refund, repeatKey, order))
		p.expect(ran, request(refund, repeatKey, `"order":"other"`))
		assert.Equal(t, repeatKey, p.expect(duplicate, request(refund, "k3", order)).Details.RepeatKey)
		w.skip(4 * time.Hour) // none of this has extended the window
		p.expect(ran, request(refund, "k3", order))
		w.requireEffects(3)
	},

	"the window and the retention count from settlement": func(t *testing.T, w *world) {
		p := w.stall(setup{}, request(refund, "k1", order))
		w.skip(100 * time.Hour)
		require.Equal(t, ran, p.resume())
		w.skip(24*time.Hour - time.Second)
		p.expect(duplicate, request(refund, "k2", order))
		w.skip(time.Second)
		p.expect(ran, request(refund, "k2", order))
		w.skip(48*time.Hour - time.Second)
		p.expect(replayed, request(refund, "k1", order))
		w.skip(time.Second)
		p.expect(ran, request(refund, "k1", `"order":"other"`))
		w.requireEffects(3)
	},

	"an operation keeps its id while it is retried": func(t *testing.T, w *world) {
		var ids []string
		p := w.start(setup{handler: func(ctx context.Context, in input) (output, error) {
			if ids = append(ids, runtime.OperationID(ctx)); len(ids) < 5 {
				return output{}, runtime.Transient(errLinkDown)
			}
			return w.act(ctx, in)
		}})
		for _, key := range []string{"k1", "k1", "k2"} {
			assert.True(t, p.expect(runtime.CodeServiceUnavailable, request(refund, key, order)).Retryable)
		}
		p.expect(runtime.CodeServiceUnavailable, request(refund, "k2", order+`,"currency":"eur"`))
		p.expect(ran, request(refund, "k3", order+`,"currency":"eur"`))
		assert.Equal(t, []string{ids[0], ids[0], ids[0], ids[3], ids[3]}, ids)
		assert.NotEqual(t, ids[0], ids[3])
		p.expect(duplicate, request(refund, "k1", order))
		w.requireEffects(1)
	},

	"a host's key counts across conversations": func(t *testing.T, w *world) {
		p := w.start(setup{})
		assert.True(t, p.expect(runtime.CodeInvalidCall, request(charge, "", order)).Escalate)
		p.expect(ran, request(charge, "h1", order))
		p.expect(replayed, from("user_1", "c2", request(charge, "h1", order)))
		p.expect(runtime.CodeIdempotencyKeyReused, request(charge, "h1", `"order":"o2"`))
		p.expect(ran, request(charge, "h2", order))
		p.expect(ran, from("user_2", "c1", request(charge, "h1", order)))
		w.requireEffects(3)
	},

	"a write with an invalid output is never run again": func(t *testing.T, w *world) {
		p := w.start(setup{handler: w.actThenFail(nil)})
		for range 2 {
			assert.Contains(t, p.expect(runtime.CodeInvalidOutput, request(refund, "k1", order)).Message, "happened")
		}
		p.expect(duplicate, request(refund, "k2", order))
		w.requireEffects(1)
	},

	"any text will do as a tenant, a key or a result": func(t *testing.T, w *world) {
		p := w.start(setup{})
		texts := []string{"a\x00b", "a\x00c", "é", "e\u0301", "😀\u2028<&>", `'; --\`, "a\nb"}
		for _, kind := range []string{ran, replayed} {
			for i, text := range texts {
				quoted, err := json.Marshal(text)
				require.NoError(t, err)
				call := request(refund, text, `"order":`+string(quoted))
				assert.Equal(t, fmt.Sprint(text, "#", 3*i+1), p.expect(kind, from(text, text, call)).Result.Receipt)
				p.expect(kind, from(text+"\xfe", text, call))
				p.expect(kind, from(text+"\xff", text+"\xff", call))
			}
		}
		w.requireEffects(3 * len(texts))
		id := p.park(from("\xfe", "c1", request(erase, "k", order)))
		p.park(from("\xff", "c1", request(erase, "k", order)))
		assert.Equal(t, [][]string{{id}}, p.pages(runtime.Query{Tenant: "\xfe"}))
	},

	"distinct actions that share commits all run": func(t *testing.T, w *world) {
		p := w.start(setup{})
		var callers sync.WaitGroup
		for caller := range 32 {
			callers.Go(func() {
				for n := range 4 {
					name := fmt.Sprint(caller, "-", n)
					for _, kind := range []string{ran, replayed} {
						r := p.send(t.Context(), request(refund, name, fmt.Sprintf(`"order":%q`, name)))
						assert.Equal(t, kind, r.kind())
						assert.Regexp(t, "^"+name+"#", r.Result.Receipt)
					}
				}
			})
		}
		callers.Wait()
		w.requireEffects(128)
	},
}
