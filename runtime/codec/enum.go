package codec

import (
	"reflect"
	"strconv"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/internal/suggest"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// Enum is one of the given strings. If there is only one, as in the tag of a
// union's branch, a Go value may leave it unset.
func Enum[T ~string](values ...T) Type[T] { return newEnum(values) }

// newEnum takes a slice of some string type.
//
//go:noinline
func newEnum(values any) *shape {
	var list []string
	for _, v := range reflect.ValueOf(values).Seq2() {
		list = append(list, v.String())
	}
	return newShape(reflect.TypeOf(values).Elem(), &enumNode{newNames(list)})
}

// names finds a string in a fixed list.
type names struct {
	list  []string
	index map[string]int // nil while a search is faster than hashing
}

const maxSearched = 12

func newNames(list []string) names {
	n := names{list: list}
	if len(list) > maxSearched {
		n.index = make(map[string]int, len(list))
		for i, name := range list {
			n.index[name] = i + 1
		}
	}
	return n
}

// find returns the index of name, or -1.
func (n *names) find(name string) int {
	if n.index != nil {
		return n.index[name] - 1
	}
	for i, candidate := range n.list {
		if candidate == name {
			return i
		}
	}
	return -1
}

type enumNode struct{ names }

func (n *enumNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.String {
		d.mismatch(n, kind, p)
		return
	}
	text := d.text()
	if i := n.find(text); i >= 0 {
		*as[string](p) = n.list[i]
		return
	}
	s, mark := d.keep(text), len(d.notes)
	*as[string](p) = s
	if d.mayAccept(s, n.accepts) {
		return
	}
	d.brokenRule(func() string { return n.refusal(&d.findings, s) })
	d.markBlank(mark, s == "")
}

func (n *enumNode) encode(e *encoder, p pointer) {
	s := *as[string](p)
	if s == "" && len(n.list) == 1 {
		s = n.list[0]
	}
	s = e.text(s)
	if !n.accepts(s) {
		e.brokenRule(func() string { return n.refusal(&e.findings, s) })
	}
}

func (n *enumNode) accepts(s string) bool { return n.find(s) >= 0 }

func (n *enumNode) refusal(f *findings, s string) string {
	return f.mustBe(n.wants(), quote(s)) + f.didYouMean(s, n.list)
}

func (f *findings) didYouMean(s string, candidates []string) string {
	if nearest, ok := suggest.Nearest(s, candidates); ok && !f.withholds() {
		return "; did you mean " + strconv.Quote(nearest) + "?"
	}
	return ""
}

func (n *enumNode) admits(kind jx.Type) bool { return kind == jx.String }

func (n *enumNode) wants() string { return wording.Some(mapped(n.list, strconv.Quote)) }
