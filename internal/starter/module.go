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

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/toolgen-dev/toolgen/internal/folder"
)

const (
	toolgenModule = "github.com/toolgen-dev/toolgen"
	toolgenTool   = toolgenModule + "/cmd/toolgen"
	anyVersion    = "v0.0.0" // stands beside a replace line
)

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
		if root, ok := folder.Holding(filepath.Dir(file), "go.mod"); ok && filepath.IsAbs(file) && isCheckout(root) {
			return source{checkout: root}
		}
	}
	return source{}
}

// findSource returns the given checkout, or else what this program was built from.
func findSource(checkout string) (source, error) {
	if checkout == "" {
		return builtFrom(), nil
	}
	if !isCheckout(checkout) {
		return source{}, fmt.Errorf("%s is not a checkout of toolgen: it has no go.mod of %s", checkout, toolgenModule)
	}
	checkout, err := filepath.Abs(checkout)
	return source{checkout: checkout}, err
}

// fetchFromGit leaves it to the user to say where toolgen's source is.
func (s *Starter) fetchFromGit() {
	s.NeedsURL = true
	s.Setup = [][]string{{"go", "get", "-tool", toolgenTool + "@main"}, {"go", "mod", "tidy"}}
}

func isCheckout(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return modfile.ModulePath(data) == toolgenModule
}

func readModule(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(path, data, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line", path)
	}
	return file, err
}

// joinModule finds the starter's import path, and makes a module if there is none.
func (s *Starter) joinModule(dir string, options Options, files map[string][]byte) error {
	root, found := folder.Holding(dir, "go.mod")
	if !found || options.Module != "" {
		return s.newModule(options, files)
	}
	file, err := readModule(root)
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
	required := slices.ContainsFunc(file.Require, func(r *modfile.Require) bool { return r.Mod.Path == toolgenModule })
	var edits []string
	if !required && file.Module.Mod.Path != toolgenModule {
		from, err := findSource(options.Checkout)
		if err != nil {
			return err
		}
		if from == (source{}) {
			s.fetchFromGit()
			return nil
		}
		edits = append(edits, "-require="+toolgenModule+"@"+cmp.Or(from.version, anyVersion))
		if from.checkout != "" {
			edits = append(edits, "-replace="+toolgenModule+"="+from.checkout)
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
		if files["go.sum"], err = requireCheckout(file, from.checkout); err != nil {
			return err
		}
	case from.version != "":
		file.AddNewRequire(toolgenModule, from.version, false)
		s.Setup = [][]string{{"go", "mod", "tidy"}}
	default:
		s.fetchFromGit()
	}
	files["go.mod"], err = file.Format()
	return err
}

// requireCheckout has a module take toolgen from a checkout, along with the
// versions and checksums that the checkout uses, so that it builds as it is.
func requireCheckout(file *modfile.File, checkout string) (sums []byte, err error) {
	theirs, err := readModule(checkout)
	if err != nil {
		return nil, err
	}
	requires := []*modfile.Require{{Mod: module.Version{Path: toolgenModule, Version: anyVersion}}}
	for _, r := range theirs.Require {
		requires = append(requires, &modfile.Require{Mod: r.Mod, Indirect: r.Mod.Path != "modernc.org/sqlite"})
	}
	file.SetRequireSeparateIndirect(requires)
	if err := errors.Join(file.AddGoStmt(theirs.Go.Version), file.AddReplace(toolgenModule, "", checkout, "")); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(checkout, "go.sum"))
}
