package defs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
)

// Find returns the folders that patterns name, in order and once each. DIR is
// that folder, and DIR/... is every folder at or below it whose CUE declares
// tools. As the go command does, the search passes over testdata, vendor and
// names that start with a dot or an underscore.
func Find(patterns ...string) ([]string, error) {
	return FindAlso(nil, patterns...)
}

// FindAlso is like [Find], but DIR/... takes in the folders that also accepts too.
func FindAlso(also func(dir string) bool, patterns ...string) ([]string, error) {
	var dirs []string
	for _, pattern := range patterns {
		found, err := find(pattern, also)
		if err != nil {
			return nil, err
		}
		for _, dir := range found {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs, nil
}

func find(pattern string, also func(dir string) bool) ([]string, error) {
	root, recursive := filepath.Clean(pattern), false
	if filepath.Base(root) == "..." {
		root, recursive = filepath.Dir(root), true
	}
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the toolset's folder, %s", root, filepath.Dir(root))
	}
	if !recursive {
		return []string{root}, nil
	}
	var dirs []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if path != "." && passedOver(entry.Name()) {
			return fs.SkipDir
		}
		dir := filepath.Join(root, path)
		ok, err := holdsTools(dir)
		if ok || also != nil && also(dir) {
			dirs = append(dirs, dir)
		}
		return err
	})
	if err == nil && len(dirs) == 0 {
		err = fmt.Errorf("no CUE under %s declares tools", root)
	}
	return dirs, err
}

func passedOver(folder string) bool {
	return strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_") ||
		slices.Contains([]string{"cue.mod", "node_modules", "testdata", "vendor"}, folder)
}

// toolsLabel finds a toolset with a syntax error, so that the error is reported.
var toolsLabel = regexp.MustCompile(`\btools"?\s*:`)

func holdsTools(dir string) (bool, error) {
	files, err := readFolder(dir)
	if err != nil {
		return false, err
	}
	var top topLevel
	for name, data := range files {
		text, _ := decode(data) // loading reports why it failed
		if file, err := parser.ParseFile(name, text); err == nil && len(file.Decls) > 0 {
			top.read(file.Decls)
		} else if toolsLabel.Match(text) {
			return true, nil
		}
	}
	if !top.declaresTools && top.embedsReference {
		_, err := LoadFiles(dir, files)
		return err == nil, nil
	}
	return top.declaresTools, nil
}

// A topLevel is what the syntax of a package tells of its tools.
type topLevel struct{ declaresTools, embedsReference bool }

func (top *topLevel) read(decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.Field:
			if name, _, _ := ast.LabelName(decl.Label); name == "tools" && mayNameTools(decl.Value) {
				top.declaresTools = true
			}
		case *ast.Comprehension:
			top.embed(decl.Value)
		case *ast.EmbedDecl:
			top.embed(decl.Expr)
		}
	}
}

func (top *topLevel) embed(expr ast.Expr) {
	if body, ok := expr.(*ast.StructLit); ok {
		top.read(body.Elts)
	} else {
		top.embedsReference = true
	}
}

// mayNameTools is false for patterns alone, as in `tools: [string]: ...`, which
// a folder above the toolsets may hold, and for some other program's list.
func mayNameTools(expr ast.Expr) bool {
	switch x := expr.(type) {
	case *ast.ListLit:
		return false
	case *ast.StructLit:
		return len(x.Elts) == 0 || slices.ContainsFunc(x.Elts, func(decl ast.Decl) bool {
			field, ok := decl.(*ast.Field)
			if !ok {
				return true
			}
			_, isPattern := field.Label.(*ast.ListLit)
			return !isPattern
		})
	}
	return true
}
