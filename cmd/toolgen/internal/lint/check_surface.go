package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/cmd/internal/cost"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

const (
	defaultMaxTools  = 20
	defaultMaxTokens = 10_000
)

func checkTooManyTools(p *pass) {
	if limit := cmp.Or(p.settings.MaxTools, defaultMaxTools); len(p.set.Tools) > limit {
		p.report(place{pos: p.set.Pos}, "split it by task, so that each agent gets one part, or let the model search the tools", "the toolset has %d tools, and the limit is %d", len(p.set.Tools), limit)
	}
}

func checkTokenBudget(p *pass) {
	const named, perLine = 9, 3
	shares := cost.Tools(p.set)
	total, budget := cost.Sum(shares), cmp.Or(p.settings.MaxTokens, defaultMaxTokens)
	if total <= budget {
		return
	}
	var hint strings.Builder
	hint.WriteString("trim the largest, or split the toolset:")
	for row := range slices.Chunk(shares[:min(named, len(shares))], perLine) {
		separator := "\n"
		for _, s := range row {
			fmt.Fprintf(&hint, "%s%s %d (%.1f%%)", separator, s.Name, s.Tokens, 100*float64(s.Tokens)/float64(total))
			separator = ", "
		}
	}
	if len(shares) > named {
		hint.WriteString("\n`toolgen schema --tokens` has the rest")
	}
	p.report(place{pos: p.set.Pos}, hint.String(), "the tools add about %d tokens to every request, and the budget is %d", total, budget)
}

// A refusal is something that a target cannot take, traced back to its source.
type refusal struct {
	place
	dialect.Finding
}

// refusals asks each declared target, and every target if there are none.
func refusals(set *model.Toolset, definitions []json.RawMessage) []refusal {
	targets := set.Options.Targets
	if len(targets) == 0 {
		for _, target := range dialect.Targets {
			targets = append(targets, model.Target{Name: string(target)})
		}
	}
	findings := make([][]dialect.Finding, len(targets))
	var rendering sync.WaitGroup
	for i, target := range targets {
		rendering.Go(func() { findings[i] = findingsOf(target, definitions) })
	}
	rendering.Wait()

	var found []refusal
	tools, places := lists.ByKey(set.Tools, func(tool *model.Tool) string { return tool.Name }), locator{}
	for i, target := range targets {
		for _, f := range findings[i] {
			if tool := tools[f.Tool]; tool != nil {
				found = append(found, refusal{places.locate(tool, f.Path), f})
			} else if len(set.Options.Targets) > 0 { // the size of the list is no fault unless the target was asked for
				found = append(found, refusal{place{pos: target.Pos}, f})
			}
		}
	}
	return found
}

func findingsOf(target model.Target, definitions []json.RawMessage) []dialect.Finding {
	list, err := dialect.Render(dialect.Target(target.Name), definitions, target.Strict)
	if err != nil {
		return []dialect.Finding{{Kind: dialect.BadName, Message: err.Error()}}
	}
	return list.Findings
}

// A locator indexes the members of the types that paths have led through.
type locator map[*model.Type]map[string]*model.Field

// locate follows property names as far into the input as they lead.
func (l locator) locate(tool *model.Tool, path []string) place {
	where, t := named(tool.Pos, tool, strings.Join(append([]string{tool.Name}, path...), ".")), tool.Input
	for _, step := range path {
		if l[t] == nil {
			l[t] = map[string]*model.Field{}
			for _, f := range slices.Backward(members(t)) {
				l[t][f.Name] = f
			}
		}
		f := l[t][step]
		if f == nil {
			break
		}
		where.pos, t = f.Pos, f.Type
	}
	return where
}

// flagRefusals returns the check that reports the refusals of one sort.
func flagRefusals(wanted func(dialect.Finding) bool) func(*pass) {
	return func(p *pass) {
		for _, r := range p.refusals() {
			if !wanted(r.Finding) {
				continue
			}
			message := r.Message
			if r.path != "" {
				message = r.path + ": " + message
			}
			p.report(r.place, r.Hint, "%s", message)
		}
	}
}

var (
	checkTargetRefusals = flagRefusals(dialect.Finding.Fatal)
	checkPropertyNames  = flagRefusals(func(f dialect.Finding) bool { return f.Kind == dialect.BadName && !f.Fatal() })
	checkStrictMode     = flagRefusals(func(f dialect.Finding) bool { return f.Kind == dialect.NotStrict })
)
