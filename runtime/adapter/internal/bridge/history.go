package bridge

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// An Edit changes a history in place, and removes a message by setting it to nil.
type Edit func(history []*jsontree.Node)

// A Repair takes out of a history what a provider has complained of.
type Repair struct {
	Complaint *regexp.Regexp
	Edit      Edit
}

// A Protocol keeps histories of one API, whose messages are M, fit to be sent.
type Protocol[M any] struct {
	FromJSON func(json.RawMessage) M
	// Failure returns the status and the message of the provider's error, or zeros.
	Failure func(error) (status int, message string)
	// DropMedia replaces the images and files in tools' results with [MediaDropped].
	DropMedia Edit
	Repairs   []Repair
}

// Restore returns a saved history. The messages stay JSON, since the SDKs round
// integers and cannot decode all that they encode.
func (p Protocol[M]) Restore(messages []json.RawMessage) (history []M) {
	for _, message := range messages {
		history = append(history, p.FromJSON(jsontree.ParseLenient(message).Compact()))
	}
	return history
}

// Apply returns an edited copy of a history, and whether that differs. A message
// that the edit leaves alone stays the value that it was.
func (p Protocol[M]) Apply(edit Edit, history []M) (edited []M, changed bool) {
	trees, before := make([]*jsontree.Node, len(history)), make([][]byte, len(history))
	for i, message := range history {
		trees[i] = Tree(message)
		before[i] = trees[i].Compact()
	}
	edit(trees)
	for i, tree := range trees {
		after := tree.Compact()
		if bytes.Equal(after, before[i]) {
			edited = append(edited, history[i])
			continue
		}
		changed = true
		if tree != nil {
			edited = append(edited, p.FromJSON(after))
		}
	}
	return edited, changed
}

// maxHistoryBytes leaves room for the tools in the smallest request, Gemini's 20 MB.
const maxHistoryBytes = 18_000_000

// AddResults appends the messages that hold replies. If their attachments would
// make the history too large to send, the earlier ones make room.
func (p Protocol[M]) AddResults(history []M, replies loop.Replies, results []M) []M {
	if slices.ContainsFunc(replies, func(r loop.Reply) bool { return len(r.Attachments) > 0 }) {
		whole, _ := json.Marshal(slices.Concat(history, results)) // the SDK reports that when it sends them
		if len(whole) > maxHistoryBytes {
			history, _ = p.Apply(p.DropMedia, history)
		}
	}
	return append(history, results...)
}

var mediaComplaint = regexp.MustCompile(`(?i)image|pdf|document|file|media|mime|too.large|payload size`)

// Send calls send with a history. While the provider refuses it for something
// that can be repaired, it sends a repaired copy. It returns the history that
// was accepted, so a repair that did not help costs nothing but a request.
func (p Protocol[M]) Send(history []M, send func([]M) error) ([]M, error) {
	for {
		err := send(history)
		if err == nil {
			return history, nil
		}
		repaired, ok := p.repair(history, p.Complaint(err))
		if !ok {
			return nil, err
		}
		history = repaired
	}
}

// Complaint returns what the provider found wrong with a request, or "" if the
// error is of another kind.
func (p Protocol[M]) Complaint(err error) string {
	status, message := p.Failure(err)
	switch status {
	case http.StatusRequestEntityTooLarge:
		return http.StatusText(status)
	case http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity:
		return message
	default:
		return ""
	}
}

// repair makes the first repair that suits the complaint and changes something.
// None changes a history twice, which is why Send ends.
func (p Protocol[M]) repair(history []M, complaint string) ([]M, bool) {
	for _, r := range slices.Concat(p.Repairs, []Repair{{mediaComplaint, p.DropMedia}}) {
		if r.Edit == nil || !r.Complaint.MatchString(complaint) {
			continue
		}
		if repaired, changed := p.Apply(r.Edit, history); changed {
			return repaired, true
		}
	}
	return nil, false
}

// Retract returns the edit that takes back what a provider has refused to go on
// from: the user's side of the history since the model's last turn. Results must
// stay, so withhold empties those of a message, and reports whether it had any.
func Retract(withhold func(message *jsontree.Node) bool) Edit {
	return func(history []*jsontree.Node) {
		for i, message := range slices.Backward(history) {
			if message.Get("role").Str() != "user" {
				return
			}
			hadResults := withhold(message)
			if !hadResults {
				history[i] = nil
			}
		}
	}
}

// Withheld returns what is left of a reply once it is retracted: whether the call succeeded.
func Withheld(reply *jsontree.Node) *jsontree.Node {
	const message = "The rest of this reply is withheld, because the provider refused to go on after it."
	return jsontree.NewObject().Set("status", reply.Get("status")).Set("error", reply.Get("error")).Set("message", jsontree.NewString(message))
}
