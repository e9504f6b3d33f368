package runtime

import (
	"context"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// write runs a valid, authorised call to a write tool that is no dry run.
func (inv *invocation) write(ctx context.Context) Result {
	return inv.run(ctx).result
}

// canonical returns the bytes to hash for the call's arguments, and for its
// identity, which are nil if the tool has none.
func (inv *invocation) canonical() (arguments, identity []byte) {
	inv.job = inv.takeJob()
	arguments = inv.job.canonical()
	switch spec := &inv.tool.spec; {
	case spec.IdentityAll:
		return arguments, arguments
	case len(spec.Identity) > 0:
		return arguments, inv.job.canonical(spec.Identity...)
	default:
		return arguments, nil
	}
}

// replay answers with the output of an earlier call. One that no longer fits
// the tool's schema is masked whole, since its private values cannot be found.
func (inv *invocation) replay(output []byte) Result {
	report := inv.tool.newJob().decodeOutput(output, inv.codecOptions())
	if !report.OK() {
		report.Private = []codec.Span{{Start: 0, End: len(output)}}
	}
	return inv.note(outcome{result: okResult(output, report.Private, true)}).result
}
