package importer

import (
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
