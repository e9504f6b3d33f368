package check

import (
	"reflect"
	"strconv"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// A Call is a call of a function of package codec, which declares a type, a part
// of one or a constraint. The generator writes the call out, and this package
// makes it, with [codec.Opaque] for the Go types.
type Call struct {
	Name string
	// Each argument is plain data, a [Verbatim], a [Part], an [Address], a [Body]
	// or another Call. A method's first is a [Receiver].
	Args []any

	function any
}

func call(name string, function any, args ...any) Call { return Call{name, args, function} }

// A Receiver is the Call on whose result a method is called.
type Receiver Call

// Verbatim is a pattern or some JSON, which reads best without Go's escapes.
type Verbatim string

// A Part is the declaration of a type inside another.
type Part struct {
	Type *model.Type
	// Beside says that it is no item or field but a key or a branch, and never null.
	Beside bool
}

// An Address is that of a field of the Go struct that is being declared.
type Address struct {
	GoName string

	in func(*codec.Frame) any
}

func field(goName string, i int) Address {
	return Address{goName, func(f *codec.Frame) any { return &f.Fields[i] }}
}

// A Body is the calls that declare the fields of a Go struct.
type Body struct {
	Of    reflect.Type // what each call returns
	Calls []Call
}

// Declaration returns the call that declares t, null and @pii aside. t is no reference.
func Declaration(t *model.Type) Call {
	switch {
	case t.Kind == model.Null:
		return call("Null", codec.Null)
	case model.IsScalar(t):
		return scalar(t)
	case t.Kind == model.List:
		return call("List", codec.List[codec.Opaque], Part{Type: t.Items}).with(rules(t))
	case t.Kind == model.Tuple:
		return call("Tuple", (*codec.Frame).Tuple, elements(t)).with(rules(t))
	case t.IsMap():
		return call("Map", codec.Map[codec.Opaque], Part{Type: t.Rest}).with(objectRules(t))
	case t.Kind == model.Object:
		return call("Struct", (*codec.Frame).Struct, members(t))
	case t.Kind == model.Union:
		return union(t)
	default:
		return call("Any", codec.Any)
	}
}

func (c Call) with(rules []Call) Call {
	for _, rule := range rules {
		c.Args = append(c.Args, rule)
	}
	return c
}

func scalar(t *model.Type) Call {
	switch {
	case t.Kind == model.Bool:
		if only, ok := t.OnlyBool(); ok {
			return call("Exactly", codec.Exactly[bool], only)
		}
		return call("Bool", codec.Bool[bool])
	case t.Kind == model.Number:
		return call("Number", codec.Number[float64]).with(rules(t))
	case t.Kind == model.Int:
		return call("Int", integers[t.Sized]).with(rules(t))
	case t.IsTime():
		return call("Time", codec.Time).with(rules(t))
	case len(t.Enum) > 0:
		return call("Enum", codec.Enum[string], arguments[string](model.Texts(t.Enum))...)
	default:
		return call("String", codec.String[string]).with(rules(t))
	}
}

var integers = map[string]any{
	"":     codec.Int[int64],
	"int8": codec.Int[int8], "int16": codec.Int[int16], "int32": codec.Int[int32], "int64": codec.Int[int64],
	"uint8": codec.Int[uint8], "uint16": codec.Int[uint16], "uint32": codec.Int[uint32], "uint64": codec.Int[uint64],
}

// ItemField names the Go field of a tuple's item.
func ItemField(i int) string { return "Item" + strconv.Itoa(i+1) }

func elements(t *model.Type) Body {
	var calls []Call
	for i, elem := range t.Elems {
		calls = append(calls, call("Item", codec.Item[codec.Opaque], field(ItemField(i), i), Part{Type: elem}))
	}
	if t.Items != nil {
		rest := Address{"Rest", func(f *codec.Frame) any { return f.More }}
		calls = append(calls, call("MoreItems", codec.MoreItems[codec.Opaque], rest, Part{Type: t.Items}))
	}
	return Body{reflect.TypeFor[codec.Element](), calls}
}

func members(t *model.Type) Body {
	var calls []Call
	for i, f := range t.Fields {
		member := fieldMember(f, field(f.GoName, i))
		if f.Host {
			member = call("Host", codec.Host, member)
		}
		calls = append(calls, member)
	}
	if t.Rest != nil {
		extra := Address{"Extra", func(f *codec.Frame) any { return f.Extra }}
		calls = append(calls, call("Extra", codec.Extra[codec.Opaque], extra, Part{Type: t.Rest}))
	}
	return Body{reflect.TypeFor[codec.Member](), append(calls, objectRules(t)...)}
}

func fieldMember(f *model.Field, at Address) Call {
	switch part := (Part{Type: f.Type}); {
	case f.Required:
		return call("Required", codec.Required[codec.Opaque], f.Name, at, part)
	case f.Optional():
		return call("Optional", codec.OptionalSlice[codec.Opaque], f.Name, at, part)
	default:
		return call("Defaulted", codec.Defaulted[codec.Opaque], f.Name, at, part, Verbatim(f.Default))
	}
}

func objectRules(t *model.Type) []Call {
	if t.Keys == nil || t.Rest == nil {
		return rules(t)
	}
	// A key stays one of Go's strings, whatever Go type its definition has.
	keys := t.Keys.Unnamed()
	keys.Time = false
	return append([]Call{call("Keys", codec.Keys, Part{keys, true})}, rules(t)...)
}

func union(t *model.Type) Call {
	tag, tags := t.StringTags()
	body := Body{Of: reflect.TypeFor[codec.Branch]()}
	for i, branch := range t.Branches {
		var goName string
		if i < len(t.GoFields) { // the types that are only judged have no names
			goName = t.GoFields[i]
		}
		body.Calls = append(body.Calls, call("Case", codec.SliceCase[codec.Opaque], arguments[string](tags[i], field(goName, i), Part{branch, true})...))
	}
	switch {
	case tag != "":
		return call("TaggedUnion", (*codec.Frame).TaggedUnion, tag, body)
	case t.Exclusive:
		return call("ExclusiveUnion", (*codec.Frame).ExclusiveUnion, body)
	default:
		return call("Union", (*codec.Frame).Union, body)
	}
}

// IsPII reports whether t, or a definition that it refers to, is marked @pii.
func IsPII(t *model.Type) bool { return t.PII || t.Kind == model.Ref && IsPII(t.Def.Type) }

// IsStruct reports whether t is declared over the fields of a Go struct.
func IsStruct(t *model.Type) bool {
	return t.Kind == model.Tuple || t.Kind == model.Union || t.Kind == model.Object && !t.IsMap()
}
