// Package bridge holds what the adapters have in common.
package bridge

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/dialect"
)

// Render returns a registry's tools in a dialect, or why the target would
// refuse every request that holds them.
func Render(reg *runtime.Registry, target dialect.Target, strict bool) (dialect.List, error) {
	list, err := dialect.Render(target, definitions(reg), strict)
	if err != nil {
		return list, err
	}
	return list, list.Err()
}

func definitions(reg *runtime.Registry) []json.RawMessage {
	return lists.Map(reg.Tools(), runtime.Tool.Definition)
}

// Members splits a JSON object for an SDK that wants a map. The values stay
// raw, and so keep their order and their numbers.
func Members(object json.RawMessage) map[string]any {
	var raw map[string]json.RawMessage
	_ = json.Unmarshal(object, &raw) // the dialect wrote it
	members := make(map[string]any, len(raw))
	for name, value := range raw {
		members[name] = value
	}
	return members
}

// MergeTools joins the adapter's tools to those in the user's params. Where both
// have a name, the user's stands alone, since it may have been edited.
func MergeTools[T any](ours, theirs []T) []T { return slices.Concat(Without(ours, theirs), theirs) }

// Without returns those of our tools whose names none of theirs has.
func Without[T any](ours, theirs []T) []T {
	if len(theirs) == 0 {
		return ours
	}
	named := lists.Set(lists.Map(theirs, toolName))
	return lists.Drop(ours, func(tool T) bool { return named[toolName(tool)] })
}

func toolName[T any](tool T) string {
	tree := Tree(tool)
	return cmp.Or(tree.Get("function"), tree).Get("name").Str()
}
