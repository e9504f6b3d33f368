package runtime

import (
	"fmt"
	"slices"
)

// Only returns a registry that lists and runs just the named tools, and shares
// everything else with r. A name that r lacks is an error.
func (r *Registry) Only(names ...string) (*Registry, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		if err := r.lacks("Only", name); err != nil {
			return nil, err
		}
		wanted[name] = true
	}
	return r.subset(func(t Tool) bool { return wanted[t.Name()] }), nil
}

// Tagged returns a registry that lists and runs just the tools that have one of
// the tags, and shares everything else with r. With no tags it has no tools.
func (r *Registry) Tagged(tags ...string) *Registry {
	wanted := func(tag string) bool { return slices.Contains(tags, tag) }
	return r.subset(func(t Tool) bool { return slices.ContainsFunc(t.spec.Tags, wanted) })
}

// With returns a registry that has the tools of set after r's, and shares
// everything else with r. They must be reads: a write has to be there from
// [New] on, which sees to its store.
func (r *Registry) With(set Toolset) (*Registry, error) {
	for _, t := range set.tools {
		if t.Effect().Writes() {
			return nil, fmt.Errorf("With: %s is a write; give it to runtime.New", t.Name())
		}
	}
	wider := r.subset(func(Tool) bool { return true })
	if err := wider.addAll(set); err != nil {
		return nil, fmt.Errorf("With: %w", err)
	}
	return wider, nil
}

func (r *Registry) subset(keeps func(Tool) bool) *Registry {
	subset := &Registry{config: r.config, byName: map[string]Tool{}}
	for _, t := range r.tools {
		if keeps(t) {
			subset.add(t)
		}
	}
	return subset
}
