package httpcall

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/httpspec"
	"github.com/toolgen-dev/toolgen/runtime"
)

// A secret is a credential with its value.
type secret struct {
	Credential
	value string
}

type secrets []secret

// auth returns the request's alternatives, with the empty one last.
func (c *Client) auth(r *Request) Auth {
	auth := r.Auth
	if auth == nil {
		auth = c.api.Auth
	}
	named := slices.DeleteFunc(slices.Clone(auth), func(names []string) bool { return len(names) == 0 })
	if len(named) < len(auth) || len(auth) == 0 {
		return append(named, nil)
	}
	return named
}

func (c *Client) credentials(names []string) (found secrets) {
	for _, credential := range c.api.Credentials {
		if slices.Contains(names, credential.Name) {
			found = append(found, secret{Credential: credential})
		}
	}
	return found
}

// secrets returns the first alternative whose credentials all have a value, or else
// those that have one of the first in which a variable is blank.
func (c *Client) secrets(ctx context.Context, r *Request) (secrets, error) {
	var missing []string
	var waived secrets
	for _, names := range c.auth(r) {
		found := c.credentials(names)
		var lacks []string
		for i := range found {
			s := &found[i]
			blank, err := c.lookUp(ctx, s)
			if err != nil {
				return nil, err
			}
			if s.value == "" {
				lacks = append(lacks, cmp.Or(s.Env, s.Name))
			}
			if blank && waived == nil {
				waived = found
			}
		}
		if lacks == nil {
			return found, nil
		}
		missing = append(missing, strings.Join(lacks, " and "))
	}
	if waived != nil {
		return slices.DeleteFunc(waived, func(s secret) bool { return s.value == "" }), nil
	}
	if c.options.Credentials != nil {
		return nil, unusableCredential("the host application has no credential " + strings.Join(missing, " or ") + " for this call")
	}
	return nil, unusableCredential("the environment does not set " + strings.Join(missing, " or "))
}

// lookUp fills in s. It reports whether the variable is set but blank, which is
// how an operator says that this server asks for no credential.
func (c *Client) lookUp(ctx context.Context, s *secret) (blank bool, err error) {
	var inEnvironment bool
	if c.options.Credentials == nil {
		s.value, inEnvironment = os.LookupEnv(cmp.Or(s.Env, s.Name))
	} else if s.value, err = c.options.Credentials(ctx, s.Name); err != nil {
		return false, runtime.Transient(fmt.Errorf("getting the credential %s: %w", s.Name, err))
	}
	s.value = strings.TrimSpace(s.value) // a secret that comes from a file ends with a newline
	breaksOut := func(r rune) bool { return unicode.IsControl(r) || r == ';' && s.In == httpspec.Cookie }
	if strings.ContainsFunc(s.value, breaksOut) {
		return false, unusableCredential(fmt.Sprintf("the credential %s has a character that a %s cannot carry", s.Name, s.In))
	}
	return inEnvironment && s.value == "", nil
}

func unusableCredential(cause string) error {
	return refusal(runtime.CodePermissionDenied, runtime.CategoryFatal, "No request was sent: "+cause+".")
}

// sent returns the secret as it follows its prefix.
func (s secret) sent() string {
	if !s.Base64 {
		return s.value
	}
	login := s.value
	if !strings.Contains(login, ":") { // a key as the user, with no password
		login += ":"
	}
	return base64.StdEncoding.EncodeToString([]byte(login))
}

// with returns a copy of m that carries the secrets, each as spell writes it.
func (m message) with(all secrets, spell func(secret) string) *message {
	m.header, m.query = m.header.Clone(), slices.Clone(m.query)
	for _, s := range all {
		switch s.In {
		case httpspec.Header:
			m.header.Set(s.WireName, s.Prefix+spell(s))
		case httpspec.Cookie:
			m.addCookie(s.WireName + "=" + s.Prefix + spell(s))
		default:
			m.query = append(m.query, escape(s.WireName)+"="+escape(s.Prefix)+spell(s))
		}
	}
	return &m
}

func onTheWire(s secret) string {
	if s.In == httpspec.Query {
		return escape(s.value)
	}
	return s.sent()
}

func byName(s secret) string { return "[" + s.Name + "]" }

// shortestSecretInData keeps a password such as "admin" from rewriting results,
// in which it is far more likely to be a word. Errors hide one of any length.
const shortestSecretInData = echo.Distinctive

// hide replaces each secret of at least the given length with its name.
func (all secrets) hide(text []byte, shortest int) []byte {
	for _, s := range all {
		forms := []string{s.sent()}
		if user, password, _ := strings.Cut(s.value, ":"); s.Base64 {
			forms = append(forms, cmp.Or(password, user))
		} else if _, token, ok := strings.Cut(s.value, " "); ok { // as in "Bot abc"
			forms = append(forms, token)
		}
		for _, form := range forms {
			if len(form) >= shortest {
				text = echo.Pattern(form).ReplaceAllLiteral(text, []byte(byName(s)))
			}
		}
	}
	return text
}
