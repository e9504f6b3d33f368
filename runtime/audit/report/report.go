// Package report turns audit files into tables, listings and a web page. It is
// what toolops audit and the console show. Its memory does not grow with the
// number of records.
package report

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit"
)

const maxTimeline = 5000

// A Report says what to read, and what to show of it: each tool's figures, unless
// Filter.Trace, Filter.DryRuns or List asks for records.
type Report struct {
	Files  []string // one whose name ends in .gz is decompressed
	Filter Filter
	List   bool

	Stdin    io.Reader // the file named "-", unless it is nil
	Warnings io.Writer // is told of the lines that are skipped, unless it is nil
	Progress bool      // keep a count on the last line of Warnings
}

// A Reading says how a report's files were read.
type Reading struct {
	Read, Picked int    // records
	Skipped      int    // lines
	Torn         int    // those of the skipped lines that ended a file
	Nothing      string // why no record was picked, if none was
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(ctx context.Context, w io.Writer) (Reading, error) {
	var add func(*audit.Record)
	var write func(io.Writer) error
	s := &scanner{Report: r}
	switch {
	case r.Filter.Trace != "":
		timeline := &listing{Limit: maxTimeline}
		add, write = timeline.Add, timeline.writeTimeline
	case r.Filter.DryRuns || r.List:
		err := s.scan(ctx, func(record *audit.Record) error { return describe(record).writeText(w, time.Time{}) })
		return s.explain(w, err)
	default:
		figures := new(summary)
		add, write = figures.Add, figures.writeText
	}
	err := s.collect(ctx, add)
	if err == nil && s.Picked > 0 {
		err = write(w)
	}
	return s.explain(w, err)
}

// explain ends a text that would otherwise be empty with the reason.
func (s *scanner) explain(w io.Writer, err error) (Reading, error) {
	if err == nil && s.Picked == 0 {
		_, err = fmt.Fprintln(w, s.Nothing)
	}
	return s.Reading, err
}

// WritePage writes the report as an HTML file, with no script and nothing to fetch.
func (r *Report) WritePage(ctx context.Context, w io.Writer) (Reading, error) {
	return r.writeHTML(ctx, w, "page")
}

// WriteSection writes the report as a part of an HTML page, in which each record
// links to ?trace=ID.
func (r *Report) WriteSection(ctx context.Context, w io.Writer) (Reading, error) {
	return r.writeHTML(ctx, w, "section")
}

func (r *Report) writeHTML(ctx context.Context, w io.Writer, template string) (Reading, error) {
	s, p := &scanner{Report: r}, newPage(&r.Filter, r.List)
	if err := s.collect(ctx, p.Add); err != nil {
		return s.Reading, err
	}
	p.Skipped = s.Skipped
	return s.Reading, p.write(w, template)
}
