package lint

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// settings are a toolset's lint options, indexed.
type settings struct {
	model.LintOptions
	ignores map[scope][]*ignore
	all     []*ignore
}

// A scope is a rule with a tool, with a line of source, or with neither.
type scope struct {
	rule, tool, file string
	line             int
}

type ignore struct {
	model.Ignore
	used bool
}

func newSettings(options model.LintOptions) *settings {
	s := &settings{LintOptions: options, ignores: map[scope][]*ignore{}}
	for _, entry := range options.Ignores {
		ig := &ignore{Ignore: entry}
		s.all = append(s.all, ig)
		for line := ig.From.Line; line <= ig.To.Line; line++ {
			key := scope{ig.Rule, ig.Tool, ig.From.File, line}
			s.ignores[key] = append(s.ignores[key], ig)
		}
	}
	return s
}

func (s *settings) severity(rule Rule) model.Severity {
	for _, override := range s.Severities {
		if override.Rule == rule.ID {
			return override.Severity
		}
	}
	return rule.Severity
}

// silence reports whether a finding is ignored, and marks those ignores used.
func (s *settings) silence(rule string, where place) bool {
	matches := slices.Concat(s.ignores[scope{rule: rule}], s.around(rule, where.pos), s.forTool(rule, where.tool))
	for _, t := range parts(where.typ) { // an ignore on a definition follows references
		matches = append(matches, s.around(rule, t.Pos)...)
	}
	for _, ig := range matches {
		ig.used = true
	}
	return len(matches) > 0
}

// forTool returns the ignores that cover all of a tool, with the definitions
// that it uses.
func (s *settings) forTool(rule string, tool *model.Tool) []*ignore {
	if tool == nil {
		return nil
	}
	return slices.Concat(s.ignores[scope{rule: rule, tool: tool.Name}], s.around(rule, tool.Pos))
}

func (s *settings) around(rule string, pos model.Pos) []*ignore {
	var found []*ignore
	for _, ig := range s.ignores[scope{rule: rule, file: pos.File, line: pos.Line}] {
		if ig.From.Compare(pos) <= 0 && pos.Compare(ig.To) <= 0 {
			found = append(found, ig)
		}
	}
	return found
}
