// Package watch waits for files to change.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/toolgen-dev/toolgen/internal/folder"
)

// quiet is how long changes must pause. One save is often several writes.
const quiet = 50 * time.Millisecond

// A Watcher notices changes to folders, to files with certain extensions, and to
// what such a file links to or embeds.
type Watcher struct {
	events     *fsnotify.Watcher
	extensions []string
	folders    map[string]bool
	embedded   map[string]bool // extensions
	linked     map[string]bool // names of files
}

// New returns a watcher that watches no folder yet.
func New(extensions ...string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	return &Watcher{events, extensions, map[string]bool{}, map[string]bool{}, map[string]bool{}}, nil
}

// Close stops the watching.
func (w *Watcher) Close() error { return w.events.Close() }

// Add watches a folder, and with deep its subfolders as they are now. For one that
// is missing it watches the nearest above, where it would come back.
func (w *Watcher) Add(root string, deep bool) error {
	root = filepath.Clean(root)
	if !folder.Exists(root) && filepath.Dir(root) != root {
		return w.Add(filepath.Dir(root), false)
	}
	// The final separator has WalkDir follow a root that is a link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		path = filepath.Clean(path)
		switch {
		case err != nil:
		case !entry.IsDir():
			err = w.addFile(path, entry)
		case path != root && (!deep || strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		default:
			w.folders[path] = true
			err = w.events.Add(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("watching %s: %w", path, err)
		}
		return nil
	})
}

var embedding = regexp.MustCompile(`@embed\(.*?(?:file|glob)=(?:"([^"]*)|([^,)]*))`)

func (w *Watcher) addFile(path string, entry fs.DirEntry) error {
	if !slices.Contains(w.extensions, filepath.Ext(path)) {
		return nil
	}
	source, _ := os.ReadFile(path) // generating reports one that cannot be read
	for _, match := range embedding.FindAllStringSubmatch(string(source), -1) {
		w.embedded[filepath.Ext(match[1]+match[2])] = true
	}
	if entry.Type() != fs.ModeSymlink {
		return nil
	}
	target, _ := filepath.EvalSymlinks(path) // generating reports a broken link too
	if target == "" {
		return nil
	}
	w.linked[filepath.Base(target)] = true
	return w.events.Add(filepath.Dir(target))
}

// Wait returns once something has changed since the last call, or ctx ends.
func (w *Watcher) Wait(ctx context.Context) error {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-settled:
			return nil
		case event := <-w.events.Events:
			if w.matters(event) {
				settled = time.After(quiet)
			}
		case err := <-w.events.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return err
			}
			settled = time.After(quiet)
		}
	}
}

func (w *Watcher) matters(event fsnotify.Event) bool {
	if event.Op == fsnotify.Chmod {
		return false
	}
	extension := filepath.Ext(event.Name)
	isSource := slices.Contains(w.extensions, extension) || w.embedded[extension] || w.linked[filepath.Base(event.Name)]
	if isSource || w.folders[filepath.Clean(event.Name)] && !event.Has(fsnotify.Write) {
		return true
	}
	info, err := os.Stat(event.Name)
	return event.Has(fsnotify.Create) && err == nil && info.IsDir()
}
