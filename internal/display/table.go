package display

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

// A Table lines up columns on a terminal, once it is flushed.
type Table struct{ *tabwriter.Writer }

// NewTable returns a table that is written to w.
func NewTable(w io.Writer) Table { return Table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)} }

// Row adds a line, whose cells may be users' text.
func (t Table) Row(cells ...string) { fmt.Fprintln(t, strings.Join(lists.Map(cells, Clean), "\t")) }
