package codec_test

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func verdicts[T any](t *testing.T, typ codec.Type[T], valid, invalid string) {
	t.Helper()
	for _, data := range strings.Fields(valid) {
		assert.True(t, accepts(typ, data), data)
	}
	for _, data := range strings.Fields(invalid) {
		assert.False(t, accepts(typ, data), data)
	}
}

func TestNumberRules(t *testing.T) {
	verdicts(t, codec.Int[int8](), `-128 127 1e2`, `-129 128 256 -256`)
	verdicts(t, codec.Int[uint8](), `0 -0 255`, `-1 256 -255`)
	verdicts(t, codec.Int[uint64](codec.Min(json.Number("18446744073709551614"))), `18446744073709551615`, `18446744073709551616 18446744073709551613 -1`)
	verdicts(t, codec.Int[int64](codec.Above(-1.5), codec.Below(2)), `-1 1`, `-2 2`)
	verdicts(t, codec.Int[int64](codec.Min(1.5), codec.Max(1e30)), `2 9223372036854775807`, `1`)
	verdicts(t, codec.Int[int64](codec.MultipleOf(1.5), codec.NotNumber(6)), `0 3 -9`, `1 2 6`)
	verdicts(t, codec.Int[int8](codec.MultipleOf(1000)), `0`, `1 -24`)
	verdicts(t, codec.Int[uint16](codec.OneOf[uint16](16, 32)), `16 32.0`, `10 0`)
	verdicts(t, codec.Number[float64](codec.Above(0), codec.Max(1)), `1e-300 1`, `0 1e-999 1.0000001`)
	verdicts(t, codec.Number[float64](codec.MultipleOf(0.01)), `19.99 0.07 1e308 5`, `0.001 19.999 5e-324`)
	verdicts(t, codec.Number[float64](codec.MultipleOf(0.0256)), `0 1.28 -16 1e300`, `1 8 0.0128`)
	verdicts(t, codec.Number[float64](codec.OneOf(0.5, 2)), `0.50 2`, `1`)
}

func TestTextRules(t *testing.T) {
	verdicts(t, codec.String[string](codec.MinLength(2)), `"ab" "😀😀"`, `"😀" "é"`)
	verdicts(t, codec.String[string](codec.HasPrefix("a"), codec.HasSuffix("z"), codec.Contains("m")), `"amz"`, `"mz" "am" "az"`)
	verdicts(t, codec.String[string](codec.NotPattern(`\d`), codec.NotText("root")), `"rot"`, `"root" "r00t"`)
	verdicts(t, codec.Exactly(true), `true`, `false`)
}

func TestFormats(t *testing.T) {
	cases := map[string][2]string{
		"date-time": {"2030-01-31T09:30:00Z 2016-12-31T18:59:60-05:00", "2030-01-31T9:30:00Z 2030-01-31T09:30:00,5Z 2030-01-31T09:30:00+24:00 2030-01-31T09:30:60Z 2030-01-31T09:30:00.Z +030-01-31T09:30:00Z 2030-01-31T+9:30:00Z 2030-01-31T09:30:00 2030-01-31T09:3:00.5Z"},
		"date":      {"2028-02-29", "2030-02-29 2030-1-31"},
		"time":      {"09:30:00.25+05:30", "09:30:00 09:30Z"},
		"duration":  {"P3W PT90M P1Y6MT1H", "P 3h P1H"},
		"email":     {`a.b+c@example.org "a@b"@example.org a@[IPv6:::2]`, "a@ a..b@example.org <a@example.org> a@-example.org"},
		"hostname":  {"a-1.example xn--bcher-kva.example", "a_1.example a..example xn--a xn--99999999999"},
		"ipv4":      {"192.0.2.1", "192.0.2.01 ::1"},
		"ipv6":      {"2001:db8::1", "192.0.2.1 fe80::1%lo"},
		"uri":       {"https://u@[2001:db8::1]:8/a%20b?q=/#f urn:a:b file:///a", "/a example.org https://[1]/ https://example.org/é"},
		"uuid":      {"0192f3c4-5a6b-7c8d-9E0F-112233445566", "0192f3c45a6b7c8d9e0f112233445566"},
	}
	for _, name := range codec.Formats() {
		require.Contains(t, cases, name)
		for i, values := range cases[name] {
			for _, value := range strings.Fields(values) {
				assert.Equal(t, i == 0, accepts(codec.String[string](codec.Format(name)), strconv.Quote(value)), "%s %s", name, value)
			}
		}
	}
}

func TestPatternsAgreeWithRegexp(t *testing.T) {
	atom := rapid.SampledFrom([]string{"a", "b", "ab", "[ab]", "[b-]", "-", `\d`, "[^a]", ".", "(?i:a)", "(?:ab)", "é", "(?:a|b-)"})
	repeat := rapid.SampledFrom([]string{"", "", "", "?", "*", "+", "+?", "{2}", "{0,2}", "{1,}", "{0}"})
	for seed := range 3000 {
		example := rapid.Custom(func(t *rapid.T) []string {
			expr := rapid.SampledFrom([]string{"^", "^", "^", "", "(?m)^"}).Draw(t, "start")
			for range rapid.IntRange(0, 4).Draw(t, "parts") {
				expr += atom.Draw(t, "atom") + repeat.Draw(t, "repeat")
			}
			expr += rapid.SampledFrom([]string{"$", ""}).Draw(t, "end")
			noise := rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune("aabbA-1é\n")), 0, 5, -1), 20, 20).Draw(t, "noise")
			return append([]string{expr}, noise...)
		}).Example(seed)
		typ, re := codec.String[string](codec.Pattern(example[0])), regexp.MustCompile(example[0])
		for _, s := range example[1:] {
			require.Equal(t, re.MatchString(s), accepts(typ, strconv.Quote(s)), "%s on %q", re, s)
		}
	}
}

func TestTuple(t *testing.T) {
	type row struct {
		Name   string
		Values []int64
	}
	closed := codec.Tuple(func(v *row) []codec.Element { return []codec.Element{codec.Item(&v.Name, text)} })
	open := codec.Tuple(func(v *row) []codec.Element {
		return []codec.Element{codec.Item(&v.Name, text), codec.MoreItems(&v.Values, integer)}
	})
	verdicts(t, closed, `["a"]`, `[] ["a",1] [1]`)
	verdicts(t, open, `["a"]`, `[] ["a","b"]`)
	assert.Equal(t, `["a",1,2]`, outcome(t, open, `["a",1,2]`, codec.Options{}))
}

func TestUniqueItemsComparesValuesNotSpellings(t *testing.T) {
	verdicts(t, codec.List(codec.Any(), codec.UniqueItems()), `[1,"1",true,[1],{"a":1},{"a":2},null]`, `[1,1.0] [{"a":1,"b":2},{"b":2,"a":1}] ["a","\u0061"]`)
	verdicts(t, codec.List(treeCodec, codec.UniqueItems()), `[{"left":1},{"right":1}]`, `[{"left":1},{"left":1}]`)
}

func TestRulesAcrossFields(t *testing.T) {
	type query struct {
		Lo       int64
		Hi       *float64
		Via      string
		ID, Name *string
	}
	typ := codec.Struct(func(v *query) []codec.Member {
		return []codec.Member{
			codec.Defaulted("lo", &v.Lo, integer, `1`),
			codec.Optional("hi", &v.Hi, codec.Number[float64]()),
			codec.Defaulted("via", &v.Via, codec.Enum("id", "any"), `"id"`),
			codec.Optional("id", &v.ID, text),
			codec.Optional("name", &v.Name, text),
			codec.Compare("hi", ">=", "lo"),
			codec.When("via", `"id"`).Require("id"),
			codec.Unless("id").Forbid("hi"),
			codec.Choose(1, 1, []string{"id"}, []string{"name"}),
		}
	})
	for data, want := range map[string]string{
		`{"id":"a","hi":1}`:               `{"lo":1,"hi":1,"via":"id","id":"a"}`,
		`{"id":"a","hi":0.5}`:             `error: /hi must be at least lo (1), got 0.5`,
		`{"id":"a","hi":-1,"lo":[]}`:      `error: /lo must be an integer, got a list`,
		`{"name":"a"}`:                    `error: /id is required when via is "id"`,
		`{"via":"any","name":"a","hi":1}`: `error: /hi must be left out unless id is given`,
		`{"via":"any","id":null}`:         `error: must have exactly 1 of id or name, got none`,
		`{"id":"a","name":"b"}`:           `error: must have exactly 1 of id or name, got id and name`,
	} {
		assert.Equal(t, want, outcome(t, typ, data, codec.Options{}))
	}
	assert.EqualError(t, codec.Of(typ, &query{Lo: 3, Hi: new(2.0), Via: "id", ID: new("a")}).Validate(), "/hi must be at least lo")
}

func TestWhatDecodesAlsoValidatesThoughADefaultIsForbidden(t *testing.T) {
	type page struct {
		All   bool
		Limit int64
	}
	typ := codec.Struct(func(v *page) []codec.Member {
		return []codec.Member{
			codec.Defaulted("all", &v.All, codec.Bool[bool](), `false`),
			codec.Defaulted("limit", &v.Limit, integer, `10`),
			codec.When("all", `true`).Forbid("limit"),
		}
	})
	assert.Equal(t, `{"all":true}`, outcome(t, typ, `{"all":true}`, codec.Options{}))
	assert.Equal(t, `{"all":false,"limit":10}`, outcome(t, typ, `{}`, codec.Options{}))
	assert.EqualError(t, codec.Of(typ, &page{All: true, Limit: 5}).Validate(), "/limit must be left out when all is true")
}

func TestLargeIntegersCompareExactly(t *testing.T) {
	typ := codec.Struct(func(v *[2]int64) []codec.Member {
		return []codec.Member{codec.Required("a", &v[0], integer), codec.Required("b", &v[1], integer), codec.Compare("b", ">", "a")}
	})
	verdicts(t, typ, `{"a":9007199254740992,"b":9007199254740993}`, `{"a":9007199254740993,"b":9007199254740992} {"a":1,"b":1}`)
}

func TestTimesCompareAsInstants(t *testing.T) {
	typ := codec.Struct(func(v *[2]time.Time) []codec.Member {
		return []codec.Member{codec.Required("from", &v[0], codec.Time()), codec.Required("to", &v[1], codec.Time()), codec.Compare("to", ">", "from")}
	})
	assert.True(t, accepts(typ, `{"from":"2030-01-01T10:00:00Z","to":"2030-01-01T10:00:00.5Z"}`))
	assert.Equal(t, `error: /to must be greater than from ("2030-01-01T10:00:00Z"), got "2030-01-01T09:00:00Z"`,
		outcome(t, typ, `{"from":"2030-01-01T10:00:00Z","to":"2030-01-01T11:00:00+02:00"}`, codec.Options{}))
}

func TestURIsAgreeWithTheGrammarOfRFC3986(t *testing.T) {
	const char = `[A-Za-z0-9._~!$&'()*+,;=-]|%[[:xdigit:]]{2}`
	const pchar = char + `|[:@]`
	grammar := regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:(//((` + char + `|:)*@)?(\[::1\]|(` + char + `)*)(:\d*)?(/(` + pchar + `|/)*)?` +
		`|/?((` + pchar + `)(` + pchar + `|/)*)?)(\?(` + pchar + `|[/?])*)?(#(` + pchar + `|[/?])*)?$`)
	typ, random, valid := codec.String[string](codec.Format("uri")), rand.New(rand.NewPCG(3, 3)), 0
	pieces := []string{"a", "a", "8", ":", "/", "//", "@", "?", "#", "%2f", "%", "[::1]", "[", "]", " ", "é", "."}
	for range 30_000 {
		s := []string{"a://", "a://", "a:", ""}[random.IntN(4)]
		for range random.IntN(6) {
			s += pieces[random.IntN(len(pieces))]
		}
		require.Equal(t, grammar.MatchString(s), accepts(typ, strconv.Quote(s)), s)
		if grammar.MatchString(s) {
			valid++
		}
	}
	assert.Greater(t, valid, 5000)
}
