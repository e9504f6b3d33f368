package templates

import (
	"bytes"
	"errors"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// goFile completes what a template wrote: it adds the package clause if there
// is none, and the imports that were asked for, and formats the whole.
func (r *renderer) goFile(text []byte) ([]byte, model.Diagnostics) {
	clause := ""
	if !startsWithPackage(text) {
		clause = "package " + r.toolset.Package + "\n"
		if dir := path.Dir(r.name); dir != "." {
			clause = "package " + path.Base(dir) + "\n"
		}
	}
	source := slices.Concat([]byte(clause), text)
	r.dropUnusedImports(source)
	if complete, err := r.imports.AddTo(source); err == nil {
		if formatted, err := format.Source(complete); err == nil {
			return formatted, nil
		}
	}
	return nil, model.Diagnostics{r.invalidGo(source, len(clause))}
}

// dropUnusedImports lets a template name a package at its top, for a branch that
// some toolsets never reach.
func (r *renderer) dropUnusedImports(source []byte) {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		return // invalidGo tells of it
	}
	used := map[string]bool{}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil { // the file declares no such name here
				used[name.Name] = true
			}
		}
	}
	maps.DeleteFunc(r.imports, func(_, name string) bool { return !used[name] })
}

func startsWithPackage(text []byte) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), text, nil, 0)
	_, first, _ := s.Scan()
	return first == token.PACKAGE
}

// invalidGo blames the template text that led to source's first syntax error.
// The template's own output begins at the offset skip.
func (r *renderer) invalidGo(source []byte, skip int) model.Diagnostic {
	d := model.Diagnostic{Pos: start(r.file.tree), Severity: model.SeverityError, Message: r.name + " would not be valid Go"}
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		d.Hint = "check the paths given to import"
		return d
	}
	offset := min(list[0].Pos.Offset, len(bytes.TrimRight(source, " \t\n"))-1)
	lineStart := bytes.LastIndexByte(source[:offset], '\n') + 1
	line, _, _ := bytes.Cut(source[lineStart:], []byte("\n"))
	d.Message += ": " + list[0].Msg
	d.Hint = "the line came out as: " + strings.TrimSpace(string(line))
	if strings.HasPrefix(list[0].Msg, "imports must appear") {
		d.Hint = `name a package where it is used, as in {{import "log/slog"}}.Info`
	}

	t := tracer{left: offset - skip, texts: map[*byte]placedText{}, pos: d.Pos}
	for _, tree := range append(slices.Collect(maps.Values(r.set.defined)), r.file.tree) {
		if tree != builtin().defined[tree.Name] && (tree != r.file.tree || !r.file.builtin) {
			t.index(tree, tree.Root)
		}
	}
	_ = r.execute(&t)
	d.Pos = t.pos
	return d
}

// A tracer finds the last of the team's template text before an offset in the
// output. It can because text/template writes each text node's own slice.
type tracer struct {
	left  int // bytes until the offset
	texts map[*byte]placedText
	pos   model.Pos
}

type placedText struct {
	tree *parse.Tree
	node *parse.TextNode
}

func (t *tracer) index(tree *parse.Tree, list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			if len(node.Text) > 0 {
				t.texts[&node.Text[0]] = placedText{tree, node}
			}
		case *parse.IfNode:
			branch = node.BranchNode
		case *parse.RangeNode:
			branch = node.BranchNode
		case *parse.WithNode:
			branch = node.BranchNode
		}
		t.index(tree, branch.List)
		t.index(tree, branch.ElseList)
	}
}

func (t *tracer) Write(p []byte) (int, error) {
	if len(p) > 0 && t.left >= 0 {
		if text, ok := t.texts[&p[0]]; ok {
			at := *text.node
			at.Pos += parse.Pos(min(t.left, len(p)))
			t.pos = position(text.tree, &at)
		}
	}
	t.left -= len(p)
	return len(p), nil
}
