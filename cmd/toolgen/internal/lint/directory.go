package lint

import (
	"fmt"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A directory looks tools up by name.
type directory struct {
	names    []string
	has      map[string]bool
	searches int
}

// maxSearches keeps lint linear, as each search reads every name.
const maxSearches = 20

func newDirectory(set *model.Toolset) *directory {
	names := lists.Map(set.Tools, func(tool *model.Tool) string { return tool.Name })
	return &directory{names: names, has: lists.Set(names)}
}

func (d *directory) hint(missing, otherwise string) string {
	d.searches++
	if d.searches <= maxSearches {
		if nearest, ok := suggest.Nearest(missing, d.names); ok {
			return fmt.Sprintf("did you mean %s?", nearest)
		}
	}
	return otherwise
}
