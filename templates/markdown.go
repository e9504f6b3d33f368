package templates

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// blockStart matches what would open a list or underline a heading.
	blockStart = regexp.MustCompile(`^(?:[-+=]|\d+[.)](?:\s|$))`)
	// ownLine matches a line that its author did not begin just to wrap text.
	ownLine = regexp.MustCompile(`^(?:\s|[-+*] |\d+[.)] )`)
)

// markdown escapes text so that Markdown shows it as it is.
func markdown(text string) string { return escapeLines(text, "\n", "\\\n", "\n\n") }

// cell is markdown for a table cell, a list item or a heading: it stays on one line.
func cell(text string) string { return escapeLines(text, " ", "<br>", "<br><br>") }

// escapeLines escapes each line and joins them with the given Markdown for a
// wrapped line, a line break and a new paragraph.
func escapeLines(text, wrap, lineBreak, paragraph string) string {
	var b strings.Builder
	blank := false
	for line := range strings.SplitSeq(lineBreaks.Replace(text), "\n") {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		switch {
		case line == "" || b.Len() == 0:
		case blank:
			b.WriteString(paragraph)
		case ownLine.MatchString(line):
			b.WriteString(lineBreak)
		default:
			b.WriteString(wrap)
		}
		blank = line == ""
		escapeLine(&b, line)
	}
	return b.String()
}

func escapeLine(b *strings.Builder, line string) {
	text := strings.TrimLeft(line, " \t")
	b.WriteString(strings.Repeat("&nbsp;", len(line)-len(text)))
	marker := -1
	if start := blockStart.FindString(text); start != "" {
		marker = strings.IndexAny(start, "-+=.)")
	}
	for i, r := range text {
		insideWord := r == '_' && i > 0 && i+1 < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		if i == marker || strings.ContainsRune("\\`*_[]<>&|~#$", r) && !insideWord {
			b.WriteByte('\\')
		}
		b.WriteRune(visible(r))
	}
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// visible swaps a control character for its picture, such as ␛.
func visible(r rune) rune {
	if r < ' ' && r != '\t' {
		return '␀' + r
	}
	return r
}

// code makes a code span, for use inside a table cell.
func code(text string) string {
	text = strings.ReplaceAll(strings.Map(visible, text), "|", `\|`)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if text == "" || strings.Trim(text, "` ") != text {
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
