// Package templates renders the generated files that a team may shape: the
// handler interfaces, the test helpers, TOOLS.md and files of the team's own.
//
// A team's folder holds text/template files. NAME.tmpl renders the file NAME,
// and {{define "BLOCK"}} in any of them replaces one of the [Blocks].
package templates

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template/parse"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// Extension ends the name of every template file.
const Extension = ".tmpl"

// usualExtensions are those that people give templates. A file with one of the
// others must not be passed over in silence.
var usualExtensions = []string{Extension, ".tpl", ".gotmpl", ".gotpl"}

// toolPlaceholder in a template's name makes it render once for each tool.
const toolPlaceholder = "{tool}"

//go:embed builtin
var builtinFS embed.FS

// A Set is the built-in templates with a team's own laid over them.
type Set struct {
	folder  fs.FileInfo // the team's, or nil
	files   []file
	defined map[string]*parse.Tree // the blocks, and the team's helpers
}

// A file is a template that renders a file.
type file struct {
	name    string // slash-separated, without Extension
	tree    *parse.Tree
	builtin bool
}

func (f file) perTool() bool { return strings.Contains(f.name, toolPlaceholder) }

// Builtin returns the built-in templates alone.
func Builtin() *Set { return builtin() }

var builtin = sync.OnceValue(func() *Set {
	fsys, _ := fs.Sub(builtinFS, "builtin")
	s, err := parseFolder(fsys, "builtin")
	if err != nil {
		panic(err)
	}
	for i := range s.files {
		s.files[i].builtin = true
	}
	return s
})

// Folder returns a toolset's template folder: override if it is not empty, else
// the one that the CUE names, else "".
func Folder(toolset *model.Toolset, override string) string {
	named := toolset.Options.Templates
	if override != "" || named == "" || filepath.IsAbs(named) {
		return cmp.Or(override, named)
	}
	return filepath.Join(toolset.Dir, named)
}

// For loads the templates of the toolset's [Folder], if it has one.
func For(toolset *model.Toolset, override string) (*Set, error) {
	dir := Folder(toolset, override)
	if dir == "" {
		return Builtin(), nil
	}
	s, err := Load(dir)
	if override == "" && errors.Is(err, fs.ErrNotExist) {
		var problems model.Diagnostics
		problems.Errorf(toolset.Pos, "the path under toolgen: templates: starts from the folder of the CUE files", "%v", err)
		return nil, problems
	}
	return s, err
}

// Load reads the templates in dir and its subfolders. The error is
// [model.Diagnostics] when they are at fault.
func Load(dir string) (*Set, error) {
	folder, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("reading the template folder: %w", err)
	}
	team, err := parseFolder(os.DirFS(dir), dir)
	if err != nil {
		return nil, err
	}
	s := &Set{folder: folder, files: slices.Concat(builtin().files, team.files), defined: maps.Clone(builtin().defined)}
	maps.Copy(s.defined, team.defined)
	if err := s.check().Err(); err != nil {
		return nil, err
	}
	return s, nil
}

// wouldRead reports whether [Load] would take the file at a path for a template.
func (s *Set) wouldRead(file string) bool {
	if !looksLikeTemplate(file) {
		return false
	}
	for dir, _ := filepath.Abs(file); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, s.folder) {
			return true
		}
	}
	return false
}

func looksLikeTemplate(name string) bool {
	return slices.Contains(usualExtensions, strings.ToLower(path.Ext(name)))
}

// parseFolder parses every template in fsys, which messages know as dir.
func parseFolder(fsys fs.FS, dir string) (*Set, error) {
	s := &Set{defined: map[string]*parse.Tree{}}
	var problems model.Diagnostics
	found := false
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		ext, editorLock := path.Ext(name), strings.HasPrefix(path.Base(name), ".#")
		if err != nil || entry.IsDir() || editorLock || !looksLikeTemplate(name) {
			return err
		}
		found = true
		if ext != Extension {
			problems.Errorf(model.Pos{File: filepath.Join(dir, name)}, "rename it to "+strings.TrimSuffix(path.Base(name), ext)+Extension,
				"this looks like a template, but its name does not end in %s", Extension)
			return nil
		}
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		if err != nil {
			return err
		}
		problems = append(problems, s.add(filepath.Join(dir, name), strings.TrimSuffix(name, Extension), string(unixLines(text)))...)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the template folder %s: %w", dir, err)
	}
	if !found {
		problems.Errorf(model.Pos{File: dir}, "a template's name ends in "+Extension, "the template folder holds no template")
	}
	return s, problems.Err()
}

func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

// add parses the template at source, which renders the file name.
func (s *Set) add(source, name, text string) (problems model.Diagnostics) {
	if !utf8.ValidString(text) {
		problems.Errorf(model.Pos{File: source}, "save it as UTF-8", "the template is not UTF-8 text")
		return problems
	}
	top := parse.New(source)
	top.Mode = parse.SkipFuncCheck // check names the nearest function
	trees := map[string]*parse.Tree{}
	if _, err := top.Parse(text, "", "", trees); err != nil {
		return model.Diagnostics{syntaxProblem(source, err)}
	}
	if !parse.IsEmptyTree(top.Root) {
		s.files = append(s.files, file{name: name, tree: top})
	}
	delete(trees, source)
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if first, ok := s.defined[name]; ok {
			problems.Errorf(start(trees[name]), "keep one of them", "%q is already defined at %s", name, start(first))
			continue
		}
		s.defined[name] = trees[name]
	}
	return problems
}
