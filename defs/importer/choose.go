package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

var globSigns = strings.NewReplacer(`\*`, `.*`, `\?`, `.`)

// choose returns the items with a label that one of the globs matches, or all
// of them if there is no glob. A glob that matches nothing is a mistake.
func choose[T any](items []T, globs []string, labels func(T) []string) ([]T, error) {
	if len(globs) == 0 {
		return items, nil
	}
	var patterns []*regexp.Regexp
	all := slices.Concat(lists.Map(items, labels)...)
	for _, glob := range globs {
		pattern := regexp.MustCompile(`(?is)^` + globSigns.Replace(regexp.QuoteMeta(strings.ToValidUTF8(glob, "?"))) + `$`)
		patterns = append(patterns, pattern)
		if slices.ContainsFunc(all, pattern.MatchString) {
			continue
		}
		if meant, ok := suggest.Nearest(glob, all); ok {
			return nil, fmt.Errorf("no name, id, tag or path matches %q; did you mean %q?", glob, meant)
		}
		return nil, fmt.Errorf("no name, id, tag or path matches %q", glob)
	}
	return lists.Keep(items, func(item T) bool {
		own := labels(item)
		return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return slices.ContainsFunc(own, pattern.MatchString) })
	}), nil
}
