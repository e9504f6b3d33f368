package bridge

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// A Conversation is the [loop.Model] of an API whose params are P and whose messages are M.
type Conversation[P, M any] struct {
	Protocol[M]
	Params   *P   // the agent's own copy
	Messages *[]M // where that has the history

	// Results returns the messages that hold replies.
	Results func(loop.Replies) []M
	// Ask makes one request, and returns the history that the next one follows.
	Ask func(ctx context.Context, asked loop.Request, history []M) (loop.Turn, []M, error)
}

// Start returns the agent that holds the conversation and runs the catalog's tools.
func (c Conversation[P, M]) Start(catalog Catalog, caller runtime.Call) *loop.Agent {
	*c.Messages = slices.Clone(*c.Messages)
	agent := loop.New(catalog.Registry, c, caller)
	agent.Finds = catalog.Finds
	return agent
}

// ParamsOf returns an agent's own params, or nil if it is of another API.
func ParamsOf[P, M any](agent *loop.Agent) *P {
	c, _ := agent.Model().(Conversation[P, M])
	return c.Params
}

// Say implements [loop.Model].
func (c Conversation[P, M]) Say(text string) { *c.Messages = append(*c.Messages, c.UserMessage(text)) }

// maxHistoryBytes leaves room for the tools in the smallest request, Gemini's 20 MB.
const maxHistoryBytes = 18_000_000

// Answer implements [loop.Model]. If the replies' attachments would make the
// history too large to send, the earlier ones make room.
func (c Conversation[P, M]) Answer(replies loop.Replies) {
	history, results := *c.Messages, c.Results(replies)
	if c.DropMedia != nil && slices.ContainsFunc(replies, func(r loop.Reply) bool { return len(r.Attachments) > 0 }) {
		whole, _ := json.Marshal(slices.Concat(history, results)) // the SDK reports that when it sends them
		if len(whole) > maxHistoryBytes {
			history, _ = c.Apply(c.DropMedia, history)
		}
	}
	*c.Messages = append(history, results...)
}

// Next implements [loop.Model]. While the provider refuses the history for
// something that can be repaired, it sends a repaired copy. Only one that is
// accepted is kept, so a repair that does not help costs nothing but a request.
func (c Conversation[P, M]) Next(ctx context.Context) (loop.Turn, error) {
	asked, history := loop.RequestFrom(ctx), *c.Messages
	turn, longer, err := c.Ask(ctx, asked, history)
	for err != nil {
		repaired, ok := c.repair(history, c.Complaint(err))
		if !ok {
			return loop.Turn{}, err
		}
		history = repaired
		turn, longer, err = c.Ask(ctx, asked, history)
	}
	switch turn.End {
	case loop.Refused: // the provider would go on refusing
		*c.Messages, _ = c.Apply(c.retract, history)
	case loop.Void:
		*c.Messages = history
	default:
		*c.Messages = longer
	}
	return turn, nil
}

// History implements [loop.Model].
func (c Conversation[P, M]) History() any { return *c.Messages }

// SetHistory implements [loop.Model].
func (c Conversation[P, M]) SetHistory(messages []json.RawMessage) error {
	var history []M
	for _, saved := range messages {
		message, err := c.decode(jsontree.ParseLenient(saved).Compact())
		if err != nil {
			return err
		}
		history = append(history, message)
	}
	*c.Messages = history
	return nil
}
