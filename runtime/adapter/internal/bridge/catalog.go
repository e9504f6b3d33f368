package bridge

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
	"github.com/toolgen-dev/toolgen/runtime/loop"
	"github.com/toolgen-dev/toolgen/runtime/search"
)

// A Catalog is a registry with its tools in one provider's dialect.
type Catalog struct {
	Registry *runtime.Registry
	dialect.List
	// An agent starts with the tools that are in view, and searches for the hidden ones.
	InView, Hidden []dialect.Tool
	Digest         string // of the tools in view

	searchTool string // empty if there is no search
	maxFound   int    // of the hidden tools in one request
}

// NewCatalog has all of a registry's tools in view. It fails if the target would refuse them.
func NewCatalog(reg *runtime.Registry, target dialect.Target, strict bool) (Catalog, error) {
	list, err := Render(reg, target, strict)
	if err != nil {
		return Catalog{}, err
	}
	return Catalog{Registry: reg, List: list, InView: list.Tools, Digest: fmt.Sprintf("%.16x", sha256.Sum256(list.JSON()))}, nil
}

// NewSearchingCatalog has in view the search tool and the tools to keep.
func NewSearchingCatalog(index *search.Index, keep []string, target dialect.Target) (Catalog, error) {
	tool, err := index.Tool(search.Names)
	if err != nil {
		return Catalog{}, err
	}
	keep = append(slices.Clone(keep), tool.Name)
	inView, err := tool.Registry.Only(keep...)
	if err != nil {
		return Catalog{}, fmt.Errorf("the tools to keep in view: %w", err)
	}
	c, err := NewCatalog(inView, target, false)
	if err != nil {
		return Catalog{}, err
	}

	c.Registry, c.searchTool = tool.Registry, tool.Name
	c.maxFound = maxFound
	if target == dialect.OpenAIChat {
		c.maxFound = min(maxFound, maxChatTools-len(c.InView))
	}
	c.List, err = dialect.Render(target, definitions(c.Registry), false)
	if err != nil {
		return Catalog{}, err
	}
	c.Findings = slices.DeleteFunc(c.Findings, func(f dialect.Finding) bool { return f.Kind == dialect.TooManyTools })
	c.Hidden = lists.Drop(c.Tools, func(t dialect.Tool) bool { return slices.Contains(keep, t.Name) })
	return c, c.Err()
}

// Finds returns the names in a reply of the search tool, and nil for any other.
func (c Catalog) Finds(reply loop.Reply) []string {
	if c.searchTool == "" || reply.Call.Name != c.searchTool {
		return nil
	}
	return search.Found([]byte(reply.JSON))
}

const (
	maxFound     = 64  // which leaves room for the tools in view and the user's own
	maxChatTools = 128 // in a request to Chat Completions
)

// Found returns the hidden tools among names. If those are many, it returns the
// last ones, and the model can find the others again.
func (c Catalog) Found(names []string) []dialect.Tool {
	names = lists.Without(names, lists.Map(c.InView, func(tool dialect.Tool) string { return tool.Name }))
	latest := lists.Set(names[max(len(names)-c.maxFound, 0):])
	return lists.Keep(c.Hidden, func(tool dialect.Tool) bool { return latest[tool.Name] })
}

// WithFound returns the list for an API that cannot load tools along the way.
func (c Catalog) WithFound(names []string) []dialect.Tool {
	return slices.Concat(c.InView, c.Found(names))
}

// ReadCall undoes what the dialect did to a call's arguments.
func (c Catalog) ReadCall(call loop.Call) loop.Call {
	arguments, err := c.Arguments(call.Name, call.Arguments)
	if err != nil {
		call.Fault = fmt.Sprintf("The tool was not run: %v.", err)
	}
	call.Arguments = arguments
	return call
}
