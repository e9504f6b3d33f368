package storetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// errorScenarios are about when an error frees a key, and when a handler may start or go on.
var errorScenarios = map[string]func(*testing.T, *world){
	"an error frees the key only if all of it says that nothing changed": func(_ *testing.T, w *world) {
		transient, refusal := runtime.Transient(errReset), &runtime.Refusal{ErrorInfo: runtime.ErrorInfo{Code: "NO"}}
		for n, c := range []struct {
			err  error
			want string
		}{
			{errors.Join(errReset, declinedError{}), unknown},
			{errors.Join(transient, errReset), unknown},
			{errors.Join(refusal, errReset), unknown},
			{errors.Join(runtime.ErrNotImplemented, errReset), unknown},
			{fmt.Errorf("paying: %w", fmt.Errorf("%w, then %w", errReset, &declinedError{})), unknown},
			{errors.Join(fmt.Errorf("paying: %w", &declinedError{}), transient), "DECLINED"},
			{runtime.Transient(errors.Join(errReset, errLinkDown)), runtime.CodeServiceUnavailable},
			{refusal, "NO"},
		} {
			call := request(refund, fmt.Sprint(n), orderNumber(n))
			w.start(setup{handler: failing(c.err)}).expect(c.want, call)
			if c.want != unknown {
				c.want = ran
			}
			w.start(setup{}).expect(c.want, call)
		}
		w.requireEffects(3)
	},

	"an error that stands for the handler's own timeout frees no key": func(_ *testing.T, w *world) {
		for n, wrap := range []func(error) error{
			runtime.Transient,
			func(err error) error { return runtime.Transient(errors.New(err.Error())) },
			func(err error) error { return errors.Join(declinedError{}, runtime.Transient(err)) },
		} {
			call := request(refund, fmt.Sprint(n), orderNumber(n))
			p := w.start(setup{timeout: brief, handler: func(ctx context.Context, in input) (output, error) {
				<-ctx.Done()
				return w.actThenFail(wrap(ctx.Err()))(ctx, in)
			}})
			p.expect(unknown, call)
			p.drain()
			w.start(setup{}).expect(unknown, call)
		}
		w.requireEffects(3)
	},

	"a handler whose lease cannot be renewed has its context ended": func(t *testing.T, w *world) {
		var p *process
		p = w.start(setup{lease: 2 * time.Second, handler: func(ctx context.Context, _ input) (output, error) {
			p.down.Store(true)
			<-ctx.Done()
			p.down.Store(false)
			return output{}, runtime.Transient(ctx.Err())
		}})
		assert.Equal(t, unknown, receive(t, p.sendAside(t.Context(), request(refund, "k1", order))).kind())
		assert.True(t, w.logged("lease could not be renewed"))
	},

	"a caller who leaves during the claim starts nothing, and spends no key or approval": func(t *testing.T, w *world) {
		p, call := w.start(setup{}), request(erase, "k1", order)
		require.NoError(t, p.Approve(t.Context(), p.park(call), "on-call"))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p.onWrite = func(store.Change) { cancel() }
		assert.Equal(t, runtime.CodeCanceled, p.send(ctx, call).kind())
		w.requireEffects(0)
		w.start(setup{}).expect(ran, call)
	},

	"work that failed on the way runs again only on purpose": func(t *testing.T, w *world) {
		broken := w.start(setup{handler: w.actThenFail(runtime.Failed("The disk is full."))})
		first := broken.expect(runtime.CodeToolFailed, request(refund, "k1", order))
		assert.Equal(t, "The disk is full.", first.Message)
		p := w.start(setup{})
		p.requireWaiting()
		assert.Equal(t, first, p.expect(runtime.CodeToolFailed, request(refund, "k1", order)))
		assert.Equal(t, first, p.expect(runtime.CodeToolFailed, request(refund, "k2", order)))
		w.requireEffects(1)
		p.expect(ran, request(refund, first.Details.RepeatKey, order))
	},

	"a resendable write runs again under its id, while its downstream knows that": func(t *testing.T, w *world) {
		var ids []string
		sending := func(err error) *process {
			return w.start(setup{handler: func(ctx context.Context, _ input) (output, error) {
				again, failure := runtime.Resendable(ctx, time.Hour)
				assert.Equal(t, slices.Contains(ids, runtime.OperationID(ctx)), again)
				ids = append(ids, runtime.OperationID(ctx))
				return output{"sent"}, cmp.Or(failure, err)
			}})
		}
		assert.True(t, sending(errReset).expect(unknown, request(refund, "k1", order)).Retryable)
		sending(declinedError{}).expect(unknown, request(refund, "k2", order)) // which does not speak for the first run
		assert.True(t, sending(nil).expect(unknown, request(refund, "k2", order+`,"currency":"eur"`)).Escalate)
		sending(nil).expect(ran, request(refund, "k1", order))
		assert.Equal(t, []string{ids[0], ids[0], ids[0]}, ids)

		sending(declinedError{}).expect("DECLINED", request(refund, "k4", `"order":"o3"`))
		sending(nil).expect(ran, request(refund, "k4", `"order":"o3"`))
		assert.NotEqual(t, ids[3], ids[4], "the downstream would decline that id again")

		sending(errReset).expect(unknown, request(refund, "k3", `"order":"o2"`))
		w.skip(time.Hour - time.Second)
		assert.True(t, sending(nil).expect(unknown, request(refund, "k3", `"order":"o2"`)).Escalate)
	},
}
