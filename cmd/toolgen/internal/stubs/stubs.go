// Package stubs adds the methods that a toolset's handler lacks. It only ever
// adds: to the end of a file that has the imports for them, or in a new file.
package stubs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/importnames"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// defaultType names the handler that is declared when there is none.
const defaultType = "Service"

// A Result tells what Add did.
type Result struct {
	Type    string   // the handler, such as desk.Desk
	File    string   // where the methods went; empty if none was missing
	Methods []string // those that were added
}

// Add gives the toolset's handler a stub for each tool that it has no method
// for. With no typeName, the handler is the type that is given to Tools, or else
// the one with most of the methods. One that does not exist is declared. The
// error is [model.Diagnostics] when a method is there but does not fit.
func Add(ctx context.Context, set *model.Toolset, typeName string) (Result, error) {
	p, err := load(ctx, set.Dir)
	if err != nil {
		return Result{}, err
	}
	target, err := p.choose(typeName)
	if err != nil {
		return Result{}, err
	}
	w := writer{program: p, target: target, embed: len(set.HTTPTools()) > 0}
	if target == nil && typeName == "" && len(set.HTTPTools()) == len(set.Tools) {
		return Result{Type: p.toolset.Name + ".HTTPHandler"}, nil
	}
	if target == nil {
		if w.target, err = p.newImplementer(cmp.Or(typeName, defaultType)); err != nil {
			return Result{}, err
		}
		w.declare = true
	}
	if w.missing, err = w.findMissing(set); err != nil {
		return Result{}, err
	}
	result := Result{Type: w.target.String()}
	if len(w.missing) == 0 && !w.declare {
		return result, nil
	}
	result.Methods = lists.Map(w.missing, func(tool *model.Tool) string { return tool.GoName })
	result.File, err = w.write()
	return result, err
}

func (p *program) newImplementer(name string) (*implementer, error) {
	if !token.IsIdentifier(name) || p.toolset.Types.Scope().Lookup(name) != nil {
		return nil, fmt.Errorf("found no handler, and cannot declare one named %s; give another name with --type", name)
	}
	object := types.NewTypeName(token.NoPos, p.toolset.Types, name, nil)
	return &implementer{pkg: p.toolset, named: types.NewNamed(object, types.NewStruct(nil, nil), nil)}, nil
}

// method returns Handler's method for a tool, or nil.
func (p *program) method(tool *model.Tool) *types.Func {
	object, _, _ := types.LookupFieldOrMethod(p.handler, false, nil, tool.GoName)
	method, _ := object.(*types.Func)
	return method
}

// findMissing returns the tools that need a stub. One with an http key needs none.
func (w writer) findMissing(set *model.Toolset) ([]*model.Tool, error) {
	var tools, overHTTP []*model.Tool
	var problems model.Diagnostics
	for _, tool := range set.Tools {
		switch want, has := w.method(tool), w.target.member(tool.GoName); {
		case want == nil:
			return nil, errNotGenerated(set.Dir)
		case has == nil && tool.HTTP != nil:
			overHTTP = append(overHTTP, tool)
		case has == nil:
			tools = append(tools, tool)
		case !isMethodLike(has, want):
			problems.Errorf(w.position(has),
				fmt.Sprintf("it has to be a method %[1]s(context.Context, %[1]sInput) (%[1]sOutput, error)", tool.GoName),
				"%s.%s cannot run the %s tool", w.target, tool.GoName, tool.Name)
		}
	}
	if len(overHTTP) > 0 && !w.declare {
		problems.Errorf(w.position(w.target.named.Obj()), "embed *HTTPHandler, which makes its request, and get one from NewHTTPHandler",
			"%s cannot run the %s tool", w.target, overHTTP[0].Name)
	}
	return tools, problems.Err()
}

func isMethodLike(member types.Object, want *types.Func) bool {
	_, isMethod := member.(*types.Func)
	return isMethod && types.Identical(member.Type(), want.Type())
}

func (w writer) position(object types.Object) model.Pos {
	at := w.target.pkg.Fset.Position(object.Pos())
	return model.Pos{File: at.Filename, Line: at.Line, Column: at.Column}
}

// write puts the stubs into the handler's package, and returns the file's path.
func (w writer) write() (string, error) {
	if !w.declare {
		home := w.home()
		imports := importsOf(w.target.pkg.TypesInfo, home)
		had := len(imports)
		if text := w.source(imports); len(imports) == had {
			path := w.target.pkg.Fset.File(home.Pos()).Name()
			return path, appendTo(path, text)
		}
	}
	imports := importnames.Table{}
	source, err := imports.AddTo([]byte("package " + w.target.pkg.Name + "\n" + w.source(imports)))
	if err == nil {
		source, err = format.Source(source)
	}
	if err != nil {
		return "", err
	}
	base := "handlers"
	if len(w.missing) == 1 && !w.declare {
		base = casing.Snake(w.missing[0].GoName) + "_handler"
	}
	dir, name := w.target.pkg.Dir, base+".go"
	for n := 2; folder.Exists(filepath.Join(dir, name)); n++ {
		name = base + strconv.Itoa(n) + ".go"
	}
	_, err = folder.Create(dir, map[string][]byte{name: source})
	return filepath.Join(dir, name), err
}

// home is the hand-written file with the last of the handler's tool methods, or
// else the one that declares it.
func (w writer) home() *ast.File {
	home := fileOf(w.target.pkg, w.target.named.Obj())
	for method := range w.target.named.Methods() {
		if other, _, _ := types.LookupFieldOrMethod(w.handler, false, nil, method.Name()); other != nil {
			if file := fileOf(w.target.pkg, method); !ast.IsGenerated(file) {
				home = file
			}
		}
	}
	return home
}

func importsOf(info *types.Info, file *ast.File) importnames.Table {
	table := importnames.Table{}
	for _, spec := range file.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if name := info.PkgNameOf(spec); name != nil && name.Name() != "_" && name.Name() != "." {
			table[path] = name.Name()
		}
	}
	return table
}

// appendTo adds text to the end of a file, in that file's line endings.
func appendTo(path, text string) error {
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(string(old), "\n") {
		text = "\n" + text
	}
	if strings.Contains(string(old), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
