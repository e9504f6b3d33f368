package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/cmd/internal/cost"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// Tokens is an estimate of what the tools add to every request, in both versions.
type Tokens struct {
	Before int          `json:"before"`
	After  int          `json:"after"`
	Tools  []ToolTokens `json:"tools,omitempty"` // those that changed, by most first
}

// ToolTokens is the change in one tool.
type ToolTokens struct {
	Toolset string `json:"toolset"`
	Tool    string `json:"tool"`
	Change  int    `json:"change"`
}

// Add counts the two versions of a toolset.
func (t *Tokens) Add(before, after *model.Toolset) {
	var was []cost.Share
	var counting sync.WaitGroup
	counting.Go(func() { was = cost.Tools(before) })
	is := cost.Tools(after)
	counting.Wait()
	t.Before, t.After = t.Before+cost.Sum(was), t.After+cost.Sum(is)
	changes := map[string]int{}
	for _, share := range was {
		changes[share.Name] -= share.Tokens
	}
	for _, share := range is {
		changes[share.Name] += share.Tokens
	}
	for name, change := range changes {
		if change != 0 {
			t.Tools = append(t.Tools, ToolTokens{after.Package, name, change})
		}
	}
	size := func(c ToolTokens) int { return max(c.Change, -c.Change) }
	slices.SortStableFunc(t.Tools, func(a, b ToolTokens) int { return cmp.Or(size(b)-size(a), cmp.Compare(a.Tool, b.Tool)) })
}

// line is empty if no tool's tokens changed. name marks up a tool's name.
func (t Tokens) line(name func(string) string) string {
	const maxNamed = 3
	if len(t.Tools) == 0 {
		return ""
	}
	var largest []string
	for _, c := range t.Tools[:min(maxNamed, len(t.Tools))] {
		largest = append(largest, fmt.Sprintf("%s %+d", name(c.Tool), c.Change))
	}
	return fmt.Sprintf("About %d tokens in every request, from %d (%+d): %s.\n", t.After, t.Before, t.After-t.Before, strings.Join(largest, ", "))
}
