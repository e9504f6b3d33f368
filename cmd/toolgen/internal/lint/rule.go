package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A Rule is one check, with all that `lint --explain` and the docs say of it.
type Rule struct {
	ID        string
	Severity  model.Severity // unless the toolset sets another
	Summary   string
	Reason    string
	Bad, Good string // CUE that the rule finds fault with, and its correction

	check func(*pass)
	many  string // what to say of several fields at once; empty if each needs its own finding
	risky bool   // each place needs a decision of its own, so Condense keeps them all
}

// withArguments returns an example in which only the lines of the input matter.
func withArguments(lines ...string) string {
	return "tools: search_orders: {\n\teffect: \"read\"\n\tinput: {\n\t\t" + strings.Join(lines, "\n\t\t") + "\n\t}\n}"
}

// Rules returns every rule, in the order in which they are listed.
func Rules() []Rule {
	return slices.Concat(nameRules, proseRules, schemaRules, safetyRules, surfaceRules, settingRules())
}

// Find returns the rule with the given id.
func Find(id string) (Rule, error) {
	var ids []string
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	if nearest, ok := suggest.Nearest(id, ids); ok {
		return Rule{}, fmt.Errorf("there is no rule %q; did you mean %s?", id, nearest)
	}
	return Rule{}, fmt.Errorf("there is no rule %q; `toolgen lint --rules` lists them", id)
}

// Explain returns the rule's reason and examples, as plain text.
func (r Rule) Explain() string {
	indented := strings.NewReplacer("\n", "\n    ", "\t", "    ").Replace
	return fmt.Sprintf("%s (%s): %s\n\n%s\n\nBad:\n    %s\n\nGood:\n    %s\n", r.ID, r.Severity, r.Summary, r.Reason, indented(r.Bad), indented(r.Good))
}
