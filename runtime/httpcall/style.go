package httpcall

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// escape percent-encodes all but the characters that mean nothing in any part
// of a URL or a form.
func escape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// text returns a string's content, nothing for null, and any other value's JSON.
func text(v *jsontree.Node) string {
	switch v.Kind() {
	case jsontree.String:
		return v.Str()
	case jsontree.Null:
		return ""
	}
	return v.String()
}

// words returns a list's items, an object's keys and values by turns, or the
// one text of any other value.
func words(v *jsontree.Node) (list []string) {
	switch v.Kind() {
	case jsontree.Array:
		for _, item := range v.Items() {
			list = append(list, text(item))
		}
	case jsontree.Object:
		for key, member := range v.Members() {
			list = append(list, key, text(member))
		}
	default:
		list = []string{text(v)}
	}
	return list
}

// expand writes a value for a path or a header, in the style simple, label,
// matrix or json. The value's own text goes through encode.
func expand(a Argument, v *jsontree.Node, encode func(string) string) string {
	if a.Style == httpspec.JSON {
		return encode(v.String())
	}
	items := words(v)
	for i := range items {
		items[i] = encode(items[i])
	}
	first, between := "", ","
	switch a.Style {
	case httpspec.Label:
		first = "."
	case httpspec.Matrix:
		first = ";" + encode(a.WireName) + "="
	}
	if *a.Explode && v.Kind() == jsontree.Object {
		for i := range v.Len() {
			items[i] = items[2*i] + "=" + items[2*i+1]
		}
		items, first = items[:v.Len()], first[:min(1, len(first))]
	}
	if *a.Explode && first != "" {
		between = first
	}
	return first + strings.Join(items, between)
}

// A pair is one name and value of a query, a form or a cookie. The value is
// kept in its items, so that a comma between them differs from one inside.
type pair struct {
	name  string
	items []string
}

func (p pair) String() string {
	items := make([]string, len(p.items))
	for i, item := range p.items {
		items[i] = escape(item)
	}
	return escape(p.name) + "=" + strings.Join(items, ",")
}

func joinPairs(pairs []pair, between string) string {
	texts := make([]string, len(pairs))
	for i, p := range pairs {
		texts[i] = p.String()
	}
	return strings.Join(texts, between)
}

var delimiters = map[httpspec.Style]string{httpspec.SpaceDelimited: " ", httpspec.PipeDelimited: "|", httpspec.TabDelimited: "\t"}

// maxNameBytes bounds the names in one argument's pairs. A key is repeated for
// each value under it, so they could otherwise outgrow the call many times.
const maxNameBytes = 1 << 20

var errTooManyNames = fmt.Errorf("must be smaller: the names of its values come to more than %d bytes", maxNameBytes)

// A pairWriter writes one argument in a style of a query or a form. It stops at its first error.
type pairWriter struct {
	pairs     []pair
	nameBytes int
	err       error
}

// admits counts a name, and reports whether to go on.
func (w *pairWriter) admits(name string) bool {
	w.nameBytes += len(name)
	if w.nameBytes > maxNameBytes {
		w.err = errTooManyNames
	}
	return w.err == nil
}

func (w *pairWriter) add(name string, items ...string) {
	if w.admits(name) {
		w.pairs = append(w.pairs, pair{name, items})
	}
}

func (w *pairWriter) write(a Argument, v *jsontree.Node) {
	switch delimiter := delimiters[a.Style]; {
	case a.Style == httpspec.JSON:
		w.add(a.WireName, v.String())
	case a.Style == httpspec.DeepObject:
		w.deep(a.WireName, v)
	case *a.Explode && v.Kind() == jsontree.Object:
		for key, member := range v.Members() {
			w.repeated(key, member)
		}
	case *a.Explode || !isNested(v):
		w.repeated(a.WireName, v)
	case slices.ContainsFunc(v.Items(), isNested):
		w.add(a.WireName, v.String()) // no style covers it, and the APIs that take one want JSON
	case delimiter == "":
		w.add(a.WireName, words(v)...)
	default:
		w.err = checkItems(words(v), delimiter)
		w.add(a.WireName, strings.Join(words(v), delimiter))
	}
}

func isNested(v *jsontree.Node) bool {
	return v.Kind() == jsontree.Array || v.Kind() == jsontree.Object
}

// repeated writes a pair for each item of a list, and one for any other value.
func (w *pairWriter) repeated(name string, v *jsontree.Node) {
	if v.Kind() != jsontree.Array {
		w.add(name, text(v))
	}
	for _, item := range v.Items() {
		w.add(name, text(item))
	}
}

func checkItems(items []string, delimiter string) error {
	if slices.ContainsFunc(items, func(item string) bool { return strings.Contains(item, delimiter) }) {
		return fmt.Errorf("must have no item with %q in it, since that parts the items", delimiter)
	}
	return nil
}

// deep writes a[b][0]=c. An empty list is written a=, which is how the APIs that
// nest this way are told to clear one. They refuse that for an object.
func (w *pairWriter) deep(name string, v *jsontree.Node) {
	if !isNested(v) || v.Kind() == jsontree.Array && v.Len() == 0 {
		w.add(name, words(v)...)
		return
	}
	w.admits(name)
	for i, item := range v.Items() {
		if w.err == nil {
			w.deep(fmt.Sprintf("%s[%d]", name, i), item)
		}
	}
	for key, member := range v.Members() {
		if key == "" || strings.ContainsAny(key, "[]") {
			w.err = errors.New("must have no key that is empty or has [ or ] in it")
		}
		if w.err == nil {
			w.deep(name+"["+key+"]", member)
		}
	}
}
