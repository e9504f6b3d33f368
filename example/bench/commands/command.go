//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// A command is a command line, and the folder to run it in.
type command struct {
	dir        string
	args       []string
	status     int   // the exit status to expect
	peakMemory int64 // kilobytes
}

// command takes the workshop's program, if it has one of that name.
func (w workshop) command(dir, line string) *command {
	args := strings.Fields(line)
	if _, err := os.Stat(w.path(args[0])); err == nil {
		args[0] = w.path(args[0])
	}
	return &command{dir: dir, args: args}
}

func (c *command) run() error {
	var stderr bytes.Buffer
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	err := cmd.Run()
	if cmd.ProcessState.ExitCode() != c.status {
		return errors.Join(err, fmt.Errorf("%s did not exit with %d: %.500s", cmd, c.status, &stderr))
	}
	c.peakMemory = max(c.peakMemory, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	return nil
}

// runAfresh first removes what earlier runs wrote, so that nothing is skipped.
func (c *command) runAfresh() error {
	written, _ := fs.Glob(os.DirFS(c.dir), "tools/*") // the pattern is good
	for _, name := range append(written, "out", "generated/handlers.go", "generated/set_thing_handler.go") {
		if name == "tools/tools.cue" {
			continue
		}
		if err := os.RemoveAll(filepath.Join(c.dir, name)); err != nil {
			return err
		}
	}
	return c.run()
}

// describe prints how much Go the command writes to a folder, and in how much memory.
func (c *command) describe(folder string) error {
	if err := c.runAfresh(); err != nil {
		return err
	}
	files := os.DirFS(filepath.Join(c.dir, folder))
	names, err := fs.Glob(files, "*.go")
	lines := 0
	for _, name := range names {
		source, readErr := fs.ReadFile(files, name)
		lines, err = lines+bytes.Count(source, []byte("\n")), errors.Join(err, readErr)
	}
	fmt.Printf("  %s wrote %d lines of Go, in at most %d MB\n", filepath.Base(c.args[0]), lines, c.peakMemory>>10)
	return err
}
