// Package importer turns a list of tools, in any provider's form, or an OpenAPI
// document into a toolset in CUE.
//
// A list (list.go) or a document (openapi.go) gives a catalog of entries.
// Each JSON Schema is parsed into one spelling (parse.go) and lowered to the
// model's types (lower.go), which can say exactly what toolgen enforces. Repeats
// are then merged (share.go), named (expand.go) and printed (print.go).
package importer

import (
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"slices"
	"strings"

	"cuelang.org/go/cue/ast"
	cuetoken "cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/toolspec"
)

// FileName is the name under which the CUE is meant to be saved.
const FileName = "tools.cue"

// Options say how to import.
type Options struct {
	Package string   // name of the CUE package
	Only    []string // globs that choose tools by name, and operations also by id, tag or path
	Close   bool     // refuse unknown members where a schema does not mention them, as OpenAPI's inputs always do

	// Effect is that of the tools that have no hints, which are otherwise
	// destructive, and of POST and PATCH, which are otherwise non-idempotent writes.
	Effect model.Effect

	// For OpenAPI only.
	Files          fs.FS  // the document's folder, for a $ref to another file
	IdempotencyKey string // the header or body member in which the API takes one; empty to detect it
}

// A Result is an imported toolset.
type Result struct {
	CUE       []byte // formatted, and known to load
	Tools     []Tool
	Warnings  []Warning
	Variables []string // of the environment, that an API's credentials come from
}

// A Tool is one that was imported.
type Tool struct {
	Name    string
	Effect  model.Effect
	Assumed bool   // its source did not settle the effect, so a person should
	Request string // an operation's method and path
	Key     string // the header or member in which the operation takes an idempotency key
}

// Complete reports whether the CUE says all that the JSON did.
func (r *Result) Complete() bool {
	return !slices.ContainsFunc(r.Warnings, func(w Warning) bool { return w.Lost })
}

// Import reads a tool list or an OpenAPI document, as JSON or YAML. A fault in
// one tool is a warning; the error is for bad options and for input that gives
// no tool at all.
func Import(in io.Reader, options Options) (*Result, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	file := &reporter{seen: map[finding]bool{}}
	root, err := read(in, "", file)
	if err != nil {
		return nil, err
	}
	readCatalog := readList
	if isOpenAPI(root) {
		readCatalog = readOpenAPI
	}
	c, err := readCatalog(root, options, file)
	if err != nil {
		return nil, err
	}
	result, err := c.convert(c.entries)
	if err != nil {
		c.keyCounts = map[entry]bool{}
		c.isolate(c.entries)
		result, err = c.convert(c.entries)
	}
	if err != nil {
		return nil, fmt.Errorf("the tools cannot form one toolset: %s", reason(err))
	}
	result.Warnings = append(file.warnings, result.Warnings...)
	if len(result.Tools) == 0 {
		return nil, noTools(root, result.Warnings)
	}
	if c.defaults {
		result.CUE = withHeader(result.CUE)
	}
	return result, nil
}

// Validate reports an option that Import cannot follow.
func (o Options) Validate() error {
	if !token.IsIdentifier(o.Package) || !ast.IsValidIdent(o.Package) || strings.HasPrefix(o.Package, "_") || cuetoken.Lookup(o.Package).IsKeyword() {
		return fmt.Errorf("%q cannot name a package: use letters and digits, and no keyword of Go or CUE", o.Package)
	}
	if o.IdempotencyKey != "" && !httpspec.CanCarry(httpspec.Header, o.IdempotencyKey) {
		return fmt.Errorf("%q cannot carry an idempotency key: name a header or a member of the body", o.IdempotencyKey)
	}
	if o.Effect != "" && !slices.Contains(toolspec.Effects, o.Effect) {
		return fmt.Errorf("%q is no effect: use read, idempotent_write, non_idempotent_write or destructive", o.Effect)
	}
	return nil
}

// A catalog is what a file offers to import.
type catalog struct {
	options   Options
	entries   []entry
	defaults  bool     // write each choice so that another file can replace it
	published bool     // toolgen wrote all of it
	settings  string   // CUE that stands before the tools
	variables []string // that credentials come from

	keyCounts map[entry]bool // the loader refuses its identity without the idempotency key
}

// An entry is what one tool is made from.
type entry interface {
	// convert adds the tool to a draft, or adds nothing and says why.
	convert(*draft) ([]Tool, []Warning)
	// giveWay leaves out as little as makes try succeed.
	giveWay(try func() error)
}

func (c *catalog) convert(entries []entry) (*Result, error) {
	d, result := newDraft(c), &Result{Variables: c.variables}
	for _, e := range entries {
		before := len(d.Tools)
		tools, warnings := e.convert(d)
		if c.keyCounts[e] {
			warnings = append(warnings, countKeys(d.Tools[before:])...)
		}
		result.Tools, result.Warnings = append(result.Tools, tools...), append(result.Warnings, warnings...)
	}
	if len(result.Tools) == 0 {
		return result, nil
	}
	d.expand()
	d.resolveClashes()

	var err error
	result.CUE, err = d.source()
	if err == nil {
		_, err = defs.LoadFiles(".", map[string][]byte{FileName: result.CUE})
	}
	return result, err
}

// isolate finds, by halving, the entries that the loader refuses. It has limits
// and rules of its own, and a tool that breaks one must not stop the others.
func (c *catalog) isolate(entries []entry) {
	if len(entries) == 1 {
		c.mend(entries[0])
		return
	}
	for _, half := range [][]entry{entries[:len(entries)/2], entries[len(entries)/2:]} {
		if _, err := c.convert(half); err != nil {
			c.isolate(half)
		}
	}
}

// mend has an entry give way. Its identity is judged last, so that no schema is
// left out for the identity's sake.
func (c *catalog) mend(e entry) {
	try := func() error {
		_, err := c.convert([]entry{e})
		return err
	}
	c.keyCounts[e] = true
	if try() != nil {
		e.giveWay(try)
	}
	delete(c.keyCounts, e)
	if try() != nil {
		c.keyCounts[e] = true
	}
}

// reason leaves out the position, which is in a file that nobody will see.
func reason(err error) string {
	if diagnostics, ok := errors.AsType[model.Diagnostics](err); ok {
		return diagnostics[0].Message
	}
	return err.Error()
}
