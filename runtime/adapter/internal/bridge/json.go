package bridge

import (
	"encoding/json"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// Tree returns the JSON of one of an SDK's values, or nil if it has none.
func Tree(value any) *jsontree.Node {
	data, _ := json.Marshal(value) // the SDK reports that when it sends the value
	return jsontree.ParseLenient(data)
}

// Holds reports whether one of an SDK's values says exactly what a tree does.
func Holds(value any, tree *jsontree.Node) bool {
	return Tree(value).Sorted().String() == tree.Sorted().String()
}

// DropNulls removes an object's null members. Responses have many that requests do not admit.
func DropNulls(object *jsontree.Node) {
	for _, name := range object.Keys() {
		if object.Get(name).Kind() == jsontree.Null {
			object.Delete(name)
		}
	}
}

// TextPart returns an object of a type and a text, as most APIs write a text.
func TextPart(kind, text string) *jsontree.Node {
	return jsontree.NewObject().Set("type", jsontree.NewString(kind)).Set("text", jsontree.NewString(text))
}

// ReplaceParts puts a note in place of each item of a list that has one of the types.
func ReplaceParts(list, note *jsontree.Node, types ...string) {
	parts := list.Items()
	for i, part := range parts {
		if slices.Contains(types, part.Get("type").Str()) {
			parts[i] = note
		}
	}
}
