package storetest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// operator is a registry without tools, as that of toolops.
func (w *world) operator(options ...runtime.Option) (*runtime.Registry, error) {
	return runtime.New(append(options, runtime.WithStore(&link{Store: w.connect(), clock: &w.clock}))...)
}

// pages returns the ids of each page of a query.
func (p *process) pages(q runtime.Query) (pages [][]string) {
	for {
		records, next, err := p.Registry.List(p.w.t.Context(), q)
		require.NoError(p.w.t, err)
		var ids []string
		for _, r := range records {
			ids = append(ids, r.ID)
		}
		pages, q.After = append(pages, ids), next
		if next == "" {
			return pages
		}
	}
}

func byOther(s *runtime.Spec) { s.ApprovalByOther = true }

// operatorScenarios are about what the people who decide can see and do.
var operatorScenarios = map[string]func(*testing.T, *world){
	"what waits is listed in pages oldest first, and decisions newest first": func(t *testing.T, w *world) {
		p := w.start(setup{})
		ids := []string{w.kill(setup{}, request(refund, "k", order))}
		for n := range 4 {
			w.skip(lease)
			ids = append(ids, p.park(from(fmt.Sprint("user_", n%2), "c1", request(erase, "k", orderNumber(n)))))
		}
		assert.Equal(t, [][]string{ids[:2], ids[2:4], ids[4:]}, p.pages(runtime.Query{Limit: 2}))
		assert.Equal(t, [][]string{{ids[0], ids[2], ids[4]}}, p.pages(runtime.Query{Tenant: "user_1"}))
		assert.Equal(t, [][]string{{ids[2]}, {ids[4]}}, p.pages(runtime.Query{Tenant: "user_1", Tool: erase, Limit: 1}))
		assert.Equal(t, [][]string{ids[:1]}, p.pages(runtime.Query{State: store.Unknown}))
		assert.Equal(t, [][]string{ids[:1]}, p.pages(runtime.Query{Tool: refund}))
		for _, id := range ids[:2] {
			found, err := p.Lookup(t.Context(), id)
			require.NoError(t, err)
			assert.Equal(t, []string{id, "A title", "Some prose."}, []string{found.ID, found.Title, found.Description})
		}

		require.NoError(t, p.Approve(t.Context(), ids[3], "on-call"))
		w.skip(time.Second)
		require.NoError(t, p.Settle(t.Context(), ids[0], "manager", runtime.NotHappened()))
		assert.Equal(t, [][]string{{ids[0], ids[3]}}, p.pages(runtime.Query{Decided: true}))
		assert.Equal(t, [][]string{{ids[1], ids[2], ids[4]}}, p.pages(runtime.Query{}))
		settled, err := p.Lookup(t.Context(), ids[0])
		require.NoError(t, err)
		assert.Equal(t, "manager", settled.Decision.By)
		_, err = p.Lookup(t.Context(), "apr_none")
		require.ErrorIs(t, err, store.ErrNotFound)
		for _, bad := range []runtime.Query{{After: "x"}, {State: store.Approved}, {Limit: -1}} {
			_, _, err := p.Registry.List(t.Context(), bad)
			assert.Error(t, err)
		}
	},

	"a page reads no more rows when more are waiting": func(t *testing.T, w *world) {
		p := w.start(setup{})
		for n := range 60 {
			p.park(request(erase, "k", orderNumber(n)))
		}
		reader := w.start(setup{})
		records, _, err := reader.Registry.List(t.Context(), runtime.Query{Limit: 3})
		require.NoError(t, err)
		_, err = reader.Lookup(t.Context(), records[2].ID)
		require.NoError(t, err)
		assert.Less(t, reader.rowsRead.Load(), int64(15))
	},

	"of people who decide at once, one does and the others are told": func(t *testing.T, w *world) {
		p := w.start(setup{handler: failing(errReset)})
		request, operation := p.park(request(erase, "k", order)), p.expect(unknown, request(refund, "k", order)).Details.OperationID
		for _, decide := range []func(p *process, n int, by string) error{
			func(p *process, n int, by string) error {
				return p.Decide(t.Context(), request, []runtime.Decision{runtime.Approved(by), runtime.Denied(by, "No.")}[n%2])
			},
			func(p *process, n int, by string) error {
				return p.Settle(t.Context(), operation, by, []runtime.Outcome{runtime.Happened(nil), runtime.NotHappened()}[n%2])
			},
		} {
			errs := make([]error, 4)
			var people sync.WaitGroup
			for n := range errs {
				own := w.start(setup{})
				people.Go(func() { errs[n] = decide(own, n, fmt.Sprint("operator-", n)) })
			}
			people.Wait()
			winner := slices.Index(errs, nil)
			require.NotEqual(t, -1, winner, errs)
			for _, err := range slices.Delete(errs, winner, winner+1) {
				require.ErrorIs(t, err, store.ErrDecided)
				assert.ErrorContains(t, err, fmt.Sprint("operator-", winner))
			}
		}
	},

	"a settlement holds only for the attempt that was shown": func(t *testing.T, w *world) {
		p, call := w.start(setup{handler: failing(errReset)}), request(refund, "k1", order)
		id := p.expect(unknown, call).Details.OperationID
		outcome := runtime.NotHappened().On(p.requireWaiting(store.Unknown)[0])
		require.NoError(t, p.Settle(t.Context(), id, "on-call", outcome))
		assert.Equal(t, id, p.expect(unknown, call).Details.OperationID)
		require.ErrorIs(t, p.Settle(t.Context(), id, "manager", outcome), store.ErrDecided)
	},

	"a result that an operator got wrong is never given as valid": func(t *testing.T, w *world) {
		p := w.start(setup{handler: failing(errReset)})
		operator, err := w.operator()
		require.NoError(t, err)
		for n, result := range []string{`{"receipt":"r1"}`, `{"receipt":""}`, `{"receipt":7}`, `{"receipt":"r1","x":1}`, `"{\"receipt\":\"r1\"}"`, `null`} {
			call := request(refund, fmt.Sprint(n), orderNumber(n))
			id := p.expect(unknown, call).Details.OperationID
			require.NoError(t, operator.Settle(t.Context(), id, "on-call", runtime.Happened(json.RawMessage(result))))
			if n == 0 {
				assert.Equal(t, output{"r1"}, p.expect(replayed, call).Result)
				continue
			}
			assert.Contains(t, p.expect(runtime.CodeInvalidOutput, call).Message, "happened")
			assert.NotContains(t, p.Call(t.Context(), request(refund, "new", orderNumber(n))).String(), `"result"`)
		}
	},

	"a tenant cannot approve their own call where the tool says so": func(t *testing.T, w *world) {
		lax, strict, call := w.start(setup{}), w.start(setup{change: byOther}), request(erase, "k1", order)
		operator, err := w.operator()
		require.NoError(t, err)
		require.NoError(t, operator.Approve(t.Context(), lax.park(call), "user_1"))
		id := strict.park(call) // that approval no longer counts
		require.ErrorIs(t, operator.Approve(t.Context(), id, " User_1"), store.ErrOwnCall)
		w.start(setup{change: byOther, approver: func(_ context.Context, r runtime.ApprovalRequest) (runtime.Decision, error) {
			return runtime.Approved(r.Tenant), nil
		}}).park(call)
		w.requireEffects(0)
		require.NoError(t, operator.Approve(t.Context(), id, "on-call"))
		strict.expect(ran, call)
	},

	"only calls that meet the tool's test need approval": func(_ *testing.T, w *world) {
		p := w.start(setup{amount: "900", change: func(s *runtime.Spec) {
			s.ApprovalWhen = func(input []byte) bool { return strings.Contains(string(input), `"amount":900`) }
		}})
		p.park(request(erase, "k1", `"order":"o1"`))
		p.expect(ran, request(erase, "k1", order))

		const guarded = "6f9619ff-8b86-d011-b42d-00c04fc964aa"
		p = w.start(setup{change: func(s *runtime.Spec) {
			s.ApprovalWhen = func(input []byte) bool { return strings.Contains(string(input), guarded) }
		}})
		p.park(request(erase, "k2", `"order":"o2","items":["`+strings.ToUpper(guarded)+`"]`))
	},

	"a tenant's waiting calls are bounded": func(t *testing.T, w *world) {
		p := w.start(setup{options: []runtime.Option{runtime.WithLimits(runtime.Limits{WaitingBytes: 3000})}})
		call := func(n int) runtime.Call { return request(erase, "k", orderNumber(n)) }
		id := p.park(call(1))
		p.park(call(2))
		assert.True(t, p.expect(runtime.CodeRateLimited, call(3)).Escalate)
		assert.Equal(t, id, p.park(call(1)))
		p.park(from("user_2", "c1", call(3)))
		require.NoError(t, p.Deny(t.Context(), id, "on-call", ""))
		p.park(call(3))
		p.expect(runtime.CodeRateLimited, call(4))
		w.skip(24 * time.Hour)
		p.park(call(4))
	},

	"the host is told once of each call that waits, even if its process died": func(t *testing.T, w *world) {
		told := make(chan store.Record, 16)
		telling := setup{handler: failing(errReset), options: []runtime.Option{runtime.WithOnWaiting(func(_ context.Context, r store.Record) { told <- r })}}
		p := w.start(telling)
		for range 2 {
			p.park(request(erase, "k", order+`,"reason":"private words"`))
		}
		assert.Equal(t, "Would erase o1 because [pii].", receive(t, told).Preview)
		assert.Equal(t, p.expect(unknown, request(refund, "k", order)).Details.OperationID, receive(t, told).ID)
		p.drain()

		id := w.kill(telling, request(refund, "k2", `"order":"o2"`))
		w.skip(lease)
		_, err := w.start(setup{}).Lookup(t.Context(), id) // somebody who tells nobody sees it first
		require.NoError(t, err)
		telling.lease = brief
		watchers := []*process{w.start(telling), w.start(telling)}
		assert.Equal(t, id, receive(t, told).ID)
		for _, watcher := range watchers {
			_, err := watcher.Waiting(t.Context())
			require.NoError(t, err)
			watcher.drain()
		}
		assert.Empty(t, told)
	},

	"a notice whose process dies is given by another, and no other is repeated": func(t *testing.T, w *world) {
		g, told := w.gate(), make(chan string, 16)
		telling := func(tell func(context.Context, store.Record)) *process {
			return w.start(setup{handler: failing(errReset), options: []runtime.Option{runtime.WithOnWaiting(tell)}})
		}
		tell := func(_ context.Context, r store.Record) { told <- r.ID }
		look := func() {
			p := telling(tell)
			p.requireWaiting(store.Pending, store.Unknown)
			p.drain()
		}
		doomed := telling(func(ctx context.Context, _ store.Record) { g.pass(ctx) })
		ids := []string{doomed.park(request(erase, "k", order))}
		w.skip(time.Second)
		ids = append(ids, doomed.expect(unknown, request(refund, "k", order)).Details.OperationID)
		doomed.down.Store(true)
		look()
		require.Empty(t, told, "their process may be telling yet")
		for range 2 {
			w.skip(time.Minute)
			look()
		}
		require.Len(t, told, 2)
		assert.ElementsMatch(t, ids, []string{<-told, <-told})
	},
}
