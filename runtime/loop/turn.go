// Package loop runs a model's tool calls against a registry: one turn with
// [Dispatch], or a whole conversation with an [Agent]. It knows no provider.
// The adapters translate their SDK's messages to and from its types.
package loop

import (
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/runtime"
)

// A Turn is one message from the model.
type Turn struct {
	Model  string // the version that the provider reported
	Text   string
	Calls  []Call
	End    End
	Reason string // the provider's own word for End, such as "max_tokens"
}

// An End says why the model stopped writing. Only a Complete turn's calls run.
type End int

// The ways in which a turn ends. Aborted is the zero value, so that a stop
// reason that an adapter has never seen runs nothing.
const (
	Aborted   End = iota // by a refusal, a filter or anything else
	Complete             // the model said all that it meant to
	Truncated            // at the limit on output tokens
	Paused               // by the provider, which goes on when it gets the history back
)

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
	Sent        time.Time                `json:"sent,omitzero"` // when the call was last made, if it escalated
}

// IsError reports whether the call failed or was not run.
func (r Reply) IsError() bool { return r.Code != "" }

// Replies answer the calls of one turn, in order.
type Replies []Reply

// Escalation returns the first reply that needs a person, or nil.
func (rs Replies) Escalation() *Reply {
	if i := slices.IndexFunc(rs, func(r Reply) bool { return r.Escalate }); i >= 0 {
		return &rs[i]
	}
	return nil
}
