package runtime

import "context"

func (inv *invocation) dryRun(ctx context.Context) Result {
	preview, refusal := inv.runPreview(ctx)
	if refusal.IsError() {
		return refusal
	}
	return dryRunResult(preview)
}

// runPreview asks the tool what the call would do. If the answer is that it
// would fail with a declared error, that comes back as refusal. The text is
// empty if the tool has no preview.
func (inv *invocation) runPreview(ctx context.Context) (text string, refusal Result) {
	if !inv.tool.previews {
		return "", Result{}
	}
	a := inv.launch(ctx, inv.freshJob(), true)
	end := a.wait(ctx)
	if end == returned && a.err == nil && a.panicked == "" {
		inv.preview = a.preview
		return clip(a.preview, inv.limits.ResultBytes), Result{}
	}
	o := inv.note(inv.judge(ctx, a, end))
	if o.result.failure.declared != nil || end == canceled {
		return "", o.result
	}
	inv.preview = "The preview failed."
	return inv.preview, Result{}
}
