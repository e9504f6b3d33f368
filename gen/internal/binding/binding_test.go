package binding_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/defs"
	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen"
	"github.com/toolgen-dev/toolgen/internal/testkit/testmod"
)

const source = `package shop
type hidden int
type Box[T any] struct{ V T }
type Tags []string
type Row struct { N int; P *int; Name string; secret string; Box Box[int]; Next *Row; Tags Tags; Any any; Own hidden }
`

func load(t *testing.T, fields ...string) (*testmod.Module, *model.Toolset) {
	m := testmod.New(t)
	cue := "package shop\ntools: get: {effect: \"read\", input: {\n"
	for i, field := range fields {
		cue += fmt.Sprintf("f%d!: %s\n", i, strings.ReplaceAll(field, "type=.", `type="example.com/m/shop".`))
	}
	m.Write("shop/shop.go", source)
	m.Write("shop/tools.cue", cue+"}}\n#Node: {next?: #Node}\n#Named: {name!: string}\n#Count: int @go(type=\"database/sql\".NullInt64)\n")
	t.Setenv("GOWORK", "off")
	set, err := defs.Load(filepath.Join(m.Dir, "shop"))
	require.NoError(t, err)
	return m, set
}

func TestWhatCannotBeBoundIsRefusedAtItsPosition(t *testing.T) {
	cases := [][2]string{
		{`string @go(type=.Row)`, "shop.Row cannot hold a JSON string"},
		{`number @go(type="time".Duration)`, "time.Duration cannot hold a JSON number"},
		{`string @go(type="time".Missing)`, "package time has no type Missing"},
		{`[...int] @go(type=.Tags)`, "an item of shop.Tags cannot hold a JSON integer"},
		{`int | string @go(type=.Row)`, "cannot hold this union"},
		{`{n!: int, ...} @go(type=.Row)`, "cannot hold this object"},
		{`{secret!: string} @go(type=.Row)`, "shop.Row has no exported field for secret"},
		{`{p!: int} @go(type=.Row)`, "shop.Row.P is a pointer"},
		{`{n!: null | int} @go(type=.Row)`, "shop.Row.N cannot hold null"},
		{`{p?: null | int} @go(type=.Row)`, "cannot tell null from nothing"},
		{`{box!: {v!: int}} @go(type=.Row)`, "generic or not exported"},
	}
	var fields []string
	for _, c := range cases {
		fields = append(fields, c[0])
	}
	_, set := load(t, append(fields, `#Node @go(type=.Row)`)...)
	var problems model.Diagnostics
	_, err := gen.Generate(set, gen.Options{})
	require.ErrorAs(t, err, &problems)
	require.Len(t, problems, len(cases)+1)
	for i, c := range cases {
		assert.Equal(t, 3+i, problems[i].Pos.Line, c[0])
		assert.Contains(t, problems[i].Message, c[1])
	}
	assert.Contains(t, problems[len(cases)].Message, "contains itself")
}

func TestATypeOfTheToolsetsOwnPackageCompiles(t *testing.T) {
	m, set := load(t, `{n!: int, p?: int, tags!: [...string], any?: _, own!: 1 | 2} @go(type=.Row)`, `#Named @go(type=.Row)`, `_ @go(type=.Row)`,
		`string | #Count`)
	files, err := gen.Generate(set, gen.Options{})
	require.NoError(t, err)
	m.WriteFiles("shop", files)
	m.Write("shop/shop_test.go", `package shop
import "testing"
func TestDeclarationsInitialise(*testing.T) {}`)
	m.Go("test", "./shop")
}

func TestAPackageThatIsNotThereYetIsLeftToTheCompiler(t *testing.T) {
	_, set := load(t, `string @go(type="example.com/m/later".ID)`)
	files, err := gen.Generate(set, gen.Options{})
	require.NoError(t, err)
	assert.Contains(t, string(files["codec_gen.go"]), "codec.Bound[later.ID](codec.String[string]())")
}

func TestAMisfitThatWasNotSeenIsAnErrorOfTheRegistry(t *testing.T) {
	m, set := load(t, `{ids?: [...#Later], n: *"x" | #Later}
	#Later: string @go(type="example.com/m/later".ID)`)
	files, err := gen.Generate(set, gen.Options{})
	require.NoError(t, err)
	m.WriteFiles("shop", files)
	m.Write("later/later.go", "package later\ntype ID struct{ N int }")
	m.Write("shop/shop_test.go", `package shop
import ("strings"; "testing"; "github.com/toolgen-dev/toolgen/runtime")
func TestNew(t *testing.T) {
	_, err := runtime.New(runtime.WithTools(Tools(new(Fake))))
	if err == nil || !strings.Contains(err.Error(), "later.ID cannot hold a JSON string; run toolgen generate") {
		t.Fatal(err)
	}
}`)
	m.Go("test", "./shop")
}
