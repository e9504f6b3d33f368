package stubs

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/importnames"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A writer writes the stubs for one handler.
type writer struct {
	*program
	target  *implementer
	declare bool // the type is new
	embed   bool // the toolset has an HTTPHandler
	missing []*model.Tool
}

// source returns the declarations, and adds the packages they use to imports.
func (w writer) source(imports importnames.Table) string {
	var b strings.Builder
	name := w.target.named.Obj().Name()
	if w.declare {
		fields := ""
		if w.embed {
			fields = "\n\t*HTTPHandler // from NewHTTPHandler\n"
		}
		fmt.Fprintf(&b, "\n// %[1]s runs the tools.\ntype %[1]s struct{%[2]s}\n\nvar _ Handler = (*%[1]s)(nil)\n", name, fields)
	}
	if len(w.missing) == 0 {
		return b.String()
	}
	qualifier := ""
	if w.target.pkg != w.toolset {
		qualifier = imports.Name(w.toolset.PkgPath) + "."
	}
	context, runtime := imports.Name("context"), imports.Name("github.com/toolgen-dev/toolgen/runtime")
	docs, receiver := w.docs(), w.receiver()
	for _, tool := range w.missing {
		fmt.Fprintf(&b, "\n// %s runs the %s tool.\n", tool.GoName, tool.Name)
		method := w.method(tool)
		if doc := docs[method.Pos()]; doc != nil {
			b.WriteString("//\n")
			for _, line := range doc.List {
				b.WriteString(line.Text + "\n")
			}
		}
		input, output := qualifier+tool.GoName+"Input", qualifier+tool.GoName+"Output"
		fmt.Fprintf(&b, "func (%s) %s(ctx %s.Context, in %s) (%s, error) {\n", receiver, tool.GoName, context, input, output)
		if _, ok := method.Signature().Results().At(0).Type().Underlying().(*types.Struct); ok {
			fmt.Fprintf(&b, "\treturn %s{}, %s.ErrNotImplemented\n}\n", output, runtime)
		} else {
			fmt.Fprintf(&b, "\tvar out %s\n\treturn out, %s.ErrNotImplemented\n}\n", output, runtime)
		}
	}
	return b.String()
}

// docs returns the comments of the generated interfaces' methods, by position.
func (w writer) docs() map[token.Pos]*ast.CommentGroup {
	docs := map[token.Pos]*ast.CommentGroup{}
	for node := range ast.Preorder(fileOf(w.toolset, w.toolset.Types.Scope().Lookup("Handler"))) {
		if field, ok := node.(*ast.Field); ok && field.Doc != nil {
			docs[field.Pos()] = field.Doc
		}
	}
	return docs
}

// receiver follows the type's other methods in its name and in being a pointer.
func (w writer) receiver() string {
	named := w.target.named
	name, pointer := string(unicode.ToLower([]rune(named.Obj().Name())[0])), named.NumMethods() == 0
	for method := range named.Methods() {
		other := method.Signature().Recv()
		if _, ok := other.Type().(*types.Pointer); ok {
			pointer = true
		}
		if !slices.Contains([]string{"", "_", "ctx", "in", "out", "runtime", w.toolset.Name}, other.Name()) {
			name = other.Name()
		}
	}
	text := named.Obj().Name()
	if pointer && !w.target.byValue {
		text = "*" + text
	}
	if parameters := slices.Collect(named.TypeParams().TypeParams()); len(parameters) > 0 {
		text += "[" + strings.Join(lists.Map(parameters, (*types.TypeParam).String), ", ") + "]"
	}
	return name + " " + text
}
