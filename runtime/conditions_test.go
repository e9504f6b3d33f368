package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

func TestACallThatMayMeetAConditionWaits(t *testing.T) {
	const dateTime = `string @format("date-time")`
	for _, c := range []struct{ input, when, asked, free string }{
		{`time.Time`, `=~"^2028-01-01"`, `"2028-01-01T00:30:00+01:00" "2027-12-31T23:30:00Z" "2028-01-02T04:00:00Z"`, `"2027-12-31T09:00:00Z"`},
		{`time.Time`, `time.Time & =~"^2028-01-01"`, `"2027-12-31T23:30:00Z"`, `"2028-01-03T00:00:00Z"`},
		{`time.Time`, `=~"T03:00:00.000\\+00:00"`, `"2028-01-01T03:00:00.000+00:00" "2028-01-01T03:00:00Z"`, `"2028-01-01T03:00:00.0001Z"`},
		{dateTime, `=~"T0[0-5].*\\+05:30$"`, `"2028-01-01T03:00:00+05:30" "2028-01-01t21:30:00z"`, `"2028-01-01T03:00:00Z"`},
		{dateTime, `=~"T0[0-5].*Z$"`, `"2028-01-01T07:00:00+02:00"`, `"2028-01-01T01:00:00+02:00" "2028-01-01T12:00:00Z"`},
		{`string @format(time)`, `=~"^09.*\\+01:00"`, `"08:15:00Z" "03:15:00-05:00"`, `"09:15:00Z"`},
		{`_`, `"2028-01-01T00:30:00+01:00"`, `"2027-12-31T23:30:00Z"`, `"2028-01-01T00:30:00Z"`},
		{`time.Time`, `matchN(1, [=~"^2028-01-01", =~"^2028-01-02"])`, `"2028-01-01T23:00:00Z"`, `"2028-02-01T23:00:00Z"`},
		{
			`{a!: ` + dateTime + `, b!: ` + dateTime + `}`, `{a: string, b: >a}`,
			`{"a":"2028-01-01T00:00:00Z","b":"2028-01-01T00:00:00.5Z"}`, `{"a":"2028-01-02T00:00:00Z","b":"2028-01-01T00:00:00Z"}`,
		},
		{`_`, `[...>100] & list.UniqueItems()`, `[1e999,2e999] [9007199254740992,9007199254740993]`, `[101,101]`},
		{
			`_`, `{a: number, b: number & >a}`,
			`{"a":1e999,"b":2e999} {"a":-1e999,"b":-1e998} {"a":9007199254740992,"b":9007199254740993} {"a":0,"b":1e-999}`, `{"a":0.1,"b":0.10}`,
		},
		{`_`, `{a: int, b: int & >a}`, `{"a":1e998,"b":1e999}`, `{"a":2,"b":1}`},
	} {
		set := testdefs.Load(t, fmt.Sprintf("tools: act: {\neffect: \"idempotent_write\"\ninput: {v!: %s}\napproval: when: v: %s\n}", c.input, c.when))
		tool := check.Tool(set.Tools[0], func(context.Context, json.RawMessage) (json.RawMessage, error) { return json.RawMessage(`{}`), nil }, nil)
		reg, err := runtime.New(runtime.WithStore(store.NewMemory()), runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"act"}]}`, tool)))
		require.NoError(t, err)
		for want, values := range map[string]string{runtime.CodeApprovalRequired: c.asked, "": c.free} {
			for _, v := range strings.Fields(values) {
				result := reg.Call(t.Context(), runtime.Call{Name: "act", Arguments: fmt.Appendf(nil, `{"idempotency_key":%q,"v":%[1]s}`, v), Tenant: "ann"})
				assert.Equal(t, want, result.Code(), "%s against %s", v, c.when)
			}
		}
	}
}
