package httpcall

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

const (
	maxErrorBytes   = 256 << 10 // that are read of a reply which is no success
	maxMessageBytes = 1500
)

var (
	// explains matches the members in which APIs say what was wrong.
	explains = regexp.MustCompile(`(?i)message|error|detail|descri|reason|code$|^(msg|title|param|parameter|field|issue|hint|cause|context_info)$`)
	// listsFaults matches those whose own keys are the names of arguments.
	listsFaults = regexp.MustCompile(`(?i)^(errors|details?|violations|invalid.?params|(field|validation).?errors)$`)
)

// apiMessage returns what an error's body says is wrong. Some APIs add the whole
// record that the call was about, which no definition has let through.
func apiMessage(r *reply, secrets secrets) string {
	r.decode()
	if r.unreadable {
		return ""
	}
	said := strings.TrimPrefix(string(secrets.hide(r.body, 1)), "\uFEFF")
	if tree, err := jsontree.Parse([]byte(said)); err == nil {
		said = text(unwrap(explanation(tree, false)))
	} else if r.isWebPage() || !isText(said) {
		return ""
	}
	return strings.TrimSpace(said)
}

func clip(s string) string {
	if len(s) > maxMessageBytes {
		return strings.ToValidUTF8(s[:maxMessageBytes], "") + "…"
	}
	return s
}

// explanation returns the members of v that explain. Where the API has put its
// reason in words, here or around v, the rest may be a record. Where it has not,
// the rest may be all that there is to go by.
func explanation(v *jsontree.Node, hasReason bool) *jsontree.Node {
	if v.Kind() != jsontree.Object || lists.All(v.Keys(), func(key string) bool { return isComplaints(v.Get(key)) }) {
		return v
	}
	hasReason = hasReason || givesReason(v)
	kept := jsontree.NewObject()
	for key, member := range v.Members() {
		switch {
		case member.Kind() == jsontree.Null:
		case listsFaults.MatchString(key) || !hasReason && isComplaints(member):
			kept.Set(key, member)
		case explains.MatchString(key):
			if part := explanation(member, hasReason); part.Kind() != jsontree.Object || part.Len() > 0 {
				kept.Set(key, part)
			}
		}
	}
	if kept.Len() == 0 && !hasReason {
		return v
	}
	return kept
}

// givesReason reports whether an object says in words, and not only by a code, what was wrong.
func givesReason(object *jsontree.Node) bool {
	return slices.ContainsFunc(object.Keys(), func(key string) bool {
		return explains.MatchString(key) && !strings.HasSuffix(strings.ToLower(key), "code") && object.Get(key).Str() != ""
	})
}

// isComplaints reports whether v is a list of sentences, as Rails and Django
// give under the name of each field that is wrong.
func isComplaints(v *jsontree.Node) bool {
	return len(v.Items()) > 0 && lists.All(v.Items(), func(item *jsontree.Node) bool { return strings.Contains(item.Str(), " ") })
}

// unwrap takes off the names that only say that there is an error.
func unwrap(v *jsontree.Node) *jsontree.Node {
	if v.Kind() != jsontree.Object || v.Len() != 1 {
		return v
	}
	key := v.Keys()[0]
	if listsFaults.MatchString(key) || explains.MatchString(key) && v.Get(key).Kind() != jsontree.Array {
		return unwrap(v.Get(key))
	}
	return v
}
