package upstream

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// secrets match the gateway's credentials for a server, which its callers must not get back.
type secrets []*regexp.Regexp

// secretParameter takes the short words only whole: the value of author, design or
// keyword is data, and hiding it would change results.
var secretParameter = regexp.MustCompile(`(?i:token|secret|passw|credential|signature|authori[sz]|authentic)|(?i:key|auth|sig)s?($|[^a-zA-Z]|[A-Z][a-z]|ID$)`)

func secretsOf(address Address) secrets {
	var values []string
	for name := range address.Header {
		value := address.Header.Get(name)
		values = append(values, value[strings.LastIndex(value, " ")+1:]) // after a scheme such as Bearer
	}
	if target, err := url.Parse(address.URL); err == nil {
		if target.User != nil {
			user := target.User.Username()
			password, _ := target.User.Password()
			asBasicAuth := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
			values = append(values, asBasicAuth, cmp.Or(password, user))
		}
		for name, given := range target.Query() {
			if secretParameter.MatchString(name) {
				values = append(values, given...)
			}
		}
	}
	return lists.Map(lists.Keep(values, func(value string) bool { return len(value) >= echo.Distinctive }), echo.Pattern)
}

func (all secrets) hide(text []byte) []byte {
	for _, secret := range all {
		text = secret.ReplaceAllLiteral(text, []byte("[credential]"))
	}
	return text
}
