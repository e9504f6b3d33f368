package runtime

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
	"github.com/toolgen-dev/toolgen/runtime/internal/redact"
)

// A Result is the answer to a call.
type Result struct {
	json        []byte
	output      []byte // of an ok reply, if it has one
	status      audit.Status
	unchanged   bool
	replayed    bool
	reached     bool
	private     []codec.Span // in the result, or in a declared error's details
	failure     *CallError
	attachments []Attachment
}

// JSON returns the reply for the model. The caller must not change it.
func (r Result) JSON() []byte { return r.json }

// String returns the reply as text.
func (r Result) String() string { return string(r.json) }

// IsError reports whether the reply's status is "error".
func (r Result) IsError() bool { return r.failure != nil }

// Escalate reports whether the agent should stop and fetch a person.
func (r Result) Escalate() bool { return r.failure != nil && r.failure.Escalate }

// Retryable reports whether the same call may succeed if it is sent again.
func (r Result) Retryable() bool { return r.failure != nil && r.failure.Retryable }

// RetryAfter returns how long to wait before sending the call again, if the reply says.
func (r Result) RetryAfter() time.Duration {
	if r.failure == nil {
		return 0
	}
	return r.failure.RetryAfter
}

// Unchanged reports whether a write's handler has run, and is known to have
// changed nothing. It is for middleware under [OnlyRuns] that gives back what it reserved.
func (r Result) Unchanged() bool { return r.unchanged }

// Reached reports whether the call got as far as its handler or its write's
// record. A resend that did not says nothing of how the first call ended.
func (r Result) Reached() bool { return r.reached }

// Replayed reports whether the result is the stored one of an earlier call.
func (r Result) Replayed() bool { return r.replayed }

// DryRun reports whether the reply's status is "dry_run".
func (r Result) DryRun() bool { return r.status == audit.StatusDryRun }

// Code returns the error's code, or "" if the reply is no error.
func (r Result) Code() string {
	if r.failure == nil {
		return ""
	}
	return r.failure.Code
}

// Attachments returns what the handler passed to [Attach].
func (r Result) Attachments() []Attachment { return r.attachments }

const (
	okPrefix       = `{"status":"ok","result":`
	replayedPrefix = `{"status":"ok","replayed":true,"result":`
	dryRunPrefix   = `{"status":"dry_run","message":`
)

func okResult(output []byte, private []codec.Span, replayed bool) Result {
	prefix := okPrefix
	if replayed {
		prefix = replayedPrefix
	}
	reply := make([]byte, 0, len(prefix)+len(output)+1)
	reply = append(append(append(reply, prefix...), output...), '}')
	return Result{json: reply, output: reply[len(prefix) : len(reply)-1], status: audit.StatusOK, replayed: replayed, private: private}
}

// payload returns the part of the reply whose private values are known.
func (r Result) payload() redact.Document {
	if r.failure != nil && r.failure.declared != nil {
		return redact.Document{JSON: r.failure.Details, Private: r.private}
	}
	return redact.Document{JSON: r.output, Private: r.private}
}

func dryRunResult(preview string) Result {
	message := strings.TrimSpace("Dry run: nothing was changed. " + preview)
	return Result{json: append(member.Quote([]byte(dryRunPrefix), message), '}'), status: audit.StatusDryRun}
}

func (r Result) dryRunMessage() string {
	message, _ := jx.DecodeBytes(r.json[len(dryRunPrefix):]).Str()
	return message
}

// A Violation is one thing wrong with a call's arguments.
type Violation struct {
	Path    string // a JSON Pointer
	Message string
}

// A CallError is an error reply. Middleware refuses a call with its Result
// method, and the typed client returns it for errors that are not declared.
type CallError struct {
	Code       string
	Message    string
	Suggestion string
	Retryable  bool
	RetryAfter time.Duration // rounded up to whole seconds in the reply
	Escalate   bool
	Details    json.RawMessage // shown to the model, and recorded only for a declared error
	Violations []Violation

	example  []byte // a valid call
	declared error  // what the handler returned, unwrapped
	stored   bool   // it was kept for a caller who had been told to ask again
	refusal  bool   // the handler's own word that the call cannot be done, declared or not
	approval *ApprovalRequest
}

func (e *CallError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s", e.Code, e.Message)
	for _, v := range e.Violations {
		fmt.Fprintf(&text, "\n\t%s: %s", v.Path, v.Message)
	}
	return text.String()
}

// Result returns the error as a reply. It panics if Details is not JSON.
func (e *CallError) Result() Result {
	if len(e.Details) > 0 && !jx.Valid(e.Details) {
		panic("the details of " + e.Code + " are not valid JSON")
	}
	size := 128 + len(e.Message) + len(e.Suggestion) + len(e.Details) + len(e.example)
	for _, v := range e.Violations {
		size += 32 + len(v.Path) + len(v.Message)
	}
	b := make([]byte, 0, size)
	b = member.Quote(append(b, `{"status":"error","error":`...), e.Code)
	b = member.Quote(member.Name(b, "message"), e.Message)
	b = strconv.AppendBool(member.Name(b, "retryable"), e.Retryable)
	b = member.Int(b, "retry_after_seconds", max(0, int64(math.Ceil(e.RetryAfter.Seconds()))))
	b = member.Flag(b, "escalate", e.Escalate)
	b = member.String(b, "suggestion", e.Suggestion)
	b = member.Raw(b, "details", e.Details)
	b = member.List(b, "violations", e.Violations, appendViolation)
	b = member.Raw(b, "example", e.example)
	return Result{json: append(b, '}'), status: audit.StatusError, failure: e}
}

func appendViolation(b []byte, v Violation) []byte {
	b = member.Quote(append(b, `{"path":`...), v.Path)
	return append(member.Quote(member.Name(b, "message"), v.Message), '}')
}
