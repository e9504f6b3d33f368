package codec_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

// A link holds the next one, and the last holds the load.
type link struct {
	Next  *chain
	Load  map[string]int64
	Side  string
	Extra map[string]json.RawMessage
}

type chain struct{ A, B *link }

// chainOf declares a recursive union of two links, which differ in their last member.
func chainOf(union func(func(*chain) []codec.Branch) codec.Type[chain], open bool) codec.Type[chain] {
	typ := codec.Recursive[chain]()
	linkOf := func(side string) codec.Type[link] {
		return codec.Struct(func(v *link) []codec.Member {
			members := []codec.Member{
				codec.Optional("next", &v.Next, typ), codec.OptionalMap("load", &v.Load, codec.Map(integer)), codec.Required("side", &v.Side, codec.Enum(side)),
			}
			if open {
				members = append(members, codec.Extra(&v.Extra, codec.Any()))
			}
			return members
		})
	}
	codec.Define(typ, union(func(v *chain) []codec.Branch {
		return []codec.Branch{codec.Case(&v.A, linkOf("a"), "a"), codec.Case(&v.B, linkOf("b"), "b")}
	}))
	return typ
}

// jx allocates whenever it reads a key with an escape, so allocations count the passes over the load.
func TestDepthDoesNotMultiplyTheWork(t *testing.T) {
	tagged := func(branches func(*chain) []codec.Branch) codec.Type[chain] {
		return codec.TaggedUnion("side", branches)
	}
	load := `{"load":{"":0`
	for i := range 5000 {
		load += fmt.Sprintf(`,"\n%d":0`, i)
	}
	load += `},"side":"b"}`
	for name, c := range map[string]struct {
		typ codec.Type[chain]
		end string
	}{
		"the tag last": {chainOf(tagged, false), `,"side":"b"}`},
		"open":         {chainOf(tagged, true), `,"side":"b","z":1}`},
		"untagged":     {chainOf(codec.Union[chain], false), `,"side":"b"}`},
		"exclusive":    {chainOf(codec.ExclusiveUnion[chain], false), `,"side":"b"}`},
	} {
		t.Run(name, func(t *testing.T) {
			work := func(depth int) float64 {
				data, o := nested(`{"next":`, load, c.end, depth), codec.Options{FromModel: true, FindPrivate: true}
				return testing.AllocsPerRun(1, func() {
					require.Len(t, outcome(t, c.typ, data, o), len(data))
					trimmed, _ := codec.Trim(c.typ, []byte(data), o)
					require.Len(t, trimmed, len(data))
				})
			}
			assert.Less(t, work(60), 2*work(1))
		})
	}
}

func TestAnAmbiguityInsideAnExclusiveUnionIsFoundAndPlaced(t *testing.T) {
	type number struct{ Small, Even *int64 }
	type box struct{ Numbers []number }
	numbers := codec.List(codec.ExclusiveUnion(func(v *number) []codec.Branch {
		return []codec.Branch{codec.Case(&v.Small, codec.Int[int64](codec.Max(9))), codec.Case(&v.Even, codec.Int[int64](codec.MultipleOf(2)))}
	}))
	typ := codec.ExclusiveUnion(func(v *box) []codec.Branch { return []codec.Branch{codec.SliceCase(&v.Numbers, numbers)} })
	require.NoError(t, codec.Of(typ, &box{[]number{{Small: new(int64(3))}}}).Validate())
	assert.EqualError(t, codec.Of(typ, &box{[]number{{Small: new(int64(3))}, {Small: new(int64(4))}}}).Validate(),
		"/1 must match exactly one of its alternatives, but matches several")
}

func TestNestedUniqueItemsAreComparedOnce(t *testing.T) {
	type set struct {
		Load []int64
		Sets []set
	}
	typ := codec.Recursive[set]()
	codec.Define(typ, codec.Struct(func(v *set) []codec.Member {
		return []codec.Member{codec.OptionalSlice("load", &v.Load, codec.List(integer)), codec.OptionalSlice("sets", &v.Sets, codec.List(typ, codec.UniqueItems()))}
	}))
	around := func(last string) string {
		return nested(`{"sets":[{},`, `{"load":[`+strings.Repeat("0,", 100_000)+last+`]}`, `]}`, 30)
	}
	// Each level's own copy of the load would pass the limit on memory.
	o := codec.Options{MaxMemory: 4 << 20, MaxDepth: 100}
	differing := `{"sets":[` + around("1") + `,` + around("2") + `]}`
	require.Zero(t, strings.Compare(differing, outcome(t, typ, differing, o)), "too long to show")
	assert.Equal(t, "error: /sets/1 must differ from the other items, but repeats item 0", outcome(t, typ, `{"sets":[`+around("1")+`,`+around("1.0")+`]}`, o))
}

func TestOnlyListsAndObjectsThatWereSentCountAsDepth(t *testing.T) {
	type row struct{ Given, Defaulted []int64 }
	typ := codec.Struct(func(v *row) []codec.Member {
		return []codec.Member{codec.Required("a", &v.Given, codec.List(integer))}
	})
	assert.Equal(t, "error: /a must be a list, got 5", outcome(t, typ, `{"a":5}`, codec.Options{MaxDepth: 1}))
	typ = codec.Struct(func(v *row) []codec.Member {
		return []codec.Member{codec.Defaulted("b", &v.Defaulted, codec.List(integer), `[1]`)}
	})
	assert.Equal(t, `{"b":[1]}`, outcome(t, typ, `{}`, codec.Options{MaxDepth: 1}))
}
