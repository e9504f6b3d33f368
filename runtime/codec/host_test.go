package codec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func TestARuleOnAHostFieldDoesNotTellItsValue(t *testing.T) {
	type order struct {
		Tier   string
		Coupon *string
	}
	input := codec.Struct(func(v *order) []codec.Member {
		return []codec.Member{
			codec.Host(codec.Required("tier", &v.Tier, codec.String[string]())),
			codec.Optional("coupon", &v.Coupon, codec.String[string]()),
			codec.When("tier", `"free"`).Require("coupon"),
		}
	})
	report := codec.Of(input, new(order)).Decode([]byte(`{}`), codec.Options{FromModel: true, Host: []byte(`{"tier":"free"}`)})
	require.Len(t, report.Violations, 1)
	assert.Equal(t, "is required for this user", report.Violations[0].Message)
}
