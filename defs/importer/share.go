package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/toolgen-dev/toolgen/defs/model"
	cycles "github.com/toolgen-dev/toolgen/internal/graph"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

type fingerprint [sha256.Size]byte

// A sharer merges types that are the same, across tools too. Types that lead to
// one another can only be compared as a group.
type sharer struct {
	*graph
	prints map[*model.Definition]fingerprint
	first  map[fingerprint]*model.Definition
	kept   []*model.Definition // each after all that it uses, cycles aside
}

// share merges repeats under the roots, and returns the types that deserve to
// be definitions. With keepRepeats none is named for being repeated, which in what
// toolgen published would turn it into a reference in the next export.
func (g *graph) share(roots []*model.Type, keepRepeats bool) map[*model.Definition]bool {
	s := &sharer{graph: g, prints: map[*model.Definition]fingerprint{}, first: map[fingerprint]*model.Definition{}}
	for _, group := range cycles.Components(lists.Map(roots, func(root *model.Type) *model.Definition { return root.Def }), children) {
		s.merge(group)
	}
	uses := map[*model.Definition]int{}
	for _, root := range roots {
		root.Def = s.first[s.prints[root.Def]]
		uses[root.Def]++
	}
	for _, def := range s.kept {
		for _, used := range children(def) {
			if def.Recursive {
				uses[used]++
			}
		}
	}

	hoisted := map[*model.Definition]bool{}
	for _, def := range slices.Backward(s.kept) {
		hoisted[def] = def.Name != "" || g.apart[def] || uses[def] > 1 && (def.Recursive || !keepRepeats && deservesName(def.Type))
		for _, used := range children(def) {
			switch {
			case def.Recursive:
			case hoisted[def]:
				uses[used]++
			default:
				uses[used] = min(uses[used]+uses[def], 2)
			}
		}
	}
	return hoisted
}

// deservesName reports whether writing t twice reads worse than naming it. That
// holds for any type with two composite parts, so copies cannot multiply.
func deservesName(t *model.Type) bool {
	const longPattern = 60
	composite := func(t *model.Type) bool {
		return slices.Contains([]model.Kind{model.Object, model.Tuple, model.Union}, t.Resolve().Kind) ||
			t.Resolve().Kind == model.List && t.Resolve().Items.Resolve().Kind == model.List
	}
	switch t.Kind {
	case model.Object:
		return len(t.Fields) > 1 || len(t.Fields) == 1 && (composite(t.Fields[0].Type) || t.Rest != nil && t.Rest.Resolve().Kind != model.Any)
	case model.Tuple:
		return len(t.Elems) > 0
	case model.Union:
		arrays := lists.Keep(t.Branches, func(b *model.Type) bool { return b.Resolve().Kind == model.List })
		return len(t.Branches) > 3 || len(arrays) > 1 || slices.ContainsFunc(t.Branches, composite)
	}
	return len(t.Enum) > 2 || len(t.Excluded) > 2 || len(fmt.Sprint(t.Patterns, t.NotPatterns)) > longPattern
}

func (s *sharer) merge(group []*model.Definition) {
	// The order must not depend on where a tool enters the group.
	members := lists.Set(group)
	entry := slices.MinFunc(group, func(a, b *model.Definition) int {
		return cmp.Or(cmp.Compare(min(len(b.Name), 1), min(len(a.Name), 1)), cmp.Compare(a.Name, b.Name))
	})
	order, position := []*model.Definition{entry}, map[*model.Definition]int{entry: 0}
	recursive, hash := false, sha256.New()
	for i := 0; i < len(order); i++ {
		def := order[i]
		for _, used := range children(def) {
			if _, placed := position[used]; !placed && members[used] {
				position[used], order = len(order), append(order, used)
			}
			recursive = recursive || members[used]
		}
		p := &printer{refName: func(used *model.Definition) string {
			if members[used] {
				return strconv.Itoa(position[used])
			}
			return fmt.Sprintf("%x", s.prints[used])
		}}
		p.typ(def.Type)
		fmt.Fprintf(hash, "%q %q %q %v %v %q\n", def.Name, def.Doc, def.Type.Format, s.apart[def], s.remarks[def], p.String())
	}

	for i, def := range order {
		own := sha256.Sum256(hash.Sum([]byte(strconv.Itoa(i))))
		s.prints[def], def.Recursive = own, recursive
		if s.first[own] == nil {
			s.first[own], s.kept = def, append(s.kept, def)
		}
	}
	for _, def := range order {
		for _, t := range references(def) {
			t.Def = s.first[s.prints[t.Def]]
		}
	}
}
