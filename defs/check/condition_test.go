package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/runtime"
)

func TestAConditionIsMetByWhateverMeansTheSame(t *testing.T) {
	const id = "DE305D54-75B4-431B-ADB2-EB6B9E546014"
	for _, c := range []struct{ input, when, asked, free string }{
		{`_`, `>100`, `101 1e999 1e30 100.000000000000000000001 ` + strings.Repeat("7", 1000), `100 -1e999 "many"`},
		{`_`, `<=-5`, `-1e999 -4.99999999999999999999`, `1e999`},
		{`_`, `{n: int & >100}`, `{"n":101} {"n":1e30} {"n":1e999}`, `{"n":100} {"n":100.5} {"n":-1e30}`},
		{`string @format(uuid)`, `"` + id + `"`, `"` + id + `" "` + strings.ToLower(id) + `"`, `"de305d54-75b4-431b-adb2-eb6b9e546015"`},
		{`[...{to!: string @format(email)}]`, `[{to: "CEO@example.com"}]`, `[{"to":"ceo@EXAMPLE.com"}]`, `[{"to":"cfo@example.com"}]`},
		{`time.Time`, `"2028-01-01T01:00:00.000+01:00"`, `"2028-01-01T01:00:00.000+01:00" "2028-01-01T00:00:00Z"`, `"2028-01-01T01:00:00Z"`},
		{`string @format(email)`, `=~"@Bank.com$"`, `"a@Bank.com" "a@bank.com"`, `"a@bank.org"`},
		{`string @format(uuid)`, `strings.HasPrefix("DE30")`, `"` + strings.ToLower(id) + `"`, `"ae305d54-75b4-431b-adb2-eb6b9e546015"`},
		{`time.Duration`, `"60m"`, `"60m" "1h" "3600s"`, `"1m"`},
		{`string`, `"Jose\u0301"`, `"Jose\u0301" "Jos\u00e9"`, `"jos\u00e9"`},
		{`[...string] & list.UniqueItems()`, `["b", "a"]`, `["b","a"] ["a","b"]`, `["a"]`},
		{`string @format(uri)`, `=~"^https://a.example/"`, `"https://A.example/" "https://a.example" "https://a.example:443/x"`, `"https://a.example.org"`},
	} {
		call := echo(t, fmt.Sprintf("effect: \"idempotent_write\"\ninput: {v!: %s}\napproval: when: v: %s", c.input, c.when))
		for i, v := range strings.Fields(c.asked + " " + c.free) {
			want := ""
			if i < len(strings.Fields(c.asked)) {
				want = runtime.CodeApprovalRequired
			}
			assert.Equal(t, want, call(fmt.Sprintf(`{"idempotency_key":"k%d","v":%s}`, i, v), "").Code(), "%s against %s", v, c.when)
		}
	}
}
