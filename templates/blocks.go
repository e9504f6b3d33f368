package templates

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/folder"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

// A Block is a part of the built-in templates that a team may replace. None
// holds behaviour: that is in the runtime, out of any template's reach.
type Block struct {
	Name    string
	Purpose string
	dot     reflect.Type
}

var (
	toolsetType = reflect.TypeFor[*model.Toolset]()
	toolType    = reflect.TypeFor[*model.Tool]()
)

var blocks = []Block{
	{"header", "Plain text for a comment at the top of every generated Go file.", toolsetType},
	{"method_doc", "Plain text for the doc comment of a tool's handler method.", toolType},
	{"go_tool", "Go declarations that follow a tool's interfaces.", toolType},
	{"docs_intro", "The title and introduction of TOOLS.md.", toolsetType},
	{"docs_tool", "A tool's section of TOOLS.md.", toolType},
	{"docs_members", "A table of arguments or fields in TOOLS.md.", reflect.TypeFor[[]Member]()},
	{"docs_footer", "The end of TOOLS.md.", toolsetType},
}

// Blocks returns every block.
func Blocks() []Block { return slices.Clone(blocks) }

// FindBlock returns the block with the given name.
func FindBlock(name string) (Block, error) {
	if i := slices.Index(blockNames(), name); i >= 0 {
		return blocks[i], nil
	}
	return Block{}, fmt.Errorf("unknown block %q; %s", name, didYouMean(name, blockNames(), "the blocks are"))
}

// Data names the type of the block's dot.
func (b Block) Data() string { return typeName(b.dot) }

// Eject writes a template file into dir that defines the block as it is built
// in, and returns its path. It fails if dir defines the block already.
func (b Block) Eject(dir string) (string, error) {
	if team, _ := parseFolder(os.DirFS(dir), dir); team != nil && team.defined[b.Name] != nil {
		return "", fmt.Errorf("%s is already defined at %s", b.Name, start(team.defined[b.Name]))
	}
	body, _ := builtinFS.ReadFile("builtin/blocks/" + b.Name + Extension)
	source := fmt.Appendf(nil, "{{/* %s The dot is a %s. */}}\n%s", b.Purpose, b.Data(), unixLines(body))
	paths, err := folder.Create(dir, map[string][]byte{b.Name + Extension: source})
	if err != nil {
		return "", err
	}
	return paths[0], nil
}

func blockNames() []string { return lists.Map(blocks, func(b Block) string { return b.Name }) }

// didYouMean offers the nearest of the known names, or else all of them.
func didYouMean(name string, known []string, leadIn string) string {
	if nearest, ok := suggest.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	if len(known) == 0 {
		return ""
	}
	return leadIn + " " + strings.Join(known, ", ")
}

// typeName is a type as the docs call it.
func typeName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return typeName(t.Elem())
	case reflect.Slice:
		return "list of " + typeName(t.Elem())
	}
	return cmp.Or(t.Name(), t.Kind().String())
}
