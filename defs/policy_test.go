package defs_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
)

func TestPolicyKeys(t *testing.T) {
	set := mustLoad(t, `package p
		toolgen: upstream: command: ["serve", "-v", "-v"]
		tools: pay: {
			effect: "non_idempotent_write", atomic: true, answer_within: "45s", max_result_bytes: 4096
			tags: ["billing"], requests: ["pay this"], approval: by: "other"
			identity: ["card", "iban", "amount"]
			input: {card!: string, amount!: int} | {iban!: string, amount!: int}
		}
		tools: get: {effect: "read", answer_within: "45s"}`)
	pay := set.Tools[0]
	assert.Equal(t, []string{"serve", "-v", "-v"}, set.Options.Upstream.Command)
	assert.Equal(t, []any{true, 45 * time.Second, 4096, []string{"billing"}, []string{"pay this"}, true, true},
		[]any{pay.Atomic, pay.AnswerWithin, pay.MaxResultBytes, pay.Tags, pay.Requests, pay.Approval, pay.ApprovalByOther})
	assert.Nil(t, pay.ApprovalWhen)
	assert.Zero(t, set.Tools[1].AnswerWithin)
}

func TestApprovalWhen(t *testing.T) {
	when := mustLoad(t, `package p
		#Large: {n: >500}
		tools: pay: {
			effect: "idempotent_write"
			approval: when: #Large | {to: country: !="CH"} | {note?: _|_, urgent: true}
			input: {n?: int, to?: {country!: string, city?: string}, note?: string, urgent?: bool}
		}`).Tools[0].ApprovalWhen
	require.NotNil(t, when)
	for input, needed := range map[model.Value]bool{
		`{}`: false, `{"n":500}`: false, `{"n":501,"note":"x"}`: true,
		`{"to":{"country":"CH"}}`: false, `{"to":{"country":"FR","city":"Lyon"}}`: true,
		`{"urgent":true}`: true, `{"urgent":true,"note":"x"}`: false,
	} {
		assert.Equal(t, needed, len(check.Value(when, input)) == 0, input)
	}
}

func TestApprovalComparesIntegersExactly(t *testing.T) {
	for _, c := range [][3]string{
		{"int", "!=1234567890123456789", "1234567890123456790"},
		{"int", ">9007199254740992", "9007199254740993"},
		{"uint64", "int & >5", "18446744073709551615"},
		{"number", "int & >5", "1e30"},
		{"[...int]", "[...>9007199254740992]", "[9007199254740993]"},
	} {
		tool := mustLoad(t, `package p
			tools: pay: {effect: "idempotent_write", input: n!: `+c[0]+`, approval: when: n: `+c[1]+`}`).Tools[0]
		assert.Empty(t, check.Value(tool.ApprovalWhen, model.Value(`{"n":`+c[2]+`}`)), c)
	}
}

func approvalOf(field, when string) (*model.Toolset, error) {
	return loadText(withImports(`tools: pay: {effect: "idempotent_write", input: x!: ` + field + `, approval: when: ` + when + `}`))
}

func TestApprovalOfAllButNull(t *testing.T) {
	set, err := approvalOf("string | null", "x: !=null")
	require.NoError(t, err)
	assert.Empty(t, check.Value(set.Tools[0].ApprovalWhen, `{"x":"a"}`))
	assert.NotEmpty(t, check.Value(set.Tools[0].ApprovalWhen, `{"x":null}`))

	_, err = approvalOf("string", `x: =~"a" | >5`)
	assert.ErrorContains(t, err, "x can never meet this condition")
}

func TestAnOptionalFieldInAConditionIsRefused(t *testing.T) {
	_, err := approvalOf("int", "x?: >5")
	assert.ErrorContains(t, err, "a field in a condition cannot be optional")
}

func TestHostFields(t *testing.T) {
	tool := mustLoad(t, `package p
		_common: account: string @host()
		#In: {tenant!: string @host(), account!: _common.account, id!: int}
		tools: get: {effect: "read", input: #In, output: account!: _common.account, examples: [{input: id: 1}]}`).Tools[0]
	assert.Equal(t, []string{"true", "true", "false"}, each(tool.Input.Resolve().Fields, func(f *model.Field) string { return strconv.FormatBool(f.Host) }))
	assert.False(t, tool.Output.Fields[0].Host)
}

func TestBoundTypes(t *testing.T) {
	input := mustLoad(t, `package p
		#ID: string @go(type="github.com/google/uuid".UUID)
		tools: get: {effect: "read", input: {
			id!: #ID
			a!: string @go(,type="net/netip".Addr)
			b?: int @go(Wait, type=time.Duration)
			c!: [...{string, @go(type="net/netip".Prefix)}]
		}}`).Tools[0].Input
	bound := []*model.Type{input.Field("id").Type.Def.Type, input.Field("a").Type, input.Field("b").Type, input.Field("c").Type.Items}
	assert.Equal(t, []string{"github.com/google/uuid UUID", "net/netip Addr", "time Duration", "net/netip Prefix"},
		each(bound, func(t *model.Type) string { return t.Bound.Path + " " + t.Bound.Name }))
	assert.Equal(t, "Wait", input.Field("b").GoName)
}

func TestATeamRenamesAToolAndHidesAnArgument(t *testing.T) {
	const imported = `package p
		tools: post_refunds: {effect: "idempotent_write", input: {id!: string, notify?: bool}, http: {request: "POST /refunds", arguments: notify: in: "query"}}
		`
	tool := mustLoad(t, imported+`tools: post_refunds: {name: "refund", input: notify?: _|_}`).Tools[0]
	assert.Equal(t, []string{"refund", "Refund", "{id!: string}"}, []string{tool.Name, tool.GoName, describe(tool.Input)})

	_, err := loadText(imported + `tools: other: {name: "post_refunds", effect: "read"}`)
	assert.ErrorContains(t, err, "post_refunds is also the name of the tool at")
}

func TestASettingCannotReadAnArgumentByAnotherName(t *testing.T) {
	const tool = `effect: "idempotent_write", input: n: *1 | int, `
	for _, text := range []string{
		`x: {` + tool + `approval: tools.x.input.n > 5}`,
		`x: {` + tool + `approval: x.input.n > 5}`,
		`x: {` + tool + `}, tools: [N=string]: approval: tools[N].input.n > 5`,
		`x: {` + tool + `if tools.x.input.n > 5 {approval: true}}`,
		`x: {` + tool + `}, tools: x: {if tools.x.input.n > 5 {approval: true}}`,
		`x: T={` + tool + `approval: T.input.n > 5}`,
		`x: {` + tool + `let I = input, approval: I.n > 5}`,
		`x: {` + tool + `_i: input, approval: (_i)["n"] > 5}`,
		`x: {` + tool + `let N = input.n, description: "\(N)", approval: N > 5}`,
	} {
		_, err := loadText("package p\ntools: " + text)
		assert.ErrorContains(t, err, "input.n is only known during a call", text)
	}
	for _, input := range []string{"tools.x.input", "T.input", "I"} {
		mustLoad(t, "package p\ntools: x: T={"+tool+`let I = input, title: "\(I.n) \(T.input.n)", output: n!: `+input+".n}")
	}
}
