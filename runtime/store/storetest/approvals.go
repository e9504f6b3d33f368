package storetest

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// park sends a call that must wait for approval, and returns its request's id.
func (p *process) park(call runtime.Call) string {
	p.w.t.Helper()
	r := p.expect(runtime.CodeApprovalRequired, call)
	require.True(p.w.t, r.Escalate)
	return r.Details.ApprovalID
}

var approvalScenarios = map[string]func(*testing.T, *world){
	"an approval survives a restart, and covers one run of those arguments": func(t *testing.T, w *world) {
		p, call := w.start(setup{}), request(erase, "k1", order)
		id := p.park(call)
		assert.Equal(t, id, p.park(request(erase, "k2", order)), "the key is no part of a request")
		require.NoError(t, p.Approve(t.Context(), id, "on-call"))

		p = w.start(setup{})
		for _, other := range []runtime.Call{request(erase, "k1", `"order":"o1","amount":900`), from("user_2", "c1", call), from("user_1", "c2", call)} {
			assert.NotEqual(t, id, p.park(other))
		}
		w.requireEffects(0)
		p.expect(ran, call)
		p.expect(replayed, call)
		repeatKey := p.expect(duplicate, request(erase, "k2", order)).Details.RepeatKey
		require.ErrorIs(t, p.Approve(t.Context(), id, "on-call"), store.ErrDecided)
		assert.NotEqual(t, id, p.park(request(erase, repeatKey, order)))
		require.ErrorIs(t, p.Approve(t.Context(), id, "on-call"), store.ErrNotFound)
		w.requireEffects(1)
	},

	"a resend of an approved call needs no second approval": func(t *testing.T, w *world) {
		var asked []runtime.ApprovalRequest
		p := w.start(setup{approver: func(_ context.Context, r runtime.ApprovalRequest) (runtime.Decision, error) {
			asked = append(asked, r)
			return runtime.Approved("on-call"), nil
		}})
		call := request(erase, "k1", `"order":"o1","reason":"moved abroad"`)
		p.expect(ran, call)
		p.expect(replayed, call)
		require.Len(t, asked, 1)
		assert.JSONEq(t, `{"order":"o1","amount":1,"currency":"usd","reason":"moved abroad"}`, string(asked[0].Arguments))
		assert.Equal(t, "Would erase o1 because moved abroad.", asked[0].Preview)
		p.requireWaiting()
		w.requireEffects(1)
	},

	"racing calls spend an approval once": func(t *testing.T, w *world) {
		declining := setup{handler: w.actThenFail(declinedError{})} // so that only the approval holds the others back
		processes := []*process{w.start(declining), w.start(declining)}
		require.NoError(t, processes[0].Approve(t.Context(), processes[0].park(request(erase, "k", order)), "on-call"))
		var replies []<-chan reply
		for i := range 16 {
			replies = append(replies, processes[i%2].sendAside(t.Context(), request(erase, string(rune('a'+i)), order)))
		}
		for _, r := range replies {
			receive(t, r)
		}
		w.requireEffects(1)
	},

	"a denial stands, and every request and decision expires": func(t *testing.T, w *world) {
		p, call := w.start(setup{}), request(erase, "k1", order)
		id := p.park(call)
		require.NoError(t, p.Approve(t.Context(), id, "on-call"))
		require.NoError(t, p.Deny(t.Context(), id, "manager", "Wrong customer."))
		require.ErrorIs(t, p.Approve(t.Context(), id, "on-call"), store.ErrDecided)
		assert.Contains(t, p.expect(runtime.CodeApprovalDenied, request(erase, "k2", order)).Message, "Wrong customer.")

		w.skip(24 * time.Hour)
		id = p.park(call)
		w.skip(24 * time.Hour)
		p.requireWaiting()
		require.ErrorIs(t, p.Approve(t.Context(), id, "on-call"), store.ErrNotFound)

		require.NoError(t, p.Approve(t.Context(), p.park(call), "on-call"))
		w.skip(24 * time.Hour)
		p.park(call)
		w.requireEffects(0)
	},

	"a request stays parked, and masked, when the approver does not decide": func(t *testing.T, w *world) {
		call := request(erase, "secret-key", `"order":"o1","reason":"moved abroad"`)
		for _, approver := range []runtime.Approver{
			func(context.Context, runtime.ApprovalRequest) (runtime.Decision, error) {
				return runtime.Decision{}, nil
			},
			func(context.Context, runtime.ApprovalRequest) (runtime.Decision, error) {
				return runtime.Approved("on-call"), errReset
			},
			func(_ context.Context, r runtime.ApprovalRequest) (runtime.Decision, error) { panic(r.Preview) },
		} {
			p := w.start(setup{approver: approver})
			id := p.park(call)
			listed := p.requireWaiting(store.Pending)[0]
			assert.Equal(t, id, listed.ID)
			assert.Equal(t, "Would erase o1 because [pii].", listed.Preview)
			assert.JSONEq(t, `{"order":"o1","amount":1,"currency":"usd","reason":"[pii]"}`, string(listed.Arguments))
		}
		assert.True(t, w.logged("panic: Would erase o1 because [pii]."))
		w.requireEffects(0)
	},
}
