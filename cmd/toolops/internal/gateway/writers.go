package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/runtime"
)

// A writer is a toolset that has made a write which must not run twice. The store
// knows only the names of its tools, so the data folder keeps a file of the rest.
type writer struct {
	Dir    string `json:"dir"` // empty for the data folder's own pin, which moves with it
	Prefix string `json:"prefix"`
}

func readWriter(path string) (w writer, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return w, err
	}
	if err := json.Unmarshal(content, &w); err != nil {
		return w, fmt.Errorf("%s: %w", path, err)
	}
	return w, nil
}

// keepPrefix refuses a prefix under which the toolset's earlier writes would not be
// found. The options that it returns note the prefix at the first write.
func (g *Gateway) keepPrefix(s *source) ([]runtime.Option, error) {
	now := writer{Dir: realFolder(s.dir), Prefix: s.prefix}
	if now.Dir == realFolder(g.Data.tools()) {
		now.Dir = ""
	}
	path := filepath.Join(g.Data.writers(), digest(now.Dir, s.baseURL)+".json")
	switch before, err := readWriter(path); {
	case err == nil && before.Prefix != now.Prefix:
		return nil, fmt.Errorf("%s has made writes with the prefix %q, and under %q a resend of one would run again; "+
			"keep that --prefix, or once none of them is unknown or may be resent, delete %s", s.dir, before.Prefix, now.Prefix, path)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	note := sync.OnceFunc(func() {
		content, _ := json.Marshal(now) // it is two strings
		if err := replaceFile(path, content); err != nil {
			g.log.Error("the toolset's prefix could not be noted", "toolset", s.Package, "cause", err)
		}
	})
	served := lists.Map(s.Tools, func(tool *model.Tool) string { return s.prefix + s.names[tool.Name] })
	noting := runtime.OnlyRuns(func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		if !req.Tool.Effect().Repeatable() && slices.Contains(served, req.Tool.Name()) {
			note()
		}
		return next(ctx)
	})
	return []runtime.Option{runtime.WithMiddleware(noting)}, nil
}

// WritingTools returns the tools that have made writes under a name, as their CUE
// is now. It passes over a toolset that has gone, or does not load.
func (d Data) WritingTools(name string) (tools []*model.Tool) {
	files, _ := os.ReadDir(d.writers()) // it may be no data folder
	for _, file := range files {
		w, err := readWriter(filepath.Join(d.writers(), file.Name()))
		if err != nil {
			continue
		}
		set, err := defs.Load(cmp.Or(w.Dir, d.tools()))
		if err != nil {
			continue
		}
		names := servedNames(set.Tools)
		tools = append(tools, lists.Keep(set.Tools, func(tool *model.Tool) bool { return w.Prefix+names[tool.Name] == name })...)
	}
	return tools
}
