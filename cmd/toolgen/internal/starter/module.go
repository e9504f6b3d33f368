package starter

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/toolgen-dev/toolgen/internal/checkout"
	"github.com/toolgen-dev/toolgen/internal/folder"
)

const (
	toolgenModule = checkout.Module
	toolgenTool   = toolgenModule + "/cmd/toolgen"
	anyVersion    = "v0.0.0" // stands beside a replace line
)

// starterModules are those of toolgen's modules that the starter imports, by
// their folders in a checkout.
var starterModules = []string{".", "runtime/adapter/mcp", "runtime/store/sqlite"}

func modulePath(dir string) string { return path.Join(toolgenModule, dir) }

// A source is where a module gets toolgen: a version that the go command can
// fetch, or a checkout. The zero value is an unknown one.
type source struct{ version, checkout string }

// builtFrom returns this program's source. Tests replace it.
var builtFrom = func() source {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == toolgenModule && info.Main.Sum != "" && info.Main.Replace == nil {
		return source{version: info.Main.Version}
	}
	// A release knows no paths of its source, but may still lie where make put it.
	_, thisFile, _, _ := runtime.Caller(0)
	program, _ := os.Executable()
	for _, file := range []string{thisFile, program} {
		if root, ok := folder.Holding(filepath.Dir(file), "go.mod"); ok && filepath.IsAbs(file) && checkout.Is(root) {
			return source{checkout: root}
		}
	}
	return source{}
}

// findSource returns the checkout in dir, or else what this program was built from.
func findSource(dir string) (source, error) {
	if dir == "" {
		return builtFrom(), nil
	}
	if !checkout.Is(dir) {
		return source{}, fmt.Errorf("%s is not a checkout of toolgen: it has no go.mod of %s", dir, toolgenModule)
	}
	dir, err := filepath.Abs(dir)
	return source{checkout: dir}, err
}

// fetchFromGit leaves it to the user to say where toolgen's source is.
func (s *Starter) fetchFromGit() {
	s.NeedsURL = true
	get := []string{"go", "get"}
	for _, dir := range starterModules {
		get = append(get, modulePath(dir)+"@main")
	}
	s.Setup = [][]string{get, {"go", "mod", "edit", "-tool=" + toolgenTool}, {"go", "mod", "tidy"}}
}

// joinModule finds the starter's import path, and makes a module if there is none.
func (s *Starter) joinModule(dir string, options Options, files map[string][]byte) error {
	root, found := folder.Holding(dir, "go.mod")
	if !found || options.Module != "" {
		return s.newModule(options, files)
	}
	file, err := checkout.ReadModule(root)
	if err != nil {
		return err
	}
	within, err := filepath.Rel(root, dir)
	if err != nil {
		return err
	}
	s.ImportPath = path.Join(file.Module.Mod.Path, filepath.ToSlash(within))
	if err := module.CheckImportPath(s.ImportPath); err != nil {
		return fmt.Errorf("choose another folder: %w", err)
	}

	// The module's go.mod is the user's, so they get the commands that change it.
	from := sourceIn(file)
	if from == (source{}) {
		if from, err = findSource(options.Checkout); err != nil {
			return err
		}
	}
	if from == (source{}) {
		s.fetchFromGit()
		return nil
	}
	var edits []string
	for _, dir := range starterModules {
		name := modulePath(dir)
		if name == file.Module.Mod.Path || requiredVersion(file, name) != "" {
			continue
		}
		edits = append(edits, "-require="+name+"@"+cmp.Or(from.version, anyVersion))
		if from.checkout != "" {
			edits = append(edits, "-replace="+name+"="+from.folder(dir))
		}
	}
	if !slices.ContainsFunc(file.Tool, func(t *modfile.Tool) bool { return t.Path == toolgenTool }) {
		edits = append(edits, "-tool="+toolgenTool)
	}
	if len(edits) > 0 {
		s.Setup = append(s.Setup, append([]string{"go", "mod", "edit"}, edits...))
	}
	s.Setup = append(s.Setup, []string{"go", "mod", "tidy"})
	return nil
}

// sourceIn returns where a module gets toolgen already, so that further parts of
// toolgen come from the same place.
func sourceIn(file *modfile.File) source {
	from := source{version: requiredVersion(file, toolgenModule)}
	for _, r := range file.Replace {
		if r.Old.Path == toolgenModule && modfile.IsDirectoryPath(r.New.Path) {
			from.checkout = r.New.Path
		}
	}
	return from
}

// folder keeps the ./ or ../ by which go.mod knows a relative path.
func (from source) folder(dir string) string {
	return strings.TrimSuffix(strings.TrimSuffix(from.checkout, "/")+"/"+dir, "/.")
}

func requiredVersion(file *modfile.File, name string) string {
	for _, r := range file.Require {
		if r.Mod.Path == name {
			return r.Mod.Version
		}
	}
	return ""
}

func (s *Starter) newModule(options Options, files map[string][]byte) error {
	// A bare name could be that of a standard package.
	s.ImportPath = cmp.Or(options.Module, "example.com/"+s.Package)
	if err := module.CheckImportPath(s.ImportPath); err != nil {
		return fmt.Errorf("choose another --module: %w", err)
	}
	from, err := findSource(options.Checkout)
	if err != nil {
		return err
	}
	file := new(modfile.File)
	if err := errors.Join(file.AddModuleStmt(s.ImportPath), file.AddGoStmt("1.26.0"), file.AddTool(toolgenTool)); err != nil {
		return err
	}
	switch {
	case from.checkout != "":
		if files["go.sum"], err = checkout.Require(file, from.checkout, starterModules...); err != nil {
			return err
		}
	case from.version != "":
		for _, dir := range starterModules {
			file.AddNewRequire(modulePath(dir), from.version, false)
		}
		s.Setup = [][]string{{"go", "mod", "tidy"}}
	default:
		s.fetchFromGit()
	}
	files["go.mod"], err = file.Format()
	return err
}
