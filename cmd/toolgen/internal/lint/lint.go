// Package lint reviews a toolset for what misleads models or puts users at
// risk: names, prose, schemas, safety and the size of the whole.
package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// Run returns the findings of toolsets in source order, each under its own settings.
func Run(sets ...*model.Toolset) model.Diagnostics {
	var ds model.Diagnostics
	earlier := map[string]*model.Toolset{}
	for _, set := range sets {
		ds = append(ds, newSubject(set, earlier).review()...)
		for _, tool := range set.Tools {
			earlier[tool.Name] = cmp.Or(earlier[tool.Name], set)
		}
	}
	return ds.Sorted()
}

// review runs the rules side by side. Each marks only its own ignores as used, and
// the last rule reports the others.
func (s *subject) review() model.Diagnostics {
	rules := Rules()
	found, last := make([]model.Diagnostics, len(rules)), len(rules)-1
	var running sync.WaitGroup
	for i, rule := range rules[:last] {
		running.Go(func() { found[i] = s.apply(rule) })
	}
	running.Wait()
	found[last] = s.apply(rules[last])
	return slices.Concat(found...)
}

func (s *subject) apply(rule Rule) model.Diagnostics {
	severity := s.settings.severity(rule)
	if severity == model.SeverityOff {
		return nil
	}
	p := &pass{subject: s, rule: rule}
	rule.check(p)
	return lists.Map(fold(p.findings, rule.many), func(f finding) model.Diagnostic {
		return model.Diagnostic{Pos: f.pos, Severity: severity, Message: f.message, Hint: f.hint, Rule: rule.ID}
	})
}

// A subject is the toolset, with what several rules need to know of it.
type subject struct {
	set      *model.Toolset
	settings *settings
	names    map[*model.Tool]name

	earlier   map[string]*model.Toolset // the other toolsets so far, by their tools' names
	published func() []json.RawMessage
	refusals  func() []refusal
	walks     map[reach]func() []site // where no tool ignores the rule
}

func newSubject(set *model.Toolset, earlier map[string]*model.Toolset) *subject {
	s := &subject{set: set, earlier: earlier, settings: newSettings(set.Options.Lint), names: map[*model.Tool]name{}, walks: map[reach]func() []site{}}
	for _, tool := range set.Tools {
		s.names[tool] = parseName(tool.Name)
	}
	s.published = sync.OnceValue(func() []json.RawMessage { return lists.Map(set.Tools, gen.ToolJSON) })
	s.refusals = sync.OnceValue(func() []refusal { return refusals(set, s.published()) })
	for _, r := range []reach{inputs, results, everything, logged} {
		s.walks[r] = sync.OnceValue(func() []site { return sitesIn(set, r, nil) })
	}
	return s
}

// A pass is one rule's run over the subject.
type pass struct {
	*subject
	rule     Rule
	findings []finding
}

// A place is what a finding is about.
type place struct {
	pos  model.Pos
	tool *model.Tool // nil for the toolset as a whole
	path string      // of a field, such as "items.sku"
	typ  *model.Type // of that field, or nil
}

func named(pos model.Pos, tool *model.Tool, name string) place {
	return place{pos: pos, tool: tool, path: name}
}

func at(tool *model.Tool) place { return place{pos: tool.Pos, tool: tool} }

// atSetting points at a key of the tool, or at the tool if that is not written.
func atSetting(tool *model.Tool, key string) place {
	return place{pos: cmp.Or(tool.Settings[key], tool.Pos), tool: tool}
}

type finding struct {
	place
	message, hint string
}

func (p *pass) report(where place, hint, format string, args ...any) {
	if !p.settings.silence(p.rule.ID, where) {
		p.findings = append(p.findings, finding{where, fmt.Sprintf(format, args...), hint})
	}
}
