package codec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// An open object admits any member, so a field that a model misspells or puts in
// the wrong place would pass, and the tool would run without it.

// decodeOpen decodes an open object, and then looks among its extra members for
// the fields that were not given.
func (n *objectNode) decodeOpen(d *decoder, p pointer) {
	start, extras := d.cursor, d.extras
	var r reading
	n.read(d, p, &r)
	n.finish(d, p, &r)
	if d.extras == extras || d.err != nil {
		return
	}
	s := n.newSearch(d, start)
	d.revisit(start, func(key string, value cursor) {
		if d.hasEnoughFaults() {
			return
		}
		if mistake := s.mistakeIn(key, value); mistake != "" {
			d.refuseKey(key, func() string { return mistake })
		}
	})
}

// A search looks for the fields that an open object was not given.
type search struct {
	d             *decoder
	object        *objectNode
	known, absent []string
	below         map[string][]string // by name, the fields whose own field of that name is absent
}

func (n *objectNode) newSearch(d *decoder, start cursor) search {
	s := search{d: d, object: n, known: n.knownNames(d, d.depth+1), below: map[string][]string{}}
	s.absent = slices.Clone(s.known)
	for i := range n.fields {
		if inner, ok := unwrap(n.fields[i].node).(*objectNode); ok && !n.fields[i].host {
			for _, name := range inner.names.list {
				s.below[name] = append(s.below[name], n.fields[i].name)
			}
		}
	}
	d.revisit(start, func(key string, value cursor) {
		s.absent = without(s.absent, key)
		if len(s.below) > 0 && n.names.find(key) >= 0 {
			d.revisit(value, func(name string, _ cursor) {
				if holders, ok := s.below[name]; ok {
					s.below[name] = without(holders, key)
				}
			})
		}
	})
	return s
}

func without(names []string, name string) []string {
	return slices.DeleteFunc(names, func(other string) bool { return other == name })
}

// isAddedElsewhere reports whether key is an argument that toolgen adds to other
// tools. A write that took dry_run for an extra member would run for real.
func isAddedElsewhere(key string, known []string) bool {
	return slices.ContainsFunc([]string{"dry_run", "idempotency_key"}, func(name string) bool {
		return suggest.SameName(key, name) && !slices.Contains(known, name)
	})
}

// freeForm are the usual names of members whose keys are data, not fields.
var freeForm = []string{"annotations", "attributes", "env", "headers", "labels", "meta", "_meta", "metadata", "tags"}

// mistakeIn says what a member was meant to be, if anything else.
func (s *search) mistakeIn(key string, value cursor) string {
	switch i := s.object.names.find(key); {
	case i >= 0:
		return s.strayIn(&s.object.fields[i], value)
	case slices.Contains(s.known, key):
		return ""
	case s.d.depth == 0 && isAddedElsewhere(key, s.known):
		return "is not an argument of this tool, and would not be honoured"
	}
	for _, name := range s.object.extra.forbidden() {
		if key != name && suggest.SameName(key, name) { // a server may well ignore case
			return "is not allowed, as it could be taken for " + strconv.Quote(name)
		}
	}
	for _, name := range s.absent {
		if suggest.IsSlip(key, name) {
			return "is not a known field; did you mean " + strconv.Quote(name) + "?"
		}
	}
	if name := s.wrappedIn(value, maxWrappers); name != "" && !slices.Contains(freeForm, strings.ToLower(key)) {
		return "is not a known field, and holds " + strconv.Quote(name) + ", which is one; give the fields directly, not inside it"
	}
	if holders := s.below[key]; len(holders) > 0 {
		return "is not a field here; it belongs inside " + strconv.Quote(holders[0])
	}
	return ""
}

// strayIn says if a field that is an open object has taken one of its siblings.
func (s *search) strayIn(f *field, value cursor) (mistake string) {
	inner, ok := unwrap(f.node).(*objectNode)
	if !ok || inner.extra == nil || len(inner.fields) == 0 || len(s.absent) == 0 {
		return ""
	}
	s.d.revisit(value, func(key string, _ cursor) {
		if mistake == "" && inner.names.find(key) < 0 && slices.Contains(s.absent, key) {
			mistake = "holds " + strconv.Quote(key) + ", which belongs beside it, not inside it"
		}
	})
	return mistake
}

// maxWrappers is how many layers a model may be thought to have put around fields.
const maxWrappers = 3

// wrappedIn returns an absent field that is a member of an object, or of one that
// is all there is in it. A string that holds an object counts as one.
func (s *search) wrappedIn(value cursor, layers int) (name string) {
	if len(s.absent) == 0 || layers == 0 {
		return ""
	}
	if value.in.Next() == jx.String {
		raw, _ := value.in.Raw()
		inner := meaning(raw)
		if jx.Raw(inner).Type() != jx.Object || !jx.Valid(inner) {
			return ""
		}
		saved := s.d.cursor
		s.d.begin(inner)
		value, s.d.cursor = s.d.cursor, saved
	}
	count, last := 0, value
	s.d.revisit(value, func(key string, member cursor) {
		count, last = count+1, member
		if name == "" && slices.Contains(s.absent, key) {
			name = key
		}
	})
	if name == "" && count == 1 {
		return s.wrappedIn(last, layers-1)
	}
	return name
}
