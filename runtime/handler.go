package runtime

import "context"

func attemptFrom(ctx context.Context) (*attempt, bool) {
	a, ok := ctx.Value(attemptKey{}).(*attempt)
	return a, ok
}

// CallFrom returns the call that a handler or a preview is serving.
func CallFrom(ctx context.Context) (Call, bool) {
	if a, ok := attemptFrom(ctx); ok {
		return a.inv.call, true
	}
	return Call{}, false
}

// Progress says how far a handler has come. Total is zero if it is not known.
type Progress struct {
	Done, Total float64
	Message     string
}

// ReportProgress passes p to the call's OnProgress, if it has one and is still
// waiting for this handler.
func ReportProgress(ctx context.Context, p Progress) {
	a, ok := attemptFrom(ctx)
	if !ok || a.inv.call.OnProgress == nil {
		return
	}
	a.reporting.Lock()
	defer a.reporting.Unlock()
	a.mu.Lock()
	awaited := !a.finished && !a.abandoned
	a.mu.Unlock()
	if !awaited {
		return
	}
	// The host's fault must not stop a write halfway.
	if text := isolate(func() { a.inv.call.OnProgress(p) }); text != "" {
		a.inv.logCrash(ctx, "toolgen: OnProgress panicked", text)
	}
}

// An Attachment is an image or a file that goes with a result.
type Attachment struct {
	Name     string
	MIMEType string
	Data     []byte
}

// Attach adds an attachment to the handler's result. It is dropped if the
// handler fails, and is neither recorded nor stored for a replay.
func Attach(ctx context.Context, attachment Attachment) {
	a, ok := attemptFrom(ctx)
	if !ok {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.finished {
		a.attachments = append(a.attachments, attachment)
	}
}
