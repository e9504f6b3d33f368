package loop

import (
	"encoding/json"
	"errors"
	"fmt"
)

const savedFormat = 1

// A state is where a conversation stands, apart from its history. Members are
// added within a format, so each one's zero value must suit older saves.
type state struct {
	TraceID  string        `json:"trace_id,omitempty"` // of the user's latest message
	First    bool          `json:"first,omitempty"`    // that message has had no turn yet
	Answered bool          `json:"answered,omitempty"` // the model had the last word
	Unsent   Replies       `json:"unsent,omitempty"`   // not yet in the history, since a person may change them
	Pending  []PendingItem `json:"pending,omitempty"`
	Session  string        `json:"session,omitempty"`
	Found    []string      `json:"found,omitempty"`
}

type saved[History any] struct {
	Format       int     `json:"format"`
	Tenant       string  `json:"tenant"`
	Conversation string  `json:"conversation"`
	History      History `json:"history"`
	state
}

// Save returns the conversation as JSON, so that it can wait for a person for
// longer than the process lives. Nothing in it is masked. Of Caller it keeps
// only the tenant, the conversation and the key of an unfinished write:
// HostArguments and the rest are those of the agent that restores it. It fails
// during a Send or Resume, as in OnTurn.
func (a *Agent) Save() ([]byte, error) {
	if a.busy {
		return nil, errors.New("loop: a conversation cannot be saved in the middle of a turn; save it once Send or Resume has returned")
	}
	return json.Marshal(saved[any]{savedFormat, a.Caller.Tenant, a.Caller.Conversation, a.model.History(), a.state})
}

// Restore takes up a saved conversation, in place of the agent's own. The agent
// must be for the same API and the same tenant.
func (a *Agent) Restore(data []byte) error {
	var s saved[[]json.RawMessage]
	err := json.Unmarshal(data, &s)
	switch {
	case err != nil:
		return fmt.Errorf("loop: the saved conversation is damaged: %w", err)
	case s.Format != savedFormat:
		return fmt.Errorf("loop: the saved conversation has format %d, and this version reads format %d", s.Format, savedFormat)
	case s.Tenant != a.Caller.Tenant:
		return errors.New("loop: the saved conversation belongs to another tenant")
	}
	if err := a.model.SetHistory(s.History); err != nil {
		return fmt.Errorf("loop: the saved history is damaged: %w", err)
	}
	a.Caller.Conversation, a.state = s.Conversation, s.state
	return nil
}
