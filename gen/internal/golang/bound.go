package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen/internal/binding"
)

// boundOf returns the existing Go type that holds t, by its own @go or by that
// of its definition, or nil.
func boundOf(t *model.Type) *model.GoType {
	switch {
	case t.Bound != nil || t.Def == nil:
		return t.Bound
	case t.Kind == model.Ref || takesDefinitionsType(t):
		return boundOf(t.Def.Type)
	default:
		return nil
	}
}

// takesDefinitionsType reports whether a narrowed scalar has its definition's Go type.
func takesDefinitionsType(t *model.Type) bool {
	return t.Def != nil && t.GoName == "" && scalarType(t) == scalarType(t.Def.Type.Resolve())
}

// boundCodec declares t, which is held in an existing Go type. A struct, a slice
// or a map is reached in place; anything else is converted.
func boundCodec(t *model.Type) *jen.Statement {
	goType, parts := nonNullType(t), t.Unnamed()
	if t.Bound != nil && t.Bound.Fitted != nil {
		parts = t.Bound.Fitted.Unnamed()
	}
	if parts.Kind == model.List || parts.IsMap() || check.IsStruct(parts) {
		return declare(parts, goType, true)
	}
	parts.PII = false
	if natural := scalarType(parts); len(goType) == 1 && goType[0] == natural {
		return literalCodec(parts)
	}
	return callFor("Bound", goType, literalCodec(parts))
}

// nameImports tells f the names of the packages of set's bound types, where known.
func nameImports(f *jen.File, set *model.Toolset) {
	for _, use := range binding.Uses(set) {
		for t := range use.Bound.Fitted.All() {
			if t.Bound != nil && t.Bound.Package != "" {
				f.ImportName(t.Bound.Path, t.Bound.Package)
			}
		}
	}
}
