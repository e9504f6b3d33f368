package console

import (
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/runtime/audit/report"
)

type activityPage struct {
	screen
	Query  url.Values
	Report template.HTML
}

func (c *console) showActivity(w http.ResponseWriter, r *http.Request) {
	page := activityPage{screen: c.screen(r, "activity", "Activity"), Query: r.URL.Query()}
	filter, err := filterOf(page.Query)
	if err != nil {
		page.Problem = err.Error()
		render(w, http.StatusBadRequest, "activity.html", page)
		return
	}
	var section strings.Builder
	wanted := report.Report{Files: c.AuditFiles, Filter: filter, List: page.Query.Get("show") == "records"}
	if _, err := wanted.WriteSection(r.Context(), &section); err != nil {
		page.Problem = "The audit files could not be read. " + err.Error()
		render(w, http.StatusServiceUnavailable, "activity.html", page)
		return
	}
	page.Report = template.HTML(section.String())
	render(w, http.StatusOK, "activity.html", page)
}

func filterOf(query url.Values) (report.Filter, error) {
	since, err := report.ParseTime(query.Get("since"), time.Now())
	return report.Filter{
		Tools: strings.Fields(query.Get("tool")), Tenant: query.Get("tenant"), Trace: query.Get("trace"),
		Since: since, DryRuns: query.Get("show") == "dry-runs",
	}, err
}
