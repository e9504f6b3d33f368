package runtime

import (
	"errors"
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A Registry runs calls to a fixed list of tools. It is safe for concurrent use.
type Registry struct {
	*config // shared with the registries that Only returns
	tools   []Tool
	names   []string
	byName  map[string]Tool
}

// New returns a registry of the tools given by [WithTools].
func New(options ...Option) (*Registry, error) {
	c := newConfig()
	for _, option := range options {
		option(c)
	}
	r := &Registry{config: c, byName: map[string]Tool{}}
	for _, set := range c.toolsets {
		c.reject(r.addAll(set))
	}
	for _, name := range c.middlewareTools {
		c.reject(r.lacks("WithToolMiddleware", name))
	}
	for _, name := range c.dryRunTools {
		c.reject(r.lacks("WithDryRun", name))
	}
	c.reject(r.checkStore())
	if len(c.mistakes) == 0 {
		c.reject(r.openJournal())
	}
	if err := errors.Join(c.mistakes...); err != nil {
		return nil, fmt.Errorf("runtime.New: %w", err)
	}
	for _, tracer := range c.tracers {
		tracer.Prepare(r.Tools())
	}
	return r, nil
}

func (r *Registry) addAll(set Toolset) error {
	mistakes := []error{set.err}
	for _, t := range set.tools {
		mistakes = append(mistakes, t.spec.check())
		if _, taken := r.byName[t.Name()]; taken {
			mistakes = append(mistakes, fmt.Errorf("two tools are named %s", t.Name()))
		}
		r.add(t)
	}
	return errors.Join(mistakes...)
}

func (r *Registry) add(t Tool) {
	r.tools = append(r.tools, t)
	r.names = append(r.names, t.Name())
	r.byName[t.Name()] = t
}

// lacks returns an error if the registry has no tool of the name given to user.
func (r *Registry) lacks(user, name string) error {
	if _, ok := r.byName[name]; ok {
		return nil
	}
	if nearest, ok := suggest.Nearest(name, r.names); ok {
		return fmt.Errorf("%s: there is no tool named %q; did you mean %q?", user, name, nearest)
	}
	return fmt.Errorf("%s: there is no tool named %q", user, name)
}

// Tools returns the registry's tools, in the order of their definitions.
func (r *Registry) Tools() []Tool { return slices.Clone(r.tools) }

// Tool returns the tool of the given name.
func (r *Registry) Tool(name string) (Tool, bool) {
	t, ok := r.byName[name]
	return t, ok
}

// Limits returns the limits in force.
func (r *Registry) Limits() Limits { return r.limits }
