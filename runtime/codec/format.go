package codec

import (
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/toolgen-dev/toolgen/internal/wording"
)

// A format is a kind of string.
type format struct {
	holds  func(string) bool
	fold   func(string) string // nil if each value has one spelling
	layout string              // for package time, if it is a time
}

var formats = map[string]format{
	"date-time": {isDateTime, foldDateTime, time.RFC3339Nano},
	"date":      {isDate, nil, time.DateOnly},
	"time":      {func(s string) bool { return isDateTime(anyDay + s) }, foldTime, "15:04:05.999999999Z07:00"},
	"duration":  {matcher(durationSyntax), foldDuration, ""},
	"email":     {isEmail, foldEmail, ""},
	"hostname":  {isHostname, strings.ToLower, ""},
	"ipv4":      {isIPv4, nil, ""},
	"ipv6":      {isIPv6, foldIPv6, ""},
	"uri":       {isURI, foldURI, ""},
	"uuid":      {matcher(`^[[:xdigit:]]{8}-[[:xdigit:]]{4}-[[:xdigit:]]{4}-[[:xdigit:]]{4}-[[:xdigit:]]{12}$`), strings.ToLower, ""},
}

// Formats returns the names that Format takes.
func Formats() []string { return slices.Sorted(maps.Keys(formats)) }

// Format requires one of JSON Schema's string formats.
func Format(name string) TextRule {
	format, ok := formats[name]
	if !ok {
		panic("codec: unknown format " + name)
	}
	return func(t *textNode) {
		t.format = format
		t.checks = append(t.checks, textCheck{"be " + wording.Format(name), format.holds})
	}
}

// The patterns that stand for CUE's time.Duration and bytes. The first has few
// enough digits and parts that time.ParseDuration cannot overflow.
const (
	DurationPattern = `^(0|-?([0-9]{1,5}(\.[0-9]+)?h|[0-9]{1,7}(\.[0-9]+)?(m|s|ms|us|µs|ns)){1,6})$`
	Base64Pattern   = `^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$`
)

// patternFolds has the patterns that are formats in all but name.
var patternFolds = map[string]func(string) string{DurationPattern: foldGoDuration, Base64Pattern: foldBase64}

// RFC 3339, appendix A.
const (
	durationTime   = `T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)`
	durationSyntax = `^P((\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D)(` + durationTime + `)?|` + durationTime + `|\d+W)$`
)

// anyDay makes a date and time of a time.
const anyDay = "2000-01-02T"

func isDateTime(s string) bool {
	_, ok := parseDateTime(s)
	return ok
}

func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

func isIPv4(s string) bool {
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Is4()
}

func isIPv6(s string) bool {
	addr, err := netip.ParseAddr(s)
	return err == nil && addr.Is6() && addr.Zone() == ""
}

// The mailbox of RFC 5321. Package mail reads the header syntax instead, with
// its display names and comments.
var (
	isAtom         = matcher("^[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+$")
	isQuotedString = matcher(`^"([ !#-\[\]-~]|\\[ -~])*"$`)
)

func isEmail(s string) bool {
	at := strings.LastIndexByte(s, '@')
	if at < 0 || at > 64 || len(s) > 254 {
		return false
	}
	local, domain := s[:at], s[at+1:]
	if !everyPart(local, isAtom) && !isQuotedString(local) {
		return false
	}
	literal, ok := bracketed(domain)
	if !ok {
		return isHostname(domain)
	}
	address, tagged := strings.CutPrefix(literal, "IPv6:")
	return tagged && isIPv6(address) || isIPv4(literal)
}

var (
	isScheme  = matcher(`^[A-Za-z][A-Za-z0-9+.-]*$`)
	isURIText = matcher(`^[A-Za-z0-9._~!$&'()*+,;=%:@/?-]*$`)
	isPort    = matcher(`^\d*$`)
)

// isURI follows RFC 3986. Package url accepts spaces, and much else that a URI cannot hold.
func isURI(s string) bool {
	scheme, rest, hasScheme := strings.Cut(s, ":")
	rest, fragment, _ := strings.Cut(rest, "#")
	authority := ""
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		authority, _, _ = strings.Cut(after, "/")
		authority, _, _ = strings.Cut(authority, "?")
		rest = after[len(authority):]
	}
	_, err := url.PathUnescape(s)
	return hasScheme && err == nil && isScheme(scheme) && isAuthority(authority) && isURIText(rest) && isURIText(fragment)
}

func isAuthority(s string) bool {
	at := strings.IndexByte(s, '@')
	user, host, port := s[:at+1], s[at+1:], ""
	if colon := strings.LastIndexByte(host, ':'); colon > strings.LastIndexByte(host, ']') {
		host, port = host[:colon], host[colon+1:]
	}
	address, isLiteral := bracketed(host)
	return isURIText(user) && isPort(port) && (isLiteral && isIPv6(address) || isURIText(host) && !strings.ContainsAny(host, ":@"))
}

func bracketed(s string) (string, bool) {
	if len(s) < 2 || s[0] != '[' || s[len(s)-1] != ']' {
		return "", false
	}
	return s[1 : len(s)-1], true
}

// everyPart reports whether holds is true of all that the dots in s separate.
func everyPart(s string, holds func(string) bool) bool {
	for part := range strings.SplitSeq(s, ".") {
		if !holds(part) {
			return false
		}
	}
	return true
}
