package httpcall

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A message is a request that is written out, all but its credentials.
type message struct {
	method  string
	address string   // up to the query
	query   []string // escaped
	header  http.Header
	body    []byte

	privateFiles bool // a preview must not show the text that a data URL held
	fromHost     hostValues
}

func (m *message) url() string {
	if len(m.query) == 0 {
		return m.address
	}
	return m.address + "?" + strings.Join(m.query, "&")
}

func (m *message) addCookie(cookie string) {
	m.header.Set("Cookie", strings.Join(append(m.header.Values("Cookie"), cookie), "; "))
}

// An argumentError says why a valid argument has no safe form on the wire. It
// does not quote the value.
type argumentError struct {
	name string
	err  error
}

func (e *argumentError) Error() string { return clip(e.name) + " " + e.err.Error() }

// A draft is a message that is being written.
type draft struct {
	message
	*Request
	client    *Client
	arguments *jsontree.Node
	declared  map[string]Argument
	members   []member // of the body
}

// A member is an argument with its value.
type member struct {
	Argument
	value *jsontree.Node
}

// write makes the message for a call. key is the API's idempotency key.
func (c *Client) write(r *Request, arguments *jsontree.Node, key string) (*message, error) {
	base, err := c.baseURL(r)
	if err != nil {
		return nil, err
	}
	d := &draft{Request: r, client: c, arguments: arguments, declared: map[string]Argument{}}
	for _, a := range r.Arguments {
		d.declared[a.Name] = r.WithDefaults(a)
	}
	d.method, d.header = r.Method, http.Header{"Accept": {"application/json, */*;q=0.5"}, "User-Agent": {"toolgen"}}
	for _, fixed := range []map[string]string{c.api.Headers, r.Headers} {
		for name, value := range fixed {
			d.header.Set(name, value)
		}
	}
	if err := d.writePath(base); err != nil {
		return nil, err
	}
	for name, value := range d.arguments.Members() {
		if err := d.place(name, value); err != nil {
			return nil, &argumentError{name, err}
		}
	}
	switch at := r.Idempotency; at.In {
	case httpspec.Header:
		d.header.Set(at.WireName, key)
	case httpspec.Body:
		d.members = append(d.members, member{r.WithDefaults(Argument{Name: at.WireName, In: at.In}), jsontree.NewString(key)})
	}
	return &d.message, d.writeBody()
}

// place puts one argument where it belongs.
func (d *draft) place(name string, value *jsontree.Node) error {
	a, declared := d.declared[name]
	if !declared { // the input is open
		a = d.WithDefaults(Argument{Name: name, In: d.DefaultPlace()})
		if d.isTaken(a.In, name, "") {
			return errors.New("is a name that the request uses for something else")
		}
	}
	switch {
	case a.In == httpspec.Body:
		d.members = append(d.members, member{a, value})
		return nil
	case a.In == httpspec.Path || value.Kind() == jsontree.Null:
		return nil
	case a.In == httpspec.Header:
		return d.placeHeader(a, value)
	}
	pairs, err := d.pairs(member{a, value})
	switch {
	case len(pairs) == 0:
	case a.In == httpspec.Cookie:
		d.addCookie(joinPairs(pairs, "; "))
	default:
		d.query = append(d.query, joinPairs(pairs, "&"))
	}
	return err
}

func (d *draft) placeHeader(a Argument, value *jsontree.Node) error {
	if a.Style == httpspec.Simple && isNested(value) {
		if err := checkItems(words(value), ","); err != nil {
			return err
		}
	}
	written := expand(a, value, func(s string) string { return s })
	if strings.ContainsFunc(written, unicode.IsControl) {
		return errors.New("must have no line break or other control character, since it is sent as a header")
	}
	d.header.Set(a.WireName, written)
	return nil
}

// pairs writes an argument for a query, a form or a cookie. It lets no key of an
// exploded object pose as another part of the request.
func (d *draft) pairs(m member) ([]pair, error) {
	var w pairWriter
	w.write(m.Argument, m.value)
	for _, p := range w.pairs {
		if m.value.Has(p.name) && d.isTaken(m.In, p.name, m.Name) {
			return nil, errors.New("must have no key that the request uses for something else")
		}
	}
	return w.pairs, w.err
}

// isTaken reports whether a name that a call chose could be read as one that
// the definition uses, other than for the argument given. Servers differ over
// case, and over what follows a bracket.
func (d *draft) isTaken(in httpspec.Place, name, argument string) bool {
	stem, _, _ := strings.Cut(name, "[")
	clashes := func(otherIn httpspec.Place, other string) bool {
		other, _, _ = strings.Cut(other, "[")
		return namespace(otherIn) == namespace(in) && strings.EqualFold(other, stem)
	}
	for _, a := range d.declared {
		if a.Name != argument && a.Name != d.Body && clashes(a.In, a.WireName) {
			return true
		}
	}
	_, query := httpspec.SplitPath(d.Path)
	fixed, _ := url.ParseQuery(query)
	for other := range fixed {
		if clashes(httpspec.Query, other) {
			return true
		}
	}
	const methodOverride = "_method" // by which several frameworks let a form name another method
	return clashes(httpspec.Query, methodOverride) || clashes(d.Idempotency.In, d.Idempotency.WireName) ||
		slices.ContainsFunc(d.client.api.Credentials, func(c Credential) bool { return clashes(c.In, c.WireName) })
}

// namespace joins the query and the body, which many servers read as one.
func namespace(in httpspec.Place) httpspec.Place {
	if in == httpspec.Body {
		return httpspec.Query
	}
	return in
}
