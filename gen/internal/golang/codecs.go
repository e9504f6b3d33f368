package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
)

func writeCodecs(f *jen.File, types []declaration) {
	var recursive []jen.Code
	for _, d := range types {
		name := codecVar(d.name)
		switch {
		case d.alias && d.ofTool:
		case d.recursive:
			f.Var().Id(name).Op("=").Qual(codecPath, "Recursive").Types(jen.Id(d.name)).Call().Line()
			recursive = append(recursive, call("Define", jen.Id(name), declaredCodec(d)))
		default:
			f.Var().Id(name).Op("=").Add(declaredCodec(d)).Line()
		}
		if !d.alias && !d.internal && d.typ.Bound == nil && (d.errorCode == "" || !isEmptyStruct(d.typ)) {
			writeMethods(f, d)
		}
	}
	if len(recursive) > 0 {
		f.Func().Id("init").Params().Block(recursive...)
	}
}

func writeMethods(f *jen.File, d declaration) {
	method := func(receiver jen.Code, name string) *jen.Statement {
		return f.Func().Params(jen.Id("v").Add(receiver)).Id(name)
	}
	delegate := func(name string) jen.Code {
		return returns(call("Of", jen.Id(codecVar(d.name)), jen.Id("&v")).Dot(name).Call())
	}
	setter := func(name, function string) {
		body := returns(call(function, jen.Id(codecVar(d.name)), jen.Id("data"), jen.Id("v")))
		method(jen.Id("*"+d.name), name).Params(jen.Id("data []byte")).Error().Add(body).Line()
	}
	f.Comment("Validate reports the constraints that v breaks.")
	method(jen.Id(d.name), "Validate").Params().Error().Add(delegate("Validate")).Line()
	if t := d.typ; isEmptyStruct(t) || !check.IsStruct(t) && t.Kind != model.List && !t.IsMap() {
		return // encoding/json has these right by itself
	}
	method(jen.Id(d.name), "MarshalJSON").Params().Id("([]byte, error)").Add(delegate("Marshal")).Line()
	setter("UnmarshalJSON", "Unmarshal")
	if d.output {
		f.Comment("FillFromJSON sets v from JSON that may have more members, which it drops.")
		setter("FillFromJSON", "Fill")
	}
}

func declaredCodec(d declaration) jen.Code {
	if d.alias {
		return nonNullCodec(d.typ)
	}
	return literalCodec(d.typ)
}

// codecOf returns an expression for the codec of typeOf(t).
func codecOf(t *model.Type) *jen.Statement {
	if !t.NeedsNil() {
		return nonNullCodec(t)
	}
	return call("Nullable"+nilable(t), nonNullCodec(t))
}

func nonNullCodec(t *model.Type) *jen.Statement {
	if t.GoName != "" {
		return jen.Id(codecVar(t.GoName))
	}
	return literalCodec(t)
}

// literalCodec spells a codec out, where nonNullCodec would use its variable.
func literalCodec(t *model.Type) *jen.Statement {
	code := unmarkedCodec(t)
	// What holds a recursive type is declared before that is known to be personal.
	markedAlready := t.Kind == model.Ref && t.Bound == nil && check.IsPII(t.Def.Type) && !t.Def.Recursive
	if check.IsPII(t) && !markedAlready {
		return call("PII", code)
	}
	return code
}

func unmarkedCodec(t *model.Type) *jen.Statement {
	switch {
	case t.Kind == model.Ref && t.Bound == nil:
		return jen.Id(codecVar(t.Def.GoName))
	case boundOf(t) != nil:
		return boundCodec(t)
	case isEmptyStruct(t):
		return callFor("Empty", plain(t.GoName))
	default:
		return declare(t, nonNullType(t), t.GoName != "")
	}
}
