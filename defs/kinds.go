package defs

import (
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// kinds is a set of JSON kinds.
type kinds uint8

const (
	nullKind kinds = 1 << iota
	boolKind
	intKind
	fractionKind
	stringKind
	listKind
	structKind

	numberKind = intKind | fractionKind
	anyKind    = structKind<<1 - 1
)

var jsonKinds = []struct {
	kinds kinds
	name  string
	model model.Kind
}{
	{nullKind, "null", model.Null},
	{boolKind, "a boolean", model.Bool},
	{numberKind, "a number", model.Number},
	{intKind, "an integer", model.Int},
	{fractionKind, "a fraction", model.Number},
	{stringKind, "a string", model.String},
	{listKind, "a list", model.List},
	{structKind, "a struct", model.Object},
}

func (k kinds) String() string {
	var names []string
	for _, kind := range jsonKinds {
		if k&kind.kinds == kind.kinds {
			names = append(names, kind.name)
			k &^= kind.kinds
		}
	}
	return strings.Join(names, " or ")
}

// model returns the kind of type for a set that holds one JSON kind, or "".
func (k kinds) model() model.Kind {
	for _, kind := range jsonKinds {
		if k == kind.kinds {
			return kind.model
		}
	}
	return ""
}

// kindsOf returns the kinds that n admits: all of them, if that is not known yet.
func (l *loader) kindsOf(n *node) kinds {
	r := l.evaluate(n, asType)
	if len(r.problems) > 0 {
		return anyKind
	}
	if r.kinds == 0 {
		r.kinds = anyKind // for a definition that leads back to itself
		var all kinds
		for _, v := range r.alternatives {
			all |= l.kindsOfValue(v)
		}
		r.kinds = all
	}
	return r.kinds
}

func (l *loader) kindsOfValue(v *value) kinds {
	if v.ref != nil {
		return l.kindsOf(v.ref)
	}
	return v.kinds
}
