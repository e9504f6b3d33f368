package gen

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
)

// Write carries out the plan. Every file is first written under another name,
// so a full disk or a read-only folder leaves the old output whole.
func (p *Plan) Write() error {
	root, err := os.OpenRoot(p.Dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()

	staged := map[string]string{}
	defer func() {
		for _, temp := range staged {
			_ = root.Remove(temp)
		}
	}()
	for _, c := range p.Changes {
		if c.Action == Create || c.Action == Update {
			// The dot hides it from the go command.
			staged[c.Name] = path.Join(path.Dir(c.Name), ".toolgen-"+rand.Text())
			if err := stage(root, staged[c.Name], c); err != nil {
				return p.failure("writing", c, err)
			}
		}
	}
	for _, c := range p.Changes {
		if c.Action == Remove && c.Name != manifestFile {
			if err := root.Remove(c.Name); err != nil {
				return p.failure("removing", c, err)
			}
			removeEmpty(root, path.Dir(c.Name))
		}
	}
	// The manifest changes once the stale files that it names are gone, and
	// before the new ones come, so that an interrupted run disowns no file.
	isManifest := func(c Change) bool { return c.Name == manifestFile }
	changes := slices.Clone(p.Changes)
	if i := slices.IndexFunc(changes, isManifest); i >= 0 {
		changes = slices.Concat(changes[i:i+1], changes[:i], changes[i+1:])
	}
	for _, c := range changes {
		if temp, ok := staged[c.Name]; ok {
			err = root.Rename(temp, c.Name)
		} else if isManifest(c) {
			err = root.Remove(c.Name)
		}
		if err != nil {
			return p.failure("writing", c, err)
		}
		delete(staged, c.Name)
	}
	return nil
}

// failure names the user's file, and not the temporary one that err is about.
func (p *Plan) failure(doing string, c Change, err error) error {
	return fmt.Errorf("%s %s: %w", doing, p.pos(c.Name), cmp.Or(errors.Unwrap(err), err))
}

func stage(root *os.Root, temp string, c Change) error {
	if err := root.MkdirAll(path.Dir(temp), 0o777); err != nil {
		return err
	}
	if err := root.WriteFile(temp, c.content, 0o666); err != nil {
		return err
	}
	if old, err := root.Stat(c.Name); err == nil {
		return root.Chmod(temp, old.Mode().Perm())
	}
	return nil
}

// removeEmpty removes dir and then its parents, for as long as they are empty.
func removeEmpty(root *os.Root, dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			return
		}
	}
}
