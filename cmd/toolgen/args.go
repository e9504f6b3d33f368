package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// takes checks the number of arguments. It finds the name of a missing one in
// the command's usage line.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", cmd.Name(), strings.Fields(cmd.Use)[1+len(args)])
		case len(args) > most:
			return fmt.Errorf("%q is one argument too many for %s", args[most], cmd.Use)
		}
		return nil
	}
}

func completeFolders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

func orCurrentFolder(args []string) []string {
	if len(args) == 0 {
		return []string{"."}
	}
	return args
}

// findToolsets returns the folders that a command's DIR arguments name.
func findToolsets(args []string) ([]string, error) { return findFolders(args, nil) }

// findFolders is findToolsets, with the folders that also accepts.
func findFolders(args []string, also func(dir string) bool) ([]string, error) {
	dirs, err := defs.FindAlso(also, orCurrentFolder(args)...)
	missing, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(err, fs.ErrNotExist) || folder.Exists(missing.Path) {
		return dirs, err
	}
	parent, name := filepath.Split(missing.Path)
	entries, _ := os.ReadDir(filepath.Clean(parent))
	var others []string
	for _, entry := range entries {
		if entry.IsDir() {
			others = append(others, entry.Name())
		}
	}
	if nearest, ok := suggest.Nearest(name, others); ok {
		return nil, fmt.Errorf("there is no folder %s; did you mean %s?", missing.Path, parent+nearest) //nolint:staticcheck // a question
	}
	return nil, fmt.Errorf("there is no folder %s", missing.Path)
}

// loadToolset loads dir. Someone who stands above their toolsets is shown the
// way down, and not told to start a new one.
func loadToolset(dir string) (*model.Toolset, error) {
	set, err := defs.Load(dir)
	if !errors.Is(err, defs.ErrNoToolset) {
		return set, err
	}
	if _, inModule := folder.Holding(dir, "go.mod"); inModule { // else the search might take in the whole disk
		pattern := filepath.ToSlash(filepath.Clean(dir)) + "/..."
		if below, _ := defs.Find(pattern); len(below) > 0 {
			return nil, fmt.Errorf("%w in %s; name a toolset's folder, such as %s, or all of them with %s", defs.ErrNoToolset, dir, below[0], pattern)
		}
	}
	return nil, err
}

// loadOnlyToolset is for the commands that work on one toolset.
func loadOnlyToolset(args []string) (*model.Toolset, error) {
	dirs, err := findToolsets(args)
	if err != nil {
		return nil, err
	}
	if len(dirs) > 1 {
		return nil, fmt.Errorf("this command takes one toolset; name one of %s", strings.Join(dirs, ", "))
	}
	return loadToolset(dirs[0])
}

// eachFolder calls do on each folder. It gathers their diagnostics, so that one
// run reports them all, and stops at any other error.
func eachFolder(dirs []string, do func(dir string) error) (model.Diagnostics, error) {
	var problems model.Diagnostics
	for _, dir := range dirs {
		err := do(dir)
		if found, ok := errors.AsType[model.Diagnostics](err); ok {
			problems = append(problems, found...)
		} else if err != nil {
			return nil, err
		}
	}
	return problems, nil
}
