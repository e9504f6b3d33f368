package importer

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

// A credential is a secret that requests take from the environment.
type credential struct {
	variable string
	kind     string // its `type` in CUE
	name     string // of the header, query parameter or cookie
	doc      string
}

func (c *credential) carriedBy(p *parameter) bool {
	if c.name == "" {
		return p.In == httpspec.Header && strings.EqualFold(p.WireName, "Authorization")
	}
	return c.kind == string(p.In) && strings.EqualFold(c.name, p.WireName)
}

func (d *document) schemes() *place {
	if d.isSwagger() {
		return d.root.child("securityDefinitions")
	}
	components, _ := d.resolve(d.root.child("components")) // each scheme that is then missing gets reported
	schemes, _ := d.resolve(components.child("securitySchemes"))
	return schemes
}

// requirements returns the operation's alternatives. A document that declares
// schemes and applies none is taken to accept each of them.
func (o *operation) requirements() *place {
	if own := o.at.child("security"); own.given() {
		return own
	}
	at := o.root.child("security")
	if o.secured || o.schemes().Len() == 0 {
		return at
	}
	each := jsontree.NewArray()
	for _, name := range o.schemes().Keys() {
		each.Append(jsontree.NewObject().Set(name, jsontree.NewArray()))
	}
	return at.with(each.Append(jsontree.NewObject()))
}

func (o *operation) readSecurity() {
	o.Auth = httpspec.Auth{}
	optional := false
	for _, requirement := range o.requirements().children() {
		var together []string
		for _, scheme := range requirement.children() {
			c, err := o.credentialOf(o.schemes().child(scheme.key))
			if err != nil {
				o.lose(o.schemes().child(scheme.key), "not sent: %s", err)
				continue
			}
			together = append(together, o.declare(scheme.key, c))
		}
		optional = optional || len(together) == 0
		if len(together) > 0 && !slices.ContainsFunc(o.Auth, func(known []string) bool { return slices.Equal(known, together) }) {
			o.Auth = append(o.Auth, together)
		}
	}
	if optional && len(o.Auth) > 0 { // last, since the first that is set wins
		o.Auth = append(o.Auth, []string{})
	}
}

func (o *operation) credentialOf(at *place) (credential, error) {
	at, err := o.resolve(at)
	if err != nil {
		return credential{}, err
	}
	word := func(key string) string { return strings.ToLower(at.Get(key).Str()) }
	c := credential{doc: tidy(at.Get("description").Str())}
	switch kind := cmp.Or(word("scheme"), word("type")); {
	case !at.given():
		return c, errors.New("the document does not declare this security scheme")
	case word("type") == "apikey":
		c.kind, c.name = word("in"), at.Get("name").Str()
		if !slices.Contains([]string{"header", "query", "cookie"}, c.kind) || !httpspec.CanCarry(httpspec.Place(c.kind), c.name) {
			return c, errors.New("the security scheme does not say in which header, query parameter or cookie its key goes")
		}
	case kind == "basic":
		c.kind = "basic"
	case kind == "bearer" || word("type") == "oauth2" || word("type") == "openidconnect":
		c.kind = "bearer"
	default:
		return c, errors.New("toolgen sends bearer, basic and API-key credentials; give the HTTP client a transport that adds this one")
	}
	return c, nil
}

// declare returns the name of a credential's variable. That starts with the
// package's, so that a document cannot ask for some other secret.
func (a *api) declare(label string, c credential) string {
	upper := func(text string) string { return strings.ToUpper(snake(text)) }
	prefix := cmp.Or(upper(a.options.Package), "API") + "_"
	for c.variable = prefix + cmp.Or(strings.TrimPrefix(upper(label), prefix), "KEY"); ; c.variable += "_2" {
		switch i := slices.IndexFunc(a.credentials, func(known *credential) bool { return known.variable == c.variable }); {
		case i < 0:
			a.credentials = append(a.credentials, &c)
			return c.variable
		case a.credentials[i].kind == c.kind && a.credentials[i].name == c.name:
			return c.variable
		}
	}
}

// secretNames match the parameters that documents declare in place of a scheme.
var secretNames = map[httpspec.Place]*regexp.Regexp{
	httpspec.Header: regexp.MustCompile(`(authorization|(api|app|access|auth|secret|subscription|private|session)(key|token|secret)|password|clientsecret)$|^(x?token|cookie)$`),
	httpspec.Query:  regexp.MustCompile(`^((api|app|access|auth|secret|subscription|private|client)(key|token|secret))$`),
	httpspec.Cookie: regexp.MustCompile(`session|token|auth|key`),
}

var (
	saysSecret = regexp.MustCompile(`(?i)\b(api|access|auth\w*|bearer)[ -](key|token)\b`)
	// secretMember matches the names of strings that must stay out of records.
	secretMember = regexp.MustCompile(`(secret|password|(api|app|access|auth|refresh|secret|private)(key|token))$`)
)

// takesCredential reports whether a parameter is a secret, which the model must
// not supply. It sees to it that the environment does.
func (o *operation) takesCredential(p *parameter) bool {
	used := slices.Concat(o.Auth...)
	if slices.ContainsFunc(o.credentials, func(c *credential) bool { return slices.Contains(used, c.variable) && c.carriedBy(p) }) {
		return true
	}
	name := letters(p.WireName)
	isDescribed := (name == "key" || name == "token") && saysSecret.MatchString(p.doc)
	if secret := secretNames[p.In]; secret == nil || !secret.MatchString(name) && !isDescribed || mayBeKey(p.WireName, p.doc, o.options) {
		return false
	}
	variable := o.declare(p.WireName, credential{kind: string(p.In), name: p.WireName, doc: p.doc})
	o.warn(p.at, "%q looks like a credential, so it comes from $%s and is no argument", brief(p.WireName), variable)
	without := o.Auth
	if len(without) == 0 {
		without = httpspec.Auth{{}}
	}
	o.Auth = nil
	for _, together := range without {
		o.Auth = append(o.Auth, append(slices.Clip(together), variable))
	}
	if !p.required && len(without) <= maxAlternatives {
		o.Auth = append(o.Auth, without...)
	}
	return true
}

// maxAlternatives stops optional credentials from doubling them without end.
const maxAlternatives = 32
