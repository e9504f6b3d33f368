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

	"github.com/toolgen-dev/toolgen/internal/lists"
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
		dirs = append(dirs, found...)
	}
	return lists.Distinct(dirs), nil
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
	var top []ast.Node
	for name, data := range files {
		text, _ := decode(data) // loading reports why it failed
		if file, err := parser.ParseFile(name, text); err == nil && len(file.Decls) > 0 {
			top = append(top, yielded(&ast.StructLit{Elts: file.Decls})...)
		} else if toolsLabel.Match(text) {
			return true, nil
		}
	}
	declaresTools := slices.ContainsFunc(ofType[*ast.Field](top), mayNameTools)
	if !declaresTools && ofType[*ast.EmbedDecl](top) != nil { // what it embeds may
		_, err := LoadFiles(dir, files)
		return err == nil, nil
	}
	return declaresTools, nil
}

// mayNameTools is false for patterns alone, as in `tools: [string]: ...`, which
// a folder above the toolsets may hold, and for some other program's list.
func mayNameTools(field *ast.Field) bool {
	_, isList := field.Value.(*ast.ListLit)
	table, isTable := field.Value.(*ast.StructLit)
	isPatterns := isTable && len(table.Elts) > 0 && len(bracesOf(table).patterns) == len(table.Elts)
	return labelName(field.Label) == "tools" && !isList && !isPatterns
}
