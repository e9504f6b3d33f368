package diff

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/internal/report"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/wording"
)

// Formats are those that Write takes.
var Formats = []string{"text", "json", "github", "markdown"}

// Write prints changes in one of Formats.
func Write(w io.Writer, format string, changes []Change, tokens Tokens) error {
	var out strings.Builder
	switch format {
	case "json":
		return writeJSON(w, changes, tokens)
	case "github":
		if err := report.Write(&out, report.GitHub, annotations(changes)); err != nil {
			return err
		}
		fmt.Fprintln(&out, tokens.line(display.Clean)+summary(changes))
	case "text":
		writeText(&out, changes)
		fmt.Fprintln(&out, tokens.line(display.Clean)+summary(changes))
	case "markdown":
		writeMarkdown(&out, changes, tokens)
	default:
		return fmt.Errorf("unknown format %q", format)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type section struct {
	impact   Impact
	title    string
	severity model.Severity
}

var sections = []section{
	{Breaking, "Breaking changes", model.SeverityError},
	{Safe, "Safe changes", report.Notice},
	{Prose, "Prose changes", report.Notice},
}

func (s section) of(changes []Change) []Change {
	return lists.Keep(changes, func(c Change) bool { return c.Impact == s.impact })
}

func summary(changes []Change) string {
	if len(changes) == 0 {
		return "No changes."
	}
	counts := map[Impact]int{}
	for _, c := range changes {
		counts[c.Impact]++
	}
	return fmt.Sprintf("%s, %d safe, %d to prose.", wording.Count(counts[Breaking], "breaking change"), counts[Safe], counts[Prose])
}

func (c Change) subject() string { return strings.TrimSpace(cmp.Or(c.Tool, c.Toolset) + " " + c.Path) }

// explanation is the message, with the reason for a verdict that is no proof.
func (c Change) explanation() string {
	if c.Kind == "undecided" {
		return c.Message + "; toolgen cannot decide whether that is safe, so it counts as breaking"
	}
	return c.Message
}

// lines shows the two texts of a prose change as diff does.
func (c Change) lines() []string {
	var lines []string
	for _, side := range [][2]string{{"- ", c.Before}, {"+ ", c.After}} {
		for line := range strings.Lines(side[1]) {
			lines = append(lines, side[0]+display.Clean(strings.TrimSuffix(line, "\n")))
		}
	}
	return lines
}

func (c Change) place() string {
	return model.Pos{File: report.Path(c.Pos.File), Line: c.Pos.Line, Column: c.Pos.Column}.String()
}

func writeText(out *strings.Builder, changes []Change) {
	for _, s := range sections {
		for i, c := range s.of(changes) {
			if i == 0 {
				fmt.Fprintf(out, "%s:\n", s.title)
			}
			fmt.Fprintln(out, display.Clean(fmt.Sprintf("  %s: %s: %s (%s)", c.place(), c.subject(), c.explanation(), c.Kind)))
			for _, line := range c.lines() {
				fmt.Fprintf(out, "      %s\n", line)
			}
		}
	}
}

func annotations(changes []Change) model.Diagnostics {
	var ds model.Diagnostics
	for _, s := range sections {
		for _, c := range s.of(changes) {
			message := strings.Join(append([]string{c.subject() + ": " + c.explanation()}, c.lines()...), "\n")
			ds = append(ds, model.Diagnostic{Pos: c.Pos, Severity: s.severity, Message: message, Rule: c.Kind})
		}
	}
	return ds
}

func writeJSON(w io.Writer, changes []Change, tokens Tokens) error {
	type entry struct {
		report.Place
		Toolset string `json:"toolset"`
		Tool    string `json:"tool"`
		Path    string `json:"path,omitempty"`
		Impact  Impact `json:"impact"`
		Kind    string `json:"kind"`
		Message string `json:"message"`
		Before  string `json:"before,omitempty"`
		After   string `json:"after,omitempty"`
	}
	entries := make([]entry, len(changes))
	for i, c := range changes {
		entries[i] = entry{report.PlaceOf(c.Pos), c.Toolset, c.Tool, c.Path, c.Impact, c.Kind, c.explanation(), c.Before, c.After}
	}
	return report.WriteJSON(w, struct {
		Breaking bool    `json:"breaking"`
		Changes  []entry `json:"changes"`
		Tokens   Tokens  `json:"tokens,omitzero"`
	}{Breaks(changes), entries, tokens})
}

func writeMarkdown(out *strings.Builder, changes []Change, tokens Tokens) {
	fmt.Fprintf(out, "## Tool changes\n\n%s\n%s", summary(changes), tokens.line(code))
	for _, s := range sections {
		for i, c := range s.of(changes) {
			if i == 0 {
				fmt.Fprintf(out, "\n### %s\n\n", s.title)
			}
			fmt.Fprintf(out, "- %s: %s (%s)\n", code(c.subject()), plain(c.explanation()), code(c.place()))
			if lines := strings.Join(c.lines(), "\n  "); lines != "" {
				fmt.Fprintf(out, "  %[1]sdiff\n  %[2]s\n  %[1]s\n", display.Fence(lines, 3), lines)
			}
		}
	}
}

var markup = regexp.MustCompile("\\S*[][\\\\`*_<>&~$|@#/]\\S*")

// plain puts in code any word that Markdown would act on, or GitHub would link.
func plain(text string) string { return markup.ReplaceAllStringFunc(display.Clean(text), code) }

func code(text string) string {
	text = display.Clean(text)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	fence := display.Fence(text, 1)
	return fence + text + fence
}
