package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// instructionsFile, beside a toolset's CUE, is what clients are told of the server as a whole.
const instructionsFile = "instructions.md"

// A source is a toolset as it is to be served.
type source struct {
	*model.Toolset
	prefix       string
	baseURL      string
	names        map[string]string // as served, less the prefix, by the declared name
	instructions string
	server       *upstream.Server // nil if it has none, or no tool needs it
}

func (g *Gateway) load(ctx context.Context) ([]source, error) {
	dirs, err := g.findToolsets(ctx)
	if err != nil {
		return nil, err
	}
	prefixes, err := perToolset("--prefix", "PREFIX", g.config.Prefixes, dirs)
	if err != nil {
		return nil, err
	}
	baseURLs, err := perToolset("--base-url", "URL", g.config.BaseURLs, dirs)
	if err != nil {
		return nil, err
	}
	sources := make([]source, len(dirs))
	for i, dir := range dirs {
		sources[i], err = g.loadSource(dir, len(dirs) == 1)
		if err != nil {
			return nil, err
		}
		sources[i].prefix, sources[i].baseURL = prefixes[i], baseURLs[i]
	}
	return sources, g.checkSources(sources)
}

func (g *Gateway) findToolsets(ctx context.Context) (dirs []string, err error) {
	if len(g.config.Command) > 0 {
		g.forCommand, err = g.addServer(commandAddress(g.config.Command))
		if err != nil {
			return nil, err
		}
	}
	if len(g.config.Dirs) > 0 {
		return defs.Find(g.config.Dirs...)
	}
	return []string{g.config.Data.tools()}, g.pinOnFirstUse(ctx)
}

// loadSource gives a toolset the command as its upstream if it names none, or is alone.
func (g *Gateway) loadSource(dir string, alone bool) (source, error) {
	set, err := defs.Load(dir)
	if err != nil {
		return source{}, fmt.Errorf("%s: %w", dir, err)
	}
	instructions, err := readText(filepath.Join(dir, instructionsFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return source{}, err
	}
	s := source{Toolset: set, names: servedNames(set.Tools), instructions: string(instructions)}
	switch named := set.Options.Upstream; {
	case len(set.HTTPTools()) == len(set.Tools):
	case named == nil || alone && g.forCommand != nil:
		s.server = g.forCommand
	default:
		s.server, err = g.addServer(cueAddress(named, dir))
		if err != nil {
			return source{}, fmt.Errorf("%s: %w", named.Pos, err)
		}
	}
	return s, nil
}

func (g *Gateway) addServer(address upstream.Address, err error) (*upstream.Server, error) {
	if err != nil {
		return nil, err
	}
	server := upstream.New(address, g.config.Stderr, g.log)
	g.servers = append(g.servers, server)
	return server, nil
}

// checkSources refuses names that clash, and settings that nothing would use.
func (g *Gateway) checkSources(sources []source) error {
	usesCommand := func(s source) bool { return s.server == g.forCommand }
	if g.forCommand != nil && !slices.ContainsFunc(sources, usesCommand) {
		return errors.New("no tool would use the command after --: each has an http request, or its toolset names an upstream")
	}
	if err := checkBaseURLs(g.config.BaseURLs, sources); err != nil {
		return err
	}
	homes := map[string]string{}
	for _, s := range sources {
		for _, tool := range s.Tools {
			name := s.prefix + s.names[tool.Name]
			if other, taken := homes[name]; taken {
				return fmt.Errorf("%s and %s both have a tool named %s; tell them apart with --prefix %s=PREFIX", other, s.Dir, name, s.Dir)
			}
			homes[name] = s.Dir
		}
	}
	return nil
}

// checkBaseURLs sees that each is for one API, since a toolset's credentials go where its requests do.
func checkBaseURLs(flags []string, sources []source) error {
	for _, flag := range flags {
		dir, url := splitFlag(flag)
		var takers []string
		for _, s := range sources {
			if len(s.HTTPTools()) > 0 && (dir == "" || absolute(dir) == absolute(s.Dir)) {
				takers = append(takers, s.Dir)
			}
		}
		switch {
		case url == "":
			return errors.New("--base-url is empty")
		case len(takers) == 0:
			return errors.New("--base-url is for tools with an http request, and there are none; an MCP server's URL goes after --")
		case len(takers) > 1:
			return fmt.Errorf("--base-url would send the credentials of %s to one host; say whose it is with --base-url DIR=URL", strings.Join(takers, " and "))
		}
	}
	return nil
}

// splitFlag reads VALUE or DIR=VALUE. A URL may have an = of its own.
func splitFlag(flag string) (dir, value string) {
	beforeURL, _, _ := strings.Cut(flag, "://")
	cut := strings.LastIndex(beforeURL, "=")
	return flag[:max(cut, 0)], flag[cut+1:]
}

// perToolset returns each folder's value of a flag. A folder's own goes before the one for all.
func perToolset(name, placeholder string, flags, dirs []string) ([]string, error) {
	const all = -1
	given := map[int]string{}
	for _, flag := range flags {
		named, value := splitFlag(flag)
		index := all
		if named != "" {
			index = slices.IndexFunc(dirs, func(dir string) bool { return absolute(dir) == absolute(named) })
			if index < 0 {
				return nil, fmt.Errorf("%s: %s is not one of the toolsets that are served", name, named)
			}
		}
		if _, twice := given[index]; twice {
			return nil, fmt.Errorf("%s is given twice; write DIR=%s once for each toolset", name, placeholder)
		}
		given[index] = value
	}
	values := make([]string, len(dirs))
	for i := range dirs {
		own, hasOwn := given[i]
		if !hasOwn {
			own = given[all]
		}
		values[i] = own
	}
	return values, nil
}

// readText reads a file that a person may have saved with a byte order mark.
func readText(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}

// readJSON is readText for JSON. Its error says where a mistake is.
func readJSON(path string) (*jsontree.Node, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	tree, err := jsontree.Parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}
