package check_test

import (
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime"
)

// largestCall repeats an item, with its number for #, nearly up to the limit on arguments.
func largestCall(before, item, after string) string {
	const limit = 4 << 20
	var text strings.Builder
	text.Grow(limit)
	text.WriteString(`{"idempotency_key":"k","x":` + before)
	for n := 0; text.Len() < limit-1000; n++ {
		if n > 0 {
			text.WriteString(",")
		}
		text.WriteString(strings.ReplaceAll(item, "#", strconv.Itoa(n)))
	}
	text.WriteString(after + "}")
	return text.String()
}

// The call is an audited write that needs approval, which copies the most.
func TestTheLargestCallOfAnyShapeFitsTheMemoryCap(t *testing.T) {
	const deep = 60
	for name, shape := range map[string]struct{ cue, before, item, after string }{
		"private prose":   {`string @pii()`, `"`, `Café #\n50%25`, `"`},
		"private names":   {`[...string] @pii()`, `[`, `"Zoë Sample#"`, `]`},
		"private fields":  {`[...{a!: string @pii()}]`, `[`, `{"a":"n#"}`, `]`},
		"integers":        {`[...int]`, `[`, `1`, `]`},
		"unique integers": {`[...int] & list.UniqueItems()`, `[`, `#`, `]`},
		"empty lists":     {`[...[...int]]`, `[`, `[]`, `]`},
		"defaults":        {`[...{a: *"a rather long default" | string}]`, `[`, `{}`, `]`},
		"repairs":         {`[...int]`, `[`, `"1"`, `]`},
		"mistakes":        {`[...int]`, `[`, `true`, `]`},
		"a map":           {`[string]: int`, `{`, `"#":1`, `}`},
		"small maps":      {`[...{[string]: int}]`, `[`, `{"":1}`, `]`},
		"unions":          {`[...({a!: int, b!: int} | {a!: int, c?: int})]`, `[`, `{"a":1}`, `]`},
		"anything, wide":  {`_`, `{`, `"#":{"b":1,"a":2}`, `}`},
		"anything, deep":  {`_`, strings.Repeat(`{"b":1,"a":`, deep) + `[`, `1.0`, `]` + strings.Repeat(`}`, deep)},
	} {
		t.Run(name, func(t *testing.T) {
			if testenv.RanUnderMemoryCap(t) {
				return
			}
			call := echo(t, `effect: "destructive", identity: "all", input: x!: `+shape.cue, runtime.WithAudit(io.Discard))
			result := call(largestCall(shape.before, shape.item, shape.after), "")
			if result.Code() != runtime.CodeApprovalRequired {
				assert.Regexp(t, `INVALID_ARGUMENTS.*(bytes of memory|more violations)`, result.String())
			}
		})
	}
}
