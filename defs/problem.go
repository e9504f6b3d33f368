package defs

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/suggest"
)

type problem = model.Diagnostic

const (
	seeReference  = "docs/language.md lists what toolgen compiles"
	recursionHint = "a type can contain itself only as a plain #Definition, without &"
	embedHint     = "to add fields to a definition, embed it, as in {#Base, more: string}; ending its struct with ... would let callers send any field"
)

func problemAt(at model.Pos, hint, format string, args ...any) *problem {
	return &problem{Pos: at, Severity: model.SeverityError, Message: fmt.Sprintf(format, args...), Hint: hint}
}

func (s *sources) problem(at token.Pos, hint, format string, args ...any) *problem {
	return problemAt(s.pos(at), hint, format, args...)
}

// report records p unless it is nil.
func (s *sources) report(p *problem) {
	if p != nil {
		s.problems = append(s.problems, *p)
	}
}

func (s *sources) errorf(at token.Pos, hint, format string, args ...any) {
	s.report(s.problem(at, hint, format, args...))
}

// cueHints go with those of CUE's messages that hold the given text.
var cueHints = [][2]string{
	{"field not allowed", embedHint},
	{"required field missing", "a field with ! has no value to take; to share its type, give that a #Definition"},
	{"required field in for", "to CUE a loop passes over fields with ? and fails at those with !, so loop over a list of names"},
	{"empty list in call to or", "give it an item; to CUE a loop passes over fields with ? and fails at those with !"},
	{"cannot reference optional field", "to share its type, give that a #Definition"},
	{"structural cycle", recursionHint},
	{"conflicting values", "remove one of the two, or join them with |"},
	{" bounds ", "widen the range"},
	{"explicit error", "write a type, or forbid the field with `name?: _|_`"},
	{"to '*' (type", "put what follows a bound in brackets, as in <=(2*n)"},
	{"Perl syntax", "write it in Go's syntax, which has no lookaround or backreference; =~ and !~ can be joined with &"},
	{"preference mark", "write the type after it, as in *10 | int"},
	{"imports are unavailable", "a package outside CUE's standard library needs a cue.mod (`cue mod init`, `cue mod tidy`)"},
}

// markerText is how a rule's hidden field shows in a value that CUE prints.
var markerText = regexp.MustCompile(`,?` + markerPrefix + `\d+(\([^)]*\))?:_`)

// failedText is what is left of a value at which CUE's printer panics.
var failedText = regexp.MustCompile(`%!\w\(PANIC=[^)]*\)`)

// cueProblem words one of CUE's errors.
func (s *sources) cueProblem(at token.Pos, err error) *problem {
	all := cueerrors.Errors(err)
	isCause := func(e cueerrors.Error) bool { return !strings.Contains(e.Error(), "errors in empty disjunction") }
	first := all[max(0, slices.IndexFunc(all, isCause))]
	message := strings.TrimPrefix(cueerrors.String(first), strings.Join(first.Path(), ".")+": ")
	message = failedText.ReplaceAllString(message, "the rest of the type")
	p := s.problem(at, "", "%s", strings.TrimSuffix(markerText.ReplaceAllString(message, ""), ":"))
	for _, hint := range cueHints {
		if strings.Contains(message, hint[0]) {
			p.Hint = hint[1]
		}
	}
	return p
}

// reportCUE reports what CUE finds wrong with the package, each error at the
// last of the places that have a part in it.
func (s *sources) reportCUE(err error) {
	for _, e := range cueerrors.Errors(err) {
		if format, args := e.Msg(); format == "reference %q not found" {
			s.report(s.undeclared(e.Position(), fmt.Sprint(args[0])))
			continue
		}
		places := cueerrors.Positions(e)
		if len(places) == 0 && len(cueerrors.Errors(err)) > 1 {
			continue // it heads the errors of a union's branches
		}
		at := e.Position()
		if !at.IsValid() && len(places) > 0 {
			at = slices.MaxFunc(places, token.Pos.Compare)
		}
		p := s.cueProblem(at, e)
		if path := strings.Join(e.Path(), "."); path != "" {
			p.Message = path + ": " + p.Message
		}
		if i := slices.IndexFunc(places, func(other token.Pos) bool { return s.pos(other) != p.Pos }); i >= 0 {
			p.Message += fmt.Sprintf(" (see %s)", s.pos(places[i]))
		}
		s.report(p)
	}
	if len(s.problems) == 0 {
		s.report(s.cueProblem(token.NoPos, err))
	}
}

// foreignTypes are type names that people bring from JSON Schema and Go.
var foreignTypes = map[string]string{"any": "_", "array": "[...T]", "boolean": "bool", "integer": "int", "object": "{...}"}

// undeclared words CUE's complaint of a name that it does not know.
func (s *sources) undeclared(at token.Pos, name string) *problem {
	names := append(slices.Sorted(maps.Keys(s.declared[s.packages[at.File()]])), "bool", "float", "int", "number", "string")
	hint := nearest(name, names, "declare it, or put it in quotes if it is text")
	if slices.Contains(standardRoots, name) {
		hint = "add import " + strconv.Quote(name)
	} else if meant, ok := foreignTypes[name]; ok {
		hint = "write " + meant
	}
	return s.problem(at, hint, "%s is not declared", name)
}

func shorten(s string) string {
	if runes := []rune(s); len(runes) > 60 {
		return string(runes[:57]) + "..."
	}
	return s
}

// nearest is a hint that offers the candidate meant by name, or else fallback.
func nearest(name string, candidates []string, fallback string) string {
	if meant, ok := suggest.Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %s?", meant)
	}
	return fallback
}

// nearestOf is nearest for a list short enough to show.
func nearestOf(name string, candidates []string) string {
	return nearest(name, candidates, oneOf(candidates))
}

func oneOf[T ~string](words []T) string {
	return "write one of " + strings.Join(lists.Map(words, func(word T) string { return string(word) }), ", ")
}

func appendNew[T comparable](list *[]T, items ...T) {
	for _, item := range items {
		if !slices.Contains(*list, item) {
			*list = append(slices.Clip(*list), item)
		}
	}
}
