package dialect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// Arguments undoes what the dialect did to a call of the named tool. Under
// OpenAI's strict mode it removes each null that stands for an absent property.
// Under Gemini it fails on an integer that may have been rounded, with a message
// for the model. Anything else comes back as it is, for the registry to judge.
func (l List) Arguments(tool, arguments string) (string, error) {
	i := slices.IndexFunc(l.Tools, func(t Tool) bool { return t.Name == tool })
	if i < 0 {
		return arguments, nil
	}
	t := l.Tools[i]
	if t.subset == nil || !t.subset.allRequired && !t.subset.floats {
		return arguments, nil
	}
	value, err := jsontree.Parse([]byte(arguments))
	if err != nil {
		return arguments, nil //nolint:nilerr // the registry says what is wrong with them
	}
	input := t.source.Get("inputSchema")
	w := argumentWalker{subset: t.subset, refs: definitions{input.Get("$defs")}}
	if err := w.walk(value, []*jsontree.Node{input}); err != nil {
		return arguments, err
	}
	if !w.changed {
		return arguments, nil
	}
	return value.String(), nil
}

// An argumentWalker visits each value with all the schemas that it may be meant
// for. Carrying them together keeps nested unions from multiplying the work.
type argumentWalker struct {
	*subset
	refs    definitions
	changed bool
}

func (w *argumentWalker) walk(value *jsontree.Node, schemas []*jsontree.Node) error {
	switch value.Kind() {
	case jsontree.Number:
		if w.floats && Inexact(value.String()) && !slices.ContainsFunc(w.refs.alternatives(schemas...), isFloat) {
			return errInexact
		}
	case jsontree.Array:
		schemas = w.refs.alternatives(schemas...)
		for i, item := range value.Items() {
			if err := w.walk(item, itemSchemas(schemas, i)); err != nil {
				return err
			}
		}
	case jsontree.Object:
		return w.walkObject(value, likeliest(value, w.refs.alternatives(schemas...)))
	}
	return nil
}

func (w *argumentWalker) walkObject(object *jsontree.Node, schemas []*jsontree.Node) error {
	for _, name := range object.Keys() {
		inner := lists.Map(schemas, func(s *jsontree.Node) *jsontree.Node {
			return cmp.Or(s.Get("properties").Get(name), s.Get("additionalProperties"))
		})
		isOptional := func(s *jsontree.Node) bool {
			return s.Get("properties").Has(name) && !includes(s.Get("required"), name)
		}
		member := object.Get(name)
		if member.Kind() == jsontree.Null && w.allRequired && slices.ContainsFunc(schemas, isOptional) && !slices.ContainsFunc(inner, w.refs.admitsNull) {
			object.Delete(name)
			w.changed = true
		}
		if err := w.walk(member, inner); err != nil {
			return err
		}
	}
	return nil
}

// likeliest narrows the branches of a union to those that have the object's
// properties and tags, if there are any.
func likeliest(object *jsontree.Node, schemas []*jsontree.Node) []*jsontree.Node {
	fitting := lists.Drop(schemas, func(s *jsontree.Node) bool {
		for name, value := range object.Members() {
			property := s.Get("properties").Get(name)
			if property == nil || value.Kind() == jsontree.String && property.Has("enum") && !includes(property.Get("enum"), value.Str()) {
				return true
			}
		}
		return s.Get("properties").Len() != object.Len()
	})
	if len(fitting) == 0 {
		return schemas
	}
	return fitting
}

func itemSchemas(arrays []*jsontree.Node, index int) []*jsontree.Node {
	return lists.Map(arrays, func(list *jsontree.Node) *jsontree.Node {
		if leading := list.Get("prefixItems").Items(); index < len(leading) {
			return leading[index]
		}
		return list.Get("items")
	})
}

func includes(strings *jsontree.Node, s string) bool {
	return slices.ContainsFunc(strings.Items(), func(n *jsontree.Node) bool { return n.Str() == s })
}

func isFloat(s *jsontree.Node) bool { return s.Get("type").Str() == "number" }

// The message quotes nothing of the call, since observers see it too.
var errInexact = fmt.Errorf("an integer of %d or more, in either sign, may be rounded on its way from you; send it as a string of digits", int64(1)<<53)

// Inexact reports whether a JSON number is too large for a float64 to tell it
// from the next integer.
func Inexact(number string) bool {
	f, _ := strconv.ParseFloat(number, 64) // infinite if out of range
	return math.Abs(f) >= 1<<53
}
