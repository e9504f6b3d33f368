package importer

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
)

// byDefault writes a value that another file can replace.
func byDefault(value string) string { return "*" + value + " | _" }

// settings returns the CUE of `toolgen: http`.
func (a *api) settings() string {
	p := &printer{}
	p.put("\ntoolgen: http: {\n")
	if a.baseURL != "" {
		p.put("base_url: ", byDefault(quote(a.baseURL)), "\n")
	}
	for _, c := range a.credentials {
		p.comment(c.doc)
		p.put("credentials: ", c.variable, ": {type: ", quote(c.kind))
		if c.name != "" {
			p.put(", name: ", quote(c.name))
		}
		p.put("}\n")
	}
	if len(a.credentials) > 0 {
		p.put("auth: ", byDefault(authText(a.auth)), "\n")
	}
	p.put("}\n")
	return p.String()
}

func authText(auth httpspec.Auth) string {
	return listOf(auth, func(together []string) string {
		if len(together) == 1 {
			return quote(together[0])
		}
		return listOf(together, quote)
	})
}

var shortMedia = map[string]string{httpspec.JSONType: "json", httpspec.FormType: "form", httpspec.MultipartType: "multipart"}

// settings returns the CUE of a tool's `http`, with only what is not the default.
func (b *requestBuilder) settings() string {
	p := &printer{}
	set := func(key, value string, needed bool) {
		if needed {
			p.put(key, ": ", byDefault(value), "\n")
		}
	}
	hasBody := slices.ContainsFunc(b.Arguments, func(a httpspec.Argument) bool { return a.In == httpspec.Body }) || b.Body != ""
	b.Style = b.sharedStyle()
	p.put("http: {\n")
	set("request", quote(b.Method+" "+b.Path), true)
	set("base_url", quote(b.BaseURL), b.BaseURL != b.baseURL && b.BaseURL != "")
	set("auth", authText(b.Auth), authText(b.Auth) != authText(b.auth))
	for _, name := range slices.Sorted(maps.Keys(b.Headers)) {
		set("headers: "+label(name), quote(b.Headers[name]), true)
	}
	set("content_type", quote(cmp.Or(shortMedia[b.ContentType], b.ContentType)), b.ContentType != "" && (b.ContentType != httpspec.JSONType || !hasBody))
	set("style", quote(string(b.Style)), b.Style != "")
	set("body", quote(b.Body), b.Body != "")
	set("idempotency", keyText(b.Idempotency), b.Idempotency.In != "")
	for _, a := range b.Arguments {
		if keys := b.exceptions(a); keys != nil {
			p.put("arguments: ", label(a.Name), ": {", strings.Join(keys, ", "), "}\n")
		}
	}
	p.put("}\n")
	return p.String()
}

func keyText(key httpspec.Idempotency) string {
	place, format := "header", ""
	if key.In == httpspec.Body {
		place = "field"
	}
	if key.UUID {
		format = `, format: "uuid"`
	}
	return "{" + place + ": " + quote(key.WireName) + format + "}"
}

// sharedStyle returns deepObject if the query and the form use no other style.
func (b *requestBuilder) sharedStyle() (shared httpspec.Style) {
	for _, a := range b.Arguments {
		switch {
		case a.Style == "" || a.In != httpspec.Query && a.In != httpspec.Body:
		case a.Style == httpspec.DeepObject:
			shared = a.Style
		default:
			return ""
		}
	}
	return shared
}

// exceptions returns the keys that an argument needs.
func (b *requestBuilder) exceptions(a httpspec.Argument) (keys []string) {
	add := func(key, value string, needed bool) {
		if needed {
			keys = append(keys, key+": "+byDefault(value))
		}
	}
	styled := b.WithDefaults(httpspec.Argument{In: a.In, Style: a.Style})
	add("in", quote(string(a.In)), a.In != httpspec.Path && a.In != b.DefaultPlace() && a.Name != b.Body)
	add("name", quote(a.WireName), a.WireName != "" && a.WireName != a.Name && (a.In != httpspec.Path || a.Style == httpspec.Matrix))
	add("style", quote(string(a.Style)), styled.Style != b.WithDefaults(httpspec.Argument{In: a.In}).Style)
	add("explode", strconv.FormatBool(!*styled.Explode), a.Explode != nil && *a.Explode != *styled.Explode)
	add("file", "true", a.File)
	add("content_type", quote(a.ContentType), a.ContentType != "")
	return keys
}
