// Package report prints diagnostics for people and for CI systems.
package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf16"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/folder"
)

// A Format is a way to print diagnostics.
type Format string

// The formats.
const (
	Text   Format = "text"   // with the source line
	JSON   Format = "json"   // one document
	GitHub Format = "github" // annotations for GitHub Actions
	SARIF  Format = "sarif"  // for code scanning
)

// Notice is the severity of something that is worth a look but is no fault.
const Notice model.Severity = "notice"

// A Rule describes the check behind some diagnostics, for SARIF.
type Rule struct {
	ID       string
	Severity model.Severity
	Summary  string
	Help     string
}

// Write prints the diagnostics in the order given.
func Write(w io.Writer, format Format, ds model.Diagnostics, rules ...Rule) error {
	var out bytes.Buffer
	switch format {
	case Text:
		writeText(&out, ds)
	case GitHub:
		writeGitHub(&out, ds)
	case JSON:
		return WriteJSON(w, findings(ds))
	case SARIF:
		return WriteJSON(w, sarif(ds, rules))
	default:
		return fmt.Errorf("unknown format %q", format)
	}
	_, err := out.WriteTo(w)
	return err
}

// WriteJSON prints an indented document.
func WriteJSON[T any](w io.Writer, document T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(document)
}

// A Place is a position as JSON reports give it.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// PlaceOf returns pos with its file relative to the working directory.
func PlaceOf(pos model.Pos) Place {
	return Place{filepath.ToSlash(Path(pos.File)), pos.Line, pos.Column}
}

type finding struct {
	Place
	Severity model.Severity `json:"severity"`
	Rule     string         `json:"rule,omitempty"`
	Message  string         `json:"message"`
	Hint     string         `json:"hint,omitempty"`
}

func findings(ds model.Diagnostics) map[string][]finding {
	list := make([]finding, len(ds))
	for i, d := range ds {
		list[i] = finding{PlaceOf(d.Pos), severity(d), d.Rule, d.Message, d.Hint}
	}
	return map[string][]finding{"findings": list}
}

func severity(d model.Diagnostic) model.Severity { return cmp.Or(d.Severity, model.SeverityError) }

// fullMessage is for formats that have no place for a hint.
func fullMessage(d model.Diagnostic) string {
	if d.Hint == "" {
		return d.Message
	}
	return d.Message + "; " + d.Hint
}

// Path shortens a file under the working directory to its relative path.
func Path(file string) string {
	if !filepath.IsAbs(file) {
		return file
	}
	wd, _ := os.Getwd()
	if rel, err := filepath.Rel(wd, file); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return file
}

// A source is a file that diagnostics point into.
type source struct {
	lines    []string // none if it cannot be read
	path     string   // for people
	repoPath string   // from the root of its repository, as code hosts want it
}

type sources map[string]*source

func (all sources) of(file string) *source {
	if all[file] == nil {
		s := &source{path: Path(file), repoPath: filepath.ToSlash(repoPath(file))}
		if data, err := os.ReadFile(file); err == nil {
			s.lines = strings.Split(string(data), "\n")
		}
		all[file] = s
	}
	return all[file]
}

func repoPath(file string) string {
	abs, err := filepath.Abs(file)
	if err != nil || file == "" {
		return file
	}
	if root, ok := folder.Holding(filepath.Dir(abs), ".git"); ok {
		rel, _ := filepath.Rel(root, abs)
		return rel
	}
	return Path(file)
}

// split returns the line at pos, in two parts either side of its column.
func (s *source) split(pos model.Pos) (before, after string, ok bool) {
	if pos.Line < 1 || pos.Line > len(s.lines) {
		return "", "", false
	}
	line := strings.TrimSuffix(s.lines[pos.Line-1], "\r")
	at := min(max(pos.Column-1, 0), len(line))
	return strings.TrimPrefix(line[:at], "\uFEFF"), line[at:], true
}

// column counts UTF-16 units, as editors and code hosts do.
func (s *source) column(pos model.Pos) int {
	before, _, ok := s.split(pos)
	if !ok {
		return pos.Column
	}
	return len(utf16.Encode([]rune(before))) + 1
}
