package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func TestUntaggedUnionSpeaksOfTheLikelyBranch(t *testing.T) {
	for data, want := range map[string]string{
		`{"right":1}`:                       `{"right":1}`,
		`{"right":"1"}`:                     `{"right":1}`,
		`{"right":true}`:                    `error: /right must be an integer, got true`,
		`{"next":{"right":1.5},"right":[]}`: `error: /next/right must be an integer, got 1.5; /right must be an integer, got a list`,
		`{}`:                                `error: must have the fields of just one of {next?, left} or {next?, right}, got {}`,
		`{"left":1,"right":1}`:              `error: must have the fields of just one of {next?, left} or {next?, right}, got {left, right}`,
		`{"left":[],"right":1,"next":5,"x":1}`: `error: must have the fields of just one of {next?, left} or {next?, right}, got {left, next, right}; ` +
			`/next must be an object with left, or an object with right, got 5; /x is not a known field; use next or right`,
	} {
		assert.Equal(t, want, outcome(t, treeCodec, data, codec.Options{}))
	}
}

// Without remembered verdicts this would take 2^60 steps.
func TestNestedUnionsDoNotBlowUp(t *testing.T) {
	valid := nested(`{"next":`, `{"left":1}`, `,"right":1}`, 60)
	assert.Equal(t, valid, outcome(t, treeCodec, valid, codec.Options{FindPrivate: true}))
	assert.Contains(t, outcome(t, treeCodec, nested(`{"next":`, `{"left":true}`, `,"right":1}`, 60), codec.Options{}), "/next/left must be an integer")
}

func TestTaggedUnion(t *testing.T) {
	type method struct {
		Kind   string
		Number int64
	}
	type payment struct{ Card, Bank *method }
	methodOf := func(kind, field string) codec.Type[method] {
		return codec.Struct(func(v *method) []codec.Member {
			return []codec.Member{codec.Required("kind", &v.Kind, codec.Enum(kind)), codec.Required(field, &v.Number, integer)}
		})
	}
	typ := codec.TaggedUnion("kind", func(v *payment) []codec.Branch {
		return []codec.Branch{codec.Case(&v.Card, methodOf("card", "pan"), "card"), codec.Case(&v.Bank, methodOf("bank", "account"), "bank")}
	})
	for data, want := range map[string]string{
		`{"account":1,"kind":"bank"}`: `{"kind":"bank","account":1}`,
		`{"pan":1,"kind":"bank"}`:     `error: /account is required: an integer; /pan is not a known field; use kind or account`,
		`{"kind":"Card"}`:             `error: /kind must be "card" or "bank", got "Card"; did you mean "card"?`,
		`{"kind":1}`:                  `error: /kind must be "card" or "bank", got 1`,
		`{"pan":1}`:                   `error: /kind is required: "card" or "bank"`,
		`{"pan":1`:                    cutShort,
		`7`:                           `error: must be an object whose kind is "card" or "bank", got 7`,
	} {
		assert.Equal(t, want, outcome(t, typ, data, codec.Options{}))
	}
	data, _ := codec.Of(typ, &payment{Card: &method{Number: 4}}).Marshal()
	assert.Equal(t, `{"kind":"card","pan":4}`, string(data), "the tag need not be set")
}

func TestValidValueWinsOverAnEarlierRepairableBranch(t *testing.T) {
	type values struct {
		Ints    []int64
		Strings []string
	}
	typ := codec.Union(func(v *values) []codec.Branch {
		return []codec.Branch{codec.SliceCase(&v.Ints, codec.List(integer)), codec.SliceCase(&v.Strings, codec.List(text))}
	})
	assert.Equal(t, `["1"]`, outcome(t, typ, `["1"]`, codec.Options{}))
	assert.Equal(t, `[1,2]`, outcome(t, typ, `["1",2]`, codec.Options{}))
}

func TestExclusiveUnion(t *testing.T) {
	type multiple struct{ Two, Three *int64 }
	typ := codec.ExclusiveUnion(func(v *multiple) []codec.Branch {
		return []codec.Branch{codec.Case(&v.Two, codec.Int[int64](codec.MultipleOf(2))), codec.Case(&v.Three, codec.Int[int64](codec.MultipleOf(3)))}
	})
	const several = "must match exactly one of its alternatives, but matches several"
	assert.Equal(t, `9`, outcome(t, typ, `9`, codec.Options{}))
	assert.Equal(t, "error: "+several, outcome(t, typ, `6`, codec.Options{}))
	assert.Equal(t, "error: must be an integer (a multiple of 2), or an integer (a multiple of 3), got 5", outcome(t, typ, `5`, codec.Options{}))
	assert.EqualError(t, codec.Of(typ, &multiple{Two: new(int64(6))}).Validate(), several)
}
