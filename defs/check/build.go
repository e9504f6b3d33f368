package check

import (
	"reflect"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

type opaque = codec.Type[codec.Opaque]

// A builder makes the calls that declare types.
type builder struct {
	built  map[instance]opaque
	levels int          // of lists and objects that are left to declare; what is in the last is any value
	frame  *codec.Frame // of the struct that is being declared
	exact  bool         // it declares the exactScalars
}

const allLevels = -1

// exactScalars keep the digits and the spelling that a float64 and a time.Time would lose.
var exactScalars = map[string]any{"Number": codec.ExactNumber, "Time": codec.ExactTime}

type instance struct {
	def    *model.Definition
	levels int
}

func newBuilder(levels int) builder { return builder{built: map[instance]opaque{}, levels: levels} }

func (b builder) build(t *model.Type) opaque {
	if t.NeedsNil() {
		return codec.Erase(codec.Nullable(b.nonNull(t)))
	}
	return b.nonNull(t)
}

func (b builder) nonNull(t *model.Type) opaque {
	if IsPII(t) {
		return codec.PII(b.unmarked(t))
	}
	return b.unmarked(t)
}

func (b builder) unmarked(t *model.Type) opaque {
	if t.Kind == model.Ref {
		return b.definition(t.Def)
	}
	if t.Unique { // items are compared with all their defaults filled in
		b.levels = allLevels
	}
	c := Declaration(t)
	if exact, differs := exactScalars[c.Name]; differs && b.exact {
		c.function = exact
	}
	if IsStruct(t) {
		b.frame = codec.NewFrame(len(t.Fields) + len(t.Elems) + len(t.Branches))
		c.Args = append([]any{b.frame}, c.Args...)
	}
	return codec.Erase(b.value(c).Convert(reflect.TypeFor[codec.AnyType]()).Interface().(codec.AnyType))
}

func (b builder) definition(def *model.Definition) opaque {
	key := instance{def, b.levels}
	if _, ok := b.built[key]; !ok {
		forward := codec.Recursive[codec.Opaque]()
		b.built[key] = forward
		b.built[key] = b.nonNull(def.Type)
		codec.Define(forward, b.built[key])
	}
	return b.built[key]
}

func (b builder) part(p Part) opaque {
	switch {
	case p.Beside:
		return b.nonNull(p.Type)
	case b.levels == 1:
		return codec.Erase(codec.Any())
	case b.levels != allLevels:
		b.levels--
	}
	return b.build(p.Type)
}

// value evaluates a Call, or an argument of one.
func (b builder) value(arg any) reflect.Value {
	switch arg := arg.(type) {
	case Call:
		args := make([]reflect.Value, len(arg.Args))
		for i := range args {
			args[i] = b.value(arg.Args[i])
		}
		return reflect.ValueOf(arg.function).Call(args)[0]
	case Receiver:
		return b.value(Call(arg))
	case Body:
		results := reflect.MakeSlice(reflect.SliceOf(arg.Of), len(arg.Calls), len(arg.Calls))
		for i, c := range arg.Calls {
			results.Index(i).Set(b.value(c))
		}
		return results
	case Part:
		return reflect.ValueOf(b.part(arg))
	case Address:
		return reflect.ValueOf(arg.in(b.frame))
	case Verbatim:
		return reflect.ValueOf(string(arg))
	default:
		return reflect.ValueOf(arg)
	}
}
