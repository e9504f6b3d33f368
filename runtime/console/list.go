package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const pageSize = 50

type listPage struct {
	screen
	Heading, None string
	States        []store.State // to filter by
	Query         runtime.Query
	Records       []store.Record
	Next          string
}

func (c *console) showWaiting(w http.ResponseWriter, r *http.Request) {
	page := listPage{
		screen: c.screen(r, "waiting", "Waiting"), Heading: "Waiting for a person", None: "Nothing is waiting.",
		States: []store.State{store.Pending, store.Unknown},
	}
	page.Live = true
	status := c.fill(&page, r)
	switch {
	case page.Next != "":
		page.Title = fmt.Sprintf("(%d+) Waiting", len(page.Records))
	case len(page.Records) > 0:
		page.Title = fmt.Sprintf("(%d) Waiting", len(page.Records))
	}
	render(w, status, "list.html", &page)
}

func (c *console) showDecisions(w http.ResponseWriter, r *http.Request) {
	page := listPage{
		screen: c.screen(r, "decisions", "Decisions"), Heading: "Decisions", None: "Nothing has been decided in the last 90 days.",
		States: []store.State{store.Approved, store.Denied, store.Succeeded, store.Released, store.Revealed},
		Query:  runtime.Query{Decided: true},
	}
	render(w, c.fill(&page, r), "list.html", &page)
}

// fill reads the records that the request asks for, and returns the page's status.
func (c *console) fill(page *listPage, r *http.Request) int {
	q := &page.Query
	q.Tenant, q.Tool, q.After, q.Limit = r.FormValue("tenant"), r.FormValue("tool"), r.FormValue("after"), pageSize
	if state := store.State(r.FormValue("state")); slices.Contains(page.States, state) {
		q.State = state
	}
	var err error
	page.Records, page.Next, err = c.reg.List(r.Context(), *q)
	if err != nil {
		page.Problem = storeFailed(err)
		return http.StatusServiceUnavailable
	}
	return http.StatusOK
}

// Filtered reports whether the page leaves some records out on purpose.
func (p *listPage) Filtered() bool {
	return p.Query.Tenant != "" || p.Query.Tool != "" || p.Query.State != ""
}

// Link returns the address of another page of this list.
func (p *listPage) Link(after string) string {
	return "?" + url.Values{"tenant": {p.Query.Tenant}, "tool": {p.Query.Tool}, "state": {string(p.Query.State)}, "after": {after}}.Encode()
}
