package graph_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/toolgen-dev/toolgen/internal/graph"
)

func TestComponentsAgreeWithTheTransitiveClosure(t *testing.T) {
	nodes := []int{0, 1, 2, 3, 4, 5, 6, 7}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var edges [8][]int
		var leads [8][8]bool
		for range random.IntN(16) {
			from, to := random.IntN(8), random.IntN(8)
			edges[from], leads[from][to] = append(edges[from], to), true
		}
		for _, via := range nodes {
			for pair := range 64 {
				from, to := pair/8, pair%8
				leads[from][to] = leads[from][to] || from == to || leads[from][via] && leads[via][to]
			}
		}
		groups := graph.Components(nodes, func(node int) []int { return edges[node] })
		require.ElementsMatch(t, nodes, slices.Concat(groups...))
		place := func(node int) int {
			return slices.IndexFunc(groups, func(group []int) bool { return slices.Contains(group, node) })
		}
		for pair := range 64 {
			from, to := pair/8, pair%8
			require.Equal(t, leads[from][to] && leads[to][from], place(from) == place(to), "%v", edges)
			require.True(t, !leads[from][to] || place(to) <= place(from), "%v", edges)
		}
	}
}
