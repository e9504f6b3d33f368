package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

const (
	// defaultRetryAfter is what the model is told of a transient error that
	// names no wait.
	defaultRetryAfter = time.Second

	// writeGrace is how long a write's handler has to return once its time is
	// up. One that heeds its context does, and can then be judged or retried.
	writeGrace = 100 * time.Millisecond
)

// A verdict is what is known about a handler's effect.
type verdict int8

const (
	uncertain verdict = iota
	unchanged
	happened // though the reply is an error if the output was invalid or too large
)

// An outcome is how one attempt, or a series of them, ended.
type outcome struct {
	result  Result
	verdict verdict
	cause   cause
	wait    time.Duration // the least pause before a retry

	// late is set if a write's handler is still running. It blocks until the
	// handler returns, and may be called on any goroutine.
	late func() outcome
}

// run runs the handler with its timeout and retries.
func (inv *invocation) run(ctx context.Context) outcome {
	spec := &inv.tool.spec
	if spec.Effect.Writes() {
		ctx = context.WithoutCancel(ctx)
	}
	doubt := false // an earlier attempt may have changed something
	for retry := 0; ; retry++ {
		o := inv.note(inv.attempt(ctx, doubt))
		if retry >= spec.Retries || !o.result.Retryable() || o.late != nil || !inv.pause(ctx, retry, o.wait) {
			return o
		}
		if inv.claim != nil && inv.claim.Fenced() {
			return o // another call has taken the write over
		}
		doubt = o.verdict == uncertain
	}
}

func (inv *invocation) attempt(ctx context.Context, doubt bool) outcome {
	inv.attempts++
	a := inv.launch(ctx, inv.takeJob(), false)
	end := a.wait(ctx)
	stuck := end == expired && inv.tool.spec.Effect.Writes()
	if stuck && a.returnsWithin(writeGrace) {
		end, stuck = returned, false
	}
	o := inv.judge(ctx, a, end).doubting(doubt)
	if stuck {
		o.late = func() outcome {
			a.running.Wait()
			return inv.judge(ctx, a, returned).doubting(doubt)
		}
	}
	return o
}

func (o outcome) doubting(doubt bool) outcome {
	if doubt && o.verdict == unchanged {
		o.verdict = uncertain
	}
	return o
}

// note keeps what the record needs of an outcome, even if a retry or a
// middleware replaces its result.
func (inv *invocation) note(o outcome) outcome {
	if o.cause.text != "" && (!o.cause.expected || inv.cause.text == "" || inv.cause.expected) {
		inv.cause = o.cause
	}
	if len(o.result.private) > 0 && (o.result.IsError() || len(inv.middleware) > 0) {
		inv.seen = append(inv.seen, o.result.payload())
	}
	return o
}

// pause sleeps before a retry, and reports whether that is worth making.
func (inv *invocation) pause(ctx context.Context, retry int, atLeast time.Duration) bool {
	if atLeast > inv.backoff.Max {
		return false
	}
	ceiling := inv.backoff.Max
	if inv.backoff.First <= ceiling>>retry {
		ceiling = inv.backoff.First << retry
	}
	// The jitter comes on top of a retry-after, which many callers may share.
	pause := max(ceiling/2, atLeast) + rand.N(ceiling/2+1)
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-time.After(pause):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// judge turns the end of an attempt into an outcome. It changes nothing in inv.
func (inv *invocation) judge(ctx context.Context, a *attempt, end ending) (o outcome) {
	defer func() {
		// An error's own methods can panic, most often on a nil pointer.
		if value := recover(); value != nil {
			o = inv.undecided(internalError(), describePanic(value))
		}
	}()
	timeout := inv.tool.spec.Timeout
	switch {
	case end == canceled:
		return outcome{result: interrupted(ctx).Result()}
	case end == expired:
		return inv.undecided(timedOut(timeout), fmt.Sprintf("no answer within %s", timeout))
	case a.panicked != "":
		return inv.undecided(internalError(), a.panicked)
	case a.err == nil:
		return inv.succeeded(a)
	}

	var wait time.Duration
	transient, isTransient := errors.AsType[*transientError](a.err)
	if isTransient {
		wait = max(0, transient.wait)
	}
	for i := range inv.tool.spec.Errors {
		spec := &inv.tool.spec.Errors[i]
		if declared := spec.find(a.err); declared != nil {
			return inv.declined(spec, declared, a.err, wait)
		}
	}
	switch text := a.err.Error(); {
	case isTransient:
		return outcome{result: unavailable(wait).Result(), verdict: unchanged, cause: cause{text: text}, wait: wait}
	case errors.Is(a.err, ErrNotImplemented):
		return outcome{result: notImplemented().Result(), verdict: unchanged}
	case ctx.Err() != nil:
		return outcome{result: interrupted(ctx).Result(), cause: cause{text, true}}
	case !time.Now().Before(a.deadline):
		return inv.undecided(timedOut(timeout), fmt.Sprintf("no answer within %s: %s", timeout, text))
	default:
		return inv.undecided(toolFailed(), text)
	}
}

// undecided is the outcome of a handler that did not say what it had changed.
func (inv *invocation) undecided(ifRepeatable *CallError, text string) outcome {
	e := ifRepeatable
	if !inv.tool.spec.Effect.Repeatable() {
		e = outcomeUnknown()
	}
	return outcome{result: e.Result(), verdict: uncertain, cause: cause{text: text}}
}

// declined is the outcome of a declared error, which err is or wraps.
func (inv *invocation) declined(spec *ErrorSpec, declared, err error, wait time.Duration) outcome {
	e := &CallError{
		Code: spec.Code, Message: cmp.Or(spec.Message, spec.Code), Suggestion: spec.Suggestion,
		Retryable: spec.Category == CategoryTransient, Escalate: spec.Category == CategoryFatal,
		declared: declared,
	}
	if e.Retryable {
		e.RetryAfter = cmp.Or(wait, defaultRetryAfter)
	}
	o := outcome{verdict: unchanged, wait: wait}
	var private []codec.Span
	switch details, report := spec.details(declared).Encode(nil, inv.codecOptions()); {
	case !report.OK():
		o.cause.text = "the details of " + spec.Code + " were left out: " + describeInvalid(&report)
	case len(details) > inv.limits.ResultBytes:
		o.cause.text = fmt.Sprintf("the details of %s were left out: they have %d bytes", spec.Code, len(details))
	default:
		if string(details) != "{}" {
			e.Details, private = details, report.Private
		}
		if text := err.Error(); text != declared.Error() {
			o.cause = cause{text, true}
		}
	}
	o.result = e.Result()
	o.result.private = private
	return o
}

var outputBuffers = sync.Pool{New: func() any { return new([]byte) }}

func (inv *invocation) succeeded(a *attempt) outcome {
	buffer := outputBuffers.Get().(*[]byte)
	defer outputBuffers.Put(buffer)
	output, report := a.job.output().Encode((*buffer)[:0], inv.codecOptions())

	o := outcome{verdict: happened}
	switch effect, limit := inv.tool.spec.Effect, inv.limits.ResultBytes; {
	case !report.OK():
		o.result, o.cause.text = invalidOutput(effect).Result(), "invalid output: "+describeInvalid(&report)
	case len(output) > limit:
		o.result = resultTooLarge(effect, len(output), limit).Result()
	default:
		*buffer = output
		o.result = okResult(output, report.Private, false)
		o.result.attachments = a.attachments
	}
	return o
}

// describeInvalid leaves out the violations' messages, which quote values.
func describeInvalid(report *codec.Report) string {
	if report.Malformed != nil {
		return report.Malformed.Error()
	}
	return fmt.Sprintf("the schema is broken at %q", safePaths(report))
}

func safePaths(report *codec.Report) []string {
	var paths []string
	for _, v := range report.Violations {
		paths = append(paths, v.SafePath)
	}
	return paths
}
