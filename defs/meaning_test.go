package defs_test

import (
	"fmt"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
)

const callOfT = "\ntools: call: {effect: \"read\", input: #T}"

// Each row is a package that defines #T, and values on which toolgen must agree
// with CUE: first one that is valid, then one that is not, then any more.
var agreements = [][]string{
	// Closedness.
	{`#F: {status?: string, owner?: string}, #P: {status?: string}, #T: {#F & #P, page?: int}`, `{"status":"x","page":1}`, `{"owner":"x"}`},
	{`#O: {id?: int, at?: string}, #T: #O, #T: close({id?: _})`, `{"id":1}`, `{"at":"x"}`},
	{`#M: {[=~"^a"]: int}, #T: #M & {[string]: >0}`, `{"ab":1}`, `{"b":1}`, `{"a":0}`},
	{`#C: {n?: int}, #T: #C & {[string]: >0}`, `{"n":1}`, `{"m":1}`, `{"n":0}`},
	{`#A: {a?: int}, #B: {l!: [...{t!: int, #A}] & list.MinItems(1)}, #T: {#B, m?: int}`, `{"l":[{"t":1,"a":2}]}`, `{"l":[]}`},
	{`#Some: struct.MinFields(1), #T: #Some & {a?: int}`, `{"a":1}`, `{}`},
	{`#A: {b?: int, k?: string}, #B: {a?: int}, #P: {#A & #B}, #P: {k?: string}, #T: #P`, `{"k":"x"}`, `{"b":1}`},
	{`#A: {b?: int}, #B: {a?: int}, #P: {#A & #B}, #P: {b?: int}, #T: o!: #P & {b?: >0}`, `{"o":{"b":1}}`, `{"o":{"b":0}}`, `{"o":{"a":1}}`},
	{`#B: {l!: [...{t?: int}]}, #T: #B & {l!: [...{u?: int}]}`, `{"l":[{"t":1}]}`, `{"l":[{"u":1}]}`},
	{`#M: {l?: [...{x?: int, w?: int}]}, #P: {l?: [...{x?: int}]}, #T: p!: #M & #P`, `{"p":{"l":[{"x":1}]}}`, `{"p":{"l":[{"w":1}]}}`},
	{`#M: {l?: [...{x?: int, w?: int}]}, #T: #M & {l?: [...{x!: >0, ...}]}`, `{"l":[{"x":1,"w":1}]}`, `{"l":[{"x":1,"z":1}]}`},
	{`#M: {[string]: {x?: int, w?: int}}, #P: {[string]: {x?: int}}, #T: p!: #M & #P`, `{"p":{"k":{"x":1}}}`, `{"p":{"k":{"w":1}}}`},
	{`#M: {[=~"^a"]: int}, #N: {[=~"^a"]: >0}, #T: m!: #M & #N`, `{"m":{"a":1}}`, `{"m":{"a":0}}`, `{"m":{"b":1}}`},
	{`@experiment(explicitopen)|#B: {id?: int}, #T: {#B, ...}`, `{"id":1}`, `{"other":1}`},
	{`@experiment(explicitopen)|#B: {id?: int}, #T: {#B..., n?: int}`, `{"id":1,"n":2}`, `{"other":1}`},

	// Computed values.
	{`_a: [{name: "limit", type: *20 | int & <=100}], #T: {for f in list.Concat([_a, []]) {(f.name): f.type}}`, `{"limit":50}`, `{"limit":101}`, `{}`},
	{`_v: 1.10, #T: api!: "v\(_v)"`, `{"api":"v1.10"}`, `{"api":"v1.1"}`},
	{`_a: 5, _a: _b, _b: _a, #T: n!: int & <=_a & <=_b, #T: m?: _a`, `{"n":5,"m":5}`, `{"n":6}`, `{"n":1,"m":4}`},
	{`_l: *["a"] | [...string], _l: ["b"], #T: k!: or(_l)`, `{"k":"b"}`, `{"k":"a"}`},
	{`#Kind: #Any, #Any: #A | #B, #A: #Kind & "a", #B: #Kind & "b", #T: k!: #Kind`, `{"k":"b"}`, `{"k":"c"}`, `{"k":"a"}`},
	{`#Box: {#Of: _, #Of}, #T: n!: #Box & {#Of: int & >3, _}`, `{"n":4}`, `{"n":3}`},
	{`#T: {"null"!: int, true?: bool}`, `{"null":1}`, `{"null":null}`},
	{`#T: {null!: int}`, `{"null":1}`, `{}`},
	{`#T: {kinds: ["a", "b"], k!: or(kinds), if len(kinds) > 1 {n!: int}}`, `{"kinds":["a","b"],"k":"a","n":1}`, `{"kinds":["a","b"],"k":"a"}`},
	{`#T: {m!: string, for k in ["a", "b"] {if m == k {(k)!: int}}}`, `{"m":"a","a":1}`, `{"m":"a","b":1}`, `{"m":"b"}`, `{"m":"c"}`},
	{`#M: {[=~"^k[0-9]{3}$"]: [...{x?: int}]}, #T: m!: #M & {[string]: [...{y?: int}]}`, `{"m":{"k123":[{"x":1}]}}`, `{"m":{"k123":[{"y":1}]}}`},
	{`#M: {["a" | "b"]: {x?: int}}, #T: m!: #M & {[string]: {x?: >0, y?: int}}`, `{"m":{"a":{"x":1}}}`, `{"m":{"a":{"x":0}}}`, `{"m":{"b":{"y":1}}}`},
	{`#A: [...[...{x?: int}]], #T: m!: #A & [...[...{y?: int}]]`, `{"m":[[{"x":1}]]}`, `{"m":[[{"y":1}]]}`},

	// Tests against _|_.
	{`#P: {secret: false, ...}, _c: {name: secret: false, ssn: secret: true}, #T: column!: or([for k, c in _c if (c & #P) != _|_ {k}])`, `{"column":"name"}`, `{"column":"ssn"}`},
	{`_o: {a?: 1, b: 2}, #T: {if _o.a != _|_ {a!: int}, if _o.b != _|_ {b!: int}}`, `{"b":1}`, `{"a":1,"b":1}`},

	// Branches.
	{`#R: {#kind: "read", path!: string}, #W: {#kind: "wipe", wipe!: true}, #T: (#R | #W) & {#kind: "read"}`, `{"path":"x"}`, `{"wipe":true}`},
	{`#R: {_kind: "read", path!: string}, #W: {_kind: "wipe", wipe!: true}, #T: (#R | #W) & {_kind: "read"}`, `{"path":"x"}`, `{"wipe":true}`},
	{`#A: {a!: int}, #B: {b!: int, n?: int}, #T: (#A | #B) & {n?: >0}`, `{"a":1}`, `{"a":1,"n":1}`, `{"b":1,"n":0}`, `{"b":1,"n":1}`},
	{`#A: {k!: "a", x?: int}, #B: {k!: "b"}, #U: matchN(1, [#A, #B]), #T: #U & {k: "a"}`, `{"k":"a"}`, `{"k":"b"}`},
	{`#T: {k!: int, {l!: [...int]} | {l!: [...string]}}`, `{"k":1,"l":["a"]}`, `{"k":1,"l":[1,"a"]}`, `{"k":1,"l":[1]}`},
	{`#B: {_n: *100 | int, v!: int & <=_n, k!: string}, #T: #B & ({k: "free", _n: 50} | {k: "paid"})`, `{"k":"paid","v":70}`, `{"k":"free","v":70}`},
	{`#B: {_n: *100 | int, v!: int & <=_n}, #T: x!: (#B | null) & ({_n: 200} | null)`, `{"x":{"v":200}}`, `{"x":{"v":201}}`},
	{`#T: {a?: int, b?: int, matchN(1, [{a!: >0}, {b!: >0}])}`, `{"a":1}`, `{"a":0}`},
	{`#T: x: {a!: int} | *{}`, `{}`, `{"x":{"b":1}}`, `{"x":{}}`},
	{`#T: x: *[] | [string, ...string]`, `{"x":[]}`, `{"x":[1]}`, `{"x":["a"]}`},

	{`#U: {a!: int} | {b!: int}, #T: {#U, _most: 3, let Small = int & <=_most, n?: null | Small}`, `{"a":1,"n":3}`, `{"b":1,"n":4}`, `{"b":1,"n":null}`},
	{`#U: {a!: int} | {b!: int}, #T: {#U, #n: int & <3, l?: [...#n], m?: [string]: #n}`, `{"a":1,"l":[2]}`, `{"b":1,"l":[3]}`, `{"b":1,"m":{"k":3}}`},
	{`#T: {{a!: int, _n: <2} | {b!: int}, _n: int, l?: [...{x!: _n}]}`, `{"b":1,"l":[{"x":2}]}`, `{"a":1,"l":[{"x":2}]}`},

	// Rules across fields.
	{`#T: {min?: int, max?: int, if min != _|_ && max != _|_ {max: >=min}}`, `{"min":1,"max":1}`, `{"min":2,"max":1}`, `{"min":2}`, `{"max":1}`},
	{`#T: {min?: int, max?: int, if min != _|_ {max?: >=min}}`, `{"min":1}`, `{"min":2,"max":1}`, `{"max":1}`},
	{`#T: {min!: int, max: (*0 | int) & >=min}`, `{"min":0}`, `{"min":5,"max":4}`},
	{`_on: true, #T: {m!: bool, x?: int, if _on && m {x!: _}}`, `{"m":false}`, `{"m":true}`},
	{`#N: {name: =~"^a", n?: int}, #T: m!: [K=string]: #N & {name: K}`, `{"m":{"ab":{}}}`, `{"m":{"b":{}}}`},
	{`#T: m!: [Name=string]: {name: Name, n!: int}`, `{"m":{"a":{"n":1}}}`, `{"m":{"a":{"name":"b","n":1}}}`},
}

func packageOf(row string) string {
	head, body, ok := strings.Cut(row, ")|")
	if !ok {
		return withImports(row)
	}
	return head + ")\n" + withImports(body)
}

func TestAPackageMeansWhatCUESays(t *testing.T) {
	for _, row := range agreements {
		t.Run(row[0], func(t *testing.T) {
			text := packageOf(row[0]) + callOfT
			checker := check.New(mustLoad(t, text).Tools[0].Input)
			ctx := cuecontext.New()
			definition := ctx.CompileString(text).LookupPath(cue.ParsePath("#T"))
			for i, value := range row[1:] {
				err := definition.Unify(ctx.CompileString(value)).Validate(cue.Concrete(true))
				require.True(t, i > 1 || (err == nil) == (i == 0), "CUE on %s: %v", value, err)
				assert.Equal(t, err == nil, checker.Check(model.Value(value)) == nil, value)
			}
		})
	}
}

func TestWhatCannotMeanThatIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`#T: {from!: int, to!: int, let span = to - from, _ok: span & <=100}`:                                            "to is only known during a call",
		`#T: {a: *1 | int, _t: bool, if _t {b!: int}} & {a: _, _t: a > 0}`:                                               "a is only known during a call",
		`#T: {m!: bool, x?: int, _t: m == true, if _t {x!: _}} & {_t: true}`:                                             "is a condition, and is constrained too",
		`#T: {n: *1 | int, l!: [...int] & list.MaxItems(n)}`:                                                             "n is only known during a call",
		`#T: {k: *"a" | string, (k)!: int}`:                                                                              "k is only known during a call",
		`#T: {o: {a: 1, ...}, n!: int & <=len(o)}`:                                                                       "o is only known during a call",
		`_s: {a: 1}, _t: {a: 1}, #T: o!: {if list.Contains([_s], _t) {a?: int}, b?: int}`:                                "would refuse the field a",
		`#M: {[=~"^x-"]: string}, #T: m!: #M & {[=~"^x-secret"]: _|_}`:                                                   "different patterns of names",
		`#M: {[=~"^a"]: int}, #N: {[=~"z$"]: >0}, #T: m!: #M & #N`:                                                       "different patterns of names",
		`_ok: ([1] & list.MinItems(2)) != _|_, #T: {if _ok {k!: int}}`:                                                   `toolgen would admit {"k":`,
		`_ok: ([1] & list.MinItems(2)) != _|_, #T: {e!: =~"^a" & =~"^.b", p?: {if _ok {k!: int}, n?: int}}`:              `toolgen would admit {"k":`,
		`#A: {k!: "x" | "y", a!: 2 | 3, if k == "y" {b!: int}}, #T: #A & {a!: int, b?: int & >=a}`:                       "field not allowed",
		`#A: c?: null | {k!: "x" | "y", a?: int, if k == "x" {a!: _}}, #B: c?: [...int], #T: #A & #B`:                    "with the rest of the type",
		`#U: {k!: "x"} | {k!: "y"}, #M: {k?: string, b?: int} & struct.MaxFields(2), #T: {#U & #M & {b!: int}, b?: int}`: "field not allowed",
		`#A: {a?: int}, #B: {a?: int, k?: int} & struct.MaxFields(2), #C: {#A & #B, k?: int}, #T: #C & {}`:               "would refuse the field k",
		`#T: X={a?: int, _n: len(X) & <1}`:                                                                               "X is only known during a call",
		`#B: {by!: "post" | "mail"}, #T: #B & {by: _, if by == "post" {zip?: string}}`:                                   "zip is not allowed",
		`#T: {k!: string, _n: *100 | int, if k == "free" {_n: 50}, v!: int & <=_n}`:                                      "only regular fields",
		`#M: {[=~"^k" & =~"z$"]: {x?: int}}, #T: m!: #M & {[string]: {y?: int}}`:                                         "cannot be joined for these names",
		`#A: [...[{x?: int}]], #T: m!: #A & [...[{y?: int}]]`:                                                            "toolgen would admit",
		`#A: [string]: ([{x?: int}]), #T: m!: #A & {[string]: ([{y?: int}])}`:                                            "toolgen would admit",
		`#T: x!: number & <1e100001`:                                                                                     "1e100001 is out of range",
		`#T: {coupon?: string, let C = coupon, payment!: {if C != _|_ {code!: string}}}`:                                 "not a field of the struct that this if is in",
		`#T: {min!: int, max: *0 | int & >=min}`:                                                                         "the default too",
		`#T: {a?: int, b?: int, m!: bool, if m {b?: >=a}}`:                                                               "a comparison cannot depend on m",
		`#T: {primary!: string, others!: [!=primary]: int}`:                                                              "primary is only known during a call",
		`#T: m!: [K=string]: {path: "/\(K)"}`:                                                                            "cannot depend on their key",
		`#A: {street!: string}, #T: s!: #A.street`:                                                                       "required field missing",
		`@experiment(aliasv2)|#T: {}`:                                                                                    "the experiment aliasv2 is not supported",
		`#C: {max: int, region: "eu" | "us"}, _c: #C & {max: 5, region: "mars"}, #T: {}`:                                 `conflicting values "eu" and "mars"`,
		`_policy: {for n, t in tools {(n): t.effect & "destructive"}}, #T: {}`:                                           "_policy.call: conflicting values",
		`_l: [1], #T: {if true {l!: [...int] & {if true {list.Contains(9)}}}, _unused: _l}`:                              "list.Contains",
	} {
		t.Run(text, func(t *testing.T) {
			_, err := loadText(packageOf(text) + callOfT)
			var problems model.Diagnostics
			require.ErrorAs(t, err, &problems)
			assert.ErrorContains(t, err, want)
			assert.Positive(t, problems[0].Pos.Line)
		})
	}
}

func TestNoSettingTakesAnArgumentsDefaultForItsValue(t *testing.T) {
	const tool = `tools: call: _base & {effect: "idempotent_write", input: {n: *1 | int, f?: bool, o: k: *"a" | "b", most: 3}, %s}, _base: {}`
	for _, settings := range []string{
		`approval: input.n > 5`, `if input.f != _|_ {approval: true}`, `approval: when: n: >input.n`, `http: "GET /o/\(input.o.k)"`,
		`_n: input["n"], approval: _n > 5`, `name: input.o.k`, `errors: GONE: details: n!: int & <=input.n`, `output: k!: "x-\(input.o.k)"`,
	} {
		_, err := loadText(withImports(fmt.Sprintf(tool, settings)))
		assert.ErrorContains(t, err, "is only known during a call", settings)
	}
	_, err := loadText(withImports(`#In: {n: *1 | int}, tools: call: {effect: "idempotent_write", input: #In, approval: #In.n > 5}`))
	assert.ErrorContains(t, err, "input.n is only known during a call")
	for _, settings := range []string{
		`output: {input, k!: input.o.k}`, `retries: input.most`, `description: "Gives \(input.n) by default."`, `if input.other != _|_ {approval: true}`, `_policy: input.n & int`,
		`tags: [for name, _ in input.o {name}]`,
	} {
		_, err := loadText(withImports(fmt.Sprintf(tool, settings)))
		assert.NoError(t, err, settings)
	}
}

func TestARuleThatTwoPartsHaveStandsOnce(t *testing.T) {
	const part = `{a?: int, b?: int & >a, if a != _|_ {b!: _}}`
	input := mustLoad(t, withImports(`#A: `+part+`, #B: `+part+`, #T: #A & #B`)+callOfT).Tools[0].Input.Resolve()
	assert.Len(t, input.Conditionals, 1)
	assert.Len(t, input.Comparisons, 1)
}

func TestTheDefaultBranchComesFirst(t *testing.T) {
	set := mustLoad(t, withImports(`#H: {port: *80 | int, path?: string}, #G: {port: *9090 | int, service?: string}, #T: target!: #H | *#G`)+callOfT)
	assert.Equal(t, "{target!: (#G | #H)}", describe(set.Tools[0].Input.Resolve()))
}

func TestAHelperInABranchKeepsItsAttributes(t *testing.T) {
	input := mustLoad(t, inputFile(`{a!: int} | {b!: int}, _s: #Secret, s?: _s ; #Secret: string @pii()`)).Tools[0].Input
	assert.Equal(t, "({a!: integer, s?: #Secret pii} | {b!: integer, s?: #Secret pii})", describe(input))
}

func TestALongEnumIsReadAsAShortOneIs(t *testing.T) {
	for _, n := range []int{3, 300} {
		union := "null |\n// First.\n\"a.b\" |\n*\"c\" |\n" + chain(n, `"vTHIS" |`) + "7"
		set := mustLoad(t, inputFile(`all: #E, some!: #E & =~"^v[12]$", dotted!: #E & ("a.b" | "v0") ; #E: `+union))
		input, all := set.Tools[0].Input, set.Definitions[0].Type
		assert.Equal(t, model.Value(`"c"`), input.Field("all").Default)
		assert.Equal(t, []string{"v1", "v2"}, model.Texts(input.Field("some").Type.Enum))
		assert.Equal(t, []string{"a.b", "v0"}, model.Texts(input.Field("dotted").Type.Enum))
		assert.Equal(t, []string{"a.b", "c", "v0"}, model.Texts(all.Branches[0].Enum[:3]))
		assert.Len(t, all.Branches[0].Enum, n+2)
		assert.Equal(t, "First.", all.Branches[0].EnumDocs[`"a.b"`])
		assert.True(t, all.Nullable)
		assert.NotEmpty(t, check.Value(all, `"axb"`))
	}
}

func TestThePackageMayBeAUnion(t *testing.T) {
	input := mustLoad(t, inputFile(`name!: #Name ; {a!: int} | {b!: int}, #Name: =~"^n"`)).Tools[0].Input
	assert.Equal(t, "{name!: #Name}", describe(input))
}

func TestBytesAreBase64(t *testing.T) {
	checker := check.New(mustLoad(t, inputFile("b!: bytes")).Tools[0].Input)
	assert.Empty(t, checker.Check(`{"b":"aGk="}`))
	assert.NotEmpty(t, checker.Check(`{"b":"hi!"}`))
}

func TestImportsAreAsCUEBuildsThem(t *testing.T) {
	extract(t, `
-- cue.mod/module.cue --
module: "example.com/shop"
language: version: "v0.17.0"
-- conf/conf.cue --
@extern(embed)
package conf
limits: {max: *1000 | int} @embed(file=limits.json)
-- conf/limits.json --
{"max": 10}
-- conf/next.cue --
@if(!stable)
package conf
#Next: "soon"
-- conf/stable.cue --
@if(stable)
package conf
#Next: "never"
-- either/either.cue --
package either
{a!: int} | {b!: int}
#Name: =~"^n"
-- tools.cue --
package shop
import ("example.com/shop/conf", "example.com/shop/either")
tools: call: {effect: "read", input: {n!: int & <=conf.limits.max, next!: conf.#Next, name!: either.#Name}}
`)
	set, err := defs.Load(".")
	require.NoError(t, err)
	assert.Equal(t, "{n!: integer <=10, next!: #Next, name!: #Name}", describe(set.Tools[0].Input))
	assert.Equal(t, `string in ["soon"]`, describe(set.Definitions[0].Type))
}

func TestTheLimitOnValuesCanBeSet(t *testing.T) {
	text := inputFile("a!: or([for a in _r for b in _r {a*100 + b}]) ; _r: list.Range(0, 20, 1)")
	mustLoad(t, text)
	t.Setenv("TOOLGEN_MAX_VALUES", "500")
	_, err := loadText(text)
	assert.ErrorContains(t, err, "the limit is 500")
}

func TestALargePackageCanBeNarrowed(t *testing.T) {
	web := chain(60, "#TTHIS: {n?: int, a?: string | #TNEXT, b?: null | #TNEXT}") + "#T60: {back?: #T0}"
	input := mustLoad(t, inputFile("x!: #T0 & {a!: {n!: >0}} ; "+web)).Tools[0].Input
	assert.Equal(t, "{x!: {n?: integer, a!: {n!: integer >0, a?: (string | #T2), b?: #T2 nullable}, b?: #T1 nullable}}", describe(input))
}
