package httpcall

import (
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// hostValues are a call's @host() arguments, which the model must not be shown.
type hostValues map[string]*jsontree.Node

// takeHostValues puts a stand-in in the place of each, spelt like operationPlaceholder.
func takeHostValues(arguments *jsontree.Node, names []string) hostValues {
	taken := hostValues{}
	for _, name := range names {
		if arguments.Has(name) {
			taken[name] = arguments.Get(name)
			arguments.Set(name, jsontree.NewString(strings.ToUpper(name)))
		}
	}
	return taken
}
