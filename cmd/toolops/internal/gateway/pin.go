package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/folder"
)

// The files in which a pin keeps track of its upstream.
const (
	acceptedFile = "accepted.json" // each tool as it was when it last fitted the CUE
	acceptedCUE  = "accepted.cue"  // those imported, as the base of a merge
	offeredFile  = "offered.json"  // the upstream's list at its latest change
	offeredCUE   = "offered.cue"   // that list imported, to merge or to copy from
	changesFile  = "changes.txt"   // that change, for a person to read
)

// A pin is a toolset's CUE, held against what its upstream offers.
type pin struct {
	*source
	folder string
	stderr io.Writer
	// imported says that the CUE began as the whole list, so what it lacks was deleted or is new.
	imported bool

	mu     sync.Mutex
	list   *upstream.List // that the latest review is of
	latest *review
}

// A review says which of a pin's tools may be called.
type review struct {
	offered definitions
	closed  map[string][]string // the reasons, by tool
}

func (g *Gateway) newPin(s *source) *pin {
	p := &pin{source: s, folder: g.Data.upstream(s.Package), stderr: g.config.Stderr, imported: len(g.config.Dirs) == 0}
	if slices.ContainsFunc(g.sources, func(other *source) bool { return other != s && other.server != nil && other.Package == s.Package }) {
		p.folder += "-" + digest(realFolder(s.dir))
	}
	return p
}

func (p *pin) path(file string) string { return filepath.Join(p.folder, file) }

// review judges a list once, and tells the user if it has changed.
func (p *pin) review(list *upstream.List) *review {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.list == list {
		return p.latest
	}
	accepted, err := readDefinitions(p.path(acceptedFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		tell(p.stderr, fmt.Sprintf("The upstream is held against the CUE alone: %v", err))
	}
	r := &review{offered: definitionsOf(list.Tools)}
	c := compare(accepted, r.offered)
	r.closed = c.closes(p.Tools)
	if len(c.changed) > 0 || len(r.closed) > 0 {
		if err := p.record(r, c); err != nil {
			tell(p.stderr, fmt.Sprintf("The upstream's change could not be recorded: %v", err))
		}
	}
	p.list, p.latest = list, r
	return r
}

// record accepts all that closes no tool, and leaves the rest for the user.
func (p *pin) record(r *review, c *comparison) error {
	accepted := maps.Clone(r.offered)
	for name := range r.closed {
		delete(accepted, name)
		if before := c.accepted[name]; before != nil {
			accepted[name] = before
		}
	}
	acceptedList, offeredList := accepted.JSON(accepted.names()), r.offered.JSON(r.offered.names())
	err := replaceFile(p.path(acceptedFile), acceptedList)
	if c.accepted == nil && len(r.closed) == 0 { // it is seen for the first time, and fits
		return err
	}

	notice := p.notice(r, c)
	tell(p.stderr, notice...)
	var changes bytes.Buffer
	for _, line := range append(notice, "") {
		fmt.Fprintln(&changes, display.Clean(line))
	}
	err = errors.Join(err, diff.Write(&changes, "text", c.changes(), diff.Tokens{}))
	return errors.Join(err, p.writeCUE(acceptedCUE, acceptedList), p.writeCUE(offeredCUE, offeredList),
		replaceFile(p.path(offeredFile), offeredList), replaceFile(p.path(changesFile), changes.Bytes()))
}

func (p *pin) writeCUE(file string, list []byte) error {
	var cue []byte
	if imported, err := importList(list, p.Package); err == nil { // a list may be empty
		cue = imported.CUE
	}
	return replaceFile(p.path(file), cue)
}

func (p *pin) notice(r *review, c *comparison) []string {
	lines := []string{fmt.Sprintf("The upstream of %s has changed. The model still sees only what is pinned there.", p.Dir)}
	if c.accepted == nil {
		lines[0] = fmt.Sprintf("The CUE in %s does not fit its upstream.", p.Dir)
	}
	for _, name := range slices.Sorted(maps.Keys(r.closed)) {
		for _, reason := range r.closed[name] {
			lines = append(lines, fmt.Sprintf("  %s is closed: %s", name, reason))
		}
	}
	if len(r.closed) > 0 || !slices.Equal(c.accepted.names(), c.offered.names()) {
		lines = append(lines, "If this is another server, or the same one with other settings, give it a --data folder of its own.")
	}
	lines = append(lines, "To review the change, read "+p.path(changesFile))
	// The two imports differ only in the closed tools, so a merge changes no other.
	if own := absolute(filepath.Join(p.Dir, importer.FileName)); len(r.closed) > 0 && c.accepted != nil && folder.Exists(own) {
		lines = append(lines, fmt.Sprintf("To merge it into your CUE, with your edits: git merge-file %q %q %q", own, p.path(acceptedCUE), p.path(offeredCUE)))
	}
	lines = append(lines,
		"To accept a part of it, copy that into your CUE from "+p.path(offeredCUE),
		fmt.Sprintf("To start again from all that is on offer, with your tools.cue set aside: toolgen import %q --out %q --package %s --force", p.path(offeredFile), absolute(p.Dir), p.Package))
	if len(r.closed) > 0 {
		lines = append(lines, fmt.Sprintf("To open the tools with the CUE as it is, copy %s over %s in that folder.", offeredFile, acceptedFile))
	}
	return append(lines, "Then start the gateway again.")
}
