package codec_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

var (
	text    = codec.String[string]()
	integer = codec.Int[int64]()
)

// stock has a field of most kinds, declared as generated code would.
type stock struct {
	Shelf   *int64
	Bins    []int64
	Purge   *bool
	Memo    *memo
	Aisle   *string
	After   *string
	MaxRows *int64
	Items   []item
	Name    *string
	Mode    *string
	Owner   codec.Maybe[*string]
	Weight  *float64
	Due     *time.Time
	Labels  map[string]int64
	Note    json.RawMessage
	Email   *string
	Tree    *tree
}

type item struct{ N int64 }

type memo struct {
	String *string
	List   []int64
}

var itemCodec = codec.Struct(func(v *item) []codec.Member {
	return []codec.Member{codec.Defaulted("n", &v.N, codec.Int[int64](codec.Min(1), codec.Max(999)), `1`)}
})

var memoCodec = codec.Union(func(v *memo) []codec.Branch {
	return []codec.Branch{codec.Case(&v.String, text), codec.SliceCase(&v.List, codec.List(integer))}
})

var stockCodec = codec.Struct(func(v *stock) []codec.Member {
	return []codec.Member{
		codec.Optional("shelf", &v.Shelf, integer),
		codec.OptionalSlice("bins", &v.Bins, codec.List(integer, codec.MaxItems(3), codec.UniqueItems())),
		codec.Optional("purge", &v.Purge, codec.Bool[bool]()),
		codec.Optional("memo", &v.Memo, memoCodec),
		codec.Optional("aisle", &v.Aisle, text),
		codec.Optional("after", &v.After, codec.String[string](codec.Pattern(`^c_`))),
		codec.Optional("max_rows", &v.MaxRows, integer),
		codec.OptionalSlice("items", &v.Items, codec.List(itemCodec)),
		codec.Optional("name", &v.Name, codec.String[string](codec.MaxLength(2))),
		codec.Optional("mode", &v.Mode, codec.Enum("fast", "safe")),
		codec.OptionalNullable("owner", &v.Owner, codec.Nullable(text)),
		codec.Optional("weight", &v.Weight, codec.Number[float64](codec.Above(0), codec.MultipleOf(0.1))),
		codec.Optional("due", &v.Due, codec.Time()),
		codec.OptionalMap("labels", &v.Labels, codec.Map(integer, codec.Keys(codec.String[string](codec.MaxLength(3))), codec.MaxFields(2))),
		codec.OptionalSlice("note", &v.Note, codec.Any()),
		codec.Optional("email", &v.Email, codec.PII(codec.String[string](codec.Format("email")))),
		codec.Optional("tree", &v.Tree, treeCodec),
	}
})

// tree is an untagged union whose branches differ only after the nested value.
type tree struct{ Left, Right *fork }

type fork struct {
	Next *tree
	Side int64
}

var treeCodec = codec.Recursive[tree]()

func init() {
	forkWith := func(side string) codec.Type[fork] {
		return codec.Struct(func(v *fork) []codec.Member {
			return []codec.Member{codec.Optional("next", &v.Next, treeCodec), codec.Required(side, &v.Side, integer)}
		})
	}
	codec.Define(treeCodec, codec.Union(func(v *tree) []codec.Branch {
		return []codec.Branch{codec.Case(&v.Left, forkWith("left")), codec.Case(&v.Right, forkWith("right"))}
	}))
}

// outcome decodes data, and returns either the value encoded again or what was
// wrong with it.
func outcome[T any](t *testing.T, typ codec.Type[T], data string, o codec.Options) string {
	t.Helper()
	var v T
	if report := codec.Of(typ, &v).Decode([]byte(data), o); !report.OK() {
		return "error: " + report.Err().Error()
	}
	encoded, report := codec.Of(typ, &v).Encode(nil, codec.Options{})
	require.NoError(t, report.Err())
	return string(encoded)
}

func accepts[T any](typ codec.Type[T], data string) bool {
	report := codec.Of(typ, new(T)).Decode([]byte(data), codec.Options{Strict: true})
	return report.OK()
}

func nested(open, middle, closing string, depth int) string {
	return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
}
