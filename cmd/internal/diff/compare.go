package diff

import (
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
	role  role
	gaps  []gap
	inner []step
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

// prose records a change of text, once for both directions.
func (r *answer) prose(path string, pos model.Pos, what, inA, inB string) {
	if !r.reversed && inA != inB {
		r.gaps = append(r.gaps, gap{Change: proseChange(pos, path, what, inA, inB)})
	}
}

// about gives the last gap its aspect.
func (r *answer) about(a aspect) { r.gaps[len(r.gaps)-1].aspect = a }

// undecided marks the last gap as one that may be none.
func (r *answer) undecided() { r.gaps[len(r.gaps)-1].undecided = true }

func (r *answer) descend(path string, a, b *model.Type) {
	r.inner = append(r.inner, step{pair: pair{a: a, b: b, reversed: r.reversed}, path: path})
}

// A role is what the types of a pair describe.
type role int

const (
	arguments role = iota
	results
	conditions // of approval, where only the values matter
)

// A comparer answers pairs of types that have one role.
type comparer struct {
	role      role
	verdicts  map[pair]bool
	trail     []pair // the pairs taken to fit, in order
	forgotten int    // how many of them had to be given up
}

// maxForgotten bounds the search among recursive unions whose branches are much
// alike. Past it no further pair is taken to fit, which errs towards breaking.
const maxForgotten = 50_000

func newComparer(of role) *comparer {
	return &comparer{role: of, verdicts: map[pair]bool{}}
}

func (c *comparer) ask(p pair) *answer {
	r := &answer{pair: p, role: c.role}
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
