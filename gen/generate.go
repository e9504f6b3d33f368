// Package gen turns a toolset into files. [Generate] renders them in memory, and
// [Compare] holds them against a folder, which gives the [Plan] that is then
// written, or reported as drift.
package gen

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen/internal/alerts"
	"github.com/toolgen-dev/toolgen/gen/internal/binding"
	"github.com/toolgen-dev/toolgen/gen/internal/golang"
	"github.com/toolgen-dev/toolgen/gen/internal/schema"
	"github.com/toolgen-dev/toolgen/templates"
)

// Options say how a toolset is rendered.
type Options struct {
	Templates *templates.Set // nil for the built-in ones
}

var generator = templates.Generator{
	FieldType: golang.FieldType, Type: golang.TypeOf, ToolVar: golang.ToolVar, Comment: golang.Comment,
	InputSchema: schema.Input, TypeSchema: schema.Type, FieldProse: schema.Prose, TypeProse: schema.TypeProse,
	Arguments: schema.Arguments, Examples: schema.Examples, ApprovalWhen: schema.ApprovalCondition,
}

// Generate returns the content of each of a toolset's files, by its
// slash-separated path in the toolset's folder. It writes nothing, and reads only
// the Go packages that set's @go(type=...) name, noting in set what it finds there.
// The error is [model.Diagnostics] when those types or the templates are at fault.
func Generate(set *model.Toolset, options Options) (map[string][]byte, error) {
	if err := binding.Resolve(set); err != nil {
		return nil, err
	}
	tmpl := cmp.Or(options.Templates, templates.Builtin())
	var (
		files          map[string][]byte
		rendered       []templates.Output
		goErr, tmplErr error
		wg             sync.WaitGroup
	)
	wg.Go(func() { files, goErr = golang.Files(set) })
	wg.Go(func() { rendered, tmplErr = tmpl.Render(set, generator) })
	list := schema.List(set)
	header, headerErr := tmpl.Header(set, generator)
	wg.Wait()
	if err := cmp.Or(goErr, tmplErr, headerErr); err != nil {
		return nil, err
	}

	files[toolsFile] = list
	if rules := alerts.Rules(set); rules != nil {
		files[alertsFile] = rules
	}
	var extras []templates.Output
	for _, out := range rendered {
		if out.Template == (model.Pos{}) {
			files[out.Name] = out.Content
		} else {
			extras = append(extras, out)
		}
	}
	if err := checkNames(extras, files); err != nil {
		return nil, err
	}
	for _, out := range extras {
		files[out.Name] = out.Content
	}
	for name, content := range files {
		if path.Ext(name) == ".go" {
			files[name] = withHeader(content, header)
		}
	}
	if len(extras) > 0 {
		sums := manifest{}
		for _, out := range extras {
			sums[out.Name] = checksum(files[out.Name])
		}
		files[manifestFile] = sums.encode()
	}
	return files, nil
}

// withHeader puts the notice, and under it the team's header, on a Go file.
func withHeader(source []byte, header string) []byte {
	top := "// " + notice + "\n\n"
	source = bytes.TrimLeft(bytes.TrimPrefix(source, []byte("// "+notice)), "\n")
	if header != "" {
		top += strings.TrimSuffix(golang.Comment(header), "\n") + "\n\n"
	}
	return append([]byte(top), source...)
}

// checkNames refuses a team's file that would leave the folder or take another
// file's place. Case does not tell names apart, since it does not on every disk.
func checkNames(extras []templates.Output, builtin map[string][]byte) error {
	reserved := map[string]bool{}
	for _, name := range slices.AppendSeq(slices.Clone(fixedFiles), maps.Keys(builtin)) {
		reserved[strings.ToLower(name)] = true
	}
	var problems model.Diagnostics
	written := map[string]templates.Output{}
	for _, out := range extras {
		folded := strings.ToLower(out.Name)
		first, taken := written[folded]
		switch {
		case !isLocal(out.Name):
			problems.Errorf(out.Template, "rename the template or the tool", "%q does not name a file inside the toolset's folder", out.Name)
		case reserved[folded]:
			problems.Errorf(out.Template, "rename the template, or replace one of the blocks that toolgen templates lists", "%s is toolgen's own file, which no template may replace", out.Name)
		case path.Ext(folded) == ".cue" && path.Dir(folded) == ".":
			problems.Errorf(out.Template, "move the template into a subfolder", "%s would become part of the toolset that it is generated from", out.Name)
		case taken:
			problems.Errorf(out.Template, "rename the template or the tool", "%s clashes with %s, which %s writes", out.Name, first.Name, first.Template)
		}
		written[folded] = out
	}
	return problems.Err()
}

func isLocal(name string) bool {
	odd := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	return name != "." && fs.ValidPath(name) && filepath.IsLocal(name) && !strings.ContainsFunc(name, odd)
}
