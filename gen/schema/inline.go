package schema

import "github.com/toolgen-dev/toolgen/defs/model"

// maxCopied is how many types a definition may expand to and still be written
// out more than once in a schema. Without it, a chain of definitions that each
// use the next twice would double at every link.
const maxCopied = 500

// sharedDefinitions picks the definitions under root that go in $defs: the
// recursive ones, and large ones that are used more than once.
func sharedDefinitions(root *model.Type) map[*model.Definition]bool {
	uses := map[*model.Definition]int{}
	var count func(*model.Type)
	count = func(t *model.Type) {
		for inner := range t.All() {
			if inner.Kind == model.Ref {
				if uses[inner.Def]++; uses[inner.Def] == 1 {
					count(inner.Def.Type)
				}
			}
		}
	}
	count(root)

	shared, sizes := map[*model.Definition]bool{}, map[*model.Definition]int{}
	var size func(*model.Definition) int
	size = func(def *model.Definition) int {
		if n, known := sizes[def]; known {
			return n
		}
		n := 0
		if !def.Recursive {
			for inner := range def.Type.All() {
				if n++; inner.Kind == model.Ref {
					n += size(inner.Def)
				}
			}
		}
		if def.Recursive || uses[def] > 1 && n > maxCopied {
			shared[def], n = true, 0
		}
		sizes[def] = n
		return n
	}
	for def := range uses {
		size(def)
	}
	return shared
}
