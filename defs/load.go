// Package defs loads a toolset's CUE into the model that the generators read.
//
// CUE's evaluator decides what a package means. The loader builds the package as
// it is written, for its validity and its settings, and again with the pieces
// that the evaluator would hide lifted into sight (rewrite.go), for its types.
// It takes each type apart into alternatives (shape.go) and lowers those to the
// model. Last it holds the result against the first build (verify.go).
package defs

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strconv"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"

	"github.com/toolgen-dev/toolgen/defs/internal/naming"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// Schema describes a toolset in CUE, for editors and `cue vet`. It applies to
// the package that it is copied into.
//
//go:embed schema.cue
var Schema string

// SchemaFile is the name for a copy of [Schema] in a toolset's folder. The
// loader passes over it, since it has its own.
const SchemaFile = "toolgen_schema.cue"

// ErrNoToolset means that a folder has no CUE files, or only empty ones.
var ErrNoToolset = errors.New("no CUE files")

// Load reads the toolset in dir. If the files are at fault, the error is
// [model.Diagnostics] and holds every problem found.
//
// Nothing can stop CUE's evaluator, so if it runs away, Load returns that problem
// and the process should exit. Until then, every Load returns the same problem.
func Load(dir string) (*model.Toolset, error) {
	files, err := readFolder(dir)
	if err != nil {
		return nil, err
	}
	return LoadFiles(dir, files)
}

// LoadFiles is [Load] for a folder that holds exactly the given files, which
// are named relative to dir. A name in another folder, such as
// "../types/id.cue", takes the place of that file on disk.
func LoadFiles(dir string, files map[string][]byte) (*model.Toolset, error) {
	go schemaTypes() // while the files are parsed
	s, err := readSources(dir, files)
	if err != nil {
		return nil, err
	}
	s.limit, err = strconv.Atoi(cmp.Or(os.Getenv(maxValuesVariable), strconv.Itoa(defaultMaxValues)))
	if err != nil || s.limit <= 0 {
		return nil, fmt.Errorf("%s must be a whole number above 0", maxValuesVariable)
	}
	var set *model.Toolset
	if p := s.supervise(func() { set = s.load() }); p != nil {
		return nil, model.Diagnostics{*p}
	}
	if len(s.problems) == 0 {
		s.problems = naming.Assign(set)
	}
	return choose(len(s.problems) == 0, set, nil), s.problems.Err()
}

// abandon is the panic that ends a load once its problem is reported.
type abandon struct{}

func (s *sources) giveUp(p *problem) {
	s.report(p)
	panic(abandon{})
}

func (s *sources) load() (set *model.Toolset) {
	s.at = s.clause()
	defer func() {
		if r := recover(); r != nil && r != (abandon{}) {
			s.errorf(s.at, "write it more plainly", "CUE's evaluator failed near here: %v", r)
		}
	}()
	p := newProgram(s)
	isWhole := p.cutReferences()
	written := p.build()
	if err := written.Validate(); err != nil {
		p.reportCUE(err)
		return nil
	}
	p.liftForTypes(anyBranch(written) != written)
	var l *loader
	found := len(s.problems)
	for again := true; again; again = p.revise() { // which rules must be lifted shows only once the types are read
		s.problems, l = s.problems[:found], newLoader(p, written)
		set = l.toolset()
	}
	if len(s.problems) == 0 {
		l.verify(isWhole)
	}
	return set
}

func (p *program) build() cue.Value { return cuecontext.New().BuildInstance(p.main) }

// contextOf returns the context of the build that v comes from.
func contextOf(v cue.Value) *cue.Context {
	return v.Context() //nolint:staticcheck // It is undefined only if builds are combined, and they never are.
}

// A loader makes one pass over a package.
type loader struct {
	*program
	written cue.Value // the package as it is written
	types   cue.Value // the same with its rules lifted
	steps   int
	http    httpSettings

	// Where the type that is being lowered stands.
	nesting     int
	around      []*members // the structs, outermost first
	inMap       int
	askedOfKey  []*node // of the innermost map; see repeatsKey
	inCondition bool    // approval's when, where structs are open and fields required
	composed    bool    // it is more than plain declarations

	targets        map[any]*node            // of references, by value and by namedKey
	listItems      map[cue.Value]*node      // of the lists that have been lowered
	forbidden      map[*model.Type][]string // the fields that each object was declared not to have
	definitions    map[*model.Definition]*node
	errorCodes     map[string]*model.Error
	used           map[ast.Node]bool     // the mentions, formats and uses of a map's key that a type has taken up
	copiedFromHost map[*model.Field]bool // fields that only refer to one with @host
	beyondCUE      map[*model.Type]bool  // types that differ from CUE's on purpose

	suspects    []suspect // see verify
	checks      []func()  // wait until every definition has its type
	unexplained []func()  // report a problem that counts only if there is no other
}

func newLoader(p *program, written cue.Value) *loader {
	return &loader{
		program: p, written: written, types: p.build(),
		targets: map[any]*node{}, listItems: map[cue.Value]*node{}, forbidden: map[*model.Type][]string{}, definitions: map[*model.Definition]*node{},
		errorCodes: map[string]*model.Error{}, used: map[ast.Node]bool{}, copiedFromHost: map[*model.Field]bool{}, beyondCUE: map[*model.Type]bool{},
	}
}
