package lists_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/toolgen-dev/toolgen/internal/lists"
)

func TestResultsKeepTheOrderAndLeaveTheArgumentAlone(t *testing.T) {
	items := []int{3, 2, 3, 1}
	isOdd := func(n int) bool { return n%2 == 1 }
	assert.Equal(t, []string{"3", "2", "3", "1"}, lists.Map(items, strconv.Itoa))
	assert.Equal(t, []int{3, 3, 1}, lists.Keep(items, isOdd))
	assert.Equal(t, []int{2}, lists.Drop(items, isOdd))
	assert.Equal(t, []int{2, 1}, lists.Without(items, []int{3, 9}))
	assert.Equal(t, []int{3, 2, 1}, lists.Distinct(items))
	assert.Equal(t, map[bool]int{true: 1, false: 2}, lists.ByKey(items, isOdd))
	assert.False(t, lists.All(items, isOdd))
	assert.Equal(t, []int{3, 2, 3, 1}, items)
}

func TestNoItemsGiveNil(t *testing.T) {
	assert.Nil(t, lists.Map([]int{}, strconv.Itoa))
	assert.Nil(t, lists.Without([]int{1}, []int{1}))
}
