package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/bank"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/codec"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// toolsetOf returns read tools with the given definitions, and the tags in them.
func toolsetOf(definitions string) runtime.Toolset {
	var tools []runtime.Tool
	for _, definition := range jsontree.MustParse(definitions).Items() {
		declaration := runtime.Declaration[json.RawMessage, json.RawMessage]{
			Spec:  runtime.Spec{Name: definition.Get("name").Str(), Effect: runtime.Read, Timeout: 1 << 40},
			Input: codec.Any(), Output: codec.Any(),
		}
		for _, tag := range definition.Get("tags").Items() {
			declaration.Spec.Tags = append(declaration.Spec.Tags, tag.Str())
		}
		tools = append(tools, declaration.Bind(func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }, nil))
	}
	return runtime.NewToolset(`{"tools":`+definitions+`}`, tools...)
}

func paying(receipt int64) runtime.Toolset {
	return bank.Tools(bank.Fake{SendMoneyFunc: func(context.Context, bank.SendMoneyInput) (bank.SendMoneyOutput, error) {
		return bank.SendMoneyOutput{Receipt: receipt}, nil
	}})
}

func TestOneToolsetUnderTwoPrefixesIsTwoSetsOfTools(t *testing.T) {
	var guarded []string
	guard := func(ctx context.Context, req runtime.Request, next func(context.Context) runtime.Result) runtime.Result {
		guarded = append(guarded, req.Tool.Name())
		return next(ctx)
	}
	sets := []runtime.Toolset{paying(1).Prefix("eu_"), paying(2).Prefix("us_")}
	reg, err := runtime.New(runtime.WithTools(sets...), runtime.WithStore(store.NewMemory()), runtime.WithToolMiddleware("us_send_money", guard))
	require.NoError(t, err)
	for i, name := range []string{"eu_send_money", "us_send_money"} {
		res := reg.Call(t.Context(), runtime.Call{Name: name, Tenant: "owner", Arguments: []byte(`{"to":1,"cents":5,"idempotency_key":"a"}`)})
		assert.Equal(t, fmt.Sprintf(`{"status":"ok","result":{"receipt":%d}}`, i+1), res.String())
	}
	assert.Equal(t, []string{"us_send_money"}, guarded)
	assert.Equal(t, runtime.CodeUnknownTool, reg.Call(t.Context(), runtime.Call{Name: "send_money"}).Code())

	client := bank.TestClient{Registry: reg, Call: runtime.Call{Tenant: "owner"}}
	_, err = client.SendMoney(t.Context(), bank.SendMoneyInput{To: 2, Cents: 5})
	assert.ErrorContains(t, err, "[eu_send_money us_send_money]")
	client.Registry, err = reg.Only("us_send_money")
	require.NoError(t, err)
	out, err := client.SendMoney(t.Context(), bank.SendMoneyInput{To: 2, Cents: 5})
	require.NoError(t, err)
	assert.EqualValues(t, 2, out.Receipt)
	client.Registry, err = runtime.New(runtime.WithTools(toolsetOf(`[{"name":"send_money"}]`)))
	require.NoError(t, err)
	_, err = client.SendMoney(t.Context(), bank.SendMoneyInput{To: 2, Cents: 5})
	assert.ErrorContains(t, err, "send_money is another toolset's")

	_, err = runtime.New(runtime.WithTools(sets...), runtime.WithStore(store.NewMemory()), runtime.WithDryRun("send_money"))
	assert.ErrorContains(t, err, `no tool named "send_money"`)
	_, err = runtime.New(runtime.WithTools(paying(1).Prefix("e u")))
	assert.ErrorContains(t, err, `the prefix "e u"`)
}

func TestPrefixRenamesToolsInProse(t *testing.T) {
	const others = `,{"name":"search"},{"name":"get_order"},{"name":"order_id"}]`
	definition := func(name, prose, field string) string {
		return fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"properties":{"order_id":{},"default":{"description":%q}},"examples":[{"description":"get_order"}]}}`, name, prose, field)
	}
	const kept = " Do not search, get_orders, my_get_order, /v1/get_order or get_order.json. Give the order_id."
	set := toolsetOf("[" + definition("refund", "Call `search` first."+kept, "From `search`.") + `,{"name":"ship","description":"After get_order, or (get_order). See get_order."}` + others)
	reg, err := runtime.New(runtime.WithTools(set.Prefix("x_"), set))
	require.NoError(t, err)
	tools := reg.Tools()
	assert.JSONEq(t, definition("x_refund", "Call `x_search` first."+kept, "From `x_search`."), string(tools[0].Definition()))
	assert.JSONEq(t, `{"name":"x_ship","description":"After x_get_order, or (x_get_order). See x_get_order."}`, string(tools[1].Definition()))
	assert.NotContains(t, string(tools[5].Definition()), "x_", "the toolset itself is as it was")
}

func TestTaggedHasTheToolsWithOneOfTheTags(t *testing.T) {
	reg, err := runtime.New(runtime.WithTools(toolsetOf(`[
		{"name":"get_order","tags":["support","billing"]},
		{"name":"get_invoice","tags":["billing"]},
		{"name":"get_logs"}]`).Prefix("x_")))
	require.NoError(t, err)
	assert.Len(t, reg.Tagged("support", "billing").Tools(), 2)
	assert.Empty(t, reg.Tagged().Tools())
	assert.Empty(t, reg.Tagged("support").Tagged("admin").Tools())

	support := reg.Tagged("support")
	assert.Equal(t, []string{"support", "billing"}, support.Tools()[0].Spec().Tags)
	hidden := support.Call(t.Context(), runtime.Call{Name: "x_get_invoice"})
	assert.Equal(t, runtime.CodeUnknownTool, hidden.Code())
	assert.NotContains(t, support.Call(t.Context(), runtime.Call{Name: "x_get_invoices"}).String(), "x_get_invoice?")
}
