// Package folder works on a user's folders: it finds the root of a module, names
// a package, and adds files without ever replacing one.
package folder

import (
	"errors"
	"fmt"
	"go/build"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// Holding returns the nearest folder that holds name, from dir upward, as an
// absolute path.
func Holding(dir, name string) (string, bool) {
	dir, err := filepath.Abs(dir)
	for below := ""; err == nil && dir != below; below, dir = dir, filepath.Dir(dir) {
		if Exists(filepath.Join(dir, name)) {
			return dir, true
		}
	}
	return "", false
}

// Exists reports whether anything is at path, be it only a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

var notInPackageName = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]`)

// PackageName returns the name of the Go package in dir, or else one that suits
// the folder and can be imported.
func PackageName(dir string) string {
	if pkg, _ := build.ImportDir(dir, 0); pkg.Name != "" {
		return pkg.Name
	}
	dir, _ = filepath.Abs(dir)
	name := notInPackageName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "")
	if !token.IsIdentifier(name) || name == "main" || name == "documentation" {
		name += "tools"
	}
	return name
}

// Create writes new files into dir and returns their paths. If any of them
// exists, it writes none.
func Create(dir string, files map[string][]byte) ([]string, error) {
	names := slices.Sorted(maps.Keys(files))
	paths := lists.Map(names, func(name string) string { return filepath.Join(dir, name) })
	if taken := lists.Keep(paths, Exists); taken != nil {
		return nil, fmt.Errorf("nothing was written, because of %s: %w", strings.Join(taken, ", "), fs.ErrExist)
	}
	for i, name := range names {
		if err := create(paths[i], files[name]); err != nil {
			for _, written := range paths[:i] {
				_ = os.Remove(written)
			}
			return nil, err
		}
	}
	return paths, nil
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
