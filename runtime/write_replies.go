package runtime

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/internal/journal"
	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// replayedBare replays an operation that was settled without its result.
const replayedBare = `{"status":"ok","replayed":true,"message":"The action has happened. Its result was not recorded."}`

// details returns an object of one string, and of result unless that is empty.
func details(name, value string, result []byte) []byte {
	object := member.Quote(append(member.Quote([]byte("{"), name), ':'), value)
	return append(member.Raw(object, "result", result), '}')
}

func invalidCall(field string) *CallError {
	return &CallError{
		Code: CodeInvalidCall, Escalate: true,
		Message: "The tool was not run: the host application left out " + field + ". No change of arguments will help.",
	}
}

func nestedWrite() *CallError {
	return &CallError{Code: CodeInvalidCall, Escalate: true, Message: "The tool was not run: a write cannot be called from the handler of an atomic tool."}
}

func storeUnavailable() *CallError {
	return &CallError{
		Code: CodeStoreUnavailable, Message: "This call was not run, because it could not be recorded.",
		Suggestion: "Send the same call again, with the same key.", Retryable: true, RetryAfter: defaultRetryAfter,
	}
}

func unknownOperation(id string, resendable bool) *CallError {
	e := outcomeUnknown()
	e.Details = details("operation_id", id, nil)
	if resendable {
		e.Suggestion = "Send the same call again. It cannot happen twice."
		e.Escalate, e.Retryable, e.RetryAfter = false, true, defaultRetryAfter
	}
	return e
}

func commitUnknown() *CallError {
	e := storeUnavailable()
	e.Message = "The store stopped answering while this call was being saved. A resend finds out whether it was, and cannot make it happen twice."
	return e
}

func inProgress(message string, progress []byte) *CallError {
	e := &CallError{
		Code: CodeInProgress, Message: message, Retryable: true, RetryAfter: defaultRetryAfter,
		Suggestion: "Wait, then send the same call again with the same key.",
	}
	if len(progress) > 0 {
		e.Details = fmt.Appendf(nil, `{"progress":%s}`, progress)
	}
	return e
}

// failedPartWay is the reply, every time, to a non-idempotent write that ended with [Failed].
func failedPartWay(message, repeatKey string, spec *Spec) *CallError {
	e := &CallError{
		Code: CodeToolFailed, Message: cmp.Or(message, "An earlier call of this action failed."),
		Suggestion: "Part of it may have happened. Check before you do it again.",
	}
	if !spec.HostKey {
		e.Suggestion += " To run it again unchanged, send it with details.repeat_key as its " + spec.KeyArgument + "."
		e.Details = details("repeat_key", repeatKey, nil)
	}
	return e
}

// storedFailure reads back an error reply.
func storedFailure(reply []byte) *CallError {
	var stored struct {
		Error, Message, Suggestion string
		Retryable, Escalate        bool
		Seconds                    int64 `json:"retry_after_seconds"`
		Details                    json.RawMessage
	}
	if json.Unmarshal(reply, &stored) != nil {
		return toolFailed()
	}
	return &CallError{
		Code: stored.Error, Message: stored.Message, Suggestion: stored.Suggestion, Details: stored.Details, stored: true,
		Retryable: stored.Retryable, Escalate: stored.Escalate, RetryAfter: time.Duration(stored.Seconds) * time.Second,
	}
}

// faultySuccess is the error, once more, of a write whose result could not be sent.
func faultySuccess(code string, effect Effect) *CallError {
	if code == CodeResultTooLarge {
		return &CallError{Code: code, Message: "The action happened, but its result was too large to keep.", Suggestion: "Do not repeat it."}
	}
	return invalidOutput(effect)
}

func approvalRequired(request ApprovalRequest) *CallError {
	return &CallError{
		Code: CodeApprovalRequired, Message: "Nothing was changed: a person has to approve this call first.", Escalate: true,
		Suggestion: "Once it is approved, send it again with the same arguments.",
		Details:    details("approval_id", request.ID, nil), approval: &request,
	}
}

func refusedWrite(answer *journal.Answer, spec *Spec) *CallError {
	switch record := &answer.Record; answer.Verdict {
	case journal.KeyReused:
		e := &CallError{
			Code: CodeIdempotencyKeyReused, Details: details("state", string(record.State), nil),
			Message:    fmt.Sprintf("This call was not run: its key belongs to an earlier call with other arguments, whose state is %q.", record.State),
			Suggestion: "To learn that call's outcome, send it again unchanged. Use a new key only for a different action.",
		}
		if spec.HostKey {
			e.Suggestion, e.Escalate = "The host application chose the key. Tell a person.", true
		}
		return e
	case journal.Busy:
		return inProgress("An earlier call is still running.", answer.Progress)
	case journal.Failed:
		return storedFailure(answer.Result)
	case journal.Duplicate:
		e := &CallError{
			Code: CodePossibleDuplicate, Details: details("repeat_key", answer.RepeatKey, answer.Result),
			Message:    fmt.Sprintf("This action already ran, %s ago, and was not run again. Things may have changed since.", record.Age.Round(time.Second)),
			Suggestion: "Only if the user wants it to run a second time, send the call again with details.repeat_key as its " + spec.KeyArgument + ".",
		}
		if answer.Elsewhere {
			e.Message = fmt.Sprintf("This call was not run. The same call was sent %s ago under other settings, which may lead to this system or to another, "+
				"so it is not known whether it has happened here.", record.Age.Round(time.Second))
			e.Suggestion = "Check, or ask the user. If it has not happened here, send the call again with details.repeat_key as its " + spec.KeyArgument + "."
		}
		if spec.HostKey {
			e.Suggestion = "Tell the user when it ran."
		}
		return e
	case journal.TooManyWaiting:
		return &CallError{
			Code: CodeRateLimited, Escalate: true,
			Message:    "Nothing was changed: this call needs approval, and too many of this user's calls are waiting for it already.",
			Suggestion: "A person has to decide those first.",
		}
	case journal.ApprovalDenied:
		e := &CallError{
			Code: CodeApprovalDenied, Message: "Nothing was changed: a person denied this call.",
			Suggestion: "Do not try to do it another way. Tell the user.",
		}
		if reason := record.Decision.Reason; reason != "" {
			e.Message += " Their reason: " + reason
		}
		return e
	default:
		return unknownOperation(record.ID, answer.Doubt.Resumable)
	}
}
