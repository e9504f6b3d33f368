package importer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A shape is the outline of the values that meet any of some schemas: their
// kinds and the names of their members. It is all that a reply is held to, since
// APIs outgrow their enums, bounds and lists of required members.
type shape struct {
	kinds                               model.Kinds // but for null
	nullable, binary, private           bool
	isReadOnly, isWriteOnly, isUnsigned bool
	doc                                 string
	items                               []*place
	objects                             []*place // the schemas that speak of members
	name                                string   // of the schema that those all belong to, if any
	broken                              []*place // references that lead nowhere
}

// An outliner gathers the schemas that apply to one value.
type outliner struct {
	*document
	shape
	seen  map[*jsontree.Node]bool
	spans map[int]string // the first named schema to gather this many objects, from the first on
}

func (d *document) shapeOf(schemas ...*place) shape {
	o := &outliner{document: d, seen: map[*jsontree.Node]bool{}, spans: map[int]string{}}
	if !o.either(schemas) {
		o.kinds = model.AllKinds
	}
	o.name = o.spans[len(o.objects)]
	o.nullable = o.nullable || o.kinds&model.Nulls != 0 && o.kinds != model.AllKinds
	o.kinds = cmp.Or(o.kinds&^model.Nulls, model.AllKinds&^model.Nulls)
	return o.shape
}

var anyMembers = jsontree.MustParse(`{"additionalProperties": true}`)

// either gathers alternatives, and reports whether each says what kind it is.
func (o *outliner) either(schemas []*place) bool {
	typed := len(schemas) > 0
	for _, at := range schemas {
		kinds, objects := o.kinds, len(o.objects)
		o.kinds = 0
		typed = o.gather(at) && typed
		if o.kinds == model.Objects && len(o.objects) == objects && len(schemas) > 1 { // it lists no members, so it may have any
			o.objects = append(o.objects, at.with(anyMembers))
		}
		o.kinds |= kinds
	}
	return typed
}

// gather reports whether the schema says what kind its values are.
func (o *outliner) gather(at *place) bool {
	if typed, seen := o.seen[at.Node]; seen {
		return typed
	}
	o.seen[at.Node] = true
	before, typed := len(o.objects), o.own(at)
	if at.Get("$ref").Kind() == jsontree.String {
		typed = o.gatherTarget(at) || typed
	}
	for _, part := range at.child("allOf").children() {
		typed = o.gather(part) || typed
	}
	for _, key := range []string{"then", "else"} {
		if at.Has(key) {
			o.gather(at.child(key))
		}
	}
	for _, key := range []string{"anyOf", "oneOf"} {
		branches := at.child(key).children()
		typed = o.either(branches) || typed
		if len(branches) > 0 && !typed {
			o.kinds = model.AllKinds
		}
	}
	if before == 0 && o.spans[len(o.objects)] == "" {
		o.spans[len(o.objects)] = givenName(at)
	}
	o.seen[at.Node] = typed
	return typed
}

func (o *outliner) gatherTarget(at *place) bool {
	target, err := o.target(at.child("$ref"))
	if err != nil {
		o.broken, o.kinds = append(o.broken, at), model.AllKinds
		return false
	}
	return o.gather(target)
}

// own reads the keywords of one schema object.
func (o *outliner) own(at *place) (typed bool) {
	o.note(at)
	kinds := declaredIn(at) | kindsOf(at.Get("enum").Items())&model.Nulls
	if kinds&^model.Nulls == 0 {
		kinds |= kindsOf(at.Get("enum").Items())
		if at.Has("const") {
			kinds |= kindsOf([]*jsontree.Node{at.Get("const")})
		}
	}
	if items := at.child("items"); items.Kind() == jsontree.Object && !at.Has("prefixItems") {
		o.items, kinds = append(o.items, items), cmp.Or(kinds, model.Lists)
	}
	if at.first("properties", "additionalProperties", "patternProperties", "discriminator").given() {
		o.objects, kinds = append(o.objects, at), cmp.Or(kinds, model.Objects)
	}
	o.kinds |= kinds
	return kinds != 0
}

func (o *outliner) note(at *place) {
	format := at.Get("format").Str()
	o.doc = cmp.Or(o.doc, tidy(at.Get("description").Str()))
	o.nullable = o.nullable || isNullable(at)
	o.isReadOnly = o.isReadOnly || at.Get("readOnly").IsTrue()
	o.isWriteOnly = o.isWriteOnly || at.Get("writeOnly").IsTrue()
	o.isUnsigned = o.isUnsigned || format == "uint64"
	o.private = o.private || format == "email" || format == "password"
	o.binary = o.binary || format == "binary" || at.Get("type").Str() == "file" || at.Has("contentMediaType") && !at.Has("contentEncoding")
}

func isNullable(at *place) bool { return at.Get("nullable").IsTrue() || at.Get("x-nullable").IsTrue() }

// isBase reports whether others extend the schema with members that it does not list.
func isBase(at *place) bool { return at.Has("discriminator") && !at.first("oneOf", "anyOf").given() }

// A record is the members of a shape's objects. Shapes with the same objects
// share one, which is how references and cycles are kept.
type record struct {
	name    string
	members []member
	rest    *shape // nil if it has no other members
	weight  int    // see weigh
}

type member struct {
	name string
	shape
}

// recordOf returns nil if the shape says nothing of members.
func (a *api) recordOf(s shape) *record {
	if s.objects == nil || s.kinds&model.Objects == 0 {
		return nil
	}
	var key strings.Builder
	for _, at := range s.objects {
		fmt.Fprintf(&key, "%p", at.Node)
	}
	if known := a.records[key.String()]; known != nil {
		known.name = cmp.Or(known.name, s.name)
		return known
	}
	r := &record{name: s.name}
	a.records[key.String()] = r
	order, schemas, others := membersIn(s.objects)
	for _, name := range order {
		if m := a.shapeOf(schemas[name]...); !m.isWriteOnly {
			r.members = append(r.members, member{name, m})
		}
	}
	if others != nil || order == nil {
		r.rest = new(a.shapeOf(others...))
	}
	return r
}

// membersIn returns the schemas of the objects' named members, and of their others.
func membersIn(objects []*place) (order []string, named map[string][]*place, others []*place) {
	named = map[string][]*place{}
	for _, at := range objects {
		for _, property := range at.child("properties").children() {
			order, named[property.key] = append(order, property.key), append(named[property.key], property)
		}
		others = append(others, at.child("patternProperties").children()...)
		if rest := at.child("additionalProperties"); rest.given() && !rest.IsFalse() || isBase(at) {
			others = append(others, rest)
		}
	}
	return lists.Distinct(order), named, others
}

// isFile reports whether the schemas are of a file, or a list of them.
func (d *document) isFile(schemas []*place) bool {
	s := d.shapeOf(schemas...)
	return s.binary || d.shapeOf(s.items...).binary
}
