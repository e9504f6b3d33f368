package importer_test

import (
	"math/rand/v2"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A sampler draws values by following a JSON Schema, and now and then errs on
// purpose. It knows nothing of the importer, and judges nothing.
type sampler struct {
	*rand.Rand
	root   *jsontree.Node
	errors int  // in a hundred choices
	left   *int // values that may still be drawn, since a schema can recur without end
}

func samples(root *jsontree.Node, n int) []string {
	var values []string
	seen := map[string]bool{}
	for i := range n {
		s := sampler{rand.New(rand.NewPCG(1, uint64(i))), root, []int{0, 3, 15}[i%3], new(2000)}
		if v := s.value(root, 0).String(); !seen[v] {
			seen[v], values = true, append(values, v)
		}
	}
	return values
}

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

func (s sampler) errs() bool { return s.IntN(100) < s.errors }

func (s sampler) anything() *jsontree.Node {
	return jsontree.MustParse(pick(s.Rand, `null`, `true`, `false`, `0`, `1`, `2`, `-1`, `1.5`, `4.0`, `""`, `"a"`, `"b"`, `"ab"`, `"1"`,
		`[]`, `[1]`, `["a","a"]`, `{}`, `{"a":1}`, `{"b":"a","c":null}`))
}

// merged joins a schema with its $ref, its allOf and one branch of each union.
func (s sampler) merged(into, schema *jsontree.Node, depth int) *jsontree.Node {
	for key, v := range schema.Members() {
		switch {
		case depth > 20:
		case key == "$ref":
			target := s.root
			for _, token := range strings.Split(v.Str(), "/")[1:] {
				if i, err := strconv.Atoi(token); err == nil && target.Kind() == jsontree.Array {
					target = target.Items()[i]
				} else {
					target = target.Get(token)
				}
			}
			s.merged(into, target, depth+1)
		case key == "allOf":
			for _, part := range v.Items() {
				s.merged(into, part, depth+1)
			}
		case key == "anyOf" || key == "oneOf":
			s.merged(into, pick(s.Rand, v.Items()...), depth+1)
		case key == "properties" && into.Has(key):
			both := into.Get(key).Clone()
			for name, property := range v.Members() {
				both.Set(name, property)
			}
			into.Set(key, both)
		case key == "required" && into.Has(key):
			into.Set(key, into.Get(key).Clone().Append(v.Items()...))
		default:
			into.Set(key, v)
		}
	}
	return into
}

func (s sampler) value(schema *jsontree.Node, depth int) *jsontree.Node {
	schema = s.merged(jsontree.NewObject(), schema, 0)
	kind := schema.Get("type")
	if kind.Len() > 0 {
		kind = pick(s.Rand, kind.Items()...)
	}
	switch *s.left--; {
	case depth > 0 && s.errs(), depth > 25, *s.left < 0:
		return s.anything()
	case schema.Has("const"):
		return schema.Get("const")
	case schema.Get("enum").Len() > 0:
		return pick(s.Rand, schema.Get("enum").Items()...)
	case kind.Str() == "object", kind == nil && (schema.Has("properties") || depth == 0):
		return s.object(schema, depth)
	case kind.Str() == "array":
		return s.array(schema, depth)
	case kind.Str() == "string":
		return jsontree.NewString(s.text(schema))
	case kind.Str() == "integer", kind.Str() == "number":
		return s.number(schema, kind.Str() == "number")
	case kind.Str() == "boolean":
		return jsontree.NewBool(s.IntN(2) == 0)
	case kind.Str() == "null":
		return jsontree.NewNull()
	}
	return s.anything()
}

func (s sampler) object(schema *jsontree.Node, depth int) *jsontree.Node {
	v, properties := jsontree.NewObject(), schema.Get("properties")
	for _, name := range schema.Get("required").Items() {
		if !s.errs() && (depth < 8 || properties.Len() > 3 || s.IntN(25) > depth) {
			v.Set(name.Str(), s.value(properties.Get(name.Str()), depth+1))
		}
	}
	for name, property := range properties.Members() {
		if !v.Has(name) && s.IntN(2+depth/3) == 0 {
			v.Set(name, s.value(property, depth+1))
		}
	}
	for !schema.Get("additionalProperties").IsFalse() && s.IntN(3+depth) == 0 || s.errs() {
		name := pick(s.Rand, "a", "b", "c", "ab", "extra")
		if schema.Has("propertyNames") && !s.errs() {
			name = s.value(schema.Get("propertyNames"), depth+1).Str()
		}
		v.Set(name, s.value(schema.Get("additionalProperties"), depth+1))
	}
	return v
}

// count returns a small number, or one at or just past a limit.
func (s sampler) count(schema *jsontree.Node, keyword string) int {
	least, _ := strconv.Atoi(schema.Get("min" + keyword).String())
	most, err := strconv.Atoi(schema.Get("max" + keyword).String())
	slip := 0
	if s.IntN(50) < s.errors {
		slip = 1
	}
	if err == nil && most < 5000 && s.IntN(3) == 0 {
		return most + slip
	}
	return max(0, least-slip+s.IntN(3))
}

func (s sampler) array(schema *jsontree.Node, depth int) *jsontree.Node {
	v, prefix := jsontree.NewArray(), schema.Get("prefixItems").Items()
	n := s.count(schema, "Items")
	if depth > 6 && !schema.Has("minItems") {
		n = s.IntN(2)
	}
	for i := range n {
		if i < len(prefix) {
			v.Append(s.value(prefix[i], depth+1))
		} else {
			v.Append(s.value(schema.Get("items"), depth+1))
		}
	}
	return v
}

var formatSamples = map[string]string{
	"date-time": "2031-05-06T07:08:09Z", "date": "2031-05-06", "time": "07:08:09Z", "duration": "P1D", "email": "kim@example.com",
	"hostname": "example.com", "ipv4": "10.0.0.1", "ipv6": "::1", "uri": "https://example.com/a", "uuid": "3f2b8c1e-9d4a-4b6f-8a21-5c7e0d9f1a34",
}

func (s sampler) text(schema *jsontree.Node) string {
	if sample, ok := formatSamples[schema.Get("format").Str()]; ok {
		if s.errs() {
			return "not so"
		}
		return sample
	}
	if schema.Has("pattern") && !s.errs() {
		return rapid.StringMatching(schema.Get("pattern").Str()).Example(s.Int())
	}
	return strings.Repeat(pick(s.Rand, "a", "b", "é", "😀"), s.count(schema, "Length"))
}

func (s sampler) number(schema *jsontree.Node, fractions bool) *jsontree.Node {
	near := []float64{0, 1, 2, 6}
	for _, keyword := range []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"} {
		if limit, err := strconv.ParseFloat(schema.Get(keyword).String(), 64); err == nil && max(limit, -limit) < 1e15 {
			near = append(near, limit, limit, limit+1, limit-1)
		}
	}
	n := pick(s.Rand, near...)
	if fractions && s.IntN(3) == 0 || s.errs() {
		n += 0.5
	}
	return jsontree.NewNumber(strconv.FormatFloat(n, 'f', -1, 64))
}
