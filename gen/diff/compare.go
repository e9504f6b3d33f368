package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A pair asks whether every value of a is a value of b. An input is safe when
// that holds from old to new, and an output when it holds from new to old.
type pair struct {
	a, b     *model.Type
	reversed bool // a is the new version
	single   bool // each is one alternative: its Nullable has been dealt with
}

// An answer has the gaps that a pair shows at its own level, and the inner
// pairs on which the rest depends.
type answer struct {
	pair
	output bool
	gaps   []gap
	inner  []step
}

// A gap is a way in which a admits more than b. One with an Impact is instead
// a change that means the same in either direction.
type gap struct {
	Change
	undecided bool
}

// A step leads to an inner pair.
type step struct {
	pair
	path    string
	pos     model.Pos
	masks   masks
	settled bool // its values are known to fit, so it counts only for @pii and prose
}

// masks say on which sides of a pair @pii applies.
type masks struct{ a, b bool }

// gapf words a gap both ways: as b narrowing a, and as a widening b.
func (r *answer) gapf(narrowed, widened string, args ...any) {
	r.gapAt("", model.Pos{}, narrowed, widened, args...)
}

func (r *answer) gapAt(path string, pos model.Pos, narrowed, widened string, args ...any) {
	if r.reversed {
		narrowed = widened
	}
	r.gaps = append(r.gaps, gap{Change: Change{Path: path, Pos: pos, Message: fmt.Sprintf(narrowed, args...)}})
}

// changed is the gap of a constraint that is looser in a; "" means none.
func (r *answer) changed(what, inA, inB string) {
	if inA == "" {
		r.gapf("now has the %s %s", "no longer has the %s %s", what, inB)
		return
	}
	r.gapf("the %[1]s changed from %[2]s to %[3]s", "the %[1]s changed from %[3]s to %[2]s", what, inA, inB)
}

// undecided marks the last gap as one that may be none.
func (r *answer) undecided() { r.gaps[len(r.gaps)-1].undecided = true }

func (r *answer) descend(path string, a, b *model.Type) {
	r.inner = append(r.inner, step{pair: pair{a: a, b: b, reversed: r.reversed}, path: path})
}

// A comparer answers pairs of input types, or pairs of output types.
type comparer struct {
	output    bool
	verdicts  map[pair]bool
	trail     []pair // the pairs taken to fit, in order
	forgotten int    // how many of them had to be given up
}

// maxForgotten bounds the search among recursive unions whose branches are much
// alike. Past it no further pair is taken to fit, which errs towards breaking.
const maxForgotten = 50_000

func newComparer(output bool) *comparer {
	return &comparer{output: output, verdicts: map[pair]bool{}}
}

func (c *comparer) ask(p pair) *answer {
	r := &answer{pair: p, output: c.output}
	switch {
	case !p.single:
		c.match(r)
	case p.b.Kind == model.Any:
	case p.a.Kind == model.Union || p.b.Kind == model.Union:
		c.exclusiveUnions(r)
	case p.a.Kind == model.Object:
		r.objects()
	case isArray(p.a):
		r.arrays()
	default:
		r.scalars()
	}
	return r
}

// fits decides a pair. Recursion ends because a pair is taken to fit while it is
// being decided; if it then does not, what rested on that is forgotten.
func (c *comparer) fits(p pair) bool {
	if verdict, known := c.verdicts[p]; known || c.forgotten > maxForgotten {
		return verdict
	}
	mark := len(c.trail)
	c.verdicts[p], c.trail = true, append(c.trail, p)
	r := c.ask(p)
	if !slices.ContainsFunc(r.gaps, func(g gap) bool { return g.Impact == "" || g.Impact == Breaking }) &&
		!slices.ContainsFunc(r.inner, func(s step) bool { return !s.settled && !c.fits(s.pair) }) {
		return true
	}
	for _, assumed := range c.trail[mark:] {
		if c.verdicts[assumed] {
			delete(c.verdicts, assumed)
		}
	}
	c.forgotten += len(c.trail) - mark
	c.verdicts[p], c.trail = false, c.trail[:mark]
	return false
}

// changes lists the differences between two versions of a type. A definition's
// are listed once, under the first path that reaches it.
func (c *comparer) changes(path string, pos model.Pos, before, after *model.Type) []Change {
	c.forgotten = 0
	w := &walk{comparer: c, seen: map[visit]bool{}, said: map[[2]string]bool{}}
	roots := []pair{{a: before, b: after}, {a: after, b: before, reversed: true}}
	if c.output {
		slices.Reverse(roots)
	}
	for _, root := range roots { // the breaking direction first, to have the last word
		w.visit(step{pair: root, path: path, pos: pos})
	}
	return w.found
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
	if w.output {
		side = "output"
	}
	if reversed {
		way = "-widened"
	}
	c.Impact, c.Kind = Safe, cmp.Or(c.Kind, side+way)
	if reversed == w.output {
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
	case !is && (was || !descends && holdsPII(s.a, map[*model.Definition]bool{})):
		w.say(s, Change{Impact: Breaking, Kind: "pii-removed", Message: "@pii was removed"})
	case is && !was:
		w.say(s, Change{Impact: Safe, Kind: "pii-added", Message: "@pii was added"})
	default:
		return false
	}
	return true
}

func holdsPII(root *model.Type, seen map[*model.Definition]bool) bool {
	for t := range root.All() {
		if t.PII {
			return true
		}
		if t.Kind == model.Ref && !seen[t.Def] {
			if seen[t.Def] = true; holdsPII(t.Def.Type, seen) {
				return true
			}
		}
	}
	return false
}
