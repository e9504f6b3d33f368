package importer

import (
	"cmp"
	"slices"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/toolmeta"
)

// A declaration is one tool as the JSON has it.
type declaration struct {
	at            *place
	name          string
	input, output *place
	size          int              // bytes of JSON
	published     *toolmeta.Record // what toolgen added; nil unless it wrote this JSON
	// refused says why the loader did not take the input or the output.
	refused map[*place]string
}

func declarationAt(at *place) *declaration {
	d := &declaration{at: at, name: at.Get("name").Str(), size: len(at.Compact()), published: toolmeta.Read(at.Node)}
	d.input, d.output = schemaAt(at.first(inputKeys...)), schemaAt(at.first(outputKeys...))
	if d.published != nil {
		d.unpublish()
	}
	return d
}

// schemaAt unwraps a schema that Bedrock holds under json, or that was saved as
// a string of JSON.
func schemaAt(at *place) *place {
	if at.Len() == 1 && at.Has("json") {
		at = at.child("json")
	}
	if inner, _ := jsontree.Parse([]byte(at.Str())); inner.Kind() == jsontree.Object {
		return at.with(inner)
	}
	return at
}

// effect returns the one that a tool's hints give, where a missing hint has
// MCP's default. assumed says that it is a precaution, not their word.
func (d *declaration) effect(fallback model.Effect) (effect model.Effect, assumed bool) {
	readOnly, destructive, idempotent := d.hint("readOnlyHint"), d.hint("destructiveHint"), d.hint("idempotentHint")
	switch {
	case readOnly.IsTrue():
		return model.Read, false
	case idempotent.IsTrue():
		return model.IdempotentWrite, destructive.Kind() != jsontree.Bool
	case destructive.IsTrue():
		return model.Destructive, false
	case destructive.IsFalse():
		return model.NonIdempotentWrite, false
	case readOnly.IsFalse() || idempotent.IsFalse():
		return model.Destructive, true
	}
	return fallback, true
}

// overwrites reports whether a tool destroys what was there, and may yet be
// repeated. Writing A, B and A again must leave A, so it has no identity.
func (d *declaration) overwrites() bool {
	return !d.hint("readOnlyHint").IsTrue() && d.hint("idempotentHint").IsTrue() && !d.hint("destructiveHint").IsFalse()
}

func (d *declaration) hint(name string) *jsontree.Node {
	for _, hint := range d.at.child("annotations").children() {
		if camel(hint.key) == name {
			return hint.Node
		}
	}
	return nil
}

// A conversion adds one tool to a draft.
type conversion struct {
	*declaration
	*graph
	*reporter
	options Options
	lost    []remark // about the tool as a whole
}

func (c *conversion) addTo(d *draft) {
	tool := &model.Tool{
		Name:  c.name,
		Title: cmp.Or(c.at.Get("title").Str(), c.hint("title").Str()),
		Doc:   tidy(c.at.Get("description").Str()),
	}
	d.Tools = append(d.Tools, tool)
	tool.Deprecated = noteOn(c.published, c.at.Node).Deprecated
	if openWorld := c.hint("openWorldHint"); openWorld.Kind() == jsontree.Bool {
		tool.OpenWorld = new(openWorld.IsTrue())
	}
	tool.Effect, _ = c.effect(c.options.Effect)
	tool.Approval = c.overwrites()
	tool.Idempotency.HostKey = c.published != nil && c.published.Key == "" && tool.Effect.Writes()
	if c.published != nil && c.published.DryRun != "" && tool.Effect.Writes() {
		tool.DryRunArgument = "dry_run"
	}

	tool.Input, tool.Output = freeObject(), anything()
	if c.loads(c.input) {
		tool.Input, tool.Examples = c.arguments()
	}
	if c.loads(c.output) {
		tool.Output = c.result()
	}
	if !tool.Effect.Repeatable() && !tool.Idempotency.HostKey {
		tool.Identity = identity(tool.Input, c.options)
	}
	d.remarks[tool] = c.lost
}

func (c *conversion) loads(schema *place) bool {
	why, refused := c.refused[schema]
	if refused {
		c.giveUp(schema, "toolgen refuses it: "+why)
	}
	return !refused
}

func (c *conversion) giveUp(schema *place, why string) {
	c.lost = append(c.lost, c.lose(schema, "not enforced: the whole of %s (%s)", schema.key, why))
}

func (c *conversion) parse(root *place) *schema {
	p := &parser{reporter: c.reporter, tool: c.at, root: root, published: c.published}
	return p.parse(func(p *parser) *schema { return p.schema(root) })
}

func (c *conversion) lowerer() lowerer {
	const baseSteps, stepsPerByte = 10_000, 8
	return lowerer{
		graph: c.graph, reporter: c.reporter, close: c.options.Close, published: c.published != nil,
		steps: baseSteps + stepsPerByte*c.size,
	}
}

func (c *conversion) arguments() (*model.Type, []model.Example) {
	if !c.input.given() || c.input.Kind() == jsontree.Array && c.input.Len() == 0 {
		return c.noArguments(), nil
	}
	at := c.input
	if isPropertyMap(at) {
		c.warn(at, "this is no schema, but a map of them; read as the properties of an object")
		at = at.with(jsontree.NewObject().Set("type", jsontree.NewString("object")).Set("properties", at.Node))
	}
	s := c.parse(at)
	if at.Kind() == jsontree.Object && !at.first("type", "$ref", "allOf", "anyOf", "oneOf").given() {
		c.warn(at, "no type is given; read as object, which arguments always are")
	}

	l := c.lowerer()
	l.input = true
	def := l.lenientRoot(s, onlyObjects)
	if def == nil || !isObjects(def.Type) {
		if def != nil {
			c.lost = append(c.lost, c.remarks[def]...)
		}
		c.giveUp(at, "it describes no object that can be arguments")
		return freeObject(), nil
	}

	t := &model.Type{Kind: model.Ref, Def: def, Doc: s.doc}
	var examples []model.Example
	for _, example := range slices.Concat(c.at.first("input_examples", "inputExamples").children(), s.examples) {
		if v := c.valueFor(t, example, "example"); v != "" {
			examples = append(examples, model.Example{Input: v})
		}
	}
	return t, examples
}

// noArguments returns the input of a tool that has no schema for it.
func (c *conversion) noArguments() *model.Type {
	for _, other := range c.at.children() {
		if other.Len() > 0 && !slices.Contains(sideKeys, other.key) && !slices.Contains(outputKeys, other.key) {
			c.giveUp(other, "if it declares the arguments, write them as a JSON Schema under inputSchema")
			return freeObject()
		}
	}
	return nameless(model.Type{Kind: model.Object})
}

// isPropertyMap recognises arguments that are listed with no object around them.
func isPropertyMap(at *place) bool {
	for key, value := range at.Members() {
		if key == "properties" || key == "$defs" || key == "additionalProperties" || value.Get("type").Kind() != jsontree.String {
			return false
		}
	}
	return at.Kind() == jsontree.Object && at.Len() > 0
}

func isObjects(t *model.Type) bool {
	t = t.Resolve()
	return t.Kind == model.Object || t.Kind == model.Union &&
		!slices.ContainsFunc(t.Branches, func(branch *model.Type) bool { return branch.Resolve().Kind == model.Any })
}

func (c *conversion) result() *model.Type {
	if !c.output.given() {
		return anything()
	}
	s := c.parse(c.output)
	def := c.lowerer().root(s)
	switch {
	case def == nil:
		c.giveUp(c.output, "it admits no value")
		return anything()
	case c.published != nil && s.doc == "" && def.Type.Kind == model.Object && len(def.Type.Fields) == 0 && def.Type.Rest == nil:
		return nil
	}
	return &model.Type{Kind: model.Ref, Def: def, Doc: s.doc}
}
