package lint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/cmd/toolgen/internal/lint"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/testkit/testdefs"
)

// found returns one rule's findings, as "line:column message" in source.
func found(t *testing.T, rule, source string) []string {
	t.Helper()
	var lines []string
	sets := []*model.Toolset{testdefs.Load(t, source)}
	if rule == "name-clash" {
		sets = slices.Insert(sets, 0, testdefs.Load(t, reads("get_order")))
	}
	for _, d := range lint.Run(sets...) {
		if d.Rule == rule {
			lines = append(lines, fmt.Sprintf("%d:%d %s", max(d.Pos.Line-testdefs.HeaderLines, 0), d.Pos.Column, d.Message))
		}
	}
	return lines
}

func TestEachRuleFiresOnItsBadExampleOnly(t *testing.T) {
	want := map[string]string{
		"verb-noun":                 "1:8 the name orders_search does not start with its verb",
		"vague-name":                "1:8 the name process_data could mean anything",
		"mixed-verbs":               "2:8 fetch_customer says fetch where get_order says get",
		"similar-names":             "2:8 the name get_order_info is easily taken for get_order",
		"similar-descriptions":      "4:8 get_shipment is described in nearly the same words as get_order",
		"property-casing":           "5:3 maxRows is in camelCase, and most of the toolset in snake_case",
		"target-refuses":            "1:8 get_stock.level: anthropic takes only tool names that match ^[a-zA-Z0-9_-]{1,128}$",
		"target-property-name":      "4:3 search_orders.where[bin]: anthropic takes only property names that match ^[a-zA-Z0-9_.-]{1,64}$, so this one is described in prose",
		"missing-description":       "1:8 the tool get_order has no description",
		"missing-field-description": "4:3 since has no description",
		"redundant-description":     "2:8 the description of search_orders only repeats its name",
		"contradicting-prose":       "5:3 the description of limit gives the maximum as 100, and it is 50",
		"unknown-tool":              "4:10 the suggestion of NOT_FOUND names search_order, which is not in this toolset",
		"pattern-without-example":   "4:3 order_id has a pattern and no example",
		"open-object":               "4:3 options takes keys that it does not name",
		"any-input":                 "4:3 filter takes any JSON value",
		"unbounded-string":          "4:3 query has no maximum length",
		"unbounded-list":            "4:3 years has no maximum size",
		"deep-nesting":              "4:3 filter makes the input 6 levels deep, and the limit is 5",
		"large-integer":             "4:3 order_id may pass 2^53, where some clients round it",
		"unlimited-result":          "3:2 list_orders returns a list, and nothing limits its length",
		"nothing-required":          "4:3 search_orders requires no argument, not even query",
		"unportable-pattern":        "4:3 other languages read the pattern of code differently: Python's \\b and \\B count every script's letters, Go's only ASCII",
		"not-strict":                "5:3 search_orders.labels: openai's strict mode cannot express a map or an open object, so the tool is sent without it",
		"unsafe-effect":             "1:22 delete_order is marked read, so it is retried and runs in dry runs, but its name says delete",
		"doubtful-effect":           "2:2 delete_order is marked non_idempotent_write, but its name says delete",
		"approval-off":              "4:2 delete_order is destructive and runs with no one's approval",
		"free-text-identity":        "3:2 the identity of issue_refund includes free text (reason), so a reworded retry runs again",
		"unmarked-pii":              "4:3 phone_number looks personal or secret, and would be logged as it is",
		"no-declared-errors":        "1:8 close_ticket writes and declares no errors",
		"too-many-tools":            "0:1 the toolset has 2 tools, and the limit is 1",
		"token-budget":              "0:1 the tools add about 34 tokens to every request, and the budget is 30",
		"open-output":               "3:2 the output passes on whatever it is given",
		"unfound-request":           "5:2 a search for \"cancel my order\" finds cancel_order first, and issue_refund in place 2",
		"similar-tags":              "2:38 list_orders has the tag Order, where another tool has orders",
		"name-clash":                "1:8 the toolset in . has a tool named get_order too",
		"unknown-rule":              "1:26 there is no rule \"verbnoun\"; did you mean verb-noun?",
		"unused-ignore":             "4:33 this ignore of unbounded-string silences nothing",
	}
	for _, rule := range lint.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			bad := found(t, rule.ID, rule.Bad)
			require.NotEmpty(t, bad)
			assert.Equal(t, want[rule.ID], bad[0])
			assert.Empty(t, found(t, rule.ID, rule.Good))
		})
	}
}

func TestAWeakSchemaGetsAFindingForEachFault(t *testing.T) {
	var got []string
	for _, d := range lint.Run(testdefs.Load(t, `// Search for records.
tools: search_records: {
	effect: "read"
	input: {
		query?: string
		options?: {...}
		...
	}
}`)) {
		got = append(got, fmt.Sprint(d.Pos.Line-testdefs.HeaderLines, " ", d.Rule))
	}
	assert.Equal(t, []string{
		"2 redundant-description", "2 vague-name", "4 open-object",
		"5 missing-field-description", "5 nothing-required", "5 unbounded-string", "6 missing-field-description", "6 open-object",
	}, got)
}

func TestItsStrongCounterpartIsClean(t *testing.T) {
	assert.Empty(t, lint.Run(testdefs.Load(t, `// Find customers by name, email or account, best match first.
tools: search_customer_records: {
	effect: "read"
	input: {
		// A name, an email address or an account id.
		query!: strings.MinRunes(2) & strings.MaxRunes(200) @pii()
		// How many to return. Defaults to 10, max 50.
		limit: *10 | int & >=1 & <=50
		// Whether closed accounts count. Default false.
		include_inactive: *false | bool
	}
	output: customers!: [...{id!: string}]
}`)))
}

func input(fields string) string {
	return "tools: get_order: {effect: \"read\", input: {\n" + fields + "\n}}"
}

func output(body string) string {
	return "tools: get_order: {effect: \"read\", output: {\n" + body + "\n}}"
}

func write(fields string) string {
	return "tools: pay_order: {effect: \"non_idempotent_write\", identity: \"all\", input: {\n" + fields + "\n}}"
}

const blanket = `for name in ["charge", "customer", "coupon", "source", "card"] {(name)?: strings.MaxRunes(5000)}` + "\n"

func TestAFindingNamesTenFieldsAtMost(t *testing.T) {
	assert.Contains(t, found(t, "unbounded-string", input(strings.Join(strings.Split("abcdefghijkl", ""), "!: string\n")+"!: string"))[0], "i, j and 2 more have")
}

func reads(names ...string) string {
	var b strings.Builder
	for _, name := range names {
		fmt.Fprintf(&b, "tools: %q: effect: \"read\"\n", name)
	}
	return b.String()
}

func described(docsAndNames ...string) string {
	var b strings.Builder
	for i := 0; i < len(docsAndNames); i += 2 {
		b.WriteString("// " + docsAndNames[i] + "\n" + reads(docsAndNames[i+1]))
	}
	return b.String()
}

func TestBorderlineCases(t *testing.T) {
	for rule, cases := range map[string]struct{ fires, quiet []string }{
		"verb-noun": {
			[]string{reads("weather"), reads("delete"), reads("getUser"), reads("user_profile"), reads("issue_get")},
			[]string{reads("issue_refund", "unstar_repository", "summarize_thread"), reads("jira_get_issue", "jira_list_boards")},
		},
		"vague-name": {
			[]string{reads("process"), reads("get"), reads("data_tool"), reads("handle_request")},
			[]string{reads("delete_record", "get_task", "run_query", "process_payment")},
		},
		"mixed-verbs": {
			[]string{reads("create_order", "add_customer"), reads("delete_order", "remove_customer")},
			[]string{reads("create_label", "add_issue_label"), reads("get_user", "read_file", "list_users")},
		},
		"similar-names": {
			[]string{reads("get_user", "get_users"), reads("get_user", "user_fetch")},
			[]string{reads("get_user", "set_user", "list_users"), reads("get_orders", "get_order_details"), reads("convert_csv_to_json", "convert_json_to_csv")},
		},
		"similar-descriptions": {
			[]string{described(
				"Return every open ticket that the support team holds, newest first, with owners.", "list_queue",
				"Return each open ticket that the support team holds, newest first, with owners.", "list_backlog")},
			[]string{described("Remove one view, not a dashboard.", "delete_view", "Remove one dashboard, not a view.", "delete_dashboard")},
		},
		"contradicting-prose": {
			[]string{
				input("// Defaults to 20.\nn: *10 | int"), input("// Rows (1-100).\nn!: int & >=1 & <=50"), input("// At least 2.\nn!: int & >0"),
				input("// Default: true\nb: *false | bool"), input("// Default is desc.\no: *\"asc\" | \"desc\""),
				input("// Up to 80 characters.\ns!: strings.MaxRunes(100)"), input("// At most 5 tags.\nl!: [...string] & list.MaxItems(3)"),
			},
			[]string{
				input("// Up to 5 minutes.\nwait_seconds!: int & <=300"), input("// Max 1,000.\nn!: int & <=1000"), input("// At most 9.\nn!: int & <10"),
				input("// Defaults to the newest.\no: *\"asc\" | \"desc\""), input("// Up to 3 words.\ns!: strings.MaxRunes(100)"), input("// Default 50.\nn?: int"),
				input("// A year, as in 2020-2030.\nn!: int & >=1900"),
			},
		},
		"unknown-tool": {
			[]string{described("Call list_orders first.", "get_order")},
			[]string{described("Use get_order with sort_by.", "get_order"), input("// Use set_mode too.\na!: bool\nset_mode!: bool")},
		},
		"unbounded-string": {
			[]string{input(`a!: =~"^[a-z]+$"`), input(`a!: =~"^a|b$"`), input("a!: [string]: int | string"), input("a!: string @format(uri)")},
			[]string{input(`a!: =~"^[a-z]{1,9}$"`), input("a!: time.Time"), input("a!: string @format(uuid)")},
		},
		"large-integer": {
			[]string{input("n!: int64"), input("n!: uint64"), input("at_nanos!: int")},
			[]string{input("amount_cents!: int & >=1"), input("id!: int32"), input("id!: int & <=9007199254740991")},
		},
		"unmarked-pii": {
			[]string{input("apiKey!: string"), input("phone!: string @host()"), input("emails!: [...string]"), input("billing_address!: {city!: string}")},
			[]string{
				input("email!: string @format(email)"), input("email_id!: string\npage_token?: string\nsend_email!: bool"),
				input("user!: {phone!: string} @pii()"), "#Phone: string @pii()\n" + input("phones!: [...#Phone]"),
			},
		},
		"open-output": {
			[]string{output("_"), output("rows!: [...{...}]"), output("[string]: _")},
			[]string{output("raw!: _ @pii()"), output("[string]: int"), input("...")},
		},
		"unfound-request": {
			[]string{`tools: get_order: {effect: "read", requests: ["what is this"]}`},
			[]string{`tools: get_order: {effect: "read", requests: ["where is my parcel"]}`},
		},
		"free-text-identity": {
			[]string{
				write("story!: strings.MaxRunes(5000)"), write(blanket + "description!: strings.MaxRunes(5000)"),
				write("notes?: [...string]"), write("lines!: [...{sku!: int, note?: string}]"),
			},
			[]string{write(blanket), write("// The ID of the payment.\ncharge!: strings.MaxRunes(5000)"), write("note!: string @host()")},
		},
		"missing-field-description": {[]string{input("a!: int")}, []string{input("a!: int @host()")}},
		"unsafe-effect": {
			[]string{`tools: get_lock: {effect: "read", http: "PUT /lock"}`, reads("get_or_create_user"), reads("pods_delete"), reads("jira_send_reply")},
			[]string{reads("get_delete_marker", "refund_status", "list_updates")},
		},
		"target-refuses": {
			[]string{`toolgen: targets: ["openai"]` + "\n" + reads("stock.move")},
			[]string{`toolgen: targets: ["mcp", "gemini"]` + "\n" + reads("stock.move")},
		},
		"not-strict": {
			[]string{`toolgen: targets: [{name: "openai", strict: true}]` + "\n" + input("a?: null | int")},
			[]string{input("a?: null | int")},
		},
	} {
		for _, source := range cases.fires {
			assert.NotEmpty(t, found(t, rule, source), "%s should fire on\n%s", rule, source)
		}
		for _, source := range cases.quiet {
			assert.Empty(t, found(t, rule, source), "%s should not fire on\n%s", rule, source)
		}
	}
}

func TestAToolsManyFindingsOfOneRuleAreOne(t *testing.T) {
	assert.Equal(t, []string{"3:1 in get_order, b, c and d.e have no maximum length"},
		found(t, "unbounded-string", input("a!: string @nolint(unbounded-string)\nb!: string\nc!: string\nd!: e!: string")))
}

func TestIgnores(t *testing.T) {
	const shared = `
#Filter: {text!: string}
tools: get_order: {effect: "read", input: filter!: #Filter} %s
tools: get_refund: {effect: "read", input: filter!: #Filter} %s
%s`
	const nolint = "@nolint(unbounded-string)"
	for name, c := range map[string]struct {
		first, second, settings string
		findings, unused        int
	}{
		"none":                     {findings: 1},
		"one tool of two":          {first: nolint, findings: 1},
		"both tools":               {first: nolint, second: nolint},
		"both ways":                {first: nolint, settings: `toolgen: lint: ignore: [{rule: "unbounded-string", tool: "get_refund"}]`},
		"the toolset":              {settings: `toolgen: lint: ignore: [{rule: "unbounded-string"}]`},
		"another rule":             {first: "@nolint(any-input)", findings: 1, unused: 1},
		"a tool that is not there": {settings: `toolgen: lint: ignore: [{rule: "unbounded-string", tool: "get_orders"}]`, findings: 1, unused: 1},
		"a rule that is off":       {first: nolint, settings: `toolgen: lint: severity: "unbounded-string": "off"`},
	} {
		source := fmt.Sprintf(shared, c.first, c.second, c.settings)
		assert.Len(t, found(t, "unbounded-string", source), c.findings, name)
		assert.Len(t, found(t, "unused-ignore", source), c.unused, name)
	}
}

func TestAnIgnoreOnADefinitionCoversItsUses(t *testing.T) {
	source := "#Name: string @nolint(unbounded-string)\n" + input("a!: #Name\nb!: [...#Name]\nc!: string")
	assert.Equal(t, []string{"5:1 c has no maximum length"}, found(t, "unbounded-string", source))
	assert.Empty(t, found(t, "unused-ignore", source))
}

func TestSeverityIsSettable(t *testing.T) {
	ds := lint.Run(testdefs.Load(t, `toolgen: lint: severity: "missing-description": "error"`+"\n"+reads("get_order")))
	require.Len(t, ds, 1)
	assert.Equal(t, model.SeverityError, ds[0].Severity)
}

func TestTheBudgetShowsEachToolsShare(t *testing.T) {
	ds := lint.Run(testdefs.Load(t, "toolgen: lint: max_tokens: 10\n"+described("One purchase.", "get_order", "Money given back on a purchase, and when.", "get_refund")))
	require.Len(t, ds, 1)
	assert.Equal(t, "trim the largest, or split the toolset:\nget_refund 28 (57.1%), get_order 21 (42.9%)", ds[0].Hint)
}

func TestAHabitIsOneWarningUnlessItIsAnErrorOrARisk(t *testing.T) {
	condensed := func(tools int, tool, settings string) map[string][]string {
		source := settings
		for i := range tools {
			source += fmt.Sprintf("\ntools: delete_part%d: %s", i, tool)
		}
		byRule := map[string][]string{}
		for _, d := range lint.Condense(lint.Run(testdefs.Load(t, source))) {
			byRule[d.Rule] = append(byRule[d.Rule], d.Message)
		}
		return byRule
	}
	const unapproved = `{effect: "destructive", identity: "all", approval: false}`
	assert.Len(t, condensed(10, unapproved, "")["missing-description"], 10)

	habit := condensed(11, unapproved, "")
	assert.Equal(t, []string{"the tool delete_part0 has no description; this file has 10 more like it, which --all lists"}, habit["missing-description"])
	assert.Len(t, habit["approval-off"], 11)
	assert.Len(t, condensed(11, unapproved, `toolgen: lint: severity: "missing-description": "error"`)["missing-description"], 11)
}

func TestAVerblessWriteIsNotToldToGet(t *testing.T) {
	ds := lint.Run(testdefs.Load(t, `tools: vm_power: effect: "idempotent_write"`))
	assert.Contains(t, ds.Error(), "as in set_vm_power")
}

func TestDoublingDefinitionsAreWalkedOnce(t *testing.T) {
	assert.Len(t, found(t, "unbounded-string", testdefs.Doubling(40, "string")), 1)
}

func BenchmarkRun(b *testing.B) {
	for _, tools := range []int{100, 1000} {
		b.Run(fmt.Sprint(tools), func(b *testing.B) {
			set := testdefs.Load(b, testdefs.Many(tools))
			for b.Loop() {
				_ = lint.Run(set)
			}
		})
	}
}
