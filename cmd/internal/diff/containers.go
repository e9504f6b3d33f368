package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

func (r *answer) arrays() {
	a, b := r.a, r.b
	r.limits()
	item := func(t *model.Type, i int) *model.Type {
		if i < len(t.Elems) {
			return t.Elems[i]
		}
		return t.Items
	}
	for i := range max(len(a.Elems), len(b.Elems)) {
		if item(a, i) != nil && item(b, i) != nil {
			r.descend(fmt.Sprintf("[%d]", i), item(a, i), item(b, i))
		}
	}
	if a.Items != nil && b.Items != nil {
		r.descend("[]", a.Items, b.Items)
	}
}

func fieldsByName(t *model.Type) map[string]*model.Field {
	return lists.ByKey(t.Fields, func(f *model.Field) string { return f.Name })
}

var anyString = &model.Type{Kind: model.String}

func (r *answer) objects() {
	a, b := r.a, r.b
	inA, inB := fieldsByName(a), fieldsByName(b)
	var onlyA []*model.Field
	for _, f := range a.Fields {
		if other := inB[f.Name]; other != nil {
			r.field(f, other)
		} else {
			onlyA = append(onlyA, f)
		}
	}
	onlyB := lists.Keep(b.Fields, func(f *model.Field) bool { return inA[f.Name] == nil })
	if r.reversed {
		r.gainedFields(onlyA)
		r.lackedFields(onlyB)
	} else {
		r.lostAndNewFields(onlyA, onlyB)
	}

	switch {
	case a.Rest == nil:
	case b.Rest == nil:
		r.gapf("can no longer have other keys", "can now have other keys")
	default:
		r.descend(".*", a.Rest, b.Rest)
		if a.Keys != nil || b.Keys != nil {
			r.descend(" (its keys)", cmp.Or(a.Keys, anyString), cmp.Or(b.Keys, anyString))
		}
	}
	r.limits()
	r.rules(inA, inB)
}

func pathOf(f *model.Field) string { return "." + wording.Name(f.Name) }

// note records a change to a field that means the same in either direction.
func (r *answer) note(f *model.Field, pos model.Pos, impact Impact, kind, message string) {
	r.gaps = append(r.gaps, gap{Change: Change{Path: pathOf(f), Pos: pos, Impact: impact, Kind: kind, Message: message}})
}

// always reports whether a field is in every value. An output spells its defaults out.
func (r *answer) always(f *model.Field) bool {
	return f.Required || r.role == results && f.Default != ""
}

func (r *answer) field(a, b *model.Field) {
	path, pos := pathOf(a), b.Pos
	if r.reversed {
		pos = a.Pos
	}
	r.inner = append(r.inner, step{pair: pair{a: a.Type, b: b.Type, reversed: r.reversed}, path: path, pos: pos})
	if r.always(b) && !r.always(a) {
		r.gapAt(path, pos, "is now required", "is no longer required")
		r.about(presence)
	}
	if r.reversed {
		return
	}
	if b.Host && !a.Host {
		r.note(b, pos, Breaking, "host-changed", "now comes from the host, and no longer from the model")
	} else if a.Host && !b.Host {
		r.note(b, pos, Breaking, "host-changed", "now comes from the model, and no longer from the host")
	}
	if a.Default != b.Default && !a.Required && !b.Required && r.role != results {
		r.note(b, pos, Breaking, "default-changed", fmt.Sprintf("the default changed from %s to %s", cmp.Or(a.Default, "none"), cmp.Or(b.Default, "none")))
	}
	r.prose(path, pos, "description", a.Doc, b.Doc)
	r.prose(path, pos, "deprecation notice", a.Deprecated, b.Deprecated)
	r.prose(path, pos, "list of examples", strings.Join(texts(a.Examples), "\n"), strings.Join(texts(b.Examples), "\n"))
	if r.role == results { // the handler sets every field, so a result's default is only said
		r.prose(path, pos, "default", string(a.Default), string(b.Default))
	}
}

// lostAndNewFields looks from the old version to the new. A lost field breaks
// even an open object, since the handler no longer reads it.
func (r *answer) lostAndNewFields(lost, added []*model.Field) {
	for _, f := range lost {
		if r.role == conditions {
			continue
		}
		if len(lost) == 1 && len(added) == 1 && f.Type.Resolve().Kind == added[0].Type.Resolve().Kind {
			r.note(f, added[0].Pos, Breaking, "field-removed", "was removed, or renamed to "+wording.Name(added[0].Name))
		} else {
			r.note(f, model.Pos{}, Breaking, "field-removed", "was removed")
		}
	}
	for _, f := range added {
		switch {
		case f.Required && r.role != results:
			r.note(f, f.Pos, Breaking, "required-field-added", "is new and required")
		case r.a.Rest != nil:
			// The key could already be there, as one of the others.
			r.inner = append(r.inner, step{pair: pair{a: r.a.Rest, b: f.Type}, path: pathOf(f), pos: f.Pos})
		}
	}
}

// gainedFields looks from the new version to the old. A reader passes over a
// field that it does not know, unless it had a type for all other keys.
func (r *answer) gainedFields(added []*model.Field) {
	for _, f := range added {
		switch {
		case r.role == results:
			r.note(f, f.Pos, Safe, "field-added", "was added")
			if r.b.Rest != nil {
				r.inner = append(r.inner, step{pair: pair{a: f.Type, b: r.b.Rest, reversed: true}, path: pathOf(f), pos: f.Pos})
			}
		case !f.Required:
			r.gaps = append(r.gaps, gap{Change: Change{Path: pathOf(f), Pos: f.Pos, Kind: "field-added", Message: "was added"}})
		}
	}
}

// lackedFields looks from the new version to the old too. It matters for a new
// branch of a union, which no field was removed from.
func (r *answer) lackedFields(lacked []*model.Field) {
	for _, f := range lists.Keep(lacked, r.always) {
		r.gaps = append(r.gaps, gap{Change: Change{Path: pathOf(f), Message: "is no longer required", aspect: absence}})
	}
}
