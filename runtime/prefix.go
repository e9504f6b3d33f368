package runtime

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/toolgen-dev/toolgen/runtime/internal/manifest"
)

var validPrefix = regexp.MustCompile(`^([A-Za-z_][\w.-]*)?$`)

// Prefix returns the same tools under longer names, so that toolsets whose names
// clash can share a registry. Where the tools' prose names one of them, it gets
// the longer name too.
//
// The longer name is the only one that the registry knows: in the store, in
// records, and for middleware and options. So one toolset under two prefixes is
// two sets of tools, whose calls are never taken for each other's, and a change
// of prefix is a renaming.
func (s Toolset) Prefix(prefix string) Toolset {
	if !validPrefix.MatchString(prefix) {
		return Toolset{err: fmt.Errorf("the prefix %q cannot start a tool's name: use a letter, then letters, digits, _, - and dots", prefix)}
	}
	renaming := manifest.Renaming{}
	for _, t := range s.tools {
		renaming[t.Name()] = prefix + t.Name()
	}
	return s.edited(func(t *tool) {
		t.spec.Name = renaming[t.spec.Name]
		t.spec.Errors = slices.Clone(t.spec.Errors)
		var inProse func(string) string
		t.entry, inProse = renaming.Apply(t.entry)
		for i := range t.spec.Errors {
			e := &t.spec.Errors[i]
			e.Message, e.Suggestion = inProse(e.Message), inProse(e.Suggestion)
		}
		t.hash = hashDefinition(t.entry.JSON, t.spec)
	})
}

// nameOf returns the name under which the registry has a declared tool.
func (r *Registry) nameOf(declared *Spec) (string, error) {
	namesake, taken := r.byName[declared.Name]
	if taken && namesake.declared == declared {
		return declared.Name, nil
	}
	var names []string
	for _, t := range r.tools {
		if t.declared == declared {
			names = append(names, t.Name())
		}
	}
	switch {
	case len(names) == 1:
		return names[0], nil
	case len(names) > 1:
		return "", &CallError{Code: CodeInvalidCall, Message: fmt.Sprintf("The registry has %s as each of %v. Choose one with Only.", declared.Name, names)}
	case taken:
		return "", &CallError{Code: CodeUnknownTool, Message: fmt.Sprintf("The registry's %s is another toolset's.", declared.Name)}
	default:
		return declared.Name, nil // which the pipeline refuses, and records
	}
}
