package templates

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/toolgen-dev/toolgen/defs/model"
)

// text/template tells positions only as text, with columns that count from 0.
var (
	location     = regexp.MustCompile(`^(.*):(\d+):(\d+)$`)
	syntaxError  = regexp.MustCompile(`(?s)^template: .*?:(\d+): (.*)$`)
	failedAction = regexp.MustCompile(`(?s)^template: (.*?:\d+:\d+): executing ".*?" at <.*?>: (.*)$`)
)

func parseLocation(text string) model.Pos {
	m := location.FindStringSubmatch(text)
	line, _ := strconv.Atoi(m[2])
	column, _ := strconv.Atoi(m[3])
	return model.Pos{File: m[1], Line: line, Column: column + 1}
}

func position(tree *parse.Tree, node parse.Node) model.Pos {
	text, _ := tree.ErrorContext(node)
	return parseLocation(text)
}

// start is the line on which a file or a {{define}} begins.
func start(tree *parse.Tree) model.Pos {
	pos := position(tree, tree.Root)
	pos.Column = 1
	return pos
}

func syntaxProblem(source string, err error) model.Diagnostic {
	d := model.Diagnostic{Pos: model.Pos{File: source}, Severity: model.SeverityError, Message: err.Error()}
	if m := syntaxError.FindStringSubmatch(err.Error()); m != nil {
		d.Pos.Line, _ = strconv.Atoi(m[1])
		d.Pos.Column, d.Message = 1, m[2]
	}
	if d.Message == "unexpected EOF" {
		d.Hint = "every {{if}}, {{range}}, {{with}} and {{define}} needs an {{end}}"
	}
	return d
}

// executionProblem places a failure at the innermost action that caused it.
func executionProblem(tree *parse.Tree, err error) model.Diagnostic {
	for inner := (template.ExecError{}); errors.As(err, &inner); {
		err = inner.Err
	}
	d := model.Diagnostic{Pos: start(tree), Severity: model.SeverityError, Message: err.Error()}
	if m := failedAction.FindStringSubmatch(err.Error()); m != nil {
		d.Pos, d.Message = parseLocation(m[1]), m[2]
	}
	if strings.Contains(d.Message, "nil pointer") {
		d.Hint = "the value is absent here, so guard it, as in {{with .Output}}...{{end}}"
	}
	return d
}
