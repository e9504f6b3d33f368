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
