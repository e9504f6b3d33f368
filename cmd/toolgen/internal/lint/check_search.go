package lint

import (
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/rank"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A request has to put its tool in the first tenth of the toolset, and among
// the five that a search shows.
const (
	toolsPerPlace = 10
	shownBySearch = 5
)

func checkUnfoundRequests(p *pass) {
	tools := p.set.Tools
	if !slices.ContainsFunc(tools, func(tool *model.Tool) bool { return len(tool.Requests) > 0 }) {
		return
	}
	documents := make([]rank.Document, len(tools))
	for i, tool := range tools {
		documents[i] = rank.DocumentOf(p.published()[i], tool.Tags, tool.Requests)
	}
	index, places := rank.New(documents), min(shownBySearch, 1+len(tools)/toolsPerPlace)
	for i, tool := range tools {
		for _, request := range tool.Requests {
			found := index.Find(request)
			switch at := slices.Index(found, i); {
			case at < 0:
				p.report(atSetting(tool, "requests"), "add a word that tells what the user wants",
					"a search for %q does not find %s", request, tool.Name)
			case at >= places:
				p.report(atSetting(tool, "requests"), "put the request's words in the description, or move it to the tool that it is about",
					"a search for %q finds %s first, and %s in place %d", request, tools[found[0]].Name, tool.Name, at+1)
			}
		}
	}
}

func checkSimilarTags(p *pass) {
	first := map[string]string{}
	for _, tool := range p.set.Tools {
		for _, tag := range tool.Tags {
			key := stem(strings.Join(lowerWords(tag), ""))
			switch usual := first[key]; usual {
			case "":
				first[key] = tag
			case tag:
			default:
				p.report(atSetting(tool, "tags"), "write "+wording.Name(usual), "%s has the tag %s, where another tool has %s", tool.Name, wording.Name(tag), wording.Name(usual))
			}
		}
	}
}

func checkNameClashes(p *pass) {
	for _, tool := range p.set.Tools {
		if other := p.earlier[tool.Name]; other != nil {
			p.report(at(tool), "rename one, or give a toolset a Prefix where they share a registry",
				"the toolset in %s has a tool named %s too", other.Dir, tool.Name)
		}
	}
}
