// Package search finds tools from a user's words, so that a model need not be
// sent all of them. It works offline, on the tools' names, prose, tags and
// requests. Stems and stop words are English; other languages match by letters.
package search

import (
	"context"
	"sync"

	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/rank"
	"github.com/toolgen-dev/toolgen/runtime"
)

// An Index finds the tools of one registry. It is safe for concurrent use.
type Index struct {
	// Ranker, if set before the first search, has the last word on the order.
	Ranker Ranker

	reg   *runtime.Registry
	tools []runtime.Tool
	words func() *rank.Index
}

// A Ranker orders tools for a query in a way of your own, such as by embeddings.
// It gets all of the index's tools, those that match by words first, and returns
// the names of those that fit, best first. Other names are ignored.
type Ranker func(ctx context.Context, query string, tools []runtime.Tool) ([]string, error)

// New returns an index of reg's tools. It costs next to nothing until the first search.
func New(reg *runtime.Registry) *Index {
	ix := &Index{reg: reg, tools: reg.Tools()}
	ix.words = sync.OnceValue(func() *rank.Index {
		return rank.New(lists.Map(ix.tools, func(t runtime.Tool) rank.Document {
			return rank.DocumentOf(t.Definition(), t.Spec().Tags, t.Spec().Requests)
		}))
	})
	return ix
}

// Find returns the names of at most limit tools, best first. If the Ranker
// fails, the order is that by words; [Index.FindContext] tells the error.
func (ix *Index) Find(query string, limit int) []string {
	names, _ := ix.FindContext(context.Background(), query, limit)
	return names
}

// FindContext is [Index.Find] with a context for the Ranker. With the Ranker's
// error it still returns the tools that match by words.
func (ix *Index) FindContext(ctx context.Context, query string, limit int) ([]string, error) {
	found := ix.words().Find(query)
	byWords := lists.Map(best(found, limit), func(i int) string { return ix.tools[i].Name() })
	if ix.Ranker == nil {
		return byWords, nil
	}
	tools, matched := lists.Map(found, func(i int) runtime.Tool { return ix.tools[i] }), lists.Set(found)
	for i, t := range ix.tools {
		if !matched[i] {
			tools = append(tools, t)
		}
	}
	ranked, err := ix.Ranker(ctx, query, tools)
	if err != nil {
		return byWords, err
	}
	return best(lists.Keep(lists.Distinct(ranked), ix.has), limit), nil
}

func (ix *Index) has(name string) bool {
	_, ok := ix.reg.Tool(name)
	return ok
}

func best[T any](all []T, limit int) []T { return all[:min(max(limit, 0), len(all))] }
