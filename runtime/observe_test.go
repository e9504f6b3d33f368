package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	goruntime "runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/testkit/kit"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/audit"
)

func TestRecordOfACall(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var lines transcript
		b := newBench(t, kit.Handle(func(_ context.Context, in kit.Input) (kit.Output, error) {
			time.Sleep(7 * time.Millisecond)
			return kit.Output{Text: "for " + string(in.Owner.Name)}, nil
		}), runtime.WithAudit(&lines))
		call := kit.Call("ship_item", "\r\n \"item\": \"bolt\",\n \"owner\": {\"name\": \"Sample One\"}")
		call.ID, call.Model, call.PromptVersion, call.TraceID = "call_1", "m-1", "p-2", "t-3"
		assert.Contains(t, b.Call(t.Context(), call).String(), "for Sample One", "the model's reply is not masked")
		clear(call.Arguments)

		got := b.last()
		assert.Len(t, got.Definition, 16)
		assert.Len(t, got.Key, 16)
		assert.NotEmpty(t, got.OperationID)
		want := `{"v":1,"kind":"call","time":"2000-01-01T00:00:00Z","tool":"ship_item","effect":"non_idempotent_write",
			"definition":"` + got.Definition + `","status":"ok","attempts":1,"latency_ns":7000000,
			"tenant":"acme","conversation":"c1","call_id":"call_1","operation_id":"` + got.OperationID + `","trace_id":"t-3",
			"model":"m-1","prompt_version":"p-2","key":"` + got.Key + `",
			"arguments":{"item":"bolt","owner":{"name":"[pii]"},"idempotency_key":"[key:` + got.Key + `]"},"result":{"text":"for [pii]"}}`
		require.Len(t, lines.lines(), 1)
		assert.JSONEq(t, want, lines.String())
		kept, err := json.Marshal(got)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(kept))
	})
}

func TestKeyedMasksFindOnePerson(t *testing.T) {
	key := []byte("a secret of sixteen bytes")
	b := newBench(t, kit.Echo, runtime.WithMaskKey(key))
	mask := audit.Mask(key, "one@example.com")
	for email, found := range map[string]bool{`one@example.com`: true, `One\u0040example.com`: true, `two@example.com`: false} {
		b.Call(t.Context(), kit.Call("get_item", `"item":"bolt","owner":{"name":"n","email":"`+email+`"}`))
		var in struct{ Owner struct{ Email string } }
		require.NoError(t, json.Unmarshal(b.last().Arguments, &in))
		assert.Equal(t, found, in.Owner.Email == mask, email)
	}
	assert.NotEqual(t, mask, audit.Mask([]byte("another secret of sixteen"), "one@example.com"))
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestFailingObserverIsLoggedAndFailsNothing(t *testing.T) {
	observing := func(f func() error) runtime.Option {
		return runtime.WithObserver(runtime.ObserverFunc(func(context.Context, audit.Record) error { return f() }))
	}
	for logged, option := range map[string]runtime.Option{
		"queue full":       observing(func() error { return errors.New("queue full") }),
		"panic: oops":      observing(func() error { panic("oops") }),
		"goroutine exited": observing(func() error { goruntime.Goexit(); return nil }),
		"disk full":        runtime.WithAudit(writerFunc(func([]byte) (int, error) { return 0, errors.New("disk full") })),
		"panic: closed":    runtime.WithAudit(writerFunc(func([]byte) (int, error) { panic("closed") })),
	} {
		b := newBench(t, kit.Echo, option)
		for range 2 {
			assert.False(t, b.send("get_item").IsError())
		}
		assert.Len(t, b.records, 2, "the next observer still gets its records")
		assert.Len(t, b.log.lines(), 2)
		assert.Contains(t, b.log.String(), logged)
		assert.Contains(t, b.log.String(), `\"arguments\":{\"item\":\"bolt\"}`, "the record is not lost")
	}
}

func TestObserversOutliveTheCallersContext(t *testing.T) {
	b := newBench(t, kit.Echo, runtime.WithObserver(runtime.ObserverFunc(func(ctx context.Context, _ audit.Record) error { return ctx.Err() })))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b.Call(ctx, kit.Call("get_item", `"item":"bolt"`))
	assert.Equal(t, runtime.CodeCanceled, b.last().Error)
	assert.Empty(t, b.log.String())
}

func TestTurnTextIsOptIn(t *testing.T) {
	turn := runtime.Turn{TraceID: "t-1", Prompt: "Hello", Response: "Hi"}
	b := newBench(t, kit.Echo)
	b.RecordTurn(t.Context(), turn)
	assert.Equal(t, audit.Turn{PromptBytes: 5, ResponseBytes: 2}, b.last().Turn)
	assert.Equal(t, "t-1", b.last().TraceID)

	b = newBench(t, kit.Echo, runtime.WithTurnText())
	b.RecordTurn(t.Context(), turn)
	assert.Equal(t, audit.Turn{PromptBytes: 5, ResponseBytes: 2, Prompt: "Hello", Response: "Hi"}, b.last().Turn)
}
