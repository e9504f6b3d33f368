package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
)

var (
	// spanningPlaceholder matches the ways to say that a value may hold slashes.
	spanningPlaceholder = regexp.MustCompile(`\{\+([\w.-]+)\}|\{([\w.-]+)[+*]\}`)
	// templatePlaceholder matches Google's, as in {name=shelves/*}.
	templatePlaceholder = regexp.MustCompile(`\{([\w.-]+)=([^{}]*[/*][^{}]*)\}`)
	// routerPlaceholder matches those of Express and Flask: /:id and <int:id>.
	routerPlaceholder = regexp.MustCompile(`(/):([A-Za-z_]\w*)|<(?:\w+:)?(\w+)>`)
)

// readPath respells the path's placeholders as toolgen has them.
func (o *operation) readPath() {
	o.Path, _, _ = strings.Cut(o.Path, "#") // it only tells two operations on one path apart
	o.templates = map[string]string{}
	o.Path = templatePlaceholder.ReplaceAllStringFunc(o.Path, func(placeholder string) string {
		name, template, _ := strings.Cut(strings.Trim(placeholder, "{}"), "=")
		if template == "*" {
			return "{" + name + "}"
		}
		o.templates[name] = template
		return "{" + name + "...}"
	})
	o.Path = "/" + spanningPlaceholder.ReplaceAllString(strings.TrimPrefix(o.Path, "/"), "{$1$2...}")
	if braced := routerPlaceholder.ReplaceAllString(o.Path, "$1{$2$3}"); braced != o.Path {
		o.warn(o.at, "the path is read as %s", brief(braced))
		o.Path = braced
	}
}

var templateSigns = strings.NewReplacer(`\*\*`, `.+`, `\*`, `[^/]+`)

// templatePattern holds a value to a path's template. Without it, a call could
// choose a value that leads to another operation.
func templatePattern(template string) string {
	return "^" + templateSigns.Replace(regexp.QuoteMeta(template)) + "$"
}

// segmentsPattern matches a template as grpc-gateway writes it: shelves/[^/]+ for shelves/*.
var segmentsPattern = regexp.MustCompile(`^[\w-]+(/([\w-]+|\[\^/\]\+|\.\+))+$`)

var patternSigns = strings.NewReplacer(`[^/]+`, `*`, `.+`, `**`)

// readTemplate finds a path parameter's template, in the path or in its pattern.
func (o *operation) readTemplate(p *parameter) {
	p.template = o.templates[p.WireName]
	if pattern := p.schema.Get("pattern").Str(); p.template == "" && segmentsPattern.MatchString(pattern) {
		p.template = patternSigns.Replace(pattern)
		p.schema = p.schema.with(p.schema.Clone())
		p.schema.Delete("pattern") // the template says more
		o.Path = strings.ReplaceAll(o.Path, "{"+p.WireName+"}", "{"+p.WireName+"...}")
	}
}

var serverVariable = regexp.MustCompile(`\{[^{}]*\}`)

// server returns the operation's base URL, or "".
func (o *operation) server() string {
	at, address := o.root.child("host"), o.root.Get("basePath").Str()
	if host := at.Str(); host != "" {
		schemes, _ := namesIn(o.inherited("schemes"))
		scheme := "https://"
		if slices.Contains(schemes, "http") && !slices.Contains(schemes, "https") {
			scheme = "http://"
		}
		address = scheme + strings.TrimSuffix(host, "/") + "/" + strings.TrimPrefix(address, "/")
	}
	if servers := o.inherited("servers").children(); len(servers) > 0 {
		at = servers[0]
		address = serverVariable.ReplaceAllStringFunc(at.Get("url").Str(), func(variable string) string {
			if value := at.child("variables").child(strings.Trim(variable, "{}")).child("default"); value.given() {
				return textOf(value)
			}
			return variable
		})
	}
	if strings.HasPrefix(address, "//") {
		address = "https:" + address
	}
	address = strings.TrimSuffix(strings.TrimSpace(address), "/")
	if _, err := httpspec.ParseBaseURL(address); err != nil {
		o.warn(at, "the server's address is left out, since %s; give base_url yourself", err)
		o.serverUnknown = true
		return ""
	}
	return address
}

// noServer is a host that never resolves.
const noServer = "https://unknown.invalid"

// keepOffOtherServer sees to it that an operation whose own server is unknown does
// not go to that of the others, which it would by default.
func (b *requestBuilder) keepOffOtherServer() {
	if b.serverUnknown && b.baseURL != "" {
		b.BaseURL = noServer
		b.lost = append(b.lost, b.lose(b.inherited("servers"), "not sent: its server is not that of the other tools, so give it a base_url of its own"))
	}
}
