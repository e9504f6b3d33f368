package golang

import (
	"cmp"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// TypeOf returns the Go type of t. Qualify returns the name under which a
// package is imported.
func TypeOf(t *model.Type, qualify func(importPath string) string) string {
	return typeOf(t).text(qualify)
}

// FieldType returns the Go type of a struct field, which also tells whether it
// was given.
func FieldType(f *model.Field, qualify func(importPath string) string) string {
	return fieldType(f).text(qualify)
}

// A goType is the words of a type, some of which come from other packages.
type goType []word

type word struct{ importPath, text string }

func plain(text string) goType { return goType{{text: text}} }

func (g goType) prefixed(text string) goType { return append(plain(text), g...) }

func (g goType) text(qualify func(string) string) string {
	var b strings.Builder
	for _, w := range g {
		if w.importPath != "" {
			b.WriteString(qualify(w.importPath) + ".")
		}
		b.WriteString(w.text)
	}
	return b.String()
}

func (g goType) code() *jen.Statement {
	s := new(jen.Statement)
	for _, w := range g {
		if w.importPath != "" {
			s.Qual(w.importPath, w.text)
		} else {
			s.Id(w.text)
		}
	}
	return s
}

func fieldType(f *model.Field) goType {
	switch {
	case !f.Optional():
		return typeOf(f.Type)
	case f.Type.NeedsNil():
		return append(append(goType{{codecPath, "Maybe"}, {text: "["}}, typeOf(f.Type)...), word{text: "]"})
	default:
		return orNil(f.Type)
	}
}

func typeOf(t *model.Type) goType {
	if t.NeedsNil() {
		return orNil(t)
	}
	return nonNullType(t)
}

// orNil returns a type that holds t, null aside, or nil.
func orNil(t *model.Type) goType {
	if nilable(t) != "" {
		return nonNullType(t)
	}
	return nonNullType(t).prefixed("*")
}

// nilable says how t's Go type can stand for nothing, as the names of the codec's
// functions have it: "Slice", "Map", "Zero", or "" if it needs a pointer.
func nilable(t *model.Type) string {
	switch r, bound := t.Resolve(), boundOf(t); {
	case r.Kind == model.List || r.Kind == model.Any && bound == nil:
		return "Slice"
	case r.IsMap():
		return "Map"
	case bound != nil && bound.ZeroIsNil:
		return "Zero"
	default:
		return ""
	}
}

func nonNullType(t *model.Type) goType {
	switch {
	case t.GoName != "":
		return plain(t.GoName)
	case t.Bound != nil:
		return existingType(t.Bound)
	case t.Kind == model.Ref, takesDefinitionsType(t):
		return plain(t.Def.GoName)
	default:
		return literalType(t)
	}
}

func existingType(bound *model.GoType) goType { return goType{{bound.Path, bound.Name}} }

// literalType spells a type that is not a struct, without its name.
func literalType(t *model.Type) goType {
	switch t.Kind {
	case model.List:
		return typeOf(t.Items).prefixed("[]")
	case model.Object:
		return typeOf(t.Rest).prefixed("map[string]")
	default:
		return goType{scalarType(t)}
	}
}

func scalarType(t *model.Type) word {
	switch t.Kind {
	case model.Any:
		return word{"encoding/json", "RawMessage"}
	case model.Null:
		return word{text: "struct{}"}
	case model.Bool:
		return word{text: "bool"}
	case model.Int:
		return word{text: cmp.Or(t.Sized, "int64")}
	case model.Number:
		return word{text: "float64"}
	case model.String:
		if t.IsTime() {
			return word{"time", "Time"}
		}
		return word{text: "string"}
	default:
		return word{}
	}
}

func isEmptyStruct(t *model.Type) bool {
	return t.Kind == model.Object && len(t.Fields) == 0 && t.Rest == nil && t.Size.Min == 0
}
