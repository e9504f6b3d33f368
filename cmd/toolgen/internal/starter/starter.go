// Package starter writes a first toolset that works as it is: definitions,
// generated code, handlers, a test and an MCP server.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/folder"
)

//go:embed files
var sources embed.FS

// Options say what a starter is called and where it gets toolgen from.
type Options struct {
	Module   string // path of a new module; by default the package's name
	Checkout string // toolgen's source; by default where this program came from
}

// A Starter is what was written.
type Starter struct {
	Package    string
	ImportPath string
	Files      []string
	Setup      [][]string // go commands to run in the folder before it builds
	NeedsURL   bool       // those commands fetch toolgen, and must first be told from where
}

// Create writes a starter into dir, with a go.mod unless dir is in a module. If
// any of its files exists, it writes none.
func Create(dir string, options Options) (*Starter, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := checkVacant(dir); err != nil {
		return nil, err
	}
	s := &Starter{Package: folder.PackageName(dir)}
	files := map[string][]byte{}
	if err := s.joinModule(dir, options, files); err != nil {
		return nil, err
	}
	if err := s.render(files); err != nil {
		return nil, err
	}
	set, err := defs.LoadFiles(dir, map[string][]byte{"tools.cue": files["tools.cue"]})
	if err != nil {
		return nil, err
	}
	generated, err := gen.Generate(set, gen.Options{})
	if err != nil {
		return nil, err
	}
	maps.Copy(files, generated)

	files[defs.SchemaFile] = []byte(strings.Replace(defs.Schema, "\npackage toolgen\n", "\n// toolgen itself does not read this file.\n\npackage "+s.Package+"\n", 1))
	if _, ok := folder.Holding(dir, "cue.mod"); !ok { // CUE's language server wants a module
		files["cue.mod/module.cue"] = []byte("module: \"cue.example\"\nlanguage: version: \"v0.17.0\"\n")
	}
	if !folder.Exists(filepath.Join(dir, ".gitignore")) {
		files[".gitignore"] = []byte("/data/\n")
	}
	s.Files, err = folder.Create(dir, files)
	return s, err
}

func (s *Starter) render(files map[string][]byte) error {
	return fs.WalkDir(sources, "files", func(source string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var text bytes.Buffer
		if err := template.Must(template.ParseFS(sources, source)).Execute(&text, s); err != nil {
			return err
		}
		name := strings.TrimSuffix(strings.TrimPrefix(source, "files/"), ".tmpl")
		files[name] = text.Bytes()
		if path.Ext(name) == ".go" {
			files[name], err = format.Source(text.Bytes())
		}
		return err
	})
}

// checkVacant refuses a folder that holds another package.
func checkVacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name()); ext == ".go" || ext == ".cue" {
			return fmt.Errorf("nothing was written, because %s is there already and the starter is a package of its own; name a new folder, as in toolgen init tools",
				filepath.Join(dir, entry.Name()))
		}
	}
	return nil
}
