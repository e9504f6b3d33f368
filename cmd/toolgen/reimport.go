package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// An overridden is an imported toolset, alone and with the folder's other CUE.
// Both are nil if there is no other, or if err is set.
type overridden struct {
	alone, whole *model.Toolset
	err          error
}

func loadOverridden(dir string) overridden {
	files, _ := fs.Glob(os.DirFS(dir), "*.cue") // the pattern is good
	source, err := os.ReadFile(filepath.Join(dir, importer.FileName))
	if len(files) < 2 || err != nil {
		return overridden{}
	}
	whole, err := defs.Load(dir)
	if err != nil {
		return overridden{err: err}
	}
	alone, err := defs.LoadFiles(dir, map[string][]byte{importer.FileName: source})
	if err != nil {
		return overridden{err: err}
	}
	return overridden{alone: alone, whole: whole}
}

// fitsOwnFiles reports whether the folder's other CUE, if it has any, still
// agrees with what was imported.
func fitsOwnFiles(stderr io.Writer, dir string, before overridden) bool {
	var problems []string
	switch after := loadOverridden(dir); {
	case after.err != nil:
		problems = strings.Split(strings.TrimSpace(after.err.Error()), "\n")
	case before.whole != nil && after.whole != nil:
		problems = slices.Concat(movedOperations(before, after), staleOverrides(before, after))
	}
	if problems != nil {
		fmt.Fprintln(stderr, "The other CUE in the folder does not agree with what was imported:")
	}
	for _, problem := range problems {
		fmt.Fprintln(stderr, " ", display.Clean(problem))
	}
	return problems == nil
}

// movedOperations finds the overridden tools whose name, or an argument's, has come
// to stand for something else. The override then holds for that.
func movedOperations(before, after overridden) (problems []string) {
	isOverridden := map[string]bool{}
	for _, c := range diff.Toolsets(before.alone, before.whole) {
		isOverridden[c.Tool] = isOverridden[c.Tool] || c.Kind != "request-changed" // which toolgen: http does to all
	}
	for _, c := range diff.Toolsets(before.alone, after.alone) {
		if c.Kind == "request-moved" && isOverridden[c.Tool] {
			problems = append(problems, fmt.Sprintf("%s: %s: %s; see whether what you say of the tool still fits", c.Pos, c.Tool, c.Message))
		}
	}
	return problems
}

func byName(set *model.Toolset) map[string]*model.Tool {
	return lists.ByKey(set.Tools, func(tool *model.Tool) string { return tool.Name })
}

func isRequest(tool *model.Tool) bool { return tool != nil && tool.HTTP != nil }

// staleOverrides finds those that lost what they were about. CUE does not mind
// them: to it, they declare something new.
func staleOverrides(before, after overridden) []string {
	gone := map[[2]string]bool{}
	for _, c := range diff.Toolsets(before.alone, after.alone) {
		if c.Kind == "field-removed" {
			gone[[2]string{c.Tool, c.Path}] = true
		}
	}
	var problems []string
	was, is := byName(before.whole), byName(after.whole)
	for _, c := range diff.Toolsets(after.alone, after.whole) {
		if c.Kind == "tool-added" && isRequest(was[c.Tool]) && !isRequest(is[c.Tool]) {
			problems = append(problems, fmt.Sprintf("%s: %s is gone from the API; remove what you say of it", c.Pos, c.Tool))
		}
		if place := [2]string{c.Tool, c.Path}; gone[place] {
			delete(gone, place)
			problems = append(problems, fmt.Sprintf("%s: %s %s is gone from the API; move what you say of it to the field that took its place, or remove it", c.Pos, c.Tool, c.Path))
		}
	}
	for _, c := range diff.Toolsets(before.whole, after.whole) {
		if c.Kind == "pii-removed" {
			problems = append(problems, fmt.Sprintf("%s: %s %s has lost its @pii; mark it again", c.Pos, c.Tool, c.Path))
		}
	}
	return problems
}
