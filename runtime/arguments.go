package runtime

import (
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// decode reads the arguments, and with them settles whether this is a dry run.
func (inv *invocation) decode() {
	if size, limit := len(inv.call.Arguments), inv.limits.ArgumentBytes; size > limit {
		inv.report.Malformed = fmt.Errorf("the arguments have %d bytes, and the limit is %d", size, limit)
	} else {
		inv.job, inv.report = inv.read(inv.mayTell())
	}
	inv.decoded = inv.report.OK()
	if inv.decoded {
		// A handler may outlive the call, and its record is masked by these bytes.
		inv.call.Arguments, inv.call.HostArguments = slices.Clone(inv.call.Arguments), slices.Clone(inv.call.HostArguments)
	}
	if inv.tool.spec.Effect.Writes() {
		inv.call.DryRun = inv.call.DryRun || inv.report.DryRun || inv.dryRunAll || slices.Contains(inv.dryRunTools, inv.call.Name)
	}
}

// mayTell reports whether values of this call are likely to be shown to anyone,
// so that the private ones are worth finding on the first pass.
func (inv *invocation) mayTell() bool {
	return len(inv.observers) > 0 || len(inv.middleware) > 0 || inv.tool.spec.Effect.Writes()
}

func (c *config) codecOptions(findPrivate bool) codec.Options {
	return codec.Options{Strict: c.strict, MaxDepth: c.limits.Depth, MaxViolations: c.limits.Violations, FindPrivate: findPrivate}
}

// resultOptions stop an encoder soon after the limit, so that a near miss can
// still be told its size.
func (c *config) resultOptions(limit int, findPrivate bool) codec.Options {
	o := c.codecOptions(findPrivate)
	o.MaxBytes, o.QuoteNothing = max(limit, 2*limit), true
	return o
}

// read decodes the arguments into a new job.
func (inv *invocation) read(findPrivate bool) (job, codec.Report) {
	j, o := inv.tool.newJob(), inv.codecOptions(findPrivate)
	o.KeyArgument, o.DryRunArgument = inv.tool.spec.KeyArgument, inv.tool.spec.DryRunArgument
	o.FromModel, o.Host, o.MaxMemory = true, inv.call.HostArguments, inv.limits.DecodedBytes
	o.FindLossy = findPrivate && inv.tool.spec.Effect.Writes()
	return j, j.input().Decode(inv.call.Arguments, o)
}

func (inv *invocation) freshJob() job {
	j, _ := inv.read(false)
	return j
}

// takeJob returns decoded arguments that no user code has seen.
func (inv *invocation) takeJob() job {
	j := inv.job
	inv.job = nil
	if j == nil {
		return inv.freshJob()
	}
	return j
}

// key returns the call's idempotency key, from wherever its tool takes it.
func (inv *invocation) key() string {
	if inv.tool != nil && inv.tool.spec.HostKey {
		return inv.call.IdempotencyKey
	}
	return inv.report.Key
}
