package golang

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// declare writes out the declaration of t, which is held in the given Go type.
func declare(t *model.Type, held goType, isNamed bool) *jen.Statement {
	c := check.Declaration(t)
	args := arguments(c, held)
	switch {
	case len(t.GoEnum) > 0 && t.Kind == model.String:
		return callWithConstants("Enum", t)
	case len(t.GoEnum) > 0:
		return callFor(c.Name, held, callWithConstants("OneOf", t))
	case model.IsScalar(t) && !t.IsTime():
		return callFor(c.Name, held, args...)
	case isNamed && (t.Kind == model.List || t.IsMap()):
		return callFor("Named"+c.Name, held, args...)
	default:
		return call(c.Name, args...)
	}
}

// callCode writes out a call inside the declaration of owner.
func callCode(c check.Call, owner goType) *jen.Statement {
	if len(c.Args) == 0 {
		return call(c.Name)
	}
	switch first := c.Args[0].(type) {
	case json.Number:
		return callWithNumbers(c.Name, c.Args)
	case check.Receiver:
		c.Args = c.Args[1:]
		return callCode(check.Call(first), owner).Dot(c.Name).Call(arguments(c, owner)...)
	default:
		return call(variant(c), arguments(c, owner)...)
	}
}

// variant names the function that suits how a part's Go type stands for nothing.
func variant(c check.Call) string {
	for _, arg := range c.Args {
		switch part, isPart := arg.(check.Part); {
		case isPart && c.Name == "Case":
			return nilable(part.Type) + c.Name
		case isPart && c.Name == "Optional" && part.Type.NeedsNil():
			return "OptionalNullable"
		case isPart && c.Name == "Optional":
			return c.Name + nilable(part.Type)
		}
	}
	return c.Name
}

func arguments(c check.Call, owner goType) []jen.Code {
	codes := make([]jen.Code, len(c.Args))
	for i, arg := range c.Args {
		codes[i] = argument(arg, owner)
	}
	return codes
}

func argument(arg any, owner goType) jen.Code {
	switch arg := arg.(type) {
	case check.Call:
		return callCode(arg, owner)
	case check.Part:
		if arg.Beside {
			return nonNullCodec(arg.Type)
		}
		return codecOf(arg.Type)
	case check.Address:
		return jen.Id("&v." + arg.GoName)
	case check.Body:
		var calls []jen.Code
		for _, c := range arg.Calls {
			calls = append(calls, callCode(c, owner))
		}
		list := jen.Index().Add(typeName(arg.Of))
		return jen.Func().Params(jen.Id("v").Op("*").Add(owner.code())).Add(list).Block(jen.Return(list.Clone().Add(lines("{", "}", calls...))))
	case check.Verbatim:
		return raw(string(arg))
	}
	if arg == codec.Unbounded {
		return jen.Qual(codecPath, "Unbounded")
	}
	return literal(reflect.ValueOf(arg))
}

func call(name string, args ...jen.Code) *jen.Statement {
	return jen.Qual(codecPath, name).Call(args...)
}

func callFor(name string, t goType, args ...jen.Code) *jen.Statement {
	return jen.Qual(codecPath, name).Types(t.code()).Call(args...)
}

// raw writes a pattern or some JSON between backquotes, if it can stand there.
func raw(text string) jen.Code {
	if strconv.CanBackquote(text) && printable(text) == text {
		return jen.Id("`" + text + "`")
	}
	return jen.Lit(text)
}
