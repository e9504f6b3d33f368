package check_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
	"github.com/toolgen-dev/toolgen/runtime"
	"github.com/toolgen-dev/toolgen/runtime/store"
)

// echo serves one tool, t, whose result is its handler's input.
func echo(t *testing.T, tool string, options ...runtime.Option) func(arguments, host string) runtime.Result {
	t.Helper()
	declared := testdefs.Load(t, "tools: t: {\noutput: _\n"+tool+"\n}").Tools[0]
	bound := check.Tool(declared, func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }, nil)
	options = append(options, runtime.WithTools(runtime.NewToolset(`{"tools":[{"name":"t"}]}`, bound)), runtime.WithStore(store.NewMemory()),
		runtime.WithLogger(slog.New(slog.DiscardHandler)))
	reg, err := runtime.New(options...)
	require.NoError(t, err)
	return func(arguments, host string) runtime.Result {
		return reg.Call(t.Context(), runtime.Call{Name: "t", Arguments: []byte(arguments), HostArguments: []byte(host), Tenant: "u", Conversation: "c"})
	}
}

func TestNoArgumentsSetAHostField(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	var object func(depth int) string
	object = func(depth int) string {
		members := make([]string, random.IntN(3))
		for i := range members {
			key := pick("ask_id", "ASK_ID", "askId", "ask-id", `a\u0073k_id`, `as\u212a_id`, `a\u017fk_id`, "n", "kind", "inner", "arguments")
			value := pick(`"model"`, `"model"`, `"a"`, `1`, `null`)
			if depth > 0 && random.IntN(3) == 0 {
				value = object(depth - 1)
			}
			members[i] = `"` + key + `":` + value
		}
		text := "{" + strings.Join(members, ",") + "}"
		return pick(text, text, strconv.Quote(text))
	}
	for _, input := range []string{
		`{ask_id!: string @host(), n?: int, inner?: {ask_id?: string}}`,
		`{ask_id?: string @host(), ...}`,
		`{ask_id: *"default" | string @host(), [string]: _}`,
		`{ask_id!: string @host(), n!: int} | {inner?: _, ...}`,
		`{kind!: "a", ask_id?: null | string @host(), ...} | {kind!: "model", ...}`,
	} {
		call, ran := echo(t, `effect: "read", input: `+input), 0
		for range 3000 {
			arguments, host := object(2), pick(`{"ask_id":"host"}`, `{}`, ``)
			var reply struct {
				Result *struct { // as lax as encoding/json is about case
					Snake any `json:"ask_id"`
					Camel any `json:"askId"`
					Kebab any `json:"ask-id"`
				}
			}
			require.NoError(t, json.Unmarshal(call(arguments, host).JSON(), &reply))
			if got := reply.Result; got != nil {
				ran++
				require.Contains(t, []any{"host", "default", nil}, got.Snake, "%s with %s", input, arguments)
				require.Equal(t, []any{nil, nil}, []any{got.Camel, got.Kebab}, "%s with %s", input, arguments)
			}
		}
		assert.Greater(t, ran, 10, input)
	}
}

func TestAFaultOfTheHostEscalatesAndShowsTheModelNothing(t *testing.T) {
	var log bytes.Buffer
	call := echo(t, `effect: "read", input: {account!: =~"^acct_" @host(), n?: int}`, runtime.WithAudit(&log))
	for _, host := range []string{``, `{}`, `{"account":"secret"}`, `{"account":"acct_1","account":"acct_2"}`, `["secret"]`, `{"secret`} {
		for _, arguments := range []string{`{}`, `{"account":"acct_1"}`} {
			result := call(arguments, host)
			assert.Equal(t, runtime.CodeInvalidCall, result.Code(), host)
			assert.True(t, result.Escalate())
			assert.NotRegexp(t, "account|secret", result.String())
		}
	}
	assert.Contains(t, log.String(), "Call.HostArguments: /account is required")
	assert.NotContains(t, log.String(), "secret")
	assert.NotContains(t, call(`{"x":1}`, `{"account":"acct_1"}`).String(), "account")
}

func TestHostFieldsCountInIdentityAndAreRecordedMasked(t *testing.T) {
	var log bytes.Buffer
	call := echo(t, `effect: "non_idempotent_write", identity: "all", input: {account!: string @host(), phone?: string @host() @pii()}`, runtime.WithAudit(&log))
	pay := func(key, account string) string {
		return call(fmt.Sprintf(`{"idempotency_key":%q}`, key), fmt.Sprintf(`{"account":%q,"phone":"0207946"}`, account)).Code()
	}
	assert.Equal(t, []string{"", "", runtime.CodePossibleDuplicate}, []string{pay("k1", "a"), pay("k2", "b"), pay("k3", "a")})
	assert.NotEmpty(t, pay("k1", "c"), "a key is not replayed for another account")
	assert.Contains(t, log.String(), `"arguments":{"account":"a","phone":"[pii]"}`)
	assert.NotContains(t, log.String(), "0207946")
}

func TestAHostFieldCountsInAnIdentityThatDoesNotNameIt(t *testing.T) {
	call := echo(t, `effect: "non_idempotent_write", identity: ["isbn"], input: {isbn!: int, days?: int, member!: string @host()}`)
	lend := func(n int, member string) string {
		return call(fmt.Sprintf(`{"idempotency_key":"k%d","isbn":7,"days":%[1]d}`, n), fmt.Sprintf(`{"member":%q}`, member)).Code()
	}
	assert.Equal(t, []string{"", "", runtime.CodePossibleDuplicate}, []string{lend(1, "a"), lend(2, "b"), lend(3, "a")})
}

func TestAnOpenInputTakesNoFieldForAnExtraMember(t *testing.T) {
	call := echo(t, `effect: "destructive", approval: false, dry_run_argument: true, identity: "all", input: {
		status: *"open" | string, limit: *20 | int, min_price?: int, line1?: string, filter?: {colour?: string, ...}, ...
	}`, runtime.WithStrictArguments())
	for members, want := range map[string]string{
		`"arguments":{"status":"late","limit":5}`:                   `"/arguments","message":"is not a known field, and holds \"status\"`,
		`"input":"{\"limit\":5}"`:                                   `holds \"limit\"`,
		`"call":{"params":{"limit":5}}`:                             `holds \"limit\"`,
		`"Status":"late"`:                                           `did you mean \"status\"?`,
		`"limt":5`:                                                  `did you mean \"limit\"?`,
		`"minPrice":5`:                                              `did you mean \"min_price\"?`,
		`"dryRun":true`:                                             `did you mean \"dry_run\"?`,
		`"filter":{"color":"red"}`:                                  `"/filter/color","message":"is not a known field; did you mean \"colour\"?`,
		`"colour":"red"`:                                            `it belongs inside \"filter\"`,
		`"filter":{"colour":"red","limit":5}`:                       `holds \"limit\", which belongs beside it`,
		`"max_price":5,"line2":"a","meta":{"a":1}`:                  `"status":"ok"`,
		`"status":"late","job":{"status":"sorted"}`:                 `"status":"ok"`,
		`"metadata":{"status":"a"},"rules":[{"limit":1}],"timit":1`: `"status":"ok"`,
	} {
		assert.Contains(t, call(fmt.Sprintf(`{"idempotency_key":%q,%s}`, members, members), "").String(), want, members)
	}
}

func TestAnOpenInputRefusesArgumentsThatOnlyOtherToolsHave(t *testing.T) {
	call := echo(t, `effect: "idempotent_write", input: {...}`)
	for _, name := range []string{"dry_run", "dryRun"} {
		assert.Contains(t, call(`{"idempotency_key":"k","`+name+`":true}`, "").String(), "would not be honoured")
	}
	assert.Contains(t, echo(t, `effect: "read", input: {...}`)(`{"idempotency_key":"k"}`, "").String(), "would not be honoured")
	assert.False(t, call(`{"idempotency_key":"k","job":{"dry_run":true}}`, "").IsError())
}

func TestBrokenJSONIsQuotedToTheModelAndNotToTheRecord(t *testing.T) {
	var log bytes.Buffer
	result := echo(t, `effect: "read", input: path!: string @pii()`, runtime.WithAudit(&log))(`{"path":"D:\Work\plan.md"}`, "")
	assert.Contains(t, result.String(), `to send a backslash, write two`)
	assert.Contains(t, result.String(), `D:\\Work\\plan.md`)
	assert.Contains(t, log.String(), "backslash")
	assert.NotContains(t, log.String(), "Work")
}

func TestAForbiddenNameIsRefusedInAnyCaseAndLeftOutInSilence(t *testing.T) {
	call := echo(t, `effect: "read", input: {user_id?: int, role?: _|_, ...}`)
	assert.Contains(t, call(`{"Role":"admin"}`, "").String(), `could be taken for \"role\"`)
	assert.False(t, call(`{"roles":1,"user_ip":"192.0.2.1"}`, "").IsError())

	call = echo(t, `effect: "read", input: {...}, output: {id!: int, ssn?: _|_, ...}`)
	assert.Equal(t, `{"status":"ok","result":{"id":1}}`, call(`{"id":1,"ssn":"1"}`, "").String())
}

func TestADurationOrBytesSpeltAnotherWayAreTheSameAction(t *testing.T) {
	call := echo(t, `effect: "non_idempotent_write", identity: "all", input: {d?: time.Duration, b?: bytes}`)
	for i, c := range [][2]string{
		{`"d":"1h30m"`}, {`"d":"90m"`, runtime.CodePossibleDuplicate}, {`"d":"1h30m1s"`}, {`"d":"1h"`},
		{`"b":"YQ=="`}, {`"b":"YR=="`, runtime.CodePossibleDuplicate}, {`"b":"Yg=="`}, {`"b":""`},
	} {
		assert.Equal(t, c[1], call(fmt.Sprintf(`{"idempotency_key":"k%d",%s}`, i, c[0]), "").Code(), c[0])
	}
}
