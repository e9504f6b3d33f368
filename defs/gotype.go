package defs

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"

	"cuelang.org/go/cue/ast"
	"golang.org/x/mod/module"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// goTypeSyntax is "import/path".Name. Package time needs no quotes, as in CUE's own files.
var goTypeSyntax = regexp.MustCompile(`^(?:"([^"]+)"|(time))\.(\p{Lu}[\pL\pN_]*)$`)

// goOptions are what @go asks for.
type goOptions struct {
	name  string
	bound *model.GoType
}

// goAttributes returns the first name and the one type that the @go among attrs give.
func (l *loader) goAttributes(attrs []*ast.Attribute) (all goOptions) {
	for _, attr := range named("go", attrs) {
		asked, problems := l.goAttribute(attr)
		if l.isOwn(attr.Pos()) {
			l.problems = append(l.problems, problems...)
		} else if !ast.IsValidIdent(asked.name) || !unicode.IsUpper([]rune(asked.name)[0]) {
			asked.name = "" // `cue get go` writes other options, and - or the names of unexported types
		}
		if all.bound != nil && asked.bound != nil && !all.bound.Is(asked.bound) {
			l.errorf(attr.Pos(), "keep one", "%s conflicts with the @go at %s", attr.Text, all.bound.Pos)
		}
		all = goOptions{cmp.Or(all.name, asked.name), cmp.Or(all.bound, asked.bound)}
	}
	return all
}

func (l *loader) goAttribute(attr *ast.Attribute) (asked goOptions, problems model.Diagnostics) {
	at := l.pos(attr.Pos())
	for i, part := range strings.Split(argument(attr), ",") {
		key, value, isOption := strings.Cut(part, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		match := goTypeSyntax.FindStringSubmatch(value)
		switch {
		case !isOption && strings.Contains(key, "."):
			problems.Errorf(at, "write "+goTypeSpelling(key), "a Go type needs type= and its import path in quotes")
		case !isOption && i == 0:
			asked.name = key
		case key != "type" || asked.bound != nil:
			problems.Errorf(at, `write @go(Name), @go(type="import/path".Name) or both`, "@go takes one name and one type")
		case match == nil || module.CheckImportPath(match[1]+match[2]) != nil:
			problems.Errorf(at, "write "+goTypeSpelling(value), "%s is not an exported type after its import path in quotes", cmp.Or(value, "nothing"))
		default:
			asked.bound = &model.GoType{Pos: at, Path: match[1] + match[2], Name: match[3]}
		}
	}
	if asked == (goOptions{}) && problems == nil {
		problems.Errorf(at, "write @go(Name)", "@go takes one name")
	}
	return asked, problems
}

// goTypeSpelling returns the attribute for a type that was written as in Go.
func goTypeSpelling(written string) string {
	written = strings.Trim(strings.ReplaceAll(written, `"`, ""), "*[]")
	dot := strings.LastIndex(written, ".")
	if dot < 0 || !ast.IsValidIdent(written[dot+1:]) {
		return `@go(type="import/path".Name)`
	}
	path := written[:dot]
	if path != "time" && !strings.Contains(path, "/") {
		path = "import/path/of/" + path
	}
	return `@go(type="` + path + `".` + written[dot+1:] + ")"
}
