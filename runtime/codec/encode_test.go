package codec_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func TestNilCollectionsAreEmptyUnlessNullable(t *testing.T) {
	type result struct {
		List, Nullable []string
		Map            map[string]string
	}
	typ := codec.Struct(func(v *result) []codec.Member {
		return []codec.Member{
			codec.Required("list", &v.List, codec.List(text)),
			codec.Required("nullable", &v.Nullable, codec.NullableSlice(codec.List(text))),
			codec.Required("map", &v.Map, codec.Map(text)),
		}
	})
	data, err := codec.Of(typ, &result{}).Marshal()
	require.NoError(t, err)
	assert.Equal(t, `{"list":[],"nullable":null,"map":{}}`, string(data))
}

func TestValidate(t *testing.T) {
	loop := &tree{Left: &fork{}}
	loop.Left.Next = loop
	for want, v := range map[string]stock{
		"/weight must be a finite number, got NaN":                       {Weight: new(math.NaN())},
		"/weight must be a finite number, got +Inf":                      {Weight: new(math.Inf(1))},
		"/items/1/n must be 1 to 999, got 0":                             {Items: []item{{1}, {0}}},
		"/bins must have at most 3 items, got 4":                         {Bins: []int64{1, 2, 3, 4}},
		"/bins/1 must differ from the other items, but repeats item 0":   {Bins: []int64{1, 1}},
		"/memo must have exactly one of its alternatives set, got 0":     {Memo: &memo{}},
		"/memo must have exactly one of its alternatives set, got 2":     {Memo: &memo{String: new(""), List: []int64{}}},
		"/note must be one well-formed JSON value, with no key repeated": {Note: json.RawMessage(`{"a":`)},
		"/email must be an email address":                                {Email: new("a secret")},
		"is nested more than 1000 levels deep, or contains itself":       {Tree: loop},

		`/due must be in the years 0 to 9999, got "10000-01-01T00:00:00Z"`: {Due: new(time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC))},
	} {
		assert.EqualError(t, codec.Of(stockCodec, &v).Validate(), want)
	}
}

func TestBadUTF8IsReplaced(t *testing.T) {
	data, err := codec.Of(stockCodec, &stock{Aisle: new("a\xffb")}).Marshal()
	require.NoError(t, err)
	assert.Equal(t, "{\"aisle\":\"a\ufffdb\"}", string(data))
}

func TestUnmarshalRefusesWrongShapesAndLeavesConstraintsToValidate(t *testing.T) {
	var v stock
	require.NoError(t, codec.Unmarshal(stockCodec, []byte(`{"items":[{"n":0},{}],"bins":[1,2,3,4]}`), &v))
	assert.Equal(t, stock{Items: []item{{0}, {1}}, Bins: []int64{1, 2, 3, 4}}, v)
	assert.EqualError(t, codec.Unmarshal(stockCodec, []byte(`{"shelf":"1"}`), &v), `/shelf must be an integer, got "1"`)
	assert.Len(t, v.Items, 2, "a failure leaves the value alone")
}

func TestArgumentsLeaveOutAnUnsetDefault(t *testing.T) {
	data, report := codec.Of(stockCodec, &stock{Items: []item{{}, {5}}}).Arguments()
	require.NoError(t, report.Err())
	assert.Equal(t, `{"items":[{},{"n":5}]}`, string(data))
}

func TestAnUnsetDefaultIsWrittenOnlyWhereZeroIsRefused(t *testing.T) {
	type page struct{ From, To, Skip int64 }
	typ := codec.Struct(func(v *page) []codec.Member {
		return []codec.Member{
			codec.Required("from", &v.From, integer),
			codec.Defaulted("to", &v.To, codec.PII(codec.Int[int64](codec.Min(1))), `10`),
			codec.Defaulted("skip", &v.Skip, integer, `3`),
			codec.Compare("to", ">", "from"),
		}
	})
	data, report := codec.Of(typ, &page{From: 5}).Encode(nil, codec.Options{FindPrivate: true})
	require.NoError(t, report.Err())
	assert.Equal(t, `{"from":5,"to":10,"skip":0}`, string(data))
	assert.Len(t, report.Private, 1)

	_, report = codec.Of(typ, &page{From: 20}).Encode(nil, codec.Options{})
	assert.EqualError(t, report.Err(), "/to must be greater than from")
	_, report = codec.Of(typ, &page{From: -5, To: -1}).Encode(nil, codec.Options{})
	assert.EqualError(t, report.Err(), "/to must be at least 1")
}

// Stored records hold hashes of these bytes.
func TestCanonicalFormIsFixed(t *testing.T) {
	const want = `{"due":"2030-01-31T08:30:00.000000000Z","items":[{},{"n":2}],"labels":{"a":1,"b":2},` +
		`"note":{"a":"é","b":[15e-1,100,0]},"owner":null,"shelf":72057594037927937,"weight":0.5}`
	for _, data := range []string{
		want,
		`{"weight":5e-1,"shelf":"72057594037927937","owner":null,"aisle":null,"note":{"b":[1.50,1e2,-0.0],"a":"\u00e9"},
		  "labels":{"b":2,"a":1.0},"items":[{"n":1},{"n":2}],"due":"2030-01-31T09:30:00+01:00"}`,
	} {
		var v stock
		report := codec.Of(stockCodec, &v).Decode([]byte(data), codec.Options{})
		require.NoError(t, report.Err())
		assert.Equal(t, want, string(codec.Of(stockCodec, &v).Canonical(nil)))
		assert.Equal(t, `{"items":[{},{"n":2}],"owner":null}`, string(codec.Of(stockCodec, &v).Canonical(nil, "owner", "items", "aisle")))
	}
}

func TestPrivateValuesAreFound(t *testing.T) {
	type person struct {
		ID    int64
		Name  string
		Extra map[string]json.RawMessage
	}
	people := codec.List(codec.Struct(func(v *person) []codec.Member {
		return []codec.Member{codec.Required("id", &v.ID, integer), codec.Required("name", &v.Name, codec.PII(text)), codec.Extra(&v.Extra, codec.Any())}
	}))
	found := func(data []byte, report codec.Report) (values []string) {
		require.NoError(t, report.Err())
		for _, span := range report.Private {
			values = append(values, string(data[span.Start:span.End]))
		}
		return values
	}
	var v []person
	o := codec.Options{FindPrivate: true}
	data := []byte(`[{"id":1, "name": "a\n", "namez": ["b"]}, "{\"id\":2,\"name\":\"c\"}"]`)
	assert.Equal(t, []string{`"a\n"`, `["b"]`, `"{\"id\":2,\"name\":\"c\"}"`}, found(data, codec.Of(people, &v).Decode(data, o)))
	assert.Equal(t, []string{`"a\n"`, `["b"]`, `"c"`}, found(codec.Of(people, &v).Encode([]byte("prefix"), o)))
}

func TestNumbersAreReadAndWrittenAsEncodingJSONDoes(t *testing.T) {
	typ, random := codec.Number[float64](), rand.New(rand.NewPCG(1, 1))
	texts := []string{"0", "-0", "-0.0", "0.000001", "0.0000009", "1e-7", "-1E+2", "999999999.999999", "1000000000.5", "999999999999999"}
	for range 50_000 {
		texts = append(texts, strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(20)-7), 'f', random.IntN(10), 64))
	}
	for _, text := range texts {
		var v float64
		require.NoError(t, json.Unmarshal([]byte(text), &v))
		want, err := json.Marshal(v)
		require.NoError(t, err)
		require.Equal(t, string(want), outcome(t, typ, text, codec.Options{}), text)
	}
}

// A list of numbers has a loop of its own, which must agree with the reading of one number.
func TestAListOfNumbersIsReadAsEachOfThemIs(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	texts := strings.Fields(`0 -0 5.0 5e0 1e9 1.5 -1 127 128 255 256 "7" null [] 01 1-2 1+2 - 1. 99999999 100000000 -99999999 -100000000
		9223372036854775807 -9223372036854775808 9223372036854775808 18446744073709551615 18446744073709551617 21000000000000000000 0.1234565`)
	for range 2000 {
		texts = append(texts, strconv.FormatInt(random.Int64()>>random.IntN(64)*int64(1-2*random.IntN(2)), 10))
	}
	for _, text := range texts {
		agreesInList(t, codec.Int[int64](), text)
		agreesInList(t, codec.Int[uint64](), text)
		agreesInList(t, codec.Int[int8](codec.NotNumber(127)), text)
		agreesInList(t, codec.Number[float64](codec.Max(1e9)), text)
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && json.Valid([]byte(text)) {
			require.Equal(t, strconv.FormatInt(n, 10), outcome(t, integer, text, codec.Options{}))
		}
	}
}

func agreesInList[T any](t *testing.T, typ codec.Type[T], text string) {
	alone, listed := outcome(t, typ, text, codec.Options{}), outcome(t, codec.List(typ), "[1, 2, "+text+", 3, 4, 5, 6, 7]", codec.Options{})
	switch {
	case !json.Valid([]byte(text)):
		require.Contains(t, listed, "not valid JSON", text)
	case strings.HasPrefix(alone, "error: "):
		require.Equal(t, strings.Replace(alone, "error:", "error: /2", 1), listed)
	default:
		require.Equal(t, "[1,2,"+alone+",3,4,5,6,7]", listed)
	}
}
