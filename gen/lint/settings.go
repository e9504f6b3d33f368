package lint

import (
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/suggest"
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
	for t := range parts(where.typ) { // an ignore on a definition follows references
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

func checkUnknownRules(p *pass) {
	check := func(pos model.Pos, id string) {
		if _, err := Find(id); err != nil {
			p.report(place{pos: pos}, "", "%s", err)
		}
	}
	for _, override := range p.settings.Severities {
		check(override.Pos, override.Rule)
	}
	for _, ig := range p.settings.Ignores {
		check(ig.Pos, ig.Rule)
	}
}

// checkUnusedIgnores has to run after every other rule.
func checkUnusedIgnores(p *pass) {
	active := map[string]bool{}
	for _, rule := range Rules() {
		active[rule.ID] = rule.ID != p.rule.ID && p.settings.severity(rule) != model.SeverityOff
	}
	tools := newDirectory(p.set)
	for _, ig := range p.settings.all {
		switch {
		case ig.used || !active[ig.Rule]:
		case ig.Tool != "" && !tools.has[ig.Tool]:
			p.report(place{pos: ig.Pos}, tools.hint(ig.Tool, "remove it"), "this ignore is for %s, which is no tool", ig.Tool)
		default:
			p.report(place{pos: ig.Pos}, "remove it", "this ignore of %s silences nothing", ig.Rule)
		}
	}
}

// A directory looks tools up by name.
type directory struct {
	names    []string
	has      map[string]bool
	searches int
}

// maxSearches keeps lint linear, as each search reads every name.
const maxSearches = 20

func newDirectory(set *model.Toolset) *directory {
	d := &directory{has: map[string]bool{}}
	for _, tool := range set.Tools {
		d.names, d.has[tool.Name] = append(d.names, tool.Name), true
	}
	return d
}

func (d *directory) hint(missing, otherwise string) string {
	if d.searches++; d.searches <= maxSearches {
		if nearest, ok := suggest.Nearest(missing, d.names); ok {
			return fmt.Sprintf("did you mean %s?", nearest)
		}
	}
	return otherwise
}
