package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// Without an observer, private values are looked for only once there is something to log.
func TestTheLogIsMaskedWithoutObservers(t *testing.T) {
	var log transcript
	failure := errors.New("Sample One is with Sample Two")
	reg, err := runtime.New(
		runtime.WithTools(kit.Tools(kit.Handle(func(context.Context, kit.Input) (kit.Output, error) {
			defer func() { failure = nil }()
			return kit.Output{Owner: &kit.Person{Name: "Sample Two"}}, failure
		}))),
		runtime.WithStore(store.NewMemory()), runtime.WithBackoff(runtime.Backoff{First: 1}),
		runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	require.NoError(t, err)
	require.False(t, reg.Call(t.Context(), kit.Call("get_item", privateMembers)).IsError())
	require.Contains(t, log.String(), "[pii] is with [pii]")
}

func TestAnInvalidOutputIsLoggedWithItsRuleAndNoValue(t *testing.T) {
	b := newBench(t, kit.Handle(func(context.Context, kit.Input) (kit.Output, error) {
		return kit.Output{Left: new(int64(-4711))}, nil
	}))
	b.send("get_item")
	require.Equal(t, "invalid output: /left must be at least 0", b.last().Cause)
}

func TestAPrivateValueHidesNoOtherArgumentFromWhoeverReconciles(t *testing.T) {
	var asked runtime.Operation
	b := newBench(t, returning(io.ErrUnexpectedEOF), runtime.WithReconciler(func(_ context.Context, op runtime.Operation) (runtime.Outcome, error) {
		asked = op
		return runtime.Outcome{}, nil
	}))
	call := kit.Call("ship_item", `"item":"bolt-7788","count":40,"owner":{"name":"bolt-7788","pin":40}`)
	b.Call(t.Context(), call)
	b.Call(t.Context(), call)

	const want = `{"item":"bolt-7788","count":40,"owner":{"name":"[pii]","pin":"[pii]"}}`
	waiting, err := b.Waiting(t.Context())
	require.NoError(t, err)
	assert.JSONEq(t, want, string(waiting[0].Arguments))
	assert.JSONEq(t, want, string(asked.Arguments))
}

func TestAKeyMadeOfANameShowsNoneOfIt(t *testing.T) {
	b := newBench(t, returning(errors.New("no account for Bartholomew Sample Oneton")))
	b.Call(t.Context(), runtime.Call{Name: "ship_item", Tenant: "acme", Arguments: []byte(`{"item":"bolt","owner":{"name":"Bartholomew Sample Oneton"},"idempotency_key":"Bartholomew"}`)})
	assert.Equal(t, "no account for [pii]", b.last().Cause)
	assert.JSONEq(t, `{"item":"bolt","owner":{"name":"[pii]"},"idempotency_key":"[pii]"}`, string(b.last().Arguments))
	assert.NotRegexp(t, "Bartholomew|Sample|Oneton", b.log.String())
}

func TestAValueIsMaskedAsItsGoTypePrintsIt(t *testing.T) {
	var log transcript
	d := runtime.Declaration[netip.Addr, struct{}]{
		Spec:  runtime.Spec{Name: "ping", Effect: runtime.Read, Timeout: time.Minute},
		Input: oneField(codec.PII(codec.Bound[netip.Addr](codec.Erase(codec.String[string]())))), Output: noMembers,
	}
	ping := d.BindRead(func(_ context.Context, ip netip.Addr) (struct{}, error) {
		return struct{}{}, fmt.Errorf("%s is down", ip)
	})
	reg, err := runtime.New(runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"ping"}]}`, ping)), runtime.WithLogger(slog.New(slog.NewTextHandler(&log, nil))))
	require.NoError(t, err)
	reg.Call(t.Context(), runtime.Call{Name: "ping", Arguments: []byte(`{"x":"2001:0DB8:0000:0000:0000:0000:00a1:0042"}`)})
	assert.Contains(t, log.String(), `cause="[pii] is down"`)
}

func TestAValueIsMaskedAsItsGoTypeReturnsIt(t *testing.T) {
	var records transcript
	d := runtime.Declaration[netip.Addr, string]{
		Spec:  runtime.Spec{Name: "ping", Effect: runtime.Read, Timeout: time.Minute},
		Input: oneField(codec.PII(codec.Bound[netip.Addr](codec.Erase(codec.String[string]())))), Output: codec.String[string](),
	}
	ping := d.BindRead(func(_ context.Context, ip netip.Addr) (string, error) { return ip.String() + " is up", nil })
	reg, err := runtime.New(runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"ping"}]}`, ping)), runtime.WithAudit(&records))
	require.NoError(t, err)
	reg.Call(t.Context(), runtime.Call{Name: "ping", Arguments: []byte(`{"x":"2001:DB8:0:0:0:0:0:1"}`)})
	assert.Contains(t, records.String(), `"result":"[pii] is up"`)
}
