package baseline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/instructions"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A repository is read through git's plumbing, which leaves the work tree and
// the index alone.
type repository struct {
	root   string
	prefix string // the folder asked for, from root
	env    []string
}

// findRepository returns the repository around dir, which may have been deleted.
func findRepository(ctx context.Context, dir string) (repository, error) {
	existing, missing := dir, ""
	for !isDir(existing) && existing != filepath.Dir(existing) {
		existing, missing = filepath.Dir(existing), filepath.Join(filepath.Base(existing), missing)
	}
	r := repository{root: existing, env: environment()}
	out, err := r.git(ctx, "", "rev-parse", "--is-inside-work-tree", "--show-toplevel", "--show-prefix")
	if err != nil {
		return r, err
	}
	lines := strings.SplitN(strings.TrimSuffix(string(out), "\n"), "\n", 3)
	if len(lines) < 3 || lines[0] != "true" {
		return r, fmt.Errorf("%s is outside git's work tree", dir)
	}
	r.root, r.prefix = lines[1], filepath.Join(lines[2], missing)
	return r, nil
}

// environment returns one in which git can be run from any folder. A hook's names
// the repository by GIT_DIR alone, which makes git take its own folder for the
// top of the work tree, and its paths are relative to where the hook runs.
func environment() []string {
	var env []string
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_COMMON_DIR" {
			absolute, err := filepath.Abs(value)
			if err != nil || os.Getenv("GIT_WORK_TREE") == "" {
				continue
			}
			variable = name + "=" + absolute
		}
		env = append(env, variable)
	}
	return env
}

func (r repository) git(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin = r.root, r.env, strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(strings.TrimPrefix(string(exit.Stderr), "fatal: ")))
	}
	return out, err
}

// resolve returns the id of a ref's tree, or "".
func (r repository) resolve(ctx context.Context, ref string) string {
	out, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{tree}")
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

type entry struct {
	name, id string
	link     bool
}

// extract copies a tree's CUE files, instructions and links into dir: all of them, since a
// toolset may import from anywhere in its module. The files that one of them
// may embed, which lie in or below its folder, come too.
func (r repository) extract(ctx context.Context, tree, dir string) error {
	entries, err := r.list(ctx, tree)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	isSource := func(e entry) bool {
		return e.link || path.Ext(e.name) == ".cue" || path.Base(e.name) == instructions.File
	}
	if err := r.copy(ctx, root, entries, isSource); err != nil {
		return err
	}
	var embedding []string
	for _, e := range entries {
		if strings.HasSuffix("/"+e.name, "/cue.mod/module.cue") {
			r.borrowDependencies(root, path.Dir(e.name))
		}
		if path.Ext(e.name) == ".cue" && embeds(root, e.name) {
			embedding = append(embedding, strings.TrimSuffix(e.name, path.Base(e.name)))
		}
	}
	return r.copy(ctx, root, entries, func(e entry) bool {
		return !isSource(e) && slices.ContainsFunc(embedding, func(folder string) bool { return strings.HasPrefix(e.name, folder) })
	})
}

func embeds(root *os.Root, name string) bool {
	source, _ := root.ReadFile(name) // the loader reports a broken link
	return bytes.Contains(source, []byte("@embed("))
}

// copy writes the wanted entries under root.
func (r repository) copy(ctx context.Context, root *os.Root, entries []entry, wanted func(entry) bool) error {
	entries = lists.Keep(entries, wanted)
	var ids strings.Builder
	for _, e := range entries {
		ids.WriteString(e.id + "\n")
	}
	blobs, err := r.git(ctx, ids.String(), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return err
	}
	for _, e := range entries {
		header, rest, _ := bytes.Cut(blobs, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil {
			return fmt.Errorf("git has no content for %s", e.name)
		}
		if err := r.write(root, e, rest[:size]); err != nil {
			return err
		}
		blobs = rest[size+1:]
	}
	return nil
}

func (r repository) list(ctx context.Context, tree string) ([]entry, error) {
	listing, err := r.git(ctx, "", "ls-tree", "-r", "-z", "--full-tree", tree)
	var entries []entry
	for line := range strings.SplitSeq(string(listing), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 && fields[1] == "blob" {
			entries = append(entries, entry{name, fields[2], fields[0] == "120000"})
		}
	}
	return entries, err
}

func (r repository) write(root *os.Root, e entry, content []byte) error {
	if err := root.MkdirAll(path.Dir(e.name), 0o700); err != nil {
		return err
	}
	if !e.link {
		return root.WriteFile(e.name, content, 0o600)
	}
	target := string(content)
	if inside, err := filepath.Rel(r.root, target); err == nil && filepath.IsLocal(inside) { // it would lead to today's file
		target, _ = filepath.Rel(path.Dir(e.name), inside) // both are local
	}
	// Most links have nothing to do with CUE, and not every system can make them.
	if err := root.Symlink(target, e.name); path.Ext(e.name) == ".cue" {
		return err
	}
	return nil
}

// borrowDependencies lends a module the work tree's vendored packages where git
// has none, as when they are ignored. Linking fails where git has its own.
func (r repository) borrowDependencies(root *os.Root, cueMod string) {
	for _, folder := range []string{"pkg", "gen", "usr"} {
		if present := filepath.Join(r.root, cueMod, folder); isDir(present) {
			_ = root.Symlink(present, path.Join(cueMod, folder))
		}
	}
}
