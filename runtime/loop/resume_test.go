package loop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

func TestResumingAgainRunsNothingAfterADenial(t *testing.T) {
	b := bank.Open(t)
	replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(closeAccount, send(2, "a")))
	require.NoError(t, b.Deny(t.Context(), replies[0].Approval.ID, "on-call", "No."))
	for range 2 {
		loop.Resume(t.Context(), b.Registry, owner, replies)
		assert.Equal(t, []string{runtime.CodeApprovalDenied, loop.CodeSkipped}, codes(replies))
		assert.Empty(t, b.Ledger())
	}
}

func TestAnErrorThatHeldNothingUpDoesNotStopResume(t *testing.T) {
	b := bank.Open(t)
	replies := loop.Dispatch(t.Context(), b.Registry, owner, calls(loop.Call{Name: "missing"}, closeAccount, send(2, "a")))
	require.NoError(t, b.Approve(t.Context(), replies[1].Approval.ID, "on-call"))
	loop.Resume(t.Context(), b.Registry, owner, replies)
	assert.Equal(t, []string{runtime.CodeUnknownTool, "", ""}, codes(replies))
}
