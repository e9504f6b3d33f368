package gateway

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/instructions"
	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// A source is a toolset as it is to be served.
type source struct {
	dir, prefix string
	baseURL     string // empty for the CUE's own

	*model.Toolset
	names        map[string]string // as served, less the prefix, by the declared name
	instructions introduction
	server       *upstream.Server // nil if it has none, or no tool needs it
	pin          *pin             // of that server
}

func (g *Gateway) load(ctx context.Context) (err error) {
	if len(g.config.Command) > 0 {
		g.forCommand, err = g.addServer(commandAddress(g.config.Command))
		if err != nil {
			return err
		}
	}
	g.sources, err = g.findSources(ctx)
	if err != nil {
		return err
	}
	for _, s := range g.sources {
		if err := g.loadSource(s); err != nil {
			return err
		}
	}
	if err := g.checkSources(); err != nil {
		return err
	}
	return g.chooseData()
}

// findSources returns the toolsets' folders with their flags.
func (g *Gateway) findSources(ctx context.Context) ([]*source, error) {
	if len(g.config.Dirs) == 0 {
		return g.findPin(ctx)
	}
	dirs, err := defs.Find(g.config.Dirs...)
	if missing, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
		if g.forCommand != nil {
			return nil, fmt.Errorf("there is no folder %s", missing.Path)
		}
		return nil, fmt.Errorf("there is no folder %s; if that is an MCP server's command or URL, put -- before it", missing.Path)
	}
	if err != nil {
		return nil, err
	}
	return g.withFlags(dirs...)
}

func (g *Gateway) findPin(ctx context.Context) ([]*source, error) {
	if g.forCommand == nil {
		return nil, errors.New("name a toolset's folder, or an MCP server's command after --")
	}
	if err := g.chooseData(); err != nil {
		return nil, err
	}
	if err := g.pinOnFirstUse(ctx); err != nil {
		return nil, err
	}
	return g.withFlags(g.Data.tools())
}

// loadSource gives a toolset the command as its upstream if it names none, or is alone.
func (g *Gateway) loadSource(s *source) error {
	set, err := defs.Load(s.dir)
	if err != nil {
		return fmt.Errorf("%s: %w", s.dir, err)
	}
	text, err := instructions.Read(s.dir)
	if err != nil {
		return err
	}
	s.Toolset, s.names, s.instructions.text = set, servedNames(set.Tools), text
	if s.baseURL == strings.TrimRight(set.HTTP.BaseURL, "/") {
		s.baseURL = ""
	}
	switch named := set.Options.Upstream; {
	case len(set.HTTPTools()) == len(set.Tools):
	case named == nil || len(g.sources) == 1 && g.forCommand != nil:
		s.server = g.forCommand
	default:
		s.server, err = g.addServer(cueAddress(named, s.dir))
		if err != nil {
			return fmt.Errorf("%s: %w", named.Pos, err)
		}
	}
	return nil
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
func (g *Gateway) checkSources() error {
	usesCommand := func(s *source) bool { return s.server == g.forCommand }
	if g.forCommand != nil && !slices.ContainsFunc(g.sources, usesCommand) {
		return errors.New("no tool would use the command after --: each has an http request, or its toolset names an upstream")
	}
	if err := checkBaseURLs(g.config.BaseURLs, g.sources); err != nil {
		return err
	}
	homes := map[string]string{}
	for _, s := range g.sources {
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
