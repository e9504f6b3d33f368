package defs

import (
	"bytes"
	"errors"
	"fmt"
	gotoken "go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// A source is the text behind positions.
type source struct {
	name string
	text string
}

// A pkg is a CUE package: the toolset's own, or one that it imports.
type pkg struct {
	name     string
	files    []*ast.File
	root     *node
	declared map[string]bool // top-level names, which every file can refer to
}

func (l *loader) pos(p token.Pos) model.Pos {
	src, ok := l.sources[p.File()]
	if !ok {
		return model.Pos{File: l.dir}
	}
	position := p.Position()
	return model.Pos{File: src.name, Line: position.Line, Column: position.Column}
}

// text returns a node as it is written, cut short to fit a message.
func (l *loader) text(n ast.Node) string {
	src := l.sources[n.Pos().File()].text
	from, to := n.Pos().Offset(), n.End().Offset()
	if from >= to || to > len(src) {
		return "this value"
	}
	if strings.HasPrefix(src[to-1:], "_|_") { // the parser ends it after one byte
		to += len("|_")
	}
	return shorten(strings.Join(strings.Fields(src[from:min(to, from+400)]), " "))
}

func shorten(s string) string {
	if runes := []rune(s); len(runes) > 60 {
		return string(runes[:57]) + "..."
	}
	return s
}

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

// parse reports a file's syntax errors, and returns nil if it has any or asks
// to be ignored.
func (l *loader) parse(name string, data []byte) *ast.File {
	text, err := decode(data)
	if bytes.ContainsRune(text, '\r') && !bytes.ContainsRune(text, '\n') {
		// To CUE that is one line, so the first comment would hide all the rest.
		l.problems.Errorf(model.Pos{File: name}, "save it with LF or CRLF line ends", "the file's lines end in CR alone")
		return nil
	}
	var file *ast.File
	if err == nil {
		file, err = parser.ParseFile(name, text)
	}
	for _, e := range cueerrors.Errors(err) {
		at := e.Position().Position()
		format, args := e.Msg()
		l.problems.Errorf(model.Pos{File: name, Line: at.Line, Column: at.Column}, "", format, args...)
	}
	if err != nil || len(file.Decls) == 0 {
		return nil
	}
	l.sources[file.Pos().File()] = source{name, string(text)}
	l.steps += 2 * len(text)
	for _, decl := range file.Preamble() {
		if attr, ok := decl.(*ast.Attribute); ok {
			switch attr.Name() {
			case "ignore":
				return nil
			case "if":
				l.errorf(attr.Pos(), "remove it, or leave the file out with @ignore()", "build tags are not supported")
			}
		}
	}
	return file
}

// parseFolder parses those of files that are directly in the given folder,
// which is named relative to the toolset's.
func (l *loader) parseFolder(folder string, files map[string][]byte) []*ast.File {
	var parsed []*ast.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if filepath.Dir(name) == folder && isCUE(filepath.Base(name)) {
			if file := l.parse(filepath.Join(l.dir, name), files[name]); file != nil {
				parsed = append(parsed, file)
			}
		}
	}
	return parsed
}

func (l *loader) readPackages() error {
	files := l.parseFolder(".", l.overlay)
	if len(l.problems) > 0 {
		return nil
	}
	if len(files) == 0 {
		return fmt.Errorf("%w in %s; run `toolgen init` to start a toolset", ErrNoToolset, l.dir)
	}
	if files = l.onePackage(files); len(files) == 0 {
		return nil
	}
	dir, err := filepath.Abs(l.dir)
	if err != nil {
		return err
	}
	inherited, err := l.parentFiles(dir, files[0].PackageName())
	if err != nil {
		return err
	}
	l.main = newPackage(append(files, inherited...))
	l.readImports(dir)
	return nil
}

func packageClause(file *ast.File) *ast.Package {
	for _, decl := range file.Preamble() {
		if clause, ok := decl.(*ast.Package); ok && clause.Name.Name != "_" {
			return clause
		}
	}
	return nil
}

func declares(file *ast.File, name string) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		field, ok := decl.(*ast.Field)
		if !ok {
			return false
		}
		label, _, _ := ast.LabelName(field.Label)
		return label == name
	})
}

// onePackage returns the files of the folder's package. Like CUE, it passes
// over files without a package clause, but not if they were meant to count.
func (l *loader) onePackage(files []*ast.File) []*ast.File {
	first, name := (*ast.Package)(nil), "tools"
	if i := slices.IndexFunc(files, func(f *ast.File) bool { return packageClause(f) != nil }); i >= 0 {
		first = packageClause(files[i])
		name = first.Name.Name
		if !gotoken.IsIdentifier(name) {
			l.errorf(first.Name.Pos(), "choose a name of letters and digits that is no Go keyword",
				"%s cannot be the name of the generated Go package", name)
		}
	}
	var own []*ast.File
	for _, file := range files {
		switch clause := packageClause(file); {
		case clause == nil && (first == nil || declares(file, "tools") || declares(file, "toolgen")):
			l.errorf(file.Pos(), "start it with a line such as `package "+name+"`", "the file has no package clause")
		case clause == nil:
		case clause.Name.Name != name:
			l.errorf(clause.Name.Pos(), "a folder holds one toolset, so use one name or move this file",
				"package %s differs from package %s at %s", clause.Name.Name, name, l.pos(first.Pos()))
		default:
			own = append(own, file)
		}
	}
	return own
}

// parentFiles returns the package's files in the folders above dir, which CUE
// counts as part of it up to the root of its module.
func (l *loader) parentFiles(dir, name string) ([]*ast.File, error) {
	var parents []string
	for up := "."; !l.isModuleRoot(dir, up); parents = append(parents, up) {
		if at := filepath.Join(dir, up); at == filepath.Dir(at) {
			return nil, nil
		}
		up = filepath.Join(up, "..")
	}
	var inherited []*ast.File
	for _, up := range parents {
		onDisk, err := readFolder(filepath.Join(dir, up))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		files := map[string][]byte{}
		for base, data := range onDisk {
			files[filepath.Join(up, base)] = data
		}
		maps.Copy(files, l.overlay)
		for _, file := range l.parseFolder(up, files) {
			if file.PackageName() == name {
				inherited = append(inherited, file)
			}
		}
	}
	return inherited, nil
}

func (l *loader) isModuleRoot(dir, up string) bool {
	_, given := l.overlay[filepath.Join(up, "cue.mod", "module.cue")]
	_, err := os.Stat(filepath.Join(dir, up, "cue.mod"))
	return given || err == nil
}

func newPackage(files []*ast.File) *pkg {
	p := &pkg{name: files[0].PackageName(), files: files, root: &node{}, declared: map[string]bool{}}
	for _, file := range files {
		decls := file.Decls[len(file.Preamble()):]
		body := &ast.StructLit{Lbrace: file.Pos(), Elts: decls}
		p.root.terms = append(p.root.terms, term{expr: body, scope: &scope{pkg: p}})
		for _, decl := range decls {
			if field, ok := decl.(*ast.Field); ok {
				if name, isIdent, _ := ast.LabelName(field.Label); isIdent {
					p.declared[name] = true
				}
			}
		}
	}
	return p
}
