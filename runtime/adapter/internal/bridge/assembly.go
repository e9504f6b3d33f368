package bridge

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// ErrBrokenStream is the error of a stream that ends without a fault, too early.
var ErrBrokenStream = errors.New("the provider's stream ended before the turn did")

// An Assembly is a JSON value that arrives in pieces. Strings and lists grow,
// and objects merge, whatever their members are called. The SDKs' own
// accumulators keep only the members that they know.
type Assembly struct {
	kind    jx.Type
	text    []byte // a string's stays escaped, since a piece may end within a character
	names   []string
	members map[string]*Assembly
	items   []*Assembly
	byIndex map[string][]*Assembly // the items, by the index that they began with
}

// Add merges a piece of valid JSON. Null changes nothing.
func (a *Assembly) Add(piece json.RawMessage) {
	piece = bytes.TrimSpace(piece)
	d := jx.DecodeBytes(piece)
	kind := d.Next()
	if kind == jx.Null || kind == jx.Invalid {
		return
	}
	if kind != a.kind {
		if a.kind != jx.Invalid && string(piece) == `""` { // which ends a list of parts on some servers
			return
		}
		*a = Assembly{kind: kind, members: map[string]*Assembly{}, byIndex: map[string][]*Assembly{}}
	}
	switch kind {
	case jx.String:
		a.text = append(a.text, piece[1:len(piece)-1]...)
	case jx.Object:
		_ = d.Obj(func(d *jx.Decoder, name string) error {
			value, err := d.Raw()
			a.addMember(name, json.RawMessage(value))
			return err
		})
	case jx.Array:
		_ = d.Arr(func(d *jx.Decoder) error {
			value, err := d.Raw()
			a.itemFor(jsontree.ParseLenient(value)).Add(json.RawMessage(value))
			return err
		})
	default:
		a.text = slices.Clone(piece)
	}
}

// labels are the members that some servers repeat in every piece.
var labels = []string{"role", "id", "type", "format", "channel"}

// addMember merges a piece into one member of an object.
func (a *Assembly) addMember(name string, piece json.RawMessage) {
	if a.members[name] == nil {
		a.names, a.members[name] = append(a.names, name), new(Assembly)
	}
	repeated := slices.Contains(labels, name) && a.label(name) != "" || name == "name" && a.label(name) == jsontree.ParseLenient(piece).Str()
	if !repeated || a.members[name].kind != jx.String {
		a.members[name].Add(piece)
	}
}

// label returns the text of a short member, or "".
func (a *Assembly) label(name string) string {
	if member := a.members[name]; member != nil {
		return string(member.text)
	}
	return ""
}

// itemFor returns the item of a list that a piece continues, or else a new one.
func (a *Assembly) itemFor(piece *jsontree.Node) *Assembly {
	index := ""
	if piece.Get("index").Kind() == jsontree.Number {
		index = piece.Get("index").String()
	}
	restOfCall := piece.Has("function") && piece.Get("function").Get("name").Str() == ""
	var candidates []*Assembly
	switch {
	case index != "":
		candidates = slices.Concat(a.byIndex[""], a.byIndex[index])
	case restOfCall || piece.Has("index"):
		candidates = a.items
	}
	for _, item := range slices.Backward(candidates) {
		differs := func(name, label string) bool {
			return label != "" && item.label(name) != "" && label != item.label(name)
		}
		// Some servers give every call the index 0.
		isAnother := differs("index", index) || differs("type", piece.Get("type").Str()) || differs("id", piece.Get("id").Str()) && !restOfCall
		if !isAnother {
			return item
		}
	}
	item := new(Assembly)
	a.items, a.byIndex[index] = append(a.items, item), append(a.byIndex[index], item)
	return item
}

// Node returns what has arrived so far.
func (a *Assembly) Node() *jsontree.Node {
	switch a.kind {
	case jx.Invalid:
		return jsontree.NewNull()
	case jx.String:
		return jsontree.ParseLenient(`"` + string(a.text) + `"`)
	case jx.Object:
		object := jsontree.NewObject()
		for _, name := range a.names {
			object.Set(name, a.members[name].Node())
		}
		return object
	case jx.Array:
		array := jsontree.NewArray()
		for _, item := range a.items {
			array.Append(item.Node())
		}
		return array
	default:
		return jsontree.ParseLenient(a.text)
	}
}
