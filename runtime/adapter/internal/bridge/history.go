package bridge

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// An Edit returns the messages that are to stay in a history, and may change them.
type Edit func(history []*jsontree.Node) []*jsontree.Node

// Each returns the edit that changes every message, and removes none.
func Each(change func(message *jsontree.Node)) Edit {
	return func(history []*jsontree.Node) []*jsontree.Node {
		for _, message := range history {
			change(message)
		}
		return history
	}
}

// A Repair takes out of a history what a provider has complained of.
type Repair struct {
	Complaint *regexp.Regexp
	Edit      Edit
}

// A Protocol keeps histories of one API, whose messages are M, fit to be sent.
type Protocol[M any] struct {
	UserMessage func(text string) M
	// Verbatim returns a message that is sent as the given JSON. It is for the
	// SDKs that round integers and cannot decode all that they encode.
	Verbatim func(json.RawMessage) M
	// Failure returns the status and the message of the provider's error, or zeros.
	Failure func(error) (status int, message string)
	// DropMedia replaces the images and files in tools' results with [MediaDropped].
	DropMedia Edit
	Repairs   []Repair
	// Withhold puts [Withheld] in place of a message's results, and reports whether it had any.
	Withhold func(message *jsontree.Node) bool
}

func (p Protocol[M]) decode(data json.RawMessage) (message M, err error) {
	if p.Verbatim != nil {
		return p.Verbatim(data), nil
	}
	err = json.Unmarshal(data, &message)
	return message, err
}

// Apply returns an edited copy of a history, and whether that differs. A message
// that the edit leaves alone stays the value that it was.
func (p Protocol[M]) Apply(edit Edit, history []M) (edited []M, changed bool) {
	trees := make([]*jsontree.Node, len(history))
	originals, before := map[*jsontree.Node]M{}, map[*jsontree.Node]string{}
	for i, message := range history {
		tree := Tree(message)
		trees[i], originals[tree], before[tree] = tree, message, tree.String()
	}
	for _, tree := range edit(trees) {
		message := originals[tree]
		if tree.String() != before[tree] {
			changed = true
			message, _ = p.decode(tree.Compact()) // it was one before the edit
		}
		edited = append(edited, message)
	}
	return edited, changed || len(edited) != len(history)
}

var mediaComplaint = regexp.MustCompile(`(?i)image|pdf|document|file|media|mime|too.large|payload size`)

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
// None changes a history twice, which is why Next ends.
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

// retract takes back what a provider has refused to go on from: the user's side
// of the history since the model's last turn. Results must stay, and are emptied.
func (p Protocol[M]) retract(history []*jsontree.Node) []*jsontree.Node {
	for i := len(history) - 1; i >= 0 && history[i].Get("role").Str() == "user"; i-- {
		hadResults := p.Withhold(history[i])
		if !hadResults {
			history = slices.Delete(history, i, i+1)
		}
	}
	return history
}

// Withheld returns what is left of a reply once it is retracted: whether the call succeeded.
func Withheld(reply *jsontree.Node) *jsontree.Node {
	const message = "The rest of this reply is withheld, because the provider refused to go on after it."
	return jsontree.NewObject().Set("status", reply.Get("status")).Set("error", reply.Get("error")).Set("message", jsontree.NewString(message))
}
