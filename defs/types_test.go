package defs_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/check"
	"github.com/toolgen-dev/toolgen/defs/model"
)

// withImports makes a file of body, with the imports that it uses.
func withImports(body string) string {
	head := "package shop\n"
	if strings.Contains(body, " else ") {
		head = "@experiment(try)\n" + head
	}
	for _, name := range []string{"list", "math", "net", "strings", "struct", "time", "uuid"} {
		if strings.Contains(body, name+".") {
			head += "import \"" + name + "\"\n"
		}
	}
	return head + body + "\n"
}

func loadText(text string) (*model.Toolset, error) {
	return defs.LoadFiles("shop", map[string][]byte{"tools.cue": []byte(text)})
}

// inputFile makes a toolset of one input's fields. What follows " ; " goes at
// the top level.
func inputFile(fields string) string {
	fields, top, _ := strings.Cut(fields, " ; ")
	return withImports("tools: get: {\neffect: \"read\"\ninput: {\n" + fields + "\n}\n}\n" + top)
}

// lowerings are an input's fields, and the description of what they load as.
var lowerings = [][2]string{
	// Presence and defaults.
	{`a!: string, b?: bool, c: number, d: float, e!: _, f!: null`, `{a!: string, b?: boolean, c!: number, d!: number, e!: any, f!: null}`},
	{`a: *10 | int & >=1 & <=50`, `{a: integer >=1 <=50 = 10}`},
	{`a: int & >=1 & (*10 | _)`, `{a: integer >=1 = 10}`},
	{`a: *5 | float, b: *1.5 | number, c: *1.0 | int`, `{a: number = 5, b: number = 1.5, c: integer = 1}`},
	{`a: *false | bool, b: *true | false`, `{a: boolean = false, b: boolean = true}`},
	{`a: [...int], b: *[] | [...int], c: *["x"] | [...string]`, `{a!: [...integer], b: [...integer] = [], c: [...string] = ["x"]}`},
	{`a: *{n: 1} | {n!: int}, b: *{} | {...}, c: *1 | _`, `{a: {n!: integer} = {"n":1}, b: {...any} = {}, c: any = 1}`},
	{`a: *null | string, b: *"x" | null | string`, `{a: string nullable = null, b: string nullable = "x"}`},
	{`a: #S, b?: #S, c!: #S, d: *"y" | #S, e: #S | null ; #S: *"x" | "y"`, `{a: #S = "x", b?: #S, c!: #S, d: #S = "y", e: #S nullable = "x"} #S=string in ["x" "y"]`},
	{`a: #S & !="x" ; #S: *"x" | "y" | "z"`, `{a!: string as #S in ["y" "z"]} #S=string in ["x" "y" "z"]`},
	{`a: #N & <=20 ; #N: *10 | int & >=1`, `{a: integer as #N >=1 <=20 = 10} #N=integer >=1`},
	{`a: #N & (*20 | _) ; #N: *10 | int`, `{a: #N = 20} #N=integer`},
	{`a: _a & _b ; _a: *"x" | "y" | "z", _b: *"y" | "x"`, `{a!: string in ["x" "y"]}`},
	{`a: *0 | 0 | int & >=5`, `{a: (integer in [0] | integer >=5) = 0}`},
	{`a: *"auto" | int`, `{a: (string in ["auto"] | integer) = "auto"}`},
	{`a!: [...{n: *1 | int}]`, `{a!: [...{n: integer = 1}]}`},
	{`a: *#A | #B ; #A: {x?: int}, #B: {y?: int}`, `{a: (#A | #B) = {}} #A={x?: integer} #B={y?: integer}`},

	// Scalars.
	{`a!: >0 & <1, b!: int & >=1 & >3 & <=9 & <=20`, `{a!: number >0 <1, b!: integer >3 <=9}`},
	{`a!: int & >=-0.5 & <2.5, b!: int & <=1e30`, `{a!: integer >=0 <=2, b!: integer}`},
	{`a!: uint, b!: uint8 & <100, c!: uint64, d!: float64`, `{a!: integer >=0, b!: integer uint8 >=0 <100, c!: integer uint64 >=0 <=18446744073709551615, d!: number}`},
	{`a!: <=1K & >=0x10 & !=1_00 & !=2.50`, `{a!: number not [100 2.5] >=16 <=1000}`},
	{`a!: math.MultipleOf(0.01), b!: int & math.MultipleOf(5)`, `{a!: number multiple [0.01], b!: integer multiple [5]}`},
	{`a!: =~"^a" & !~"b$" & !="aa" & strings.MinRunes(1) & strings.MaxRunes(9)`, `{a!: string not ["aa"] size 1..9 =~["^a"] !~["b$"]}`},
	{`a!: strings.HasPrefix("<") & strings.HasSuffix(">") & strings.Contains("&")`, `{a!: string prefix ["<"] suffix [">"] contains ["&"]}`},
	{`a!: time.Time, b!: time.Time(), c!: string @format(uuid)`, `{a!: string date-time time, b!: string date-time time, c!: string uuid}`},
	{`a!: !=null`, `{a!: (boolean | number | string | [...any] | {...any})}`},
	{`a!: time.Format("2006-01-02"), b!: time.Format(time.RFC3339), c!: uuid.Valid, d!: net.FQDN, e!: net.AbsURL @format(uri)`, `{a!: string date, b!: string date-time time, c!: string uuid, d!: string hostname, e!: string uri}`},
	{`a!: net.IP, b!: string & net.IPv4, c!: net.IP & net.IPv6(), d: *"::1" | net.IP`, `{a!: (string ipv4 | string ipv6), b!: string ipv4, c!: string ipv6, d: (string ipv4 | string ipv6) = "::1"}`},
	{`a!: strings.ContainsAny("^a-z]")`, `{a!: string =~["[\\^a\\-z\\]]"]}`},

	// Computed constants.
	{`if (_k & string) != _|_ {a!: int}, if (_k & int) != _|_ {b!: int} ; _k: 5`, `{b!: integer}`},
	{`a!: <=(*_spec.most | 5) & >=(*_spec.least | 0) & !=(*_spec.skip | 3) ; _spec: {least: 1, skip?: 2}`, `{a!: number not [3] >=1 <=5}`},
	{`for k in _names {(k)!: int}, _names: [...string], if true {_names: ["a"]}`, `{a!: integer}`},
	{`a!: <=(_max*2) & >=-_max ; _max: 5`, `{a!: number >=-5 <=10}`},
	{`a!: =~"^\(prefix)_[a-z]{\(#N)}$" ; prefix: "ord", #N: 3`, `{a!: string =~["^ord_[a-z]{3}$"]}`},
	{`let n = 3, a!: strings.MaxRunes(n + len(_l)), _l: [1, 2]`, `{a!: string size 0..5}`},
	{`a!: strings.ToUpper("x"), b!: int & <=math.Pow(2, 7), c!: <=limits.page[1] ; limits: page: [1, 7]`, `{a!: string in ["X"], b!: integer <=128, c!: number <=7}`},
	{`a!: or([for k, _ in _m if k != "y" {k}]) ; _m: {x: 1, y: 2, z: 3}`, `{a!: string in ["x" "z"]}`},
	{`a!: or(list.Concat([_l, ["c"]])), b!: or(_l[:1]), c!: and([int, >1]) ; _l: ["a", "b"]`, `{a!: string in ["a" "b" "c"], b!: string in ["a"], c!: integer >1}`},
	{`for k in ["x", "y"] {(k)!: int, "\(k)_unit"?: string}, z!: int`, `{x!: integer, x_unit?: string, y!: integer, y_unit?: string, z!: integer}`},
	{`if _paged {page?: int}, if !_paged {all?: bool} ; _paged: *true | bool`, `{page?: integer}`},

	// Unions.
	{`a!: "x" | "y" | "x", b!: 1 | 2.5, c!: "x" | 1 | null | "y"`, `{a!: string in ["x" "y"], b!: number in [1 2.5], c!: (string in ["x" "y"] | integer in [1]) nullable}`},
	{`a!: "x" | string, b!: int | number, c!: _ | null, d!: =~"x" | string, e!: [...int] | [...int]`, `{a!: string, b!: number, c!: any, d!: string, e!: [...integer]}`},
	{`a!: "x" | "ab" | =~"^a"`, `{a!: (string in ["x"] | string =~["^a"])}`},
	{`a!: (string | int) | (bool | null)`, `{a!: (string | integer | boolean) nullable}`},
	{`a!: #U & {k: "x"} ; #U: {k!: "x", n!: int} | {k!: "y"}`, `{a!: {k!: string in ["x"], n!: integer}}`},
	{`a!: #U & {n!: >0} ; #U: {n!: int} | {s!: string}`, `{a!: {n!: integer >0}}`},
	{`id!: int, {a!: int} | {b!: int}`, `({id!: integer, a!: integer} | {id!: integer, b!: integer})`},
	{`#A | #B ; #A: {a!: int}, #B: {b!: int}`, `(#A | #B) #A={a!: integer} #B={b!: integer}`},
	{`a!: matchN(1, [int, >5]), b!: matchN(>=1, [int, >5]), c!: matchN(1, [int, string])`, `{a!: (integer | number >5) exclusive, b!: (integer | number >5), c!: (integer | string)}`},
	{`a!: null | matchN(1, [=~"a", =~"b"]), b: *"a" | matchN(1, [=~"a", =~"b"])`, `{a!: (string =~["a"] | string =~["b"]) exclusive nullable, b: (string =~["a"] | string =~["b"]) exclusive = "a"}`},
	{`a!: #A | #B, b!: #S | "all", c!: #S | "x", d!: #S | 1 ; #A: 1, #B: 2.5 | null, #S: "x" | "y"`, `{a!: number in [1 2.5] nullable, b!: string in ["x" "y" "all"], c!: #S, d!: (#S | integer in [1])} #S=string in ["x" "y"]`},
	{`a: #S | "all", b!: "x" | error("write x") ; #S: *"x" | "y" @pii()`, `{a: string in ["x" "y" "all"] pii = "x", b!: string in ["x"]}`},

	// Lists.
	{`a!: list.Repeat([float], 3), b!: or(list.Repeat(["x"], 2))`, `{a!: [number, number, number], b!: string in ["x"]}`},
	{`a!: [...int] & list.MinItems(1) & list.MaxItems(3) & list.UniqueItems()`, `{a!: [...integer] size 1..3 unique}`},
	{`a!: [string, int], b!: [string, ...int], c!: [int, ...int], d!: [], e!: [...]`, `{a!: [string, integer], b!: [string, ...integer], c!: [...integer] size 1.., d!: [...any] size 0..0, e!: [...any]}`},
	{`a!: [...int] & [...>0], b!: [...int] & [>0, _]`, `{a!: [...integer >0], b!: [integer >0, integer]}`},

	// Structs and maps.
	{`a!: {}, b!: {...}, c!: {n!: int, ...}, d!: close({n!: int})`, `{a!: {}, b!: {...any}, c!: {n!: integer, ...any}, d!: {n!: integer}}`},
	{`a!: [string]: int, b!: {[=~"^x"]: int} & struct.MaxFields(2), c!: {["x" | "y"]: int}`, `{a!: {...integer}, b!: {[string =~["^x"]]: integer} size 0..2, c!: {[string in ["x" "y"]]: integer}}`},
	{`a?: >0, [string]: int`, `{a?: integer >0, ...integer}`},
	{`a?: int, [!="a"]: bool`, `{a?: integer, ...boolean}`},
	{`a?: _|_, b?: int, ...`, `{b?: integer, [string not ["a"]]: any}`},
	{`a!: [#ID]: int ; #ID: =~"^x"`, `{a!: {[#ID]: integer}} #ID=string =~["^x"]`},
	{`a!: #C & {...} ; #C: {n?: int}`, `{a!: {n?: integer}} `},
	{`"string"!: string, "_x"!: int, "#y"!: int, "a-b"!: int, if!: int, _hidden: 1`, `{string!: string, _x!: integer, #y!: integer, a-b!: integer, if!: integer}`},

	// Definitions.
	{`a!: #A, b!: {#A}, c!: #A & #A, d!: _a ; #A: {n!: int}, _a: #A`, `{a!: #A, b!: #A, c!: #A, d!: #A} #A={n!: integer}`},
	{`a!: close(#A) ; #A: {n!: int}`, `{a!: #A} #A={n!: integer}`},
	{`#A, n?: {a?: int} ; #A: {n?: {z?: int}}`, `{n?: {z?: integer, a?: integer}}`},
	{`#A, b!: int, for k in ["y", "c"] {(k)?: int}, a?: int ; #A: {z!: int}`, `{z!: integer, b!: integer, y?: integer, c?: integer, a?: integer}`},
	{`#A, n?: #Own ; #A: {n?: #Base}, #Own: int & >0, #Base: int & <9`, `{n?: integer as #Base >0 <9} #Base=integer <9`},
	{`x!: int, #A, z!: int ; #A: {y!: int}`, `{x!: integer, y!: integer, z!: integer}`},
	{`a!: #A & {n!: >0} ; #A: {m?: int, n?: int}`, `{a!: {m?: integer, n!: integer >0}}`},
	{`a!: #A & {m!: int} ; #A: {n!: int, ...}`, `{a!: {n!: integer, m!: integer, ...any}}`},
	{`a!: #X & #Y ; #C: {c?: int}, #X: {#C, x?: int}, #Y: {#C, x?: >0}`, `{a!: {c?: integer, x?: integer >0}}`},
	{`a!: #N ; #N: {next?: #N, kids: *[] | [...#N], up: *null | #N}`, `{a!: #N} #N*={next?: #N, kids: [...#N] = [], up: #N nullable = null}`},
	{`a!: #A ; #A: {b?: #B}, #B: {a?: #A, c!: #C}, #C: int`, `{a!: #A} #A*={b?: #B} #B*={a?: #A, c!: #C} #C=integer`},
	{`a!: #J ; #J: null | "x" | number | [...#J] | {[string]: #J}`, `{a!: #J} #J*=(string in ["x"] | number | [...#J] | {...#J}) nullable`},
	{`a!: #Page & {#T: #A} ; #Page: {#T: _, items!: [...#T]}, #A: int`, `{a!: {items!: [...#A]}} #A=integer`},
	{`a!: #A, b!: #A.#B, c!: #A.n ; #A: {#B: int, n: #B}`, `{a!: #A, b!: #AB, c!: #AB} #A={n!: #AB} #AB=integer`},
	{`for k, v in #A {(k)?: v} ; #A: {n: int, s: string}`, `{n?: integer, s?: string}`},

	// Rules across fields.
	{`lo!: int, hi!: int & >=lo`, `{lo!: integer, hi!: integer, hi>=lo}`},
	{`lo: (*0 | int) & <hi, hi?: null | number & >input.lo`, `{lo: integer = 0, hi?: number nullable, lo<hi, hi>lo}`},
	{`A="a-b"!: string, b!: !=A, c!: A`, `{a-b!: string, b!: string, c!: string, b!=a-b, c==a-b}`},
	{`lo!: int, hi!: _above, _above: int & >lo, _spare: {n: 1, m: n}`, `{lo!: integer, hi!: integer, hi>lo}`},
	{`max: 5, n!: <=max`, `{max!: integer in [5], n!: number <=5}`},
	{`m: *"a" | "b", x?: int, if m == "b" {x!: _}`, `{m: string in ["a" "b"] = "a", x?: integer, when m["b"] +[x] -[]}`},
	{`m!: "a" | "b" | "c", if m == "a" {x!: int}, if "b" == m {x?: int}`, `{m!: string in ["a" "b" "c"], x?: integer, when m["a"] +[x] -[], unless m["a" "b"] +[] -[x]}`},
	{`a?: int, b?: int, if a != _|_ {b!: _}, if a == _|_ {b?: _|_}`, `{a?: integer, b?: integer, when a[] +[b] -[], unless a[] +[] -[b]}`},
	{`k!: "x", n!: null, a?: int, b?: int, if k != _|_ {a!: _}, if n == _|_ {b!: _}`, `{k!: string in ["x"], n!: null, a!: integer, b?: integer}`},
	{`f?: bool, a?: int, b?: int, if f {a!: int}, if !f {b!: _}`, `{f?: boolean, a?: integer, b?: integer, when f[true] +[a] -[], unless f[true] +[b] -[]}`},
	{`m?: string, x?: int, if m != "a" && m != "b" {x!: _}`, `{m?: string, x?: integer, unless m["a" "b"] +[x] -[]}`},
	{`m?: "a" | "b", x?: int, if m != _|_ {if m != "a" {x!: _}}`, `{m?: string in ["a" "b"], x?: integer, when m["b"] +[x] -[]}`},
	{`m!: string, x?: int, if m == "a" || m == "b" {x!: _} else {x?: _|_}`, `{m!: string, x?: integer, when m["a" "b"] +[x] -[], unless m["a" "b"] +[] -[x]}`},
	{`a!: #B & {m: "x"} ; #B: {m!: string, if m == "x" {n!: int}, if m == "y" {n!: string}}`, `{a!: {m!: string in ["x"], n!: integer}}`},
	{`a?: int, b?: int, c?: int, matchN(1, [{a!: _}, {b!: _, c!: _}])`, `{a?: integer, b?: integer, c?: integer, 1..1 of [[a] [b c]]}`},
	{`x!: #A & matchN(>=1, [{a!: _, ...}, {b!: _, ...}]) ; #A: {a?: int, b?: int}`, `{x!: {a?: integer, b?: integer, 1.. of [[a] [b]]}}`},
	{`a?: int, b?: int, matchN(0, [{a!: _, b!: _}])`, `{a?: integer, b?: integer, 0..0 of [[a b]]}`},
	{`a?: >0, b?: #B, c?: [...=~"x"], matchN(<=1, [{a!: number}, {b!: #B}, {c!: [...string]}]) ; #B: string`, `{a?: number >0, b?: #B, c?: [...string =~["x"]], 0..1 of [[a] [b] [c]]} #B=string`},
	{`a?: number, b?: int, matchN(>=1, [{a!: int}, {b!: int}])`, `({a!: integer, b?: integer} | {a?: number, b!: integer})`},
	{`m!: bool, if m {lo!: int, hi!: int & >lo}`, `{m!: boolean, lo?: integer, hi?: integer, hi>lo, when m[true] +[lo hi] -[], unless m[true] +[] -[lo], unless m[true] +[] -[hi]}`},
	{`a?: int, b?: int, matchN(0 | 1, [{a!: _}, {b!: _}])`, `{a?: integer, b?: integer, 0..1 of [[a] [b]]}`},
	{`m!: string, x?: int, if list.Contains(["a", "b"], m) {x!: _}`, `{m!: string, x?: integer, when m["a" "b"] +[x] -[]}`},
	{`m!: string, x?: int, y?: int, let isA = m == "a", _isB: m == "b", if isA || _isB {x!: _}, if !_isB {y?: error("no")}`, `{m!: string, x?: integer, y?: integer, when m["a" "b"] +[x] -[], unless m["b"] +[] -[y]}`},
	{`a!: X={f!: bool, x?: int, if X.f {x!: _}}`, `{a!: {f!: boolean, x?: integer, when f[true] +[x] -[]}}`},
	{`m!: string, if m == "card" {#Card} ; #Card: {last4!: string @pii(), name?: string}`, `{m!: string, last4?: string pii, name?: string, when m["card"] +[last4] -[], unless m["card"] +[] -[last4], unless m["card"] +[] -[name]}`},
	{`lo!: int, hi!: int & >=least, let least = lo`, `{lo!: integer, hi!: integer, hi>=lo}`},

	// Comments and attributes.
	{`a!: #W.s, b!: _w.in.s, c!: {for k, v in #W {(k)?: v}}, d!: #O.p.s, e!: #P.s, f!: #W.#N ; #W: {s: string, #N: int} @pii(), _w: {in: #P} @pii(), #O: {p: #P @pii()}, #P: {s: string}`,
		`{a!: string pii, b!: string pii, c!: {s?: string pii}, d!: string pii, e!: string, f!: #WN} #WN=integer`},
	{`x!: #P & {_n: 3} ; #P: {_n: int, if _n > 1 {y!: int}} @pii()`, `{x!: {y!: integer} pii}`},
	{`a!: list.Repeat([#S], 2), b!: or([for x in _l {x}]) ; #S: string @pii(), _l: [#S, int]`, `{a!: [#S pii, #S pii], b!: (#S pii | integer)} #S=string pii`},
	{`a!: int, if _on {z!: int}, b!: int ; _on: true`, `{a!: integer, z!: integer, b!: integer}`},
	{`secret!: string @pii(), again!: secret`, `{secret!: string pii, again!: string pii, again==secret}`},
	{"a!: #S, b!: #S & !=1, c!: #S | #Five, d!:\n// Both.\n1 | 2 ; #S:\n// One.\n1 |\n// Two.\n*2 | // Trailing.\n3\n// Five.\n#Five: 5",
		`{a!: #S, b!: integer as #S in [2 3] map[2:Two.], c!: integer in [1 2 3 5] map[1:One. 2:Two. 5:Five.], d!: integer in [1 2]} #S=integer in [1 2 3] map[1:One. 2:Two.]`},
	{"// One.\n//\n//  Two.\na!: b!: int\n// A remark.\n\nc!: int // Trailing.\nd!: int", "{a!: {b!: integer} //One.\n\n Two., c!: integer, d!: integer}"},
	{"// Mine.\ndetails: {a!: int}", "{details!: {a!: integer} //Mine.}"},
	{"a!: [\n// Item.\n...int,\n]\nb!: {\n// Value.\n[string]: int\n}\nc!:\n// One.\n{n!: int} |\n// Two.\nint", "{a!: [...integer /Item./], b!: {...integer /Value./}, c!: ({n!: integer} /One./ | integer /Two./)}"},
	{"a!: #I, b!: [...#I], c!: #I | null, d!: #I & !=\"x\"\n// Own.\ne!: #I ; // An id.\n#I: string @pii() @example(x)",
		`{a!: #I pii //An id. examples["x"], b!: [...#I pii] //An id. examples[["x"]], c!: #I nullable pii //An id. examples["x"], d!: string as #I not ["x"] pii //An id., e!: #I pii //Own. examples["x"]} #I=string pii`},
	{`a!: _s, b!: [..._s], c!: _s | int ; _s: string @pii()`, `{a!: string pii, b!: [...string pii], c!: (string pii | integer)}`},
	{`a!: _s | string ; _s: =~"x" @pii()`, `{a!: string pii}`},
	{`a!: string @format(email), b!: [...string] @format(uri), c!: #S @format(date), d!: {string, @format(ipv4)} | int ; #S: string`, `{a!: string email pii, b!: [...string uri], c!: string as #S date, d!: (string ipv4 | integer)} #S=string`},
	{`a!: int @example(1, 2) @example(3), b!: string @example(12) @example("a,b") @example(some text), c!: {n!: int} @example({n: 1})`, `{a!: integer examples[1 2 3], b!: string examples["12" "a,b" "some text"], c!: {n!: integer} examples[{"n":1}]}`},
	{`a?: int @deprecated("Use b, not this."), b?: #O ; #O: int @deprecated()`, `{a?: integer deprecated(Use b, not this.), b?: #O deprecated(Do not use.)} #O=integer`},
	{`a?: {#O, @deprecated(Gone.)} ; #O: int`, `{a?: #O deprecated(Gone.)} #O=integer`},
	{`m!: bool, s?: string, if m {s!: _ @pii()}`, `{m!: boolean, s?: string pii, when m[true] +[s] -[]}`},
}

func TestLowering(t *testing.T) {
	for _, c := range lowerings {
		t.Run(c[0], func(t *testing.T) {
			set, err := loadText(inputFile(c[0]))
			require.NoError(t, err)
			got := describe(set.Tools[0].Input)
			for _, def := range set.Definitions {
				got += " #" + def.Name + map[bool]string{true: "*=", false: "="}[def.Recursive] + describe(def.Type)
			}
			assert.Equal(t, strings.TrimSpace(c[1]), got)
			assertTree(t, set)
		})
	}
}

func assertTree(t *testing.T, set *model.Toolset) {
	t.Helper()
	var roots []*model.Type
	for _, tool := range set.Tools {
		roots = append(roots, tool.Input, tool.Output)
	}
	for _, def := range set.Definitions {
		roots = append(roots, def.Type)
	}
	seen := map[*model.Type]bool{}
	for _, root := range roots {
		for inner := range root.All() {
			require.False(t, seen[inner], "%s stands twice", describe(inner))
			seen[inner] = true
		}
	}
}

func TestADurationIsOneThatGoCanParse(t *testing.T) {
	checker := check.New(mustLoad(t, inputFile("d!: time.Duration")).Tools[0].Input.Fields[0].Type)
	longest := strings.Repeat("9999999.9m", 6)
	for _, text := range []string{"0", "1h30m15.5s", "-300000ms", longest, "", "5", "P1D", "1d", "1h ", "9999999h", strings.Repeat("99999h", 30)} {
		_, err := time.ParseDuration(text)
		assert.Equal(t, err == nil, checker.Check(model.Value(strconv.Quote(text))) == nil, text)
	}
}
