package stubs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A program is a toolset's Go package and those of its module that import it.
// They need not compile: a missing method is usually why they do not.
type program struct {
	toolset  *packages.Package
	handler  types.Type
	packages []*packages.Package
}

func load(ctx context.Context, dir string) (*program, error) {
	module, ok := folder.Holding(dir, "go.mod")
	if !ok {
		return nil, errors.New("the toolset is not in a Go module; run go mod init first")
	}
	config := &packages.Config{Context: ctx, Dir: dir, Mode: packages.NeedName | packages.NeedImports}
	here, err := packages.Load(config, ".")
	if err != nil {
		return nil, fmt.Errorf("loading the Go package in %s: %w", dir, err)
	}
	if len(here) == 0 || here[0].Name == "" {
		return nil, errNotGenerated(dir)
	}
	self := here[0].PkgPath
	config.Dir = module
	all, err := packages.Load(config, "./...")
	if err != nil {
		return nil, fmt.Errorf("listing the packages of %s: %w", module, err)
	}
	paths := []string{self}
	for _, pkg := range all {
		if pkg.Imports[self] != nil {
			paths = append(paths, pkg.PkgPath)
		}
	}

	config.Mode = packages.LoadSyntax
	p := &program{}
	if p.packages, err = packages.Load(config, paths...); err != nil {
		return nil, fmt.Errorf("loading %s: %w", self, err)
	}
	for _, pkg := range p.packages {
		// Past a syntax error, methods that are there would seem to be missing.
		if i := slices.IndexFunc(pkg.Errors, func(e packages.Error) bool { return e.Kind == packages.ParseError }); i >= 0 {
			return nil, pkg.Errors[i]
		}
		if handler := pkg.Types.Scope().Lookup("Handler"); pkg.PkgPath == self && handler != nil && types.IsInterface(handler.Type()) {
			p.toolset, p.handler = pkg, handler.Type()
		}
	}
	if p.toolset == nil {
		return nil, errNotGenerated(dir)
	}
	return p, nil
}

func errNotGenerated(dir string) error {
	return fmt.Errorf("the Go in %s is missing or out of date; run toolgen generate first", dir)
}

// An implementer is a hand-written type that may be meant as the Handler.
type implementer struct {
	pkg     *packages.Package
	named   *types.Named
	methods int  // how many of Handler's it has
	used    bool // it is given to Tools or assigned to a Handler
	byValue bool // and that as a value, not through a pointer
}

func (i *implementer) String() string { return i.pkg.Name + "." + i.named.Obj().Name() }

// implementers returns every concrete type that is declared by hand.
func (p *program) implementers() []*implementer {
	found := map[*types.TypeName]*implementer{}
	for _, pkg := range p.packages {
		for _, name := range pkg.Types.Scope().Names() {
			object, ok := pkg.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || object.IsAlias() || types.IsInterface(object.Type()) || ast.IsGenerated(fileOf(pkg, object)) {
				continue
			}
			found[object] = p.implementer(pkg, object.Type().(*types.Named))
		}
	}
	for _, pkg := range p.packages {
		for _, t := range p.handlerValues(pkg) {
			pointer, isPointer := types.Unalias(t).(*types.Pointer)
			if isPointer {
				t = pointer.Elem()
			}
			if named, ok := types.Unalias(t).(*types.Named); ok && found[named.Obj()] != nil {
				found[named.Obj()].used = true
				found[named.Obj()].byValue = found[named.Obj()].byValue || !isPointer
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *implementer) int { return cmp.Compare(a.String(), b.String()) })
}

func (p *program) implementer(pkg *packages.Package, named *types.Named) *implementer {
	i := &implementer{pkg: pkg, named: named}
	for want := range p.handler.Underlying().(*types.Interface).Methods() {
		if isMethodLike(i.member(want.Name()), want) {
			i.methods++
		}
	}
	return i
}

// member returns the type's method or field of that name, promoted ones too.
func (i *implementer) member(name string) types.Object {
	object, _, _ := types.LookupFieldOrMethod(i.named, true, i.pkg.Types, name)
	return object
}

func fileOf(pkg *packages.Package, object types.Object) *ast.File {
	i := slices.IndexFunc(pkg.Syntax, func(f *ast.File) bool { return f.FileStart <= object.Pos() && object.Pos() < f.FileEnd })
	return pkg.Syntax[i]
}

// handlerValues returns the types of the values that pkg passes or declares as a Handler.
func (p *program) handlerValues(pkg *packages.Package) (found []types.Type) {
	for _, file := range pkg.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				signature, ok := pkg.TypesInfo.TypeOf(node.Fun).(*types.Signature)
				for i := 0; ok && i < min(len(node.Args), signature.Params().Len()); i++ {
					if signature.Params().At(i).Type() == p.handler {
						found = append(found, pkg.TypesInfo.TypeOf(node.Args[i]))
					}
				}
			case *ast.ValueSpec:
				if node.Type != nil && pkg.TypesInfo.TypeOf(node.Type) == p.handler {
					for _, value := range node.Values {
						found = append(found, pkg.TypesInfo.TypeOf(value))
					}
				}
			}
		}
	}
	return found
}

// choose returns the type to add methods to, or nil if there is none yet.
func (p *program) choose(name string) (*implementer, error) {
	all := p.implementers()
	candidates := lists.Keep(all, func(i *implementer) bool { return i.used })
	if name != "" {
		candidates = lists.Keep(all, func(i *implementer) bool { return name == i.String() || name == i.named.Obj().Name() })
	} else if len(candidates) == 0 {
		most := 1
		for _, i := range all {
			most = max(most, i.methods)
		}
		candidates = lists.Keep(all, func(i *implementer) bool { return i.methods == most })
	}
	if len(candidates) == 0 {
		likely := names(lists.Keep(all, func(i *implementer) bool { return i.used || i.methods > 0 }))
		if nearest, ok := suggest.Nearest(name, likely); ok {
			return nil, fmt.Errorf("there is no type %s; did you mean %s?", name, nearest) //nolint:staticcheck // a question
		}
		return nil, nil
	}
	total := p.handler.Underlying().(*types.Interface).NumMethods()
	incomplete := lists.Keep(candidates, func(i *implementer) bool { return i.methods < total })
	if len(incomplete) > 1 {
		return nil, fmt.Errorf("%s could each be the handler; choose one with --type", strings.Join(names(incomplete), " and "))
	}
	return append(incomplete, candidates...)[0], nil
}

func names(all []*implementer) []string { return lists.Map(all, (*implementer).String) }
