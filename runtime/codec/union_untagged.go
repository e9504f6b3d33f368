package codec

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A place is where in the input a union stands.
type place struct {
	union  *unionNode
	number int // of its list or object; see cursor
}

// A trial is the outcome of trying a value against one branch.
type trial struct {
	tally
	branch    int
	value     pointer // a union with that branch set
	fit       int
	spent     int  // the memory that value takes
	tied      bool // another branch fails just as badly
	ambiguous bool // a second branch matches an exclusive union
}

// beats prefers a match, then one that needs no repair. Of two failures it
// prefers the one that the caller more plausibly meant.
func (v trial) beats(w trial) bool {
	switch {
	case v.faults == 0 && w.faults == 0:
		return v.repairs == 0 && w.repairs > 0
	case v.faults == 0 || w.faults == 0:
		return v.faults == 0
	default:
		return v.fit > w.fit || v.fit == w.fit && v.faults < w.faults
	}
}

func (n *unionNode) decodeAmbiguous(d *decoder, kind jx.Type, p pointer) {
	d.openUnions++
	defer d.leaveUnion()
	start := d.cursor
	v := n.bestTrial(d, kind)
	switch b := &n.branches[v.branch]; {
	case d.err != nil:
	case v.ambiguous && !d.rounded && d.respelt == 0: // or one of the two may not match after all
		d.wrongShape(func() string { return matchesSeveral })
	case v.faults > 0 && !isContainer(kind):
		d.cursor = start
		mark, raw := len(d.notes), d.take(kind)
		d.wrongShape(func() string {
			return d.mustBe(n.wants(), describe(kind, raw)) + d.didYouMean(unquoted(view(raw)), n.constants())
		})
		d.markBlank(mark, string(raw) == `""`)
	case d.muted > 0 || v.tally == tally{} && !d.wantsDetails():
		d.spend(v.spent)
		p.set(n.storage.goType, v.value)
		d.faults, d.repairs, d.fit = d.faults+v.faults, d.repairs+v.repairs, v.fit
	default:
		mark := len(d.notes)
		d.cursor = start
		b.node.decode(d, kind, b.in(p)) // again, for the notes and spans
		if v.faults > 0 && kind == jx.Object {
			n.offerChoice(d, mark, start, v.tied)
		}
	}
}

// wantsDetails reports whether a valid value has more to tell than a trial keeps.
// The outermost object has the added arguments and the host fields.
func (d *decoder) wantsDetails() bool { return d.findPrivate || d.findLossy || d.depth == 0 }

// leaveUnion forgets the trials once no union is left that could ask again.
func (d *decoder) leaveUnion() {
	d.openUnions--
	if d.openUnions == 0 {
		d.trials = nil
	}
}

const matchesSeveral = "must match exactly one of its alternatives, but matches several"

// bestTrial consumes a value, and tries it against the branches. An enclosing union
// asks again for each of its own, so trials are kept: nesting would otherwise cost
// exponential time.
func (n *unionNode) bestTrial(d *decoder, kind jx.Type) (best trial) {
	start, here := d.cursor, place{n, d.opened}
	if known, ok := d.trials[here]; ok && isContainer(kind) {
		d.skip()
		return known
	}
	for i := range n.branches {
		b := &n.branches[i]
		if !b.node.admits(kind) || d.err != nil {
			continue
		}
		d.cursor = start
		switch v := n.try(d, i, kind); {
		case best.value.isNil() || v.beats(best):
			best = v
		case !best.beats(v):
			best.tied, best.ambiguous = v.faults > 0, n.exclusive && v.faults == 0
		}
		if !n.exclusive && best.tally == (tally{}) {
			break
		}
	}
	if d.muted > 0 && isContainer(kind) {
		remember(d, &d.trials, here, best)
	}
	return best
}

func (n *unionNode) try(d *decoder, branch int, kind jx.Type) trial {
	b, spent := &n.branches[branch], d.spent
	v := trial{branch: branch, value: n.storage.allocate()}
	hasty := d.hasty
	d.fit, d.hasty = 0, false // most trials fail
	v.tally = d.quietly(func() { b.node.decode(d, kind, b.in(v.value)) })
	v.fit, v.spent = d.fit, d.spent-spent
	d.spent, d.hasty = spent, hasty // only the winner is kept
	return v
}

// offerChoice rewrites the notes since mark, which are those of one branch, if
// they would hide that there are others: when they call another's field unknown,
// or miss a field where another branch would do as well.
func (n *unionNode) offerChoice(d *decoder, mark int, start cursor, tied bool) {
	var forms []string
	having := map[string]int{}
	for _, b := range n.branches {
		if object, ok := unwrap(b.node).(*objectNode); ok {
			forms = append(forms, object.outline())
			for _, name := range object.names.list {
				having[stepTo(name)]++
			}
		}
	}
	ofSome := func(class faultClass) func(note) bool {
		return func(n note) bool { return n.class == class && having[n.path] > 0 && having[n.path] < len(forms) }
	}
	notes := d.notes[mark:]
	if !slices.ContainsFunc(notes, ofSome(unknownField)) && (!tied || !slices.ContainsFunc(notes, ofSome(missingField))) {
		return
	}
	kept := slices.DeleteFunc(slices.DeleteFunc(notes, ofSome(unknownField)), ofSome(missingField))
	d.notes, d.faults = d.notes[:mark+len(kept)], d.faults-len(notes)+len(kept)
	d.wrongShape(func() string {
		var given []string
		d.revisit(start, func(key string, _ cursor) {
			if having[stepTo(key)] > 0 && !slices.Contains(given, key) {
				given = append(given, key)
			}
		})
		slices.Sort(given)
		return "must have the fields of just one of " + wording.Some(slices.Compact(forms)) + ", got {" + strings.Join(given, ", ") + "}"
	})
}

// outline lists an object's fields, as in "{id, note?}".
func (n *objectNode) outline() string {
	var names []string
	for _, f := range n.fields {
		switch {
		case f.host:
		case f.presence == required:
			names = append(names, f.name)
		default:
			names = append(names, f.name+"?")
		}
	}
	return "{" + strings.Join(names, ", ") + "}"
}

// constants returns the values of the union's enum branches.
func (n *unionNode) constants() (constants []string) {
	for _, b := range n.branches {
		if enum, ok := unwrap(b.node).(*enumNode); ok {
			constants = append(constants, enum.list...)
		}
	}
	return constants
}
