package defs

import (
	"cmp"
	"mime"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// defaultKeyLifetime is short, since asking again under a key that the API has
// forgotten repeats the write.
const defaultKeyLifetime = time.Hour

var (
	contentTypes  = map[string]string{"json": httpspec.JSONType, "form": httpspec.FormType, "multipart": httpspec.MultipartType}
	schemes       = map[string]string{"bearer": "Bearer ", "basic": "Basic "}
	secretHeaders = []string{"Authorization", "Cookie", "Proxy-Authorization"}
	variableName  = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// httpSettings are the keys that `toolgen: http` and a tool's `http` both have.
type httpSettings struct {
	model.API
	contentType string
	style       httpspec.Style
	idempotency httpspec.Idempotency
}

func (l *loader) httpSettings(s *setting) httpSettings {
	credentials := append(lists.Map(s.key("credentials").parts, l.credential), l.http.Credentials...)
	h := httpSettings{
		API:         model.API{BaseURL: s.key("base_url").text, Credentials: credentials, Headers: l.fixedHeaders(s.key("headers"), credentials)},
		contentType: l.contentType(s.key("content_type")), style: httpspec.Style(s.key("style").text), idempotency: l.apiKey(s.key("idempotency")),
	}
	if _, err := httpspec.ParseBaseURL(h.BaseURL); err != nil {
		l.errorf(s.key("base_url").pos(), `write one such as "https://api.example.com/v1"`, "base_url will not do: %s", err)
	}
	h.Auth = lists.Map(s.key("credentials").parts, func(c *setting) []string { return []string{c.name} })
	if s.key("auth").isSet() {
		h.Auth = l.auth(s.key("auth"), lists.Map(credentials, func(c httpspec.Credential) string { return c.Name }))
	}
	return h
}

func (l *loader) credential(s *setting) httpspec.Credential {
	c := httpspec.Credential{Name: s.name, Env: s.key("env").text}
	if !variableName.MatchString(cmp.Or(c.Env, c.Name)) {
		l.errorf(cmp.Or(s.key("env").node, s.node).pos(), "write a name such as SHOP_TOKEN; the secret itself never stands in CUE",
			"the credential does not name an environment variable")
	}
	kind := l.need(s, "type", `add type: "bearer", "basic", "header", "query" or "cookie"`, "the credential does not say how it is sent").text
	if schemes[kind] != "" {
		c.In, c.WireName, c.Prefix, c.Base64 = httpspec.Header, "Authorization", schemes[kind], kind == "basic"
		if stray := cmp.Or(s.key("name").node, s.key("prefix").node); stray != nil {
			l.errorf(stray.pos(), `remove it, or write type: "header"`, "a %s credential has no %s", kind, stray.name)
		}
	} else if kind != "" {
		name := l.need(s, "name", `add name: "api_key", or another`, "the credential does not name its %s", kind)
		c.In, c.WireName, c.Prefix = httpspec.Place(kind), name.text, l.headerValue(s.key("prefix"))
		l.checkWireName(name, c.In, c.WireName)
	}
	return c
}

// auth never returns nil, which would stand for the toolset's.
func (l *loader) auth(s *setting, declared []string) httpspec.Auth {
	auth := httpspec.Auth{}
	for _, alternative := range s.parts {
		names := []string{}
		for _, item := range choose(alternative.isList(), alternative.parts, []*setting{alternative}) {
			if item.isValid && !slices.Contains(declared, item.text) {
				l.errorf(item.pos(), nearest(item.text, declared, "declare it under toolgen: http: credentials"), "there is no such credential")
			}
			names = append(names, item.text)
		}
		auth = append(auth, names)
	}
	return auth
}

func (l *loader) fixedHeaders(s *setting, credentials []httpspec.Credential) map[string]string {
	headers := map[string]string{}
	for _, header := range s.parts {
		l.checkWireName(header, httpspec.Header, header.name)
		name := textproto.CanonicalMIMEHeaderKey(header.name)
		carriesIt := func(c httpspec.Credential) bool { return slotOf(c.In, c.WireName) == slotOf(httpspec.Header, name) }
		if slices.Contains(secretHeaders, name) || slices.ContainsFunc(credentials, carriesIt) {
			l.errorf(header.pos(), "declare it under toolgen: http: credentials", "the header %s carries a secret, which never stands in CUE", name)
		}
		if _, twice := headers[name]; twice {
			l.errorf(header.pos(), "remove one; case does not tell headers apart", "the header %s stands twice", name)
		}
		headers[name] = l.headerValue(header)
	}
	return choose(s.parts == nil, nil, headers)
}

func (l *loader) headerValue(s *setting) string {
	if strings.ContainsFunc(s.text, unicode.IsControl) {
		l.errorf(s.pos(), "write it on one line", "%s has a control character", s.name)
	}
	return s.text
}

// checkWireName reports, at the setting that gives it, a name that the place cannot take.
func (l *loader) checkWireName(s *setting, in httpspec.Place, name string) {
	switch {
	case !s.isValid:
	case !httpspec.IsName(in, name):
		l.errorf(s.pos(), "write letters, digits and dashes", "%s is no name in the %s", shorten(string(quote(name))), in)
	case !httpspec.CanCarry(in, name):
		l.errorf(s.pos(), "remove it; content_type and base_url set what can be set", "the header %s is the HTTP client's own", textproto.CanonicalMIMEHeaderKey(name))
	}
}

// apiKey reads `idempotency`, which is a struct or false.
func (l *loader) apiKey(s *setting) httpspec.Idempotency {
	if !s.isValid || s.text == "false" {
		return httpspec.Idempotency{}
	}
	in, name := httpspec.Header, s.key("header")
	if name.isSet() == s.key("field").isSet() {
		l.errorf(s.pos(), hintFor(schemaTypes()["APIKey"]), "idempotency needs one of header and field")
	} else if !name.isSet() {
		in, name = httpspec.Body, s.key("field")
	}
	l.checkWireName(name, in, name.text)
	return httpspec.Idempotency{In: in, WireName: name.text, Lifetime: s.key("lifetime").duration(defaultKeyLifetime), UUID: s.key("format").isSet()}
}

func (l *loader) contentType(s *setting) string {
	text := cmp.Or(contentTypes[s.text], s.text)
	media, _, err := mime.ParseMediaType(text)
	if s.isValid && (err != nil || !strings.Contains(media, "/") || strings.Contains(media, "*") || strings.ContainsFunc(text, unicode.IsControl)) {
		l.errorf(s.pos(), `write "json", "form", "multipart", or a media type such as "text/csv"`, "content_type cannot be %s", shorten(string(quote(s.text))))
		return ""
	}
	return text
}
