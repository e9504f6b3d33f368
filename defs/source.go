package defs

import (
	"bytes"
	"fmt"
	gotoken "go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
	"golang.org/x/mod/module"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/defs/model"
)

var standardRoots = []string{
	"crypto", "encoding", "html", "list", "math", "net", "path", "regexp",
	"strconv", "strings", "struct", "text", "time", "tool", "uuid",
}

// sources are a toolset's files and those that it imports, and the problems
// found in them so far.
type sources struct {
	dir, absolute string
	texts         map[*token.File]string
	packages      map[*token.File]*build.Instance
	main          *build.Instance
	problems      model.Diagnostics
	limit         int       // of the values that they expand to
	at            token.Pos // the last place that was read

	declared map[*build.Instance]map[string][]*ast.Field // at the top of each package
}

func newSources(dir string) *sources {
	return &sources{
		dir: dir, limit: defaultMaxValues,
		texts: map[*token.File]string{}, packages: map[*token.File]*build.Instance{}, declared: map[*build.Instance]map[string][]*ast.Field{},
	}
}

// files yields those of the toolset and of all that it imports.
func (s *sources) files(yield func(*build.Instance, *ast.File) bool) {
	for _, instance := range append(s.main.Dependencies(), s.main) {
		for _, file := range instance.Files {
			if !yield(instance, file) {
				return
			}
		}
	}
}

// clause returns the place of the toolset's package clause.
func (s *sources) clause() token.Pos {
	i := slices.IndexFunc(s.main.Files, func(f *ast.File) bool { return filepath.Dir(f.Filename) == s.absolute })
	return packageClause(s.main.Files[max(i, 0)]).Pos()
}

func (s *sources) pos(p token.Pos) model.Pos {
	name, err := filepath.Rel(s.absolute, p.Filename())
	if err != nil {
		return model.Pos{File: s.dir}
	}
	at := p.Position()
	return model.Pos{File: filepath.Join(s.dir, name), Line: at.Line, Column: at.Column}
}

// text returns a node as it is written, cut short to fit a message.
func (s *sources) text(n ast.Node) string {
	if n == nil {
		return "this value"
	}
	text := s.texts[n.Pos().File()]
	from, to := n.Pos().Offset(), n.End().Offset()
	if from >= to || to > len(text) {
		return "this value"
	}
	if strings.HasPrefix(text[to-1:], "_|_") { // the parser ends it after one byte
		to += len("|_")
	}
	return shorten(strings.Join(strings.Fields(text[from:min(to, from+400)]), " "))
}

// isOwn reports whether a position is in the toolset's package and not in an import.
func (s *sources) isOwn(at token.Pos) bool { return s.packages[at.File()] == s.main }

// isCUE reports whether a file of this name counts, by the cue command's rules.
func isCUE(name string) bool {
	stem, ok := strings.CutSuffix(name, ".cue")
	return ok && name != SchemaFile && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") &&
		!strings.HasSuffix(stem, "_test") && !strings.HasSuffix(stem, "_tool")
}

func readFolder(dir string) (map[string][]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, entry := range entries {
		if !entry.IsDir() && isCUE(entry.Name()) {
			if files[entry.Name()], err = os.ReadFile(filepath.Join(dir, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

func decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// readSources has CUE's loader find the package in a folder that holds the given files.
func readSources(dir string, files map[string][]byte) (*sources, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := newSources(dir)
	s.absolute = importable(absolute, files)
	overlay, own := s.overlay(files)
	heads := s.parseOwn(own, parser.ImportsOnly)
	if len(heads) == 0 && len(s.problems) == 0 {
		return nil, fmt.Errorf("%w in %s; run `toolgen init` to start a toolset", ErrNoToolset, dir)
	}
	name := s.packageName(choose(len(s.problems) == 0, heads, nil))
	if len(s.problems) > 0 {
		return nil, s.problems.Err()
	}
	s.main = load.Instances([]string{"."}, &load.Config{Dir: s.absolute, Package: name, Overlay: overlay, ParseFile: s.parse})[0]
	if s.main.Err != nil {
		s.parseOwn(own, 0) // CUE stops at the first file with a syntax error
		if len(s.problems) == 0 {
			s.reportCUE(s.main.Err)
		}
	}
	return s, s.problems.Err()
}

// importable returns the folder in which CUE is to find the toolset. Within a
// module it takes none whose name, such as "my shop", has no place in an import path.
func importable(absolute string, files map[string][]byte) string {
	_, isRoot := files[filepath.Join("cue.mod", "module.cue")]
	if _, err := os.Stat(filepath.Join(absolute, "cue.mod")); err == nil || isRoot || module.CheckImportPath(filepath.Base(absolute)) == nil {
		return absolute
	}
	return filepath.Join(filepath.Dir(absolute), "toolgen-toolset")
}

// overlay returns what CUE is to see in place of the disk, and the text of the
// files in the toolset's own folder. Both are by absolute path.
func (s *sources) overlay(files map[string][]byte) (map[string]load.Source, map[string][]byte) {
	overlay, own := map[string]load.Source{}, map[string][]byte{}
	onDisk, _ := os.ReadDir(s.absolute) // the folder need not exist
	for _, entry := range onDisk {
		if !entry.IsDir() && filepath.Ext(entry.Name()) == ".cue" {
			overlay[filepath.Join(s.absolute, entry.Name())] = load.FromString("@ignore()\n")
		}
	}
	for name, data := range files {
		path, at := filepath.Join(s.absolute, name), model.Pos{File: filepath.Join(s.dir, name)}
		if filepath.Ext(name) != ".cue" {
			overlay[path] = load.FromBytes(data)
		}
		if !isCUE(filepath.Base(name)) {
			continue
		}
		text, err := decode(data)
		if err != nil {
			s.problems.Errorf(at, "save it as UTF-8", "%v", err)
		} else if bytes.ContainsRune(text, '\r') && !bytes.ContainsRune(text, '\n') {
			// To CUE that is one line, so the first comment would hide all the rest.
			s.problems.Errorf(at, "save it with LF or CRLF line ends", "the file's lines end in CR alone")
		}
		overlay[path] = load.FromBytes(text)
		if filepath.Dir(name) == "." {
			own[path] = text
		}
	}
	return overlay, own
}

// parse keeps each file's text, from which comments are read.
func (s *sources) parse(name string, source any, config parser.Config) (*ast.File, error) {
	config.Mode &^= parser.ParseComments
	file, err := parser.ParseFile(name, source, config)
	if text, ok := source.([]byte); ok && err == nil {
		s.texts[file.Pos().File()] = string(text)
	}
	return file, err
}

// parseOwn returns the files that are neither empty nor ask to be ignored.
func (s *sources) parseOwn(texts map[string][]byte, mode parser.Mode) (files []*ast.File) {
	for _, path := range slices.Sorted(maps.Keys(texts)) {
		file, err := parser.ParseFile(path, texts[path], mode)
		if err == nil && packageClause(file) == nil {
			file, err = parser.ParseFile(path, texts[path])
		}
		for _, e := range cueerrors.Errors(err) {
			format, args := e.Msg()
			s.errorf(e.Position(), "", format, args...)
		}
		if err == nil && len(file.Decls) > 0 && named("ignore", ofType[*ast.Attribute](file.Preamble())) == nil {
			files = append(files, file)
		}
	}
	return files
}

func packageClause(file *ast.File) *ast.Package {
	for _, decl := range file.Preamble() {
		if clause, ok := decl.(*ast.Package); ok && clause.Name.Name != "_" {
			return clause
		}
	}
	return nil
}

// packageName returns the name of the folder's package. Like CUE, it passes
// over files without a package clause, but not if they were meant to count.
func (s *sources) packageName(files []*ast.File) string {
	first, name := (*ast.Package)(nil), "tools"
	if i := slices.IndexFunc(files, func(f *ast.File) bool { return packageClause(f) != nil }); i >= 0 {
		first = packageClause(files[i])
		name = first.Name.Name
		if !gotoken.IsIdentifier(name) {
			s.errorf(first.Name.Pos(), "choose a name of letters and digits that is no Go keyword",
				"%s cannot be the name of the generated Go package", name)
		}
	}
	for _, file := range files {
		switch clause := packageClause(file); {
		case clause == nil && (first == nil || len(fieldsNamed(file.Decls, "tools"))+len(fieldsNamed(file.Decls, "toolgen")) > 0):
			s.errorf(file.Pos(), "start it with a line such as `package "+name+"`", "the file has no package clause")
		case clause != nil && clause.Name.Name != name:
			s.errorf(clause.Name.Pos(), "a folder holds one toolset, so use one name or move this file",
				"package %s differs from package %s at %s", clause.Name.Name, name, s.pos(first.Pos()))
		}
		s.checkImports(file)
	}
	return name
}

func (s *sources) checkImports(file *ast.File) {
	for spec := range file.ImportSpecs() {
		path := labelName(spec.Path)
		root, _, _ := strings.Cut(path, "/")
		if !slices.Contains(standardRoots, root) && (!strings.Contains(root, ".") || strings.HasPrefix(root, ".")) {
			s.errorf(spec.Path.Pos(), nearest(path, standardRoots, "write a package's full path, such as example.com/shop/types"),
				"there is no package %q", path)
		}
	}
}
