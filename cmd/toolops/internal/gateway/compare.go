package gateway

import (
	"bytes"
	"maps"
	"slices"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// definitions are an upstream's tool objects, by name.
type definitions map[string]*jsontree.Node

// definitionsOf keeps the first of a name, as import does.
func definitionsOf(tools []*jsontree.Node) definitions {
	all := definitions{}
	for _, tool := range slices.Backward(tools) {
		all[tool.Get("name").Str()] = tool
	}
	return all
}

func readDefinitions(path string) (definitions, error) {
	list, err := readJSON(path)
	if err != nil {
		return nil, err
	}
	return definitionsOf(list.Get("tools").Items()), nil
}

func (d definitions) names() []string { return slices.Sorted(maps.Keys(d)) }

// JSON returns the named tools as a result of tools/list.
func (d definitions) JSON(names []string) []byte {
	var list upstream.List
	for _, name := range names {
		if d[name] != nil {
			list.Tools = append(list.Tools, d[name])
		}
	}
	return list.JSON()
}

// An importedTool is a definition as toolgen reads it.
type importedTool struct {
	*model.Tool
	told certainty
}

// A certainty is how much a server's annotations say of a tool's effect.
type certainty int

const (
	unsaid certainty = iota
	saidToWrite
	saidInFull
)

func certaintyOf(definition *jsontree.Node, assumed bool) certainty {
	switch {
	case !assumed:
		return saidInFull
	case slices.ContainsFunc([]string{"readOnlyHint", "idempotentHint"}, definition.Get("annotations").Has):
		return saidToWrite
	}
	return unsaid
}

func importList(list []byte, pkg string) (*importer.Result, error) {
	return importer.Import(bytes.NewReader(list), importer.Options{Package: pkg})
}

// imported leaves out the tools that cannot be imported.
func (d definitions) imported(names []string) map[string]importedTool {
	result, err := importList(d.JSON(names), pinPackage)
	if err != nil {
		return nil
	}
	set, err := defs.LoadFiles(".", map[string][]byte{importer.FileName: result.CUE})
	if err != nil {
		return nil
	}
	tools := map[string]importedTool{}
	reports := lists.ByKey(result.Tools, func(t importer.Tool) string { return t.Name })
	for _, tool := range set.Tools {
		tools[tool.Name] = importedTool{tool, certaintyOf(d[tool.Name], reports[tool.Name].Assumed)}
	}
	return tools
}

// A comparison is between what an upstream offers and what was accepted of it.
type comparison struct {
	accepted, offered definitions
	changed           []string                // names, with those added and removed
	before, after     map[string]importedTool // the changed tools
}

func compare(accepted, offered definitions) *comparison {
	c := &comparison{accepted: accepted, offered: offered}
	c.changed = lists.Keep(lists.Distinct(slices.Concat(accepted.names(), offered.names())), c.differs)
	c.before, c.after = accepted.imported(c.changed), offered.imported(c.changed)
	return c
}

func (c *comparison) differs(name string) bool {
	return c.accepted[name].String() != c.offered[name].String()
}

// changes lists all that has changed, prose and new tools included.
func (c *comparison) changes() []diff.Change {
	toolset := func(tools map[string]importedTool) *model.Toolset {
		set := &model.Toolset{Package: pinPackage}
		for _, name := range slices.Sorted(maps.Keys(tools)) {
			set.Tools = append(set.Tools, tools[name].Tool)
		}
		return set
	}
	changes := diff.Toolsets(toolset(c.before), toolset(c.after))
	for i := range changes {
		changes[i].Pos = model.Pos{File: offeredFile} // and not in CUE that nobody will see
	}
	return changes
}

// closes returns the pinned tools that may not be called, with the reasons.
func (c *comparison) closes(pinned []*model.Tool) map[string][]string {
	closed := map[string][]string{}
	for _, tool := range pinned {
		var reasons []string
		switch after, imported := c.after[tool.Name]; {
		case tool.HTTP != nil:
		case c.offered[tool.Name] == nil:
			reasons = []string{"the upstream does not offer it"}
		case imported:
			reasons = breaks(tool, c.before[tool.Name], after)
		case c.differs(tool.Name):
			reasons = []string{"the upstream's definition of it cannot be imported"}
		}
		if len(reasons) > 0 {
			closed[tool.Name] = reasons
		}
	}
	return closed
}
