// Package gateway makes a registry of toolsets straight from their CUE. A tool's
// work is done by its HTTP request, or by its toolset's upstream MCP server.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/httpcall"
)

// Config says what to serve.
type Config struct {
	Dirs     []string // of toolsets, or patterns; with none, the command's tools are pinned in Data
	Command  []string // an upstream's program and arguments, or its URL
	Prefixes []string // each PREFIX, or DIR=PREFIX
	BaseURLs []string // each URL, or DIR=URL
	Data     Data     // empty for a default one
	// SharedStore says that the store is a default one, which gateways with other backends may have too.
	SharedStore bool

	Stderr io.Writer // must be safe for concurrent use
}

// A Gateway is a registry, and the upstreams that stand behind it.
type Gateway struct {
	*runtime.Registry
	// Name introduces it to clients.
	Name string
	Data Data

	config     Config
	marks      []string // the files that are to name a default data folder
	log        *slog.Logger
	audit      *os.File
	servers    []*upstream.Server
	forCommand *upstream.Server
	sources    []*source
	checking   sync.WaitGroup
}

// Open loads the toolsets, and only then makes the data folder, so that a start
// which fails leaves none. The options that setUp returns give the registry its store.
func Open(ctx context.Context, config Config, setUp func(Data) ([]runtime.Option, error)) (*Gateway, error) {
	g := &Gateway{config: config, log: slog.New(slog.NewTextHandler(config.Stderr, nil))}
	if err := g.open(ctx, setUp); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

func (g *Gateway) open(ctx context.Context, setUp func(Data) ([]runtime.Option, error)) error {
	if err := g.load(ctx); err != nil {
		return err
	}
	g.Name = strings.Join(slices.Compact(lists.Map(g.sources, func(s *source) string { return s.Package })), "+")
	var options []runtime.Option
	for _, s := range g.sources {
		toolset, err := g.bind(s)
		if err != nil {
			return err
		}
		if g.config.SharedStore {
			toolset = toolset.Backend(backendOf(s))
		}
		noting, err := g.keepPrefix(s)
		if err != nil {
			return err
		}
		options = append(options, runtime.WithTools(toolset.Prefix(s.prefix)))
		options = append(options, noting...)
	}

	if err := g.makeData(); err != nil {
		return err
	}
	more, err := setUp(g.Data)
	if err != nil {
		return err
	}
	g.audit, err = os.OpenFile(g.Data.Audit(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, ownerFile)
	if err != nil {
		return err
	}
	g.Registry, err = runtime.New(append(slices.Concat(more, options), runtime.WithAudit(g.audit), runtime.WithLogger(g.log))...)
	return err
}

// bind gives each of a toolset's tools what does its work.
func (g *Gateway) bind(s *source) (runtime.Toolset, error) {
	var tools []runtime.Tool
	var faults model.Diagnostics
	var idle []*model.Tool
	if s.server != nil {
		s.pin = g.newPin(s)
	}
	requests := lists.Map(s.HTTPTools(), func(tool *model.Tool) *httpcall.Request { return tool.HTTP })
	api, err := httpcall.New(s.HTTP, httpcall.Options{BaseURL: s.baseURL}, requests...)
	if err != nil {
		return runtime.Toolset{}, fmt.Errorf("%s: %w", s.dir, err)
	}
	s.instructions.served = s.mentionable()
	served := *s.Toolset
	served.Tools = nil
	for _, declared := range s.Tools {
		tool := new(*declared)
		tool.Name = s.names[declared.Name]
		served.Tools = append(served.Tools, tool)
		switch {
		case tool.Atomic:
			faults.Errorf(tool.Pos, "remove atomic, or serve it from generated Go", "the tool %s is atomic, and only a Go handler can work in the store's transaction", tool.Name)
		case tool.HTTP != nil:
			tools = append(tools, httpcall.Bind(api, check.Declare(tool), tool.HTTP))
		case s.pin != nil:
			tools = append(tools, s.pin.forward(tool, declared.Name))
		default:
			idle = append(idle, tool)
		}
	}
	if len(idle) > 0 {
		also := ""
		if len(idle) > 1 {
			also = ", like " + wording.Count(len(idle)-1, "other tool")
		}
		faults.Errorf(idle[0].Pos, "give it an http request, or give the toolset an upstream: under toolgen: upstream, or after -- on the command line",
			"the tool %s has nothing to do its work%s", idle[0].Name, also)
	}
	if err := faults.Err(); err != nil {
		return runtime.Toolset{}, err
	}
	return runtime.NewToolset(string(gen.ToolsJSON(&served)), tools...), nil
}

// StartUpstreams starts them in the background and holds each against its pin,
// so that the first call need not wait and the user hears of a change at once.
func (g *Gateway) StartUpstreams(ctx context.Context) {
	for _, s := range g.sources {
		if s.pin == nil {
			continue
		}
		g.checking.Go(func() {
			list, err := s.server.List(ctx)
			if err == nil {
				s.pin.review(list)
			} else if ctx.Err() == nil {
				g.log.Error("the upstream is not available, and will be tried again at the next call", "toolset", s.Package, "cause", err)
			}
		})
	}
}

// Close waits for the writes that are running, each of which has its timeout,
// and then ends the upstreams.
func (g *Gateway) Close() error {
	var errs []error
	if g.Registry != nil {
		errs = append(errs, g.Shutdown(context.Background()))
	}
	var closing sync.WaitGroup
	for _, server := range g.servers {
		closing.Go(server.Close)
	}
	closing.Wait()
	g.checking.Wait()
	if g.audit != nil {
		errs = append(errs, g.audit.Close())
	}
	return errors.Join(errs...)
}
