package diff

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// changes lists the differences between two versions of a type. A definition's
// are listed once, under the first path that reaches it.
func (c *comparer) changes(path string, pos model.Pos, before, after *model.Type) []Change {
	c.forgotten = 0
	w := &walk{comparer: c, seen: map[visit]bool{}, said: map[[2]string]bool{}}
	roots := []pair{{a: before, b: after}, {a: after, b: before, reversed: true}}
	if c.role == results {
		slices.Reverse(roots)
	}
	for _, root := range roots { // the breaking direction first, to have the last word
		w.visit(step{pair: root, path: path, pos: pos})
	}
	removed := lists.ByKey(lists.Keep(w.found, func(c Change) bool { return c.Kind == "field-removed" }), func(c Change) string { return c.Path })
	return lists.Drop(w.found, func(c Change) bool { return c.aspect == absence && removed[c.Path].Kind != "" })
}

type walk struct {
	*comparer
	seen  map[visit]bool
	said  map[[2]string]bool
	found []Change
}

type visit struct {
	pair
	masks   masks
	settled bool
}

// maxPath keeps paths from growing with a chain of definitions.
const maxPath = 300

func (w *walk) visit(s step) {
	if w.seen[visit{s.pair, s.masks, s.settled}] {
		return
	}
	w.seen[visit{s.pair, s.masks, s.settled}] = true
	if len(s.path) > maxPath {
		s.path = "..."
	}
	r := &answer{}
	if !s.settled {
		r = w.ask(s.pair)
	}
	for _, g := range r.gaps {
		w.say(s, w.judge(g, s.reversed))
	}
	if s.single && !s.reversed && w.comparePII(s, len(r.inner) > 0) {
		s.masks = masks{true, true} // said once for all that is inside
	}
	for _, next := range r.inner {
		next.path, next.pos = s.path+next.path, cmp.Or(next.pos, s.pos)
		next.masks = masks{s.masks.a || next.masks.a, s.masks.b || next.masks.b}
		w.visit(next)
	}
}

func (w *walk) say(s step, c Change) {
	c.Path, c.Pos = s.path+c.Path, cmp.Or(c.Pos, s.pos)
	if key := [2]string{c.Path, c.Message}; !w.said[key] {
		w.said[key] = true
		w.found = append(w.found, c)
	}
}

func (w *walk) judge(g gap, reversed bool) Change {
	c := g.Change
	if c.Impact != "" {
		return c
	}
	side, way := "input", "-narrowed"
	if w.role == results {
		side = "output"
	}
	if reversed {
		way = "-widened"
	}
	c.Impact, c.Kind = Safe, cmp.Or(c.Kind, side+way)
	if reversed == (w.role == results) {
		c.Impact = Breaking
		if g.undecided {
			c.Kind = "undecided"
		}
	}
	return c
}

// comparePII reports whether it found a change. A mask may move between a list
// and its items, or between a union and its branches.
func (w *walk) comparePII(s step, descends bool) bool {
	switch was, is := s.masks.a, s.masks.b; {
	case descends && s.a.Kind != model.Object:
		return false
	case !is && (was || !descends && holdsPII(s.a)):
		w.say(s, Change{Impact: Breaking, Kind: "pii-removed", Message: "@pii was removed"})
	case is && !was:
		w.say(s, Change{Impact: Safe, Kind: "pii-added", Message: "@pii was added"})
	default:
		return false
	}
	return true
}

func holdsPII(root *model.Type) bool {
	return model.Reaches(root, func(t *model.Type) bool { return t.PII })
}
