// Package console is the page on which people approve, deny and settle calls.
//
// It is plain HTML that fetches nothing from elsewhere, and its links are
// relative, so it can be mounted anywhere with [http.StripPrefix].
package console

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/toolgen-dev/toolgen/runtime"
)

// Options say who is at the console, and what they may see.
type Options struct {
	// User returns the name of the person behind a request, or "" to refuse it.
	// Decisions are recorded under it. It is compared with a call's tenant where
	// a tool has `by: "other"`, so name people as Call.Tenant does.
	User func(*http.Request) string

	// MayReveal reports whether that person may see @pii values, which needs a
	// registry with the store key. If it is nil, nobody may.
	MayReveal func(*http.Request) bool

	// CheckResult may refuse the result with which a person settles a call. It is
	// for a registry without tools, since one that has them checks results itself.
	CheckResult func(tool string, result json.RawMessage) error

	// AuditFiles are read for the Activity page. Without any, there is no such page.
	AuditFiles []string
}

type console struct {
	Options
	reg *runtime.Registry
	mux *http.ServeMux
}

// New returns the console of the registry's store. The registry needs no tools.
func New(reg *runtime.Registry, options Options) (http.Handler, error) {
	if options.User == nil {
		return nil, errors.New("console.New: Options.User must say who is deciding")
	}
	c := &console{Options: options, reg: reg, mux: http.NewServeMux()}
	c.mux.HandleFunc("GET /{$}", c.showWaiting)
	c.mux.HandleFunc("GET /decisions", c.showDecisions)
	c.mux.HandleFunc("GET /call", c.showCall)
	c.mux.HandleFunc("POST /call", c.act)
	if len(options.AuditFiles) > 0 {
		c.mux.HandleFunc("GET /activity", c.showActivity)
	}
	return http.NewCrossOriginProtection().Handler(c), nil
}

type userKey struct{}

func userOf(r *http.Request) string {
	user, _ := r.Context().Value(userKey{}).(string)
	return user
}

func (c *console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")

	user := strings.TrimSpace(c.User(r))
	switch {
	case user == "":
		http.Error(w, "You are not signed in.", http.StatusForbidden)
	case fromAnotherSite(r):
		http.Error(w, "Another site may link to the console, but not read or frame it.", http.StatusForbidden)
	default:
		r = r.Clone(context.WithValue(r.Context(), userKey{}, user))
		r.URL.Path = "/" + strings.TrimPrefix(r.URL.Path, "/") // the mount may have stripped it
		c.mux.ServeHTTP(w, r)
	}
}

// fromAnotherSite lets through only a person who follows a link, as from a chat.
func fromAnotherSite(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	return (site == "cross-site" || site == "same-site") && r.Header.Get("Sec-Fetch-Dest") != "document"
}
