package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	goruntime "runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

const megabyte = 1 << 20

// serve makes a read tool of two types and a handler. Its calls also return all
// that they allocated, which is more than their peak.
func serve[In, Out any](t *testing.T, in codec.Type[In], out codec.Type[Out], handler func(In) Out) func(string) (runtime.Result, uint64) {
	declared := runtime.Declaration[In, Out]{Spec: runtime.Spec{Name: "t", Effect: runtime.Read, Timeout: time.Minute}, Input: in, Output: out}
	tool := declared.BindRead(func(_ context.Context, in In) (Out, error) { return handler(in), nil })
	reg, err := runtime.New(runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"t"}]}`, tool)), runtime.WithLogger(slog.New(slog.DiscardHandler)))
	require.NoError(t, err)
	return func(arguments string) (runtime.Result, uint64) {
		var before, after goruntime.MemStats
		call := runtime.Call{Name: "t", Arguments: []byte(arguments)}
		goruntime.ReadMemStats(&before)
		result := reg.Call(t.Context(), call)
		goruntime.ReadMemStats(&after)
		return result, after.TotalAlloc - before.TotalAlloc
	}
}

var noMembers = codec.Empty[struct{}]()

type fork struct{ Left, Right *fork }

func forkCodec() codec.Type[fork] {
	typ := codec.Recursive[fork]()
	codec.Define(typ, codec.Struct(func(v *fork) []codec.Member {
		return []codec.Member{codec.Optional("left", &v.Left, typ), codec.Optional("right", &v.Right, typ)}
	}))
	return typ
}

func TestEncodingStopsSoonAfterTheResultLimit(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	result, allocated := serve(t, noMembers, forkCodec(), func(struct{}) fork {
		f := new(fork)
		for range 40 {
			f = &fork{f, f}
		}
		return *f
	})(`{}`)
	assert.Contains(t, result.String(), "The result has more than 2097152 bytes, and the limit is 1048576.")
	assert.Less(t, allocated, uint64(20*megabyte))

	row := strings.Repeat("x", megabyte)
	result, allocated = serve(t, noMembers, codec.List(codec.Any()), func(struct{}) []json.RawMessage {
		rows := make([]json.RawMessage, 1000)
		for i, raw := 0, json.RawMessage(`"`+row+`"`); i < len(rows); i++ {
			rows[i] = raw
		}
		return rows
	})(`{}`)
	assert.Equal(t, runtime.CodeResultTooLarge, result.Code())
	assert.Less(t, allocated, uint64(20*megabyte))
}

func TestTheDepthLimitHoldsForResults(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	for depth, code := range map[int]string{64: "", 65: runtime.CodeInvalidOutput, 901: runtime.CodeInvalidOutput} {
		result, _ := serve(t, noMembers, forkCodec(), func(struct{}) (f fork) {
			for range depth - 1 {
				f = fork{Left: new(f)}
			}
			return f
		})(`{}`)
		assert.Equal(t, code, result.Code(), depth)
		result, _ = serve(t, noMembers, codec.List(codec.Any()), func(struct{}) []json.RawMessage {
			return []json.RawMessage{[]byte(strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1))}
		})(`{}`)
		assert.Equal(t, code, result.Code(), depth)
	}
}

func oneField[T any](typ codec.Type[T]) codec.Type[T] {
	return codec.Struct(func(v *T) []codec.Member { return []codec.Member{codec.Required("x", v, typ)} })
}

func TestWhatWouldDecodeToFarMoreThanItsBytesIsRefused(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	type row [20][]int64
	rows := codec.List(codec.Struct(func(v *row) (members []codec.Member) {
		for i := range v {
			members = append(members, codec.OptionalSlice(fmt.Sprint("f", i), &v[i], codec.List(codec.Int[int64]())))
		}
		return members
	}))
	call := serve(t, oneField(rows), noMembers, func([]row) struct{} { return struct{}{} })
	result, allocated := call(`{"x":[` + strings.Repeat(`{},`, 1_300_000) + `{}]}`)
	assert.Contains(t, result.String(), "more than the limit of 33554432 bytes of memory")
	assert.Less(t, allocated, uint64(2*megabyte))

	result, _ = serve(t, oneField(codec.Any()), noMembers, func(json.RawMessage) struct{} { return struct{}{} })(`{"x":[` + strings.Repeat(`1e19,`, 800_000) + `0]}`)
	assert.Contains(t, result.String(), "bytes of memory", "each would be hashed as twenty digits")

	result, allocated = call(`{"x":[` + strings.Repeat(`{"f1":[1,2]},`, 50_000) + `{}]}`)
	assert.False(t, result.IsError(), result.String())
	assert.Less(t, allocated, uint64(40*megabyte))
}

func TestAKeptValuePinsNothingLarge(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	type input struct {
		ID, Text *string
		Kind     string
		Labels   map[string]string
		Raw      json.RawMessage
	}
	text := codec.String[string]()
	var kept []any
	call := serve(t, codec.Struct(func(v *input) []codec.Member {
		return []codec.Member{
			codec.Optional("id", &v.ID, text), codec.Optional("text", &v.Text, text), codec.Required("kind", &v.Kind, codec.Enum("a", "b")),
			codec.Required("labels", &v.Labels, codec.Map(text)), codec.Required("raw", &v.Raw, codec.Any()),
		}
	}), noMembers, func(in input) struct{} {
		kept = append(kept, in.ID, in.Kind, in.Labels, in.Raw)
		return struct{}{}
	})
	alive := func() int {
		var stats goruntime.MemStats
		goruntime.GC()
		goruntime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := alive()
	for range 20 {
		result, _ := call(`{"id":"abcd","kind":"a","labels":{"k":"v"},"raw":[1],"text":"` + strings.Repeat("x", 4_000_000) + `"}`)
		require.False(t, result.IsError())
	}
	assert.Less(t, alive()-before, 10*megabyte)
	goruntime.KeepAlive(kept)
}

func TestAPatternIsNotTriedOnAStringThatIsTooLong(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	name := codec.String[string](codec.MaxLength(80), codec.Pattern(`(a|b)*c$`))
	result, allocated := serve(t, oneField(name), noMembers, func(string) struct{} { return struct{}{} })(`{"x":"` + strings.Repeat("ab", megabyte) + `"}`)
	assert.Contains(t, result.String(), "must have at most 80 characters, got")
	assert.Less(t, allocated, uint64(5*megabyte))
}

func TestMaskingTheLargestCallTakesBoundedMemory(t *testing.T) {
	if testenv.RanUnderMemoryCap(t) {
		return
	}
	const size, limit = 4<<20 - 1<<10, 150 << 20
	var prose, names strings.Builder
	for i := 0; prose.Len() < size; i++ {
		fmt.Fprintf(&prose, `Café %d, 50%%25 off\n`, i*i)
	}
	for i := 0; names.Len() < size; i++ {
		fmt.Fprintf(&names, `"Zoë Sample%d",`, i)
	}
	b := newBench(t, kit.Echo)
	for _, owner := range []string{`"name":"` + prose.String() + `"`, `"name":"a","aliases":[` + names.String() + `"b"]`} {
		call := kit.Call("get_item", `"item":"https://example.com/a%20b","owner":{`+owner+`}`)
		var before, after goruntime.MemStats
		goruntime.ReadMemStats(&before)
		require.False(t, b.Call(t.Context(), call).IsError())
		goruntime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(limit))
	}
}
