// Package jsontree is a JSON tree that keeps the order of members and the
// exact text of numbers. Both matter in a schema, and a Go map loses both.
package jsontree

import (
	"iter"
	"slices"
	"strconv"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A Kind is one of JSON's six types, under its JSON Schema name.
type Kind string

// The kinds of node.
const (
	Null   Kind = "null"
	Bool   Kind = "boolean"
	Number Kind = "number"
	String Kind = "string"
	Array  Kind = "array"
	Object Kind = "object"
)

// A Node is a JSON value. A nil Node stands for an absent one: it can be read,
// so lookups chain, as in n.Get("items").Get("type").Str().
type Node struct {
	kind    Kind
	text    string
	items   []*Node
	members []member
	index   map[string]int // only where there are too many members to scan
}

type member struct {
	key   string
	value *Node
}

const maxScanned = 16

// NewNull returns null.
func NewNull() *Node { return &Node{kind: Null, text: "null"} }

// NewBool returns true or false.
func NewBool(b bool) *Node { return &Node{kind: Bool, text: strconv.FormatBool(b)} }

// NewNumber returns the number with the given JSON text.
func NewNumber(text string) *Node { return &Node{kind: Number, text: text} }

// NewInt returns a whole number.
func NewInt(i int) *Node { return NewNumber(strconv.Itoa(i)) }

// NewString returns a string.
func NewString(s string) *Node { return &Node{kind: String, text: s} }

// NewText returns a string, or nil for "", so that Set leaves the member out.
func NewText(s string) *Node {
	if s == "" {
		return nil
	}
	return NewString(s)
}

// NewArray returns an array of the items.
func NewArray(items ...*Node) *Node { return &Node{kind: Array, items: items} }

// NewStrings returns an array of strings.
func NewStrings(items ...string) *Node { return NewArray(lists.Map(items, NewString)...) }

// NewObject returns an empty object.
func NewObject() *Node { return &Node{kind: Object} }

// Kind returns the node's kind, or "" if it is absent.
func (n *Node) Kind() Kind {
	if n == nil {
		return ""
	}
	return n.kind
}

// Str returns the content of a string, and "" for any other node.
func (n *Node) Str() string {
	if n.Kind() != String {
		return ""
	}
	return n.text
}

// IsTrue reports whether the node is true.
func (n *Node) IsTrue() bool { return n.Kind() == Bool && n.text == "true" }

// IsFalse reports whether the node is false, which an absent one is not.
func (n *Node) IsFalse() bool { return n.Kind() == Bool && n.text == "false" }

// Len counts an array's items or an object's members.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return len(n.items) + len(n.members)
}

// Items returns an array's own slice of items.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.items
}

// Append adds items to an array and returns it.
func (n *Node) Append(items ...*Node) *Node {
	n.items = append(n.items, items...)
	return n
}

// Members yields an object's members in order. The loop may Set, but must
// range over Keys to Delete.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		for _, m := range n.members {
			if !yield(m.key, m.value) {
				return
			}
		}
	}
}

// Keys returns the names of an object's members, in order.
func (n *Node) Keys() []string {
	var keys []string
	for key := range n.Members() {
		keys = append(keys, key)
	}
	return keys
}

// Get returns an object's member, or nil.
func (n *Node) Get(key string) *Node {
	if i := n.find(key); i >= 0 {
		return n.members[i].value
	}
	return nil
}

// Has reports whether an object has the member.
func (n *Node) Has(key string) bool { return n.find(key) >= 0 }

// Set replaces an object's member in place, or adds it at the end, and returns
// the object. An absent value deletes the member.
func (n *Node) Set(key string, value *Node) *Node {
	if value == nil {
		n.Delete(key)
		return n
	}
	if i := n.find(key); i >= 0 {
		n.members[i].value = value
		return n
	}
	if n.members == nil {
		n.members = make([]member, 0, 4)
	}
	n.members = append(n.members, member{key, value})
	n.indexFrom(len(n.members) - 1)
	return n
}

// Delete removes an object's member and returns its value, or nil.
func (n *Node) Delete(key string) *Node {
	i := n.find(key)
	if i < 0 {
		return nil
	}
	value := n.members[i].value
	n.members = slices.Delete(n.members, i, i+1)
	delete(n.index, key)
	n.indexFrom(i)
	return value
}

// Clone returns a deep copy.
func (n *Node) Clone() *Node {
	if n == nil {
		return nil
	}
	c := &Node{kind: n.kind, text: n.text, items: lists.Map(n.items, (*Node).Clone)}
	for _, m := range n.members {
		c.Set(m.key, m.value.Clone())
	}
	return c
}

// Sorted returns a deep copy with each object's members in the order of their
// names, so that equal values have the same text.
func (n *Node) Sorted() *Node {
	if n == nil {
		return nil
	}
	c := &Node{kind: n.kind, text: n.text}
	for _, item := range n.items {
		c.Append(item.Sorted())
	}
	for _, key := range slices.Sorted(slices.Values(n.Keys())) {
		c.Set(key, n.Get(key).Sorted())
	}
	return c
}

func (n *Node) find(key string) int {
	switch {
	case n == nil:
		return -1
	case n.index == nil:
		return slices.IndexFunc(n.members, func(m member) bool { return m.key == key })
	}
	if i, ok := n.index[key]; ok {
		return i
	}
	return -1
}

func (n *Node) indexFrom(start int) {
	if n.index == nil {
		if len(n.members) <= maxScanned {
			return
		}
		n.index, start = map[string]int{}, 0
	}
	for i := start; i < len(n.members); i++ {
		n.index[n.members[i].key] = i
	}
}
