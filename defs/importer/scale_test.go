package importer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs/importer"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/lists"
)

// repeated joins n copies of a text, in which THIS and NEXT count up.
func repeated(n int, text string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = strings.NewReplacer("THIS", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1)).Replace(text)
	}
	return strings.Join(copies, ",")
}

// chain is a tool with n definitions that each use the next.
func chain(n int, link string) string {
	link = strings.ReplaceAll(link, "REF", `"$ref":"#/$defs/DNEXT"`)
	return readTool("t", fmt.Sprintf(`{"type":"object","properties":{"v":{"$ref":"#/$defs/D0"}},"$defs":{%s,"D%d":{"type":"object"}}}`,
		repeated(n, `"DTHIS":`+link), n))
}

// Written out, each of these would have some 2^40 parts.
func TestOutputStaysInProportion(t *testing.T) {
	for name, c := range map[string]struct {
		tool     string
		complete bool
	}{
		"doubling references": {chain(40, `{"type":"object","properties":{"a":{REF},"b":{REF}}}`), true},
		"doubling merges":     {chain(40, `{"type":"object","properties":{"a":{REF,"minProperties":1},"b":{REF,"maxProperties":9}}}`), true},
		"doubling allOf":      {chain(40, `{"allOf":[{REF},{REF}]}`), true},
		"doubling lists":      {chain(40, `{"anyOf":[{"type":"array","items":{REF,"minItems":1}},{"type":"object","additionalProperties":{REF,"minItems":2}}]}`), true},
		"doubling unions":     {chain(40, `{"anyOf":[{REF},{REF}]}`), false},
		"multiplied unions": {readTool("t", `{"type":"object","properties":{"v":{"type":"object","allOf":[`+
			repeated(40, `{"anyOf":[{"properties":{"aTHIS":{"type":"string"}}},{"properties":{"bTHIS":{"type":"string"}}}]}`)+`]}}}`), false},
		"long enum":    {readTool("t", `{"type":"object","properties":{"v":{"default":"v7","enum":[`+repeated(1200, `"vTHIS"`)+`]}}}`), true},
		"deep nesting": {readTool("t", strings.Repeat(`{"type":"object","properties":{"a":`, 150)+"{}"+strings.Repeat("}}", 150)), true},
		"long chain":   {chain(600, `{"type":"object","properties":{"a":{REF}}}`), false},
	} {
		t.Run(name, func(t *testing.T) {
			got := importText(t, "["+c.tool+","+readTool("plain", `{"type":"object","required":["id"]}`)+"]", importer.Options{})
			assert.Equal(t, c.complete, got.Complete(), "%.1000s", got.warnings())
			assert.Less(t, len(got.CUE), 10*len(c.tool))
			assert.NotNil(t, got.set.Tools[1].Input.Field("id"), "the other tool is whole")
		})
	}
}

func TestAUnionPastTheLimitCostsOnlyItself(t *testing.T) {
	branches := repeated(model.MaxBranches+1, `{"type":"object","properties":{"aTHIS":{}}}`)
	got := importText(t, readTool("t", `{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"v":{"anyOf":[`+branches+`]}}}`), importer.Options{})
	assert.Equal(t, []string{"t: /inputSchema/properties/v/anyOf: not enforced: a union of 501 branches (toolgen takes 500)"}, got.warnings())
	assert.Equal(t, model.String, got.set.Tools[0].Input.Field("id").Type.Kind)
}

func TestAVeryLongEnumKeepsItsOrderDefaultAndNull(t *testing.T) {
	values := repeated(3000, `"v.THIS"`)
	got := importText(t, readTool("t", `{"type":"object","properties":{"a":{"enum":[`+values+`]},"b":{"default":"v.7","enum":[`+values+`,"w",null]}}}`), importer.Options{})
	a, b := got.set.Tools[0].Input.Field("a"), got.set.Tools[0].Input.Field("b")
	assert.Equal(t, values, strings.Join(lists.Map(a.Type.Enum, func(v model.Value) string { return string(v) }), ","))
	assert.Equal(t, []any{3001, model.Value(`"v.7"`), true}, []any{len(b.Type.Enum), b.Default, b.Type.Nullable})
}

func BenchmarkImport(b *testing.B) {
	const property = `"pTHIS":{"type":"string","maxLength":NEXT,"default":"","description":"Some words about it."}`
	const tool = `{"name":"tool_THIS","description":"Does thing THIS.","inputSchema":{"type":"object","required":["id"],"properties":{
		"id":{"type":"string","pattern":"^[a-z]+$"},"limit":{"type":"integer","minimum":1,"default":NEXT},"mode":{"enum":["a","b","cTHIS"]},
		"rows":{"type":"array","items":{"type":"object","properties":{"sku":{"type":"string"},"count":{"type":["integer","null"]}}}}}}}`
	for _, shape := range []struct {
		name string
		list func(n int) string
	}{
		{"tools", func(n int) string { return "[" + repeated(n, tool) + "]" }},
		{"properties", func(n int) string {
			return readTool("t", `{"type":"object","properties":{`+repeated(10*n, property)+`}}`)
		}},
		{"values", func(n int) string {
			return readTool("t", `{"type":"object","properties":{"v":{"enum":[`+repeated(10*n, `"vTHIS"`)+`]}}}`)
		}},
	} {
		for _, n := range []int{100, 1000} {
			list := shape.list(n)
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(list)))
				for b.Loop() {
					result, err := importer.Import(strings.NewReader(list), importer.Options{Package: "p"})
					require.NoError(b, err)
					require.Empty(b, result.Warnings)
				}
			})
		}
	}
}
