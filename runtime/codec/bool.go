package codec

import (
	"strconv"

	"github.com/go-faster/jx"
)

// Bool is true or false.
func Bool[T ~bool]() Type[T] { return shapeOf((*T)(nil), &boolNode{}) }

// Exactly is one of true and false.
func Exactly[T ~bool](v T) Type[T] { return shapeOf((*T)(nil), &boolNode{fixed: true, value: bool(v)}) }

type boolNode struct{ fixed, value bool }

func (n *boolNode) decode(d *decoder, kind jx.Type, p pointer) {
	if kind != jx.Bool {
		d.mismatch(n, kind, p)
		return
	}
	v, err := d.in.Bool()
	d.check(err)
	*as[bool](p) = v
	n.check(&d.findings, v)
}

func (n *boolNode) encode(e *encoder, p pointer) {
	e.Bool(*as[bool](p))
	n.check(&e.findings, *as[bool](p))
}

func (n *boolNode) check(f *findings, v bool) {
	if n.fixed && v != n.value {
		f.brokenRule(func() string { return f.mustBe(n.wants(), strconv.FormatBool(v)) })
	}
}

func (n *boolNode) admits(kind jx.Type) bool { return kind == jx.Bool }

func (n *boolNode) wants() string {
	if n.fixed {
		return strconv.FormatBool(n.value)
	}
	return "true or false"
}
