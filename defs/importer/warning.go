package importer

import (
	"fmt"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A Warning is about one place in the imported JSON.
type Warning struct {
	Tool    string // empty if the place belongs to no tool
	Path    string // a JSON Pointer into the file
	Message string
	// Lost means that the CUE does not say all that the JSON did. Otherwise the
	// JSON was sloppy, and Message says how it was read.
	Lost bool
}

func (w Warning) String() string {
	text := w.Message
	if w.Path != "" {
		text = w.Path + ": " + text
	}
	if w.Tool != "" {
		text = w.Tool + ": " + text
	}
	return text
}

// A reporter collects the warnings about one tool, each once.
type reporter struct {
	tool     string
	warnings []Warning
	seen     map[finding]bool
}

type finding struct {
	node    *jsontree.Node
	message string
}

// A remark is a comment for whoever reviews the CUE.
type remark struct {
	text string
	lost bool
}

func (r *reporter) warn(at *place, format string, args ...any) remark {
	return r.add(at, remark{fmt.Sprintf(format, args...), false})
}

func (r *reporter) lose(at *place, format string, args ...any) remark {
	return r.add(at, remark{fmt.Sprintf(format, args...), true})
}

func (r *reporter) add(at *place, m remark) remark {
	if r.seen == nil {
		r.seen = map[finding]bool{}
	}
	if f := (finding{at.Node, m.text}); !r.seen[f] {
		r.seen[f] = true
		r.warnings = append(r.warnings, Warning{r.tool, at.pointer(), m.text, m.lost})
	}
	return m
}

// brief cuts users' text down to what a message can hold.
func brief[S ~string](text S) string {
	const maxBytes = 200
	if len(text) <= maxBytes {
		return string(text)
	}
	return strings.ToValidUTF8(string(text[:maxBytes]), "") + "..."
}
