package runtime

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/internal/manifest"
)

// A Toolset is what a generated package's Tools function returns.
type Toolset struct {
	tools []Tool
	err   error // reported by New
}

// NewToolset joins bound tools with their definitions in toolsJSON.
func NewToolset(toolsJSON string, tools ...Tool) Toolset {
	entries, err := manifest.Read(toolsJSON)
	if err != nil {
		return Toolset{err: fmt.Errorf("tools.json is damaged (%w); run toolgen generate", err)}
	}
	var set Toolset
	for _, bound := range tools {
		entry, ok := entries[bound.Name()]
		if !ok {
			return Toolset{err: fmt.Errorf("tools.json has no tool %s; run toolgen generate", bound.Name())}
		}
		if err := bound.misfit(); err != nil {
			return Toolset{err: fmt.Errorf("tool %s: %w; run toolgen generate, which shows the @go(type=...) to correct", bound.Name(), err)}
		}
		t := *bound.tool
		t.entry, t.hash = entry, hashDefinition(entry.JSON, t.spec)
		set.tools = append(set.tools, Tool{&t})
	}
	return set
}

func (t *tool) misfit() error {
	types := []codec.AnyType{t.input, t.output}
	for _, e := range t.spec.Errors {
		types = append(types, e.shape)
	}
	return codec.Misfit(types...)
}

// hashDefinition names each setting, so that a new field of Spec does not
// change the hashes in audit records.
func hashDefinition(definition []byte, s Spec) string {
	h := sha256.New()
	fmt.Fprintf(h, "%s %s %d %d %t %q %t %t %d %d", definition, s.Effect, s.Timeout, s.Retries, s.Approval,
		s.Identity, s.IdentityAll, s.HostKey, s.RepeatWindow, s.Retention)
	if s.ApprovalByOther || s.Atomic || s.AnswerWithin != 0 || s.MaxResultBytes != 0 {
		fmt.Fprintf(h, " %t %t %d %d", s.ApprovalByOther, s.Atomic, s.AnswerWithin, s.MaxResultBytes)
	}
	for _, e := range s.Errors {
		fmt.Fprintf(h, " %q %q %q %q", e.Code, e.Category, e.Message, e.Suggestion)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}

// edited returns a copy of the toolset in which edit has changed each tool.
func (s Toolset) edited(edit func(*tool)) Toolset {
	copied := Toolset{err: s.err}
	for _, original := range s.tools {
		t := new(*original.tool)
		edit(t)
		copied.tools = append(copied.tools, Tool{t})
	}
	return copied
}

// Backend returns the same tools with a label for what does their work, such as a
// digest of its settings. It is for a host that cannot tell whether other settings
// lead to another system. A write that meets the same call under another label is
// neither replayed nor run: it gets POSSIBLE_DUPLICATE, with no result. An idempotent
// one runs. An approval counts only under the label that it was asked under.
func (s Toolset) Backend(label string) Toolset {
	return s.edited(func(t *tool) { t.backend = label })
}
