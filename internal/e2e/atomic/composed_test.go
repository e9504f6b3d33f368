package atomic_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const composedTool = `tools: pay: {
	effect: "non_idempotent_write"
	identity: ["invoice"]
	atomic: true
	approval: {when: cents: >500, by: "other"}
	tags: ["billing"]
	input: {account!: string @host() @pii(), invoice!: int, cents: *900 | int}
	output: account!: string @pii()
}`

func TestAnAtomicToolWithAThresholdAndAHostArgumentUnderAPrefix(t *testing.T) {
	onBoth(t, func(s *site) {
		var failing atomic.Bool
		pay := check.Tool(testdefs.Load(s, composedTool).Tools[0], func(ctx context.Context, in json.RawMessage) (json.RawMessage, error) {
			_, err := s.pay(ctx, invoice{})
			if failing.Load() {
				return nil, errors.New("the ledger is out of balance")
			}
			return in, err
		}, nil)
		tools := runtime.NewToolset(`{"tools":[{"name":"pay"}]}`, pay).Prefix("shop_")
		start := func() *runtime.Registry {
			return newReplica(s.T, s.connect(), tools, runtime.WithStoreKey([]byte("a key of sixteen bytes"))).Tagged("billing")
		}
		reg, other := start(), start()
		send := func(to *runtime.Registry, account, members string) runtime.Result {
			return to.Call(s.Context(), runtime.Call{
				Name: "shop_pay", Tenant: "user_1", Conversation: "c1",
				Arguments: []byte("{" + members + "}"), HostArguments: fmt.Appendf(nil, `{"account":%q}`, account),
			})
		}

		const large = `"idempotency_key":"k1","invoice":1` // by its default
		request, waits := send(reg, "acct_a", large).Approval()
		require.True(s, waits)
		assert.JSONEq(s, `{"account":"acct_a","invoice":1,"cents":900}`, string(request.Arguments))
		require.ErrorIs(s, other.Approve(s.Context(), request.ID, "user_1"), store.ErrOwnCall)
		require.NoError(s, other.Approve(s.Context(), request.ID, "user_2"))
		assert.Equal(s, runtime.CodeApprovalRequired, send(reg, "acct_b", large).Code(), "the approval is for one account")

		failing.Store(true)
		assert.Equal(s, runtime.CodeToolFailed, send(reg, "acct_a", large).Code())
		assert.Zero(s, s.count())
		failing.Store(false)

		var resends sync.WaitGroup
		for _, to := range []*runtime.Registry{reg, other, reg, other} {
			resends.Go(func() {
				result := send(to, "acct_a", large)
				for result.Code() == runtime.CodeInProgress {
					result = send(to, "acct_a", large)
				}
				assert.Contains(s, result.String(), `"result":{"account":"acct_a"}`, "the failure spent no approval")
			})
		}
		resends.Wait()
		assert.Equal(s, 1, s.count())

		assert.Equal(s, runtime.CodePossibleDuplicate, send(reg, "acct_a", `"idempotency_key":"k2","invoice":1,"cents":500`).Code())
		assert.False(s, send(reg, "acct_c", `"idempotency_key":"k3","invoice":1,"cents":500`).IsError(), "another account's, and below the threshold")
		assert.Equal(s, 2, s.count())

		waiting, err := reg.Waiting(s.Context())
		require.NoError(s, err)
		require.Len(s, waiting, 1)
		assert.JSONEq(s, `{"account":"[pii]","invoice":1,"cents":900}`, string(waiting[0].Arguments))
	})
}
