package codec

import (
	"github.com/go-faster/jx"
)

// PII marks the whole value as personal data.
func PII[T any](t Type[T]) Type[T] { return privately(t) }

//go:noinline
func privately(s *shape) *shape { return s.with(&privateNode{s.node}).privateIf(true) }

type privateNode struct{ node }

func (n *privateNode) decode(d *decoder, kind jx.Type, p pointer) {
	outer := d.inPrivate
	if d.findPrivate && !outer && d.muted == 0 {
		d.spend(spanCost)
		d.spans = push(d.spans, d.spanOf(d.peek()))
	}
	d.inPrivate = true
	n.node.decode(d, kind, p)
	d.inPrivate = outer
}

func (n *privateNode) encode(e *encoder, p pointer) {
	outer, start := e.inPrivate, len(e.Buf)
	e.inPrivate = true
	n.node.encode(e, p)
	e.inPrivate = outer
	if e.findPrivate && !outer && e.muted == 0 {
		e.spans = push(e.spans, Span{start, len(e.Buf)})
	}
}

func (n *privateNode) inner() node { return n.node }

// isPrivate reports whether the whole of n's value is personal data.
func isPrivate(n node) bool {
	if _, ok := n.(*privateNode); ok {
		return true
	}
	w, ok := n.(wrapper)
	return ok && isPrivate(w.inner())
}
