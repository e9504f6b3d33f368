package codec

import (
	"sync"

	"github.com/go-faster/jx"

	"github.com/toolgen-dev/toolgen/runtime/internal/member"
)

// A Member is a field of an object, or a rule about its fields.
type Member func(*objectNode, layout)

// Required is a field that must be given.
func Required[T any](name string, at *T, t Type[T]) Member {
	return newField(name, at, t, required)
}

// Optional is a field that may be left out, and is then nil.
func Optional[T any](name string, at **T, t Type[T]) Member {
	return newField(name, at, pointerTo(t), nilIfAbsent)
}

// OptionalSlice is [Optional] for a slice, which needs no pointer to be nil.
func OptionalSlice[S ~[]T, T any](name string, at *S, t Type[S]) Member {
	return newField(name, at, t, nilIfAbsent)
}

// OptionalMap is [Optional] for a map, which needs no pointer to be nil.
func OptionalMap[M ~map[string]T, T any](name string, at *M, t Type[M]) Member {
	return newField(name, at, t, nilIfAbsent)
}

// OptionalZero is [Optional] for a field of an existing struct that is no pointer.
// It is left out when it is zero.
func OptionalZero[T any](name string, at *T, t Type[T]) Member {
	return newField(name, at, t, nilIfAbsent)
}

// OptionalNullable is a field that may be left out, of a type that is nullable.
func OptionalNullable[T any](name string, at *Maybe[T], t Type[T]) Member {
	return newMaybe(name, at, &at.Present, t)
}

//go:noinline
func newMaybe(name string, at any, present *bool, value *shape) Member {
	maybe := &maybeNode{value.node, value, layoutOf(at).offset(present)}
	return newField(name, at, shapeOf(at, maybe).privateIf(value.private), inMaybe)
}

// Defaulted is a field that takes the given JSON value when it is left out.
func Defaulted[T any](name string, at *T, t Type[T], value string) Member {
	return newDefaulted(name, at, t, assign[T], value)
}

//go:noinline
func newField(name string, at any, s *shape, presence presence) Member {
	return field{presence: presence}.member(name, at, s)
}

//go:noinline
func newDefaulted(name string, at any, s *shape, assign func(dst, src pointer), value string) Member {
	f := field{presence: defaulted, defaultForm: constantForm(s, value, forRules), foldedDefault: constantForm(s, value, foldedForRules)}
	f.defaultCost = costPerByteSpeltOut * (len(name) + len(value))
	f.setDefault = func(d *decoder, p pointer) { d.decodeConstant(value, s.node, p) }
	if _, ok := s.node.(scalar); ok {
		decoded := s.zero()
		decoded.Decode([]byte(value), Options{})
		f.setDefault = func(_ *decoder, p pointer) { assign(p, decoded.at) }
	}
	return f.member(name, at, s)
}

// A scalar is a node whose values a handler cannot change for the next call, so
// that one decoded default serves all.
type scalar interface{ kind() jx.Type }

func (*textNode) kind() jx.Type   { return jx.String }
func (*enumNode) kind() jx.Type   { return jx.String }
func (*intNode[T]) kind() jx.Type { return jx.Number }
func (*floatNode) kind() jx.Type  { return jx.Number }
func (*boolNode) kind() jx.Type   { return jx.Bool }

type presence uint8

const (
	required presence = iota
	defaulted
	nilIfAbsent
	inMaybe
)

type field struct {
	slot
	name     string
	presence presence
	host     bool
	notFrom  sender  // who cannot give it
	label    string  // `"name":`
	expected jx.Type // see decoder.next
	step     string  // "/name"

	defaultCost                int
	refusesZero                func() bool
	setDefault                 func(*decoder, pointer)
	defaultForm, foldedDefault func() string
}

func (f field) member(name string, at any, s *shape) Member {
	f.name, f.label, f.step, f.shape = name, string(member.Quote(nil, name))+":", stepTo(name), *s
	if f.presence == required { // the others are often null
		f.expected = expectedOf(s.node)
	}
	if f.presence == defaulted || f.presence == nilIfAbsent && !s.nilable {
		f.refusesZero = sync.OnceValue(func() bool { return s.zero().Validate() != nil })
	}
	return func(n *objectNode, l layout) {
		f.offset = l.offset(at)
		n.fields = append(n.fields, f)
	}
}

// isSet reports whether the field has a value in the struct at p.
func (f *field) isSet(p pointer) bool {
	switch f.presence {
	case nilIfAbsent:
		return !f.isNothing(p)
	case inMaybe:
		return f.node.(*maybeNode).isSet(f.in(p))
	default:
		return true
	}
}

func (f *field) mayBeAbsent() bool { return f.presence == nilIfAbsent || f.presence == inMaybe }

// form returns the field's value in a form that compares with constantForm's.
func (f *field) form(p pointer, form Form) string {
	return view(Value{&f.shape, f.in(p)}.Form(nil, form))
}

func (f *field) isAtDefault(p pointer, folded bool) bool {
	if f.presence != defaulted {
		return false
	}
	form, want := forRules, f.defaultForm
	if folded {
		form, want = foldedForRules, f.foldedDefault
	}
	// Folding may shorten a list, but hardly by this much.
	e := newEncoder(nil, &Options{MaxBytes: len(want()) + maxFoldedAway})
	defer e.release()
	return view(e.inForm(Value{&f.shape, f.in(p)}, form)) == want() && !e.stopped
}

const maxFoldedAway = 4 << 10

// isUnset reports whether a defaulted field holds a zero that it does not admit.
func (f *field) isUnset(e *encoder, p pointer) bool {
	return e.unset != unsetAsZero && f.refusesZero() && f.isNothing(p)
}

// newDefault returns a value that holds the field's default.
func (f *field) newDefault() pointer {
	d, p := newDecoder(&Options{}), f.allocate()
	defer d.release()
	f.setDefault(d, p)
	return p
}

// constantForm returns a form of a JSON constant, or "" if s does
// not admit it. The work is put off until recursive types are complete.
func constantForm(s *shape, value string, form Form) func() string {
	return sync.OnceValue(func() string {
		d, p := newDecoder(&Options{}), s.allocate()
		defer d.release()
		if !d.decodeConstant(value, s.node, p) {
			return ""
		}
		return string(Value{s, p}.Form(nil, form))
	})
}

// decodeConstant decodes JSON that is part of a declaration, not of the input.
func (d *decoder) decodeConstant(value string, n node, p pointer) (valid bool) {
	limit := d.maxDepth
	d.maxDepth = d.depth + maxValueDepth // the limit is on input
	d.depth++                            // so that it is not taken for the outermost object
	found := d.quietly(func() { d.decodeFrom(viewBytes(value), n, p) })
	d.depth--
	d.maxDepth = limit
	return found.faults == 0 && d.err == nil
}
