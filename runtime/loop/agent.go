package loop

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"slices"
	"time"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

// The limits of a new Agent.
const (
	DefaultMaxTurns   = 20
	DefaultMaxRepeats = 3
)

// An Agent holds one conversation with a model that calls tools. It is not
// safe for concurrent use.
type Agent struct {
	// Caller gives every call its Tenant, Conversation, HostArguments and other
	// settings. It is read anew by each Send and Resume.
	Caller runtime.Call
	// MaxTurns limits the model's turns in one Send or Resume.
	MaxTurns int
	// MaxRepeats limits the turns in which the same call fails.
	MaxRepeats int
	// OnText, if set, makes the agent stream, and gets the model's text piece by
	// piece. A turn whose stream breaks has still shown its first pieces.
	OnText func(string)
	// OnTurn, if set, gets each of the model's turns before its calls run.
	OnTurn func(Turn)
	// Finds returns the tools that a reply tells the model of, for Request.Found.
	// An adapter with search sets it.
	Finds func(Reply) []string

	reg   *runtime.Registry
	model Model
	state state
	busy  bool // in a Send or Resume, when calls in the history may have no replies yet
}

// New returns an agent with the default limits. If caller names no
// conversation, the agent makes one up, so that its idempotency keys cannot
// meet those of another.
func New(reg *runtime.Registry, model Model, caller runtime.Call) *Agent {
	caller.Conversation = cmp.Or(caller.Conversation, randomID())
	return &Agent{Caller: caller, MaxTurns: DefaultMaxTurns, MaxRepeats: DefaultMaxRepeats, reg: reg, model: model, state: state{First: true}}
}

// Model returns the model that the agent was made with.
func (a *Agent) Model() Model { return a.model }

// A Stop says why an agent handed control back.
type Stop string

// The reasons to stop. Resume goes on after the last four, and after a Void turn.
const (
	Done       Stop = "done"       // the model gave its answer
	Incomplete Stop = "incomplete" // the provider ended the answer early; see Outcome.Reason
	Escalated  Stop = "escalated"  // Outcome.Reply needs a person
	Pending    Stop = "pending"    // Outcome.Pending needs the host's answer
	Repeating  Stop = "repeating"  // Outcome.Reply failed MaxRepeats times
	TurnLimit  Stop = "turn_limit" // the model was still at work after MaxTurns
)

// An Outcome is where a Send or Resume ended.
type Outcome struct {
	Stop   Stop
	Text   string // of the model's last turn
	Reason string // the provider's word for how that turn ended
	Reply  *Reply // set for Escalated and Repeating

	Pending []PendingItem // what the last turn asks of the host; set beside Escalated or an error too
	Tokens  audit.Tokens  // of all the turns, and set beside an error too
}

// ErrNothingToResume is Resume's error when it is the user's turn to speak.
var ErrNothingToResume = errors.New("loop: the model has answered, so there is nothing to resume; use Send")

// Send gives the model a message from the user, and runs its calls until it is
// done or something stops it. After an escalation, Send gives up on the call:
// the model reads that it did not succeed, and then the message.
//
// An error comes from the provider or from ctx. Nothing is lost, and Resume
// asks again.
func (a *Agent) Send(ctx context.Context, text string) (Outcome, error) {
	defer a.occupy()()
	a.flush()
	a.model.Say(text)
	a.state.TraceID, a.state.Answered, a.state.First = "", false, true
	return a.run(ctx, a.caller(ctx), text)
}

// Resume goes on from the history as it stands, after it has taken up the last
// turn's calls by the rules of the function [Resume]. A call that stays
// escalated stops it again, and Send goes on without that call.
func (a *Agent) Resume(ctx context.Context) (Outcome, error) {
	if a.state.Answered {
		return Outcome{}, ErrNothingToResume
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, err // or the approved call would be answered as cancelled
	}
	defer a.occupy()()
	caller := a.caller(ctx)
	Resume(ctx, a.reg, caller, a.state.Unsent)
	if err := a.interruption(ctx); err != nil {
		return Outcome{}, err
	}
	if reply := a.state.Unsent.Escalation(); reply != nil {
		return Outcome{Stop: Escalated, Reply: detach(reply), Pending: a.state.Pending}, nil
	}
	return a.run(ctx, caller, "")
}

func (a *Agent) occupy() (release func()) {
	a.busy = true
	return func() { a.busy = false }
}

func (a *Agent) run(ctx context.Context, caller runtime.Call, prompt string) (Outcome, error) {
	var last Turn
	var tokens audit.Tokens
	began := time.Now()
	defer func() {
		a.reg.RecordTurn(ctx, runtime.Turn{
			TraceID: caller.TraceID, Tenant: caller.Tenant, Conversation: caller.Conversation,
			Model: cmp.Or(last.Model, caller.Model), PromptVersion: caller.PromptVersion,
			Prompt: prompt, Response: last.Text, Tokens: tokens, Latency: time.Since(began),
		})
	}()

	failed := failures{}
	for range a.MaxTurns {
		turn, err := a.next(ctx)
		if err != nil {
			last.Text = "" // it was no response to the prompt
			return Outcome{Tokens: tokens}, err
		}
		last, tokens = turn, tokens.Plus(turn.Tokens)
		a.dispatch(ctx, caller, turn)
		if err := a.interruption(ctx); err != nil {
			return Outcome{Pending: turn.Pending, Tokens: tokens}, err
		}
		out := a.judge(turn, failed)
		if out.Stop != "" {
			a.state.Answered = out.Stop == Done || out.Stop == Incomplete && turn.End != Void
			out.Text, out.Reason, out.Tokens = turn.Text, turn.Reason, tokens
			return out, nil
		}
	}
	return Outcome{Stop: TurnLimit, Text: last.Text, Reason: last.Reason, Tokens: tokens}, nil
}

// next asks the model for a turn.
func (a *Agent) next(ctx context.Context) (Turn, error) {
	a.flush()
	request := Request{First: a.state.First, Session: a.state.Session, Pending: a.state.Pending, Found: a.state.Found}
	streamed := false
	if a.OnText != nil {
		request.OnText = func(text string) {
			if text != "" {
				streamed = true
				a.OnText(text)
			}
		}
	}
	turn, err := a.model.Next(context.WithValue(ctx, requestKey{}, request))
	if err != nil {
		return Turn{}, err
	}
	a.state.First = a.state.First && !turn.End.inHistory()
	a.state.Session, a.state.Pending = turn.Session, turn.Pending
	if a.OnText != nil && !streamed {
		request.OnText(turn.Text)
	}
	if a.OnTurn != nil {
		a.OnTurn(turn)
	}
	return turn, nil
}

// dispatch answers a turn's calls. Those of a turn that is not in the history
// are only recorded.
func (a *Agent) dispatch(ctx context.Context, caller runtime.Call, turn Turn) {
	replies := Dispatch(ctx, a.reg, caller, turn)
	if turn.End.inHistory() {
		a.state.Unsent = replies
	}
}

// interruption returns ctx's error if that ended the wait for a write. The
// replies then stay unsent, so that Resume can go on waiting.
func (a *Agent) interruption(ctx context.Context) error {
	if slices.ContainsFunc(a.state.Unsent, Reply.inProgress) {
		return ctx.Err()
	}
	return nil
}

// judge says whether a turn and its replies stop the agent. If not, Stop is empty.
func (a *Agent) judge(turn Turn, failed failures) Outcome {
	switch {
	case turn.End == Aborted, !turn.End.inHistory(), turn.End == Truncated && len(turn.Calls) == 0:
		return Outcome{Stop: Incomplete}
	case a.state.Unsent.Escalation() != nil:
		return Outcome{Stop: Escalated, Reply: detach(a.state.Unsent.Escalation()), Pending: turn.Pending}
	case turn.End == Complete && len(turn.Pending) > 0:
		return Outcome{Stop: Pending, Pending: turn.Pending}
	case turn.End == Complete && len(turn.Calls) == 0:
		return Outcome{Stop: Done}
	}
	repeated := failed.add(a.reg, a.state.Unsent, a.MaxRepeats)
	if repeated != nil {
		return Outcome{Stop: Repeating, Reply: detach(repeated)}
	}
	return Outcome{}
}

func (a *Agent) flush() {
	if len(a.state.Unsent) > 0 {
		a.model.Answer(a.state.Unsent)
	}
	for _, reply := range a.state.Unsent {
		if a.Finds != nil {
			found := a.Finds(reply)
			a.state.Found = append(lists.Without(a.state.Found, found), found...)
		}
	}
	a.state.Unsent = nil
}

// caller gives one trace to all that follows from one message: that of the
// span in ctx, so that records and spans agree, or else a new one.
func (a *Agent) caller(ctx context.Context) runtime.Call {
	a.state.TraceID = cmp.Or(a.reg.TraceID(ctx), a.state.TraceID, randomID())
	caller := a.Caller
	caller.TraceID = cmp.Or(caller.TraceID, a.state.TraceID)
	return caller
}

// detach copies a reply out of the unsent ones, which Resume overwrites.
func detach(reply *Reply) *Reply { return new(*reply) }

// randomID has the form of a W3C trace id.
func randomID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}
