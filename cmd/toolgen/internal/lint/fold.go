package lint

import (
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// maxAlike is how many warnings of one rule a file can have before they are a
// habit, which a team changes or turns off as a whole.
const maxAlike = 10

// Condense lets the first warning of a habit stand for the rest, so that they do
// not bury the rare ones. It keeps every error, and every risk to users.
func Condense(findings model.Diagnostics) model.Diagnostics {
	routine := map[string]bool{}
	for _, rule := range Rules() {
		routine[rule.ID] = !rule.risky
	}
	type habit struct{ file, rule string }
	counts := map[habit]int{}
	for _, d := range findings {
		if d.Severity == model.SeverityWarning && routine[d.Rule] {
			counts[habit{d.Pos.File, d.Rule}]++
		}
	}
	var kept model.Diagnostics
	told := map[habit]bool{}
	for _, d := range findings {
		if h := (habit{d.Pos.File, d.Rule}); counts[h] > maxAlike {
			if told[h] {
				continue
			}
			told[h] = true
			d.Message += fmt.Sprintf("; this file has %d more like it, which --all lists", counts[h]-1)
		}
		kept = append(kept, d)
	}
	return kept
}

// minFolded is how many findings of one rule in one tool become a single one.
const minFolded = 3

// fold keeps one finding for each place, and sums up a tool's many.
func fold(findings []finding, many string) []finding {
	if many == "" {
		return findings
	}
	byTool, seen := map[*model.Tool][]finding{}, map[model.Pos]bool{}
	for _, f := range findings {
		if !seen[f.pos] {
			seen[f.pos] = true
			byTool[f.tool] = append(byTool[f.tool], f)
		}
	}
	var folded []finding
	for tool, group := range byTool {
		if len(group) < minFolded {
			folded = append(folded, group...)
			continue
		}
		slices.SortFunc(group, func(a, b finding) int { return a.pos.Compare(b.pos) })
		paths := lists.Map(group, func(f finding) string { return f.path })
		group[0].message = fmt.Sprintf("in %s, %s %s", tool.Name, few(paths), many)
		folded = append(folded, group[0])
	}
	return folded
}

// few lists as many names as fit a message.
func few(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("%d more", len(names)-most))
	}
	return wording.And(names)
}
