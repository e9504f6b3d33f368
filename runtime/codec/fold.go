package codec

import (
	"encoding/base64"
	"math/big"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// The functions here give one spelling to strings that mean the same. Each is
// given only strings that have its format.

// foldText folds a string of the type n, which may be nil.
func foldText(n any, s string) string {
	if text, ok := n.(*textNode); ok && text.format.fold != nil && text.format.holds(s) {
		return text.format.fold(s)
	}
	return norm.NFC.String(s)
}

func foldDateTime(s string) string {
	t, _ := parseDateTime(s)
	return t.UTC().Format(time.RFC3339Nano)
}

func foldTime(s string) string {
	_, clock, _ := strings.Cut(foldDateTime(anyDay+s), "T")
	return clock
}

func foldIPv6(s string) string { return netip.MustParseAddr(s).String() }

var quotedPair = regexp.MustCompile(`\\(.)`)

// foldEmail ignores case in the local part too, as nearly every server does.
func foldEmail(s string) string {
	at := strings.LastIndexByte(s, '@')
	local, domain := s[:at], s[at+1:]
	if isQuotedString(local) {
		local = quotedPair.ReplaceAllString(local[1:len(local)-1], "$1")
	}
	if address, ok := strings.CutPrefix(domain, "[IPv6:"); ok {
		domain = "[IPv6:" + foldIPv6(strings.TrimSuffix(address, "]")) + "]"
	}
	return strings.ToLower(local + "@" + domain)
}

// A durationUnit is a whole number of months, or of seconds.
type durationUnit struct {
	letter string
	length int64
}

const secondsInDay = 24 * 60 * 60

var (
	monthUnits   = []durationUnit{{"Y", 12}, {"M", 1}}
	dayUnits     = []durationUnit{{"D", secondsInDay}}
	clockUnits   = []durationUnit{{"H", 60 * 60}, {"M", 60}, {"S", 1}}
	weekUnit     = durationUnit{"W", 7 * secondsInDay}
	durationPart = regexp.MustCompile(`(\d+)([A-Z])`)
)

// maxFoldedDuration keeps arithmetic, which is not linear, off absurd lengths.
const maxFoldedDuration = 1000

// foldDuration carries into the largest units, with 24 hours to a day.
func foldDuration(s string) string {
	if len(s) > maxFoldedDuration {
		return s
	}
	date, clock, _ := strings.Cut(s, "T")
	months := sumUnits(date, monthUnits...)
	seconds := new(big.Int).Add(sumUnits(date, weekUnit, dayUnits[0]), sumUnits(clock, clockUnits...))
	date = takeUnits(months, monthUnits) + takeUnits(seconds, dayUnits)
	return strings.TrimSuffix("P"+date+"T"+takeUnits(seconds, clockUnits), "T")
}

func sumUnits(text string, units ...durationUnit) *big.Int {
	sum := new(big.Int)
	for _, part := range durationPart.FindAllStringSubmatch(text, -1) {
		for _, unit := range units {
			if unit.letter == part[2] {
				count, _ := new(big.Int).SetString(part[1], 10)
				sum.Add(sum, count.Mul(count, big.NewInt(unit.length)))
			}
		}
	}
	return sum
}

// takeUnits writes as many of each unit as fit, and leaves the rest in total.
func takeUnits(total *big.Int, units []durationUnit) string {
	text := ""
	for _, unit := range units {
		count, _ := new(big.Int).QuoRem(total, big.NewInt(unit.length), total)
		if count.Sign() > 0 {
			text += count.String() + unit.letter
		}
	}
	return text
}

var (
	percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	isUnreserved  = matcher(`^[A-Za-z0-9._~-]$`)
	defaultPorts  = map[string]string{"http": "80", "https": "443", "ws": "80", "wss": "443", "ftp": "21"}
)

// foldURI follows RFC 3986, sections 6.2.2 and 6.2.3.
func foldURI(s string) string {
	s = percentEscape.ReplaceAllStringFunc(s, func(escape string) string {
		if char, _ := url.PathUnescape(escape); isUnreserved(char) {
			return char
		}
		return strings.ToUpper(escape)
	})
	u, err := url.Parse(s)
	if err != nil {
		return s
	}
	switch {
	case u.Scheme == "urn": // its namespace, and mostly the rest, ignores case
		u.Opaque = strings.ToLower(u.Opaque)
	case u.Scheme == "mailto" && isEmail(u.Opaque):
		u.Opaque = foldEmail(u.Opaque)
	case u.Opaque == "":
		u = u.ResolveReference(u) // removes dot segments
		u.Host = foldHost(u)
		if u.Path == "/" && u.Host != "" {
			u.Path = ""
		}
	}
	return u.String()
}

func foldHost(u *url.URL) string {
	host := strings.ToLower(u.Hostname())
	if isIPv6(host) {
		host = "[" + foldIPv6(host) + "]"
	}
	if port := strings.TrimLeft(u.Port(), "0"); port != "" && port != defaultPorts[u.Scheme] {
		host += ":" + port
	}
	return host
}

// withRootPath gives a URI back the path that foldURI takes for none.
func withRootPath(s string) string {
	if strings.Count(s, "/") == len("//") && strings.Contains(s, "://") {
		return s + "/"
	}
	return s
}

// foldGoDuration gives the usual spelling, such as 1h30m.
func foldGoDuration(s string) string {
	d, _ := time.ParseDuration(s)
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

// foldBase64 clears the bits that fill up the last character.
func foldBase64(s string) string {
	last := max(0, len(s)-4)
	data, _ := base64.StdEncoding.DecodeString(s[last:])
	return s[:last] + base64.StdEncoding.EncodeToString(data)
}
