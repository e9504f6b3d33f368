package gateway

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/runtime"
)

// withoutOwnDefaults leaves the upstream to apply the defaults that it declares itself.
// Some declare one that they never apply, and sending `archived: true` is no harmless edit.
func (f forwarder) withoutOwnDefaults(ctx context.Context, input json.RawMessage, offered *jsontree.Node) json.RawMessage {
	if !f.hasDefaults {
		return input
	}
	call, _ := runtime.CallFrom(ctx)
	value, sent := jsontree.ParseLenient(input), jsontree.ParseLenient(call.Arguments)
	if sent.Kind() != jsontree.Object {
		sent = jsontree.NewObject()
	}
	for _, field := range model.HostFields(f.tool.Input) {
		sent.Set(field.Name, value.Get(field.Name))
	}
	members{root: offered}.dropDefaults(value, sent, schemasOf(offered, offered, nil))
	return value.Compact()
}

// dropDefaults removes each member that was not sent, and has the default of an offered schema that does not require it.
func (m members) dropDefaults(value, sent *jsontree.Node, offered []*jsontree.Node) {
	if sent.Kind() == jsontree.String && value.Kind() != jsontree.String { // it was repaired
		sent = jsontree.ParseLenient([]byte(sent.Str()))
	}
	if sent.Kind() != value.Kind() || offered == nil {
		return
	}
	for i, item := range value.Items()[:min(len(value.Items()), len(sent.Items()))] {
		m.dropDefaults(item, sent.Items()[i], m.within(offered, "items"))
	}
	for _, name := range slices.Clone(value.Keys()) {
		member, given, schemas := value.Get(name), sent.Get(name), m.within(offered, "properties", name)
		isLeftOut := !sent.Has(name) || given.Kind() == jsontree.Null && member.Kind() != jsontree.Null
		if isLeftOut && isDefault(member, schemas) && !isRequired(name, offered) {
			value.Delete(name)
		} else {
			m.dropDefaults(member, given, schemas)
		}
	}
}

func isDefault(value *jsontree.Node, schemas []*jsontree.Node) bool {
	return slices.ContainsFunc(schemas, func(schema *jsontree.Node) bool {
		return schema.Has("default") && schema.Get("default").Sorted().String() == value.Sorted().String()
	})
}

func isRequired(name string, schemas []*jsontree.Node) bool {
	return slices.ContainsFunc(schemas, func(schema *jsontree.Node) bool {
		return slices.ContainsFunc(schema.Get("required").Items(), func(item *jsontree.Node) bool { return item.Str() == name })
	})
}

func hasDefault(t *model.Type) bool {
	return slices.ContainsFunc(t.Fields, func(field *model.Field) bool { return field.Default != "" })
}
