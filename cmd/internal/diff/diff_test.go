package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/internal/diff"
	"github.com/toolgen-dev/toolgen/internal/jsontree"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

func between(t *testing.T, before, after string) []diff.Change {
	t.Helper()
	return diff.Toolsets(testdefs.Load(t, before), testdefs.Load(t, after))
}

// brief gives each change as "impact path: message".
func brief(changes []diff.Change) string {
	var lines []string
	for _, c := range changes {
		impact := string(c.Impact)
		if c.Kind == "undecided" && c.Impact == diff.Breaking {
			impact = c.Kind
		}
		lines = append(lines, strings.TrimSpace(impact+" "+c.Path)+": "+c.Message)
	}
	return strings.Join(lines, "\n")
}

func reading(side, fields string) string {
	return fmt.Sprintf("tools: get_order: {effect: \"read\", %s: {\n%s\n}}", side, fields)
}

func TestDirection(t *testing.T) {
	for _, c := range [][3]string{ // the wider, the narrower, and what narrowing is called
		{`int & <=50`, `int & <=20`, `the maximum changed from 50 to 20`},
		{`number & >=0`, `number & >0`, `the minimum changed from 0 to 0 (exclusive)`},
		{`int`, `int & >=1`, `now has the minimum 1`},
		{`number`, `int`, `the type changed from a number to an integer`},
		{`int & math.MultipleOf(2)`, `int & math.MultipleOf(4)`, `the step changed from 2 to 4`},
		{`string`, `strings.MaxRunes(5)`, `now has the maximum length 5`},
		{`string`, `=~"^a"`, `now has the pattern "^a"`},
		{`string`, `time.Time`, `now has the format date-time`},
		{`string`, `string & !="x"`, `can no longer be "x"`},
		{`strings.HasPrefix("a")`, `strings.HasPrefix("ab")`, `the prefix changed from "a" to "ab"`},
		{`string`, `"a" | "b"`, `is now limited to "a" or "b"`},
		{`"a" | "b" | "c"`, `"a" | "b"`, `can no longer be "c"`},
		{`string | null`, `string`, `can no longer be null`},
		{`string | int`, `string`, `can no longer be an integer`},
		{`_`, `string`, `the type changed from any value to a string`},
		{`[...int]`, `[...int] & list.UniqueItems()`, `can no longer have duplicates`},
		{`[...int]`, `[int, ...int]`, `now has the minimum number of items 1`},
		{`{a?: int, ...}`, `{a?: int}`, `can no longer have other keys`},
		{`{k!: "a"} | {k!: "b"}`, `{k!: "a"}`, `can no longer be an object with k "b"`},
		{`{lo!: int, hi!: int}`, `{lo!: int, hi!: int & >=lo}`, `has a new rule: hi is at least the value of lo`},
		{`{a?: int, b?: int}`, `{a?: int, b?: int, matchN(1, [{a!: _}, {b!: _}])}`, `has a new rule: give exactly 1 of a or b`},
	} {
		wide, narrow := "x!: "+c[0], "x!: "+c[1]
		assert.Equal(t, "breaking input.x: "+c[2], brief(between(t, reading("input", wide), reading("input", narrow))))
		assert.Equal(t, "safe output.x: "+c[2], brief(between(t, reading("output", wide), reading("output", narrow))))
		assert.Regexp(t, `^safe input.x: .*$`, brief(between(t, reading("input", narrow), reading("input", wide))), c[0])
		assert.Regexp(t, `^breaking output.x: .*$`, brief(between(t, reading("output", narrow), reading("output", wide))), c[0])
	}
}

func TestFields(t *testing.T) {
	for _, c := range [][4]string{
		{"input", `a!: int, b?: int`, `a!: int`, `breaking input.b: was removed`},
		{"input", `b?: int, ...`, `...`, `breaking input.b: was removed`},
		{"input", `a?: int`, `b?: int`, "breaking input.a: was removed, or renamed to b\nsafe input.b: was added"},
		{"input", ``, `a!: int`, `breaking input.a: is new and required`},
		{"input", ``, `a: *1 | int`, `safe input.a: was added`},
		{"input", `...`, `a?: int, ...`, "breaking input.a: the type changed from any value to an integer\nsafe input.a: was added"},
		{"input", `a?: int`, `a!: int`, `breaking input.a: is now required`},
		{"input", `a!: int`, `a: *1 | int`, `safe input.a: is no longer required`},
		{"input", `a: *1 | int`, `a: *2 | int`, `breaking input.a: the default changed from 1 to 2`},
		{"input", `a?: int`, `a: *2 | int`, `breaking input.a: the default changed from none to 2`},
		{"input", `a!: string`, `a!: int`, `breaking input.a: the type changed from a string to an integer`},
		{"input", `a!: =~"^a+$"`, `a!: =~"^a*$"`, `undecided input.a: the pattern changed from "^a+$" to "^a*$"`},
		{"input", `a!: =~"^[0-9]+$"`, `a!: =~#"^\d+$"#`, ``},
		{"input", `a!: int & >0`, `a!: int & >=1`, ``},
		{"input", `a!: int & >=1 & <=3`, `a!: 3 | 2 | 1`, ``},
		{"input", `a!: int | string`, `a!: string | int`, ``},
		{"input", `a!: [...{n!: int}]`, `a!: [...{n!: uint}]`, `breaking input.a[].n: now has the minimum 0`},
		{"input", `a!: {k!: "x", n?: int} | {k!: "y"}`, `a!: {k!: "y"} | {k!: "x", n!: int}`, `breaking input.a(x).n: is now required`},
		{"input", `a!: matchN(1, [int & <5, int & >9])`, `a!: matchN(1, [int & <20, int & >9])`,
			"undecided input.a: the forms changed, of which a value must fit exactly one\nsafe input.a: the maximum changed from 5 (exclusive) to 20 (exclusive)"},
		{"input", `when!: "now" | "soon"`, `when!: "now" | "soon" | "at", at?: int, if when == "at" {at!: _}`,
			"safe input.at: was added\nsafe input.when: can now be \"at\""},
		{"input", `a!: string @pii()`, `a!: string`, `breaking input.a: @pii was removed`},
		{"input", `a!: {b!: string, c!: int} @pii()`, `a!: {b!: string, c!: int}`, `breaking input.a: @pii was removed`},
		{"input", `a!: {b!: string @pii()}`, `a!: _`, "breaking input.a: @pii was removed\nsafe input.a: the type changed from an object to any value"},
		{"input", `a!: {b!: string @pii()}`, `a!: {b!: string} @pii()`, `safe input.a: @pii was added`},
		{"input", "// Old.\na!: int", "// New.\na!: int", `prose input.a: the description changed`},
		{"input", `a!: string`, `a!: string @host()`, `breaking input.a: now comes from the host, and no longer from the model`},
		{"input", `a!: string @host()`, `a!: string`, `breaking input.a: now comes from the model, and no longer from the host`},
		{"input", `a!: string`, `a!: string @go(type="net/netip".Addr)`, `undecided input.a: now has the Go type net/netip.Addr`},
		{"input", `a!: string @go(type="net/netip".Addr)`, `a!: string`, `safe input.a: no longer has the Go type net/netip.Addr`},
		{"output", `a!: string @go(type="net/netip".Addr)`, `a!: string`, ``},
		{"output", `a!: {[string]: string @pii()}`, `a!: {ssn?: string, [!="ssn"]: string @pii()}`,
			"safe output.a.ssn: was added\nbreaking output.a.ssn: @pii was removed"},
		{"output", `a!: int`, `a!: int, b!: int`, `safe output.b: was added`},
		{"output", `a!: int, b?: int`, `a!: int`, `breaking output.b: was removed`},
		{"output", `a!: int`, `a?: int`, `breaking output.a: is no longer required`},
		{"output", `a!: int`, `a: *1 | int`, `prose output.a: the default was added`},
		{"output", `a!: string @pii()`, `a!: string`, `breaking output.a: @pii was removed`},
	} {
		assert.Equal(t, c[3], brief(between(t, reading(c[0], c[1]), reading(c[0], c[2]))), "%s to %s", c[1], c[2])
	}
}

func TestSettings(t *testing.T) {
	const write = `effect: "destructive", identity: ["a", "b"], input: {a!: int, b!: int}, errors: GONE: {}`
	edit := func(old, with string) string { return strings.Replace(write, old, with, 1) }
	for after, want := range map[string]string{
		edit(`"destructive"`, `"non_idempotent_write", approval: true`): `breaking: the effect changed from destructive to non_idempotent_write`,
		edit(`"a", "b"`, `"a"`):                      `breaking: the identity changed from [a, b] to [a]`,
		edit(`"a", "b"`, `"b", "a"`):                 ``,
		edit(`GONE: {}`, `GONE: category: "fatal"`):  `breaking: the error GONE changed from nominal to fatal`,
		edit(`GONE`, `LOST`):                         "safe: the error LOST was added\nsafe: the error GONE was removed",
		write + `, approval: false`:                  `breaking: approval changed from on to off`,
		write + `, idempotency: key: "host"`:         `breaking: the key's source changed from the argument idempotency_key to the host`,
		write + `, idempotency: repeat_window: "1h"`: `breaking: the repeat window changed from 24h to 1h`,
		write + `, timeout: "90s"`:                   `safe: the timeout changed from 30s to 1m30s`,
		write + `, timeout: "1s"`:                    `breaking: the timeout changed from 30s to 1s`,
		write + `, dry_run_argument: true`:           `safe: the dry-run argument changed from none to dry_run`,
		write + `, description: "New."`:              `prose: the description was added`,
	} {
		assert.Equal(t, want, brief(between(t, "tools: t: {"+write+"}", "tools: t: {"+after+"}")), after)
	}
}

func TestKeysHaveADirection(t *testing.T) {
	const (
		write = `effect: "non_idempotent_write", identity: "all", input: {n!: int, kind!: "a" | "b"}, `
		post  = `http: {request: "POST /a"`
	)
	for _, c := range [][3]string{ // going from the first to the second breaks, and going back is safe
		{`timeout: "15m"`, `timeout: "1s"`, "timeout-shortened"},
		{`approval: true`, `approval: when: n: >5`, "approval-changed"},
		{`approval: when: n: >5`, `approval: when: n: >50`, "approval-changed"},
		{`approval: when: n: >5`, `approval: when: {n: >5, kind: "a"}`, "approval-changed"},
		{`approval: when: {n: >5} | {kind: "a"}`, `approval: when: n: >5`, "approval-changed"},
		{`approval: when: n: >5`, ``, "approval-changed"},
		{`approval: by: "other"`, `approval: true`, "approval-changed"},
		{`atomic: true`, ``, "atomic-changed"},
		{``, `answer_within: "5s"`, "limit-changed"},
		{``, `max_result_bytes: 1000`, "limit-changed"},
		{`max_result_bytes: 9000000`, ``, "limit-changed"},
		{`tags: ["a", "b"]`, `tags: ["b"]`, "tags-changed"},
		{post + `}`, ``, "request-changed"},
		{post + `, idempotency: header: "Key"}`, post + `}`, "request-changed"},
		{post + `, auth: []}`, post + `}`, "request-changed"},
	} {
		tool := func(keys string) string {
			return `toolgen: http: credentials: TOKEN: type: "bearer", tools: t: {` + write + keys + "}"
		}
		there, back := between(t, tool(c[0]), tool(c[1])), between(t, tool(c[1]), tool(c[0]))
		require.Len(t, there, 1, c)
		require.Len(t, back, 1, c)
		assert.Equal(t, []any{diff.Breaking, c[2], diff.Safe}, []any{there[0].Impact, there[0].Kind, back[0].Impact}, c)
	}
}

func TestWhereTheWorkIsDone(t *testing.T) {
	const before = `toolgen: {upstream: url: "http://localhost/a", http: base_url: "https://a.example"}
tools: t: {effect: "read", timeout: "9s", requests: ["Hello"], input: id?: int, http: request: "GET /v1/a"}`
	for edit, want := range map[[2]string]string{
		{"/v1/a", "/v2/a"}:             `safe: the request changed from GET /v1/a to GET /v2/a`,
		{"GET", "HEAD"}:                `breaking: the request changed from GET /v1/a to HEAD /v1/a`,
		{"a.example", "b.example"}:     `breaking: the base URL changed from https://a.example to https://b.example`,
		{"localhost/a", "localhost/b"}: `breaking: the upstream changed from http://localhost/a to http://localhost/b`,
		{`t: {effect: "read"`, `u: {description: "New.", effect: "read"`}: "breaking: the tool was renamed to u\nprose: the description was added",
		{"Hello", "Hi"}: `prose: the list of requests changed`,
		{"9s", "1s"}:    `safe: the timeout changed from 9s to 1s`,
		{"input:", `http: headers: V: "2", input:`}:          `safe: the fixed headers changed from [] to [V: 2]`,
		{"input:", `http: arguments: id: name: "n", input:`}: `safe: how id is sent changed from (id in the query, style form, explode on) to (n in the query, style form, explode on)`,
	} {
		assert.Equal(t, want, brief(between(t, before, strings.Replace(before, edit[0], edit[1], 1))))
	}
}

func TestABranchWithNoTagIsStillANewForm(t *testing.T) {
	const one, two = `x!: {a!: int}`, `x!: {a!: int} | {b!: int}`
	assert.Equal(t, "safe output.x.b: was added\nbreaking output.x.a: is no longer required", brief(between(t, reading("output", one), reading("output", two))))
	assert.Equal(t, "safe input.x.a: is no longer required", brief(between(t, reading("input", one), reading("input", two))))
}

func TestACommentOnAConstantIsProse(t *testing.T) {
	const before = "x!:\n// Not sent yet.\n\"open\" |\n// Delivered.\n\"done\""
	changes := between(t, reading("input", before), reading("input", strings.Replace(before, "Delivered", "Paid", 1)))
	assert.Equal(t, `prose input.x: the description of "done" changed`, brief(changes))
}

func TestAnUpstreamHasALargerResultLimit(t *testing.T) {
	const before = `toolgen: upstream: url: "http://localhost/a", tools: {t: effect: "read", h: {effect: "read", http: "GET /a"}}`
	assert.Equal(t, "breaking: max_result_bytes changed from 16777216 to 2000000\nsafe: max_result_bytes changed from 1048576 to 2000000",
		brief(between(t, before, before+`, tools: [string]: max_result_bytes: 2000000`)))
}

func TestAnIdentityBreaksOnlyIfOtherFieldsCount(t *testing.T) {
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{`identity: "all"`, `identity: ["a", "b"]`, false},
		{`identity: "all"`, `identity: ["a", "b"], input: why?: string`, false},
		{`identity: ["a"]`, `identity: ["a", "account"]`, false},
		{`identity: "all"`, `identity: ["a"]`, true},
		{`identity: ["a", "b"]`, `identity: "all", input: why?: string`, true},
		{`identity: "all", input: {...}`, `identity: ["a", "b"], input: {...}`, true},
	} {
		tool := func(keys string) string {
			return `tools: t: {effect: "destructive", input: {a!: int, b: *1 | int, account!: string @host()}, ` + keys + "}"
		}
		assert.Equal(t, c.breaks, diff.Breaks(between(t, tool(c.before), tool(c.after))), c)
	}
}

func TestAnUpstreamsCredentialCounts(t *testing.T) {
	const before = `toolgen: upstream: {url: "http://localhost/a", token_env: "OLD"}, tools: t: effect: "read"`
	assert.Equal(t, "breaking: the upstream changed from http://localhost/a with $OLD to http://localhost/a with $NEW in X-Key",
		brief(between(t, before, strings.Replace(before, `"OLD"`, `"NEW", token_header: "X-Key"`, 1))))
}

func TestARequestThatGoesToAnotherToolBreaks(t *testing.T) {
	changes := between(t, `tools: a: {effect: "read", http: "GET /x"}`, `tools: {a: {effect: "read", http: "GET /y"}, b: {effect: "read", http: "GET /x"}}`)
	assert.Equal(t, "breaking: the request changed from GET /x to GET /y\nsafe: the tool was added, as read", brief(changes))
}

func TestAWiderInputMustNotWeakenASafeguard(t *testing.T) {
	const before = `#ID: string @format(uuid)
tools: t: {effect: "non_idempotent_write", identity: ["id", "n"], approval: when: cents: >5, http: "POST /a/{id}"
	input: {other?: #ID, id!: #ID, n!: int, cents!: int & <=50, note!: string}}`
	for edit, want := range map[[2]string]string{
		{" @format(uuid)", ""}:                           "identity-changed",
		{"n!: int", "n!: number"}:                        "identity-changed",
		{"n!: int", "n!: int, account?: string @host()"}: "identity-changed",
		{"cents!:", "cents?:"}:                           "approval-changed",
		{"<=50", "<=50 | null"}:                          "approval-changed",
		{"/a/", "/b/"}:                                   "request-changed",
		{"<=50", "<=90"}:                                 "",
		{"other?: #ID", "other?: string"}:                "",
		{"note!:", "note?:"}:                             "",
	} {
		var kinds []string
		for _, c := range between(t, before, strings.Replace(before, edit[0], edit[1], 1)) {
			if c.Impact == diff.Breaking {
				kinds = append(kinds, c.Kind)
			}
		}
		assert.Equal(t, want, strings.Join(kinds, " "), edit)
	}
}

func TestAFractionMustNotGetPastApproval(t *testing.T) {
	for when, breaks := range map[string]bool{"int & >5": true, ">5": false} {
		tool := `tools: t: {effect: "idempotent_write", approval: when: n: ` + when + `, input: n!: `
		assert.Equal(t, breaks, diff.Breaks(between(t, tool+"int}", tool+"number}")), when)
	}
}

// cue trim deletes a field that a template has too, and its attributes with it.
func TestPIIThatOnlyARepeatedFieldCarried(t *testing.T) {
	const template = `tools: [string]: input: ssn: string, tools: t: {effect: "read"`
	assert.Equal(t, "breaking input.ssn: @pii was removed", brief(between(t, template+", input: ssn: string @pii()}", template+"}")))
}

func TestToolsComeAndGo(t *testing.T) {
	assert.Equal(t, "breaking: the tool was renamed to find_order\nbreaking: the tool was removed\nsafe: the tool was added, as read", brief(between(t,
		`tools: {get_order: {effect: "read", input: id!: int}, list_orders: effect: "read"}`,
		`tools: {find_order: {effect: "read", input: id!: int}, get_refund: {effect: "read", input: n!: int}}`)))
}

func TestDefinitions(t *testing.T) {
	tree := func(leaf string) string {
		return "#Node: {n!: " + leaf + ", kids?: [...#Node | string]}\n" + reading("input", "root!: #Node")
	}
	assert.Equal(t, "breaking input.root.n: now has the maximum 9", brief(between(t, tree("int"), tree("int & <=9"))))
	assert.Empty(t, between(t, "#N: int\n"+reading("input", "a!: #N"), reading("input", "a!: int")))
	assert.Len(t, between(t, testdefs.Doubling(40, "int"), testdefs.Doubling(40, "string")), 1)
}

func TestFormats(t *testing.T) {
	changes := between(t,
		reading("input", "// Old ```.\na!: string @pii()\nb!: =~\"<b>\""),
		reading("input", "// New\x1b.\na!: string\nb!: =~\"`|\"\nc?: int"))
	written := func(format string) string {
		var out strings.Builder
		require.NoError(t, diff.Write(&out, format, changes, diff.Tokens{}))
		return strings.ReplaceAll(out.String(), "`", "'")
	}
	assert.Equal(t, `Breaking changes:
  tools.cue:5:1: get_order input.a: @pii was removed (pii-removed)
  tools.cue:6:1: get_order input.b: the pattern changed from "<b>" to "'|"; toolgen cannot decide whether that is safe, so it counts as breaking (undecided)
Safe changes:
  tools.cue:7:1: get_order input.c: was added (field-added)
Prose changes:
  tools.cue:5:1: get_order input.a: the description changed (prose-changed)
      - Old '''.
      + New\x1b.
2 breaking changes, 1 safe, 1 to prose.
`, written("text"))
	assert.Equal(t, `## Tool changes

2 breaking changes, 1 safe, 1 to prose.

### Breaking changes

- 'get_order input.a': '@pii' was removed ('tools.cue:5:1')
- 'get_order input.b': the pattern changed from '"<b>"' to '' "'|"; '' toolgen cannot decide whether that is safe, so it counts as breaking ('tools.cue:6:1')

### Safe changes

- 'get_order input.c': was added ('tools.cue:7:1')

### Prose changes

- 'get_order input.a': the description changed ('tools.cue:5:1')
  ''''diff
  - Old '''.
  + New\x1b.
  ''''
`, written("markdown"))
	assert.Contains(t, written("github"), "tools.cue,line=5,col=1,title=toolgen pii-removed::get_order input.a: @pii was removed\n::error ")
	assert.Contains(t, written("github"), "\n::notice file=")

	document := jsontree.MustParse(written("json"))
	assert.True(t, document.Get("breaking").IsTrue())
	assert.JSONEq(t, `{"file": "tools.cue", "line": 5, "column": 1, "toolset": "shop", "tool": "get_order", "path": "input.a", "impact": "prose",
		"kind": "prose-changed", "message": "the description changed", "before": "Old '''.", "after": "New\u001b."}`, document.Get("changes").Items()[0].String())
}

func BenchmarkToolsets(b *testing.B) {
	for _, tools := range []int{100, 1000} {
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			source := testdefs.Many(tools)
			before, after := testdefs.Load(b, source), testdefs.Load(b, strings.ReplaceAll(source, "999", "99"))
			for b.Loop() {
				diff.Toolsets(before, after)
			}
		})
	}
}

func TestWhatIsOnlySaidOfAResultIsProse(t *testing.T) {
	tool := func(fallback, shown int) string {
		return fmt.Sprintf(`tools: get_order: {effect: "read", output: n: *%d | int, examples: [{input: {}, output: n: %d}]}`, fallback, shown)
	}
	assert.Equal(t, "prose output.n: the default changed", brief(between(t, tool(1, 1), tool(2, 1))))
	assert.Equal(t, "prose: the list of examples changed", brief(between(t, tool(1, 1), tool(1, 2))))
}

func TestARequestHasMovedOnlyIfItChangedHands(t *testing.T) {
	toolset := func(first, second string) string {
		return fmt.Sprintf(`_tool: {effect: "read", input: {x!: int, y!: int}}
tools: first: _tool & {http: "GET %s"}
tools: second: _tool & {http: "GET %s"}`, first, second)
	}
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{toolset("/a", "/b"), toolset("/b", "/a"), true},
		{toolset("/a", "/a"), toolset("/b", "/a"), false},
		{toolset("/b", "/a"), toolset("/a", "/a"), false},
		{toolset("/{x}/{y}", "/b"), toolset("/{y}/{x}", "/b"), true},
		{toolset("/{x}/{y}", "/b"), toolset("/{x}", "/b"), false},
		{toolset("/{x}", "/b"), toolset("/{y}", "/b"), true},
	} {
		assert.Equal(t, c.breaks, diff.Breaks(between(t, c.before, c.after)), c)
	}
}

func TestWhichWiderInputsWeakenASafeguard(t *testing.T) {
	toolset := func(fields string) string {
		return `_set: list.UniqueItems()
tools: pay: {effect: "non_idempotent_write", identity: ["id"], approval: when: sum: cents: >5, input: {` + fields + `}}`
	}
	const id, sum = "id!: string, ", "sum!: {cents!: int, note!: string}"
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{id + sum, id + "sum!: {cents!: int, note?: string | null}", false},
		{id + sum, id + "sum!: {cents?: int, note!: string}", true},
		{id + sum, id + sum + " | null", true},
		{id + sum, id + "sum!: _", true},
		{"id!: [...int] & _set, " + sum, "id!: [...int], " + sum, true},
		{"id!: string @format(uuid), " + sum, "id!: _, " + sum, true},
		{id + "tags!: [...int] & _set, " + sum, id + "tags!: [...int], " + sum, false},
	} {
		changes := between(t, toolset(c.before), toolset(c.after))
		assert.Equal(t, c.breaks, diff.Breaks(changes), "%s\n%s", c.after, brief(changes))
	}
}
