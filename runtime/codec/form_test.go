package codec_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func formOf[T any](t *testing.T, typ codec.Type[T], data string, form codec.Form) string {
	t.Helper()
	v := new(T)
	report := codec.Of(typ, v).Decode([]byte(data), codec.Options{})
	require.NoError(t, report.Err(), data)
	return string(codec.Of(typ, v).Form(nil, form))
}

// A speller writes the nth value of some kind, in one of its spellings at random.
type speller struct{ *rand.Rand }

func (s speller) pick(options ...string) string { return options[s.IntN(len(options))] }

func (s speller) anyCase(text string) string {
	return strings.Map(func(r rune) rune { return []rune(s.pick(string(r), strings.ToUpper(string(r))))[0] }, text)
}

func (s speller) instant(n int) time.Time {
	return time.Date(2030, 1, 31, 23, n, 0, 5e8, time.UTC).In(time.FixedZone("", 1800*(s.IntN(40)-20)))
}

func (s speller) ipv6(n int) string {
	addr := netip.MustParseAddr(fmt.Sprintf("2001:db8::a:%x", n))
	return s.anyCase(s.pick(addr.String(), addr.StringExpanded()))
}

func (s speller) text(format string, n int) string {
	switch format {
	case "":
		return s.pick("caf\u00e9 \u212b", "cafe\u0301 A\u030a", "caf\u00e9 \u00c5") + strconv.Itoa(n)
	case "date-time":
		return s.pick(strings.ToLower(s.instant(n).Format(time.RFC3339Nano)), s.instant(n).Format("2006-01-02T15:04:05.000Z07:00"))
	case "date":
		return fmt.Sprintf("2030-01-%02d", n)
	case "time":
		return s.instant(n).Format(s.pick("15:04:05.9Z07:00", "15:04:05.000-07:00"))
	case "duration":
		return s.pick(fmt.Sprintf("P%dW", n), fmt.Sprintf("P0Y0M%03dD", 7*n), fmt.Sprintf("PT%dH", 168*n), fmt.Sprintf("P%dDT23H59M60S", 7*n-1))
	case "email":
		return s.anyCase(fmt.Sprintf(s.pick(`ab%d`, `"ab%d"`, `"a\b%d"`), n)) + "@" + []string{s.anyCase("example.org"), "[IPv6:" + s.ipv6(1) + "]"}[n%2]
	case "hostname":
		return s.anyCase(fmt.Sprintf("host-%d.example", n))
	case "ipv4":
		return fmt.Sprintf("192.0.2.%d", n)
	case "ipv6":
		return s.ipv6(n)
	case "uri":
		host := []string{s.anyCase("example.org"), "[" + s.ipv6(1) + "]"}[n%2]
		path := []string{s.pick("", "/", "/a/.."), s.pick("/~a%2fb", "/%7Ea%2Fb", "/./c/../%7e%61%2Fb")}[n/2%2]
		return s.anyCase("https") + "://" + host + s.pick("", ":443", ":") + path + "?q=" + strconv.Itoa(n)
	case "uuid":
		return s.anyCase(fmt.Sprintf("abcdef00-5a6b-7c8d-9e0f-%012x", n))
	}
	panic("no spellings for " + format)
}

func (s speller) number(n int) string {
	return fmt.Sprintf(s.pick("%d", "%d.0", "%d00e-2", "%dE0"), n)
}

func (s speller) shuffled(open, closing string, parts ...string) string {
	s.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	return open + strings.Join(parts, ",") + closing
}

func TestFoldedFormIsEqualJustForSpellingsOfOneValue(t *testing.T) {
	s := speller{rand.New(rand.NewPCG(1, 2))}
	check := func(typ codec.Type[codec.Opaque], spell func(n int) string) {
		for range 100 {
			m, n := 1+s.IntN(4), 1+s.IntN(4)
			a, b := spell(m), spell(n)
			for _, form := range []codec.Form{{Folded: true}, {Folded: true, Defaults: true}} {
				require.Equal(t, m == n, formOf(t, typ, a, form) == formOf(t, typ, b, form), "%s and %s", a, b)
			}
		}
	}
	quoted := func(format string, n int) string { return strconv.Quote(s.text(format, n)) }
	for _, format := range append(codec.Formats(), "") {
		typ := text
		if format != "" {
			typ = codec.String[string](codec.Format(format))
		}
		check(codec.Erase(codec.PII(typ)), func(n int) string { return quoted(format, n) })
		check(codec.Erase(codec.List(typ, codec.UniqueItems())), func(n int) string {
			return s.shuffled("[", "]", quoted(format, n), quoted(format, 8), quoted(format, 9))
		})
		check(codec.Erase(codec.Map(integer, codec.Keys(typ))), func(n int) string {
			return s.shuffled("{", "}", quoted(format, n)+":1", quoted(format, 8)+":2", quoted(format, 9)+":3")
		})
		check(codec.Erase(codec.Struct(func(v *string) []codec.Member {
			return []codec.Member{codec.Defaulted("a", v, typ, quoted(format, 1))}
		})), func(n int) string {
			return s.pick(`{"a":`+quoted(format, n)+`}`, map[bool]string{true: `{}`, false: `{"a":` + quoted(format, n) + `}`}[n == 1])
		})
	}
	check(codec.Erase(codec.Time()), func(n int) string { return quoted("date-time", n) })
	check(codec.Erase(integer), s.number)
	check(codec.Erase(codec.Number[float64]()), s.number)
	check(codec.Erase(codec.Any()), func(n int) string {
		return s.shuffled("{", "}", quoted("", 1)+":["+s.number(n)+"]", `"b":`+quoted("", 2))
	})
	check(codec.Erase(stockCodec), func(n int) string {
		return s.shuffled("{", "}", `"shelf":`+s.number(n), s.pick(`"owner":null`, `"note":null`, `"aisle":null`))
	})
}

func TestFoldingKeepsApartWhatATypeDoes(t *testing.T) {
	for _, pair := range [][2]string{
		{`{"aisle":"a"}`, `{"aisle":"A"}`},
		{`{"items":[{"n":1},{"n":2}]}`, `{"items":[{"n":2},{"n":1}]}`},
		{`{"note":{"a":null}}`, `{"note":{"b":null}}`},
		{`{"items":[]}`, `{}`},
	} {
		assert.NotEqual(t, formOf(t, stockCodec, pair[0], codec.Form{Folded: true}), formOf(t, stockCodec, pair[1], codec.Form{Folded: true}))
	}
}

// Stored records hold hashes of these bytes.
func TestFormsAreFixed(t *testing.T) {
	const data = `{"owner":null,"items":[{}],"bins":[2,1],"email":"A@Example.org","aisle":"e\u0301"}`
	assert.Equal(t, "{\"aisle\":\"e\u0301\","+`"bins":[2,1],"email":"A@Example.org","items":[{"n":1}],"owner":null}`, formOf(t, stockCodec, data, codec.Form{Defaults: true}))
	assert.Equal(t, "{\"aisle\":\"\u00e9\","+`"bins":[1,2],"email":"a@example.org","items":[{}]}`, formOf(t, stockCodec, data, codec.Form{Folded: true}))

	// So an identity that the first release stored for one of these matches every spelling.
	for format, normal := range map[string]string{
		"date-time": "2030-01-31T09:30:00Z", "time": "09:30:00Z", "duration": "P1Y2M3DT4H5M6S", "ipv6": "2001:db8::1", "uri": "https://example.org/a%2Fb?q#f",
	} {
		quoted, err := json.Marshal(normal)
		require.NoError(t, err)
		assert.Equal(t, string(quoted), formOf(t, codec.String[string](codec.Format(format)), string(quoted), codec.Form{Folded: true}))
	}
}
