// Package diff lists the changes between two versions of a toolset, and says
// which of them break the agents that already call it.
package diff

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/instructions"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// An Impact is what a change means to a running agent.
type Impact string

// The impacts.
const (
	Breaking Impact = "breaking"
	Safe     Impact = "safe"
	Prose    Impact = "prose" // every call stays valid, but models may act differently
)

// A Change is one difference between two versions of a tool.
type Change struct {
	Pos     model.Pos // in the new version, as near as it still has a place
	Toolset string
	Tool    string // empty for a change to the whole toolset
	Path    string // such as "input.items[].sku"; empty for the tool itself
	Impact  Impact
	Kind    string // a stable id, such as "input-narrowed"
	Message string

	Before, After string // the two texts of a Prose change

	aspect aspect
}

// An aspect is what about a value has changed, where that has further consequences.
type aspect int

const (
	presence  aspect = iota + 1 // whether it is always there
	absence                     // it is not there, which goes without saying if the field was removed
	valueKind                   // which kinds of JSON value it can be
	spelling                    // which spellings are one value
	anyValue                    // it can now be anything, which changes both of the last two
)

// Breaks reports whether any of the changes is breaking.
func Breaks(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Impact == Breaking })
}

// Toolsets returns the changes from before to after, tool by tool. A version
// that does not exist is a toolset with no tools.
func Toolsets(before, after *model.Toolset) []Change {
	d := &differ{before: before, after: after, inputs: newComparer(arguments), outputs: newComparer(results)}
	d.requestsLeft, d.requestsTaken = requestsOnlyIn(before, after), requestsOnlyIn(after, before)
	d.upstream()
	was, is := byName(before), byName(after)
	added := lists.Keep(after.Tools, func(tool *model.Tool) bool { return was[tool.Name] == nil })
	alike, renamed := lists.ByKey(added, likeness), map[*model.Tool]bool{}
	for _, old := range before.Tools {
		if is[old.Name] != nil {
			d.compare(old, is[old.Name])
			continue
		}
		d.tool = old.Name
		if tool := alike[likeness(old)]; tool != nil && !renamed[tool] {
			renamed[tool] = true
			d.add(tool.Pos, Breaking, "tool-renamed", "the tool was renamed to %s", tool.Name)
			d.compare(old, tool)
		} else {
			d.add(after.Pos, Breaking, "tool-removed", "the tool was removed")
		}
	}
	for _, tool := range added {
		if !renamed[tool] {
			d.tool = tool.Name
			d.add(tool.Pos, Safe, "tool-added", "the tool was added, as %s", tool.Effect)
		}
	}
	return d.changes
}

// Instructions returns the change, if there is one, in what a gateway tells clients of a toolset.
func Instructions(set *model.Toolset, before, after string) []Change {
	d := &differ{after: set}
	d.prose(model.Pos{File: filepath.Join(set.Dir, instructions.File)}, "", "text of its instructions", before, after)
	return d.changes
}

func byName(set *model.Toolset) map[string]*model.Tool {
	return lists.ByKey(set.Tools, func(tool *model.Tool) string { return tool.Name })
}

// likeness is the same for a tool under another name.
func likeness(tool *model.Tool) string {
	if tool.HTTP != nil {
		return requestLine(tool.HTTP)
	}
	return string(tool.Effect) + tool.Doc + string(gen.TypeSchema(tool.Input))
}

type differ struct {
	inputs, outputs             *comparer
	before, after               *model.Toolset
	requestsLeft, requestsTaken map[string]bool
	tool                        string
	changes                     []Change
}

func (d *differ) add(pos model.Pos, impact Impact, kind, format string, args ...any) {
	d.record(Change{Pos: pos, Impact: impact, Kind: kind, Message: fmt.Sprintf(format, args...)})
}

func (d *differ) record(changes ...Change) {
	for _, c := range changes {
		c.Toolset, c.Tool = d.after.Package, d.tool
		d.changes = append(d.changes, c)
	}
}

func (d *differ) prose(pos model.Pos, path, what, before, after string) {
	if before != after {
		d.record(proseChange(pos, path, what, before, after))
	}
}

func proseChange(pos model.Pos, path, what, before, after string) Change {
	verb := "changed"
	if before == "" {
		verb = "was added"
	} else if after == "" {
		verb = "was removed"
	}
	return Change{Pos: pos, Path: path, Impact: Prose, Kind: "prose-changed", Message: "the " + what + " " + verb, Before: before, After: after}
}

func (d *differ) compare(old, tool *model.Tool) {
	d.tool = old.Name
	d.settings(old, tool)
	d.condition(old, tool)
	d.hostIdentity(old, tool)
	inInput := d.inputs.changes("input", at(tool, "input"), old.Input, tool.Input)
	if slices.ContainsFunc(inInput, isWidening) {
		d.testedArguments(old, tool)
		d.identityArguments(old, tool)
	}
	d.record(inInput...)
	d.record(d.outputs.changes("output", at(tool, "output"), orEmpty(old.Output), orEmpty(tool.Output))...)
	d.errors(old, tool)
	d.prose(tool.Pos, "", "description", old.Doc, tool.Doc)
	d.prose(at(tool, "title"), "", "title", old.Title, tool.Title)
	d.prose(tool.Pos, "", "deprecation notice", old.Deprecated, tool.Deprecated)
	d.prose(at(tool, "examples"), "", "list of examples", examples(old), examples(tool))
	d.prose(at(tool, "requests"), "", "list of requests", strings.Join(old.Requests, "\n"), strings.Join(tool.Requests, "\n"))
}

func at(tool *model.Tool, key string) model.Pos { return cmp.Or(tool.Settings[key], tool.Pos) }

func orEmpty(t *model.Type) *model.Type { return cmp.Or(t, &model.Type{Kind: model.Object}) }

func examples(tool *model.Tool) string {
	var lines []string
	for _, example := range tool.Examples {
		line := string(example.Input)
		if example.Output != "" {
			line += " gives " + string(example.Output)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (d *differ) errors(old, tool *model.Tool) {
	gone := lists.ByKey(old.Errors, func(e *model.Error) string { return e.Code })
	for _, e := range tool.Errors {
		was, path := gone[e.Code], "errors."+e.Code
		delete(gone, e.Code)
		if was == nil {
			d.add(e.Pos, Safe, "error-added", "the error %s was added", e.Code)
			continue
		}
		if was.Category != e.Category {
			d.add(e.Pos, Breaking, "category-changed", "the error %s changed from %s to %s", e.Code, was.Category, e.Category)
		}
		d.record(d.outputs.changes(path+".details", e.Pos, orEmpty(was.Details), orEmpty(e.Details))...)
		d.prose(e.Pos, path, "description", was.Doc, e.Doc)
		d.prose(e.Pos, path, "suggestion", was.Suggestion, e.Suggestion)
	}
	for _, e := range old.Errors {
		if gone[e.Code] != nil {
			d.add(at(tool, "errors"), Safe, "error-removed", "the error %s was removed", e.Code)
		}
	}
}
