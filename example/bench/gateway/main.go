//go:build linux

// Gateway times toolops serve against FastMCP: what each adds in front of an MCP
// server, and how many calls a second each makes of an HTTP API. It also times
// the start with 300 tools, and each command on ten times its usual input.
// Every program is a process of its own.
package main

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/toolgen-dev/toolgen/example/bench/internal/race"
)

var python = cmp.Or(os.Getenv("FASTMCP_PYTHON"), "python3") // without FastMCP in it, only toolops is timed

//go:embed peer.py
var peerScript string

const token = "the-token-of-the-benchmark"

func main() {
	if len(os.Args) == 3 && os.Args[1] == "upstream" {
		serveUpstream(os.Args[2])
		return
	}
	flag.Parse()
	dir, err := os.MkdirTemp("", "toolgen-bench")
	if err == nil {
		err = errors.Join(run(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A bench has the programs to race.
type bench struct {
	dir     string
	toolops string
	hasPeer bool
}

func run(dir string) error {
	b := bench{dir: dir, toolops: filepath.Join(dir, "toolops")}
	if out, err := exec.Command("go", "build", "-C", "../..", "-o", b.toolops, "./cmd/toolops").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	b.hasPeer = exec.Command(python, "-c", "import fastmcp").Run() == nil
	if !b.hasPeer {
		fmt.Printf("%s has no FastMCP, so toolops runs alone; set FASTMCP_PYTHON to one that has.\n", python)
	}
	for _, r := range []struct {
		title string
		run   func(ctx context.Context, title string) error
	}{
		{"gateway: a call through a proxy, on stdio", b.proxy},
		{"gateway: an HTTP tool, over HTTP", b.api},
		{"gateway: the start with 300 tools", b.start},
	} {
		if !race.Wanted(r.title) {
			continue
		}
		if err := r.run(context.Background(), r.title); err != nil {
			return fmt.Errorf("%s: %w", r.title, err)
		}
	}
	return b.scale(context.Background())
}

// serve returns toolops serve with its defaults: a store and an audit file in a data folder.
func (b bench) serve(data string, args ...string) *exec.Cmd {
	cmd := exec.Command(b.toolops, append([]string{"serve", "--data", filepath.Join(b.dir, data)}, args...)...)
	cmd.Env = append(os.Environ(), "TOOLGEN_TOKEN="+token)
	return cmd
}

func peer(args ...string) *exec.Cmd {
	cmd := exec.Command(python, append([]string{"-c", peerScript}, args...)...)
	cmd.Env = append(os.Environ(), "FASTMCP_CHECK_FOR_UPDATES=off", "FASTMCP_LOG_LEVEL=ERROR")
	return cmd
}
