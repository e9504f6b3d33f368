package httpcall

import (
	"cmp"
	"errors"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// unsafeInURL matches what fixed text may hold and a URL may not. One such
// character would have net/url encode the path anew, and turn each %2F into /.
var unsafeInURL = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/-]`)

func escapeFixed(s string) string {
	return unsafeInURL.ReplaceAllStringFunc(s, func(match string) string {
		if len(match) > 1 && match[0] == '%' {
			return match
		}
		return escape(match)
	})
}

func (d *draft) writePath(base string) error {
	pieces, query := httpspec.SplitPath(d.Path)
	texts := patternOf(pieces)
	own := newRoute(d.Method, base, pieces)
	blamed := ""
	for i, piece := range pieces {
		if piece.Argument == "" {
			continue
		}
		value := d.arguments.Get(piece.Argument)
		if value == nil || value.Kind() == jsontree.Null {
			return &argumentError{piece.Argument, errEmptySegment}
		}
		texts[i] = expand(d.declared[piece.Argument], value, escape)
		if piece.Slashes {
			texts[i] = strings.ReplaceAll(texts[i], "%2F", "/")
		}
		if err := checkSegments(texts[i]); err != nil {
			return &argumentError{piece.Argument, err}
		}
		if !d.client.leadsElsewhere(own, texts) {
			blamed = ""
		} else if blamed == "" {
			blamed = piece.Argument
		}
	}
	if blamed != "" { // only the whole path can tell
		return &argumentError{blamed, errors.New("must not have this value, with which the path would be another tool's")}
	}
	d.address = base + strings.Join(texts, "")
	if query != "" {
		d.query = append(d.query, escapeFixed(query))
	}
	return nil
}

var (
	errEmptySegment = errors.New("must not be empty, nor have an empty segment, since it is part of a path")

	// dotSegment also finds those that appear only to a server which decodes a
	// path, once or twice, or drops its parameters, before it resolves it.
	dotSegment = regexp.MustCompile(`(?i)(^|/|%(25)?(2F|5C))(\.|%252E){1,2}($|/|%(25)?(2F|5C|3B))`)
)

// checkSegments refuses what escaping cannot keep in its place.
func checkSegments(written string) error {
	switch {
	case slices.Contains(strings.Split(strings.ReplaceAll(written, "%2F", ""), "/"), ""):
		return errEmptySegment
	case dotSegment.MatchString(written):
		return errors.New(`must have no segment "." or "..", since it is part of a path`)
	}
	return nil
}

// A route is where a tool's requests go. Its pattern has * for each placeholder,
// and anySegments for one that keeps slashes.
type route struct {
	method, base, pattern string
	matcher               func() *regexp.Regexp
}

const anySegments = "***"

var (
	// joinedPlaceholders have no word between them, as in {ref}.{format}.
	joinedPlaceholders = regexp.MustCompile(`\*([^/*[:alnum:]]*\*)+`)
	wildcards          = strings.NewReplacer(regexp.QuoteMeta(anySegments), ".*", `\*`, "[^/]*")
)

// newRoute takes joined placeholders for one in a GET. Otherwise the ref v1.2 could
// not be read at /commits/{ref} beside a tool for /commits/{ref}.{format}.
func newRoute(method, base string, pieces []httpspec.Piece) route {
	pattern := cleanPattern(patternOf(pieces))
	if method == http.MethodGet {
		pattern = joinedPlaceholders.ReplaceAllStringFunc(pattern, func(joined string) string {
			return placeholder(strings.Contains(joined, anySegments))
		})
	}
	return route{method, base, pattern, sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	})}
}

func (r route) takes(path string) bool { return r.matcher().MatchString(path) }

// covers reports whether r takes the paths of inner, whatever their values.
func (r route) covers(inner route) bool {
	return r.takes(strings.ReplaceAll(inner.pattern, anySegments, "*")) && r.takes(strings.ReplaceAll(inner.pattern, anySegments, "*/*"))
}

func placeholder(keepsSlashes bool) string {
	if keepsSlashes {
		return anySegments
	}
	return "*"
}

func patternOf(pieces []httpspec.Piece) []string {
	texts := make([]string, len(pieces))
	for i, piece := range pieces {
		texts[i] = cmp.Or(escapeFixed(piece.Text), placeholder(piece.Slashes))
	}
	return texts
}

// cleanPattern spells a path as it is to a server that decodes it before it routes,
// as WSGI and ASGI ones do, and that heeds neither case nor a last slash.
func cleanPattern(texts []string) string {
	return strings.ToLower(path.Clean(escapeFixed(unescape(strings.Join(texts, "")))))
}

// leadsElsewhere reports whether the values in a path make it that of another tool,
// whose validation and approval the call would escape: purge-all or 7/purge for
// /jobs/{id}. A route that covers this one gets only the paths that this one does not take.
func (c *Client) leadsElsewhere(own route, texts []string) bool {
	filled := cleanPattern(texts)
	return slices.ContainsFunc(c.routes, func(other route) bool {
		isRival := other.method == own.method && other.base == own.base && other.pattern != own.pattern
		return isRival && other.takes(filled) && (!other.covers(own) || !own.takes(filled))
	})
}
