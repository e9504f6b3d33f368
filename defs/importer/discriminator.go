package importer

import (
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// withTag holds a branch to the values that a discriminator's mapping gives it,
// since many documents say them nowhere else. The discriminator stands beside the
// union, or in a schema that the branch extends.
func (r *reading) withTag(branch *schema) *schema {
	target, err := r.document.resolve(branch.at)
	if err != nil || target == branch.at {
		return branch
	}
	objects := r.document.shapeOf(branch.at).objects
	_, members, _ := membersIn(objects)
	for _, owner := range append([]*place{r.s.at}, objects...) {
		at := owner.child("discriminator")
		tag, values := at.Get("propertyName").Str(), r.document.mappedTo(at.child("mapping"), target)
		narrows := func(member *place) bool { return r.document.admitsMoreThan(member, values) }
		if values != nil && members[tag] != nil && lists.All(members[tag], narrows) {
			constants := jsontree.NewObject().Set("enum", jsontree.NewStrings(values...))
			tagged := r.schema(at.with(jsontree.NewObject().Set("properties", jsontree.NewObject().Set(tag, constants))))
			return &schema{at: branch.at, parts: []*schema{branch, tagged}}
		}
	}
	return branch
}

// withChildren turns a discriminator's base into the union of the schemas that its
// mapping names. If that may not be all of them, the base stays, as an open object.
func (d *document) withChildren(schema *place) *place {
	base, err := d.resolve(schema)
	if err != nil || schema.Len() > 1 || !isBase(base) || base.parent == nil {
		return schema
	}
	refs := d.refsToChildren(base)
	if len(refs) == 0 || len(refs) > model.MaxBranches {
		return schema
	}
	return base.child("discriminator").with(jsontree.NewObject().Set("oneOf", jsontree.NewArray(refs...)))
}

// refsToChildren returns a $ref to each schema in a base's mapping. It returns nil
// if one does not extend the base, or if another beside the base does.
func (d *document) refsToChildren(base *place) (refs []*jsontree.Node) {
	mapped := map[*jsontree.Node]bool{}
	for _, entry := range base.child("discriminator").child("mapping").children() {
		if base.parent.Has(entry.Str()) { // a name
			entry = entry.with(jsontree.NewString("#" + base.parent.child(entry.Str()).pointer()))
		}
		child, err := d.target(entry)
		if err != nil || !d.extends(child, base) {
			return nil
		}
		if !mapped[child.Node] {
			refs = append(refs, jsontree.NewObject().Set("$ref", entry.Node))
		}
		mapped[child.Node] = true
	}
	isUnmapped := func(other *place) bool {
		return !mapped[other.Node] && other.Node != base.Node && other.Has("allOf") && d.extends(other, base)
	}
	if refs == nil || slices.ContainsFunc(base.parent.children(), isUnmapped) {
		return nil
	}
	return refs
}

func (d *document) extends(schema, base *place) bool {
	return slices.ContainsFunc(d.shapeOf(schema).objects, func(part *place) bool { return part.Node == base.Node })
}

// mappedTo returns the keys of a mapping that name a schema, or refer to it.
func (d *document) mappedTo(mapping, schema *place) (keys []string) {
	for _, entry := range mapping.children() {
		if target, err := d.target(entry); err == nil && target.Node == schema.Node || entry.Str() == givenName(schema) {
			keys = append(keys, entry.key)
		}
	}
	return keys
}

// admitsMoreThan reports whether a member's schema plainly admits the texts, and others too.
func (d *document) admitsMoreThan(member *place, texts []string) bool {
	member, _ = d.resolve(member) // a fault is reported with the member
	listed, isEnum := namesIn(member.child("enum"))
	if isEnum {
		return len(listed) > len(texts) && lists.Without(texts, listed) == nil
	}
	return declaredIn(member) == model.Strings && !member.first("enum", "const", "pattern", "allOf", "anyOf", "oneOf").given()
}
