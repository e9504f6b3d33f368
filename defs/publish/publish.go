// Package publish holds what toolgen adds to a tool when it publishes it: the
// arguments of its own, the reply envelope and the class as annotations. Undo
// takes it all off again, so that importing a published tool changes nothing.
package publish

import (
	"slices"
	"strconv"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/defs/prose"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

const (
	keyDoc    = "A unique string that you make up for this action. Send the same one when you retry it, and a new one for a different action."
	dryRunDoc = "Set to true to see what the call would do, without changing anything."

	maxKeyLength = 255
)

// Arguments returns the fields that toolgen adds to a tool's input.
func Arguments(tool *model.Tool) []*model.Field {
	var fields []*model.Field
	if tool.KeyArgument != "" {
		key := &model.Type{Kind: model.String, Size: model.Size{Min: 1, Max: new(maxKeyLength)}}
		fields = append(fields, &model.Field{Name: tool.KeyArgument, Doc: keyDoc, Type: key, Required: true})
	}
	if tool.DryRunArgument != "" {
		fields = append(fields, &model.Field{Name: tool.DryRunArgument, Doc: dryRunDoc, Type: &model.Type{Kind: model.Bool}})
	}
	return fields
}

// Examples returns a tool's sample inputs as whole calls, or nil.
func Examples(tool *model.Tool) *jsontree.Node {
	if len(tool.Examples) == 0 {
		return nil
	}
	calls := jsontree.NewArray()
	for i, example := range tool.Examples {
		call := jsontree.MustParse(string(example.Input))
		if tool.KeyArgument != "" {
			call.Set(tool.KeyArgument, jsontree.NewString("your-unique-key-"+strconv.Itoa(i+1)))
		}
		calls.Append(call)
	}
	return calls
}

// Annotations returns MCP's four hints. A tool that does not say whether its
// world is open gets MCP's default.
func Annotations(tool *model.Tool) *jsontree.Node {
	return jsontree.NewObject().
		Set("readOnlyHint", jsontree.NewBool(!tool.Effect.Writes())).
		Set("destructiveHint", jsontree.NewBool(tool.Effect == model.Destructive)).
		Set("idempotentHint", jsontree.NewBool(tool.Effect.Repeatable())).
		Set("openWorldHint", jsontree.NewBool(tool.OpenWorld == nil || *tool.OpenWorld))
}

var envelope = jsontree.MustParse(`{
	"type": "object",
	"properties": {
		"status": {"type": "string", "enum": ["ok", "dry_run"]},
		"result": {},
		"replayed": {"type": "boolean", "description": "True if this is the stored result of an earlier call."},
		"message": {"type": "string", "description": "What a dry run would have done."}
	},
	"required": ["status"]
}`)

// Envelope returns the schema that ok, replayed and dry-run replies all fit.
// The result's definitions move to its root.
func Envelope(result *jsontree.Node) *jsontree.Node {
	reply := envelope.Clone().Set("$defs", result.Delete("$defs"))
	reply.Get("properties").Set("result", result)
	return reply
}

// ShelterRules moves an input's rules across fields under an `if` that always
// holds. That means the same, and providers refuse allOf at the root.
func ShelterRules(input *jsontree.Node) {
	if rules := input.Delete("allOf"); rules != nil {
		input.Set("if", jsontree.MustParse(always)).Set("then", jsontree.NewObject().Set("allOf", rules))
	}
}

const always = `{"type":"object"}`

// Found is what Undo took off a tool.
type Found struct {
	Envelope bool // so the tool is toolgen's: if it writes and has no Key, the host supplies one
	Key      bool
	DryRun   bool
}

// Undo edits a tool's two schemas back to what its author declared, and returns
// the output's. Either may be nil, and one that toolgen did not publish comes
// through as it is. Comparisons and deprecations stay in the descriptions.
func Undo(input, output *jsontree.Node) (*jsontree.Node, Found) {
	var found Found
	if input.Get("if").String() == always && input.Get("then").Len() == 1 && input.Get("then").Has("allOf") && !input.Has("allOf") {
		input.Delete("if")
		input.Set("allOf", input.Delete("then").Get("allOf"))
	}
	prose.Remove(input)
	found.Key = removeArgument(input, keyDoc)
	found.DryRun = removeArgument(input, dryRunDoc)

	if found.Envelope = isEnvelope(output); found.Envelope {
		output = output.Get("properties").Get("result").Set("$defs", output.Get("$defs"))
		prose.Remove(output)
	}
	return output, found
}

func isEnvelope(output *jsontree.Node) bool {
	ours, theirs := envelope.Get("properties"), output.Get("properties")
	return theirs.Len() == ours.Len() && theirs.Get("result").Kind() == jsontree.Object &&
		theirs.Get("replayed").Get("description").Str() == ours.Get("replayed").Get("description").Str()
}

func removeArgument(input *jsontree.Node, doc string) bool {
	properties := input.Get("properties")
	for _, name := range properties.Keys() {
		if properties.Get(name).Get("description").Str() != doc {
			continue
		}
		properties.Delete(name)
		for _, example := range input.Get("examples").Items() {
			example.Delete(name)
		}
		if removeName(input, "required", name) {
			lower(input, "minProperties")
		}
		lower(input, "maxProperties")
		if either := input.Get("propertyNames").Get("anyOf").Items(); len(either) == 2 && removeName(either[0], "enum", name) && properties.Len() == 0 {
			input.Set("propertyNames", either[1])
		}
		return true
	}
	return false
}

// removeName takes name out of the list under keyword, and drops an empty list.
func removeName(schema *jsontree.Node, keyword, name string) bool {
	names := schema.Get(keyword).Items()
	i := slices.IndexFunc(names, func(n *jsontree.Node) bool { return n.Str() == name })
	if i < 0 {
		return false
	}
	if schema.Set(keyword, jsontree.NewArray(slices.Delete(names, i, i+1)...)); len(names) == 1 {
		schema.Delete(keyword)
	}
	return true
}

func lower(schema *jsontree.Node, keyword string) {
	if n, err := strconv.Atoi(schema.Get(keyword).String()); err == nil {
		schema.Set(keyword, jsontree.NewInt(n-1))
	}
}
