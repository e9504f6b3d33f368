package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/runtime"
)

func writeTools(f *jen.File, set *model.Toolset) {
	f.Anon("embed")
	f.Comment("If this does not compile, the runtime and the toolgen that wrote this file are")
	f.Comment("of different ages: update github.com/toolgen-dev/toolgen in go.mod, and generate again.")
	f.Const().Id("_").Op("=").Qual(runtimePath, "SupportsGeneratedCode2").Line()
	f.Comment("//go:embed tools.json")
	f.Var().Id("toolsJSON").String().Line()
	errors := declareErrors(f, set)
	for _, tool := range set.Tools {
		input, output := tool.GoName+"Input", tool.GoName+"Output"
		f.Var().Id(ToolVar(tool)).Op("=").Qual(runtimePath, "Declaration").Types(jen.Id(input), jen.Id(output)).Add(lines("{", "}",
			keyed("Input", rootCodec(tool.Input, input)),
			keyed("Output", rootCodec(tool.Output, output)),
			keyed("Spec", structLiteral(check.Spec(tool), append(approvalTest(tool), errors.listOf(tool)...)...)),
		)).Line()
	}
}

func rootCodec(t *model.Type, name string) jen.Code {
	if t == nil || t.GoName == name {
		return jen.Id(codecVar(name))
	}
	return codecOf(t)
}

// errorVars names the variable of each declared error. Tools that share a code
// may word it differently; only the first wording has a variable.
type errorVars map[runtime.ErrorInfo]string

func declareErrors(f *jen.File, set *model.Toolset) errorVars {
	vars := errorVars{}
	for _, e := range set.Errors() {
		name := casing.Camel(e.GoName) + "Spec"
		vars[check.ErrorInfo(e)] = name
		f.Var().Id(name).Op("=").Add(declareError(e)).Line()
	}
	return vars
}

func declareError(e *model.Error) jen.Code {
	return jen.Qual(runtimePath, "DeclareError").Call(jen.Id(codecVar(e.GoName)), structLiteral(check.ErrorInfo(e)))
}

// listOf returns the Errors field of a tool's Spec, if it has any.
func (vars errorVars) listOf(tool *model.Tool) []jen.Code {
	if len(tool.Errors) == 0 {
		return nil
	}
	errors := make([]jen.Code, len(tool.Errors))
	for i, e := range tool.Errors {
		if name, ok := vars[check.ErrorInfo(e)]; ok {
			errors[i] = jen.Id(name)
		} else {
			errors[i] = declareError(e)
		}
	}
	return []jen.Code{keyed("Errors", jen.Index().Qual(runtimePath, "ErrorSpec").Add(lines("{", "}", errors...)))}
}
