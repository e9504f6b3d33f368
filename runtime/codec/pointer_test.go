package codec_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func TestOneFileUsesUnsafe(t *testing.T) {
	names, err := filepath.Glob("*.go")
	require.NoError(t, err)
	var users []string
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, imported := range file.Imports {
			if imported.Path.Value == `"unsafe"` {
				users = append(users, name)
			}
		}
	}
	assert.Equal(t, []string{"pointer.go"}, users)
}

func TestADeclarationThatDoesNotFitItsFieldDoesNotCompile(t *testing.T) {
	const head = `package m
import ("github.com/toolgen-dev/toolgen/runtime"; "github.com/toolgen-dev/toolgen/runtime/codec")
var v struct { N int32; P *int32; L []int32; M map[string]int32; Maybe codec.Maybe[int32] }
var small, large = codec.Int[int32](), codec.Int[int64]()
var _ = []any{codec.Optional("", &v.P, small), codec.OptionalSlice("", &v.L, codec.List(small)), codec.MapCase(&v.M, codec.Map(small))}
const _ = runtime.IsAtLeastVersion1
`
	misfits := []string{
		`Required("", &v.N, large)`, `Defaulted("", &v.P, small, "1")`,
		`Optional("", &v.N, small)`, `Optional("", &v.P, large)`, `Optional("", &v.L, codec.List(small))`,
		`OptionalSlice("", &v.N, small)`, `OptionalSlice("", &v.L, codec.List(large))`, `OptionalMap("", &v.N, small)`,
		`OptionalNullable("", &v.Maybe, large)`, `NullableSlice(small)`, `NullableMap(small)`,
		`Case(&v.N, small)`, `SliceCase(&v.N, small)`, `MapCase(&v.L, codec.List(small))`,
		`Extra(&v.M, large)`, `Item(&v.N, large)`, `MoreItems(&v.L, large)`,
	}
	m := testmod.New(t)
	m.Write("m.go", head+"var _ = codec."+strings.Join(misfits, "\nvar _ = codec."))
	out, _ := m.Command("build", "-gcflags=-e", ".").CombinedOutput()
	lines := strings.Count(head, "\n")
	for i, misfit := range misfits {
		assert.Contains(t, string(out), fmt.Sprintf("m.go:%d:", lines+1+i), misfit)
	}
	assert.NotContains(t, string(out), fmt.Sprintf("m.go:%d:", lines-1), "these fit")
	assert.Contains(t, string(out), "run go tool toolgen generate", "code from the first release is told the remedy")
}

func TestZeroIsJudgedByType(t *testing.T) {
	type query struct{ Sort string }
	typ := codec.Struct(func(v *query) []codec.Member {
		return []codec.Member{codec.Defaulted("sort", &v.Sort, codec.Enum("new", "old"), `"new"`)}
	})
	for _, empty := range []string{"", strings.Split(",a", ",")[0]} {
		data, report := codec.Of(typ, &query{empty}).Arguments()
		require.NoError(t, report.Err())
		assert.Equal(t, `{}`, string(data))
	}
}

func TestAValueOfAnotherTypeIsNotPairedWithACodec(t *testing.T) {
	assert.PanicsWithValue(t, "codec: *int32 is no *int64", func() { codec.Of(integer, new(int32)) })
	assert.Panics(t, func() { codec.Of(integer, int64(1)) })
}
