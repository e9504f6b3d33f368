package defs

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A result is the alternatives that a node's terms unify to.
type result struct {
	alternatives []*value
	problems     model.Diagnostics
	bottom       bool   // no value fits, and that is the only problem
	building     *value // set until the result is complete

	fallback *value // see defaultOf
	resolved bool
	notes    *notes // see notesOf
	kinds    kinds  // see kindsOf
}

func (r *result) problem() *problem {
	if len(r.problems) == 0 {
		return nil
	}
	return &r.problems[0]
}

// evaluate builds one value for each way of picking a branch from the
// disjunctions in n's terms, and keeps those without a conflict.
func (l *loader) evaluate(n *node, m mode) *result {
	if r := n.results[m]; r != nil {
		if r.building != nil {
			return &result{problems: model.Diagnostics{*l.cycle(n.pos(), n)}}
		}
		return r
	}
	r := &result{}
	n.results[m] = r
	n.markRead()
	l.enter(n.terms[0].expr)
	defer l.leave()

	var failed []*value
	for choices := []int(nil); ; {
		r.building = &value{node: n, mode: m, kinds: anyKind}
		v := l.build(r.building, choices)
		if v.conflict == nil && len(v.picks) > 0 {
			v.conflict = l.innerConflict(v)
		}
		if v.conflict == nil {
			r.alternatives = append(r.alternatives, v)
			r.problems = append(r.problems, v.problems...)
		} else {
			failed = append(failed, v)
		}
		if choices = nextChoices(v.picks); choices == nil {
			break
		}
	}
	r.building = nil
	switch {
	case len(r.alternatives) == 0:
		r.problems = append(failed[0].problems, *failed[0].conflict)
		r.bottom = !slices.ContainsFunc(failed, func(v *value) bool { return len(v.problems) > 0 })
	case len(n.terms) == 1 && len(failed) > 0:
		r.problems = append(r.problems, l.deadBranches(r.alternatives, failed)...)
	}
	return r
}

func (l *loader) cycle(at token.Pos, n *node) *problem {
	hint := "a type can contain itself only inside a struct or a list"
	if n.label.kind == regular {
		hint = "if the field's name hides what you meant, quote it: " + string(quote(n.label.name))
	}
	return l.problem(at, hint, "%s refers to itself", n.describe())
}

func (n *node) describe() string {
	if n.label.name == "" {
		return "this value"
	}
	return n.label.name
}

// nextChoices counts on from picks, as an odometer does. It returns nil at the end.
func nextChoices(picks []pick) []int {
	for last, p := range slices.Backward(picks) {
		if p.index+1 < p.count {
			choices := make([]int, last+1)
			for i := range choices {
				choices[i] = picks[i].index
			}
			choices[last]++
			return choices
		}
	}
	return nil
}

// innerConflict finds a field that rules an alternative out, as the tag does in
// `(#A | #B) & {kind: "a"}`.
func (l *loader) innerConflict(v *value) *problem {
	for _, field := range v.fields {
		if field.label.kind != regular || field.presence == optional || len(field.terms) < 2 {
			continue
		}
		if r := l.evaluate(field, v.mode); len(r.alternatives) == 0 {
			return r.problem()
		}
	}
	return nil
}

// deadBranches reports the branches that are written in place and can never
// match. Narrowing a union that is declared elsewhere is no mistake.
func (l *loader) deadBranches(alive, failed []*value) (problems model.Diagnostics) {
	seen := map[ast.Expr]bool{}
	for _, v := range alive {
		for _, p := range v.picks {
			seen[p.branch] = true
		}
	}
	for _, v := range failed {
		for _, p := range v.picks {
			if p.inPlace && !isBottom(p.branch) && !seen[p.branch] {
				seen[p.branch] = true
				reason := *v.conflict
				if slices.ContainsFunc(v.picks, func(p pick) bool { return !p.inPlace }) {
					reason = *l.problem(p.branch.Pos(), "correct it or remove it", "%s matches nothing that the rest of the type admits", l.text(p.branch))
				}
				problems = append(problems, reason)
			}
		}
	}
	return problems
}

// defaults returns the alternatives that are marked with *. As in CUE, a
// disjunction whose marked branches were all ruled out counts as unmarked.
func (r *result) defaults() []*value {
	var live []ast.Expr
	for _, v := range r.alternatives {
		for _, p := range v.picks {
			if p.marked && !slices.Contains(live, p.union) {
				live = append(live, p.union)
			}
		}
	}
	if live == nil {
		return nil
	}
	var marked []*value
	for _, v := range r.alternatives {
		if v.marked() && !slices.ContainsFunc(v.picks, func(p pick) bool { return !p.marked && slices.Contains(live, p.union) }) {
			marked = append(marked, v)
		}
	}
	return marked
}

// defaultOf returns the alternative that is r's default, or nil. A definition's
// default counts where none is marked in place.
func (l *loader) defaultOf(r *result) *value {
	if r.resolved {
		return r.fallback
	}
	r.resolved = true
	marked := r.defaults()
	if len(marked) == 0 {
		for _, v := range r.alternatives {
			if v.ref != nil {
				if inherited := l.defaultOf(l.evaluate(v.ref, v.mode)); inherited != nil {
					marked = append(marked, inherited)
				}
			}
		}
	}
	r.fallback = sole(marked)
	return r.fallback
}

// sole returns the one value that values amount to, or nil.
func sole(values []*value) *value {
	if len(values) == 0 || slices.ContainsFunc(values[1:], func(v *value) bool {
		return v.constant == "" || v.constant != values[0].constant
	}) {
		return nil
	}
	return values[0]
}

// single returns the one value that n has, by default if need be.
func (l *loader) single(n *node, m mode) (*value, *problem) {
	r := l.evaluate(n, m)
	if p := r.problem(); p != nil {
		return nil, p
	}
	v := sole(r.alternatives)
	if v == nil {
		v = l.defaultOf(r)
	}
	if v == nil {
		return nil, l.problem(n.pos(), "write one of them, or mark a default with *", "%s has several possible values", n.describe())
	}
	return l.follow(v)
}

// follow returns the single value of the definition that v stands for, or v.
func (l *loader) follow(v *value) (*value, *problem) {
	if v.ref == nil {
		return v, nil
	}
	if p := l.unguarded(v.ref); p != nil {
		return nil, p
	}
	return l.single(v.ref, v.mode)
}

// unguarded finds a definition that n leads back to with no struct or list
// between, as in `#A: #A | int`.
func (l *loader) unguarded(n *node) *problem {
	if p, known := l.guards[n]; known {
		return p
	}
	l.guards[n] = l.cycle(n.pos(), n)
	var found *problem
	for _, v := range l.evaluate(n, asType).alternatives {
		if v.ref != nil && found == nil {
			found = l.unguarded(v.ref)
		}
	}
	l.guards[n] = found
	return found
}
