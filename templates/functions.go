package templates

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// functions are what a template can call. docs/templates.md lists them.
func (r *renderer) functions() map[string]any {
	return map[string]any{
		"toolset": func() *model.Toolset { return r.toolset },
		"include": r.include,

		"goType":  r.goType,
		"import":  r.importPackage,
		"toolVar": r.generator.ToolVar,
		"comment": r.comment,
		"quote":   onText(strconv.Quote),

		"pascal":   onText(casing.Pascal),
		"camel":    onText(casing.Camel),
		"snake":    onText(casing.Snake),
		"upper":    onText(strings.ToUpper),
		"lower":    onText(strings.ToLower),
		"replace":  func(old, with string, text any) string { return strings.ReplaceAll(fmt.Sprint(text), old, with) },
		"join":     join,
		"wrap":     wrap,
		"prefix":   prefix,
		"summary":  summary,
		"duration": display.Duration,

		"json":         toJSON,
		"pretty":       pretty,
		"schema":       r.schemaOf,
		"prose":        r.proseOf,
		"approvalWhen": r.generator.ApprovalWhen,
		"examples":     r.generator.Examples,

		"markdown":      onText(markdown),
		"cell":          onText(cell),
		"code":          onText(code),
		"anchor":        onText(anchor),
		"typeLabel":     typeLabel,
		"arguments":     r.arguments,
		"hostArguments": r.hostArguments,
		"members":       r.members,
		"listed":        listedDefinitions,
	}
}

// onText lets f take the model's named strings, such as an Effect, as well.
func onText(f func(string) string) func(any) string {
	return func(text any) string { return f(fmt.Sprint(text)) }
}

func (r *renderer) importPackage(path string) (string, error) {
	if err := module.CheckImportPath(path); err != nil {
		return "", err
	}
	return r.imports.Name(path), nil
}

func (r *renderer) goType(v any) (string, error) {
	switch v := v.(type) {
	case *model.Field:
		return r.generator.FieldType(v, r.imports.Name), nil
	case *model.Type:
		return r.generator.Type(v, r.imports.Name), nil
	}
	return "", wrongArgument(v, "a Field or a Type")
}

func (r *renderer) schemaOf(v any) (model.Value, error) {
	switch v := v.(type) {
	case *model.Tool:
		return model.Value(r.generator.InputSchema(v)), nil
	case *model.Field:
		return model.Value(r.generator.TypeSchema(v.Type)), nil
	case *model.Type:
		return model.Value(r.generator.TypeSchema(v)), nil
	}
	return "", wrongArgument(v, "a Tool, a Field or a Type")
}

func (r *renderer) proseOf(v any) (string, error) {
	switch v := v.(type) {
	case *model.Tool:
		if v.Input.Resolve().Kind == model.Union {
			return r.generator.TypeProse(model.WithoutHostFields(v.Input)), nil
		}
		return r.generator.TypeProse(v.Input), nil // a rule may hold an argument to a host field
	case *model.Field:
		return r.generator.FieldProse(v), nil
	case *model.Type:
		return r.generator.TypeProse(v), nil
	}
	return "", wrongArgument(v, "a Tool, a Field or a Type")
}

func wrongArgument(v any, want string) error {
	if v == nil {
		return fmt.Errorf("it takes %s, not nil", want)
	}
	return fmt.Errorf("it takes %s, not a %s", want, typeName(reflect.TypeOf(v)))
}

func (r *renderer) comment(text string) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(r.generator.Comment(text), "\n")
}

// lineBreaks are what ends a line comment in one language or another.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// wrap breaks text into lines of about 80 columns that each begin with prefix.
func wrap(prefix, text string) string {
	const width = 80
	var lines []string
	for line := range strings.Lines(lineBreaks.Replace(strings.TrimSpace(text))) {
		current := prefix
		for word := range strings.SplitAfterSeq(line, " ") {
			if current != prefix && utf8.RuneCountInString(current+strings.TrimSpace(word)) > width {
				lines, current = append(lines, strings.TrimRight(current, " ")), prefix
			}
			current += word
		}
		lines = append(lines, strings.TrimRight(current, " \n"))
	}
	return strings.Join(lines, "\n")
}

// prefix puts a text in front of each line of another that is not empty.
func prefix(lead, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString(lead)
		}
		b.WriteString(line)
	}
	return b.String()
}

// join joins the items of any list.
func join(separator string, list any) string {
	var items []string
	for _, item := range reflect.ValueOf(list).Seq2() {
		items = append(items, fmt.Sprint(item))
	}
	return strings.Join(items, separator)
}

func toJSON(v any) (model.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return model.Value(bytes.TrimSpace(text.Bytes())), err
}

func pretty(v model.Value) (string, error) {
	tree, err := jsontree.Parse([]byte(v))
	if err != nil {
		return "", err
	}
	return string(bytes.TrimSpace(tree.Indent())), nil
}

var (
	sentenceEnd  = regexp.MustCompile(`[.!?]\s+\p{Lu}|\n\n`)
	abbreviation = regexp.MustCompile(`(?i)\b(e\.g|i\.e|vs)\.$`)
)

// summary returns the first sentence of a text.
func summary(text string) string {
	for _, end := range sentenceEnd.FindAllStringIndex(text, -1) {
		if sentence := text[:end[0]+1]; !abbreviation.MatchString(sentence) {
			return strings.TrimSpace(sentence)
		}
	}
	return text
}
