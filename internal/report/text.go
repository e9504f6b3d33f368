package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/toolgen-dev/toolgen/defs/model"
)

const indent = "    "

func writeText(out *bytes.Buffer, ds model.Diagnostics) {
	files := sources{}
	for _, d := range ds {
		src := files.of(d.Pos.File)
		if d.Pos.File != "" {
			fmt.Fprintf(out, "%s: ", Clean(model.Pos{File: src.path, Line: d.Pos.Line, Column: d.Pos.Column}.String()))
		}
		if severity(d) != model.SeverityError {
			fmt.Fprintf(out, "%s: ", d.Severity)
		}
		out.WriteString(indented(d.Message))
		if d.Rule != "" {
			fmt.Fprintf(out, " (%s)", Clean(d.Rule))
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
func indented(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n"+indent)
}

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
	return Clean(before), Clean(after)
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

// Clean makes a user's text safe for one line of a terminal: a tab becomes a
// space, and what could move the cursor or reorder text is spelt as an escape.
func Clean(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteByte(' ')
		case unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
