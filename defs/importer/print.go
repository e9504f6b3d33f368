package importer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/format"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A printer writes CUE, and leaves indentation to CUE's formatter.
type printer struct {
	strings.Builder
	remarks map[any][]remark
	refName func(*model.Definition) string
	imports map[string]bool
}

func (d *draft) source() ([]byte, error) {
	body := &printer{remarks: d.remarks, refName: func(def *model.Definition) string { return "#" + def.Name }}
	body.put(d.settings)
	for _, tool := range d.Tools {
		body.tool(tool, d)
	}
	for _, def := range d.Definitions {
		body.definition(def)
	}

	head := &printer{}
	head.put("package ", d.Package, "\n")
	imports := lists.Map(slices.Sorted(maps.Keys(body.imports)), quote)
	if len(imports) == 1 {
		head.put("\nimport ", imports[0], "\n")
	} else if len(imports) > 1 {
		head.put("\nimport (\n", strings.Join(imports, "\n"), "\n)\n")
	}
	return format.Source([]byte(head.String() + body.String()))
}

func (p *printer) put(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// use returns a name from CUE's standard library, such as list.MinItems.
func (p *printer) use(name string) string {
	if p.imports == nil {
		p.imports = map[string]bool{}
	}
	path, _, _ := strings.Cut(name, ".")
	p.imports[path] = true
	return name
}

func (p *printer) comment(text string) {
	for line := range strings.Lines(text) {
		p.put(strings.TrimRight("// "+line, " \n"), "\n")
	}
}

// heading writes what stands above a subject. A blank line keeps remarks out of
// the description that the model reads.
func (p *printer) heading(subject any, doc string) {
	remarks := lists.Distinct(p.remarks[subject])
	for _, m := range remarks {
		p.comment(tidy("IMPORT: " + m.text))
	}
	if len(remarks) > 0 {
		p.put("\n")
	}
	p.comment(doc)
}

func (p *printer) tool(tool *model.Tool, d *draft) {
	choice := func(key, value string) {
		if d.defaults {
			value = byDefault(value)
		}
		p.put(key, ": ", value, "\n")
	}
	p.put("\n")
	p.heading(tool, tool.Doc)
	p.put("tools: ", label(tool.Name), ": {\n")
	if tool.Deprecated != "" || tool.GoName != "" {
		p.deprecation(tool.Deprecated)
		p.attribute("go", tool.GoName)
		p.put("\n")
	}
	if tool.Title != "" {
		p.put("title: ", quote(tool.Title), "\n")
	}
	choice("effect", quote(string(tool.Effect)))
	if tool.OpenWorld != nil {
		p.put("open_world: ", strconv.FormatBool(*tool.OpenWorld), "\n")
	}
	if tool.Approval {
		choice("approval", "true")
	}
	if tool.Identity.All {
		choice("identity", `"all"`)
	} else if tool.Identity.Fields != nil {
		choice("identity", listOf(tool.Identity.Fields, quote))
	}
	if tool.Idempotency.HostKey {
		p.put("idempotency: key: \"host\"\n")
	}
	if tool.DryRunArgument != "" {
		p.put("dry_run_argument: true\n")
	}
	if len(tool.Tags) > 0 {
		choice("tags", listOf(tool.Tags, quote))
	}
	p.put(d.requests[tool])
	p.root("input", tool.Input)
	p.root("output", tool.Output)
	if len(tool.Examples) > 0 {
		p.put("examples: [\n")
		for _, example := range tool.Examples {
			p.put("{input: ", constantText(example.Input), "},\n")
		}
		p.put("]\n")
	}
	p.put("}\n")
}

func (p *printer) root(key string, t *model.Type) {
	if t != nil {
		p.comment(t.Doc)
		p.put(key, ": ")
		p.typ(t)
		p.put("\n")
	}
}

func (p *printer) definition(def *model.Definition) {
	p.put("\n")
	p.heading(def, def.Doc)
	p.put(p.refName(def), ": ")
	p.typ(def.Type)
	p.formatAttribute(def.Type)
	p.attribute("go", def.GoName)
	p.put("\n")
}

func (p *printer) attribute(name, argument string) {
	if argument != "" {
		p.put(" @", name, "(", argument, ")")
	}
}

func (p *printer) formatAttribute(t *model.Type) {
	if !t.Time {
		p.attribute("format", t.Format)
	}
}

func (p *printer) deprecation(reason string) {
	if reason == unexplained {
		p.put(" @deprecated()")
	} else if reason != "" {
		p.attribute("deprecated", quote(reason))
	}
}
