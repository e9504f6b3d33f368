package report

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime/audit"
	"github.com/toolgen-dev/toolgen/runtime/internal/style"
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"number": number, "counted": counted, "latency": latency, "stamp": stamp, "clean": display.Clean,
}).Parse(pageSource))

// A page is a report as one HTML file, with no script and nothing to fetch.
type page struct {
	Filter   *Filter
	Skipped  int // lines that could not be read
	Summary  summary
	Sections []*section
}

// A section lists some of a page's records.
type section struct {
	listing
	Title    string
	Timeline bool
	picks    func(*audit.Record) bool
}

// newPage returns an empty page for the records that filter picks. With
// listAll it lists them all, and otherwise the dry runs and the latest errors.
func newPage(filter *Filter, listAll bool) *page {
	const many, few = 2000, 25
	every := func(*audit.Record) bool { return true }
	dryRuns := &section{listing{Limit: many}, "Dry runs", false, func(r *audit.Record) bool { return r.DryRun }}
	p := &page{Filter: filter}
	switch {
	case filter.Trace != "":
		p.Sections = []*section{{listing{Limit: many}, "Timeline", true, every}}
	case filter.DryRuns:
		p.Sections = []*section{dryRuns}
	case listAll:
		p.Sections = []*section{{listing{Limit: many}, "Records", false, every}}
	default:
		failed := func(r *audit.Record) bool { return r.Status == audit.StatusError }
		p.Sections = []*section{{listing{Limit: few}, "Errors", false, failed}, dryRuns}
	}
	return p
}

// Add adds a record that the filter has picked.
func (p *page) Add(r *audit.Record) {
	p.Summary.Add(r)
	for _, s := range p.Sections {
		if s.picks(r) {
			s.Add(r)
		}
	}
}

// write executes one of the page's templates.
func (p *page) write(w io.Writer, name string) error {
	data := struct {
		*page
		Tools  []*toolSummary
		Charts []chart
		Style  template.CSS
		Linked bool
	}{page: p, Tools: p.Summary.busiestFirst(), Style: style.CSS, Linked: name == "section"}
	if p.Summary.Total.Calls > 0 {
		data.Charts = p.Summary.series.charts()
	}
	return pageTemplate.ExecuteTemplate(w, name, data)
}
