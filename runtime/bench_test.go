package runtime_test

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

const (
	plainMembers   = `"item":"itm_a1b2c3d4e5f6","count":25,"tags":["7f3c9a2e-41d8-4b6a","Item arrived damaged"]`
	privateMembers = `"item":"itm_a1b2c3d4e5f6","count":25,"owner":{"name":"Sample One","note":"Item arrived damaged"}`
)

var costs = []struct {
	name, members string
	audited       bool
	allocations   float64
}{
	{"read", plainMembers, false, 8},
	{"audited", plainMembers, true, 10},
	{"private", privateMembers, false, 10},
	{"private audited", privateMembers, true, 12},
	{"refused", `"item":"","count":0,"tags":[1]`, false, 40},
}

func repeatedCall(t testing.TB, members string, audited bool) func() {
	options := []runtime.Option{runtime.WithTools(kit.Tools(kit.Echo)), runtime.WithStore(store.NewMemory())}
	if audited {
		options = append(options, runtime.WithAudit(io.Discard))
	}
	reg, err := runtime.New(options...)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	call := kit.Call("get_item", members)
	return func() { reg.Call(ctx, call) }
}

func BenchmarkCall(b *testing.B) {
	for _, c := range costs {
		b.Run(c.name, func(b *testing.B) {
			call := repeatedCall(b, c.members, c.audited)
			b.ReportAllocs()
			for b.Loop() {
				call()
			}
		})
	}
}

func TestCallAllocations(t *testing.T) {
	if testenv.Race() {
		t.Skip("the race detector makes sync.Pool drop its items")
	}
	for _, c := range costs {
		assert.LessOrEqual(t, testing.AllocsPerRun(200, repeatedCall(t, c.members, c.audited)), c.allocations, c.name)
	}
}
