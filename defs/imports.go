package defs

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/load"
)

var standardRoots = []string{
	"crypto", "encoding", "html", "list", "math", "net", "path", "regexp",
	"strconv", "strings", "struct", "text", "time", "tool", "uuid",
}

func importPath(spec *ast.ImportSpec) string {
	path, _, _ := ast.LabelName(spec.Path)
	return path
}

// readImports has CUE's loader find the packages that the toolset imports, and
// those that they import.
func (l *loader) readImports(dir string) {
	config := &load.Config{Dir: dir, Overlay: map[string]load.Source{}}
	for name, data := range l.overlay {
		config.Overlay[filepath.Join(dir, name)] = load.FromBytes(data)
	}
	known := map[string]*pkg{}
	var link func(p *pkg, from *build.Instance)
	link = func(p *pkg, from *build.Instance) {
		for _, file := range p.files {
			for spec := range file.ImportSpecs() {
				path := importPath(spec)
				if root, _, _ := strings.Cut(path, "/"); slices.Contains(standardRoots, root) {
					continue
				}
				if known[path] == nil {
					var instance *build.Instance
					if known[path], instance = l.readImport(spec, from, config); known[path] != nil {
						link(known[path], instance)
					}
				}
				l.packages[spec] = known[path]
			}
		}
	}
	link(l.main, nil)
}

func (l *loader) readImport(spec *ast.ImportSpec, from *build.Instance, config *load.Config) (*pkg, *build.Instance) {
	path := importPath(spec)
	hint := "check the path; a package outside CUE's standard library needs a cue.mod (`cue mod init`, `cue mod tidy`)"
	if root, _, _ := strings.Cut(path, "/"); !strings.Contains(root, ".") || strings.HasPrefix(root, ".") || strings.Contains(path, "...") {
		l.errorf(spec.Path.Pos(), nearest(path, standardRoots, "write a package's full path, such as example.com/shop/types"),
			"there is no package %q", path)
		return nil, nil
	}
	var instance *build.Instance
	if from != nil {
		instance = from.LookupImport(path)
	}
	if instance == nil {
		instance = load.Instances([]string{path}, config)[0]
	}
	if instance.Err != nil {
		reason := strings.Join(strings.Fields(cueerrors.Details(instance.Err, &cueerrors.Config{Cwd: config.Dir})), " ")
		l.errorf(spec.Path.Pos(), hint, "cannot import %q: %s", path, reason)
		return nil, nil
	}
	var files []*ast.File
	for _, found := range instance.BuildFiles {
		name, err := filepath.Rel(config.Dir, found.Filename)
		data, given := l.overlay[name]
		if err == nil && !given {
			data, err = os.ReadFile(found.Filename)
		}
		if err != nil {
			l.errorf(spec.Path.Pos(), hint, "cannot import %q: %v", path, err)
		} else if file := l.parse(filepath.Join(l.dir, name), data); file != nil {
			l.checkImportedAttributes(file)
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		l.errorf(spec.Path.Pos(), hint, "cannot import %q: it has no usable files", path)
		return nil, nil
	}
	return newPackage(files), instance
}
