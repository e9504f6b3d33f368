package importer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// What keeps an output small.
const (
	maxMembers    = 80  // that an object declares, with those of the objects in it
	maxEnvelope   = 10  // members of an object that only wraps another
	maxListDepth  = 4   // lists directly inside lists
	maxKinds      = 3   // of a union; with more it is any value
	maxMemberNote = 120 // bytes
)

// output returns the type of a successful reply, or nil if it has no content
// that a tool's output can hold.
func (b *requestBuilder) output() *model.Type {
	offered, schemas, mayHaveContent := b.successes()
	media := bestMedia(offered)
	isJSON := httpspec.Encoding(exactMedia(media)) == httpspec.JSONType
	if isJSON && !b.shapeOf(schemas[media]...).binary {
		if len(offered) > 0 && exactMedia(media) == media && !strings.HasPrefix(media, httpspec.JSONType) {
			b.accept(media)
		}
		if !mayHaveContent {
			return nil
		}
		return b.typeOfShape(b.shapeOf(schemas[media]...), true, 0)
	}
	if isJSON {
		media = "*/*"
	}
	b.accept(media)
	if isText(media) {
		return nameless(model.Type{Kind: model.String})
	}
	return nil
}

func (b *requestBuilder) accept(media string) {
	b.Headers = maps.Clone(b.Headers)
	b.Headers["Accept"] = media
}

// saysError matches the JSON of a reply that is described, or whose schema is named, as a failure.
var saysError = regexp.MustCompile(`(?i)error|problem|[/ ]fault|failure|exception|unexpected|rpcStatus`)

// successes returns the media types of the 2xx replies, and their schemas. A
// document often leaves out the content of a reply that has some.
func (b *requestBuilder) successes() (offered []string, schemas map[string][]*place, mayHaveContent bool) {
	all, _ := b.resolve(b.at.child("responses")) // without them the output is any value
	replies := slices.DeleteFunc(all.children(), func(at *place) bool { return !strings.HasPrefix(at.key, "2") })
	if fallback := all.child("default"); len(replies) == 0 && fallback.given() && !saysError.MatchString(fallback.String()) {
		replies = append(replies, fallback)
	}
	schemas, mayHaveContent = map[string][]*place{}, len(replies) == 0
	produces, _ := namesIn(b.inherited("produces"))
	for _, entry := range replies {
		at, err := b.resolve(entry)
		if err != nil {
			b.warn(entry, "%s; the reply is passed on whole", err)
		}
		if entry.key == "204" || entry.key == "205" {
			continue
		}
		mayHaveContent = true
		if schema := at.child("schema"); schema.given() {
			media := bestMedia(produces)
			offered, schemas[media] = append(offered, media), append(schemas[media], schema)
		}
		for _, media := range at.child("content").children() {
			offered, schemas[media.key] = append(offered, media.key), append(schemas[media.key], media.child("schema"))
		}
	}
	return offered, schemas, mayHaveContent && b.Method != "HEAD"
}

// typeOfShape lowers a shape. Unless declare is set, its objects are passed on
// whole, with no members declared.
func (b *requestBuilder) typeOfShape(s shape, declare bool, listDepth int) *model.Type {
	for _, at := range s.broken {
		_, err := b.resolve(at)
		b.warn(at, "%s; that part of the reply is passed on whole", err)
	}
	parts := s.kinds.Split()
	isBareObject := s.kinds == model.Objects && s.objects == nil // how Spring and NestJS write any value
	if len(parts) > maxKinds || listDepth > maxListDepth || isBareObject {
		return anything()
	}
	union := &model.Type{Kind: model.Union}
	for _, k := range parts {
		t := nameless(model.Type{Kind: k.Kind()})
		switch k {
		case model.Integers:
			if s.isUnsigned {
				t.Def.Type.Sized = "uint64"
			}
		case model.Lists:
			t.Def.Type.Items = b.typeOfShape(b.shapeOf(s.items...), declare, listDepth+1)
		case model.Objects:
			t = freeObject()
			if r := b.recordOf(s); r != nil && declare {
				t = ref(b.typeOfRecord(r))
			}
		}
		union.Branches = append(union.Branches, t)
	}
	t := union.Branches[0]
	if len(parts) > 1 {
		t = ref(anonymous(union))
		if s.items == nil && (!declare || b.recordOf(s) == nil) { // many share it, so no one member should name it
			t.Def.Name = casing.Pascal(s.kinds.String())
		}
	}
	t.Nullable = s.nullable
	return t
}

var resultName = regexp.MustCompile(`(?i)(result|response|reply)$`)

func (b *requestBuilder) typeOfRecord(r *record) *model.Definition {
	if def := b.results[r]; def != nil {
		return def
	}
	// An input can have the same schema, with its constraints and under its plain name.
	def := &model.Definition{Name: r.name, Type: &model.Type{Kind: model.Object}}
	if r.name != "" && !resultName.MatchString(r.name) {
		def.Name = definitionName(casing.Pascal(r.name) + "Result")
	}
	b.results[r] = def
	declared := b.declaredIn(r)
	for _, m := range r.members {
		f := &model.Field{Name: m.name, Doc: firstSentence(m.doc), Type: b.typeOfShape(m.shape, declared[b.recordIn(m.shape)], 0)}
		f.Type.PII = m.private || b.shapeOf(m.items...).private || m.kinds == model.Strings && secretMember.MatchString(letters(m.name))
		def.Type.Fields = append(def.Type.Fields, f)
	}
	if r.rest != nil && len(r.members) > 0 {
		def.Type.Rest = anything()
	} else if r.rest != nil {
		def.Type.Rest = b.typeOfShape(*r.rest, declared[b.recordIn(*r.rest)], 0)
	}
	return def
}

// recordIn returns the record of a shape or else of its items, or nil.
func (a *api) recordIn(s shape) *record {
	for range maxListDepth {
		if r := a.recordOf(s); r != nil || s.items == nil {
			return r
		}
		s = a.shapeOf(s.items...)
	}
	return nil
}

// inner returns the records that r holds directly.
func (a *api) inner(r *record) []*record {
	held := lists.Map(r.members, func(m member) *record { return a.recordIn(m.shape) })
	if r.rest != nil {
		held = append(held, a.recordIn(*r.rest))
	}
	return lists.Without(lists.Distinct(held), []*record{nil, r})
}

// weigh counts the members of r and of all that it leads to, up to just past maxMembers.
func (a *api) weigh(r *record) int {
	if r.weight > 0 {
		return r.weight
	}
	seen, total := map[*record]bool{r: true}, 0
	for pending := []*record{r}; len(pending) > 0; pending = pending[1:] {
		total += max(len(pending[0].members), 1)
		if total > maxMembers {
			break
		}
		for _, next := range a.inner(pending[0]) {
			if !seen[next] {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	r.weight = total
	return total
}

// declaredIn chooses the inner records whose members r declares: the lightest
// that fit, and what an envelope wraps. The choice depends on r alone, so each
// schema has one form, whichever tools reach it.
func (a *api) declaredIn(r *record) map[*record]bool {
	declared, left := map[*record]bool{r: true}, maxMembers-len(r.members)
	inner := a.inner(r)
	slices.SortStableFunc(inner, func(x, y *record) int { return cmp.Compare(a.weigh(x), a.weigh(y)) })
	for i, other := range inner {
		isWrapped := i == len(inner)-1 && left >= 0 && len(r.members) <= maxEnvelope
		left -= a.weigh(other)
		declared[other] = left >= 0 || isWrapped || a.weigh(r) <= maxMembers
	}
	return declared
}

var sentenceEnd = regexp.MustCompile(`[^.\s]{2}\.\s|\n\s*\n`)

// firstSentence returns it, if it is short.
func firstSentence(doc string) string {
	if end := sentenceEnd.FindStringIndex(doc); end != nil {
		doc = doc[:end[1]]
	}
	if len(doc) > maxMemberNote {
		return ""
	}
	return strings.Join(strings.Fields(doc), " ")
}
