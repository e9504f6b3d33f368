package gen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// An Action is what a plan does about one file.
type Action string

// The actions.
const (
	Create Action = "created"
	Update Action = "updated"
	Remove Action = "removed"
	// Keep leaves a file that is no longer generated, because someone edited it.
	Keep Action = "kept"
)

// A Change is one difference between a folder and the files that belong in it.
type Change struct {
	Name   string // slash-separated, in the plan's folder
	Action Action

	old, content []byte
}

// A Plan is what it takes to bring a folder up to date.
type Plan struct {
	Dir     string
	Changes []Change // by name

	folders []string // that hold the files, or did
}

// Compare holds generated files against those in dir, and changes nothing. Line
// endings make no difference. The error is [model.Diagnostics] when a file that
// toolgen did not write is in the way.
func Compare(dir string, files map[string][]byte) (*Plan, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	found, listed, err := survey(root, files)
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", dir, err)
	}
	owner := ownerOf(found, listed)
	files = owner.withEditedListed(files, found)

	plan := &Plan{Dir: dir, folders: foldersOf(files, found)}
	var problems model.Diagnostics
	for name, content := range files {
		old, exists := found[name]
		switch {
		case !exists:
			plan.Changes = append(plan.Changes, Change{Name: name, Action: Create, content: content})
		case old != nil && bytes.Equal(old, plain(content)):
		case old != nil && owner.mayReplace(name, old):
			plan.Changes = append(plan.Changes, Change{Name: name, Action: Update, old: old, content: content})
		default:
			problems = append(problems, foreignFile(plan.pos(name), name))
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	for name, old := range found {
		_, wanted := files[name]
		if action := owner.whenStale(name, old); !wanted && action != "" {
			plan.Changes = append(plan.Changes, Change{Name: name, Action: action})
		}
	}
	slices.SortFunc(plan.Changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return plan, nil
}

func foldersOf(fileSets ...map[string][]byte) []string {
	folders := map[string]bool{".": true}
	for _, files := range fileSets {
		for name := range files {
			folders[path.Dir(name)] = true
		}
	}
	return slices.Collect(maps.Keys(folders))
}

// survey reads the files that are wanted or may be stale, and the manifest. The
// content of what is not a regular file is nil.
func survey(root *os.Root, wanted map[string][]byte) (found map[string][]byte, listed manifest, err error) {
	found = map[string][]byte{}
	if err := readInto(found, root, manifestFile); err != nil {
		return nil, nil, err
	}
	listed = decodeManifest(found[manifestFile])
	names := slices.AppendSeq(slices.Collect(maps.Keys(wanted)), maps.Keys(listed))
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		if hasBuiltinName(entry.Name()) || entry.Name() == toolsFile {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := readInto(found, root, name); err != nil {
			return nil, nil, err
		}
	}
	return found, listed, nil
}

func readInto(found map[string][]byte, root *os.Root, name string) error {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	found[name] = nil
	if !info.Mode().IsRegular() {
		return nil
	}
	content, err := root.ReadFile(name)
	found[name] = append([]byte{}, plain(content)...)
	return err
}

func (p *Plan) pos(name string) model.Pos {
	return model.Pos{File: filepath.Join(p.Dir, name)}
}

// Drift reports each file that is not as generating would leave it.
func (p *Plan) Drift() model.Diagnostics {
	const hint = "run toolgen generate"
	var drift model.Diagnostics
	for _, c := range p.Changes {
		pos := p.pos(c.Name)
		switch c.Action {
		case Create:
			drift.Errorf(pos, hint, "this generated file is missing")
		case Update:
			pos.Line, pos.Column = firstDifference(c.old, plain(c.content))
			drift.Errorf(pos, hint, "this generated file is out of date from here on")
		case Remove:
			drift.Errorf(pos, hint, "this file is no longer generated")
		}
	}
	return drift
}

func firstDifference(a, b []byte) (line, column int) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return 1 + bytes.Count(a[:same], []byte("\n")), same - bytes.LastIndexByte(a[:same], '\n')
}
