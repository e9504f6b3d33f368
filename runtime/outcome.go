package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/isolate"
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

func (o outcome) doubting(doubt bool) outcome {
	if doubt && o.verdict == unchanged {
		o.verdict = uncertain
	}
	return o
}

// judge turns the end of an attempt into an outcome. It changes nothing in inv.
func (inv *invocation) judge(ctx context.Context, a *attempt, end isolate.Ending) (o outcome) {
	defer func() {
		// An error's own methods can panic, most often on a nil pointer.
		if value := recover(); value != nil {
			o = inv.undecided(internalError(), isolate.Panic(value).Error())
		}
	}()
	timeout := inv.tool.spec.Timeout
	switch {
	case end == isolate.Canceled:
		return outcome{result: interrupted(ctx).Result()}
	case end == isolate.Expired:
		return inv.undecided(timedOut(timeout), fmt.Sprintf("no answer within %s", timeout))
	case a.Panicked != nil:
		return inv.undecided(internalError(), a.Panicked.Error())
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
	case a.Overdue():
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
	switch details, report := spec.details(declared).Encode(nil, inv.codecOptions(true)); {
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
	// The error of an earlier attempt is logged, and may quote this output.
	output, report := a.job.output().Encode((*buffer)[:0], inv.codecOptions(inv.mayTell() || inv.attempts > 1))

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

// describeInvalid gives each broken rule, without the value that a message goes on to quote.
func describeInvalid(report *codec.Report) string {
	if report.Malformed != nil {
		return report.Malformed.Error()
	}
	var broken []string
	for _, v := range report.Violations {
		rule, _, _ := strings.Cut(v.Message, ", got ")
		rule, _, _ = strings.Cut(rule, "; did you mean")
		broken = append(broken, cmp.Or(v.SafePath, "it")+" "+rule)
	}
	return strings.Join(broken, "; ")
}
