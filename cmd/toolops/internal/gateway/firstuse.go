package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/instructions"
	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

const pinPackage = "tools"

// pinOnFirstUse imports the command's tools into the data folder, unless they are there.
func (g *Gateway) pinOnFirstUse(ctx context.Context) error {
	dir := g.Data.tools()
	if folder.Exists(dir) {
		return nil
	}
	list, err := g.forCommand.List(ctx)
	if err != nil {
		return err
	}
	offered := list.JSON()
	imported, err := importList(offered, pinPackage)
	if err != nil {
		return fmt.Errorf("importing the upstream's tools: %w", err)
	}
	files := map[string][]byte{importer.FileName: imported.CUE}
	if list.Instructions != "" {
		files[instructions.File] = []byte(list.Instructions)
	}
	if err := g.makeData(); err != nil {
		return err
	}
	created, err := createFolder(dir, files)
	if !created {
		return err
	}
	g.announce(dir, imported)
	return replaceFile(filepath.Join(g.Data.upstream(pinPackage), acceptedFile), offered)
}

// createFolder makes the whole folder or none of it, and gives way to another
// gateway that starts at the same time.
func createFolder(dir string, files map[string][]byte) (created bool, err error) {
	aside, err := os.MkdirTemp(filepath.Dir(dir), ".new-*")
	if err != nil {
		return false, err
	}
	_, err = folder.Create(aside, files)
	if err == nil {
		err = os.Rename(aside, dir)
	}
	switch {
	case err == nil:
		return true, nil
	case folder.Exists(dir):
		return false, os.RemoveAll(aside)
	}
	return false, errors.Join(err, os.RemoveAll(aside))
}

func (g *Gateway) announce(dir string, imported *importer.Result) {
	var lines, assumed []string
	for _, warning := range imported.Warnings {
		lines = append(lines, "warning: "+warning.String())
	}
	for _, tool := range imported.Tools {
		if tool.Assumed {
			assumed = append(assumed, tool.Name)
		}
	}
	lines = append(lines, fmt.Sprintf("Pinned %s in %s. That CUE is now what the model sees, and is yours to edit.", wording.Count(len(imported.Tools), "tool"), dir))
	if assumed != nil {
		lines = append(lines, "The server does not say what these do, so they count as destructive and need approval until you set their effect: "+strings.Join(assumed, ", "))
	}
	tell(g.config.Stderr, lines...)
}

// tell writes lines for the user. They may hold an upstream's text.
func tell(stderr io.Writer, lines ...string) {
	var text strings.Builder
	for _, line := range lines {
		fmt.Fprintln(&text, "toolops:", display.Clean(line))
	}
	fmt.Fprint(stderr, text.String())
}
