package defs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
)

const refund = `// Billing tools.
package billing

import "strings"

// An order's id.
#OrderID: =~"^ord_[a-z0-9]{12}$"

// Give money back
// on a completed order.
tools: issue_refund: {
	effect: "non_idempotent_write"
	identity: ["order_id", "amount_cents"]
	input: {
		order_id!: #OrderID
		// How much to give back, in cents.
		amount_cents!: int & >=1
		// Why, in the customer's words.
		reason?: strings.MaxRunes(500) @pii()
	}
	output: {
		// The new refund's id.
		refund_id!: string
	}
	errors: {
		// No order has this id.
		ORDER_NOT_FOUND: suggestion: """
			Look the order up
			with search_orders.
			"""
		// The amount is more than is left to refund.
		AMOUNT_EXCEEDS_TOTAL: details: max_cents!: int
	}
	examples: [{input: {order_id: "ord_a1b2c3d4e5f6", amount_cents: 500}}]
}
`

func mustLoad(t *testing.T, text string) *model.Toolset {
	t.Helper()
	set, err := loadText(text)
	require.NoError(t, err)
	return set
}

// extract writes a txtar archive to a new folder, and moves there.
func extract(t *testing.T, archive string) {
	t.Helper()
	files, err := txtar.FS(txtar.Parse([]byte(archive)))
	require.NoError(t, err)
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", files))
}

func TestLoadFillsInATool(t *testing.T) {
	set := mustLoad(t, refund)
	assert.Equal(t, "billing", set.Package)
	assert.Equal(t, "Billing tools.", set.Doc)
	require.Len(t, set.Tools, 1)

	tool := set.Tools[0]
	assert.Equal(t, filepath.Join("shop", "tools.cue")+":11:8", tool.Pos.String())
	assert.Equal(t, 12, tool.Settings["effect"].Line)
	assert.Equal(t, "IssueRefund", tool.GoName)
	assert.Equal(t, "Give money back\non a completed order.", tool.Doc)
	assert.Equal(t, 30*time.Second, tool.Timeout)
	assert.Equal(t, model.Identity{Fields: []string{"order_id", "amount_cents"}}, tool.Identity)
	assert.Equal(t, model.Idempotency{RepeatWindow: 24 * time.Hour, Retention: 72 * time.Hour}, tool.Idempotency)
	assert.Equal(t, "idempotency_key", tool.KeyArgument)
	assert.Equal(t, "{order_id!: #OrderID //An order's id., amount_cents!: integer >=1 //How much to give back, in cents., "+
		"reason?: string size 0..500 pii //Why, in the customer's words.}", describe(tool.Input))
	assert.Equal(t, model.Value(`{"order_id":"ord_a1b2c3d4e5f6","amount_cents":500}`), tool.Examples[0].Input)

	require.Len(t, tool.Errors, 2)
	assert.Equal(t, "No order has this id.", tool.Errors[0].Doc)
	assert.Equal(t, "Look the order up\nwith search_orders.", tool.Errors[0].Suggestion)
	assert.Equal(t, model.Nominal, tool.Errors[0].Category)
	assert.Equal(t, "The amount is more than is left to refund.", tool.Errors[1].Doc)
	assert.Equal(t, "{max_cents!: integer}", describe(tool.Errors[1].Details))
}

func TestEffectDecidesTheDefaults(t *testing.T) {
	set := mustLoad(t, `package p
tools: a: effect: "read"
tools: b: effect: "idempotent_write"
tools: c: effect: "non_idempotent_write"
tools: d: effect: "destructive"
tools: [string]: {identity: "all", dry_run_argument: true}
`)
	var got []string
	for _, tool := range set.Tools {
		got = append(got, fmt.Sprintln(tool.Retries, tool.Approval, tool.Identity.All, tool.KeyArgument, tool.DryRunArgument))
	}
	assert.Equal(t, []string{
		"3 false false  \n",
		"2 false false idempotency_key dry_run\n",
		"0 false true idempotency_key dry_run\n",
		"0 true true idempotency_key dry_run\n",
	}, got)
}

func TestEverySetting(t *testing.T) {
	set := mustLoad(t, `package p
toolgen: {
	templates: "tmpl"
	targets: ["mcp", {name: "openai", strict: true}]
	lint: {severity: "a-rule": "off", ignore: [{rule: "b-rule", tool: "wipe"}], max_tools: 3, max_tokens: 4, max_depth: 5}
}
// Ignored.
tools: wipe: {
	description: "Wipe it."
	title: "Wipe"
	effect: "destructive"
	open_world: false
	approval: false
	timeout: "1m30s"
	dry_run_argument: true
	idempotency: {key: "host", repeat_window: "100h"}
	slo: {p95: "300ms", error_rate: 0.01}
	input: dry_run?: string @nolint(c-rule, d-rule)
	// What is left.
	output: [...int]
	errors: GONE: {category: "fatal"} @go(Gone)
	examples: [{output: [1]}]
} @go(Erase) @deprecated(Use purge.)
tools: own: {effect: "idempotent_write", retries: 0, input: idempotency_key!: int}
`)
	tool := set.Tools[0]
	assert.Equal(t, []string{"Wipe it.", "Wipe", "Erase", "Use purge.", "", "toolgen_dry_run"},
		[]string{tool.Doc, tool.Title, tool.GoName, tool.Deprecated, tool.KeyArgument, tool.DryRunArgument})
	assert.Equal(t, new(false), tool.OpenWorld)
	assert.False(t, tool.Approval)
	assert.Equal(t, 90*time.Second, tool.Timeout)
	assert.Equal(t, model.Idempotency{HostKey: true, RepeatWindow: 100 * time.Hour, Retention: 100 * time.Hour}, tool.Idempotency)
	assert.Equal(t, &model.SLO{P95: 300 * time.Millisecond, ErrorRate: 0.01}, tool.SLO)
	assert.Equal(t, "[...integer] /What is left./", describe(tool.Output))
	assert.Equal(t, "Gone", tool.Errors[0].GoName)
	assert.Equal(t, model.Fatal, tool.Errors[0].Category)
	assert.Equal(t, []model.Value{"{}", "[1]"}, []model.Value{tool.Examples[0].Input, tool.Examples[0].Output})
	assert.Equal(t, "toolgen_idempotency_key", set.Tools[1].KeyArgument)
	assert.Zero(t, set.Tools[1].Retries)

	options := set.Options
	assert.Equal(t, "tmpl", options.Templates)
	assert.Equal(t, []string{"mcp false", "openai true"}, each(options.Targets, func(t model.Target) string { return fmt.Sprint(t.Name, " ", t.Strict) }))
	assert.Equal(t, []int{3, 4, 5}, []int{options.Lint.MaxTools, options.Lint.MaxTokens, options.Lint.MaxDepth})
	assert.Equal(t, model.SeverityOff, options.Lint.Severities[0].Severity)
	assert.Equal(t, []string{"b-rule wipe 0:0-0", "c-rule  18:9-49", "d-rule  18:9-49"}, each(options.Lint.Ignores, func(i model.Ignore) string {
		return fmt.Sprintf("%s %s %d:%d-%d", i.Rule, i.Tool, i.From.Line, i.From.Column, i.To.Column)
	}))
}

func summarize(tool *model.Tool) string {
	codes := each(tool.Errors, func(e *model.Error) string { return e.Code + "/" + e.Doc })
	return fmt.Sprintf("%s /%s/ %s %v %s %v", tool.Name, tool.Doc, tool.Effect, tool.Timeout, describe(tool.Input), codes)
}

func TestToolsAreBuiltAsCUEBuildsThem(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"comprehension": {`
for kind in ["order", "user"] {
	// Fetch one.
	tools: "get_\(kind)": {effect: "read", input: "\(kind)_id"!: string}
}
tools: {for k, v in _specs {(k): v & {effect: "read"}}}
_specs: {
	// From a table.
	ping: timeout: "1s"
}`, []string{"get_order /Fetch one./ read 30s {order_id!: string} []", "get_user /Fetch one./ read 30s {user_id!: string} []", "ping /From a table./ read 1s {} []"}},

		"pattern": {`
// Not a tool's comment.
tools: [Name=string]: {description: *"Runs \(Name)." | string, input: tenant!: string}
tools: [=~"^get_"]: effect: "read"
tools: get_a: input: id!: int`, []string{"get_a /Runs get_a./ read 30s {id!: integer, tenant!: string} []"}},

		"base": {`
#Base: {
	effect:  *"read" | "idempotent_write"
	timeout: *"5s" | string
	title?:  string
	input: {...}
	if effect != "read" {errors: _common}
}
_common: {
	// Try later.
	BUSY: category: "transient"
}
tools: a: #Base
// Its own.
tools: b: {#Base, effect: "idempotent_write", timeout: "1s", errors: GONE: {}}`,
			[]string{"a // read 5s {...any} []", "b /Its own./ idempotent_write 1s {...any} [BUSY/Try later. GONE/]"}},

		"template with a parameter": {`
_lookup: {
	_by: string
	effect: "read"
	input: (_by)!: string
}
tools: a: _lookup & {_by: "id"}
tools: b: {effect: "read", input: {tools.a.input, more?: tools.a.effect}}`,
			[]string{"a // read 30s {id!: string} []", "b // read 30s {id!: string, more?: string in [\"read\"]} []"}},

		"comprehensions in any order": {`
_specs: a: {}
for name, spec in _specs {tools: (name): {effect: "read", timeout: *spec.timeout | "5s"}}
for name in ["b"] {_specs: (name): timeout: "1s"}`,
			[]string{"a // read 5s {} []", "b // read 1s {} []"}},

		"two places": {`
tools: a: effect: "read"
// The tool.
tools: a: input: id!: int
tools: a: {
	// The field.
	input: id!: >0
	// The error.
	errors: GONE: details: n!: int
}`, []string{"a /The tool./ read 30s {id!: integer >0 //The field.} [GONE/The error.]"}},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.want, each(mustLoad(t, "package p"+c.text).Tools, summarize))
		})
	}
}

const shopModule = `
-- cue.mod/module.cue --
module: "example.com/shop"
language: version: "v0.17.0"
-- cue.mod/pkg/example.org/money/money.cue --
package money
// In cents.
#Amount: int & >=0 & <=_most @go(,type=int64) @custom()
_most: 100
-- types/id.cue --
package types
import "example.org/money"
#ID: =~"^id_" @pii()
#Price: {amount!: money.#Amount}
-- shared.cue --
package billing
_timeout: "7s"
-- billing/a.cue --
package billing
import t "example.com/shop/types"
tools: pay: {effect: "read", timeout: _timeout, input: {theirs!: t.#ID, ours!: #ID, price!: t.#Price}}
-- billing/b.cue --
package billing
#ID: int
_most: 1
-- billing/data.cue --
note: "no package clause, and no tools"
-- billing/a_test.cue --
package billing
tools: test: {}
-- billing/old.cue --
@ignore()
package old
-- billing/toolgen_schema.cue --
package billing
tools: [string]: input: {...}
`

func TestImportsAndSeveralFiles(t *testing.T) {
	extract(t, shopModule)
	set, err := defs.Load("billing")
	require.NoError(t, err)
	assert.Equal(t, []string{"pay // read 7s {theirs!: #TypesID pii, ours!: #ID, price!: #Price} []"}, each(set.Tools, summarize))
	assert.Equal(t, []string{
		"types/id.cue:3:1 TypesID string =~[\"^id_\"] pii",
		"billing/b.cue:2:1 ID integer",
		"types/id.cue:4:1 Price {amount!: #Amount //In cents.}",
		"cue.mod/pkg/example.org/money/money.cue:3:1 Amount integer >=0 <=100",
	}, each(set.Definitions, func(d *model.Definition) string {
		return filepath.ToSlash(d.Pos.String()) + " " + d.GoName + " " + describe(d.Type)
	}))
}

func TestAMiscasedAttributeInAnImportIsReported(t *testing.T) {
	extract(t, strings.Replace(shopModule, "@pii()", "@PII()", 1))
	_, err := defs.Load("billing")
	assert.ErrorContains(t, err, "id.cue:3:15: unknown attribute @PII; did you mean @pii?")
}

func TestLoadFilesTakesThePlaceOfTheDisk(t *testing.T) {
	extract(t, shopModule)
	set, err := defs.LoadFiles("billing", map[string][]byte{
		"new.cue":                             []byte("package billing\nimport \"example.com/shop/types\"\ntools: new: {effect: \"read\", input: types.#New}"),
		filepath.FromSlash("../types/id.cue"): []byte("package types\n#New: n!: int"),
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"new // read 30s #New []"}, each(set.Tools, summarize))
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := mustLoad(t, refund)
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(refund)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"byte order mark":  "\ufeff" + refund,
		"CRLF":             strings.ReplaceAll(refund, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"no final newline": strings.TrimSpace(refund),
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, want, mustLoad(t, text)) })
	}
}

func TestOldMacLineEndsAreNamed(t *testing.T) {
	_, err := loadText(strings.ReplaceAll(refund, "\n", "\r"))
	assert.ErrorContains(t, err, "lines end in CR alone")
}

func TestAFolderWithoutCUEIsNoFinding(t *testing.T) {
	_, err := defs.Load(t.TempDir())
	assert.ErrorIs(t, err, defs.ErrNoToolset)
	assert.NotErrorAs(t, err, new(model.Diagnostics))

	_, err = defs.Load(filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func manyTools(n int) string {
	head, tool, _ := strings.Cut(refund, "// Give money")
	var text strings.Builder
	text.WriteString(head)
	for i := range n {
		text.WriteString("// Give money" + strings.Replace(tool, "issue_refund", fmt.Sprint("issue_refund_", i), 1))
	}
	return text.String()
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{100, 1000, 10000} {
		text := manyTools(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := loadText(text)
				require.NoError(b, err)
			}
		})
	}
}
