package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// readList lists the chosen tools of a tool list.
func readList(root *place, options Options, r *reporter) (*catalog, error) {
	all := declarationsIn(root, r)
	switch {
	case len(all) == 0:
		return nil, noTools(root, r.warnings)
	case options.IdempotencyKey != "":
		return nil, errors.New("this is a tool list, and only the requests of an OpenAPI document have a place for an idempotency key")
	}
	chosen, err := choose(all, options.Only, func(d *declaration) []string { return []string{d.name} })
	options.Effect = cmp.Or(options.Effect, model.Destructive)
	c := &catalog{options: options, published: !slices.ContainsFunc(chosen, func(d *declaration) bool { return d.published == nil })}
	for _, d := range chosen {
		c.entries = append(c.entries, d)
	}
	return c, err
}

// declarationsIn returns the tools that have a name of their own.
func declarationsIn(root *place, r *reporter) []*declaration {
	var all []*declaration
	first := map[string]*declaration{}
	for _, at := range findTools(root, false, r) {
		d := declarationAt(at)
		r.tool = d.name
		switch other := first[d.name]; {
		case d.name == "":
			r.lose(at, "skipped: the tool has no name")
		case other == nil:
			first[d.name], all = d, append(all, d)
		case other.size == d.size && other.at.String() == at.String():
			r.warn(at, "skipped: it repeats %s", other.at.pointer())
		default:
			r.lose(at, "skipped: %s has the same name; rename one, or import them into separate toolsets", other.at.pointer())
		}
	}
	return all
}

func noTools(root *place, warnings []Warning) error {
	if message := root.Get("error").Get("message").Str(); message != "" {
		return fmt.Errorf("found no tools: this is an error reply, %q", brief(message))
	}
	if len(warnings) > 0 {
		return fmt.Errorf("found no tools: %s", warnings[0])
	}
	if isOpenAPI(root) {
		return errors.New("found no tools: the document has no operation under paths")
	}
	return errors.New(`found no tools: expected an OpenAPI document, {"tools": [...]}, an array of tools or one tool with a name`)
}

func (d *declaration) convert(into *draft) ([]Tool, []Warning) {
	c := &conversion{declaration: d, graph: into.graph, reporter: &reporter{tool: d.name}, options: into.options}
	c.addTo(into)
	effect, assumed := d.effect(into.options.Effect)
	return []Tool{{Name: d.name, Effect: effect, Assumed: assumed}}, c.warnings
}

// giveWay tries each of the tool's schemas alone.
func (d *declaration) giveWay(try func() error) {
	refused := map[*place]string{}
	for tried, other := range map[*place]*place{d.input: d.output, d.output: d.input} {
		d.refused = map[*place]string{other: "left out of this trial"}
		if err := try(); err != nil {
			refused[tried] = reason(err)
		}
	}
	d.refused = refused
}
