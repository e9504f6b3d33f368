package defs

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// toolsField finds `tools:` without parsing, so that a toolset with a syntax
// error is still found, and the error reported. It may stand in a comprehension.
// A pattern alone, as in `tools: [string]: ...`, declares no tool.
var toolsField = regexp.MustCompile(`(?m)^("?tools"?\s*:\s*[^\s[]|(for|if)\s.*\{\s*(\n\s*//.*)*\s*tools\s*:)`)

// Find returns the folders that patterns name, in order and once each. DIR is
// that folder, and DIR/... is every folder at or below it whose CUE declares
// tools. As the go command does, the search passes over testdata, vendor and
// names that start with a dot or an underscore.
func Find(patterns ...string) ([]string, error) {
	var dirs []string
	for _, pattern := range patterns {
		found, err := find(pattern)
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

func find(pattern string) ([]string, error) {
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
		if ok {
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

func holdsTools(dir string) (bool, error) {
	files, err := readFolder(dir)
	for _, data := range files {
		if text, err := decode(data); err == nil && toolsField.Match(text) {
			return true, nil
		}
	}
	return false, err
}
