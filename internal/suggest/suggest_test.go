package suggest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/internal/suggest"
)

func TestNearest(t *testing.T) {
	candidates := []string{"max_rows", "amount_cents", "email", "id"}
	for given, want := range map[string]string{
		"maxRows":                    "max_rows",
		"emial":                      "email",
		"amount":                     "amount_cents",
		"ID":                         "id",
		"colour":                     "",
		"x":                          "",
		strings.Repeat("email", 100): "",
	} {
		got, ok := suggest.Nearest(given, candidates)
		assert.Equal(t, want, got, given)
		assert.Equal(t, want != "", ok, given)
	}
}

func TestRankedPutsTheClosestFirst(t *testing.T) {
	got := suggest.Ranked("get_ordr", []string{"get_orders", "delete_user", "get_order"}, 3)
	assert.Equal(t, []string{"get_order", "get_orders"}, got)
}

func TestAChangedLetterInAShortWordIsNoSlip(t *testing.T) {
	for _, pair := range [][2]string{{"user_ip", "user_id"}, {"userIP", "userID"}, {"size_kb", "size_mb"}, {"data", "date"}, {"max_y", "max_x"}, {"game", "name"}} {
		assert.False(t, suggest.IsSlip(pair[0], pair[1]), pair)
	}
	for _, pair := range [][2]string{{"organisation_id", "organization_id"}, {"user_di", "user_id"}, {"user_ids", "user_id"}, {"limet", "limit"}, {"userID", "user_id"}} {
		assert.True(t, suggest.IsSlip(pair[0], pair[1]), pair)
	}
}
