package schema_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen/internal/schema"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

func tool(t *testing.T, body string) *model.Tool {
	t.Helper()
	return testdefs.Load(t, "tools: t: {\n"+body+"\n}").Tools[0]
}

func tree(data []byte) *jsontree.Node { return jsontree.MustParse(string(data)) }

func accepts(t *testing.T, s *jsontree.Node, instance string) bool {
	t.Helper()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(s.Compact()))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", document))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(instance))
	require.NoError(t, err)
	return compiled.Validate(value) == nil
}

func TestEachConstraintIsAKeywordAndProse(t *testing.T) {
	for _, c := range []struct{ field, prose, valid, invalid string }{
		{`: *10 | int & >=1 & <=50`, `1 to 50. Default 10.`, `50`, `51`},
		{`!: number & >0 & <=1`, `Greater than 0 and at most 1.`, `0.5`, `0`},
		{`!: int & math.MultipleOf(2) & !=4`, `A multiple of 2. Not 4.`, `6`, `4`},
		{`!: "a" | "b" | "c"`, `One of "a", "b" or "c".`, `"c"`, `"d"`},
		{`!: null | strings.MinRunes(1) & !~"x+"`, "At least 1 character. Does not match `x+`. May be null.", `null`, `"x"`},
		{`!: strings.HasPrefix("a.") & strings.HasSuffix("z")`, `Starts with "a.". Ends with "z".`, `"a.z"`, `"abz"`},
		{`!: =~#"^\d{2}$"# @example("42")`, "Matches `^[0-9]{2}$`. For example \"42\".", `"42"`, `"4"`},
		{`!: string @format(date)`, `A date such as 2030-01-31.`, `"2030-01-31"`, `1`},
		{`!: [...strings.MaxRunes(2)] & list.MaxItems(3) & list.UniqueItems()`, `At most 3 items. No duplicates. Each item: at most 2 characters.`, `["a"]`, `["abc"]`},
		{`!: [int & >=0, string]`, `Exactly 2 items. In order: an integer (at least 0), a string.`, `[1,"a"]`, `[1,"a",2]`},
		{`!: {[=~"^k"]: uint, struct.MaxFields(2)}`, `At most 2 keys. Each key: starts with "k". Each value: at least 0.`, `{"k":1}`, `{"j":1}`},
		{`!: {a?: string, [=~"^k"]: int}`, `Each other key: starts with "k".`, `{"a":"","k":1}`, `{"j":1}`},
		{`!: "all" | int & >=1`, `Either "all" or an integer (at least 1).`, `"all"`, `0`},
		{`!: [...string] | [...int]`, `Either a list of strings or a list of integers.`, `[1]`, `[1,"a"]`},
		{`!: {kind!: "a"} | {kind!: "b", n!: int}`, `Either an object with kind "a" or an object with kind "b".`, `{"kind":"a"}`, `{"kind":"b"}`},
		{`!: matchN(1, [int & <5, int & >2])`, `Fits exactly one of: an integer (less than 5) or an integer (greater than 2).`, `1`, `3`},
		{`!: {a?: int, b?: int, matchN(1, [{a!: _}, {b!: _}])}`, `Give exactly one of a or b.`, `{"a":1}`, `{}`},
		{`!: {a?: int, b?: int, matchN(<=1, [{a!: _}, {b!: _}])}`, `Give at most one of a or b.`, `{}`, `{"a":1,"b":1}`},
		{`!: {a?: int, b?: int, c?: int, matchN(2, [{a!: _}, {b!: _}, {c!: _}])}`,
			`Give at least one of (a and b), (a and c) or (b and c). Do not give (a, b and c).`, `{"a":1,"c":1}`, `{"a":1,"b":1,"c":1}`},
		{`!: {m: *"x" | "y", a?: int, if m == "x" {a!: _}}`, `If m is "x", give a.`, `{"m":"y"}`, `{}`},
		{`!: {m?: "x" | "y", a?: int, if m != "x" {a?: _|_}}`, `Unless m is "x", leave out a.`, `{"m":"x","a":1}`, `{"a":1}`},
	} {
		defined := tool(t, `effect: "read", input: x`+c.field)
		input := tree(schema.Tool(defined)).Get("inputSchema")
		assert.Equal(t, c.prose, schema.Prose(defined.Input.Fields[0]))
		assert.True(t, accepts(t, input, `{"x":`+c.valid+`}`), c.field)
		assert.False(t, accepts(t, input, `{"x":`+c.invalid+`}`), c.field)
	}
}

func TestTool(t *testing.T) {
	got := tree(schema.Tool(tool(t, `
		description: "Book a room."
		effect: "non_idempotent_write", identity: ["from"], dry_run_argument: true
		input: {
			extra?: _
			from!: int
			// The last night.
			to!: int & >=from
		}
		examples: [{input: {from: 1, to: 2}}]`)))
	input := got.Get("inputSchema")
	assert.Equal(t, []string{"from", "to", "idempotency_key", "extra", "dry_run"}, input.Get("properties").Keys())
	assert.Equal(t, `{}`, input.Get("properties").Get("extra").String())
	assert.Equal(t, "The last night. Must be at least the value of from.", input.Get("properties").Get("to").Get("description").Str())
	assert.True(t, accepts(t, input, input.Get("examples").Items()[0].String()))
	assert.Equal(t, `{"readOnlyHint":false,"destructiveHint":false,"idempotentHint":false}`, got.Get("annotations").String())
	for _, reply := range []string{`{"status":"ok","result":{}}`, `{"status":"ok","replayed":true,"result":{}}`, `{"status":"dry_run","message":"Would book."}`} {
		assert.True(t, accepts(t, got.Get("outputSchema"), reply), reply)
	}
}

func TestNoArgumentsStillHasProperties(t *testing.T) {
	assert.Equal(t, `{"type":"object","properties":{},"additionalProperties":false}`, string(schema.Input(tool(t, `effect: "read"`))))
}

func TestAUnionAtTheRootIsOnePlainObject(t *testing.T) {
	defined := tool(t, `effect: "idempotent_write"
		input: {by!: "card", amount!: int & <=100, card!: string} | {by!: "bank", amount!: int & <=900, note?: string}`)
	published := tree(schema.Tool(defined))
	assert.Equal(t, `Give the arguments in one of these forms:
- by ("card"), amount (an integer (at most 100)) and card.
- by ("bank") and amount (an integer (at most 900)); optionally note.`, published.Get("description").Str())
	plain, exact := published.Get("inputSchema"), tree(schema.Input(defined))
	assert.Equal(t, []string{"type", "properties", "required", "additionalProperties"}, plain.Keys())
	assert.Equal(t, `["by","amount","idempotency_key"]`, plain.Get("required").String())

	const valid, mixed = `{"by":"bank","amount":500,"idempotency_key":"k"}`, `{"by":"card","amount":500,"idempotency_key":"k"}`
	assert.True(t, accepts(t, plain, valid))
	assert.True(t, accepts(t, exact, valid))
	assert.False(t, accepts(t, exact, mixed))
}

func TestRulesAtTheRootUseNoKeywordThatProvidersRefuse(t *testing.T) {
	input := tree(schema.Tool(tool(t, `effect: "read", input: {a?: int, b?: int, matchN(1, [{a!: _}, {b!: _}])}`))).Get("inputSchema")
	assert.NotContains(t, input.Keys(), "allOf")
	assert.NotContains(t, input.Keys(), "oneOf")
	assert.Equal(t, "Give exactly one of a or b.", input.Get("description").Str())
	assert.True(t, accepts(t, input, `{"a":1}`))
	assert.False(t, accepts(t, input, `{"a":1,"b":1}`))
}

func TestAComparisonThatTellsBranchesApartMakesNoValueInvalid(t *testing.T) {
	input := tree(schema.Tool(tool(t, `effect: "read", input: x!: matchN(1, [{[string]: int}, {lo!: int, hi!: int & >lo}])`))).Get("inputSchema")
	assert.True(t, accepts(t, input, `{"x":{"lo":3,"hi":3}}`))
	assert.False(t, accepts(t, input, `{"x":{"lo":"a"}}`))
}

func TestSmallRepeatsAreWrittenOut(t *testing.T) {
	set := testdefs.Load(t, `
		#Point: {x!: int}
		#Node: {from!: #Point, to!: #Point, kids?: [...#Node]}
		tools: t: {effect: "read", input: #Node, output: [...#Node]}`)
	published := tree(schema.Tool(set.Tools[0]))
	for _, side := range []string{"inputSchema", "outputSchema"} {
		assert.Equal(t, []string{"Node"}, published.Get(side).Get("$defs").Keys())
	}
	const node = `{"from":{"x":1},"to":{"x":2}`
	assert.True(t, accepts(t, published.Get("inputSchema"), node+`,"kids":[`+node+`}]}`))
	assert.False(t, accepts(t, published.Get("outputSchema"), `{"status":"ok","result":[`+node+`,"kids":[{}]}]}`))
}

func TestDoublingDefinitionsStaySmall(t *testing.T) {
	assert.Less(t, len(schema.Tool(testdefs.Load(t, testdefs.Doubling(40, "int")).Tools[0])), 1<<20)
}

func BenchmarkList(b *testing.B) {
	for _, tools := range []int{100, 1000} {
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			set := testdefs.Load(b, testdefs.Many(tools))
			for b.Loop() {
				schema.List(set)
			}
		})
	}
}

func TestCommentsOnConstantsArePublished(t *testing.T) {
	defined := tool(t, `effect: "read", input: {
		// How to sort.
		order!:
			// Oldest first.
			"asc" |
			"desc"
	}`)
	description := tree(schema.Input(defined)).Get("properties").Get("order").Get("description").Str()
	assert.Equal(t, "How to sort.\n\"asc\": Oldest first.", description)
	assert.Equal(t, "One of \"asc\" or \"desc\".\n\"asc\": Oldest first.", schema.Prose(defined.Input.Fields[0]))
}

func TestALongChainOfDefinitionsStaysLinear(t *testing.T) {
	sizes := func(links int) (list, words int) {
		source := fmt.Sprintf("tools: t: {effect: \"read\", input: x!: #D0}\n#D%d: >0\n", links)
		for i := range links {
			source += fmt.Sprintf("#D%d: [...#D%d] & list.MaxItems(2)\n", i, i+1)
		}
		set := testdefs.Load(t, source)
		return len(schema.List(set)), len(schema.Prose(set.Tools[0].Input.Fields[0]))
	}
	list, words := sizes(100)
	longList, longWords := sizes(800)
	assert.Less(t, longList, 10*list)
	assert.Equal(t, words, longWords)
}
