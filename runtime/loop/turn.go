// Package loop runs a model's tool calls against a registry: one turn with
// [Dispatch], or a whole conversation with an [Agent]. It knows no provider.
// The adapters translate their SDK's messages to and from its types.
package loop

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// A Turn is one message from the model.
type Turn struct {
	Model  string // the version that the provider reported
	Text   string
	Calls  []Call
	End    End
	Reason string // the provider's own word for End, such as "max_tokens"
	Tokens audit.Tokens

	// Pending holds what the turn asks of the host beside Calls.
	Pending []PendingItem
	// Session is what the provider wants back beside the history, such as the id
	// of a container. The agent saves it, and puts it in the next Request.
	Session string
}

// A PendingItem is a request in a turn that no registry can answer, such as a
// call to a provider's own kind of tool.
type PendingItem struct {
	Type string          `json:"type"` // the provider's word, such as "mcp_approval_request"
	ID   string          `json:"id"`   // what the answer must name
	JSON json.RawMessage `json:"json"` // the whole item
}

// An End says why the model stopped writing. Only a Complete turn's calls run.
type End int

// The ways in which a turn ends. Aborted is the zero value, so that a stop
// reason that an adapter has never seen runs nothing.
const (
	Aborted   End = iota // by a filter, or for a reason that is not listed here
	Complete             // the model said all that it meant to
	Truncated            // at the limit on output tokens
	Paused               // by the provider, which goes on when it gets the history back
	Void                 // the provider disowns the turn, which is left out of the history
	Refused              // as Void, and what led to the turn is taken out too
)

// inHistory reports whether a Model keeps a turn that ends so.
func (e End) inHistory() bool { return e != Void && e != Refused }

// A Call is a tool call as the model made it.
type Call struct {
	ID        string `json:"id,omitempty"`
	Group     string `json:"group,omitempty"` // a provider's own toolset or namespace, which the registry does not serve
	Name      string `json:"name"`
	Arguments string `json:"arguments"`       // not always valid JSON
	Fault     string `json:"fault,omitempty"` // why the arguments cannot be trusted, for the model to read
}

// A Reply answers one call.
type Reply struct {
	Call        Call                     `json:"call"`
	Model       string                   `json:"model,omitempty"` // the version that made the call
	JSON        string                   `json:"json"`            // what the model reads
	Code        string                   `json:"code,omitempty"`  // the error's; empty on success
	Escalate    bool                     `json:"escalate,omitempty"`
	Approval    *runtime.ApprovalRequest `json:"approval,omitempty"` // set if the call waits for one
	Attachments []runtime.Attachment     `json:"attachments,omitempty"`
	Sent        time.Time                `json:"sent,omitzero"`      // when the call was last made and left unfinished, if ever
	HostKey     string                   `json:"host_key,omitempty"` // the caller's IdempotencyKey, if the call may have taken effect under it
}

// IsError reports whether the call failed or was not run.
func (r Reply) IsError() bool { return r.Code != "" }

// unfinished reports whether the call waits for a person, for its handler or for a resend.
func (r Reply) unfinished() bool {
	return r.Escalate || r.inProgress() || r.Code == runtime.CodeOutcomeUnknown
}

func (r Reply) inProgress() bool { return r.Code == runtime.CodeInProgress }

// Replies answer the calls of one turn, in order.
type Replies []Reply

// Escalation returns the first reply that needs a person, or nil.
func (rs Replies) Escalation() *Reply {
	if i := slices.IndexFunc(rs, func(r Reply) bool { return r.Escalate }); i >= 0 {
		return &rs[i]
	}
	return nil
}
