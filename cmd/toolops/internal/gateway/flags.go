package gateway

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

func (g *Gateway) withFlags(dirs ...string) ([]*source, error) {
	prefixes, prefixErr := perToolset("--prefix", "PREFIX", g.config.Prefixes, dirs)
	baseURLs, baseURLErr := perToolset("--base-url", "URL", g.config.BaseURLs, dirs)
	return lists.Map(dirs, func(dir string) *source {
		return &source{dir: dir, prefix: prefixes.of(dir), baseURL: strings.TrimRight(baseURLs.of(dir), "/")}
	}), errors.Join(prefixErr, baseURLErr)
}

// values are those of one flag, by the absolute folder that they are for, or "" for all.
type values map[string]string

func (v values) of(dir string) string {
	if own, ok := v[absolute(dir)]; ok {
		return own
	}
	return v[""]
}

func perToolset(name, placeholder string, flags, dirs []string) (values, error) {
	given, served := values{}, lists.Map(dirs, absolute)
	for _, flag := range flags {
		named, value := splitFlag(flag)
		dir := ""
		if named != "" {
			dir = absolute(named)
			if !slices.Contains(served, dir) {
				return nil, fmt.Errorf("%s: %s is not one of the toolsets that are served", name, named)
			}
		}
		if _, twice := given[dir]; twice {
			return nil, fmt.Errorf("%s is given twice; write DIR=%s once for each toolset", name, placeholder)
		}
		given[dir] = value
	}
	return given, nil
}

// checkBaseURLs sees that each is for one API, since a toolset's credentials go where its requests do.
func checkBaseURLs(flags []string, sources []*source) error {
	for _, flag := range flags {
		dir, url := splitFlag(flag)
		var takers []string
		for _, s := range sources {
			if len(s.HTTPTools()) > 0 && (dir == "" || absolute(dir) == absolute(s.Dir)) {
				takers = append(takers, s.Dir)
			}
		}
		switch {
		case strings.TrimRight(url, "/") == "":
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
