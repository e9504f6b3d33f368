package gateway

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
)

// checkUndeclared refuses the members of an open input by which a call would get
// round its CUE: one that a server could take for a declared one, and an argument
// of the offered schema, which may be nil, that the CUE does not have.
func checkUndeclared(input json.RawMessage, declared *model.Type, offered *jsontree.Node) error {
	value, err := jsontree.Parse(input)
	if err == nil {
		err = members{root: offered}.check(value, alternatives(declared), schemasOf(offered, offered, nil))
	}
	if err == nil {
		return nil
	}
	return &runtime.Refusal{ErrorInfo: runtime.ErrorInfo{
		Code: runtime.CodeInvalidArguments, Category: runtime.CategoryNominal, Message: "The tool was not run: " + err.Error() + ".",
	}}
}

// members walks a value beside the types and the offered schemas that it may be of.
type members struct{ root *jsontree.Node }

func (m members) check(value *jsontree.Node, types []*model.Type, offered []*jsontree.Node) error {
	if !slices.ContainsFunc(types, func(t *model.Type) bool { return t.Kind != model.Any }) {
		return nil
	}
	for i, item := range value.Items() {
		if err := m.check(item, itemTypes(types, i), m.within(offered, "items")); err != nil {
			return err
		}
	}
	for name, member := range value.Members() {
		declared, rest := memberTypes(types, name)
		if declared == nil && rest != nil {
			if err := checkName(name, types, offered); err != nil {
				return err
			}
		}
		if err := m.check(member, lists.Distinct(append(declared, rest...)), m.within(offered, "properties", name)); err != nil {
			return err
		}
	}
	return nil
}

// checkName judges the name of a member that none of the objects declares.
func checkName(name string, objects []*model.Type, offered []*jsontree.Node) error {
	for _, object := range objects {
		for _, field := range object.Fields {
			if object.Rest != nil && looksLike(field.Name, name) {
				return fmt.Errorf("write %q as %q", name, field.Name)
			}
		}
	}
	for _, schema := range offered {
		for property := range schema.Get("properties").Members() {
			if looksLike(property, name) {
				return fmt.Errorf("the argument %q is not allowed here", name)
			}
		}
	}
	return nil
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

// looksLike is how the laxest of JSON decoders match names. A leading sign, as in _id, counts.
func looksLike(a, b string) bool {
	return strings.EqualFold(a, b) ||
		a != "" && b != "" && strings.EqualFold(a[:1]+withoutSeparators.Replace(a[1:]), b[:1]+withoutSeparators.Replace(b[1:]))
}

// alternatives returns the types other than unions that t, which may be nil, stands for.
func alternatives(t *model.Type) []*model.Type {
	if t == nil {
		return nil
	}
	return lists.Map(model.Alternatives(t), func(a model.Alternative) *model.Type { return a.Type })
}

func itemTypes(candidates []*model.Type, i int) (types []*model.Type) {
	for _, list := range candidates {
		item := list.Items
		if i < len(list.Elems) {
			item = list.Elems[i]
		}
		types = append(types, alternatives(item)...)
	}
	return lists.Distinct(types)
}

// memberTypes returns the types of the fields with a name, and those of undeclared members.
func memberTypes(objects []*model.Type, name string) (declared, rest []*model.Type) {
	for _, object := range objects {
		if field := object.Field(name); field != nil {
			declared = append(declared, alternatives(field.Type)...)
		}
		rest = append(rest, alternatives(object.Rest)...)
	}
	return declared, rest
}

// within returns the schemas under these keys of any of the given ones.
func (m members) within(schemas []*jsontree.Node, keys ...string) (found []*jsontree.Node) {
	for _, schema := range schemas {
		found = append(found, schemasOf(m.root, descend(schema, keys), nil)...)
	}
	return lists.Distinct(found)
}

func descend(node *jsontree.Node, keys []string) *jsontree.Node {
	for _, key := range keys {
		node = node.Get(key)
	}
	return node
}

// schemasOf adds to found a schema, and those that it refers to or is made of.
func schemasOf(root, schema *jsontree.Node, found []*jsontree.Node) []*jsontree.Node {
	if schema == nil || slices.Contains(found, schema) {
		return found
	}
	found = append(found, schema)
	if ref := schema.Get("$ref").Str(); strings.HasPrefix(ref, "#") {
		found = schemasOf(root, descend(root, strings.Split(ref, "/")[1:]), found)
	}
	for _, keyword := range []string{"allOf", "anyOf", "oneOf"} {
		for _, part := range schema.Get(keyword).Items() {
			found = schemasOf(root, part, found)
		}
	}
	return found
}
