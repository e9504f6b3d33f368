package bridge

import (
	"crypto/rand"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime/loop"
)

// A provider checks the calls in a history as it does not check those that it
// delivers. These functions give the form in which a call may go back.

// idLength is the only one that Mistral takes.
const idLength = 9

// EnsureIDs gives an id to each call that has none, or that of an earlier one.
func EnsureIDs(calls []loop.Call) {
	taken := map[string]bool{"": true}
	for i := range calls {
		if taken[calls[i].ID] {
			calls[i].ID = rand.Text()[:idLength]
		}
		taken[calls[i].ID] = true
	}
}

const maxNameLength = 128

var notInName = regexp.MustCompile(`[^\w-]`)

// EchoName returns a name that the model may have made up, with only the
// characters that a tool's can have.
func EchoName(name string) *jsontree.Node {
	if name == "" {
		name = "_"
	}
	name = notInName.ReplaceAllString(name, "_")
	return jsontree.NewString(name[:min(len(name), maxNameLength)])
}

// EchoArguments returns arguments as an object, which is empty if they are none.
func EchoArguments(arguments string) *jsontree.Node {
	if object := jsontree.ParseLenient(arguments); object.Kind() == jsontree.Object {
		return object
	}
	return jsontree.NewObject()
}

// EchoArgumentText is EchoArguments for an API that holds them in a string. The
// model's own spelling stays where it can, since a local server's cache has that.
func EchoArgumentText(arguments string) *jsontree.Node {
	if object, err := jsontree.Parse([]byte(arguments)); err == nil && object.Kind() == jsontree.Object {
		return jsontree.NewString(arguments)
	}
	return jsontree.NewString(EchoArguments(arguments).String())
}

// Nonblank returns a user's message for an API that refuses a blank one.
func Nonblank(text string) string {
	if strings.TrimSpace(text) == "" {
		return "(empty message)"
	}
	return text
}
