package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"time"

	"github.com/toolgen-dev/toolgen/internal/display"
	"github.com/toolgen-dev/toolgen/runtime/internal/style"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

var (
	//go:embed pages/*.html
	pageFiles embed.FS
	//go:embed pages/console.css
	ownStyle string
	//go:embed pages/refresh.js
	script string

	styleSheet = style.CSS + template.CSS(ownStyle)

	contentPolicy = "default-src 'none'; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'; img-src data:; " +
		"style-src " + fingerprint(string(styleSheet)) + "; script-src " + fingerprint(script)
)

func fingerprint(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var pages = template.Must(template.New("").Funcs(template.FuncMap{
	"style":   func() template.CSS { return styleSheet },
	"script":  func() template.JS { return template.JS(script) },
	"text":    visible,
	"excerpt": excerpt,
	"tree":    layOut,
	"age":     display.Age,
	"stamp":   func(t time.Time) string { return t.UTC().Format(time.DateTime) + " UTC" },
	"state":   func(s store.State) string { return display.StateOf(s).Name },
}).ParseFS(pageFiles, "pages/*.html"))

// A screen is what every page has around its own data.
type screen struct {
	Title, Tab  string
	Problem     string
	Live        bool // it keeps itself current
	User        string
	HasActivity bool
}

func (c *console) screen(r *http.Request, tab, title string) screen {
	return screen{Title: title, Tab: tab, User: userOf(r), HasActivity: len(c.AuditFiles) > 0}
}

// render sends a page whole or not at all, so that nobody decides on a part of one.
func render[Data any](w http.ResponseWriter, status int, name string, data Data) {
	var page bytes.Buffer
	if err := pages.ExecuteTemplate(&page, name, data); err != nil {
		http.Error(w, "The page could not be drawn: "+err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the browser has gone
}

func storeFailed(err error) string {
	return "The store could not be read, so calls may be waiting that are not shown. " + err.Error()
}
