// Package toolmeta records what toolgen added to a tool when it published it, so
// that import can take it off again. The record is the tool's _meta, which MCP
// hosts do not show to the model and no provider's dialect has.
package toolmeta

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A Record is what toolgen added to one tool.
type Record struct {
	Key, DryRun string // the names of toolgen's own arguments, or empty
	Notes       Notes
}

// Notes are about a tool object, and the named schemas in it.
type Notes map[*jsontree.Node]Note

// A Note tells what was added to a description, and what only those words say.
type Note struct {
	Added       int    // how many bytes at its end
	Deprecated  string // the reason
	Comparisons []Comparison
}

// A Comparison holds a property against a sibling, for which there is no keyword.
type Comparison struct{ Operator, Other string }

// Write puts the record into a tool object, as in
//
//	{"dry_run": "dry_run", ".limit": 12, "deprecated": {"tool": "Use ship."}}
//
// where a path gives the bytes that were added to the description there.
func (r Record) Write(tool *jsontree.Node) {
	record, deprecated, compared := jsontree.NewObject(), jsontree.NewObject(), jsontree.NewObject()
	if r.Key != usualKey(tool) {
		record.Set("key", jsontree.NewString(r.Key))
	}
	record.Set("dry_run", jsontree.NewText(r.DryRun))
	for path, node := range places(tool) {
		note := r.Notes[node]
		if note.Added > 0 {
			record.Set(path, jsontree.NewInt(note.Added))
		}
		deprecated.Set(path, jsontree.NewText(note.Deprecated))
		pairs := jsontree.NewArray()
		for _, c := range note.Comparisons {
			pairs.Append(jsontree.NewStrings(c.Operator, c.Other))
		}
		compared.Set(path, unlessEmpty(pairs))
	}
	record.Set("deprecated", unlessEmpty(deprecated)).Set("compared", unlessEmpty(compared))
	tool.Set("_meta", jsontree.NewObject().Set("toolgen", record))
}

// Read returns a tool object's record, or nil if toolgen did not publish it.
func Read(tool *jsontree.Node) *Record {
	if !Has(tool) {
		return nil
	}
	record := tool.Get("_meta").Get("toolgen")
	r := &Record{Key: usualKey(tool), DryRun: record.Get("dry_run").Str(), Notes: Notes{}}
	if record.Has("key") {
		r.Key = record.Get("key").Str()
	}
	for path, node := range places(tool) {
		note := Note{Deprecated: record.Get("deprecated").Get(path).Str()}
		note.Added, _ = strconv.Atoi(record.Get(path).String())
		for _, pair := range record.Get("compared").Get(path).Items() {
			if parts := pair.Items(); len(parts) == 2 {
				note.Comparisons = append(note.Comparisons, Comparison{parts[0].Str(), parts[1].Str()})
			}
		}
		r.Notes[node] = note
	}
	return r
}

// Has reports whether a tool object has a record.
func Has(tool *jsontree.Node) bool { return tool.Get("_meta").Get("toolgen").Kind() == jsontree.Object }

// usualKey is the key argument of a tool whose record names none.
func usualKey(tool *jsontree.Node) string {
	if tool.Get("annotations").Get("readOnlyHint").IsTrue() {
		return ""
	}
	return "idempotency_key"
}

// Authors returns the part of a description that its author wrote.
func (n Note) Authors(description string) string {
	end := len(description) - n.Added
	edited := !strings.HasSuffix(description, n.Deprecated) // as Prefix does to a tool's name in the reason
	if edited || n.Added <= 0 || end < 0 || !utf8.RuneStart(description[end]) {
		return description
	}
	return description[:end]
}

// places yields all that can have a note. An input's paths, being the most, are
// the shortest: .limit, against output.result.total.
func places(tool *jsontree.Node) iter.Seq2[string, *jsontree.Node] {
	return func(yield func(string, *jsontree.Node) bool) {
		_ = yield("tool", tool) && named("", tool.Get("inputSchema"), yield) && named("output", tool.Get("outputSchema"), yield)
	}
}

// Named yields the schemas that toolgen adds words to, with their paths: the
// root, every property and every definition.
func Named(root *jsontree.Node) iter.Seq2[string, *jsontree.Node] {
	return func(yield func(string, *jsontree.Node) bool) { named("", root, yield) }
}

func named(path string, schema *jsontree.Node, yield func(string, *jsontree.Node) bool) bool {
	return schema == nil || yield(path, schema) && namedInside(path, schema, yield)
}

func namedInside(path string, schema *jsontree.Node, yield func(string, *jsontree.Node) bool) bool {
	more := true
	for name, property := range schema.Get("properties").Members() {
		more = more && named(path+"."+wording.Name(name), property, yield)
	}
	for name, def := range schema.Get("$defs").Members() {
		more = more && named(path+"#"+wording.Name(name), def, yield)
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner := schema.Get(keyword); inner != nil {
			more = more && namedInside(path+".*", inner, yield)
		}
	}
	for _, keyword := range []string{"prefixItems", "anyOf", "oneOf"} {
		for i, inner := range schema.Get(keyword).Items() {
			more = more && namedInside(path+"/"+strconv.Itoa(i), inner, yield)
		}
	}
	return more
}

// unlessEmpty returns nil for nothing, so that Set leaves the member out.
func unlessEmpty(n *jsontree.Node) *jsontree.Node {
	if n.Len() == 0 {
		return nil
	}
	return n
}
