package templates

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"golang.org/x/sync/errgroup"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/importnames"
)

// maxIncludeDepth stops a template that includes itself without end before it
// overflows the stack.
const maxIncludeDepth = 200

// An Output is a rendered file.
type Output struct {
	Name     string // slash-separated; not checked, since a tool's name may be part of it
	Content  []byte
	Template model.Pos // the team's template; zero for a built-in one
}

// Render renders every file. One that comes out blank is left out. Go files are
// formatted and have their package clause and imports, but no header. The error
// is [model.Diagnostics].
func (s *Set) Render(toolset *model.Toolset, generator Generator) ([]Output, error) {
	var jobs []*renderer
	for _, f := range s.files {
		if !f.perTool() {
			jobs = append(jobs, &renderer{set: s, generator: generator, toolset: toolset, file: f, name: f.name, dot: toolset})
			continue
		}
		for _, tool := range toolset.Tools {
			name := strings.ReplaceAll(f.name, toolPlaceholder, tool.Name)
			jobs = append(jobs, &renderer{set: s, generator: generator, toolset: toolset, file: f, name: name, dot: tool})
		}
	}

	outputs := make([]Output, len(jobs))
	failures := make([]model.Diagnostics, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, r := range jobs {
		group.Go(func() error {
			outputs[i], failures[i] = r.render()
			return nil
		})
	}
	_ = group.Wait()

	// A mistake in a template for each tool is told once, not once a tool.
	problems := slices.CompactFunc(slices.Concat(failures...).Sorted(), func(a, b model.Diagnostic) bool { return a.Pos == b.Pos })
	if len(problems) > 0 {
		return nil, problems
	}
	return slices.DeleteFunc(outputs, func(o Output) bool { return o.Content == nil }), nil
}

// Header returns the text of the header block. The error is [model.Diagnostics].
func (s *Set) Header(toolset *model.Toolset, generator Generator) (string, error) {
	r := &renderer{set: s, generator: generator, toolset: toolset, file: file{tree: s.defined["header"]}, dot: toolset}
	var text strings.Builder
	if err := r.execute(&text); err != nil {
		return "", model.Diagnostics{executionProblem(r.file.tree, err)}
	}
	return strings.TrimSpace(text.String()), nil
}

// A renderer renders one file.
type renderer struct {
	set       *Set
	generator Generator
	toolset   *model.Toolset
	file      file
	name      string
	dot       any

	template *template.Template
	imports  importnames.Table
	depth    int
}

func (r *renderer) render() (Output, model.Diagnostics) {
	out := Output{Name: r.name}
	if !r.file.builtin {
		out.Template = model.Pos{File: r.file.tree.ParseName}
	}
	var text bytes.Buffer
	if err := r.execute(&text); err != nil {
		problem := executionProblem(r.file.tree, err)
		if r.file.perTool() {
			problem.Message += fmt.Sprintf(" (in %s)", r.name)
		}
		return out, model.Diagnostics{problem}
	}
	if len(bytes.TrimSpace(text.Bytes())) == 0 {
		return out, nil
	}
	var problems model.Diagnostics
	if r.set.wouldRead(filepath.Join(r.toolset.Dir, r.name)) {
		problems.Errorf(out.Template, "rename the template, or keep the templates in a folder of their own", "%s would become one of the templates", r.name)
		return out, problems
	}
	if path.Ext(r.name) != ".go" {
		out.Content = text.Bytes()
		return out, nil
	}
	out.Content, problems = r.goFile(text.Bytes())
	return out, problems
}

func (r *renderer) execute(w io.Writer) error {
	r.imports = importnames.Table{}
	r.template = template.New(r.file.tree.Name).Option("missingkey=error").Funcs(r.functions())
	for name, tree := range r.set.defined {
		template.Must(r.template.AddParseTree(name, tree))
	}
	return template.Must(r.template.AddParseTree(r.file.tree.Name, r.file.tree)).Execute(w, r.dot)
}

func (r *renderer) include(name string, dot any) (string, error) {
	if r.depth == maxIncludeDepth {
		return "", errors.New("templates include each other without end")
	}
	r.depth++
	defer func() { r.depth-- }()
	var text strings.Builder
	err := r.template.ExecuteTemplate(&text, name, dot)
	return text.String(), err
}
