package report

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
)

const indent = "    "

func writeText(out *bytes.Buffer, ds model.Diagnostics) {
	files := sources{}
	for _, d := range ds {
		src := files.of(d.Pos.File)
		if d.Pos.File != "" {
			fmt.Fprintf(out, "%s: ", display.Clean(model.Pos{File: src.path, Line: d.Pos.Line, Column: d.Pos.Column}.String()))
		}
		if severity(d) != model.SeverityError {
			fmt.Fprintf(out, "%s: ", d.Severity)
		}
		out.WriteString(indented(d.Message))
		if d.Rule != "" {
			fmt.Fprintf(out, " (%s)", display.Clean(d.Rule))
		}
		out.WriteByte('\n')
		if before, after, ok := src.split(d.Pos); ok {
			before, after = excerpt(before, after)
			fmt.Fprintf(out, "%s%s%s\n%s%s^\n", indent, before, after, indent, strings.Repeat(" ", columns(before)))
		}
		if d.Hint != "" {
			fmt.Fprintf(out, "%s%s\n", indent, indented(d.Hint))
		}
	}
}

// indented keeps further lines from passing for diagnostics of their own.
func indented(text string) string { return display.CleanLines(text, indent) }

// excerpt fits the two halves of a source line on a terminal.
func excerpt(before, after string) (string, string) {
	const reach = 100 // bytes each side
	before = strings.TrimLeft(before, " \t")
	if len(before) > reach {
		before = "..." + strings.ToValidUTF8(before[len(before)-reach:], "")
	}
	if len(after) > reach {
		after = strings.ToValidUTF8(after[:reach], "") + "..."
	}
	return display.Clean(before), display.Clean(after)
}

func columns(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
