package codec_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

const cutShort = "error: the JSON was cut short: it ends before the value is complete"

var argumentCases = map[string]string{
	// Repairs, and what they leave alone.
	`{"shelf":"12"}`:         `{"shelf":12}`,
	`{"shelf":"12 or so"}`:   `error: /shelf must be an integer, got "12 or so"`,
	`{"shelf":"012"}`:        `error: /shelf must be an integer, got "012"`,
	`{"shelf":" 12"}`:        `{"shelf":12}`,
	`{"shelf":"null"}`:       `{}`,
	`{"shelf":"None"}`:       `{}`,
	`{"aisle":"None"}`:       `{"aisle":"None"}`,
	`{"shelf":"+12."}`:       `{"shelf":12}`,
	`{"shelf":"1,200"}`:      `error: /shelf must be an integer, got "1,200"`,
	`{"shelf":"+012"}`:       `error: /shelf must be an integer, got "+012"`,
	`{"weight":".5"}`:        `{"weight":0.5}`,
	`{"purge":"True"}`:       `{"purge":true}`,
	`{"purge":"FALSE\n"}`:    `{"purge":false}`,
	`{"aisle":12}`:           `error: /aisle must be a string, got 12`,
	`{"bins":"[4,9]"}`:       `{"bins":[4,9]}`,
	`{"bins":"[4,4]"}`:       `error: /bins/1 must differ from the other items, but repeats item 0`,
	`{"bins":"[\"4\"]"}`:     `error: /bins/0 must be an integer, got "4"`,
	`{"bins":"\"[4]\""}`:     `error: /bins must be a list of at most 3 items, got "\"[4]\""`,
	`{"purge":"false"}`:      `{"purge":false}`,
	`{"purge":"no"}`:         `error: /purge must be true or false, got "no"`,
	`{"purge":""}`:           `error: /purge must be true or false, got ""; this field may be left out`,
	`{"purge":0}`:            `error: /purge must be true or false, got 0`,
	`{"memo":"[1]"}`:         `{"memo":"[1]"}`,
	`{"memo":[]}`:            `{"memo":[]}`,
	`{"memo":true}`:          `error: /memo must be a string, or a list, got true`,
	`{"aisle":null}`:         `{}`,
	`{"owner":null}`:         `{"owner":null}`,
	`{"note":null}`:          `{"note":null}`,
	`{"items":[{"n":null}]}`: `{"items":[{"n":1}]}`,
	`{"after":""}`:           `error: /after must match ^c_, got ""; this field may be left out`,
	``:                       `{}`,
	" \n":                    `{}`,
	`null`:                   `{}`,
	`"{\"shelf\":1}"`:        `{"shelf":1}`,

	// Numbers.
	`{"shelf":0}`:                    `{"shelf":0}`,
	`{"shelf":-0}`:                   `{"shelf":0}`,
	`{"shelf":5.0}`:                  `{"shelf":5}`,
	`{"shelf":500e-2}`:               `{"shelf":5}`,
	`{"shelf":5.5}`:                  `error: /shelf must be an integer, got 5.5`,
	`{"shelf":72057594037927937}`:    `{"shelf":72057594037927937}`,
	`{"shelf":-9223372036854775808}`: `{"shelf":-9223372036854775808}`,
	`{"shelf":9223372036854775808}`:  `error: /shelf must be -9223372036854775808 to 9223372036854775807, got 9223372036854775808`,
	`{"shelf":21000000000000000000}`: `error: /shelf must be -9223372036854775808 to 9223372036854775807, got 21000000000000000000`,
	`{"items":[{"n":1e999999999}]}`:  `error: /items/0/n must be 1 to 999, got 1e999999999`,
	`{"weight":0.3}`:                 `{"weight":0.3}`,
	`{"weight":0.35}`:                `error: /weight must be greater than 0 and a multiple of 0.1, got 0.35`,
	`{"weight":0}`:                   `error: /weight must be greater than 0 and a multiple of 0.1, got 0`,
	`{"weight":1e999}`:               `error: /weight must be a number that 64 bits can hold, got 1e999`,
	`{"note": [ 1.50, 1e400 ] }`:     `{"note":[1.50,1e400]}`,

	// Keys.
	`{"maxRows":3}`:                  `error: /maxRows is not a known field; did you mean "max_rows"?`,
	`{"shelf":1,"SHELF":900}`:        `error: /SHELF is not a known field; did you mean "shelf"?`,
	`{"shelf":1,"sh\u0065lf":900}`:   `error: /shelf is given more than once; a duplicate key is not allowed`,
	`{"aisle":null,"aisle":"a"}`:     `error: /aisle is given more than once; a duplicate key is not allowed`,
	`{"labels":{"a":1,"a":2}}`:       `error: /labels/a is given more than once; a duplicate key is not allowed`,
	`{"note":[{"a/b":1,"a/b":2}]}`:   `error: /note/0/a~1b is given more than once; a duplicate key is not allowed`,
	`{"labels":{"b":1,"a":"2"}}`:     `{"labels":{"a":2,"b":1}}`,
	`{"labels":{}}`:                  `{"labels":{}}`,
	`{"labels":{"long":1}}`:          `error: /labels/long is not an allowed key: a key must be a string of at most 3 characters`,
	`{"labels":{"a":1,"b":2,"c":3}}`: `error: /labels must have at most 2 fields, got 3`,

	// Text.
	`{"name":"😀😀"}`:                         `{"name":"😀😀"}`,
	`{"name":"\ud83d\ude00\\"}`:             `{"name":"😀\\"}`,
	`{"aisle":"\\ud83d"}`:                   `{"aisle":"\\ud83d"}`,
	`{"name":"abc"}`:                        `error: /name must have at most 2 characters, got "abc" (3 characters)`,
	`{"mode":"Fast"}`:                       `error: /mode must be "fast" or "safe", got "Fast"; did you mean "fast"?`,
	`{"due":"2030-01-31t09:30:00.5+01:00"}`: `{"due":"2030-01-31T09:30:00.5+01:00"}`,
	`{"due":"1998-12-31T23:59:60Z"}`:        `{"due":"1998-12-31T23:59:59.999999999Z"}`,
	`{"due":"2030-01-31"}`:                  `error: /due must be a date and time such as 2030-01-31T09:30:00Z, got "2030-01-31"`,

	// Not JSON.
	`{"aisle":"keep until Ma`: cutShort,
	`{"shelf":12`:             cutShort,
	`{"purge":tr`:             cutShort,
	`{"tree":{"left":`:        cutShort,
	"{\"aisle\":\"\xf0\x9f":   cutShort,
	`{"aisle":"\ud83d\ud`:     cutShort,
	"{\"aisle\":\"\xff\"}":    "error: the text is not valid UTF-8",
	`{"aisle":"\ud83d!"}`:     "error: the escape at byte 10 is a lone surrogate, half of a Unicode character",
	`{"aisle":"\ude00"}`:      "error: the escape at byte 10 is a lone surrogate, half of a Unicode character",
	`{} thanks`:               "error: there is trailing text after the JSON value, which ends at byte 2",
	`{}{}`:                    "error: there is trailing text after the JSON value, which ends at byte 2",
	`{"shelf":1,}`:            "error: the text is not valid JSON at byte 12: there is a comma before the closing bracket",
	`{"bins":[1,]}`:           "error: the text is not valid JSON at byte 12: there is a comma before the closing bracket",
	`{"shelf":1.}`:            "error: the text is not valid JSON at byte 12: a number is not written as JSON has it",
	`[]`:                      "error: must be an object, got a list",
}

func TestArgumentsAsModelsSendThem(t *testing.T) {
	for data, want := range argumentCases {
		assert.Equal(t, want, outcome(t, stockCodec, data, codec.Options{}), data)
	}
}

func TestASyntaxErrorNamesItsFaultAndHasTheTextAroundIt(t *testing.T) {
	for data, fault := range map[string]string{
		`{"aisle":"D:\Work"}`: "backslash", `{"aisle":"C:\users"}`: "backslash", "{\"aisle\":\"a\nb\"}": "line break",
		`{aisle:"a"}`: "double quotes", `{"aisle":'a'}`: "double quotes", `{"purge":True}`: "lower case",
		`{"aisle":"a "b" c"}`: "double quote inside", `{"bins":[1 2]}`: "comma or ]", `{"aisle" "a"}`: "colon",
		`{"shelf":1 /* one */}`: "comments", "```json\n{}\n```": "code fence", `{} thanks`: "trailing text",
	} {
		report := codec.Of(stockCodec, new(stock)).Decode([]byte(data), codec.Options{})
		var syntax *codec.SyntaxError
		require.ErrorAs(t, report.Malformed, &syntax, data)
		assert.Contains(t, syntax.Reason, fault, data)
		assert.Equal(t, data, syntax.Near)
	}
}

func TestQuotedNullIsNullWhereNoStringIsAdmitted(t *testing.T) {
	assert.Equal(t, `[null,1]`, outcome(t, codec.List(codec.Nullable(integer)), `["null","1"]`, codec.Options{}))
	assert.Equal(t, `["null"]`, outcome(t, codec.List(codec.Nullable(text)), `["null"]`, codec.Options{}))
	assert.False(t, accepts(codec.Nullable(integer), `"null"`))
}

func TestStrictModeRepairsNothing(t *testing.T) {
	for _, data := range []string{``, `null`, `{"shelf":"12"}`, `{"aisle":null}`} {
		assert.False(t, accepts(stockCodec, data), data)
	}
}

func TestRepairsAreNoted(t *testing.T) {
	report := codec.Of(stockCodec, new(stock)).Decode([]byte(`{"aisle":null,"labels":{"a":"1"}}`), codec.Options{})
	assert.Equal(t, []codec.Repair{{Path: "/aisle", Kind: codec.NullAsAbsent}, {Path: "/labels/*", Kind: codec.QuotedJSON}}, report.Repairs)
}

func TestViolationsAreOrderedAndCapped(t *testing.T) {
	data := `{"shelf":[],"items":[` + strings.Repeat(`{"n":0},`, 29) + `{"n":0}]}`
	report := codec.Of(stockCodec, new(stock)).Decode([]byte(data), codec.Options{})
	require.Len(t, report.Violations, codec.DefaultMaxViolations)
	assert.Equal(t, 11, report.Omitted)
	for i, v := range report.Violations[:19] {
		assert.Equal(t, fmt.Sprintf("/items/%d/n", i), v.Path)
	}
	assert.Equal(t, "/shelf", report.Violations[19].Path)
}

func TestAHopelessListIsNotStored(t *testing.T) {
	var v stock
	report := codec.Of(stockCodec, &v).Decode([]byte(`{"items":[`+strings.Repeat("0,", 1<<16)+`0]}`), codec.Options{})
	assert.Equal(t, 1000, report.Omitted)
	assert.Len(t, v.Items, 1020)
}

func TestLongValuesAndKeysAreCutShort(t *testing.T) {
	long := strings.Repeat("é", 1<<19)
	for _, data := range []string{`{"name":"%s"}`, `{"shelf":"%s"}`, `{"mode":"%s"}`, `{"%s":1}`, `{"labels":{"%s":1}}`} {
		got := outcome(t, stockCodec, fmt.Sprintf(data, long), codec.Options{})
		assert.Contains(t, got, "é…")
		assert.Less(t, len(got), 400)
	}
}

func TestSafePathHoldsNothingThatTheCallerChose(t *testing.T) {
	report := codec.Of(stockCodec, new(stock)).Decode([]byte(`{"one@example.com":1,"emial":"x","labels":{"one":true}}`), codec.Options{})
	var paths []string
	for _, v := range report.Violations {
		paths = append(paths, v.SafePath)
	}
	assert.Equal(t, []string{"/email", "/labels/*", "/*"}, paths)
}

func TestDepthLimit(t *testing.T) {
	const tooDeep = "error: the JSON is nested more than 64 levels deep"
	note := func(depth int) string { return `{"note":` + nested("[", "", "]", depth) + `}` }
	assert.Equal(t, note(63), outcome(t, stockCodec, note(63), codec.Options{}))
	assert.Equal(t, tooDeep, outcome(t, stockCodec, note(64), codec.Options{}))
	assert.Equal(t, note(64), outcome(t, stockCodec, note(64), codec.Options{MaxDepth: 65}))
	assert.Equal(t, tooDeep, outcome(t, stockCodec, `{"shelf":`+nested("[", "", "]", 1<<20)+`}`, codec.Options{}))
	assert.Equal(t, tooDeep, outcome(t, treeCodec, nested(`{"next":`, `{"left":1}`, `,"right":1}`, 64), codec.Options{}))
}

func TestAddedArguments(t *testing.T) {
	o := codec.Options{KeyArgument: "key", DryRunArgument: "dry_run", FindPrivate: true}
	data := `{"dry_run":"true", "right":1, "key": "k-1"}`
	report := codec.Of(treeCodec, new(tree)).Decode([]byte(data), o)
	require.NoError(t, report.Err())
	assert.Equal(t, "k-1", report.Key)
	assert.True(t, report.DryRun)
	assert.Equal(t, `"k-1"`, data[report.KeySpan.Start:report.KeySpan.End])

	for data, want := range map[string]string{
		`{}`:                                "error: /key is required",
		`{"key":""}`:                        "error: /key must have 1 to 255 characters",
		`{"key":"a","key":"b"}`:             "error: /key is given more than once",
		`{"key":"a","dryRun":true}`:         `error: /dryRun is not a known field; did you mean "dry_run"?`,
		`{"key":"a","items":[{"key":"b"}]}`: "error: /items/0/key is not a known field",
	} {
		assert.Contains(t, outcome(t, stockCodec, data, o), want)
	}
}

func TestDecodedValuesShareNothingWithOtherCalls(t *testing.T) {
	type tagged struct {
		Name string
		Tags []string
	}
	typ := codec.Struct(func(v *tagged) []codec.Member {
		return []codec.Member{codec.Required("name", &v.Name, text), codec.Defaulted("tags", &v.Tags, codec.List(text), `["new"]`)}
	})
	var first, second tagged
	data := []byte(`{"name":"a"}`)
	codec.Of(typ, &first).Decode(data, codec.Options{})
	first.Tags[0], data[9] = "changed", 'b'
	codec.Of(typ, &second).Decode(data, codec.Options{})
	assert.Equal(t, "a", first.Name)
	assert.Equal(t, tagged{"b", []string{"new"}}, second)
}

func TestStructWithMoreThan64Fields(t *testing.T) {
	typ := codec.Struct(func(v *[70]int64) (members []codec.Member) {
		for i := range v {
			members = append(members, codec.Defaulted(fmt.Sprint("f", i), &v[i], integer, `7`))
		}
		return members
	})
	var v [70]int64
	codec.Of(typ, &v).Decode([]byte(`{"f69":1,"f5":2}`), codec.Options{})
	assert.Equal(t, []int64{2, 7, 1}, []int64{v[5], v[68], v[69]})
	assert.False(t, accepts(typ, `{"f69":1,"f69":1}`))
}

func TestDecodingAllocatesOnlyForTheInputAndTheList(t *testing.T) {
	data := []byte(`{"items":[` + strings.Repeat(`{"n":5},{},`, 499) + `{}]}`)
	allocations := testing.AllocsPerRun(50, func() { codec.Of(stockCodec, new(stock)).Decode(data, codec.Options{}) })
	assert.LessOrEqual(t, allocations, 8.0)
}

func FuzzDecode(f *testing.F) {
	for data := range argumentCases {
		f.Add(data)
	}
	f.Add(`{"tree":{"next":"{\"left\":1}","right":1},"email":"a@b.c"}`)
	f.Fuzz(func(t *testing.T, data string) {
		var v, again stock
		if trimmed, _ := codec.Trim(stockCodec, []byte(data), codec.Options{FindPrivate: true}); trimmed != nil {
			require.True(t, json.Valid(trimmed), "%s", trimmed)
		}
		report := codec.Of(stockCodec, &v).Decode([]byte(data), codec.Options{FindPrivate: true, FromModel: true})
		if !report.OK() {
			return
		}
		require.Equal(t, len(report.Repairs) == 0, accepts(stockCodec, data))
		require.True(t, json.Valid([]byte(data)) || report.Repairs[0].Kind == codec.EmptyArguments)
		for _, span := range report.Private {
			require.True(t, json.Valid([]byte(data[span.Start:span.End])))
		}
		encoded, report := codec.Of(stockCodec, &v).Encode(nil, codec.Options{})
		require.NoError(t, report.Err())
		report = codec.Of(stockCodec, &again).Decode(encoded, codec.Options{Strict: true})
		require.NoError(t, report.Err())
		require.True(t, json.Valid(codec.Of(stockCodec, &v).Form(nil, codec.Form{Folded: true})))
		require.Equal(t, string(codec.Of(stockCodec, &v).Canonical(nil)), string(codec.Of(stockCodec, &again).Canonical(nil)))
	})
}

// Only a small input gets a hasty first pass, so padding shows what the careful one finds.
func TestAHastyPassChangesNoOutcome(t *testing.T) {
	type all struct {
		Text, Enum string
		Int        uint8
		Float      float64
		Bool       bool
		Time       time.Time
		Rows       [][]string
		Item       item
	}
	typ := codec.Struct(func(v *all) []codec.Member {
		return []codec.Member{
			codec.Required("a", &v.Text, text), codec.Required("b", &v.Enum, codec.Enum("x")), codec.Required("c", &v.Int, codec.Int[uint8](codec.Max(9))),
			codec.Required("d", &v.Float, codec.Number[float64]()), codec.Required("e", &v.Bool, codec.Bool[bool]()), codec.Required("f", &v.Time, codec.Time()),
			codec.Required("g", &v.Rows, codec.List(codec.List(text))), codec.Required("h", &v.Item, itemCodec),
		}
	})
	valid, padding := []any{`"x"`, `"x"`, `1`, `1.5`, `true`, `"2030-01-31T09:30:00Z"`, `[ [ "x" ] ]`, `{"n":2}`}, strings.Repeat(" ", 1<<20)
	for i := range valid {
		for _, odd := range strings.Fields(`"1" "Inf" 10 -1 256 5.0 1e999 1-2 null false tru [] [1] [["x"],"[]"] {} {"n":0}`) {
			values := slices.Clone(valid)
			values[i] = odd
			data := fmt.Sprintf(`{"a":%s,"b":%s,"c": %s,"d": %s,"e":%s,"f":%s,"g":%s,"h":%s}`, values...)
			require.Equal(t, outcome(t, typ, data+padding, codec.Options{}), outcome(t, typ, data, codec.Options{}), data)
		}
	}
}
