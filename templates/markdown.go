package templates

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/display"
)

var (
	// blockStart matches what would open a list, or underline a heading or a table's head.
	blockStart = regexp.MustCompile(`^(?:[-+=:]|\d+[.)](?:\s|$))`)
	// ownLine matches a line that its author did not begin just to wrap text.
	ownLine = regexp.MustCompile(`^(?:\s|[-+*] |\d+[.)] )`)
)

// A layout is the Markdown for what separates two lines of text.
type layout struct {
	wrap, lineBreak, paragraph string
	pipe                       string // inside a code span
}

// markdown escapes text so that Markdown shows it as it is. Only `code` stays
// markup, since that too is shown as it is.
func markdown(text string) string { return layout{"\n", "<br>\n", "\n\n", "|"}.escape(text) }

// cell is markdown for a table cell.
func cell(text string) string { return layout{" ", "<br>", "<br><br>", `\|`}.escape(text) }

func (l layout) escape(text string) string {
	var b strings.Builder
	blank := false
	for line := range strings.SplitSeq(lineBreaks.Replace(text), "\n") {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		switch {
		case line == "" || b.Len() == 0:
		case blank:
			b.WriteString(l.paragraph)
		case ownLine.MatchString(line):
			b.WriteString(l.lineBreak)
		default:
			b.WriteString(l.wrap)
		}
		blank = line == ""
		l.escapeLine(&b, line)
	}
	return b.String()
}

func (l layout) escapeLine(b *strings.Builder, line string) {
	text := strings.TrimLeft(line, " \t")
	b.WriteString(strings.Repeat("&nbsp;", len(line)-len(text)))
	if start := blockStart.FindString(text); start != "" {
		marker := strings.IndexAny(start, "-+=.):")
		b.WriteString(text[:marker] + `\`)
		text = text[marker:]
	}
	// Renderers disagree on \| in a code span in a table.
	parts := strings.Split(text, "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") || strings.Contains(text, `\|`) {
		parts = []string{text}
	}
	for i, part := range parts {
		if i%2 == 1 {
			b.WriteString(strings.ReplaceAll(code(part), "|", l.pipe))
		} else {
			escapePunctuation(b, part)
		}
	}
}

func escapePunctuation(b *strings.Builder, text string) {
	for i, r := range text {
		insideWord := r == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		if strings.ContainsRune("\\`*_[]<>&|~#$", r) && !insideWord {
			b.WriteByte('\\')
		}
		b.WriteRune(visible(r))
	}
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// visible swaps a control character for its picture, such as ␛, and one that would
// reorder the text after it for �.
func visible(r rune) rune {
	switch {
	case r < ' ' && r != '\t':
		return '␀' + r
	case '\u202A' <= r && r <= '\u202E', '\u2066' <= r && r <= '\u2069':
		return unicode.ReplacementChar
	}
	return r
}

// code makes a code span.
func code(text string) string {
	text = strings.Map(visible, text)
	fence := display.Fence(text, 1)
	if text == "" || strings.Trim(text, "` ") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// anchor is the fragment that GitHub gives a heading.
func anchor(heading string) string {
	return "#" + strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}
