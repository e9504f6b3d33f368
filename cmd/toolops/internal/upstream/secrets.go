package upstream

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/echo"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// secrets match the gateway's credentials for a server, which its callers must not get back.
type secrets []*regexp.Regexp

var secretParameter = regexp.MustCompile(`(?i)token|key|secret|passw|auth|credential|sig`)

func secretsOf(address Address) secrets {
	var values []string
	for name := range address.Header {
		value := address.Header.Get(name)
		values = append(values, value[strings.LastIndex(value, " ")+1:]) // after a scheme such as Bearer
	}
	if target, err := url.Parse(address.URL); err == nil {
		password, _ := target.User.Password()
		values = append(values, cmp.Or(password, target.User.Username()))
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
