package gateway

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// servedFolder has a file for each toolset, which names its default data folder.
const servedFolder = ".served"

var unfitForName = regexp.MustCompile(`[^\w.-]+`)

// home returns the folder of the default data folders.
func home() (string, error) {
	base, err := os.UserConfigDir()
	return filepath.Join(base, "toolgen"), err
}

// DefaultFiles returns one of the files, such as [Data.Store], of each default data folder that has it.
func DefaultFiles(file func(Data) string) []string {
	base, err := home()
	if err != nil {
		return nil
	}
	folders, _ := os.ReadDir(base) // there may be none yet
	paths := lists.Map(folders, func(f fs.DirEntry) string { return file(Data(filepath.Join(base, f.Name()))) })
	return lists.Keep(paths, folder.Exists)
}

// chooseData settles on the data folder for the toolsets, or for the command if they are to be pinned in it.
func (g *Gateway) chooseData() error {
	if g.config.Data != "" {
		g.Data = Data(absolute(string(g.config.Data))) // the user is told of paths in it, and may be elsewhere
		return nil
	}
	base, err := home()
	if err != nil {
		return fmt.Errorf("there is no default data folder (%w); name one with --data", err)
	}
	server := serverOf(g.config.Command)
	name := commandLabel(server) + "-" + digest(server...)
	if len(g.config.Dirs) > 0 {
		name, err = g.folderOfToolsets(base)
	}
	g.Data = Data(filepath.Join(base, name))
	return err
}

// folderOfToolsets returns the folder that one of them has been served from, or
// else a new one. So their order does not count, and one may be added or left out.
func (g *Gateway) folderOfToolsets(base string) (name string, err error) {
	for _, s := range g.sources {
		mark := filepath.Join(base, servedFolder, digest(append(serverOf(g.config.Command), realFolder(s.dir), s.baseURL)...))
		earlier, err := os.ReadFile(mark)
		switch {
		case err != nil:
			g.marks = append(g.marks, mark)
		case name == "" || name == string(earlier):
			name = string(earlier)
		default:
			return "", fmt.Errorf("%s has been served from %s, and a toolset before it from %s; one gateway has one store, so choose with --data",
				s.dir, filepath.Join(base, string(earlier)), filepath.Join(base, name))
		}
	}
	if name == "" {
		name = unfitForName.ReplaceAllString(filepath.Base(absolute(g.sources[0].dir)), "-") + "-" + filepath.Base(g.marks[0])
	}
	return name, nil
}

// makeData creates the folder that was chosen, unless it is there.
func (g *Gateway) makeData() error {
	base, name := filepath.Split(string(g.Data))
	if g.config.Data == "" && !folder.Exists(string(g.Data)) {
		label := name[:strings.LastIndex(name, "-")+1]
		namesakes, _ := fs.Glob(os.DirFS(base), label+strings.Repeat("?", 2*digestBytes)) // the pattern is good
		if len(namesakes) > 0 {
			tell(g.config.Stderr, fmt.Sprintf("This gateway starts afresh, in %s. If it is one that you have run before, keep its policy and its store with --data and one of these folders beside that: %s",
				g.Data, strings.Join(namesakes, ", ")))
		}
	}
	for _, mark := range g.marks {
		if err := replaceFile(mark, []byte(name)); err != nil {
			return err
		}
	}
	return os.MkdirAll(string(g.Data), ownerFolder)
}

const digestBytes = 6

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:digestBytes])
}
