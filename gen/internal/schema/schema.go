// Package schema turns the model into JSON Schema 2020-12 and MCP tool objects.
package schema

import (
	"cmp"
	"encoding/json"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/prose"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// List returns tools.json: the toolset as MCP lists it, indented.
func List(set *model.Toolset) []byte {
	tools := jsontree.NewArray(lists.Map(set.Tools, definition)...)
	return jsontree.NewObject().Set("tools", tools).Indent()
}

// Tool returns the MCP tool object. The root of its input schema is one plain
// object even where the input is a union, whose forms the description lists.
func Tool(tool *model.Tool) json.RawMessage { return definition(tool).Compact() }

// Input returns the exact schema of a tool's arguments, toolgen's own included.
// Its root may be a union.
func Input(tool *model.Tool) json.RawMessage {
	return Type(withArguments(model.WithoutHostFields(tool.Input), Arguments(tool)))
}

// Type returns the exact schema of t.
func Type(t *model.Type) json.RawMessage { return inputSchema(t, toolmeta.Notes{}).Compact() }

func definition(tool *model.Tool) *jsontree.Node {
	notes := toolmeta.Notes{}
	root, forms := plainObject(model.WithoutHostFields(tool.Input))
	added := Arguments(tool)
	for _, f := range added {
		f.Type.Size = model.Size{} // no key that a model makes up comes near its bounds
	}
	input := inputSchema(withArguments(root, added), notes).Set("examples", exampleCalls(tool))
	input.Set("properties", cmp.Or(input.Get("properties"), jsontree.NewObject())) // providers ask for it at the root
	shelterRules(input)

	object := jsontree.NewObject().
		Set("name", jsontree.NewString(tool.Name)).
		Set("title", jsontree.NewText(tool.Title)).
		Set("description", jsontree.NewText(description(tool, forms))).
		Set("inputSchema", input).
		Set("outputSchema", outputSchema(tool, notes)).
		Set("annotations", annotations(tool))
	notes[object] = toolmeta.Note{Deprecated: tool.Deprecated}
	explain(object, "", notes)
	toolmeta.Record{Key: tool.KeyArgument, DryRun: tool.DryRunArgument, Notes: notes}.Write(object)
	return object
}

func description(tool *model.Tool, forms string) string {
	return prose.Join(prose.Join(tool.Doc, forms), approvalSentence(tool))
}

// inputSchema is a document with the prose that a model needs to write a value.
func inputSchema(t *model.Type, notes toolmeta.Notes) *jsontree.Node {
	root := newBuilder(t, notes).document(t)
	for _, s := range toolmeta.Named(root) {
		explain(s, prose.Needed(s), notes)
	}
	return root
}

// shelterRules moves an input's rules across fields under an `if` that always
// holds. That means the same, and providers refuse allOf at the root.
func shelterRules(input *jsontree.Node) {
	if rules := input.Delete("allOf"); rules != nil {
		input.Set("if", typed("object")).Set("then", jsontree.NewObject().Set("allOf", rules))
	}
}

// explain adds toolgen's words to a description: the given sentences, and what
// the node's note holds, for which JSON Schema has no keyword.
func explain(node *jsontree.Node, sentences string, notes toolmeta.Notes) {
	note, authors := notes[node], node.Get("description").Str()
	whole := authors
	for _, c := range note.Comparisons {
		whole = prose.Join(whole, "Must be "+wording.Relation(c.Operator, wording.ValueOf(c.Other))+".")
	}
	whole = prose.Join(whole, sentences)
	if note.Deprecated != "" {
		whole = lines(whole, wording.Deprecated(note.Deprecated))
	}
	if whole != authors {
		note.Added = len(whole) - len(authors)
		notes[node] = note
		node.Set("description", jsontree.NewString(whole))
	}
}

func lines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// annotations returns MCP's hints. An idempotent write that needs approval is what
// MCP calls destructive and idempotent: it overwrites. The world is open by default.
func annotations(tool *model.Tool) *jsontree.Node {
	overwrites := tool.Effect == model.IdempotentWrite && tool.Approval
	hints := jsontree.NewObject().
		Set("readOnlyHint", jsontree.NewBool(!tool.Effect.Writes())).
		Set("destructiveHint", jsontree.NewBool(tool.Effect == model.Destructive || overwrites)).
		Set("idempotentHint", jsontree.NewBool(tool.Effect.Repeatable()))
	if tool.OpenWorld != nil && !*tool.OpenWorld {
		hints.Set("openWorldHint", jsontree.NewBool(false))
	}
	return hints
}
