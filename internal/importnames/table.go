// Package importnames derives a Go file's imports from the packages that its text
// asked for, so that none is ever guessed from a name.
package importnames

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Table holds the name by which a file knows each import path.
type Table map[string]string

var (
	versionSuffix = regexp.MustCompile(`[./]v\d+$`)
	notInName     = regexp.MustCompile(`^go-|[.-]go$|^\d+|\W`)
)

// Name adds a package to the table and returns the name to call it by.
func (t Table) Name(importPath string) string {
	if name, ok := t[importPath]; ok {
		return name
	}
	base := notInName.ReplaceAllString(path.Base(versionSuffix.ReplaceAllString(importPath, "")), "")
	if !token.IsIdentifier(base) {
		base = "pkg" + base
	}
	taken := slices.Collect(maps.Values(t))
	name := base
	for n := 2; slices.Contains(taken, name); n++ {
		name = base + strconv.Itoa(n)
	}
	t[importPath] = name
	return name
}

// AddTo returns a Go file with the table's imports after its package clause,
// leaving out those that it already has.
func (t Table) AddTo(source []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ImportsOnly|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	missing := maps.Clone(t)
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name == nil && t[importPath] == (Table{}).Name(importPath) || spec.Name != nil && spec.Name.Name == t[importPath] {
			delete(missing, importPath)
		}
	}
	end := files.Position(file.Name.End()).Offset
	for end < len(source) && source[end] != '\n' {
		end++
	}
	return slices.Concat(source[:end], []byte(missing.declaration()), source[end:]), nil
}

// declaration groups the imports as goimports does, the standard library first.
func (t Table) declaration() string {
	if len(t) == 0 {
		return ""
	}
	var standard, other strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(t)) {
		host, _, _ := strings.Cut(importPath, "/")
		group := &standard
		if strings.Contains(host, ".") {
			group = &other
		}
		// Another module's package may be named unlike its folder.
		certain := group == &standard || strings.HasPrefix(importPath, "github.com/toolgen-dev/toolgen/")
		if name := t[importPath]; !certain || name != path.Base(importPath) {
			group.WriteString(name + " ")
		}
		fmt.Fprintf(group, "%q\n", importPath)
	}
	return "\n\nimport (\n" + strings.TrimSpace(standard.String()+"\n"+other.String()) + "\n)\n"
}
