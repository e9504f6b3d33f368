// Package baseline loads toolsets together with their earlier versions, from a
// git ref or from another folder.
package baseline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/cmd/internal/instructions"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// A Pair is one folder's toolset, then and now. A version that does not exist
// has no tools.
type Pair struct {
	Before, After *model.Toolset

	InstructionsBefore, InstructionsAfter string
}

// Load returns the toolsets that a pattern (DIR or DIR/...) names in either
// version. against is a git ref, or a folder that stands for DIR. The error is
// [model.Diagnostics] only if the present version is at fault.
func Load(ctx context.Context, against, pattern string) ([]Pair, error) {
	now, recursive := filepath.Clean(pattern), false
	if filepath.Base(now) == "..." {
		now, recursive = filepath.Dir(now), true
	}
	then, err := open(ctx, against, now)
	if err != nil {
		return nil, err
	}
	defer then.close()

	folders := []string{"."}
	if recursive {
		before, errBefore := toolsetsUnder(then.dir)
		after, errAfter := toolsetsUnder(now)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		folders = slices.Compact(slices.Sorted(slices.Values(slices.Concat(before, after))))
	}
	var pairs []Pair
	for _, folder := range folders {
		pair, err := then.pair(folder, filepath.Join(now, folder))
		if err != nil {
			return nil, err
		}
		if pair.After != nil {
			pairs = append(pairs, pair)
		}
	}
	// A ref may be older than the toolset, but a folder without one is a mistake.
	if then.ref == "" && !slices.ContainsFunc(pairs, func(p Pair) bool { return len(p.Before.Tools) > 0 }) {
		return nil, fmt.Errorf("there is no toolset in %s to compare against", against)
	}
	if len(pairs) == 0 {
		err = fmt.Errorf("there is no toolset in %s, now or in %s", pattern, against)
		if below, _ := toolsetsUnder(now); len(below) > 0 {
			err = fmt.Errorf("%w; write %s/... for those under it", err, filepath.ToSlash(now))
		}
		return nil, err
	}
	return pairs, nil
}

// pair loads one of the version's folders, and dir, which is that folder now. The
// pair is zero if neither holds a toolset.
func (v version) pair(folder, dir string) (Pair, error) {
	var before *model.Toolset
	var errBefore error
	var loading sync.WaitGroup
	loading.Go(func() { before, errBefore = load(filepath.Join(v.dir, folder)) })
	after, err := load(dir)
	loading.Wait()
	if err != nil {
		return Pair{}, err
	}
	if errBefore != nil && declaresTools(filepath.Join(v.dir, folder)) {
		return Pair{}, fmt.Errorf("the version to compare against does not load:\n%s", v.describe(errBefore))
	}
	switch {
	case before == nil && after != nil:
		before = &model.Toolset{}
	case before != nil && after == nil:
		after = &model.Toolset{Package: before.Package, Dir: dir, Pos: model.Pos{File: filepath.Join(dir, filepath.Base(before.Pos.File))}}
	}
	p := Pair{Before: before, After: after}
	p.InstructionsBefore, errBefore = instructions.Read(filepath.Join(v.dir, folder))
	p.InstructionsAfter, err = instructions.Read(dir)
	return p, errors.Join(errBefore, err)
}

// load returns nil if dir is gone or holds no CUE.
func load(dir string) (*model.Toolset, error) {
	set, err := defs.Load(dir)
	if errors.Is(err, defs.ErrNoToolset) || !isDir(dir) {
		return nil, nil
	}
	return set, err
}

// declaresTools tells a toolset that does not load from CUE that was never one.
func declaresTools(dir string) bool {
	found, err := toolsetsUnder(dir)
	return err != nil || slices.Contains(found, ".")
}

// toolsetsUnder returns folders relative to root, which need not exist.
func toolsetsUnder(root string) ([]string, error) {
	dirs, err := defs.Find(filepath.Join(root, "..."))
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for i, dir := range dirs {
		dirs[i], _ = filepath.Rel(root, dir)
	}
	return dirs, nil
}

// A version is the earlier files, on disk.
type version struct {
	dir       string // stands for the pattern's DIR
	temp, ref string // set if it came from git
}

func open(ctx context.Context, against, dir string) (version, error) {
	repo, errRepo := findRepository(ctx, dir)
	var tree string
	if errRepo == nil {
		tree = repo.resolve(ctx, against)
	}
	switch {
	case isDir(against) && tree != "":
		return version{}, fmt.Errorf("%[1]s is both a folder and a git ref; write ./%[1]s for the folder, or %[1]s~0 for the ref", against)
	case isDir(against):
		return version{dir: against}, nil
	case errRepo != nil:
		return version{}, fmt.Errorf("%s is no folder, and cannot be looked up as a git ref: %w", against, errRepo)
	case tree == "":
		return version{}, fmt.Errorf("%s is neither a folder nor a git ref; a shallow clone may have to fetch it first", against)
	}
	temp, err := os.MkdirTemp("", "toolgen-diff-")
	if err != nil {
		return version{}, err
	}
	v := version{dir: filepath.Join(temp, repo.prefix), temp: temp, ref: against}
	if err := repo.extract(ctx, tree, temp); err != nil {
		v.close()
		return version{}, fmt.Errorf("reading %s: %w", against, err)
	}
	return v, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (v version) close() {
	if v.temp != "" {
		_ = os.RemoveAll(v.temp)
	}
}

// describe names files as git does, REF:PATH, since the copies will be gone.
func (v version) describe(err error) string {
	if v.temp == "" {
		return err.Error()
	}
	return strings.ReplaceAll(err.Error(), v.temp+string(filepath.Separator), v.ref+":")
}
