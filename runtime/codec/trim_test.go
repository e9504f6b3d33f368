package codec_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func paths(violations []codec.Violation) (all []string) {
	for _, v := range violations {
		all = append(all, v.Path)
	}
	return all
}

func TestTrimKeepsWhatIsDeclaredAndFits(t *testing.T) {
	for data, want := range map[string]struct {
		trimmed          string
		leftOut, invalid []string
	}{
		`{"ssn":"1", "shelf":72057594037927937, "items":[{"n":2,"cost":1}]}`: {trimmed: `{"shelf":72057594037927937,"items":[{"n":2}]}`},
		`{"aisle":null,"owner":null,"note":{"a": 1},"shelf":"12"}`:           {trimmed: `{"owner":null,"note":{"a":1},"shelf":12}`},
		`{"mode":"slow","bins":[1,"x",2],"name":7}`:                          {`{"bins":[1,2]}`, []string{"/bins/1", "/mode", "/name"}, nil},
		`{"labels":{"a":1,"long":2,"b":[],"a":3}}`:                           {`{"labels":{"a":1}}`, []string{"/labels/a", "/labels/b", "/labels/long"}, nil},
		`{"tree":{"x":1,"right":2,"next":{"left":1,"y":2}}}`:                 {trimmed: `{"tree":{"right":2,"next":{"left":1}}}`},
		`{"tree":{"left":true}}`:                                             {`{"tree":{}}`, []string{"/tree/left"}, []string{"/tree"}},
		"\uFEFF{\"aisle\":\"a\xe6\\ud83d\"}":                                 {trimmed: "{\"aisle\":\"a\ufffd\ufffd\"}"},
		``:                                                                   {trimmed: `{}`},
		`[1]`:                                                                {invalid: []string{""}},
	} {
		trimmed, report := codec.Trim(stockCodec, []byte(data), codec.Options{})
		require.NoError(t, report.Malformed, data)
		assert.Equal(t, want.trimmed, string(trimmed), data)
		assert.Equal(t, want.leftOut, paths(report.LeftOut), data)
		assert.Equal(t, want.invalid, paths(report.Violations), data)
	}
	for _, data := range []string{`<html>`, `{"tree":{"left":`, `{"bins":[1,`, `{} {}`} {
		trimmed, report := codec.Trim(stockCodec, []byte(data), codec.Options{})
		assert.Nil(t, trimmed)
		assert.Error(t, report.Malformed, data)
	}
}

func TestTrimFindsPrivateValuesAndQuotesNone(t *testing.T) {
	typ := codec.List(stockCodec, codec.MaxItems(1))
	trimmed, report := codec.Trim(typ, []byte(`[{"email":"a secret"},{"x":1,"email":"a@example.org"}]`), codec.Options{FindPrivate: true})
	require.Len(t, report.Private, 1)
	assert.Equal(t, `"a@example.org"`, string(trimmed[report.Private[0].Start:report.Private[0].End]))
	assert.Equal(t, "must be an email address", report.LeftOut[0].Message)
	assert.False(t, report.OK())
}

// Without remembered choices this would take 2^60 steps.
func TestTrimOfNestedUnionsDoesNotBlowUp(t *testing.T) {
	trimmed, report := codec.Trim(treeCodec, []byte(nested(`{"next":`, `{"left":1}`, `,"right":1,"x":0}`, 60)), codec.Options{})
	require.NoError(t, report.Err())
	assert.Equal(t, nested(`{"next":`, `{"left":1}`, `,"right":1}`, 60), string(trimmed))
}

func TestFill(t *testing.T) {
	var v stock
	require.NoError(t, codec.Fill(stockCodec, []byte(`{"ssn":"1","items":[{"cost":1}]}`), &v))
	assert.Equal(t, stock{Items: []item{{1}}}, v)
	assert.EqualError(t, codec.Fill(stockCodec, []byte(`{"shelf":true}`), &v), "/shelf must be an integer, got true")
	assert.Len(t, v.Items, 1, "a failure leaves the value alone")
}

func TestHalfACharacterNeverFailsAResult(t *testing.T) {
	type result struct {
		Raw  json.RawMessage
		Keys map[string]int64
	}
	typ := codec.Struct(func(v *result) []codec.Member {
		return []codec.Member{codec.Required("raw", &v.Raw, codec.Any()), codec.Required("keys", &v.Keys, codec.Map(integer))}
	})
	v := result{json.RawMessage("[\"\\ud83d\",\"a\xe6\"]"), map[string]int64{"a\xe6": 1, "a\xe7": 2, "a\ufffd": 3}}
	data, report := codec.Of(typ, &v).Encode(nil, codec.Options{})
	require.NoError(t, report.Err())
	assert.JSONEq(t, `{"raw":["\ufffd","a\ufffd"],"keys":{"a\ufffd2":1,"a\ufffd3":2,"a\ufffd":3}}`, string(data))
}
