package golang

import (
	"github.com/dave/jennifer/jen"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
)

const httpcallPath = runtimePath + "/httpcall"

func requestVar(tool *model.Tool) string { return casing.Camel(tool.GoName) + "Request" }

// writeHTTP writes the handler of the tools that have an http key.
func writeHTTP(f *jen.File, set *model.Toolset) {
	f.ImportName(httpcallPath, "httpcall")
	tools := set.HTTPTools()
	f.Comment("HTTPHandler runs each tool that has an http key by making its request. Embed it")
	f.Comment("in a type of your own to add the other tools, or to override one.")
	f.Type().Id("HTTPHandler").Struct(jen.Id("client").Op("*").Qual(httpcallPath, "Client")).Line()

	arguments := []jen.Code{jen.Id("httpAPI, options")}
	for _, tool := range tools {
		arguments = append(arguments, jen.Op("&").Id(requestVar(tool)))
	}
	f.Comment("NewHTTPHandler returns a handler, or an error if a request would have no host.")
	f.Func().Id("NewHTTPHandler").Params(jen.Id("options").Qual(httpcallPath, "Options")).Params(jen.Id("*HTTPHandler"), jen.Error()).Block(
		jen.Id("client, err").Op(":=").Qual(httpcallPath, "New").Add(lines("(", ")", arguments...)),
		jen.If(jen.Id("err != nil")).Block(jen.Return(jen.Nil(), jen.Err())),
		jen.Return(jen.Id("&HTTPHandler{client}"), jen.Nil()),
	).Line()
	f.Var().Id("httpAPI").Op("=").Add(structLiteral(set.HTTP)).Line()

	for _, tool := range tools {
		f.Var().Id(requestVar(tool)).Op("=").Add(structLiteral(*tool.HTTP)).Line()
		line := tool.HTTP.Method + " " + tool.HTTP.Path
		f.Add(httpMethod(tool, tool.GoName, "sends "+line+".", "Call", tool.GoName+"Output")).Line()
		if tool.Effect.Writes() {
			f.Add(httpMethod(tool, "Preview"+tool.GoName, "shows the request that "+tool.GoName+" would send.", "Preview", "string")).Line()
		}
	}
}

func httpMethod(tool *model.Tool, name, doc, function, result string) jen.Code {
	return documented(name+" "+doc, jen.Func().Params(jen.Id("h *HTTPHandler")).Id(name).
		Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("in").Id(tool.GoName+"Input")).Params(jen.Id(result), jen.Error()).
		Block(jen.Return(jen.Qual(httpcallPath, function).Call(jen.Id("ctx, h.client"), jen.Op("&").Id(ToolVar(tool)), jen.Op("&").Id(requestVar(tool)), jen.Id("in")))))
}
