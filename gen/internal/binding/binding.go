// Package binding holds the types that @go(type=...) names against their Go
// source. It reports what cannot be bound, and works out how the rest is held.
package binding

import (
	"go/types"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// Resolve completes each of set's GoTypes. One whose package cannot be loaded,
// perhaps because go mod tidy has yet to see it imported, is left to the compiler.
func Resolve(set *model.Toolset) error {
	uses := slices.DeleteFunc(Uses(set), func(use *model.Type) bool { return use.Bound.Fitted != nil })
	if len(uses) == 0 {
		return nil
	}
	var paths []string
	for _, use := range uses {
		paths = append(paths, use.Bound.Path)
	}
	slices.Sort(paths)
	config := &packages.Config{Dir: set.Dir, Mode: packages.NeedName | packages.NeedFiles | packages.NeedTypes}
	loaded, _ := packages.Load(config, slices.Compact(paths)...)

	f := fitter{found: map[*model.GoType]types.Type{}}
	for _, pkg := range loaded {
		if sameFolder(pkg.Dir, set.Dir) {
			f.ownPackage = pkg.PkgPath
		}
		for _, use := range uses {
			if use.Bound.Path == pkg.PkgPath && len(pkg.GoFiles) > 0 && pkg.Types != nil {
				f.find(use.Bound, pkg)
			}
		}
	}
	for _, use := range uses {
		if goType := f.found[use.Bound]; goType != nil {
			f.complete(use, goType)
		}
	}
	return f.problems.Err()
}

// Uses returns the types of set that are bound.
func Uses(set *model.Toolset) []*model.Type {
	var roots, uses []*model.Type
	for _, tool := range set.Tools {
		roots = append(roots, tool.Input, tool.Output)
	}
	for _, def := range set.Definitions {
		roots = append(roots, def.Type)
	}
	for _, e := range set.Errors() {
		roots = append(roots, e.Details)
	}
	for _, root := range roots {
		for t := range root.All() {
			if t.Bound != nil {
				uses = append(uses, t)
			}
		}
	}
	return uses
}

func sameFolder(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func (f *fitter) find(bound *model.GoType, pkg *packages.Package) {
	name, ok := pkg.Types.Scope().Lookup(bound.Name).(*types.TypeName)
	switch {
	case ok && name.Type().Underlying() != types.Typ[types.Invalid]:
		f.found[bound] = name.Type()
	case len(pkg.Errors) == 0:
		f.problems.Errorf(bound.Pos, "name a type that it exports", "package %s has no type %s", bound.Path, bound.Name)
	}
}

func (f *fitter) complete(use *model.Type, goType types.Type) {
	bound := use.Bound
	fitted := f.fit(use, goType, place{bound.Pos, types.TypeString(goType, (*types.Package).Name)})
	if fitted.Bound != nil {
		bound.Path, bound.Name, bound.Package = fitted.Bound.Path, fitted.Bound.Name, fitted.Bound.Package
	}
	bound.ZeroIsNil, bound.Fitted = hasValidField(goType), fitted
}
