// Under the race detector a sync.Pool drops what it is given, so far more is allocated.

//go:build !race

package check_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// A sample is a type in CUE, and the nth of its values, as short as they come.
type sample struct {
	cue   string
	value func(n int) string
}

func constantly(text string) func(int) string { return func(int) string { return text } }

func drawSample(random *rand.Rand, depth int) sample {
	if depth == 0 {
		return []sample{
			{`int`, func(n int) string { return fmt.Sprint(n) }}, {`string`, constantly(`""`)}, {`_`, constantly(`{"a":[]}`)},
			{`{a?: int, b?: [...int], c?: string, d?: _, e?: bool, f?: number}`, constantly(`{}`)},
			{`{a: *"` + strings.Repeat("x", 200) + `" | string, b: *[1, 2, 3] | [...int]}`, constantly(`{}`)},
			{`{a?: int, ...}`, constantly(`{"z":0}`)}, {`int`, constantly(`"1"`)}, {`string`, constantly(`0`)},
		}[random.IntN(8)]
	}
	inner := drawSample(random, depth-1)
	around := func(cue, value string) sample {
		return sample{strings.ReplaceAll(cue, "T", inner.cue), func(n int) string { return strings.ReplaceAll(value, "V", inner.value(n)) }}
	}
	return []sample{
		around(`[...(T)]`, `[V]`), around(`[...(T)] & list.UniqueItems()`, `[V]`), around(`[T, ...int]`, `[V]`),
		around(`{[string]: T}`, `{"":V}`), around(`{a?: T, b?: int}`, `{"a":V}`), around(`{a!: T @pii()}`, `{"a":V}`),
		around(`{a!: T, b!: int} | {a!: T, c?: int}`, `{"a":V}`), around(`{a!: T, k!: "x"} | {k!: "y"}`, `{"a":V,"k":"x"}`),
	}[random.IntN(8)]
}

func allocatedBy(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// The limit on decoded values is here the least that it ever is: 8 times the input.
func TestDecodingAllocatesAMultipleOfItsInput(t *testing.T) {
	const size, multiple = 64 << 10, 64
	random, accepted := rand.New(rand.NewPCG(5, 6)), 0
	for range 150 {
		s := drawSample(random, random.IntN(4))
		input := check.Declare(testdefs.Load(t, `tools: t: {effect: "read", input: rows!: [...(`+s.cue+`)]}`).Tools[0]).Input
		data := []byte(`{"rows":[` + s.value(0))
		for n := 1; len(data) < size; n++ {
			data = append(append(data, ','), s.value(n)...)
		}
		data = append(data, "]}"...)
		allocated := allocatedBy(func() {
			report := codec.Of(input, new(codec.Opaque)).Decode(data, codec.Options{FromModel: true, FindPrivate: true, MaxMemory: 8 * size})
			if report.OK() {
				accepted++
			}
		})
		require.Less(t, allocated, multiple*size, s.cue)
	}
	require.Positive(t, accepted)
}
