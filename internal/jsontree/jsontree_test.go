package jsontree_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
)

func TestParseKeepsOrderAndNumbers(t *testing.T) {
	const text = `{"z":72057594037927937,"a":[1.50,-2e-3,true,null,{},[]],"":"<é> & \"\\\n"}`
	n := jsontree.MustParse(text)
	assert.Equal(t, text, n.String())
	assert.Equal(t, text, jsontree.MustParse(strings.ReplaceAll(string(n.Indent()), "\n", "\r\n")).String())
	assert.Equal(t, []string{"z", "a", ""}, n.Keys())
	assert.Equal(t, "<é> & \"\\\n", n.Get("").Str())
	assert.Empty(t, n.Get("no").Get("such").Str())
}

func TestIndent(t *testing.T) {
	n := jsontree.MustParse(`{"a":["x",1],"b":[{"c":{}}],"d":[]}`)
	assert.Equal(t, "{\n  \"a\": [\"x\", 1],\n  \"b\": [\n    {\n      \"c\": {}\n    }\n  ],\n  \"d\": []\n}\n", string(n.Indent()))
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "1:1: unexpected end of JSON input",
		"{\n  \"a\": 1,\n}":        "3:1: invalid character '}' looking for beginning of object key string",
		"{\"a\": 1,\n \"a\": 2}":   `2:2: the key "a" stands twice in one object`,
		"[\"\xff\"]":               "1:3: the text is not UTF-8",
		`["\ud83d\ude00\ud800"]`:   "1:15: half of a surrogate pair stands alone",
		"1 2":                      "1:3: invalid character '2' after top-level value",
		strings.Repeat("[", 20000): "1:10001: invalid character '[' exceeded max depth",
	} {
		_, err := jsontree.Parse([]byte(text))
		require.EqualError(t, err, want)
	}
}

func TestEditing(t *testing.T) {
	for _, size := range []int{3, 100} {
		n := jsontree.NewObject()
		for i := range size {
			n.Set(strconv.Itoa(i), jsontree.NewInt(i))
		}
		before := n.Clone()
		assert.Equal(t, "0", n.Delete("0").String())
		n.Set("1", jsontree.NewBool(true)).Set("0", jsontree.NewNull())

		assert.Equal(t, size, n.Len())
		assert.Equal(t, "1", n.Keys()[0])
		assert.Equal(t, "0", n.Keys()[size-1])
		assert.True(t, n.Get("1").IsTrue())
		assert.Equal(t, "2", n.Get("2").String())
		assert.Equal(t, "1", before.Get("1").String())
	}
}

func TestParseLenientMendsWhatParseRefuses(t *testing.T) {
	got := jsontree.ParseLenient(`{"z":1,"a":"\ud83d\ud83d\ude00\"` + "\xff" + `","z":1e400}`)
	assert.Equal(t, "{\"z\":1e400,\"a\":\"\uFFFD😀\\\"\uFFFD\"}", got.String())
	assert.Nil(t, jsontree.ParseLenient(`{"a":`))
}

func TestSortedOrdersMembersAtEveryDepth(t *testing.T) {
	assert.Equal(t, `{"a":[2,{"x":1,"y":1}],"b":1.0}`, jsontree.MustParse(`{"b":1.0,"a":[2,{"y":1,"x":1}]}`).Sorted().String())
}
