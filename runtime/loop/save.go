package loop

import (
	"encoding/json"
	"errors"
	"fmt"
)

const savedFormat = 1

type saved[History any] struct {
	Format       int     `json:"format"`
	Tenant       string  `json:"tenant"`
	Conversation string  `json:"conversation"`
	TraceID      string  `json:"trace_id,omitempty"`
	Answered     bool    `json:"answered,omitempty"`
	History      History `json:"history"`
	Unsent       Replies `json:"unsent,omitempty"`
}

// Save returns the conversation as JSON, so that it can wait for a person for
// longer than the process lives. Nothing in it is masked.
func (a *Agent) Save() ([]byte, error) {
	return json.Marshal(saved[any]{savedFormat, a.Caller.Tenant, a.Caller.Conversation, a.traceID, a.answered, a.model.History(), a.unsent})
}

// Restore takes up a saved conversation, in place of the agent's own. The agent
// must be for the same API and the same tenant.
func (a *Agent) Restore(data []byte) error {
	var s saved[[]json.RawMessage]
	switch err := json.Unmarshal(data, &s); {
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
	a.Caller.Conversation, a.traceID, a.answered, a.unsent = s.Conversation, s.TraceID, s.Answered, s.Unsent
	return nil
}
