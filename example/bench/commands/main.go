//go:build linux

// Commands times toolgen's commands and toolops audit as users run them: generate
// against ogen, and each command on a usual input and on ten times as much.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
)

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "toolgen-bench")
	if err == nil {
		err = errors.Join(workshop(dir).run(), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A workshop is a folder with the programs and their inputs.
type workshop string

func (w workshop) path(parts ...string) string {
	return filepath.Join(string(w), filepath.Join(parts...))
}

// A job is a command line that reads one of the inputs.
type job struct {
	name, line string
	status     int // the exit status to expect
}

// jobs has every command but init, version and the list of templates, which read nothing.
var jobs = []job{
	{name: "generate", line: "toolgen generate tools"},
	{name: "generate --templates", line: "toolgen generate tools --templates typescript"},
	{name: "generate --check", line: "toolgen generate generated --check"},
	{name: "stubs", line: "toolgen stubs generated"},
	{name: "templates eject", line: "toolgen templates eject header tools"},
	{name: "schema", line: "toolgen schema tools --for anthropic --strict"},
	{name: "schema --tokens", line: "toolgen schema tools --tokens"},
	{name: "lint", line: "toolgen lint tools"},
	{name: "diff against a folder", line: "toolgen diff tools --against earlier", status: 1},
	{name: "diff against a git ref", line: "toolgen diff tools --against HEAD", status: 1},
	{name: "import a tool list", line: "toolgen import generated/tools.json --out out"},
	{name: "import OpenAPI as JSON", line: "toolgen import openapi.json --out out"},
	{name: "import OpenAPI as YAML", line: "toolgen import openapi.yaml --out out"},
	{name: "import under a team's file", line: "toolgen import openapi.json --out imported --package tools"},
}

const timesAsMuch = 10

func (w workshop) run() error {
	root, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	for _, c := range []*command{
		{dir: root, args: []string{"go", "build", "-o", string(w), "./cmd/toolgen", "./cmd/toolops"}},
		{args: []string{"go", "build", "-o", string(w), "github.com/ogen-go/ogen/cmd/ogen"}},
		{dir: string(w), args: []string{w.path("toolgen"), "init", "starter", "--checkout", root}},
	} {
		if err := c.run(); err != nil {
			return err
		}
	}
	for _, tools := range shapes[:2] {
		err = errors.Join(err, w.againstOgen(tools, tools.usual), w.againstOgen(tools, timesAsMuch*tools.usual))
	}
	err = errors.Join(err, w.audit())
	for _, s := range shapes {
		for _, j := range jobs {
			err = errors.Join(err, w.grow(j, s))
		}
	}
	return err
}

func (w workshop) againstOgen(s shape, size int) error {
	title := fmt.Sprintf("generate: %d %s", size, s.name)
	if !race.Wanted(title) {
		return nil
	}
	dir, err := w.input(s, size)
	if err != nil {
		return err
	}
	ours, peer := w.command(dir, "toolgen generate tools"), w.command(dir, "ogen --target out openapi.json")
	if err := race.Run(title, race.Contender{Name: "toolgen", Run: ours.runAfresh}, race.Contender{Name: "ogen", Run: peer.runAfresh}); err != nil {
		return err
	}
	return errors.Join(ours.describe("tools"), peer.describe("out"))
}

func (w workshop) grow(j job, s shape) error {
	return scale(j.name+", by "+s.name, s.usual, func(size int) (*command, error) {
		dir, err := w.input(s, size)
		c := w.command(dir, j.line)
		c.status = j.status
		return c, err
	})
}

func (w workshop) audit() error {
	return scale("audit, by records", 10_000, func(size int) (*command, error) {
		name, err := w.auditFile(size)
		return w.command(string(w), "toolops audit "+name), err
	})
}

// scale times a command at the usual size and at ten times that. Each runs once
// beforehand, so that Go's build cache has what stubs needs.
func scale(title string, usual int, at func(size int) (*command, error)) error {
	if !race.Wanted(title) {
		return nil
	}
	var contenders []race.Contender
	for _, size := range []int{usual, timesAsMuch * usual} {
		c, err := at(size)
		if err == nil {
			err = c.runAfresh()
		}
		if err != nil {
			return fmt.Errorf("%s: %w", title, err)
		}
		contenders = append(contenders, race.Contender{Name: fmt.Sprint(size), Run: c.runAfresh})
	}
	return race.Run(title, contenders...)
}
